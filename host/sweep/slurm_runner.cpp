#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <thread>

#include "configs/text.h"
#include "host/program/files.h"
#include "host/sweep/plan.h"
#include "host/sweep/runner.h"

namespace heddle::sweep {
namespace {

namespace fs = std::filesystem;

constexpr auto kQueueInterval = std::chrono::seconds(2);
constexpr int kMostFailedQueries = 30;  // The controller may be restarting.

/// Task N runs the script on line N + 1 of the list.
constexpr std::string_view kArrayScript = R"sh(#!/bin/sh
exec /bin/sh "$(sed -n "$((SLURM_ARRAY_TASK_ID + 1))p" "$1")"
)sh";

/// Returns what it printed. Throws std::runtime_error, with its complaint, if it fails.
std::string ask_slurm(const Words& words) {
  const program::TemporaryFolder folder;
  const program::Command command{
      .words = words, .input = "/dev/null", .output = folder.path() / "out", .errors = folder.path() / "err"};
  if (program::Process(command).wait().status != 0) {
    throw std::runtime_error(fmt::format("{} failed: {}", words[0], trimmed(program::read_file(command.errors))));
  }
  return program::read_file(command.output);
}

size_t largest_array() {
  for (const std::string& line : split(ask_slurm({"scontrol", "show", "config"}), '\n')) {
    const Words setting = split(line, '=');
    if (setting.size() != 2 || setting[0] != "MaxArraySize") continue;
    if (const auto size = parse_quantity(setting[1], ""); size && *size >= 1) return static_cast<size_t>(*size);
  }
  throw std::runtime_error("this Slurm cluster allows no job arrays (see MaxArraySize in `scontrol show config`)");
}

class JobArray {
 public:
  JobArray(std::span<const fs::path> points, size_t jobs, const Words& options, const fs::path& folder) {
    std::string scripts;
    for (const fs::path& point : points) scripts += (point / kScriptFile).string() + '\n';
    const fs::path list = folder / program::digest(scripts).append(".list");
    program::write_file(list, scripts);
    program::write_file(folder / "array.sh", kArrayScript);

    Words command = {"sbatch",
                     "--parsable",
                     "--job-name=heddle-sweep",
                     "--chdir=" + folder.string(),
                     "--output=%A_%a.log",
                     fmt::format("--array=0-{}{}", points.size() - 1, jobs != 0 ? fmt::format("%{}", jobs) : "")};
    command.insert(command.end(), options.begin(), options.end());
    command.insert(command.end(), {folder / "array.sh", list});
    id_ = split(ask_slurm(command), ';').at(0);
    fmt::print(stderr, "heddle: submitted Slurm job {}, of {} tasks\n", id_, points.size());
  }

  /// Those that are waiting or running.
  size_t open_tasks() {
    for (int failures = 0;; ++failures) {
      try {
        return std::ranges::count(ask_slurm({"squeue", "--noheader", "--array", "--format=%i", "--jobs=" + id_}), '\n');
      } catch (const std::runtime_error& error) {
        if (std::string_view(error.what()).find("Invalid job id") != std::string_view::npos) return 0;
        if (failures == kMostFailedQueries) throw;
        std::this_thread::sleep_for(kQueueInterval);
      }
    }
  }

  void cancel() const { (void)ask_slurm({"scancel", id_}); }

 private:
  std::string id_;
};

/// Slurm's own commands are our children too, and their ends must not cut the wait short.
int pause(program::Signals& signals) {
  const auto until = std::chrono::steady_clock::now() + kQueueInterval;
  while (std::chrono::steady_clock::now() < until) {
    if (const auto interruption = signals.wait(std::chrono::milliseconds(200))) return interruption->signal;
  }
  return 0;
}

}  // namespace

int run_on_slurm(const Batch& batch, program::Signals& signals, const Words& options, const fs::path& folder) {
  if (batch.folders.empty()) return 0;
  fs::create_directories(folder);
  const size_t most = largest_array();
  // One array at a time, which also keeps within a site's limit on queued jobs.
  for (size_t first = 0; first < batch.folders.size(); first += most) {
    const auto points = std::span(batch.folders).subspan(first, std::min(most, batch.folders.size() - first));
    JobArray array(points, batch.jobs, options, fs::absolute(folder));
    while (const size_t open = array.open_tasks()) {
      batch.on_progress(first + points.size() - std::min(open, points.size()));
      if (const int signal = pause(signals)) {
        array.cancel();
        return signal;
      }
    }
  }
  return 0;
}

}  // namespace heddle::sweep
