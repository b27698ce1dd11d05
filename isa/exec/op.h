// An instruction with its handler and operands resolved, in one cache line.
#pragma once

#include <array>
#include <cstdint>

#include "isa/exec/memory_access.h"
#include "isa/machine/instruction.h"
#include "isa/machine/program.h"

namespace heddle::isa {

class Warp;
struct Op;

/// `lanes` are the active ones whose guard holds, and may be none. The warp's pc is already that of the next Op.
using Handler = void (*)(Warp& warp, const Op& op, LaneMask lanes);
using IssueHandler = void (*)(Warp& warp, const Op& op, LaneMask lanes, MemoryAccess& access);
using PerformHandler = void (*)(Warp& warp, const Op& op, const MemoryAccess& access);

/// After a grid's constants come this many rows of zeros, which stand for absent sources, then one row of ones.
inline constexpr unsigned kZeroRows = 4;
/// After a warp's registers come rows for results that nobody wants, then as many for a handler's scratch.
inline constexpr unsigned kSpareRows = 4;
/// Takes the predicate results that nobody wants.
inline constexpr unsigned kDiscardedPredicate = kMaxPredicates;
/// The bit of Op::sources that picks the grid's constant rows, rather than the warp's registers.
inline constexpr uint32_t kConstantSource = 1;

struct alignas(64) Op {
  Handler execute = nullptr;
  union {
    IssueHandler issue = nullptr;  ///< This and `perform` are the halves of a memory instruction.
    Handler on_parts;              ///< What `execute` calls once it has taken the sources' parts.
  };
  PerformHandler perform = nullptr;
  const Instruction* instruction = nullptr;
  std::array<uint32_t, 4> sources{};  ///< A row's byte offset with kConstantSource, or a predicate's index.
  uint32_t immediate = 0;             ///< An address offset, a branch target, or whatever else the handler wants.
  uint16_t destination = 0;           ///< The first row of dst[0].
  std::array<uint8_t, 2> predicate_destinations{kDiscardedPredicate, kDiscardedPredicate};
  uint8_t guard = kTruePredicate;
  bool guard_negated = false;
  uint8_t negated = 0;  ///< One bit a source, like the next.
  uint8_t absolute = 0;
  uint8_t words = 0;               ///< Of dst[0].
  uint8_t bytes = 0;               ///< That a lane accesses.
  bool polls : 1 = false;          ///< A loop around it may be waiting for another thread.
  bool indexed : 1 = false;        ///< Its addresses are worked out in the scratch rows first.
  bool may_be_global : 1 = false;  ///< It may read or write global memory.
  uint8_t variant = 0;             ///< Whatever the handler would else have to fetch from the instruction.
};
static_assert(sizeof(Op) == 64);

}  // namespace heddle::isa
