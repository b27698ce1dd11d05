// The shared-memory twin against the bank rules and the executor.
#include <algorithm>
#include <deque>
#include <span>

#include "isa/machine/types.h"
#include "testbench/benches/bench_kernel.h"
#include "testbench/benches/operand_values.h"
#include "testbench/core/twin.h"
#include "testbench/units/twins.h"
#include "tlm/sm/lsu/shared/shared_memory_unit.h"

namespace heddle::testbench {
namespace shared_bench {

using isa::AtomicOp;
using isa::Instruction;
using isa::Opcode;
using isa::Type;

constexpr std::array kSizes{Type::kU8, Type::kS8, Type::kU16, Type::kS16, Type::kB32, Type::kB64, Type::kB128};

Instruction access_of(Opcode opcode, Type type, AtomicOp atomic = AtomicOp::kAdd) {
  const auto value = [&](unsigned slot) { return BenchKernel::registers(slot, isa::words_of(type)); };
  Instruction instruction = BenchKernel::make(opcode, type, opcode == Opcode::kStore ? isa::Operand{} : value(3),
                                              {BenchKernel::registers(0)});
  instruction.pipeline = isa::Pipeline::kMemory;
  instruction.space = isa::Space::kShared;
  instruction.mode = static_cast<uint8_t>(atomic);
  if (opcode != Opcode::kLoad) instruction.src[1] = value(1);
  if (atomic == AtomicOp::kCas) instruction.src[2] = value(2);
  return instruction;
}

Instruction count_of_lanes() {
  Instruction instruction = access_of(Opcode::kAtomic, Type::kU32);
  instruction.dst[0] = {};
  instruction.src[1] = BenchKernel::kLiteralOne;
  return instruction;
}

struct Step {
  Instruction instruction;
  isa::LaneMask lanes = isa::kAllLanes;
  isa::Row elements{};  ///< Addresses in units of the access's size. They wrap round the block's memory.
};

Step strided(const Instruction& instruction, unsigned stride, unsigned first = 0) {
  Step step{instruction};
  for (unsigned lane = 0; lane < isa::kWarpSize; ++lane) step.elements[lane] = first + lane * stride;
  return step;
}

/// Stands in for the load/store unit, with two blocks that fill the banks between them.
class Driver final : public sc_core::sc_module {
 public:
  Driver(const sc_core::sc_module_name& name, Trial& trial)
      : sc_core::sc_module(name),
        trial_(trial),
        block_bytes_(trial.config.shared_bytes / 2 / trial.config.shared_unit * trial.config.shared_unit),
        unit_(make_shared_memory_twin("unit", trial.site(), trial.kind)) {
    if (block_bytes_ == 0) block_bytes_ = std::min(trial.config.shared_bytes, trial.config.shared_unit);
    issues_.bind(unit_->issues);
    starts_.bind(unit_->starts);
    releases_.bind(unit_->releases);
    unit_->free.bind(free_);
    unit_->done.bind(done_);
    free_.deliver_to<&Driver::receive_free>(this);
    done_.deliver_to<&Driver::receive_done>(this);
  }

  [[nodiscard]] unsigned blocks() const { return 2 * block_bytes_ <= trial_.config.shared_bytes ? 2 : 1; }
  void end_block(unsigned block) { releases_.send({&blocks_[block]}); }
  /// Stores to every byte of the block's memory.
  void fill(unsigned block) {
    std::vector<Step> steps;
    for (unsigned first = 0; first < block_bytes_ / 16; first += isa::kWarpSize) {
      steps.push_back(strided(access_of(Opcode::kStore, Type::kB128), 1, first));
    }
    run(steps, block);
  }

  void run(std::span<const Step> steps, unsigned block, unsigned pause_percent = 0, bool eight_byte_banks = false) {
    std::vector<Instruction> code;
    for (const Step& step : steps) code.push_back(step.instruction);
    const BenchKernel kernel(trial_.config, std::move(code), block_bytes_);
    kernel.run().launch.eight_byte_banks = eight_byte_banks;
    isa::Warp& warp = kernel.start(blocks_[block]);
    std::deque<model::MemoryOp> queue;
    bool busy = true;
    while (warp.pc() < steps.size() || !queue.empty() || busy) {
      trial_.domain.begin_cycle(++now_);
      if (!queue.empty() && now_ >= free_at_ && !trial_.random.percent(pause_percent)) {
        model::SharedStart start{now_, &queue.front()};
        starts_.send(start);
        free_at_ = start.ends_at;
        queue.pop_front();
      }
      if (warp.pc() < steps.size() && queue.size() < kQueueDepth) {
        const model::InstructionTiming& timing = kernel.timing(warp.pc());
        set_operands(steps[warp.pc()], warp);
        isa::MemoryAccess access;
        warp.issue(*timing.op, access);
        queue.push_back({.instruction = &timing, .state = &warp, .run = &kernel.run()});
        queue.back().warp = static_cast<uint16_t>(trial_.random.bits());
        issues_.send({now_, &queue.back(), &access, true});
      }
      busy = trial_.domain.end_cycle(now_) != kNever;
    }
  }

 private:
  static constexpr size_t kQueueDepth = 4;

  // In lockstep a start has the answers.
  void receive_free(model::SharedFree& /*message*/) {}
  void receive_done(model::SharedDone& /*message*/) {}

  void set_operands(const Step& step, isa::Warp& warp) {
    const unsigned bytes = isa::bits_of(step.instruction.type) / 8;
    isa::Row row;
    for (unsigned lane = 0; lane < isa::kWarpSize; ++lane)
      row[lane] = step.elements[lane] % (block_bytes_ / bytes) * bytes;
    warp.write(BenchKernel::registers(0), 0, row, isa::kAllLanes);
    warp.write_predicate(BenchKernel::kGuard, step.lanes, isa::kAllLanes);
    // Small values make compare-and-swap succeed and counters wrap.
    const bool small = trial_.random.percent(40);
    for (const unsigned source : {1, 2}) {
      for (unsigned word = 0; word < step.instruction.src[source].words; ++word) {
        for (uint32_t& value : row) value = small ? trial_.random.below(3) : random_integer(trial_.random);
        warp.write(BenchKernel::registers(source), word, row, isa::kAllLanes);
      }
    }
  }

  model::OutSocket<model::SharedIssue> issues_{"issues"};
  model::OutSocket<model::SharedStart> starts_{"starts"};
  model::OutSocket<model::SharedRelease> releases_{"releases"};
  model::InSocket<model::SharedFree> free_{"free"};
  model::InSocket<model::SharedDone> done_{"done"};
  Trial& trial_;
  uint32_t block_bytes_;
  std::array<isa::Block, 2> blocks_;
  std::unique_ptr<model::SharedMemoryUnit> unit_;
  Cycle now_ = 0;
  Cycle free_at_ = 0;
};

/// Stores and loads of each size, at the strides on both sides of each conflict.
void strides(Trial& trial) {
  Driver driver("bench", trial);
  Trial::elaborate();
  std::vector<Step> steps;
  for (const Type type : kSizes) {
    for (unsigned power = 1; power <= 4 * trial.config.banks; power *= 2) {
      for (const unsigned stride : {power - 1, power, power + 1}) {
        for (const Opcode opcode : {Opcode::kStore, Opcode::kLoad})
          steps.push_back(strided(access_of(opcode, type), stride));
      }
    }
  }
  for (const bool eight_byte_banks : {false, true}) driver.run(steps, 0, 0, eight_byte_banks);
}

std::vector<Instruction> all_atomics() {
  std::vector<Instruction> forms{count_of_lanes()};
  for (uint8_t op = 0; op <= static_cast<uint8_t>(AtomicOp::kCas); ++op) {
    forms.push_back(access_of(Opcode::kAtomic, Type::kU32, static_cast<AtomicOp>(op)));
  }
  for (const AtomicOp op : {AtomicOp::kMin, AtomicOp::kMax})
    forms.push_back(access_of(Opcode::kAtomic, Type::kS32, op));
  for (const Type type : {Type::kB16, Type::kB64}) forms.push_back(access_of(Opcode::kAtomic, type, AtomicOp::kCas));
  forms.push_back(access_of(Opcode::kAtomic, Type::kB128, AtomicOp::kExch));
  forms.push_back(access_of(Opcode::kAtomic, Type::kF32));
  return forms;
}

/// Each atomic with all lanes on one word, on a few words and on words of their own, and a load of what it left.
void atomics(Trial& trial) {
  Driver driver("bench", trial);
  Trial::elaborate();
  std::vector<Step> steps;
  for (const Instruction& atomic : all_atomics()) {
    for (const unsigned words : {1U, 3U, 32U, 32U, 32U}) {
      steps.push_back(strided(access_of(Opcode::kStore, Type::kB128), 1));
      for (uint32_t& element : steps.emplace_back(strided(atomic, 1)).elements) element %= words;
      steps.push_back(strided(access_of(Opcode::kLoad, Type::kB128), 1));
    }
  }
  driver.run(steps, 0);
}

Step random_step(Random& random, unsigned banks, std::span<const Instruction> atomic_forms) {
  const Instruction instruction = random.percent(20) ? atomic_forms[random.bits() % atomic_forms.size()]
                                                     : access_of(random.percent(60) ? Opcode::kLoad : Opcode::kStore,
                                                                 kSizes[random.bits() % kSizes.size()]);
  const auto first = static_cast<unsigned>(random.percent(70) ? random.below(2 * banks) : random.bits() >> 40);
  Step step = strided(instruction, random.one_of({0U, 1U, 1U, 2U, 3U, banks / 2, banks, banks + 1}), first);
  step.lanes = random_lanes(random);
  if (random.percent(40)) {
    const unsigned window = random.one_of({3U, banks, 4 * banks, 1U << 24});
    for (uint32_t& element : step.elements) element = first + random.below(window);
  }
  if (random.percent(30)) {
    const unsigned ignored = random.one_of({1U, 2U, 3U, 4U, 16U});
    for (unsigned lane = 0; lane < isa::kWarpSize; ++lane) step.elements[lane] = step.elements[lane & ~ignored];
  }
  if (random.percent(20)) step.elements[random.below(isa::kWarpSize)] += random.one_of({1U, banks});
  return step;
}

/// Two blocks take turns, and now and then one ends and hands its rows on.
void random_accesses(Trial& trial) {
  constexpr unsigned kStepsPerRound = 250;
  Driver driver("bench", trial);
  Trial::elaborate();
  const std::vector<Instruction> atomic_forms = all_atomics();
  for (unsigned block = 0; block < driver.blocks(); ++block) driver.fill(block);
  for (unsigned round = 0; round < 8 * trial.effort; ++round) {
    const unsigned block = round % driver.blocks();
    if (round % 8 >= 6) driver.end_block(block);
    std::vector<Step> steps;
    while (steps.size() < kStepsPerRound) steps.push_back(random_step(trial.random, trial.config.banks, atomic_forms));
    driver.run(steps, block, trial.random.one_of({0U, 0U, 50U, 90U}), round / 2 % 2 != 0);
    if (round % 8 >= 6) driver.fill(block);
  }
}

}  // namespace shared_bench

Bench shared_memory_bench() {
  // One for each rule. Two banks make a wide access take several sweeps.
  return {.setups = {{"g80"}, {"gtx460", {"sm.shared_memory.banks=2"}}, {"gtx660ti"}, {"h100"}},
          .scenarios = {{"strides", shared_bench::strides},
                        {"atomics", shared_bench::atomics},
                        {"random_accesses", shared_bench::random_accesses}}};
}

}  // namespace heddle::testbench
