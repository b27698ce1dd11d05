// What each instruction of a launch has done in one SM.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "tlm/core/records.h"

namespace heddle::model {

/// In pages that are made when their code first runs, so a large kernel costs only what the SM sees of it.
class ActivityTable {
 public:
  struct alignas(64) Row : Activity {};

  /// Whether the rows of two instructions lie in one array.
  [[nodiscard]] static bool share_a_page(uint32_t pc, uint32_t other) { return (pc ^ other) < kPageRows; }

  /// The reference holds as long as the table.
  [[nodiscard]] Row& operator[](uint32_t pc) {
    const uint32_t page = pc / kPageRows;
    if (page >= pages_.size() || !pages_[page]) [[unlikely]]
      add_page(page);
    return (*pages_[page])[pc % kPageRows];
  }
  /// `sums` has an item for each instruction.
  void add_to(std::vector<Activity>& sums) const {
    for (size_t pc = 0; pc < std::min(sums.size(), pages_.size() * kPageRows); ++pc) {
      if (const auto& page = pages_[pc / kPageRows]) sums[pc] += (*page)[pc % kPageRows];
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
