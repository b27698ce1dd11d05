#include "host/report/timeline.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ostream>
#include <set>

#include "host/report/json.h"
#include "host/report/statistics.h"

namespace heddle::report {
namespace {

using model::Cycle;

/// Perfetto calls a group a process, and a track a thread.
struct Track {
  uint64_t group = 0;
  uint64_t number = 0;
};

constexpr uint64_t kStreamGroup = 1;
constexpr uint64_t kFirstSmGroup = 2;

class Trace {
 public:
  Trace(std::ostream& out, uint32_t clock_mhz) : out_(out), clock_mhz_(clock_mhz) {}

  void span(Track track, const std::string& name, Cycle start, Cycle end, Json details) {
    details["start_cycle"] = start;
    details["end_cycle"] = end;
    // Whole nanoseconds, as Perfetto keeps them, so that spans which touch do not come to overlap.
    const auto nanoseconds = [&](Cycle cycle) { return cycle * 1000 / clock_mhz_; };
    emit(track, {{"ph", "X"},
                 {"name", name},
                 {"ts", static_cast<double>(nanoseconds(start)) / 1000},
                 {"dur", static_cast<double>(nanoseconds(end) - nanoseconds(start)) / 1000},
                 {"args", details}});
  }

  /// Only the first names given count.
  void label(Track track, const std::string& group_name, const std::string& track_name) {
    if (groups_.insert(track.group).second) {
      emit(track, {{"ph", "M"}, {"name", "process_name"}, {"args", {{"name", group_name}}}});
    }
    if (tracks_.insert({track.group, track.number}).second) {
      emit(track, {{"ph", "M"}, {"name", "thread_name"}, {"args", {{"name", track_name}}}});
    }
  }

 private:
  void emit(Track track, Json event) {
    event["pid"] = track.group;
    event["tid"] = track.group << 16 | track.number;
    out_ << std::exchange(separator_, ",\n") << dump(event);
  }

  std::ostream& out_;
  uint32_t clock_mhz_;
  const char* separator_ = "\n";
  std::set<uint64_t> groups_;
  std::set<std::pair<uint64_t, uint64_t>> tracks_;
};

/// Spans on one track may not overlap, so each takes the first row that is free. They must come in order of start.
size_t take_row(std::vector<Cycle>& free_from, Cycle start, Cycle end) {
  const size_t row = std::ranges::find_if(free_from, [&](Cycle free) { return free <= start; }) - free_from.begin();
  free_from.resize(std::max(free_from.size(), row + 1));
  free_from[row] = end;
  return row;
}

void add_streams(Trace& trace, const session::Results& results) {
  const auto track_of = [&](uint32_t stream) {
    trace.label({kStreamGroup, stream}, "Streams", fmt::format("stream {}", stream));
    return Track{kStreamGroup, stream};
  };
  for (const model::KernelRecord& kernel : results.kernels) {
    trace.span(track_of(kernel.stream), kernel.name, kernel.start_cycle, kernel.end_cycle,
               {{"grid", kernel.grid}, {"block", kernel.block}, {"blocks_per_sm", kernel.blocks_per_sm}});
  }
  for (const model::CopyRecord& copy : results.copies) {
    trace.span(track_of(copy.stream), fmt::format("copy {}", direction_name(copy.direction)), copy.start_cycle,
               copy.end_cycle, {{"bytes", copy.bytes}});
  }
}

void add_blocks(Trace& trace, const session::Results& results) {
  std::vector<std::pair<const model::BlockRecord*, const model::KernelRecord*>> blocks;
  for (const model::KernelRecord& kernel : results.kernels) {
    for (const model::BlockRecord& block : kernel.blocks) blocks.emplace_back(&block, &kernel);
  }
  std::ranges::stable_sort(blocks, {}, [](const auto& entry) { return entry.first->start_cycle; });
  std::map<uint32_t, std::vector<Cycle>> rows_by_sm;
  for (const auto& [block, kernel] : blocks) {
    const Track track{kFirstSmGroup + block->sm, take_row(rows_by_sm[block->sm], block->start_cycle, block->end_cycle)};
    trace.label(track, fmt::format("SM {}", block->sm), "blocks");
    trace.span(track, kernel->name, block->start_cycle, block->end_cycle, {{"block", block->index}});
  }
}

}  // namespace

void write_timeline(std::ostream& out, const RunRecord& run) {
  out << R"({"displayTimeUnit": "ns", "traceEvents": [)";
  Trace trace(out, run.request.config.clock_mhz);
  add_streams(trace, run.results);
  add_blocks(trace, run.results);
  out << "\n]}\n";
}

}  // namespace heddle::report
