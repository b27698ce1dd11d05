// A memory instruction, from its issue until all its parts have ended.
#pragma once

#include <cstdint>

#include "isa/exec/warp.h"
#include "tlm/core/cycle.h"
#include "tlm/interconnect/packet.h"
#include "tlm/sm/kernel_timing.h"

namespace heddle::model {

struct KernelRun;

/// A generic access can have a part in each space. They pass the load/store unit in the order of these members.
struct MemoryOp {
  MemoryOp* next = nullptr;
  const InstructionTiming* instruction = nullptr;
  isa::Warp* state = nullptr;
  KernelRun* run = nullptr;
  StrongAccess* transfer = nullptr;  ///< If its global data moves in L2, rather than at its issue.
  Cycle due = 0;                     ///< When it may leave the queue.
  Cycle done_at = 0;                 ///< Of the parts that have ended so far.
  uint16_t warp = 0;
  uint8_t unfinished = 1;  ///< Parts and transactions under way; its stay in the queue is one.

  bool shared = false;
  uint8_t side_cycles = 0;     ///< That a shuffle or a constant load holds the unit.
  uint8_t address_groups = 0;  ///< Accesses in the coalescer: its global lanes, and its local lanes.

  uint8_t data_passes = 0;  ///< Over the banks of L1's data.

  Packet::Kind kind = Packet::Kind::kRead;
  uint8_t bytes = 0;        ///< Per lane.
  uint8_t async_group = 0;  ///< Of cp.async.
  bool off_chip = false;    ///< Had global or local lanes.
  bool missed = false;      ///< Waited in L1 for a fill.
  uint16_t side_latency = 0;
};

}  // namespace heddle::model
