// The whole SM on random kernels: each cycle against the model, each instruction against the executor, and memory at
// the end against a run without it.
#include <fmt/core.h>

#include <deque>
#include <functional>
#include <map>

#include "configs/derived.h"
#include "isa/exec/float_environment.h"
#include "isa/exec/functional.h"
#include "isa/lower/module.h"
#include "testbench/benches/random_program.h"
#include "testbench/core/twin.h"
#include "testbench/sm/limits.h"
#include "testbench/units/twins.h"

namespace heddle::testbench {
namespace whole_sm_bench {

/// A kernel's launch on a device of its own.
struct Job {
  static constexpr uint64_t kBuffer = 0x7f00'0000'0000;
  static constexpr uint64_t kConstants = 0x7e00'0000'0000;

  /// Both copies of a job come from one seed. Unless `threads` is given, that chooses a block's shape too.
  Job(const std::string& text, uint64_t seed, const Config& config, unsigned threads = 0) {
    Random random(seed);
    const isa::Module module({{"random.ptx", text}});
    const isa::Target target{
        .compute_capability = 30, .max_registers_per_thread = random.one_of({24U, 48U}), .uniform_datapath = false};
    isa::Program program =
        module.lower("random", {{kConstants}, kConstants, RandomProgram::kConstantBytes}, target).program;
    const isa::LaunchShape shape{
        .grid = random.one_of<isa::Dim3>({{1}, {3}, {2, 2}, {1, 2, 3}}),
        .block = threads != 0
                     ? isa::Dim3{threads}
                     : random.one_of<isa::Dim3>({{32}, {40}, {24, 4}, {5, 3, 7}, {RandomProgram::kMostThreads}}),
        .stack_bytes = 512};
    buffer.resize(RandomProgram::kInputBytes + RandomProgram::kSumBytes +
                  RandomProgram::kThreadBytes * shape.grid.volume() * shape.block.volume());
    std::vector<std::byte> parameters(program.parameter_bytes);
    for (std::vector<std::byte>* bytes : {&buffer, &constants, &parameters})
      std::ranges::generate(*bytes, [&] {
        return static_cast<std::byte>(random.percent(70) ? random.bits() : random.one_of({0U, 0x7fU, 0x80U, 0xffU}));
      });
    std::memcpy(parameters.data(), &kBuffer, sizeof kBuffer);
    static_cast<void>(device.memory.map({kBuffer, buffer.size(), 1 << 20, buffer.data()}));
    static_cast<void>(device.memory.map({kConstants, constants.size(), 0, constants.data()}));
    static_cast<void>(
        device.memory.map({RandomProgram::kTexture, sizeof texture, 1 << 16, reinterpret_cast<std::byte*>(&texture)}));
    device.independent_threads = false;
    launch.grid =
        std::make_unique<isa::Grid>(std::make_shared<isa::Executable>(std::move(program)), shape, parameters, device);
    launch.record.blocks_per_sm = sm::lay_out(*launch.grid, config.max_blocks, config).blocks;
    launch.record.shared_carveout_bytes = config.shared_bytes;
  }

  std::vector<std::byte> buffer;
  std::vector<std::byte> constants = std::vector<std::byte>(RandomProgram::kConstantBytes);
  isa::TextureDescriptor texture{.address = kBuffer,
                                 .row_pitch = 256,
                                 .extent = {64, 32, 1},
                                 .format = isa::TextureDescriptor::Format::kUnsigned,
                                 .channels = 4,
                                 .channel_bytes = 1,
                                 .linear_filter = true,
                                 .normalized_read = true};
  isa::Device device;
  model::Launch launch;
};

/// Stands in for the dispatcher, and for a memory that answers out of order and now and then takes nothing for a while.
class Driver final : public sc_core::sc_module {
 public:
  Driver(const sc_core::sc_module_name& name, Trial& trial)
      : sc_core::sc_module(name), trial_(trial), unit_(make_sm_twin("unit", trial.site(), trial.kind)) {
    blocks_.bind(unit_->from_dispatcher);
    responses_.bind(unit_->from_crossbar());
    credits_.bind(unit_->credits());
    unit_->to_dispatcher().bind(reports_);
    unit_->to_crossbar().bind(requests_);
    unit_->to_peers().bind(no_peers_);
    reports_.deliver_to<&Driver::receive_report>(this);
    requests_.deliver_to<&Driver::receive_request>(this);
  }

  /// Returns the fault that ended it, if any.
  std::optional<isa::Fault> launch(Job& job, bool is_slow = false) {
    constexpr Cycle kLongestSilence = 20'000;
    const isa::DefaultFloatEnvironment environment;
    model::KernelRun run(job.launch, trial_.config);
    model::FootprintFetcher fetcher;
    slowest_ = is_slow ? 400 : trial_.random.one_of({4U, 30U, 400U});
    fastest_ = is_slow ? slowest_ : 1;
    requests = most_under_way = 0;
    settled_ = ended_ = 0;
    uint64_t issued = 0;
    for (Cycle last_issue = now_; settled_ < run.blocks && !fault_; ++now_) {
      if (run.placed_blocks < std::min(run.blocks, ended_ + job.launch.record.blocks_per_sm) &&
          trial_.random.percent(2))
        blocks_.send({now_, &run, run.placed_blocks++});
      answer();
      static_cast<void>(unit_->run(now_, now_ + 1, fetcher));
      unit_->post();
      if (std::exchange(issued, trial_.kind.statistics.transactions) != trial_.kind.statistics.transactions)
        last_issue = now_;
      if (now_ - last_issue > kLongestSilence)
        throw Mismatch("the SM has stopped issuing, and has not ended its blocks", now_);
    }
    run.close(now_, trial_.config);
    if (fault_) {
      unit_->reset();
      under_way_.clear();
      owed_credits_ = 0;
    }
    return std::exchange(fault_, std::nullopt);
  }

  /// Returns the counts of what it covered.
  model::Counters check(const std::string& text, unsigned threads = 0) {
    const uint64_t seed = trial_.random.bits();
    Job expected(text, seed, trial_.config, threads);
    {
      const isa::DefaultFloatEnvironment environment;
      for (isa::FunctionalRun run(*expected.launch.grid, 1); !run.advance(1'000'000);) continue;
    }
    Job job(text, seed, trial_.config, threads);
    if (const std::optional<isa::Fault> fault = launch(job))
      throw Mismatch(fmt::format("a sound kernel faulted: {}", fault->what()), now_);
    const auto [model, rtl] = std::ranges::mismatch(expected.buffer, job.buffer);
    if (model != expected.buffer.end())
      Trial::check(fmt::format("byte {} of the buffer", rtl - job.buffer.begin()), std::to_integer<uint64_t>(*rtl),
                   std::to_integer<uint64_t>(*model));
    const model::Counters& counters = job.launch.record.counters;
    Trial::check("the sum of issues and stalls",
                 std::accumulate(counters.stalls.begin(), counters.stalls.end(), counters.warp_instructions),
                 counters.warp_cycles + counters.dual_issues);
    return counters;
  }

  size_t requests = 0;  ///< Of the last launch, like the next.
  size_t most_under_way = 0;

 private:
  void receive_report(model::SmReport& report) {
    if (report.kind == model::SmReport::Kind::kFault) fault_ = *report.fault;
    ended_ += report.kind == model::SmReport::Kind::kBlockEnded ? 1 : 0;
    settled_ += report.blocks;
  }

  void receive_request(model::Packet& packet) {
    ++owed_credits_;
    if (packet.strong) packet.strong->apply();
    under_way_.emplace(now_ + trial_.random.between(fastest_, slowest_), std::move(packet));
    ++requests;
    most_under_way = std::max(most_under_way, under_way_.size());
  }

  void answer() {
    if (trial_.random.below(600) == 0) is_full_ = !is_full_ && slowest_ > 4;
    for (; owed_credits_ != 0 && !is_full_; --owed_credits_) credits_.send({now_});
    for (; !under_way_.empty() && under_way_.begin()->first <= now_; under_way_.erase(under_way_.begin())) {
      under_way_.begin()->second.arrival = now_;
      responses_.send(under_way_.begin()->second);
    }
  }

  model::OutSocket<model::BlockStart> blocks_{"blocks"};
  model::OutSocket<model::Packet> responses_{"responses"};
  model::OutSocket<model::LinkCredit> credits_{"credits"};
  model::InSocket<model::SmReport> reports_{"reports"};
  model::InSocket<model::Packet> requests_{"requests"};
  model::InSocket<model::PeerMessage> no_peers_{"no_peers"};
  Trial& trial_;
  std::unique_ptr<model::SmUnit> unit_;
  Cycle now_ = 1;
  unsigned fastest_ = 1;
  unsigned slowest_ = 1;
  unsigned owed_credits_ = 0;
  bool is_full_ = false;
  uint64_t ended_ = 0;
  uint64_t settled_ = 0;
  std::multimap<Cycle, model::Packet> under_way_;
  std::optional<isa::Fault> fault_;
};

/// Checks kernels, and that their cycles were compared if the keys allow it. A sound SM has a late result about once in
/// a hundred random kernels, which ends its comparison, so one of a few spare SMs then takes over. An SP that is as
/// wide as a warp can keep a bank to itself, and then any kernel may have one. Returns what was covered.
model::Counters check_timed(Trial& trial, unsigned kernels, const std::function<std::string()>& next_kernel) {
  std::deque<Driver> sms;
  const unsigned most_late = staged_lanes(trial.config) == isa::kWarpSize ? kernels : 2 + kernels / 16;
  while (sms.size() <= most_late) sms.emplace_back(fmt::format("bench{}", sms.size()).c_str(), trial);
  Trial::elaborate();
  model::Counters covered;
  const unsigned& late = trial.kind.untimed_for[std::string(sm::kLateResult)];
  for (unsigned kernel = 0; kernel < kernels; ++kernel) {
    covered += sms[late].check(next_kernel());
    Trial::check("whether late results have used up the spare SMs", late == sms.size(), 0);
    if (sm::why_out_of_step(trial.config).empty())
      Trial::check("the number of other reasons for which cycles were not compared", trial.kind.untimed_for.size() - 1,
                   0);
  }
  return covered;
}

void serial_atomics(Trial& trial) {
  Driver driver("bench", trial);
  Trial::elaborate();
  for (unsigned round = 0; round < trial.effort; ++round) driver.check(RandomProgram::serial_atomics(trial.random));
}

void every_statement(Trial& trial) {
  check_timed(trial, trial.effort, [&] { return RandomProgram::every_statement(trial.random); });
}

void random_programs(Trial& trial) {
  const model::Counters covered =
      check_timed(trial, 8 * trial.effort, [&] { return RandomProgram::any(trial.random, 60); });
  std::map<std::string_view, uint64_t> events{
      {"divergent branches", covered.divergent_branches},
      {"bank conflicts", covered.shared_bank_conflicts},
      {"local loads", covered.local_load_requests},
      {"atomics", covered.global_atomic_requests},
      {"cycles at barriers", covered.stalls[static_cast<size_t>(model::Stall::kBarrier)]}};
  if (trial.config.l1_bytes != 0) events["L1 hits"] = covered.l1_hit_sectors;
  if (trial.config.issue_width > 1) events["pairs"] = covered.dual_issues;
  for (const auto& [name, count] : events) {
    Trial::check(fmt::format("whether there were {}", name), count != 0, 1);
    trial.remark += fmt::format("{}{} {}", trial.remark.empty() ? "" : ", ", count, name);
  }
}

/// What random kernels seldom come to. No seed changes what these are there for.
void corners(Trial& trial) {
  Driver driver("bench", trial);
  Trial::elaborate();
  const auto times = [](unsigned count, const std::string& text) {
    std::string all;
    while (count-- != 0) all += text;
    return all;
  };
  const std::string kept = "st.volatile.shared.v4.b32 [s], {r0, r1, r2, r3};";
  const std::string sums = "add.u32 r4, r4, t; xor.b32 r5, r5, t; add.u32 i0, t, r5; add.u32 i1, t, r4;";
  const std::vector<std::pair<std::string, unsigned>> kernels{
      // The lanes that a block lacks would vote yes.
      {"setp.gt.u32 q, t, 5; bar.red.popc.u32 r0, 1, !q; setp.lt.u32 q, t, 3; bar.red.popc.u32 r1, 1, q; "
       "bar.red.or.pred p0, 1, !q;",
       40},
      // One result of bar.red waits for the registers, behind loads, when its warp could come to the next.
      {times(4,
             "ld.volatile.shared.v4.b32 {r2, r3, r4, r5}, [s]; ld.volatile.shared.v2.b64 {d0, d1}, [s+16]; "
             "bar.red.popc.u32 r0, 1, p0; bar.red.popc.u32 r1, 2, p1; xor.b32 r2, r2, r4; " +
                 kept),
       128},
      // A lane's wide loads take the banks no longer than the result bus, which also waits for the SP.
      {"and.b32 a, t, 31; setp.eq.u32 q, a, 0;" +
           times(16,
                 "@q ld.volatile.shared.v4.b32 {r0, r1, r2, r3}, [s]; @q ld.volatile.shared.v2.b64 {d0, d1}, [s+16];" +
                     sums + "add.u32 r4, r4, i0; xor.b32 r5, r5, i1;"),
       128},
      // Hits on local lines that wait, behind a miss, to be filled: by a load, a whole store and part of one.
      {times(2,
             "ld.volatile.global.b32 i0, [g+4]; and.b32 b, t, 0x100; add.u32 b, b, l; st.volatile.local.b32 [b], r0; "
             "ld.volatile.local.b32 r1, [b]; @p0 st.volatile.local.b8 [b+1], r2; ld.volatile.local.b32 r3, [b]; "
             "add.u32 r0, r3, i0;" +
                 kept),
       128},
      // Lanes of two loads come by turns.
      {times(4,
             "mul.lo.u32 a, t, 33; and.b32 a, a, 511; mad.wide.u32 w, a, 16, base; ld.global.cg.v2.b64 {d0, d1}, [w]; "
             "ld.global.v4.b32 {r0, r1, r2, r3}, [w]; st.volatile.shared.v2.b64 [s+16], {d0, d1};" +
                 kept),
       96},
      // Matrices need whole warps.
      {"ldmatrix.sync.aligned.m8n8.x4.shared.b16 {r0, r1, r2, r3}, [s]; "
       "ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {r4, r5}, [s+16]; and.b32 r4, r4, 0x3bff3bff; "
       "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {f0, f1, f2, a}, {r0, r1, r2, r3}, {r4, r5}, {f2, f0, f1, "
       "t}; "
       "mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {r0, r1}, {r2}, {r3}, {r4, a}; "
       "mma.sync.aligned.m16n8k4.row.col.f32.tf32.tf32.f32 {f0, f1, r4, r5}, {r0, r1}, {r2}, {f2, f2, f0, f1}; "
       "mov.b64 x, d0; mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {d0, d1}, {x}, {d1}, {d1, x}; bar.sync 0;",
       64}};
  for (const auto& [body, threads] : kernels) driver.check(RandomProgram::around(trial.random, body), threads);
}

/// What PTX's memory model asks of an SM shows only to other SMs, so this counts the requests that leave it.
void memory_order(Trial& trial) {
  Driver driver("bench", trial);
  Trial::elaborate();
  const auto run = [&](const std::string& body) {
    Job job(RandomProgram::by_one_thread(body), trial.random.bits(), trial.config);
    Trial::check(fmt::format("whether `{}` faults", body), driver.launch(job, true).has_value(), 0);
  };
  // Each waits for the one before, and all are in one line.
  const std::string next = "and.b32 a, a, t; mad.wide.u32 w, a, 4, w;";
  const std::string first = "ld.global.b32 a, [w];" + next;
  const size_t unless_kept = trial.config.l1_bytes != 0 && trial.config.l1_contents == "all" ? 0 : 1;
  const std::map<std::string, size_t> later_requests{{"", unless_kept},
                                                     {"ld.volatile.global.b32 a, [w];" + next, 1 + unless_kept},
                                                     {"st.global.b32 [w+8], t;", 2},
                                                     {"atom.global.add.u32 a, [w+8], 1;" + next, 2},
                                                     {"fence.acq_rel.gpu;", 1}};
  for (const auto& [between, later] : later_requests) {
    run(first + between + "ld.global.b32 a, [w+8];");
    Trial::check(fmt::format("the requests of two loads around `{}`", between), driver.requests, 1 + later);
  }
  for (const auto& [between, most] : std::map<std::string, size_t>{{"", 2}, {"membar.gl;", 1}}) {
    run("st.global.b32 [w], t;" + between + "st.global.b32 [w+128], t;");
    Trial::check(fmt::format("the stores under way at once around `{}`", between), driver.most_under_way, most);
  }
  run(fmt::format("mov.u64 x, {}; tex.2d.v4.u32.s32 {{a, b, c, d}}, [x, {{t, t}}]; st.global.b32 [w+8192], a;",
                  RandomProgram::kTexture));
  Trial::check("the requests under way at once for a texture and a store of it", driver.most_under_way, 1);
}

/// Each ends its launch as the executor says, and the SM runs a sound kernel after its reset. The RTL is alone here, or
/// the executor would find each fault first.
void faults(Trial& trial) {
  using enum isa::FaultKind;
  trial.kind.plan.mode = Mode::kRtl;
  Driver driver("bench", trial);
  Trial::elaborate();
  const std::map<std::string, isa::FaultKind> kernels{
      {"setp.eq.u32 q, t, 9; @q trap;", kTrap},
      {"bar.sync r0;", kIllegalInstruction},
      {"or.b32 a, n, 1; bar.sync 1, a;", kIllegalInstruction},
      {"bar.sync 1, 1024;", kDeadlock},
      {"or.b32 a, t, 2; list: .branchtargets one, two; brx.idx a, list; one: not.b32 r0, r1; two:", kInvalidPc},
      {"and.b32 a, t, 2; list: .branchtargets one, two; brx.idx a, list; one: not.b32 r0, r1; "
       "two: and.b32 a, r0, 1; next: .branchtargets three, four; brx.idx a, next; three: not.b32 r2, r3; four:",
       kInvalidPc},
      {"{ any: .callprototype (.reg .b32 _) _ (.reg .b32 _, .reg .b32 _); call (r0), g, (r1, r2), any; }", kInvalidPc},
      {"ld.global.b32 r0, [g+2];", kMisalignedAddress},
      {"st.shared.b32 [s+4352], r0;", kIllegalAddress},
      {"cvt.u64.u32 w, s; cvta.shared.u64 w, w; selp.b64 w, w, g, p2; atom.add.f64 x, [w], 0d3ff0000000000000; mov.b64 "
       "d0, x;",
       kBadPolicy}};
  for (const auto& [body, kind] : kernels) {
    Job job(RandomProgram::around(trial.random, body), trial.random.bits(), trial.config);
    const std::optional<isa::Fault> fault = driver.launch(job);
    Trial::check(fmt::format("the fault of `{}`", body), fault ? static_cast<uint64_t>(fault->kind()) : kNever,
                 static_cast<uint64_t>(kind));
  }
  driver.check(RandomProgram::any(trial.random, 10));
}

}  // namespace whole_sm_bench

Bench sm_bench() {
  // Narrow pipes, which are quick to build, and caches and queues so small that they are often full.
  return {.setups = {{"gtx460",
                      {"sm.sp_lanes=12", "sm.sp_latency=24", "sm.sfu_latency=40", "sm.cold_start_latency=0",
                       "sm.block_start_latency=12", "sm.sfu_lanes=2", "sm.max_threads=512",
                       "launch.max_threads_per_block=256", "sm.max_blocks=4", "sm.register_file.banks=4",
                       "sm.operand_collectors=1", "sm.pending_results=4", "sm.lsu.queue=2", "sm.l1.bytes=2048",
                       "sm.l1.outstanding_misses=32", "sm.l1.latency=24", "sm.instruction_cache.bytes=1024",
                       "sm.constant_cache.bytes=256"}}},
          .scenarios = {{"memory_order", whole_sm_bench::memory_order},
                        {"corners", whole_sm_bench::corners},
                        {"faults", whole_sm_bench::faults},
                        {"serial_atomics", whole_sm_bench::serial_atomics},
                        {"every_statement", whole_sm_bench::every_statement},
                        {"random_programs", whole_sm_bench::random_programs}}};
}

}  // namespace heddle::testbench
