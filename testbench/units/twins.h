// The adapters, each of which puts a twin behind its unit's sockets.
#pragma once

#include <memory>

#include "testbench/core/twin_kind.h"
#include "testbench/core/unit.h"
#include "tlm/core/clocked.h"
#include "tlm/frontend/placement_unit.h"
#include "tlm/frontend/sm_unit.h"
#include "tlm/interconnect/port_slot.h"
#include "tlm/sm/execute/arithmetic_unit.h"
#include "tlm/sm/execute/barrier_unit.h"
#include "tlm/sm/issue/scheduler_unit.h"
#include "tlm/sm/lsu/coalescer/coalescer_unit.h"
#include "tlm/sm/lsu/shared/shared_memory_unit.h"

namespace heddle::testbench {

#define HEDDLE_UNIT(name) [[nodiscard]] Unit name##_unit();
#include "testbench/units/units.def"
#undef HEDDLE_UNIT

template <class Module>
using TwinMaker = std::unique_ptr<Module>(const char* name, const model::Site& site, TwinKind& kind);

// Control.
TwinMaker<model::PlacementUnit> make_block_dispatcher_twin;
TwinMaker<model::SchedulerUnit> make_warp_scheduler_twin;
TwinMaker<model::BarrierUnit> make_barrier_unit_twin;
/// `group` indexes Crossbar::port_groups().
[[nodiscard]] std::unique_ptr<model::PortStandIn> make_crossbar_twin(const char* path, const model::Site& site,
                                                                     TwinKind& kind, unsigned group);

// Data paths.
TwinMaker<model::ArithmeticUnit> make_sp_pipeline_twin;
TwinMaker<model::ArithmeticUnit> make_sfu_pipeline_twin;
TwinMaker<model::SharedMemoryUnit> make_shared_memory_twin;
TwinMaker<model::CoalescerUnit> make_coalescer_twin;

TwinMaker<model::SmUnit> make_sm_twin;

/// Verilator's options for RTL that loops over lanes. Unrolled, it would take many times as long to compile.
[[nodiscard]] inline std::vector<std::string> keep_lane_loops() { return {"--unroll-stmts", "1"}; }

}  // namespace heddle::testbench
