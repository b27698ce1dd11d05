#include "tlm/sm/pipes.h"

#include <algorithm>

#include "configs/derived.h"

namespace heddle::model {
namespace {

constexpr unsigned kUniformLanes = 16;  // A uniform instruction issues every other cycle.

PipeGroup split(unsigned lanes, unsigned schedulers, bool pooled, unsigned latency) {
  PipeGroup group;
  group.lanes = pipe_width(lanes, pooled ? 1 : schedulers);
  group.pipes = lanes / group.lanes;
  group.own = group.pipes / schedulers;
  group.latency = std::max(latency, least_pipe_latency(group.lanes));
  return group;
}

}  // namespace

PipeLayout lay_out_pipes(const Config& config) {
  const unsigned schedulers = config.schedulers;
  PipeLayout layout;
  layout[index_of(Resource::kSp)] = split(config.sp_lanes, schedulers, false, config.sp_latency);
  layout[index_of(Resource::kInteger)] = split(config.int_lanes, schedulers, false, config.sp_latency);
  layout[index_of(Resource::kSfu)] = split(config.sfu_lanes, schedulers, config.pooled_slow_pipes, config.sfu_latency);
  layout[index_of(Resource::kFp64)] =
      split(config.fp64_lanes, schedulers, config.pooled_slow_pipes, config.fp64_latency);
  layout[index_of(Resource::kTensor)] = split(32 * schedulers, schedulers, false, config.tensor_latency);
  layout[index_of(Resource::kUniform)] =
      split(config.uniform_datapath ? kUniformLanes * schedulers : 0, schedulers, false, config.sp_latency);
  for (unsigned kind = 1; kind < kPipeKinds; ++kind)
    layout[kind].first = layout[kind - 1].first + layout[kind - 1].pipes;
  return layout;
}

unsigned matrix_step_cycles(unsigned pipes, const Config& config) {
  return divide_up(kMatrixStep * pipes, config.tensor_rate);
}

}  // namespace heddle::model
