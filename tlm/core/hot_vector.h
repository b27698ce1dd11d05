// Keeps a list of where an SM's state lies in the host's memory.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <systemc>
#include <type_traits>
#include <vector>

namespace heddle::model {

/// As an attribute of a module, it lists the storage of each HotVector that is made while that module is being built.
class Footprint final : public sc_core::sc_attr_base {
 public:
  using Block = std::span<const char>;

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
    blocks_.emplace(std::ranges::upper_bound(blocks_, bytes, {}, &Block::size), static_cast<const char*>(start), bytes);
  }
  void remove(const void* start) { blocks_.erase(std::ranges::find(blocks_, start, &Block::data)); }
  /// The smallest first.
  [[nodiscard]] std::span<const Block> blocks() const { return blocks_; }

 private:
  static constexpr const char* kName = "heddle_footprint";

  std::vector<Block> blocks_;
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
