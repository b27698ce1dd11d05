#include "isa/exec/handlers/addresses.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "isa/machine/address_map.h"

namespace heddle::isa {
namespace {

Space space_of(uint64_t generic_address) {
  switch (generic_address / kWindowBytes) {
    case kSharedWindow / kWindowBytes:
      return Space::kShared;
    case kLocalWindow / kWindowBytes:
      return Space::kLocal;
    case kConstantWindow / kWindowBytes:
      return Space::kConstant;
    case kParameterWindow / kWindowBytes:
      return Space::kParameter;
    default:
      return Space::kGlobal;
  }
}

/// Of a space that is one run of the host's bytes.
std::span<std::byte> bytes_of(const Warp& warp, Space space) {
  if (space == Space::kShared) return {warp.shared_memory(), warp.grid().shared_bytes()};
  return space == Space::kConstant ? warp.grid().constant_memory() : warp.grid().parameters();
}

bool writes(const Op& op) {
  const Opcode opcode = op.instruction->opcode;
  return opcode == Opcode::kStore || opcode == Opcode::kAtomic || opcode == Opcode::kStoreMatrix;
}

/// Says what is wrong with an address that locate_lane() refused.
[[noreturn, gnu::cold]] void refuse(const Warp& warp, const Op& op, unsigned lane, Space space, uint64_t address,
                                    uint32_t bytes) {
  static constexpr std::array<std::string_view, 6> kNames{"generic", "global",   "shared",
                                                          "local",   "constant", "parameter"};
  const std::string_view name = kNames.at(static_cast<size_t>(space));
  const bool atomic = op.instruction->opcode == Opcode::kAtomic;
  const bool store = writes(op) || (op.instruction->opcode == Opcode::kCopyAsync && space == Space::kShared);
  const std::string_view plain_action = store ? "write" : "read";
  const auto fail = [&](FaultKind kind, std::string_view verdict, std::string_view reason) {
    warp.fail(kind, op, lane,
              fmt::format("{} {} {} of {} byte{} at {:#x}: {}", verdict, name, atomic ? "atomic" : plain_action, bytes,
                          bytes == 1 ? "" : "s", address, reason));
  };
  const Grid& grid = warp.grid();
  const std::string whereabouts = space == Space::kGlobal ? grid.device().memory.explain(address, bytes) : "";
  if (std::has_single_bit(bytes) && address % bytes != 0) {
    fail(FaultKind::kMisalignedAddress, "misaligned",
         fmt::format("the address is not a multiple of {}{}{}", bytes, whereabouts.empty() ? "" : "; ", whereabouts));
  }
  if (space == Space::kGlobal) fail(FaultKind::kIllegalAddress, "invalid", whereabouts);
  if (space == Space::kLocal) {
    if (atomic) fail(FaultKind::kIllegalAddress, "invalid", "atomics work only on global and shared memory");
    if (grid.program().unbounded_stack && static_cast<int32_t>(address) >= 0) {
      fail(FaultKind::kStackOverflow, "stack overflow in a",
           fmt::format("the thread has {} bytes of local memory; raise cudaLimitStackSize", grid.local_bytes()));
    }
    fail(FaultKind::kIllegalAddress, "invalid",
         fmt::format("the thread has {} bytes of local memory", grid.local_bytes()));
  }
  if (store && space != Space::kShared) fail(FaultKind::kIllegalAddress, "invalid", "that memory is read-only");
  fail(FaultKind::kIllegalAddress, "invalid",
       fmt::format("the {} has {} bytes of {} memory", space == Space::kShared ? "block" : "kernel",
                   bytes_of(warp, space).size(), name));
  __builtin_unreachable();
}

[[gnu::noinline]] void issue_by_lane(Warp& warp, const Op& op, LaneMask lanes, MemoryAccess& access) {
  start_access(access, op.bytes);
  for (const unsigned lane : EachLane(lanes)) {
    locate_lane(warp, op, lane, op.instruction->space, lane_address(warp, op, lane), op.bytes, access);
  }
}

[[gnu::always_inline]] inline uint32_t or_of_lanes(const Octet& octet) {
  using Quad [[gnu::vector_size(16)]] = uint32_t;
  const Quad four = Quad{octet[0], octet[1], octet[2], octet[3]} | Quad{octet[4], octet[5], octet[6], octet[7]};
  const Quad two = four | Quad{four[2], four[3], four[0], four[1]};
  return two[0] | two[1];
}

/// Gives the inactive lanes the first active one's value, so that all 32 can be treated alike.
[[gnu::always_inline]] inline const Row& fill_inactive(const Row& values, LaneMask lanes, Row& scratch) {
  if (lanes == kAllLanes) return values;
  const uint32_t first = values[first_lane(lanes)];
  HEDDLE_ALL_LANES(lane) scratch[lane] = first;
  blend(scratch, values, scratch, lanes);
  return scratch;
}

/// Sets each lane's offset to its address + `bias`. False unless all are aligned and lie in `size` (< 2^31) bytes.
[[gnu::always_inline]] inline bool fit_window(const Row& addresses, uint32_t bias, uint32_t size, LaneMask lanes,
                                              MemoryAccess& access) {
  const uint32_t bytes = access.bytes;
  const uint32_t last = (size - bytes) & (0U - bytes);
  const Octet steps = Octet{0, 1, 2, 3, 4, 5, 6, 7} * bytes;
  Octet faults{};
  Octet not_uniform{};
  Octet not_contiguous{};
  for (unsigned octet = 0; octet < kOctets; ++octet) {
    const Octet offsets = octets(addresses)[octet] + bias;
    const Octet distances = octets(addresses)[octet] - addresses[octet * kOctetLanes];
    octets(access.offset)[octet] = offsets;
    faults |= offsets | (last - offsets);  // One of the two is negative if the offset is out of range.
    not_uniform |= distances;
    not_contiguous |= distances ^ steps;
  }
  if (lanes == kAllLanes) {
    const AccessPattern varied =
        or_of_lanes(not_contiguous) == 0 ? AccessPattern::kContiguousOctets : AccessPattern::kIrregular;
    access.pattern = or_of_lanes(not_uniform) == 0 ? AccessPattern::kUniformOctets : varied;
  }
  return (or_of_lanes(faults) & (kSignBit | (bytes - 1))) == 0;
}

[[gnu::always_inline]] inline bool fit_space(Warp& warp, const Op& op, LaneMask lanes, Space space,
                                             MemoryAccess& access) {
  const std::span<std::byte> memory = bytes_of(warp, space);
  Row scratch;
  access.base = memory.data();
  (space == Space::kShared ? access.shared : access.constant) = lanes;
  return fit_window(fill_inactive(*warp.source(op, 0), lanes, scratch), op.immediate, memory.size(), lanes, access);
}

[[gnu::always_inline]] inline bool fit_local(Warp& warp, const Op& op, LaneMask lanes, MemoryAccess& access) {
  Row scratch;
  const Row& addresses = fill_inactive(*warp.source(op, 0), lanes, scratch);
  if (!fit_window(addresses, op.immediate, warp.grid().local_bytes(), lanes, access)) return false;
  access.local = lanes;
  auto* const rows = reinterpret_cast<std::byte*>(warp.local_memory());
  HEDDLE_ALL_LANES(lane) {
    access.host[lane] = rows + (access.offset[lane] / 4 * uint32_t{sizeof(Row)} + lane * 4 + access.offset[lane] % 4);
  }
  return true;
}

/// True if the lanes' 64-bit sources differ only in their low 31 bits.
[[gnu::always_inline]] inline bool share_top_bits(const Row* source, LaneMask lanes) {
  const unsigned first = first_lane(lanes);
  Row differences;
  HEDDLE_ALL_LANES(lane) {
    differences[lane] = (source[1][lane] ^ source[1][first]) | ((source[0][lane] ^ source[0][first]) & kSignBit);
  }
  Row scratch;
  const Octet* const active = octets(fill_inactive(differences, lanes, scratch));
  const Octet all = active[0] | active[1] | active[2] | active[3];
  return or_of_lanes(all) == 0;
}

/// The window is the part of the first lane's allocation that lies within 512 MiB of its address.
[[gnu::always_inline]] inline bool fit_global(Warp& warp, const Op& op, LaneMask lanes, uint64_t address,
                                              MemoryAccess& access) {
  constexpr uint64_t kReach = uint64_t{1} << 29;
  const auto hint = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(&op) / sizeof(Op));
  const Region* const region = warp.grid().device().memory.find(address, op.bytes, hint);
  if (region == nullptr) return false;
  const uint64_t position = address - region->address;
  const uint64_t skipped = position > kReach ? (position - kReach) & (0 - kReach) : 0;
  const uint64_t start = region->address + skipped;
  const auto size = static_cast<uint32_t>(std::min(region->bytes - skipped, 3 * kReach));
  Row scratch;
  const Row& addresses = fill_inactive(*warp.source(op, 0), lanes, scratch);
  if ((start & (op.bytes - 1U)) != 0) return false;
  if (!fit_window(addresses, op.immediate - static_cast<uint32_t>(start), size, lanes, access)) return false;
  access.global = lanes;
  access.base = region->data + skipped;
  const uint64_t physical = region->physical + skipped;
  HEDDLE_ALL_LANES(lane) access.physical[lane] = physical + access.offset[lane];
  return true;
}

/// One check for the whole warp. False if the lanes have to be looked at one by one.
template <Space kSpace>
[[gnu::always_inline]] inline bool fit(Warp& warp, const Op& op, LaneMask lanes, MemoryAccess& access) {
  if constexpr (kSpace == Space::kLocal) {
    return fit_local(warp, op, lanes, access);
  } else if constexpr (kSpace != Space::kGlobal && kSpace != Space::kGeneric) {
    return fit_space(warp, op, lanes, kSpace, access);
  } else {
    const Row* const source = warp.source(op, 0);
    if (!share_top_bits(source, lanes)) return false;
    const uint64_t address = read_lane(source, 2, first_lane(lanes)) + extend(op.immediate, Type::kS32);
    const Space space = kSpace == Space::kGeneric ? space_of(address) : kSpace;
    if (space == Space::kGlobal) return fit_global(warp, op, lanes, address, access);
    if (space == Space::kShared) return fit_space(warp, op, lanes, Space::kShared, access);
    return space == Space::kLocal && op.instruction->opcode != Opcode::kAtomic && fit_local(warp, op, lanes, access);
  }
}

template <Space kSpace>
void issue(Warp& warp, const Op& op, LaneMask lanes, MemoryAccess& access) {
  start_access(access, op.bytes);
  warp.note_polling(op.polls);
  if (lanes != 0 && !fit<kSpace>(warp, op, lanes, access)) [[unlikely]]
    issue_by_lane(warp, op, lanes, access);
}

}  // namespace

void locate_lane(Warp& warp, const Op& op, unsigned lane, Space space, uint64_t address, uint32_t bytes,
                 MemoryAccess& access) {
  if (space == Space::kGeneric) space = space_of(address);
  if (space != Space::kGlobal) address %= kWindowBytes;
  bool valid = !std::has_single_bit(bytes) || (address & (bytes - 1)) == 0;
  const LaneMask bit = 1U << lane;
  if (space == Space::kGlobal) {
    const Region* const region = warp.grid().device().memory.find(address, bytes, warp.pc_of(op));
    if (!valid || region == nullptr) refuse(warp, op, lane, space, address, bytes);
    access.global |= bit;
    access.physical[lane] = region->physical + (address - region->address);
    access.host[lane] = region->data + (address - region->address);
    return;
  }
  access.offset[lane] = static_cast<uint32_t>(address);
  if (space == Space::kLocal) {
    valid = valid && address + bytes <= warp.grid().local_bytes() && op.instruction->opcode != Opcode::kAtomic;
    if (!valid) refuse(warp, op, lane, space, address, bytes);
    access.local |= bit;
    access.host[lane] = reinterpret_cast<std::byte*>(&warp.local_memory()[address / 4][lane]) + address % 4;
    return;
  }
  const std::span<std::byte> memory = bytes_of(warp, space);
  valid = valid && address + bytes <= memory.size() && (space == Space::kShared || !writes(op));
  if (!valid) refuse(warp, op, lane, space, address, bytes);
  (space == Space::kShared ? access.shared : access.constant) |= bit;
  access.host[lane] = &memory[address];
}

void read_generic(Warp& warp, const Op& op, unsigned lane, uint64_t address, uint32_t bytes, void* value) {
  MemoryAccess access;
  for (uint32_t byte = 0; byte < bytes; ++byte) {
    locate_lane(warp, op, lane, Space::kGeneric, address + byte, 1, access);
    static_cast<std::byte*>(value)[byte] = *access.host[lane];
  }
}

IssueHandler decode_addresses(const Decoder& decoder) {
  const Instruction& instruction = decoder.instruction;
  const bool narrow = instruction.src[0].words < 2;
  const bool refused =
      instruction.opcode == Opcode::kAtomic || (writes(decoder.op) && instruction.space != Space::kLocal);
  switch (instruction.space) {
    case Space::kGeneric:
      return narrow ? issue_by_lane : decoder.vectorised<issue<Space::kGeneric>>();
    case Space::kGlobal:
      return narrow ? issue_by_lane : decoder.vectorised<issue<Space::kGlobal>>();
    case Space::kShared:
      return decoder.vectorised<issue<Space::kShared>>();
    case Space::kLocal:
      return refused ? issue_by_lane : decoder.vectorised<issue<Space::kLocal>>();
    case Space::kConstant:
      return refused ? issue_by_lane : decoder.vectorised<issue<Space::kConstant>>();
    case Space::kParameter:
      return refused ? issue_by_lane : decoder.vectorised<issue<Space::kParameter>>();
  }
  return nullptr;
}

}  // namespace heddle::isa
