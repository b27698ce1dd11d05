// Bulk and tensor copies (TMA).
#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "isa/exec/block.h"
#include "isa/exec/handlers/atomic.h"
#include "isa/exec/handlers/windows.h"
#include "isa/machine/tensor_map.h"

namespace heddle::isa {
namespace {

constexpr uint32_t kChunkBytes = 16;
constexpr uint32_t kBoxAlignment = 128;
constexpr uint32_t kOffsetMask = (1U << kRankShift) - 1;
/// Each half of what stands for an element beyond the tensor's edge, which makes a NaN of any format.
constexpr uint16_t kNanFill = 0x7ff7;

Type type_of(TensorMap::Element element) {
  using enum Type;
  return std::array{kU8, kU16, kU32, kS32, kU64, kS64, kF16, kF32, kF64, kBf16, kF32, kF32, kF32}.at(
      static_cast<size_t>(element));
}

void round_to_tf32(std::byte* cells, uint32_t bytes) {
  for (uint32_t at = 0; at < bytes; at += 4) {
    uint32_t bits = 0;
    std::memcpy(&bits, cells + at, 4);
    bits = (bits & ~kSignBit) > kF32Infinity ? kF32Nan : bits + 0xfff + (bits >> 13 & 1U);
    bits &= 0xffff'e000;
    std::memcpy(cells + at, &bits, 4);
  }
}

/// One lane's copy.
class Copier {
 public:
  Copier(Warp& warp, const Op& op, unsigned lane, BulkCopy& copy) : warp_(warp), op_(op), lane_(lane), copy_(copy) {}

  void issue() {
    const Instruction& instruction = *op_.instruction;
    copy_.instruction = &instruction;
    copy_.kind = instruction.mode_as<BulkKind>();
    copy_.reduction = static_cast<AtomicOp>(instruction.offset);
    instruction.src[2].present() ? copy_box() : copy_run();
  }

 private:
  using Position = std::array<int64_t, TensorMap::kMaxRank>;

  [[nodiscard]] uint32_t word(unsigned source, unsigned index = 0) const {
    return warp_.source(op_, source)[index][lane_];
  }
  [[nodiscard]] uint64_t global_address() const { return read_lane(warp_.source(op_, 0), 2, lane_); }
  [[noreturn]] void fail(FaultKind kind, const std::string& cause) const { warp_.fail(kind, op_, lane_, cause); }

  /// Checks an address in any block of the cluster, and returns it without the origin.
  uint32_t in_cluster(uint32_t address, uint64_t bytes, uint32_t alignment, std::string_view what) const {
    const Grid& grid = warp_.grid();
    address -= grid.program().shared_origin;
    if (!grid.program().ranked_addresses && address <= kOffsetMask) address |= warp_.block().rank() << kRankShift;
    if (address % alignment != 0) {
      fail(FaultKind::kMisalignedAddress,
           fmt::format("misaligned bulk copy: its {} is at shared address {:#x}, which is not a multiple of {}", what,
                       address, alignment));
    }
    if ((address & kOffsetMask) + bytes > grid.shared_bytes()) {
      fail(FaultKind::kIllegalAddress, fmt::format("invalid bulk copy: its {} has {} bytes at shared address {:#x}, "
                                                   "and the block has {} bytes of shared memory",
                                                   what, bytes, address, grid.shared_bytes()));
    }
    if (address >> kRankShift >= grid.shape().cluster.volume()) {
      fail(FaultKind::kIllegalAddress, fmt::format("invalid bulk copy: its {} is in block {} of a cluster of {}", what,
                                                   address >> kRankShift, grid.shape().cluster.volume()));
    }
    return address;
  }

  uint32_t own_offset(uint32_t address, uint64_t bytes, uint32_t alignment) const {
    address = in_cluster(address, bytes, alignment, "source");
    if (address >> kRankShift != warp_.block().rank())
      fail(FaultKind::kIllegalAddress, "invalid bulk copy: its source is in another block");
    return address & kOffsetMask;
  }

  void address_receivers(uint64_t span, uint32_t alignment) {
    const uint32_t destination = in_cluster(word(1), span, alignment, "destination");
    const uint32_t multicast = word(3) >> 16;
    copy_.offset = destination & kOffsetMask;
    copy_.barrier = in_cluster(word(1, 1), sizeof(uint64_t), sizeof(uint64_t), "mbarrier") & kOffsetMask;
    copy_.ranks = multicast != 0 ? multicast : 1U << (destination >> kRankShift);
    if (const uint64_t blocks = warp_.grid().shape().cluster.volume();
        uint64_t{multicast} >> std::min<uint64_t>(blocks, 16) != 0) {
      fail(FaultKind::kIllegalAddress,
           fmt::format("invalid bulk copy: its multicast mask is {:#x}, in a cluster of {}", multicast, blocks));
    }
  }

  /// Null for a prefetch outside any allocation, which does not fault.
  std::byte* touch_global(uint64_t address, uint32_t bytes) {
    const GlobalMemory& memory = warp_.grid().device().memory;
    const Region* const region = warp_.find_region(address, bytes, warp_.pc_of(op_));
    if (region == nullptr && copy_.kind == BulkKind::kPrefetch) return nullptr;
    if (region == nullptr) {
      fail(FaultKind::kIllegalAddress, fmt::format("invalid {} {} of {} bytes at {:#x}: {}",
                                                   copy_.tensor_map != 0 ? "tensor map: it leads to a global" : "bulk",
                                                   copy_.kind == BulkKind::kStore ? "write" : "read", bytes, address,
                                                   memory.explain(address, bytes)));
    }
    copy_.runs.push_back({region->physical + (address - region->address), bytes});
    return region->data + (address - region->address);
  }

  void store_run(Type type, bool flushes, std::byte* cells, const std::byte* data, uint32_t bytes) const {
    if (DeviceView* const view = warp_.view()) {
      if (copy_.reduction == AtomicOp::kExch) return view->stores.write(cells, data, bytes);
      view->stores.commit();  // A reduction must meet those of other SMs, and follow the stores of its own.
    }
    reduce_run(copy_.reduction, type, flushes, cells, data, bytes);
  }

  void copy_run() {
    const uint32_t bytes = (word(3) & 0xffffU) * kChunkBytes;
    copy_.bytes = copy_.row_bytes = copy_.row_pitch = bytes;
    if (copy_.kind != BulkKind::kToPeer && global_address() % kChunkBytes != 0) {
      fail(FaultKind::kMisalignedAddress,
           fmt::format("misaligned bulk copy: the global address {:#x} is not a multiple of 16", global_address()));
    }
    if (copy_.kind == BulkKind::kLoad || copy_.kind == BulkKind::kToPeer) address_receivers(bytes, kChunkBytes);
    if (bytes == 0) return;
    std::byte* const far = copy_.kind == BulkKind::kToPeer
                               ? warp_.shared_memory() + own_offset(word(0), bytes, kChunkBytes)
                               : touch_global(global_address(), bytes);
    if (copy_.kind == BulkKind::kStore) {
      store_run(op_.instruction->type, false, far, warp_.shared_memory() + own_offset(word(1), bytes, kChunkBytes),
                bytes);
    } else if (copy_.kind != BulkKind::kPrefetch) {
      copy_.data.resize(bytes);
      warp_.read_cells(far, copy_.data.data(), bytes);
    }
  }

  [[nodiscard]] TensorMap read_map() const {
    TensorMapWords words;
    const uint64_t address = global_address();
    const std::byte* cell = nullptr;
    if (const Space space = space_of(address); space == Space::kParameter || space == Space::kConstant) {
      const std::span<std::byte> memory = bytes_of(warp_, space);
      if (address % kWindowBytes + sizeof words <= memory.size()) cell = &memory[address % kWindowBytes];
    } else if (const Region* region = warp_.grid().device().memory.find(address, sizeof words)) {
      if (address % 64 != 0)
        fail(FaultKind::kMisalignedAddress,
             fmt::format("misaligned tensor map at {:#x}: the address is not a multiple of 64", address));
      cell = region->data + (address - region->address);
    }
    if (cell == nullptr) {
      fail(FaultKind::kIllegalAddress, fmt::format("invalid tensor map at {:#x}: it must be in global or constant "
                                                   "memory, or be a __grid_constant__ parameter",
                                                   address));
    }
    warp_.read_cells(cell, words.data(), sizeof words);
    const TensorMap map = decode_tensor_map(words);
    const Instruction& instruction = *op_.instruction;
    const unsigned coordinates = instruction.src[2].words + (instruction.src[3].words > 1 ? 1 : 0);
    std::string flaw = map.address == 0 ? "its tensor's address is null" : map.flaw();
    if (flaw.empty() && map.rank != coordinates)
      flaw = fmt::format("it has {} dimensions, and the copy {}", map.rank, coordinates);
    if (flaw.empty() && map.interleave != TensorMap::Interleave::kNone) flaw = "interleaved layouts are not supported";
    if (!flaw.empty())
      fail(FaultKind::kIllegalInstruction, fmt::format("invalid tensor map at {:#x}: {}", address, flaw));
    return map;
  }

  [[nodiscard]] Position read_corner(const TensorMap& map) const {
    Position corner{};
    for (unsigned axis = 0; axis < map.rank; ++axis) {
      corner[axis] = static_cast<int32_t>(axis < op_.instruction->src[2].words ? word(2, axis) : word(3, 1));
      if (corner[axis] < 0 && copy_.kind == BulkKind::kStore)
        fail(FaultKind::kIllegalInstruction,
             fmt::format("invalid tensor store: its coordinate {} is {}", axis, corner[axis]));
    }
    if (corner[0] * map.element_bytes() % kChunkBytes != 0) {
      fail(FaultKind::kIllegalInstruction,
           fmt::format("invalid tensor copy: its box starts {} bytes into a row, which is not a multiple of 16",
                       corner[0] * map.element_bytes()));
    }
    return corner;
  }

  void copy_box() {
    const TensorMap map = read_map();
    const Position corner = read_corner(map);
    std::array<uint32_t, TensorMap::kMaxRank> counts{};
    uint64_t rows = 1;
    for (unsigned axis = 1; axis < map.rank; ++axis) {
      counts[axis] = (map.box[axis] + map.element_strides[axis] - 1) / map.element_strides[axis];
      rows *= counts[axis];
    }
    copy_.tensor_map = global_address();
    copy_.promotion_bytes =
        map.promotion == TensorMap::Promotion::kNone ? 0 : 32U << static_cast<unsigned>(map.promotion);
    copy_.swizzle_bytes = map.swizzle_bytes();
    copy_.row_bytes = map.box[0] * map.element_bytes();
    copy_.row_pitch = std::max(copy_.row_bytes, copy_.swizzle_bytes);
    if (rows * copy_.row_pitch > kOffsetMask)
      fail(FaultKind::kIllegalInstruction, "invalid tensor map: its box is larger than any shared memory");
    copy_.bytes = static_cast<uint32_t>(rows * copy_.row_bytes);
    if (copy_.kind == BulkKind::kLoad) {
      address_receivers(rows * copy_.row_pitch, kBoxAlignment);
      copy_.data.resize(copy_.bytes);
      for (uint32_t at = 0; map.fills_with_nan && at < copy_.bytes; at += 2) std::memcpy(&copy_.data[at], &kNanFill, 2);
    } else if (copy_.kind == BulkKind::kStore) {
      copy_.offset = own_offset(word(1), rows * copy_.row_pitch, kBoxAlignment);
    }

    const int64_t first = std::max<int64_t>(corner[0], 0);
    const int64_t end = std::min(corner[0] + map.box[0], static_cast<int64_t>(map.extents[0]));
    if (first >= end) return;
    copy_.runs.reserve(rows);
    for (uint32_t row = 0; row < rows; ++row) {
      uint64_t address = map.address + static_cast<uint64_t>(first) * map.element_bytes();
      bool inside = true;
      for (uint32_t axis = 1, rest = row; axis < map.rank; rest /= counts[axis++]) {
        const auto index =
            static_cast<uint64_t>(corner[axis] + int64_t{rest % counts[axis]} * map.element_strides[axis]);
        inside &= index < map.extents[axis];
        address += index * map.strides[axis - 1];
      }
      if (inside) {
        copy_row(map, row, address, static_cast<uint32_t>(first - corner[0]) * map.element_bytes(),
                 static_cast<uint32_t>(end - first) * map.element_bytes());
      }
    }
  }

  /// The part of a row that is inside the tensor, which starts `skipped` bytes into the box.
  void copy_row(const TensorMap& map, uint32_t row, uint64_t address, uint32_t skipped, uint32_t bytes) {
    std::byte* const cells = touch_global(address, bytes);
    if (copy_.kind == BulkKind::kLoad) {
      std::byte* const loaded = &copy_.data[row * copy_.row_bytes + skipped];
      warp_.read_cells(cells, loaded, bytes);
      if (map.element >= TensorMap::Element::kTf32) round_to_tf32(loaded, bytes);
    } else if (copy_.kind == BulkKind::kStore) {
      const bool flushes = map.element == TensorMap::Element::kF32Ftz || map.element == TensorMap::Element::kTf32Ftz;
      // The hardware writes the whole of a row's last chunk, also where that is past the tensor's edge.
      const uint32_t whole_chunks = (bytes + kChunkBytes - 1) / kChunkBytes * kChunkBytes;
      if (bytes != whole_chunks && warp_.grid().device().memory.find(address, whole_chunks) != nullptr)
        bytes = whole_chunks;
      for (uint32_t at = 0; at < bytes; at += kChunkBytes) {
        const uint32_t from = swizzled(copy_.offset + row * copy_.row_pitch + at, copy_.swizzle_bytes);
        store_run(type_of(map.element), flushes, cells + at, warp_.shared_memory() + from,
                  std::min(kChunkBytes, bytes - at));
      }
    }
  }

  Warp& warp_;
  const Op& op_;
  unsigned lane_;
  BulkCopy& copy_;
};

void issue_copies(Warp& warp, const Op& op, LaneMask lanes, std::vector<BulkCopy>& copies) {
  if (warp.grid().program().is_sass()) lanes &= 0 - lanes;
  for (const unsigned lane : EachLane(lanes)) {
    Copier(warp, op, lane, copies.emplace_back()).issue();
    warp.note_progress();
  }
}

void copy_at_once(Warp& warp, const Op& op, LaneMask lanes) {
  std::vector<BulkCopy> copies;
  issue_copies(warp, op, lanes, copies);
  for (const BulkCopy& copy : copies) warp.block().deliver(copy);
}

}  // namespace

void Warp::issue_bulk(const Op& op, std::vector<BulkCopy>& copies) {
  issue_copies(*this, op, guarded_lanes(op), copies);
  skip();
}

Handler decode_bulk(const Decoder& decoder) {
  const Instruction& instruction = decoder.instruction;
  if (instruction.opcode != Opcode::kBulkCopy) return nullptr;
  const auto kind = instruction.mode_as<BulkKind>();
  const auto reduction = static_cast<AtomicOp>(instruction.offset);
  const bool has_operands = instruction.src[0].words == (kind == BulkKind::kToPeer ? 1 : 2) &&
                            instruction.src[1].words == std::array{2, 1, 2, 0}.at(instruction.mode % 4);
  const bool may_reduce = kind == BulkKind::kStore || kind == BulkKind::kToPeer;
  const bool is_known =
      kind <= BulkKind::kPrefetch && (may_reduce ? reduction <= AtomicOp::kExch : reduction == AtomicOp::kExch);
  return has_operands && is_known && !(kind == BulkKind::kToPeer && instruction.src[2].present()) ? copy_at_once
                                                                                                  : nullptr;
}

}  // namespace heddle::isa
