#include "host/cli/timeline_options.h"

#include <fmt/core.h>

#include <algorithm>

#include "host/report/wording.h"
#include "host/rtl/planning.h"

namespace heddle::cli {

void TimelineOptions::declare(CommandLine& line) {
  line.option("timeline-sm", "N", sm_, "The SM whose warps the timeline shows. The default is 0.");
  line.option("timeline-window", "FIRST:LAST", window_,
              "The cycles for which it does. The default is its first 10,000 instructions.");
}

session::Trace TimelineOptions::trace(const CommandLine& line, const session::Request& request, bool wanted) const {
  constexpr uint64_t kIssuesWithoutWindow = 10'000;
  if (given() && !wanted) line.reject("--timeline-sm and --timeline-window need --timeline");
  if (given() && request.options.functional) line.reject("--functional has no pipelines for the timeline to show");
  if (!wanted) return {};

  const uint64_t sm = sm_ == kNotGiven ? 0 : sm_;
  if (sm >= request.config.sms) {
    line.reject(fmt::format("--timeline-sm {}: this GPU has only SMs 0 to {}", sm, request.config.sms - 1));
  }
  const testbench::Window cycles = rtl::parse_window("--timeline-window", window_.empty() ? ":" : window_);
  return {.window = {.sm = static_cast<uint32_t>(sm),
                     .first_cycle = cycles.first,
                     .end_cycle = std::min(cycles.last, model::kNever - 1) + 1},
          .most_issues = window_.empty() ? kIssuesWithoutWindow : model::kMaxIssueRecords};
}

void TimelineOptions::warn(const report::RunRecord& run) const {
  const auto& kernels = run.results.kernels;
  if (!given() || kernels.empty()) return;
  uint64_t issues = 0;
  model::Cycle last_issue = 0;
  for (const model::KernelRecord& kernel : kernels) {
    issues += kernel.issues.size();
    if (!kernel.issues.empty()) last_issue = std::max(last_issue, kernel.issues.back().issue_cycle);
  }
  const session::Trace& trace = run.request.options.trace;
  if (issues == 0) {
    fmt::print(stderr, "heddle: warning: SM {} issued nothing for the timeline; the launches ran in cycles {}:{}\n",
               trace.window.sm, std::ranges::min(kernels, {}, &model::KernelRecord::start_cycle).start_cycle,
               std::ranges::max(kernels, {}, &model::KernelRecord::end_cycle).end_cycle);
  } else if (issues >= trace.most_issues) {
    fmt::print(stderr, "heddle: note: the timeline's warps stop at cycle {}, after {}\n", last_issue,
               report::counted(issues, "instruction"));
  }
}

}  // namespace heddle::cli
