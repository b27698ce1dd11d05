// The loader's platform on the GPU's own core.
#pragma once

#include "firmware/interface/controller.h"
#include "firmware/loader/platform.h"

namespace heddle::firmware {

class BareMetal final : public Platform, public Console {
 public:
  BareMetal();

  uint32_t read32(uint32_t offset) override;
  void write32(uint32_t offset, uint32_t value) override;
  void wait_for_interrupt(uint32_t cycles) override;
  void* allocate(size_t bytes) override;
  void release(void* memory) override;
  uint64_t bus_address(const void* memory) override;
  [[nodiscard]] bool reaches_all_memory() const override { return true; }
  void print(TextChannel channel, const char* text, size_t bytes) override;

  /// Hands `call` to the host, and sleeps until that has filled in the next.
  static void await_call(void* call);

 private:
  /// Precedes each block of the heap, whose size is a power of two.
  struct alignas(8) Block {
    uint32_t log_bytes;
    Block* next_free;
  };

  uint64_t bus_offset_;
  uint8_t* unused_;
  Array<Block*, 32> free_;  ///< By size.
};

}  // namespace heddle::firmware
