#include "tlm/sm/kernel_run.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "configs/derived.h"
#include "isa/exec/block.h"
#include "tlm/sm/operation_counts.h"

namespace heddle::model {
namespace {

void count_by_opcode(isa::Opcode opcode, const Activity& activity, Counters& counters) {
  if (is_branch(opcode)) {
    counters.branches += activity.warp_instructions;
  } else if (opcode == isa::Opcode::kLoad || opcode == isa::Opcode::kLoadMatrix) {
    counters.shared_load_requests += activity.shared_requests;
    counters.shared_load_wavefronts += activity.shared_wavefronts;
  } else if (opcode == isa::Opcode::kAtomic) {
    counters.shared_atomic_requests += activity.shared_requests;
    counters.shared_atomic_wavefronts += activity.shared_wavefronts;
  } else {
    counters.shared_store_requests += activity.shared_requests;
    counters.shared_store_wavefronts += activity.shared_wavefronts;
  }
}

CodeRecord origin_of(const isa::Program& program, uint32_t pc) {
  const isa::Instruction& instruction = program.code[pc];
  CodeRecord record;
  record.ptx_line = instruction.ptx_line;
  if (program.is_sass()) record.address = pc * isa::kSassBytes;
  if (instruction.source_line != 0 && instruction.source_file < program.source_files.size()) {
    record.file = program.source_files[instruction.source_file];
    record.line = instruction.source_line;
  }
  return record;
}

std::vector<CodeRecord> sum_by_line(const isa::Program& program, const std::vector<Activity>& activity) {
  std::map<std::tuple<bool, uint32_t, uint32_t>, CodeRecord> by_line;
  for (uint32_t pc = 0; pc < activity.size(); ++pc) {
    if (activity[pc].warp_instructions == 0) continue;
    const isa::Instruction& instruction = program.code[pc];
    const auto key = instruction.source_line != 0 ? std::tuple(false, instruction.source_file, instruction.source_line)
                                                  : std::tuple(true, 0U, program.is_sass() ? pc : instruction.ptx_line);
    const auto [entry, added] = by_line.try_emplace(key);
    if (added) entry->second = origin_of(program, pc);
    entry->second.activity += activity[pc];
  }
  std::vector<CodeRecord> lines;
  lines.reserve(by_line.size());
  for (auto& [key, line] : by_line) lines.push_back(std::move(line));
  return lines;
}

std::vector<PipeRecord> sum_by_pipe(const KernelTiming& timing, const std::vector<Activity>& activity,
                                    const PipeLayout& layout) {
  std::array<uint64_t, kResources> busy{};
  for (const InstructionTiming& instruction : timing.code) {
    busy[index_of(pipe_kind(instruction.resource))] +=
        activity[instruction.pc].warp_instructions * instruction.interval;
  }
  std::vector<PipeRecord> pipes;
  for (unsigned kind = 0; kind < kPipeKinds; ++kind) {
    if (layout[kind].pipes != 0) pipes.push_back({std::string(kPipeNames[kind]), layout[kind].pipes, busy[kind]});
  }
  return pipes;
}

}  // namespace

void WorstConflict::note(const ConflictSample& access, uint32_t pc, const isa::Warp& warp) {
  if (access.conflicts < record_.conflicts) return;
  const auto [x, y, z] = warp.block().position();
  const Place place{pc, z, y, x, warp.index()};
  if (!yields_to(access.conflicts, place)) return;
  place_ = place;
  record_.wavefronts = access.wavefronts;
  record_.conflicts = access.conflicts;
  record_.lanes = access.lanes;
  record_.bytes = access.bytes;
  for (unsigned lane = 0; lane < isa::kWarpSize; ++lane) {
    record_.addresses[lane] = (access.lanes >> lane & 1U) != 0 ? access.addresses[lane] : 0;
  }
}

void WorstConflict::merge(const WorstConflict& other) {
  if (yields_to(other.record_.conflicts, other.place_)) *this = other;
}

ConflictRecord WorstConflict::record(const isa::Program& program) const {
  ConflictRecord located = record_;
  if (located.conflicts == 0) return located;
  const CodeRecord origin = origin_of(program, place_[0]);
  located.file = origin.file;
  located.line = origin.line;
  located.ptx_line = origin.ptx_line;
  located.address = origin.address;
  return located;
}

KernelRun::KernelRun(Launch& launched, const Config& config)
    : launch(launched),
      timing(launched.grid->executable(), config),
      activity_table(timing.code),
      shares(config.sms),
      blocks(launched.grid->shape().grid.volume()),
      cluster_blocks(static_cast<unsigned>(launched.grid->shape().cluster.volume())),
      constant_latency(launched.flush_caches || config.l2_bytes == 0 ? config.dram_latency : config.l2_latency),
      traced_sm_(launched.trace ? launched.trace->sm : config.sms),
      pipes_(lay_out_pipes(config)) {
  ActivityTable::Row* const rows = activity_table.rows_of_this_thread();
  for (Share& share : shares) share.activity = rows;
  launch.record.l1_bytes = l1_bytes_beside(config, launch.record.shared_carveout_bytes);
  if (launch.detailed) launch.record.blocks.resize(std::min(blocks, kMaxBlockRecords));
}

void KernelRun::trace_issue(Cycle now, unsigned slot, uint64_t block, unsigned warp,
                            const InstructionTiming& instruction, unsigned pipe) {
  std::vector<IssueRecord>& issues = launch.record.issues;
  if (!launch.trace || now < launch.trace->first_cycle || now >= launch.trace->end_cycle ||
      issues.size() == kMaxIssueRecords)
    return;
  const unsigned kind = index_of(pipe_kind(instruction.resource));
  const bool in_pipe = kind < kPipeKinds;
  issues.push_back({.issue_cycle = now,
                    .done_cycle = now + (in_pipe ? instruction.latency : instruction.stall_count),
                    .block = block,
                    .instruction = instruction.pc,
                    .slot = static_cast<uint16_t>(slot),
                    .warp = static_cast<uint16_t>(warp),
                    .unit = std::string(in_pipe                                ? kPipeNames[kind]
                                        : instruction.route <= Route::kShuffle ? "load_store"
                                                                               : "control"),
                    .pipe = static_cast<uint16_t>(pipe)});
}

void KernelRun::trace_end(Cycle issued, unsigned slot, uint32_t pc, Cycle done) {
  std::vector<IssueRecord>& issues = launch.record.issues;
  auto record = std::partition_point(issues.begin(), issues.end(),
                                     [&](const IssueRecord& other) { return other.issue_cycle < issued; });
  for (; record != issues.end() && record->issue_cycle == issued; ++record) {
    if (record->slot == slot && record->instruction == pc) record->done_cycle = done;
  }
}

void KernelRun::close(Cycle end, const Config& config) {
  KernelRecord& record = launch.record;
  const isa::Program& program = launch.grid->executable().program();
  Counters& counters = record.counters;
  record.end_cycle = end;

  record.blocks_by_sm.clear();
  uint32_t fetched = 0;
  WorstConflict worst;
  for (const Share& share : shares) {
    counters += share.counters;
    worst.merge(share.worst_conflict);
    if (launch.detailed) record.over_time.merge(share.over_time, end - record.start_cycle);
    fetched = std::max(fetched, share.fetched);
    record.blocks_by_sm.push_back(share.started_blocks);
    record.active_cycles = std::max(record.active_cycles, share.active_cycles);
    counters.sm_active_cycles += share.active_cycles;
  }

  // Their time is in sm.cold_start_latency and sm.fetch_interval.
  if (launch.flush_caches)
    counters.dram_read_bytes += config.launch_bytes + uint64_t{fetched} * config.instruction_bytes;

  const std::vector<Activity> activity = activity_table.sums();
  Activity total;
  for (uint32_t pc = 0; pc < activity.size(); ++pc) {
    total += activity[pc];
    count_by_opcode(program.code[pc].opcode, activity[pc], counters);
    count_operations(program, pc, activity[pc], counters);
    if (!launch.detailed) continue;
    CodeRecord& instruction = record.instructions.emplace_back(origin_of(program, pc));
    instruction.text = isa::disassemble(program, pc);
    instruction.activity = activity[pc];
  }
  counters.warp_instructions = total.warp_instructions;
  counters.thread_instructions = total.thread_instructions;
  counters.register_lane_accesses = register_lane_accesses(counters);
  counters.issue_cycles = total.warp_instructions - counters.dual_issues;
  counters.divergent_branches = total.divergent_branches;
  counters.shared_bank_conflicts = total.shared_bank_conflicts;
  counters.stalls = total.stalls;
  record.lines = sum_by_line(program, activity);
  record.pipes = sum_by_pipe(timing, activity, pipes_);
  record.worst_conflict = worst.record(program);
}

}  // namespace heddle::model
