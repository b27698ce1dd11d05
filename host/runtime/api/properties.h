// The device's properties, from its capability registers.
#pragma once

#include <cstring>
#include <limits>

#include "host/runtime/context.h"

namespace heddle::runtime {

inline constexpr int kMaxLinearTexels = 1 << 28;
inline constexpr int kConstantBytes = 65536;

/// `Properties` is the cudaDeviceProp of any CUDA version. A feature is reported if Heddle runs it, even on a
/// generation that lacked it; what Heddle does not have, such as surfaces, stays 0.
template <class Properties>
void fill_properties(Properties& out, const firmware::Capabilities& gpu) {
  const auto number = [](uint32_t value) { return static_cast<int>(value); };
  out = {};
  std::memcpy(out.name, &gpu.name, sizeof gpu.name);
  std::memcpy(out.uuid.bytes, &gpu.name, sizeof out.uuid);
  out.major = number(gpu.compute_capability / 10);
  out.minor = number(gpu.compute_capability % 10);
  out.multiProcessorCount = number(gpu.sms);
  out.clockRate = number(gpu.clock_mhz * 1000);
  out.warpSize = firmware::kThreadsPerWarp;

  out.totalGlobalMem = size_t{gpu.memory_mib} << 20;
  out.totalConstMem = kConstantBytes;
  out.memPitch = std::numeric_limits<int>::max();
  out.memoryBusWidth = number(gpu.memory_bus_bits);
  out.memoryClockRate = number(gpu.memory_data_rate * 1000 / 2);  // CUDA states half the data rate, in kHz.
  out.l2CacheSize = number(gpu.l2_bytes);
  out.globalL1CacheSupported = number(gpu.l1_global);
  out.localL1CacheSupported = number(gpu.l1_local);

  out.maxThreadsPerBlock = out.maxThreadsDim[0] = out.maxThreadsDim[1] = number(gpu.max_threads_per_block);
  out.maxThreadsDim[2] = number(gpu.max_block_z);
  for (size_t axis = 0; axis < 3; ++axis) out.maxGridSize[axis] = number(gpu.max_grid[axis]);
  out.regsPerBlock = number(gpu.max_registers_per_block);
  out.sharedMemPerBlock = gpu.max_shared_per_block;
  out.sharedMemPerBlockOptin = gpu.max_shared_opt_in;
  out.reservedSharedMemPerBlock = gpu.shared_reserved;
  out.maxThreadsPerMultiProcessor = number(gpu.warps_per_sm * firmware::kThreadsPerWarp);
  out.maxBlocksPerMultiProcessor = number(gpu.blocks_per_sm);
  out.regsPerMultiprocessor = number(gpu.registers_per_sm);
  out.sharedMemPerMultiprocessor = gpu.shared_per_sm;

  out.concurrentKernels = gpu.concurrent_kernels > 1;
  out.asyncEngineCount = number(gpu.copy_engines);
  out.deviceOverlap = gpu.copy_engines != 0;
  out.pciBusID = 1;
  out.canMapHostMemory = out.unifiedAddressing = out.managedMemory = out.concurrentManagedAccess = 1;
  out.hostRegisterSupported = out.canUseHostPointerForRegisteredMem = 1;
  out.streamPrioritiesSupported = out.cooperativeLaunch = 1;

  out.textureAlignment = out.surfaceAlignment = kTextureAlignment;
  out.texturePitchAlignment = kTexturePitchAlignment;
  out.maxTexture1D = kMaxTextureExtent;
  const auto set_extents = [](auto& extents) {
    for (int& extent : extents) extent = kMaxTextureExtent;
  };
  set_extents(out.maxTexture2D);
  set_extents(out.maxTexture2DLinear);
  set_extents(out.maxTexture3D);
  set_extents(out.maxTexture3DAlt);
  set_extents(out.maxTexture1DLayered);
  set_extents(out.maxTexture2DLayered);
  out.maxTexture2DLinear[2] = kMaxLinearTexels;  // The pitch.
}

}  // namespace heddle::runtime
