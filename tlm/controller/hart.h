// An RV32IM hardware thread in machine mode, with the timing of a small in-order pipeline.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace heddle::model {

/// Timing contract, in its own cycles: 1 an instruction; 2 a load, a store, a jump or a taken branch; 3 a multiply; and
/// 37 a division. A device adds its own time.
class Hart {
 public:
  /// What lies outside its memory. Only aligned words go there.
  class Devices {
   public:
    /// Empty, or false, if nothing is there.
    [[nodiscard]] virtual std::optional<uint32_t> read(uint32_t address) = 0;
    [[nodiscard]] virtual bool write(uint32_t address, uint32_t value) = 0;
    /// The bits of mip.
    [[nodiscard]] virtual uint32_t interrupts() = 0;
    /// Returns once one of these is pending.
    virtual void sleep(uint32_t wanted) = 0;

   protected:
    ~Devices() = default;
  };

  /// The values of mcause.
  enum class Cause : uint8_t {
    kMisalignedFetch,
    kFetchFault,
    kIllegalInstruction,
    kBreakpoint,
    kMisalignedLoad,
    kLoadFault,
    kMisalignedStore,
    kStoreFault,
    kEnvironmentCall = 11,
  };
  struct Trap {
    Cause cause;
    uint32_t value = 0;  ///< For mtval.

    [[nodiscard]] std::string_view name() const;
  };

  Hart(std::span<std::byte> memory, uint32_t memory_address, Devices& devices, uint32_t entry)
      : pc(entry), memory_(memory), memory_address_(memory_address), devices_(devices) {}

  /// Runs one instruction, or takes one interrupt. Returns a trap that it has no handler for, with `pc` left there.
  [[nodiscard]] std::optional<Trap> step();

  std::array<uint32_t, 32> x{};
  uint32_t pc;
  uint64_t cycles = 0;
  uint64_t instructions = 0;

 private:
  // These throw Trap.
  /// Returns the next pc.
  uint32_t execute(uint32_t word);
  uint32_t jump(uint32_t target);
  [[nodiscard]] uint32_t compute(uint32_t word);
  [[nodiscard]] uint32_t multiply_or_divide(unsigned function, uint32_t a, uint32_t b);
  [[nodiscard]] uint32_t load(uint32_t address, unsigned bytes);
  void store(uint32_t address, unsigned bytes, uint32_t value);
  uint32_t run_system(uint32_t word);
  [[nodiscard]] uint32_t exchange_csr(uint32_t word);

  /// Null unless all of it is in memory.
  [[nodiscard]] std::byte* in_memory(uint32_t address, unsigned bytes) const {
    return uint64_t{address - memory_address_} + bytes <= memory_.size() ? &memory_[address - memory_address_]
                                                                         : nullptr;
  }
  void enter_handler(uint32_t cause, uint32_t value);

  std::span<std::byte> memory_;
  uint32_t memory_address_;
  Devices& devices_;
  uint32_t mstatus_ = 0, mie_ = 0, mtvec_ = 0, mscratch_ = 0, mepc_ = 0, mcause_ = 0, mtval_ = 0;
};

}  // namespace heddle::model
