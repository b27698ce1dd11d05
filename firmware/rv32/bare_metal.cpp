#include "firmware/rv32/bare_metal.h"

// From link.ld and start.S.
extern "C" volatile uint32_t own_registers[];
extern "C" volatile uint32_t gpu_registers[];
extern "C" uint8_t heap_start[];
extern "C" uint8_t heap_end[];
extern "C" void sleep_until(uint32_t interrupts);
extern "C" void memory_fence();

namespace heddle::firmware {
namespace {

void write_own(uint32_t offset, uintptr_t value) {
  memory_fence();
  own_registers[offset / 4] = static_cast<uint32_t>(value);
}

}  // namespace

BareMetal::BareMetal()
    : bus_offset_((uint64_t{own_registers[controller::kBusHigh / 4]} << 32 | own_registers[controller::kBusLow / 4]) -
                  controller::kMemory),
      unused_(heap_start) {}

uint32_t BareMetal::read32(uint32_t offset) {
  const uint32_t value = gpu_registers[offset / 4];
  memory_fence();
  return value;
}

void BareMetal::write32(uint32_t offset, uint32_t value) {
  memory_fence();
  gpu_registers[offset / 4] = value;
}

void BareMetal::wait_for_interrupt(uint32_t cycles) {
  if (cycles == 0) return;
  write_own(controller::kTimer, cycles);
  sleep_until(controller::kGpuInterrupt | controller::kTimerInterrupt);
}

void* BareMetal::allocate(size_t bytes) {
  if (bytes > controller::kMemoryBytes) return nullptr;
  uint32_t log_bytes = 4;
  while ((size_t{1} << log_bytes) < bytes) ++log_bytes;
  Block* block = free_[log_bytes];
  if (block != nullptr) {
    free_[log_bytes] = block->next_free;
    return block + 1;
  }
  const size_t taken = sizeof(Block) + (size_t{1} << log_bytes);
  if (taken > static_cast<size_t>(heap_end - unused_)) return nullptr;
  block = reinterpret_cast<Block*>(unused_);
  unused_ += taken;
  block->log_bytes = log_bytes;
  return block + 1;
}

void BareMetal::release(void* memory) {
  if (memory == nullptr) return;
  Block* const block = static_cast<Block*>(memory) - 1;
  block->next_free = free_[block->log_bytes];
  free_[block->log_bytes] = block;
}

uint64_t BareMetal::bus_address(const void* memory) { return bus_offset_ + reinterpret_cast<uintptr_t>(memory); }

void BareMetal::print(TextChannel channel, const char* text, size_t bytes) {
  write_own(controller::kTextAddress, reinterpret_cast<uintptr_t>(text));
  write_own(controller::kTextSend, static_cast<uintptr_t>(channel) << 24 | bytes);
}

void BareMetal::await_call(void* call) {
  write_own(controller::kAnswer, reinterpret_cast<uintptr_t>(call));
  sleep_until(controller::kCallInterrupt);
}

}  // namespace heddle::firmware
