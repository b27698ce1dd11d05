// The RV32IM core in the GPU's front end, as its firmware sees it.
#pragma once

#include "firmware/interface/types.h"

namespace heddle::firmware::controller {

inline constexpr uint32_t kOwnRegisters = 0x1000'0000;
inline constexpr uint32_t kGpuRegisters = 0x4000'0000;
inline constexpr uint32_t kMemory = 0x8000'0000;
inline constexpr uint32_t kMemoryBytes = 1U << 28;

// Its own registers, as offsets.
inline constexpr uint32_t kAnswer = 0x00;  ///< Write the address of the Call: it is answered, or awaits the first.
inline constexpr uint32_t kTimer = 0x04;   ///< Write a number of the GPU's cycles, after which the timer interrupts.
inline constexpr uint32_t kTextAddress = 0x08;  ///< Write only.
inline constexpr uint32_t kTextSend = 0x0C;     ///< Write the TextChannel << 24 | the bytes at kTextAddress.
inline constexpr uint32_t kBusLow = 0x10;       ///< Read where the GPU's DMA finds kMemory.
inline constexpr uint32_t kBusHigh = 0x14;

// Bits of mip and mie.
inline constexpr uint32_t kCallInterrupt = 1U << 3;  ///< From the host's call until its answer.
inline constexpr uint32_t kTimerInterrupt = 1U << 7;
inline constexpr uint32_t kGpuInterrupt = 1U << 11;

}  // namespace heddle::firmware::controller
