// The bytes of a session's two files. Both ends come from one build, so the layout is free to change.
#pragma once

#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/variant.hpp>
#include <cereal/types/vector.hpp>
#include <cstdint>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

#include "tlm/core/records.h"
#include "tools/session/messages.h"

namespace heddle::session::wire {

/// Names the session's folder. The environment, unlike a descriptor, survives any wrapper script.
inline constexpr const char* kFolderVariable = "HEDDLE_SESSION";
inline constexpr const char* kRequestFile = "request";
inline constexpr const char* kEventFile = "events";

enum class Event : uint8_t {
  kAttach,
  kKernelBegin,
  kKernelEnd,
  kRefusal,
  kCopy,
  kProgress,
  kNondeterministic,
  kVerdict,
  kTwins
};

/// Comes before each event's payload.
struct Header {
  uint64_t payload_bytes = 0;
  int32_t process = 0;
  Event event = Event::kAttach;
  std::array<uint8_t, 3> padding{};
};

template <class... T>
[[nodiscard]] std::string encode(const T&... values) {
  std::ostringstream bytes;
  [[maybe_unused]] cereal::BinaryOutputArchive archive(bytes);
  (archive(values), ...);
  return std::move(bytes).str();
}

/// Reads the first values of `bytes`. Throws std::runtime_error if they run out.
template <class... T>
void decode(std::string_view bytes, T&... values) {
  std::istringstream stream{std::string(bytes)};
  cereal::BinaryInputArchive archive(stream);
  archive(values...);
}

template <class T, class... Types>
concept OneOf = (std::is_same_v<T, Types> || ...);

/// These cross as their bytes.
template <class T>
concept Plain = std::is_trivially_copyable_v<T> &&
    OneOf<T, Header, Trace, model::Counters, model::Activity, model::BlockRecord, model::CopyRecord,
          model::TimeSeries::Interval, testbench::Window, testbench::UnitStatistics>;

}  // namespace heddle::session::wire

namespace cereal {

template <class Archive, heddle::session::wire::Plain T>
void serialize(Archive& archive, T& value) {
  archive(binary_data(&value, sizeof value));
}

template <class Archive>
void serialize(Archive& archive, heddle::session::Plugin& plugin) {
  archive(plugin.name, plugin.library);
}

template <class Archive>
void serialize(Archive& archive, heddle::session::MemoryTrace& trace) {
  archive(trace.path, trace.level, trace.format);
}

template <class Archive>
void serialize(Archive& archive, heddle::model::CodeRecord& code) {
  archive(code.file, code.line, code.ptx_line, code.address, code.text, code.activity);
}

template <class Archive>
void serialize(Archive& archive, heddle::model::ConflictRecord& conflict) {
  archive(conflict.wavefronts, conflict.conflicts, conflict.file, conflict.line, conflict.ptx_line, conflict.address);
  archive(conflict.lanes, conflict.bytes, conflict.addresses);
}

template <class Archive>
void serialize(Archive& archive, heddle::model::PipeRecord& pipe) {
  archive(pipe.name, pipe.pipes_per_sm, pipe.busy_cycles);
}

template <class Archive>
void serialize(Archive& archive, heddle::model::IssueRecord& issue) {
  archive(issue.issue_cycle, issue.done_cycle, issue.block, issue.instruction, issue.slot, issue.warp);
  archive(issue.unit, issue.pipe);
}

template <class Archive>
void serialize(Archive& archive, heddle::model::KernelRecord& kernel) {
  archive(kernel.name, kernel.is_sass, kernel.why_not_sass, kernel.grid, kernel.block, kernel.cluster, kernel.stream);
  archive(kernel.registers_per_thread, kernel.static_shared_bytes, kernel.dynamic_shared_bytes);
  archive(kernel.shared_carveout_bytes, kernel.l1_bytes, kernel.blocks_per_sm, kernel.limited_by);
  archive(kernel.start_cycle, kernel.end_cycle, kernel.active_cycles, kernel.blocks_by_sm, kernel.counters);
  archive(kernel.dip.since, kernel.dip.kept, kernel.dip.pulses, kernel.added_counters, kernel.timing,
          kernel.error_cycles);
  archive(kernel.pipes, kernel.lines, kernel.worst_conflict, kernel.instructions, kernel.blocks, kernel.issues);
  archive(kernel.over_time.interval_cycles, kernel.over_time.intervals);
}

template <class Archive>
void serialize(Archive& archive, heddle::session::RunOptions& options) {
  archive(options.functional, options.cold_caches, options.detailed, options.plugins, options.max_cycles, options.trace,
          options.code, options.memory_trace, options.firmware, options.timed, options.sample);
}

template <class Archive>
void serialize(Archive& archive, heddle::session::LaunchOrigin& origin) {
  archive(origin.ranges, origin.from_graph, origin.profiler_started);
}

template <class Archive>
void serialize(Archive& archive, heddle::session::LaunchChoice& choice) {
  archive(choice.kernel_name, choice.nvtx_include, choice.nvtx_exclude, choice.profile_from_start, choice.skip,
          choice.count);
}

template <class Archive>
void serialize(Archive& archive, heddle::session::Progress& progress) {
  archive(progress.cycle, progress.kernel, progress.finished_blocks, progress.blocks);
}

template <class Archive>
void serialize(Archive& archive, heddle::Config& config) {
  for_each_member(config, [&](std::string_view /*key*/, auto& value) { archive(value); });
  archive(config.added);
}

template <class Archive>
void serialize(Archive& archive, heddle::testbench::UnitPlan& unit) {
  archive(unit.unit, unit.mode, unit.instances, unit.libraries, unit.recordings, unit.ties);
}

template <class Archive>
void serialize(Archive& archive, heddle::testbench::Plan& plan) {
  archive(plan.units, plan.waves, plan.window, plan.command);
}

template <class Archive>
void serialize(Archive& archive, heddle::session::Request& request) {
  archive(request.options, request.config, request.twins);
}

}  // namespace cereal
