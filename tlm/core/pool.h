// Recycles payloads, so that nothing is allocated per cycle.
#pragma once

#include <vector>

#include "tlm/core/hot_vector.h"

namespace heddle::model {

template <class T>
class Pool {
 public:
  /// The item holds whatever its last user left. The last one given back comes first, while it is still in cache.
  [[nodiscard]] T& take() {
    if (free_.empty()) [[unlikely]] {
      grow();
    }
    T* item = free_.back();
    free_.pop_back();
    return *item;
  }
  void give_back(T& item) { free_.push_back(&item); }
  /// Ends the life of every item, taken or not.
  void clear() {
    free_.clear();
    slabs_.clear();
  }

 private:
  static constexpr size_t kSlabItems = 16;

  [[gnu::noinline]] void grow() {
    for (T& item : slabs_.emplace_back(kSlabItems, FootprintAllocator<T>(free_.get_allocator())))
      free_.push_back(&item);
  }

  HotVector<T*> free_;
  std::vector<HotVector<T>> slabs_;
};

}  // namespace heddle::model
