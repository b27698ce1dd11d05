// The `heddle run` end of a run: hands out the request, and gathers what the simulated processes report.
#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tlm/core/records.h"
#include "tools/session/launches.h"
#include "tools/session/messages.h"

namespace heddle::session {

namespace wire {
struct Header;
}

struct Results {
  Launches launches;
  std::vector<model::CopyRecord> copies;
  std::vector<uint32_t> process_of_copy;  ///< For each of those, counting from 0.
  model::Counters counters;               ///< Summed over the launches that were not skipped, like the next.
  std::map<std::string, uint64_t> added_counters;
  double error_cycles = 0;                       ///< The bound on the error of all estimated launches together.
  std::vector<testbench::UnitStatistics> twins;  ///< One for each of the request's units.
  uint64_t unfinished_kernels = 0;
  uint64_t refused_launches = 0;
  std::string first_refusal;
  uint32_t processes = 0;      ///< That used Heddle's runtime. Each has a GPU of its own.
  std::string nondeterminism;  ///< Why the cycles may not repeat; empty if they do.
  Verdict verdict = Verdict::kNone;
};

class Collector {
 public:
  /// Keeps its files in `folder`, which must exist. Throws std::runtime_error.
  Collector(const std::filesystem::path& folder, const Request& request);

  /// The `NAME=value` that lets a process, and all that it starts, join this run.
  [[nodiscard]] const std::string& environment_entry() const { return environment_entry_; }

  /// Takes in what has been reported so far.
  void poll();
  [[nodiscard]] const std::optional<Progress>& progress() const { return progress_; }
  [[nodiscard]] size_t finished_kernels() const { return results_.launches.size(); }
  [[nodiscard]] uint64_t begun_kernels() const { return begun_kernels_; }

  /// Call once, when the program has ended.
  [[nodiscard]] Results finish();

 private:
  void take(const wire::Header& header, std::string_view payload);
  uint32_t process_index(int32_t process);

  std::string environment_entry_;
  std::string unread_;
  uint64_t taken_bytes_ = 0;  ///< Of the event file; during take(), where its payload starts.
  std::vector<int32_t> processes_;
  uint64_t begun_kernels_ = 0;
  std::map<LaunchOrigin, uint32_t> origin_numbers_;
  std::map<uint32_t, std::vector<uint32_t>> origins_by_launch_;  ///< By process.
  std::optional<Progress> progress_;
  Results results_;
};

}  // namespace heddle::session
