// What plugins have attached to one GPU: their watchers and their counts.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tlm/core/port_log.h"
#include "tlm/core/watcher.h"

namespace heddle::model {

/// A counter that a plugin has declared.
struct AddedCounter {
  std::string name;
  std::string meaning;
};

/// Of a launch whose traffic is recorded over time.
struct SampledTraffic {
  const KernelRecord* launch = nullptr;
  std::vector<TimeSeries> by_slice;
};

class Instruments {
 public:
  std::vector<Named<Watcher>> watchers;
  std::vector<std::string> stand_ins;  ///< The titles of the units that plugins have replaced.
  ClockDip dip;  ///< The present one, by which units behind the links number the cycles that they show.
  std::array<std::optional<SampledTraffic>, 256> sampled{};  ///< By slot.
  PortLog* port_log = nullptr;                               ///< Only of an SM that runs in lockstep with its RTL.

  [[nodiscard]] bool watching() const { return !watchers.empty(); }
  [[gnu::noinline]] void show(const IssueEvent& event) const {
    for (const auto& watcher : watchers) watcher.ask("issued()", [&](Watcher& each) { each.issued(event); });
  }
  [[gnu::noinline]] void show(const MemoryEvent& event) const {
    for (const auto& watcher : watchers) watcher.ask("requested()", [&](Watcher& each) { each.requested(event); });
  }

  [[nodiscard]] uint64_t& new_count(const AddedCounter& counter) { return counts_[counter.name].emplace_back(); }

  /// Shows the record to the watchers, and then gives it all that has been counted since the last launch ended.
  void end_launch(KernelRecord& record) {
    for (const auto& watcher : watchers)
      watcher.ask("launch_ended()", [&](Watcher& each) { each.launch_ended(record); });
    for (auto& [name, counts] : counts_) {
      uint64_t& sum = record.added_counters[name];
      for (uint64_t& count : counts) sum += std::exchange(count, 0);
    }
  }

 private:
  std::map<std::string, std::deque<uint64_t>> counts_;
};

}  // namespace heddle::model
