// The RV32IM hart against Unicorn, which is QEMU's RISC-V; and its traps and interrupts against the privileged manual.
#include "tlm/controller/hart.h"

#include <gtest/gtest.h>
#include <unicorn/unicorn.h>

#include <cstring>
#include <memory>
#include <random>
#include <vector>

namespace heddle::model {
namespace {

class HartRig : public testing::Test, protected Hart::Devices {
 protected:
  static constexpr uint32_t kBase = 0x10000;
  static constexpr uint32_t kBytes = 0x4000;
  static constexpr uint32_t kDevice = 0x100;

  std::optional<uint32_t> read(uint32_t address) override {
    return address == kDevice ? std::optional(device_word_) : std::nullopt;
  }
  bool write(uint32_t address, uint32_t value) override {
    device_word_ = value;
    return address == kDevice;
  }
  uint32_t interrupts() override { return pending_; }
  void sleep(uint32_t wanted) override { pending_ = wanted; }

  void place(uint32_t address, const std::vector<uint32_t>& words) {
    std::memcpy(&memory_[address - kBase], words.data(), 4 * words.size());
  }
  void run(unsigned steps) {
    while (steps-- != 0) ASSERT_FALSE(hart_.step().has_value());
  }

  std::vector<std::byte> memory_ = std::vector<std::byte>(kBytes);
  Hart hart_{memory_, kBase, *this, kBase};
  uint32_t device_word_ = 0;
  uint32_t pending_ = 0;
};

class HartAgainstUnicorn : public HartRig {
 protected:
  uint32_t any() { return static_cast<uint32_t>(random_()); }

  uint32_t awkward_value() {
    constexpr std::array<uint32_t, 8> kEdges{0, 1, 31, 32, 0x7fff'ffff, 0x8000'0000, 0xffff'ffff, 0xffff'8000};
    return any() % 2 == 0 ? kEdges.at(any() % kEdges.size()) : any() >> any() % 32;
  }

  /// Mostly legal, with the registers set so that what it addresses is aligned and in the upper half of memory.
  uint32_t draw_instruction() {
    constexpr std::array<uint32_t, 12> kOpcodes{0x03, 0x13, 0x13, 0x17, 0x23, 0x33, 0x33, 0x33, 0x37, 0x63, 0x67, 0x6f};
    const uint32_t opcode = kOpcodes.at(any() % kOpcodes.size());
    uint32_t word = (any() & ~0x7fU) | opcode;
    for (size_t i = 1; i < hart_.x.size(); ++i) hart_.x.at(i) = awkward_value();
    const bool has_variant = opcode == 0x33 || (opcode == 0x13 && (word >> 12) % 4 == 1);
    if (has_variant) word = (word & 0x1ff'ffffU) | std::array{0U, 0U, 1U, 0x20U}.at(any() % 4) << 25;
    if (opcode == 0x63) word &= ~(1U << 8);
    if (opcode == 0x6f) word &= ~(1U << 21);
    if (opcode == 0x67 && any() % 4 != 0) word &= ~(7U << 12);
    if (opcode == 0x03 || opcode == 0x23 || opcode == 0x67) {
      word |= 1U << 15;
      const uint32_t low = (opcode == 0x23 ? word >> 7 : word >> 20) & 31U;
      const uint32_t offset = static_cast<uint32_t>(static_cast<int32_t>(word) >> 25 << 5) | low;
      const uint32_t alignment = opcode == 0x67 ? 4 : 1U << (word >> 12) % 4;
      const uint32_t odd = opcode == 0x67 ? any() % 2 : 0;
      hart_.x.at((word >> 15) % 32) = kBase + kBytes / 2 + any() % (kBytes / 2) / alignment * alignment + odd - offset;
    }
    return word;
  }

  std::mt19937 random_{17};  // NOLINT(cert-msc32-c,cert-msc51-cpp)
};

TEST_F(HartAgainstUnicorn, AgreesOnEveryRegisterAndByteAndOnWhatIsIllegal) {
  uc_engine* opened = nullptr;
  ASSERT_EQ(uc_open(UC_ARCH_RISCV, UC_MODE_RISCV32, &opened), UC_ERR_OK);
  const std::unique_ptr<uc_engine, uc_err (*)(uc_engine*)> unicorn(opened, uc_close);
  for (std::byte& byte : memory_) byte = static_cast<std::byte>(any());
  std::vector<std::byte> theirs = memory_;
  ASSERT_EQ(uc_mem_map_ptr(opened, kBase, kBytes, UC_PROT_ALL, theirs.data()), UC_ERR_OK);
  // Where a jump may land.
  constexpr uint32_t kReach = 2U << 20;
  ASSERT_EQ(uc_mem_map(opened, kBase + kBytes, kReach, UC_PROT_ALL), UC_ERR_OK);
  ASSERT_EQ(uc_mem_map(opened, 0, kBase, UC_PROT_ALL), UC_ERR_OK);
  ASSERT_EQ(uc_mem_map(opened, 0U - kReach, kReach, UC_PROT_ALL), UC_ERR_OK);

  unsigned illegal = 0;
  constexpr unsigned kTrials = 20000;
  for (unsigned trial = 0; trial < kTrials; ++trial) {
    const uint32_t word = draw_instruction();
    const uint32_t address = kBase + 4 * (trial % 2000);
    SCOPED_TRACE(testing::Message() << std::hex << word);
    place(hart_.pc = address, {word});
    uc_mem_write(opened, address, &word, sizeof word);
    uc_ctl_remove_cache(opened, uint64_t{address}, uint64_t{address} + 4);
    for (int i = 1; i < 32; ++i) uc_reg_write(opened, UC_RISCV_REG_X0 + i, &hart_.x.at(static_cast<size_t>(i)));

    const std::optional<Hart::Trap> trap = hart_.step();
    const uc_err error = uc_emu_start(opened, address, 2, 0, 1);
    ASSERT_EQ(trap.has_value(), error != UC_ERR_OK) << uc_strerror(error);
    if (trap) {
      ASSERT_EQ(trap->cause, Hart::Cause::kIllegalInstruction);
      ++illegal;
      continue;
    }
    uint32_t value = 0;
    for (int i = 0; i < 32; ++i) {
      uc_reg_read(opened, UC_RISCV_REG_X0 + i, &value);
      ASSERT_EQ(hart_.x.at(static_cast<size_t>(i)), value) << "x" << i;
    }
    uc_reg_read(opened, UC_RISCV_REG_PC, &value);
    ASSERT_EQ(hart_.pc, value);
    ASSERT_EQ(std::memcmp(memory_.data(), theirs.data(), kBytes), 0);
  }
  EXPECT_GT(illegal, kTrials / 20);
  EXPECT_LT(illegal, kTrials / 3);
}

constexpr uint32_t kSetMtvecFromX1 = 0x3050'9073, kSetMieFromX2 = 0x3041'1073, kEnableInterrupts = 0x3004'6073;
constexpr uint32_t kMcauseToX5 = 0x3420'22f3, kMepcToX6 = 0x3410'2373, kMtvalToX7 = 0x3430'23f3;
constexpr uint32_t kReturnFromTrap = 0x3020'0073, kWaitForInterrupt = 0x1050'0073, kNoOperation = 0x13;
constexpr uint32_t kLoadX4FromX3 = 0x0001'a203, kStoreX4AtX3 = 0x0041'a023;

TEST_F(HartRig, ATrapGoesToItsHandlerOrElseToTheCaller) {
  place(kBase, {kLoadX4FromX3, kSetMtvecFromX1, kStoreX4AtX3});
  place(kBase + 0x100, {kMcauseToX5, kMepcToX6, kMtvalToX7});
  hart_.x[1] = kBase + 0x100;
  hart_.x[3] = kDevice + 4;
  EXPECT_EQ(hart_.step().value_or(Hart::Trap{}).cause, Hart::Cause::kLoadFault);
  EXPECT_EQ(hart_.pc, kBase);

  hart_.x[3] = kDevice;
  device_word_ = 77;
  run(2);
  EXPECT_EQ(hart_.x[4], 77U);
  hart_.x[3] = kBase + 2;
  run(4);
  EXPECT_EQ(std::tuple(hart_.x[5], hart_.x[6], hart_.x[7]), std::tuple(6U, kBase + 8, kBase + 2));
}

TEST_F(HartRig, AnInterruptWakesItAndIsTakenOnlyWhileEnabled) {
  place(kBase, {kSetMtvecFromX1, kSetMieFromX2, kWaitForInterrupt, kEnableInterrupts, kNoOperation});
  place(kBase + 0x100 + 4 * 7, {kMcauseToX5, kMepcToX6, kReturnFromTrap});
  hart_.x[1] = kBase + 0x101;  // Vectored.
  hart_.x[2] = 1U << 7;
  run(4);
  EXPECT_EQ(hart_.pc, kBase + 16);
  run(4);
  EXPECT_EQ(std::tuple(hart_.x[5], hart_.x[6], hart_.pc), std::tuple(0x8000'0007U, kBase + 16, kBase + 16));
  pending_ = 1U << 11;
  run(1);
  EXPECT_EQ(hart_.pc, kBase + 20);
}

TEST_F(HartRig, KeepsItsTimingContract) {
  constexpr uint32_t kMultiply = 0x0231'0233, kDivide = 0x0231'4233, kSkipOne = 0x0080'006f;
  place(kBase, {kNoOperation, kLoadX4FromX3, kMultiply, kDivide, kSkipOne});
  hart_.x[3] = kBase;
  run(5);
  EXPECT_EQ(hart_.cycles, 1U + 2 + 3 + 37 + 2);
  EXPECT_EQ(hart_.instructions, 5U);
}

}  // namespace
}  // namespace heddle::model
