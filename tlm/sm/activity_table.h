// What each instruction of a launch has done in one SM.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "tlm/core/records.h"
#include "tlm/sm/kernel_timing.h"

namespace heddle::model {

/// In pages that are made when their code first runs, so a large kernel costs only what the SM sees of it.
class ActivityTable {
 public:
  /// The waits of an instruction that is ready. They come first, so that most issues count within 64 bytes.
  struct ReadyStalls {
    uint64_t throttled = 0;
    uint64_t paused = 0;
    uint64_t passed_over = 0;
  };
  struct alignas(64) Row : ReadyStalls, Activity {};

  /// Whether the rows of two instructions lie in one array.
  [[nodiscard]] static bool share_a_page(uint32_t pc, uint32_t other) { return (pc ^ other) < kPageRows; }

  /// The reference holds as long as the table.
  [[nodiscard]] Row& operator[](uint32_t pc) {
    const uint32_t page = pc / kPageRows;
    if (page >= pages_.size() || !pages_[page]) [[unlikely]]
      add_page(page);
    return (*pages_[page])[pc % kPageRows];
  }
  /// `sums` has an item for each instruction of `code`.
  void add_to(std::vector<Activity>& sums, std::span<const InstructionTiming> code) const {
    for (size_t pc = 0; pc < std::min(sums.size(), pages_.size() * kPageRows); ++pc) {
      if (!pages_[pc / kPageRows]) continue;
      const Row& row = (*pages_[pc / kPageRows])[pc % kPageRows];
      sums[pc] += row;
      sums[pc].stalled(code[pc].throttle_stall) += row.throttled;
      sums[pc].stalled(Stall::kDispatch) += row.paused;
      sums[pc].stalled(Stall::kNotSelected) += row.passed_over;
    }
  }

 private:
  static constexpr uint32_t kPageRows = 64;
  using Page = std::array<Row, kPageRows>;

  [[gnu::noinline]] void add_page(uint32_t page) {
    if (page >= pages_.size()) pages_.resize(page + 1);
    pages_[page] = std::make_unique<Page>();
  }

  std::vector<std::unique_ptr<Page>> pages_;
};

}  // namespace heddle::model
