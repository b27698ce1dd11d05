#include "host/report/timeline.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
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
constexpr uint64_t kWarpGroup = 2;
constexpr uint64_t kFirstSmGroup = 3;

/// Perfetto multiplies by 1000 and truncates, which must not lose a nanosecond.
double microseconds(uint64_t nanoseconds) {
  const auto exact = static_cast<double>(nanoseconds);
  const double nearest = exact / 1000;
  return nearest * 1000 < exact ? std::nextafter(nearest, exact) : nearest;
}

class Trace {
 public:
  Trace(std::ostream& out, uint32_t clock_mhz) : out_(out), clock_mhz_(clock_mhz) {}

  /// Whole ones, as Perfetto keeps them, so that spans which touch do not come to overlap.
  [[nodiscard]] uint64_t nanoseconds(Cycle cycle) const { return cycle * 1000 / clock_mhz_; }

  void span(Track track, const std::string& name, Cycle start, Cycle end, Json details) {
    details["start_cycle"] = start;
    details["end_cycle"] = end;
    emit(track, {{"ph", "X"},
                 {"name", name},
                 {"ts", microseconds(nanoseconds(start))},
                 {"dur", microseconds(nanoseconds(end) - nanoseconds(start))},
                 {"args", std::move(details)}});
  }

  /// The first cycle from `end` on that is in a later nanosecond than `start`. A shorter span would not be seen.
  [[nodiscard]] Cycle visible_end(Cycle start, Cycle end) const {
    while (nanoseconds(end) <= nanoseconds(start)) ++end;
    return end;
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

/// Without its guard and operands, so that Perfetto gives equal operations one colour.
std::string mnemonic(std::string_view text) {
  if (text.starts_with('@')) text.remove_prefix(text.find(' ') + 1);
  return std::string(text.substr(0, text.find(' ')));
}

/// A warp has a row for each instruction that it has under way at once.
void add_warps(Trace& trace, const RunRecord& run) {
  struct Placed {
    const model::IssueRecord* issue;
    const model::KernelRecord* kernel;
    Cycle end = 0;
    size_t row = 0;
  };
  std::vector<Placed> spans;
  for (const model::KernelRecord& kernel : run.results.kernels) {
    for (const model::IssueRecord& issue : kernel.issues) {
      spans.push_back({&issue, &kernel, trace.visible_end(issue.issue_cycle, issue.done_cycle)});
    }
  }
  std::ranges::stable_sort(spans, {}, [](const Placed& span) { return span.issue->issue_cycle; });
  std::map<unsigned, std::vector<Cycle>> rows_by_slot;
  for (Placed& span : spans) span.row = take_row(rows_by_slot[span.issue->slot], span.issue->issue_cycle, span.end);

  const std::string group = fmt::format("Warps of SM {}", run.request.options.trace.window.sm);
  std::map<unsigned, uint64_t> first_track;
  uint64_t tracks = 0;
  for (const auto& [slot, rows] : rows_by_slot) {
    first_track[slot] = tracks;
    for (size_t row = 0; row < rows.size(); ++row) {
      trace.label({kWarpGroup, tracks++}, group, fmt::format("warp slot {:02}", slot));
    }
  }
  for (const auto& [issue, kernel, end, row] : spans) {
    const model::CodeRecord& code = kernel->instructions.at(issue->instruction);
    trace.span({kWarpGroup, first_track[issue->slot] + row}, mnemonic(code.text), issue->issue_cycle, end,
               {{"instruction", code.text},
                {"source", place_of(code)},
                {"unit", issue->unit},
                {"pipe", issue->pipe},
                {"latency", issue->done_cycle - issue->issue_cycle},
                {"scheduler", issue->slot % run.request.config.schedulers},
                {"kernel", kernel->name},
                {"in_block", issue->block},
                {"warp", issue->warp}});
  }
}

}  // namespace

void write_timeline(std::ostream& out, const RunRecord& run) {
  out << R"({"displayTimeUnit": "ns", "traceEvents": [)";
  Trace trace(out, run.request.config.clock_mhz);
  add_streams(trace, run.results);
  add_warps(trace, run);
  add_blocks(trace, run.results);
  out << "\n]}\n";
}

}  // namespace heddle::report
