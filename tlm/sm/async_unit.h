// What the units share that work beside a warp's instruction stream, and what they say to the rest of the SM.
#pragma once

#include <memory>

#include "isa/exec/bulk_copy.h"
#include "tlm/core/packet.h"
#include "tlm/core/unit.h"
#include "tlm/sm/messages.h"
#include "tlm/sm/resident_block.h"

namespace heddle::model {

struct MemoryOp;

/// The unit has stepped the warp past its Operation. The warp goes on at `at`, or after its own stall count.
struct Handback {
  Cycle now = 0;
  unsigned warp = 0;
  Cycle at = 0;
  Stall reason = Stall::kWait;
  Cycle done_at = 0;  ///< When its sources are read and its result can be used, if that is later.
};

/// A block has started, or one of its warps has exited. Only said of kernels that use such units.
struct Tenancy {
  Cycle now = 0;
  const ResidentBlock* block = nullptr;
  const isa::Warp* exited = nullptr;
};

/// Takes the banks of shared memory between two instructions of the load/store unit.
struct BankClaim {
  Cycle now = 0;
  unsigned cycles = 0;
  Cycle ends_at = 0;  ///< The answer.
};

/// Asks how many of a warp's cp.async are under way. When sent back, it says that one has ended.
struct CopyCount {
  Cycle now = 0;
  unsigned warp = 0;
  unsigned pending = 0;  ///< The answer.
};

/// A bulk copy's request for part of a line, which goes past L1's tags.
struct BulkLine {
  Cycle now = 0;
  KernelRun* run = nullptr;
  const isa::Instruction* instruction = nullptr;
  uint64_t line = 0;
  uint32_t copy = 0;  ///< The sender's number for it, from 1.
  uint16_t bytes = 0;
  SectorMask sectors = 0;
  AccessKind kind = AccessKind::kRead;
  bool returns_data = false;
  Cycle left_at = 0;  ///< The answer: when the link is free again, or 0 if it had no credit.
};

struct BulkLineDone {
  Cycle now = 0;
  uint32_t copy = 0;
};

/// A copy's data is ready for the blocks that it names.
struct BulkArrival {
  Cycle now = 0;
  KernelRun* run = nullptr;
  ClusterPlace cluster;
  uint32_t ranks = 0;
  std::shared_ptr<const isa::BulkCopy> copy;
};

/// Some of a block's mbarriers may have changed.
struct MbarrierChange {
  Cycle now = 0;
  const ResidentBlock* block = nullptr;
};

/// A captured instruction with lanes in other blocks of its cluster.
struct RemoteAccess {
  Cycle now = 0;
  unsigned warp = 0;
  isa::Transfer* transfer = nullptr;  ///< With an `op`, it stays until the last RemoteDone, and gets what was loaded.
  MemoryOp* op = nullptr;             ///< Only to be handed back. Without one, nothing is acknowledged.
  // The answer.
  unsigned parts = 0;   ///< How many RemoteDone will follow.
  unsigned cycles = 0;  ///< That its sender must wait, to keep pace with the link.
};

struct RemoteDone {
  Cycle now = 0;
  MemoryOp* op = nullptr;
};

/// It steps a warp past each Operation when it sees fit, and then hands the warp back.
class AsyncUnit : public Unit {
 public:
  using Unit::Unit;

  InSocket<Operation> operations{"operations"};
  OutSocket<Handback> handbacks{"handbacks"};

  /// Called after the load/store unit's, and perhaps with no work. Returns the next cycle with some, or kNever.
  [[nodiscard]] virtual Cycle tick(Cycle now) = 0;
  /// The SM keeps one cycle for all such units, so that they cost other kernels one comparison.
  void attach(Cycle& due) { due_ = &due; }

 protected:
  /// Asks for a tick in a later cycle.
  void wake_at(Cycle cycle) const { *due_ = std::min(*due_, cycle); }

 private:
  Cycle* due_ = nullptr;
};

}  // namespace heddle::model
