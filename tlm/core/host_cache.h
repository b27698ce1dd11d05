// All that Heddle does for the host's caches. None of it changes a result.
//
// A large GPU's state is far bigger than those caches, so an SM starts each quantum with none of its own there. A
// miss then takes as long as simulating an instruction, and a line that is fetched among many a twentieth of that.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <systemc>
#include <type_traits>
#include <utility>
#include <vector>

#include "isa/exec/warp.h"

namespace heddle::model {

inline constexpr size_t kHostLineBytes = 64;

/// The memory that an SM, or one of its units, works on in most quanta. As an attribute of that module, it gets each
/// HotVector that is made while the module is being built, unless one inside it has a footprint of its own.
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
    if (bytes > kLargestBlock) return;
    blocks_.emplace(std::ranges::upper_bound(blocks_, bytes, {}, &Block::size), static_cast<const char*>(start), bytes);
  }
  void remove(const void* start, size_t bytes) {
    if (bytes > kLargestBlock) return;
    blocks_.erase(std::ranges::find(blocks_, start, &Block::data));
  }

  /// Adds what pays in a quantum with so many issues or look-ups. The smallest blocks are used most densely.
  void list_for(size_t events, std::vector<Block>& wanted) const {
    size_t bytes = events * kLinesPerEvent * kHostLineBytes;
    for (const Block block : blocks_) {
      if (bytes < block.size()) return;
      wanted.push_back(block);
      bytes -= block.size();
    }
  }

 private:
  static constexpr const char* kName = "heddle_footprint";
  static constexpr size_t kLinesPerEvent = 12;
  static constexpr size_t kLargestBlock = 24 << 10;  ///< A quantum uses little of a larger one.

  std::vector<Block> blocks_;
};

/// Fetches the next SM's state a little in each cycle of the present one, so that the host need not wait for it.
class FootprintFetcher {
 public:
  void add(const Footprint& footprint, size_t events) { footprint.list_for(events, wanted_); }

  void step() {
    if (wanted_.empty()) return;
    Footprint::Block& block = wanted_.back();
    const size_t bytes = std::min(block.size(), kLinesPerStep * kHostLineBytes);
    for (size_t at = 0; at < bytes; at += kHostLineBytes) __builtin_prefetch(&block[at]);
    block = block.subspan(bytes);
    if (block.empty()) wanted_.pop_back();
  }
  void finish() {
    for (const Footprint::Block block : wanted_) {
      // By loads, since the host drops prefetches once some thirty are pending.
      for (size_t at = 0; at < block.size(); at += kHostLineBytes)
        static_cast<void>(*static_cast<const volatile char*>(&block[at]));
    }
    wanted_.clear();
  }

 private:
  static constexpr size_t kLinesPerStep = 8;

  std::vector<Footprint::Block> wanted_;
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
    if (footprint != nullptr) footprint->remove(items, count * sizeof(T));
    std::allocator<T>().deallocate(items, count);
  }
  bool operator==(const FootprintAllocator&) const = default;

  Footprint* footprint = Footprint::of_module_being_built();
};

/// For a unit's state that most quanta use.
template <class T>
using HotVector = std::vector<T, FootprintAllocator<T>>;

/// For the queues of ring.h: an item that comes up soon.
template <class T>
[[gnu::always_inline]] inline void expect_use(const T* item) {
  asm volatile("");  // Or GCC drops a caller that does nothing else.
  __builtin_prefetch(item);
  if constexpr (sizeof(T) > kHostLineBytes / 2) __builtin_prefetch(reinterpret_cast<const char*>(item + 1) - 1);
}

/// The same for a few items, such as a set of tags.
template <class T>
[[gnu::always_inline]] inline void expect_use_of(std::span<T> items) {
  expect_use(&items.front());
  __builtin_prefetch(&items[items.size() / 2]);
  __builtin_prefetch(&items.back());
}

/// Assigns to an item that owns nothing, as after a move, without waiting to read it first.
template <class T>
void refill(T& spent, std::type_identity_t<T>&& value) {
  std::construct_at(&spent, std::move(value));
}

/// Registers are too many to fetch in bulk, so each instruction's are asked for when it comes up.
class RegisterHint {
 public:
  RegisterHint() = default;
  explicit RegisterHint(const isa::Instruction& instruction) {
    size_t listed = 0;
    const auto list = [&](const isa::Operand& operand) {
      if (operand.kind != isa::Operand::Kind::kRegister) return;
      for (unsigned word = 0; word < operand.words && listed < offsets_.size(); ++word)
        offsets_[listed++] = static_cast<uint16_t>((operand.index + word) * sizeof(isa::Row));
    };
    std::ranges::for_each(instruction.src, list);
    std::ranges::for_each(instruction.dst, list);
    std::fill(offsets_.begin() + listed, offsets_.end(), offsets_[0]);
  }

  [[gnu::always_inline]] void fetch(const isa::Warp& warp) const {
    const auto* const registers = reinterpret_cast<const char*>(warp.registers());
#pragma GCC unroll 4
    for (const uint16_t offset : offsets_) {
      __builtin_prefetch(registers + offset);
      __builtin_prefetch(registers + offset + kHostLineBytes);
    }
  }

 private:
  static_assert(isa::kMaxRegisterRows * sizeof(isa::Row) <= 1U << 16);
  std::array<uint16_t, 4> offsets_{};
};

/// Of the warps that `for_each` visits, with the hint of each one's next instruction.
template <class ForEach>
void fetch_warps_for(size_t issues, ForEach for_each) {
  constexpr size_t kFewestIssues = 96;
  if (issues < kFewestIssues) return;
  // The empty statements keep GCC from dropping loops that do nothing else.
  for_each([](const isa::Warp& warp, const RegisterHint& /*next*/) {
    __builtin_prefetch(&warp);
    __builtin_prefetch(&warp.arrival());
    asm volatile("");
  });
  for_each([](const isa::Warp& warp, const RegisterHint& next) {
    next.fetch(warp);
    asm volatile("");
  });
}

}  // namespace heddle::model
