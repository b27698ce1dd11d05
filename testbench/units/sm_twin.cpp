// Puts rtl/sm/heddle_sm.sv in place of an SM. The parts of the adapter are in testbench/sm; this one hands it blocks.
#include <fmt/core.h>

#include <deque>
#include <optional>

#include "configs/derived.h"
#include "testbench/sm/access_monitor.h"
#include "testbench/sm/checker.h"
#include "testbench/sm/code_port.h"
#include "testbench/sm/coprocessor.h"
#include "testbench/sm/issue_monitor.h"
#include "testbench/sm/lockstep.h"
#include "testbench/units/twins.h"
#include "tlm/core/failure.h"

namespace heddle::testbench {
namespace {

/// The RTL holds one launch at a time, so the blocks of another wait here until it is empty.
class SmTwin final : public model::SmUnit {
 public:
  SmTwin(const sc_core::sc_module_name& name, const model::Site& site, TwinKind& kind)
      : SmUnit(name, site), sm_(site, kind, this->name()) {
    if (sm_.twin.lockstep()) {
      lockstep_.emplace("lockstep", trace_);
      checker_.emplace(trace_, [this](unsigned warp, unsigned row, const isa::Row& values, isa::LaneMask lanes) {
        lockstep_->copy(warp, row, values, lanes);
      });
    }
    memory_.link().to_crossbar.bind(sent_);
    responses_.out.bind(answered_);
    credits_.out.bind(credited_);
    to_link_.bind(memory_.link().from_crossbar);
    credits_to_link_.bind(memory_.link().credits);
    sent_.deliver_to<&SmTwin::pass_request>(this);
    answered_.deliver_to<&SmTwin::pass_response>(this);
    credited_.deliver_to<&SmTwin::pass_credit>(this);
    sm_.twin.reset();
  }

  size_t describe_blocks(std::vector<std::string>& out, size_t most) const override {
    for (const unsigned slot : model::Members(sm_.occupied)) {
      if (out.size() < most) out.push_back(sm_.slots[slot].block.describe());
    }
    return model::count_bits(sm_.occupied);
  }

  Cycle run(Cycle first, Cycle end, model::FootprintFetcher& /*fetcher*/) override {
    if (fault_) return kNever;
    try {
      sm_.now = first;
      responses_.send_all();
      credits_.send_all();
      // Its timers run out after its last block has ended.
      for (; sm_.now < end; sm_.now = sm_.run != nullptr || !waiting_.empty() || !is_still_ || code_.is_busy()
                                          ? sm_.now + 1
                                          : arriving_blocks_.next())
        run_cycle();
      return sm_.now;
    } catch (...) {
      report_fault(model::current_fault(*sm_.site.instruments));
      return kNever;
    }
  }

  void reset() override {
    SmUnit::reset();
    waiting_.clear();
    fault_.reset();
    is_still_ = true;
    if (lockstep_) lockstep_->give_up("");
    sm_.run = loaded_ = nullptr;
    sm_.occupied = 0;
    memory_.reset();
    coprocessor_.reset();
    issues_.reset();
    accesses_.reset();
    code_.forget_fills();
    sm_.twin.reset();
  }

 private:
  /// As in heddle_sm_pkg.
  enum Fault : uint8_t { kTrap, kInvalidPc, kIllegalWord, kBadBarrier, kDeadlock, kAtomic };

  void pass_request(model::Packet& packet) {
    if (lockstep_) lockstep_->compare(packet);
    requests_.keep(packet);
  }
  void pass_response(model::Packet& packet) {
    if (lockstep_) lockstep_->receive(packet);
    to_link_.send(packet);
  }
  void pass_credit(model::LinkCredit& credit) {
    if (lockstep_) lockstep_->receive(credit);
    credits_to_link_.send(credit);
  }

  // The ports show a block's end in the cycle after its last warp's, and a response counts from the cycle after it is
  // taken. So these come in the model's order.
  void run_cycle() {
    if (sm_.run != nullptr) {
      code_.take_miss();
      for (const unsigned slot : model::Members(block_done_.get())) end_block(slot);
      settle(sm_.now - 1);
    }
    while (arriving_blocks_.ready(sm_.now)) waiting_.push_back(arriving_blocks_.pop());
    sm_.is_starting = false;
    block_valid_.set(0);
    if (sm_.run == nullptr && !waiting_.empty()) start_launch(*waiting_.front().run);
    launch_start_.set(sm_.is_starting);
    if (!waiting_.empty() && waiting_.front().run == sm_.run && model::count_bits(sm_.occupied) < sm_.layout.blocks)
      start_block();
    if (lockstep_ && !waiting_.empty()) lockstep_->give_up("a block had to wait for another launch to leave its SM");

    if (checker_) checker_->step();
    issues_.step();
    accesses_.step();
    if (fault_valid_.get() != 0) raise_fault();
    code_.step();
    if (memory_.step()) sm_.share().settled_at = sm_.now + fill_cycles(sm_.config);
    coprocessor_.step();
    if (lockstep_) {
      if (memory_.answers()) lockstep_->compare(model::PortUse{sm_.now, model::PortUse::Port::kResponse});
      if (accesses_.has_serial_atomic())
        lockstep_->give_up("the RTL's shared atomics on FP32 and 64-bit integers go a lane at a time");
      lockstep_->step();
    }
    clock();
  }

  void settle(Cycle now) {
    if (sm_.occupied != 0 || memory_.outstanding() != 0) return;
    accesses_.count_ahead();
    report({.arrival = std::max(now, sm_.share().settled_at),
            .kind = model::SmReport::Kind::kSettled,
            .blocks = std::exchange(sm_.share().unreported_blocks, 0)});
    sm_.run = nullptr;
  }

  /// While every warp waits for memory, the RTL gets no edges.
  void clock() {
    constexpr Cycle kPatience = 16;  // Looking for that costs about as much as an edge.
    const bool is_told =
        launch_start_.any() || block_valid_.any() || code_.drives() || memory_.drives() || coprocessor_.drives();
    is_still_ = is_still_ && !is_told;
    if (is_still_) return;
    quiet_cycles_ = is_told || trace_.issued_valid.any() ? 0 : quiet_cycles_ + 1;
    cycle_.set(sm_.now - 2);  // It is read in an instruction's second cycle.
    if (quiet_cycles_ < kPatience) return sm_.twin.clock(sm_.now);
    is_still_ = sm_.twin.clock_is_in_vain(sm_.now);
    quiet_cycles_ = kPatience / 2;
  }

  void start_launch(model::KernelRun& run) {
    sm_.run = &run;
    if (std::exchange(loaded_, &run) == &run && sm_.share().started_blocks != 0) return;
    sm_.layout = sm::lay_out(sm_.grid(), run.launch.record.blocks_per_sm, sm_.config);
    launch_shape_.set(0, sm_.grid().shape().block.x);
    launch_shape_.set(1, sm_.grid().shape().block.y);
    launch_threads_.set(sm_.grid().shape().block.volume());
    launch_registers_.set(sm_.layout.registers);
    launch_shared_bytes_.set(sm_.layout.shared_bytes);
    launch_last_line_.set(model::CodeSource::last_line(run));
    sm_.is_starting = true;
    number_.set(sm_.site.number);
    code_.start_launch();
    memory_.start_launch();
    if (checker_) checker_->start_launch();
    if (lockstep_) lockstep_->start_launch();
  }

  void start_block() {
    if (!block_ready_.any()) sm_.twin.violation(sm_.now, "block_ready_o is low, though a slot is free");
    const auto number = static_cast<unsigned>(block_slot_.get());
    if (number >= sm_.layout.blocks || (sm_.occupied & model::bit(number)) != 0)
      sm_.twin.violation(sm_.now, fmt::format("block_slot_o is {}, which is not free", number));
    sm::Residents::Slot& slot = sm_.slots[number];
    slot.index = waiting_.front().index;
    slot.start = sm_.now;
    slot.block.start(sm_.grid(), slot.index, sm_.site_of(number));
    if (lockstep_) lockstep_->start_block(waiting_.front());
    waiting_.pop_front();
    ++sm_.share().started_blocks;
    if (sm_.occupied == 0) sm_.share().active_since = sm_.now;
    sm_.occupied |= model::bit(number);
    block_valid_.set(1);
    for (unsigned axis = 0; axis < 3; ++axis) block_position_.set(axis, slot.block.position()[axis]);
    issues_.start_block(number);
    if (checker_) checker_->start_block(number);
  }

  void end_block(unsigned number) {
    if ((sm_.occupied & model::bit(number)) == 0)
      sm_.twin.violation(sm_.now, fmt::format("block_done_o names slot {}, which is free", number));
    const sm::Residents::Slot& slot = sm_.slots[number];
    model::Launch& launch = sm_.run->launch;
    const Cycle ended = sm_.now - 1;
    if (checker_) checker_->end_block(number);
    if (slot.index < launch.record.blocks.size())
      launch.record.blocks[slot.index] = {slot.index, sm_.site.number, slot.start, ended};
    report({.arrival = ended, .warps = launch.needs.warps, .registers = launch.needs.registers});
    ++sm_.share().unreported_blocks;
    sm_.occupied &= ~model::bit(number);
    if (sm_.occupied == 0) sm_.share().active_cycles += ended - sm_.share().active_since;
  }

  void report(model::SmReport message) {
    message.arrival += report_cycles(sm_.config);
    message.sm = sm_.site.number;
    message.run = sm_.run;
    if (lockstep_ && message.fault == nullptr) lockstep_->compare(message);
    reports_.keep(message);
  }

  void report_fault(const isa::Fault& fault) override {
    if (!fault_) report({.arrival = sm_.now, .kind = model::SmReport::Kind::kFault, .fault = &fault_.emplace(fault)});
  }

  [[noreturn]] void raise_fault() {
    using enum isa::FaultKind;
    const uint64_t kind = fault_kind_.get();
    if (kind == Fault::kDeadlock) {
      throw isa::Fault(isa::FaultKind::kDeadlock,
                       "deadlock: every warp of a block waits at a barrier\n" +
                           sm_.warp(fault_warp_.get() * sm_.layout.warps).block().describe());
    }
    const isa::Warp& warp = sm_.warp(fault_warp_.get());
    const auto pc = static_cast<uint32_t>(std::min<uint64_t>(fault_pc_.get(), sm_.program().code.size()));
    const auto fail = [&](isa::FaultKind as, std::string_view cause) {
      warp.fail(as, sm_.grid().executable().op(pc), model::lowest(fault_lanes_.get() | model::bit(31)), cause);
    };
    if (kind == Fault::kTrap) fail(isa::FaultKind::kTrap, "the kernel trapped");
    if (kind == Fault::kInvalidPc || kind == kIllegalWord)
      fail(isa::FaultKind::kInvalidPc, "a branch, a call or a return goes to no instruction");
    if (kind == kBadBarrier)
      fail(kIllegalInstruction,
           "a barrier does not exist, or waits for threads that are no whole number of a block's warps");
    sm::refuse(
        sm_.program(),
        "the RTL has no local atomics, and no shared atomics on anything but FP32, and integers of 32 or 64 bits\n  " +
            describe(warp, sm_.instruction(pc).pc));
  }

  sm::Residents sm_;
  const sm::Trace trace_{sm_};
  sm::IssueMonitor issues_{trace_};
  sm::AccessMonitor accesses_{trace_};
  std::optional<sm::Lockstep> lockstep_;
  std::optional<sm::Checker> checker_;
  sm::CodePort code_{sm_, [this](const model::PortUse& use) {
                       if (lockstep_) lockstep_->compare(use);
                     }};
  sm::Coprocessor coprocessor_{trace_};
  sm::MemoryPort memory_{"memory", trace_,
                         [this](uint64_t line, model::SectorMask sectors, const sm::LineData& data, bool plain) {
                           if (checker_) checker_->given_lines().add(line, sectors, data, plain);
                         }};

  model::InSocket<model::Packet> sent_{"sent"};
  model::InSocket<model::Packet> answered_{"answered"};
  model::InSocket<model::LinkCredit> credited_{"credited"};
  model::OutSocket<model::Packet> to_link_{"to_link"};
  model::OutSocket<model::LinkCredit> credits_to_link_{"credits_to_link"};

  const Port number_ = sm_.twin.input("sm_i", 16);
  const Port cycle_ = sm_.twin.input("cycle_i", 64);
  const Port launch_start_ = sm_.twin.input("launch_start_i");
  const Port launch_shape_ = sm_.twin.input("launch_shape_i", 11, 2);
  const Port launch_threads_ = sm_.twin.input("launch_threads_i", 11);
  const Port launch_registers_ = sm_.twin.input("launch_registers_i", 9);
  const Port launch_shared_bytes_ = sm_.twin.input("launch_shared_bytes_i", 18);
  const Port launch_last_line_ = sm_.twin.input("launch_last_line_i", sm::kPcBits - 3);
  const Port block_valid_ = sm_.twin.input("block_valid_i");
  const Port block_ready_ = sm_.twin.output("block_ready_o");
  const Port block_slot_ = sm_.twin.output("block_slot_o", 5);
  const Port block_position_ = sm_.twin.input("block_position_i", 32, 3);
  const Port block_done_ = sm_.twin.output("block_done_o", sm_.config.max_blocks);
  const Port fault_valid_ = sm_.twin.output("fault_valid_o");
  const Port fault_kind_ = sm_.twin.output("fault_kind_o", 3);
  const Port fault_warp_ = sm_.twin.output("fault_warp_o", 6);
  const Port fault_pc_ = sm_.twin.output("fault_pc_o", sm::kPcBits);
  const Port fault_lanes_ = sm_.twin.output("fault_lanes_o", 32);

  std::deque<model::BlockStart> waiting_;
  model::KernelRun* loaded_ = nullptr;  ///< The last that the RTL was told of; it may be gone.
  std::optional<isa::Fault> fault_;
  Cycle quiet_cycles_ = 0;
  bool is_still_ = true;
};

}  // namespace

Unit sm_unit() {
  return {.name = "sm",
          .variants = [](const Config& config) { return std::vector<Parameters>{sm::parameters_for(config)}; },
          .verilator_options = {"--unroll-count", "8", "--expand-limit", "4", "-fno-assemble", "-fno-table"},
          .is_whole_sm = true,
          .repeated_modules = {"sp_lane", "shared_lane", "shared_column", "register_bank", "warp_slot", "named_barrier",
                               "utility_lane", "operand_collector"},
          .runs_long = true};
}

std::unique_ptr<model::SmUnit> make_sm_twin(const char* name, const model::Site& site, TwinKind& kind) {
  return std::make_unique<SmTwin>(name, site, kind);
}

}  // namespace heddle::testbench
