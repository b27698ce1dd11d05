// What each instruction of a launch has done.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <span>
#include <thread>
#include <vector>

#include "isa/exec/zeroed_buffer.h"
#include "tlm/core/records.h"
#include "tlm/sm/kernel_timing.h"

namespace heddle::model {

/// The SMs that one host thread runs count in the same rows, which therefore stay in its caches.
class ActivityTable {
 public:
  /// The waits of an instruction that is ready. They come first, so that most issues count within 64 bytes.
  struct ReadyStalls {
    uint64_t throttled = 0;
    uint64_t paused = 0;
    uint64_t passed_over = 0;
  };
  struct alignas(64) Row : ReadyStalls, Activity {};

  explicit ActivityTable(std::span<const InstructionTiming> code) : code_(code) {}

  /// By pc. They last as long as the table.
  [[nodiscard]] Row* rows_of_this_thread() {
    const std::lock_guard lock(mutex_);
    const auto found = rows_.try_emplace(std::this_thread::get_id(), code_.size() * sizeof(Row)).first;
    return reinterpret_cast<Row*>(found->second.data());
  }

  /// By pc.
  [[nodiscard]] std::vector<Activity> sums() const {
    std::vector<Activity> sums(code_.size());
    for (const auto& [thread, rows] : rows_) {
      for (size_t pc = 0; pc < code_.size(); ++pc) {
        const Row& row = reinterpret_cast<const Row*>(rows.data())[pc];
        sums[pc] += row;
        sums[pc].stalled(code_[pc].throttle_stall) += row.throttled;
        sums[pc].stalled(Stall::kDispatch) += row.paused;
        sums[pc].stalled(Stall::kNotSelected) += row.passed_over;
      }
    }
    return sums;
  }

 private:
  std::span<const InstructionTiming> code_;
  std::mutex mutex_;
  std::map<std::thread::id, isa::ZeroedBuffer> rows_;
};

}  // namespace heddle::model
