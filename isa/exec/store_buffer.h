// Stores to global memory that only their author sees so far.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace heddle::isa {

/// A cell is a place in the host's memory. It is neither read nor written by a store until commit().
class StoreBuffer {
 public:
  static constexpr size_t kChunkBytes = 64;

  [[nodiscard]] bool empty() const { return chunks_.empty(); }
  /// False if it has nothing for the aligned kChunkBytes around the cell.
  [[nodiscard]] bool may_hold(const std::byte* cell) const {
    return (filter_[hash_of(cell) >> 60] >> (hash_of(cell) >> 54 & 63) & 1) != 0;
  }
  void write(std::byte* cell, const void* data, size_t bytes);
  /// What the cells will hold after commit().
  void read(const std::byte* cell, void* data, size_t bytes) const;
  /// Writes the cells, and forgets them.
  void commit();
  /// What write() reads first.
  [[nodiscard]] std::span<const std::byte> index() const { return std::as_bytes(std::span(slots_)); }

 private:
  struct Chunk {
    std::byte* start = nullptr;
    uint64_t written = 0;  ///< A bit for each byte.
    size_t slot = 0;
    std::array<std::byte, kChunkBytes> data{};
  };

  [[nodiscard]] static uint64_t hash_of(const std::byte* cell) {
    return reinterpret_cast<uintptr_t>(cell) / kChunkBytes * 0x9e3779b97f4a7c15;
  }
  /// The one that has this chunk, or else the free one for it.
  [[nodiscard]] size_t slot_of(const std::byte* start) const;
  Chunk& chunk_at(std::byte* start);

  std::vector<Chunk> chunks_;
  std::vector<uint32_t> slots_;  ///< A hash table of places in `chunks_`, counted from 1.
  std::array<uint64_t, 16> filter_{};
};

}  // namespace heddle::isa
