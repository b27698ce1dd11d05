// Keeps a list of where an SM's state lies in the host's memory.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <systemc>
#include <type_traits>
#include <vector>

#include "tlm/core/prefetch.h"

namespace heddle::model {

/// As an attribute of a module, it lists the storage of each HotVector that is made while that module is being built.
class Footprint final : public sc_core::sc_attr_base {
 public:
  static constexpr size_t kPieceBytes = 4 * kHostLineBytes;

  explicit Footprint(sc_core::sc_object& module) : sc_core::sc_attr_base(kName) { module.add_attribute(*this); }

  [[nodiscard]] static Footprint* of_module_being_built() {
    if (sc_core::sc_is_running()) return nullptr;
    for (sc_core::sc_object* module = sc_core::sc_get_current_object(); module != nullptr;
         module = module->get_parent_object()) {
      if (sc_core::sc_attr_base* const found = module->get_attribute(kName)) return static_cast<Footprint*>(found);
    }
    return nullptr;
  }

  void add(const void* start, size_t bytes) {
    if (bytes > kLargestBlock) return;
    blocks_.emplace(std::ranges::upper_bound(blocks_, bytes, {}, &Block::size), static_cast<const char*>(start), bytes);
    pieces_.clear();
  }
  void remove(const void* start) {
    std::erase_if(blocks_, [&](Block block) { return block.data() == start; });
    pieces_.clear();
  }
  /// Where each kPieceBytes of the blocks start. The smallest blocks come first, since they are used most densely.
  [[nodiscard]] std::span<const char* const> pieces() {
    if (!pieces_.empty()) return pieces_;
    for (const Block block : blocks_) {
      const size_t lead = reinterpret_cast<uintptr_t>(block.data()) % kHostLineBytes;
      pieces_.push_back(block.data());
      for (size_t at = kPieceBytes - lead; at < block.size(); at += kPieceBytes) pieces_.push_back(&block[at]);
    }
    return pieces_;
  }

 private:
  using Block = std::span<const char>;
  static constexpr const char* kName = "heddle_footprint";
  static constexpr size_t kLargestBlock = 24 << 10;  // A quantum uses little of a larger one.

  std::vector<Block> blocks_;
  std::vector<const char*> pieces_;
};

template <class T>
struct FootprintAllocator {
  using value_type = T;
  using propagate_on_container_move_assignment = std::true_type;
  using propagate_on_container_swap = std::true_type;

  FootprintAllocator() = default;
  template <class Other>
  explicit FootprintAllocator(const FootprintAllocator<Other>& other) : footprint(other.footprint) {}

  [[nodiscard]] T* allocate(size_t count) {
    T* const items = std::allocator<T>().allocate(count);
    if (footprint != nullptr) footprint->add(items, count * sizeof(T));
    return items;
  }
  void deallocate(T* items, size_t count) {
    if (footprint != nullptr) footprint->remove(items);
    std::allocator<T>().deallocate(items, count);
  }
  bool operator==(const FootprintAllocator&) const = default;

  Footprint* footprint = Footprint::of_module_being_built();
};

/// For state that most quanta use. To its owner it is a vector.
template <class T>
using HotVector = std::vector<T, FootprintAllocator<T>>;

}  // namespace heddle::model
