// The request half of a memory instruction.
#pragma once

#include <array>
#include <cstdint>

#include "isa/machine/instruction.h"

namespace heddle::isa {

/// One register of a warp.
struct alignas(32) Row : std::array<uint32_t, kWarpSize> {};

/// Which lanes touch which checked addresses. Entries of other lanes hold anything.
struct MemoryAccess {
  /// Of shared, local, constant and parameter lanes: the byte address in that space.
  Row offset;
  /// Of global lanes: the physical address. For a texture, that of the first texel.
  alignas(32) std::array<uint64_t, kWarpSize> physical;
  /// A generic access may have lanes in several masks. cp.async has each lane in both shared and global.
  /// ldmatrix and stmatrix have the lanes that give a row's address, with 16 bytes each.
  LaneMask shared = 0, global = 0, local = 0, constant = 0;
  uint32_t bytes = 0;  ///< Per lane.
};

/// A memory instruction whose data moves later than it issued, or somewhere else: in an L2 slice or an RTL twin.
struct Transfer {
  MemoryAccess access;
  const Instruction* instruction = nullptr;
  std::array<Row, 4> data;     ///< What each lane stores or adds, low word first; afterwards, what it loaded.
  std::array<Row, 4> compare;  ///< What atom.cas expects.
};

/// Performs a load, store or atomic on some of its global lanes, lowest first.
void apply_global(Transfer& transfer, LaneMask lanes);

}  // namespace heddle::isa
