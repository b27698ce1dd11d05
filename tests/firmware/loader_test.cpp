#include <gmock/gmock.h>

#include <random>

#include "isa/machine/address_map.h"
#include "tests/firmware/mock_device.h"

namespace heddle::firmware {
namespace {

TEST(LoaderStart, RefusesAnotherDeviceOrVersionWithoutWritingToIt) {
  for (const uint32_t offset : {regs::kIdentity, regs::kVersion}) {
    MockDevice device;
    ++device.registers[offset];
    EXPECT_EQ(Loader(device, device).start(), Status::kNoDevice);
    EXPECT_EQ(device.registers.size(), 2);
  }
}

TEST(LoaderStart, GivesUpOnADeviceThatNeverAnswers) {
  MockDevice device;
  device.answers = false;
  EXPECT_EQ(Loader(device, device).start(), Status::kTimeout);
  EXPECT_EQ(device.registers[regs::kCycleLow], Loader::kControlCycles);
  device.clock_runs = false;
  EXPECT_EQ(Loader(device, device).start(), Status::kTimeout);
}

class LoaderTest : public testing::Test {
 protected:
  struct Image {
    ImageHeader header{.body_bytes = 4, .registers_per_thread = 16, .static_shared_bytes = 152, .parameter_bytes = 4};
    uint32_t body = 0xC0DE;
  };

  void SetUp() override {
    ASSERT_EQ(loader.start(), Status::kOk);
    ASSERT_EQ(loader.open(queue), Status::kOk);
    image.header.checksum = image_checksum(&image, sizeof image);
    ASSERT_EQ(loader.load(&image, sizeof image, kernel), Status::kOk);
    device.controls.clear();
  }
  void TearDown() override { loader.close(queue); }

  Status launch(uint32_t argument, uint32_t threads = 32) {
    return loader.launch(queue, kernel, {.grid = {{1, 1, 1}}, .block = {{threads, 1, 1}}}, &argument, refusal);
  }

  static constexpr uint32_t kLaunchBytes = sizeof(CommandHeader) + sizeof(LaunchCommand) + 4;
  MockDevice device;
  Loader loader{device, device};
  Queue queue;
  Image image;
  Kernel kernel;
  Refusal refusal;
};

TEST_F(LoaderTest, ReadsEveryCapabilityAndTheKernelsLimits) {
  EXPECT_EQ(std::memcmp(&loader.capabilities(), &device.capabilities, sizeof(Capabilities)), 0);
  EXPECT_EQ(kernel.handle, 7);
  EXPECT_EQ(kernel.max_dynamic_shared_bytes, 49000);
}

TEST_F(LoaderTest, NoDamagedImageReachesTheDevice) {
  for (size_t byte = 0; byte < sizeof image; ++byte) {
    Image damaged = image;
    reinterpret_cast<uint8_t*>(&damaged)[byte] ^= 0x10;
    EXPECT_EQ(loader.load(&damaged, sizeof damaged, kernel), Status::kBadImage) << byte;
    EXPECT_EQ(loader.load(&image, byte, kernel), Status::kBadImage) << byte;
  }
  EXPECT_THAT(device.controls, testing::IsEmpty());
}

TEST_F(LoaderTest, ALaunchIsInTheRingBeforeTheDoorbellRings) {
  ASSERT_EQ(launch(0xABCD), Status::kOk);
  EXPECT_THAT(device.tails_at_doorbell, testing::ElementsAre(kLaunchBytes));
  EXPECT_EQ(device.in_ring<CommandHeader>(0).opcode, Opcode::kLaunch);
  EXPECT_EQ(device.in_ring<LaunchCommand>(sizeof(CommandHeader)).kernel, 7);
  EXPECT_EQ(device.in_ring<uint32_t>(kLaunchBytes - 4), 0xABCD);
}

TEST_F(LoaderTest, ARefusedLaunchWritesNothingAndTakesNoIndex) {
  EXPECT_EQ(launch(0, 1025), Status::kRefused);
  EXPECT_EQ(refusal.asked, 1025);
  EXPECT_THAT(device.tails_at_doorbell, testing::IsEmpty());
  ASSERT_EQ(launch(0), Status::kOk);
  EXPECT_EQ(device.in_ring<LaunchCommand>(sizeof(CommandHeader)).index, 0);
}

TEST_F(LoaderTest, AFullRingTakesMoreOnceTheHeadMovesAndThenWraps) {
  const uint32_t room = Loader::kRingBytes / kLaunchBytes;
  for (uint32_t i = 0; i < room; ++i) ASSERT_EQ(launch(i), Status::kOk);
  EXPECT_EQ(launch(room), Status::kQueueFull);
  EXPECT_EQ(device.in_ring<CommandHeader>(0).ticket, 0);
  device.queues[0]->head = kLaunchBytes;
  ASSERT_EQ(launch(room), Status::kOk);
  EXPECT_EQ(device.in_ring<LaunchCommand>(uint64_t{room} * kLaunchBytes + sizeof(CommandHeader)).index, room);
  EXPECT_EQ(device.in_ring<uint32_t>(uint64_t{room + 1} * kLaunchBytes - 4), room);
}

TEST_F(LoaderTest, AWaitEndsAtItsBoundOrWhenTheCommandCompletes) {
  ASSERT_EQ(launch(0), Status::kOk);
  EXPECT_EQ(loader.wait(queue, 1, 5000), Status::kTimeout);
  EXPECT_EQ(loader.cycle(), 5000);
  device.queues[0]->completed = 1;
  EXPECT_EQ(loader.wait(queue, 1, 5000), Status::kOk);
  EXPECT_EQ(loader.cycle(), 5000);
}

TEST_F(LoaderTest, AFaultBringsItsTextAndSticksUntilReset) {
  ASSERT_EQ(launch(0), Status::kOk);
  const std::array<std::string, kTextChannels> text{std::string(3000, 'p'), "", "what went wrong"};
  device.unread = text;
  device.registers[regs::kFault] = static_cast<uint32_t>(FaultCode::kTrap);
  device.raise(interrupts::kFault | interrupts::kText);
  EXPECT_EQ(loader.wait(queue, 1, 5000), Status::kFaulted);
  EXPECT_EQ(loader.fault(), FaultCode::kTrap);
  EXPECT_EQ(device.printed, text);
  EXPECT_EQ(device.registers[regs::kInterruptStatus], 0);
  EXPECT_EQ(launch(0), Status::kFaulted);
  EXPECT_EQ(loader.reset(), Status::kOk);
  EXPECT_EQ(loader.fault(), FaultCode::kNone);
}

TEST_F(LoaderTest, ACopyMustLieInOneAllocation) {
  uint64_t address = 0;
  ASSERT_EQ(loader.allocate(1000, address), Status::kOk);
  const auto copy = [&](uint64_t pitch, Box box) {
    return loader.copy(queue, {{0x1000, pitch}, {address, pitch}, box, CopyCommand::kFromHost});
  };
  EXPECT_EQ(copy(100, {100, 10}), Status::kOk);
  EXPECT_EQ(copy(100, {101, 10}), Status::kBadAddress);
  EXPECT_EQ(copy(uint64_t{1} << 63, {1, 3}), Status::kBadAddress);
  EXPECT_EQ(loader.fill(queue, {{address + 1}, {1000}}), Status::kBadAddress);
  EXPECT_EQ(queue.submitted(), 1);
}

TEST_F(LoaderTest, CannotWaitForACommandThatWasNeverSubmitted) {
  EXPECT_EQ(loader.follow(queue, queue, 1), Status::kRefused);
}

TEST_F(LoaderTest, MemoryThatTheDeviceRefusesIsNotCounted) {
  device.accepts = false;
  uint64_t address = 0;
  EXPECT_EQ(loader.allocate(4096, address), Status::kOutOfMemory);
  EXPECT_EQ(loader.memory().free_bytes(), loader.memory().capacity());
}

class AddressSpace : public testing::Test {
 protected:
  AddressSpace() { memory.reset(kCapacity); }
  Allocation take(uint64_t bytes) {
    Allocation allocation;
    EXPECT_EQ(memory.allocate(bytes, allocation), Status::kOk);
    return allocation;
  }

  static constexpr uint64_t kCapacity = uint64_t{1} << 40;
  MockDevice device;
  MemoryManager memory{device};
};

TEST_F(AddressSpace, AddressesHaveGapsWhilePhysicalOnesFollowEachOther) {
  static_assert(MemoryManager::kFirstAddress >= isa::kFunctionWindow + isa::kWindowBytes);
  const Allocation first = take(513);
  const Allocation second = take(1);
  EXPECT_EQ(first.address, MemoryManager::kFirstAddress);
  EXPECT_GE(second.address, first.address + 513 + MemoryManager::kGapBytes);
  EXPECT_EQ(second.physical, 1024);
  EXPECT_NE(memory.find(first.address + 512), nullptr);
  EXPECT_EQ(memory.find(first.address + 512, 2), nullptr);
  EXPECT_EQ(memory.release(first.address + 1), Status::kBadAddress);
  EXPECT_EQ(memory.release(first.address), Status::kOk);
  EXPECT_EQ(memory.release(first.address), Status::kBadAddress);
  EXPECT_GT(take(513).address, second.address);
}

TEST_F(AddressSpace, RunsOutExactlyAtItsCapacity) {
  Allocation allocation;
  take(kCapacity - 512);
  EXPECT_EQ(memory.allocate(513, allocation), Status::kOutOfMemory);
  EXPECT_EQ(memory.allocate(~uint64_t{0}, allocation), Status::kOutOfMemory);
  EXPECT_EQ(memory.allocate(512, allocation), Status::kOk);
}

TEST_F(AddressSpace, HostMemoryKeepsItsAlignmentAndMayNotOverlap) {
  Allocation host{.address = 0x7F00'0000'0123, .bytes = 100, .kind = MemoryKind::kHost};
  ASSERT_EQ(memory.adopt(host), Status::kOk);
  EXPECT_EQ(host.physical, 0x123);
  EXPECT_EQ(memory.free_bytes(), kCapacity);
  Allocation before{.address = host.address - 10, .bytes = 11, .kind = MemoryKind::kHost};
  EXPECT_EQ(memory.adopt(before), Status::kBadAddress);
  before.bytes = 10;
  EXPECT_EQ(memory.adopt(before), Status::kOk);
}

TEST_F(AddressSpace, NeverOverlapsEvenAfterTheAddressesHaveGoneRoundManyTimes) {
  std::mt19937_64 random(1);
  std::map<uint64_t, uint64_t> live;
  for (int step = 0; step < 20000; ++step) {
    if (live.size() > 100) {
      const auto victim = std::next(live.begin(), static_cast<int>(random() % live.size()));
      ASSERT_EQ(memory.release(victim->first), Status::kOk);
      live.erase(victim);
    }
    const uint64_t most = std::min(memory.free_bytes() / 4, kCapacity / 32);
    const Allocation added = take(1 + random() % most);
    const auto next = live.lower_bound(added.address);
    ASSERT_TRUE(next == live.end() || added.address + added.bytes < next->first);
    ASSERT_TRUE(next == live.begin() || std::prev(next)->second < added.address);
    ASSERT_LE(added.address + added.bytes, MemoryManager::kEndAddress);
    live[added.address] = added.address + added.bytes;
  }
}

TEST_F(AddressSpace, ReportsAPlatformWithNoMemoryForItsTable) {
  device.has_memory = false;
  Allocation allocation;
  EXPECT_EQ(memory.allocate(1, allocation), Status::kOutOfMemory);
}

}  // namespace
}  // namespace heddle::firmware
