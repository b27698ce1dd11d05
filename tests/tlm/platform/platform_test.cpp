// The GPU in a platform of someone else's, held to the rules of TLM-2.0.
#define SC_INCLUDE_DYNAMIC_PROCESSES
#include <gmock/gmock.h>
#include <tlm_utils/simple_initiator_socket.h>
#include <tlm_utils/simple_target_socket.h>

#include <cstring>
#include <numeric>

#include "configs/load.h"
#include "firmware/interface/registers.h"
#include "host/api/driver.h"
#include "host/driver/module.h"
#include "tlm/frontend/gpu.h"

namespace heddle {
namespace {

using firmware::Status;
using sc_core::SC_NS;
using sc_core::sc_time;
using testing::HasSubstr;
namespace regs = firmware::regs;

constexpr const char* kStoreSeven = R"(
.version 7.0
.target sm_50
.address_size 64
.entry store_seven(.param .u64 target) {
  .reg .u64 %p;
  ld.param.u64 %p, [target];
  st.global.u32 [%p], 7;
  ret;
})";

/// A processor and its RAM, which is all that the GPU can reach. The GPU runs at 1 GHz, so a cycle is a nanosecond.
class Platform final : public sc_core::sc_module, public firmware::Platform, public firmware::Console {
 public:
  static constexpr uint64_t kRamBase = 0x4000'0000;
  static constexpr size_t kRamBytes = size_t{8} << 20;
  static constexpr size_t kPageBytes = 4096;
  /// The last page, which the platform can move.
  static constexpr uint64_t kPage = kRamBase + kRamBytes;

  explicit Platform(const sc_core::sc_module_name& name = "platform")
      : sc_module(name), gpu_("gpu", load_config("gtx480", {"gpu.clock_mhz=1000"}), model::Fidelity::kTimed) {
    bus_.bind(gpu_.registers);
    gpu_.dma.bind(memory_);
    gpu_.interrupt.bind(interrupt_);
    memory_.register_b_transport(this, &Platform::transport);
    memory_.register_get_direct_mem_ptr(this, &Platform::grant_page);
  }

  /// Runs the body as the processor's program.
  static void run(const std::function<void()>& body) {
    sc_core::sc_spawn_options options;
    options.set_stack_size(8 << 20);
    bool ended = false;
    sc_core::sc_spawn(
        [&] {
          body();
          ended = true;
        },
        "program", &options);
    sc_core::sc_start();
    EXPECT_TRUE(ended);
  }

  tlm::tlm_response_status access(tlm::tlm_command command, uint32_t offset, uint32_t& value, sc_time delay = {},
                                  unsigned streaming_width = 4) {
    tlm::tlm_generic_payload payload;
    describe(payload, command, offset, value);
    payload.set_streaming_width(streaming_width);
    bus_->b_transport(payload, delay);
    wait(delay + sc_time(1, SC_NS));
    return payload.get_response_status();
  }
  uint32_t peek(uint32_t offset) {
    uint32_t value = 0;
    tlm::tlm_generic_payload payload;
    describe(payload, tlm::TLM_READ_COMMAND, offset, value);
    EXPECT_EQ(bus_->transport_dbg(payload), 4U);
    return value;
  }
  void move_page(std::vector<uint32_t>* place) {
    page = place;
    memory_->invalidate_direct_mem_ptr(kPage, kPage + kPageBytes - 1);
  }

  uint32_t read32(uint32_t offset) override {
    uint32_t value = 0;
    access(tlm::TLM_READ_COMMAND, offset, value);
    return value;
  }
  void write32(uint32_t offset, uint32_t value) override { access(tlm::TLM_WRITE_COMMAND, offset, value); }
  void wait_for_interrupt(uint32_t cycles) override {
    if (!interrupt_.read()) wait(sc_time(cycles, SC_NS), interrupt_.posedge_event());
  }
  void* allocate(size_t bytes) override {
    if (used_ + bytes > kRamBytes) return nullptr;
    return &ram_[std::exchange(used_, used_ + (bytes + 7) / 8 * 8)];
  }
  void release(void* /*memory*/) override {}
  uint64_t bus_address(const void* memory) override {
    return kRamBase + (reinterpret_cast<uintptr_t>(memory) - reinterpret_cast<uintptr_t>(ram_.data()));
  }
  void print(firmware::TextChannel /*channel*/, const char* text, size_t bytes) override { said.append(text, bytes); }

  sc_time annotated_delay;
  unsigned transactions = 0;
  bool refuses = false;
  std::vector<uint32_t>* page = nullptr;
  std::string said;

 private:
  static void describe(tlm::tlm_generic_payload& payload, tlm::tlm_command command, uint32_t offset, uint32_t& value) {
    payload.set_command(command);
    payload.set_address(offset);
    payload.set_data_ptr(reinterpret_cast<unsigned char*>(&value));
    payload.set_data_length(sizeof value);
  }

  void transport(tlm::tlm_generic_payload& payload, sc_time& delay) {
    const uint64_t offset = payload.get_address() - kRamBase;
    const unsigned bytes = payload.get_data_length();
    if (refuses || offset > kRamBytes - bytes) return payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
    if (payload.is_read()) std::memcpy(payload.get_data_ptr(), &ram_[offset], bytes);
    if (payload.is_write()) std::memcpy(&ram_[offset], payload.get_data_ptr(), bytes);
    ++transactions;
    delay += annotated_delay;
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
  }

  bool grant_page(tlm::tlm_generic_payload& /*payload*/, tlm::tlm_dmi& dmi) {
    if (page == nullptr) return false;
    dmi.allow_read_write();
    dmi.set_dmi_ptr(reinterpret_cast<unsigned char*>(page->data()));
    dmi.set_start_address(kPage);
    dmi.set_end_address(kPage + kPageBytes - 1);
    return true;
  }

  model::Gpu gpu_;
  tlm_utils::simple_initiator_socket<Platform> bus_{"bus"};
  tlm_utils::simple_target_socket<Platform> memory_{"memory"};
  sc_core::sc_signal<bool> interrupt_{"interrupt"};
  std::vector<uint8_t> ram_ = std::vector<uint8_t>(kRamBytes);
  size_t used_ = 0;
};

TEST(Registers, RefuseAStreamingWidthThatTheyCannotHonour) {
  Platform platform;
  Platform::run([&] {
    uint32_t value = 0;
    EXPECT_EQ(platform.access(tlm::TLM_READ_COMMAND, regs::kIdentity, value, {}, 1), tlm::TLM_BURST_ERROR_RESPONSE);
    EXPECT_EQ(platform.access(tlm::TLM_READ_COMMAND, regs::kIdentity, value, {}, 4), tlm::TLM_OK_RESPONSE);
  });
}

TEST(Registers, ADebugReadLatchesNothing) {
  Platform platform;
  Platform::run([&] {
    sc_core::wait(5, sc_core::SC_SEC);
    EXPECT_EQ(platform.peek(regs::kCycleLow), 5'000'000'000 % (uint64_t{1} << 32));
    EXPECT_EQ(platform.read32(regs::kCycleHigh), 0U);
    static_cast<void>(platform.read32(regs::kCycleLow));
    EXPECT_EQ(platform.read32(regs::kCycleHigh), 1U);
  });
}

TEST(Registers, AnAccessTakesEffectAfterItsAnnotatedDelay) {
  Platform platform;
  Platform::run([&] {
    uint32_t cycle = 0;
    platform.access(tlm::TLM_READ_COMMAND, regs::kCycleLow, cycle, sc_time(700, SC_NS));
    EXPECT_EQ(cycle, 700U);
    EXPECT_EQ(sc_core::sc_time_stamp(), sc_time(701, SC_NS));
  });
}

TEST(Dma, TakesTheDelayThatMemoryAnnotates) {
  Platform platform;
  Platform::run([&] {
    Driver driver(platform);
    platform.annotated_delay = sc_time(1, sc_core::SC_MS);
    platform.transactions = 0;
    const sc_time start = sc_time::from_value(sc_core::sc_time_stamp().value());
    static_cast<void>(driver.upload(std::vector{1, 2, 3}));
    // The last, which reports completion, may still be under way.
    EXPECT_GE(sc_core::sc_time_stamp() - start, (platform.transactions - 1) * platform.annotated_delay);
    EXPECT_GT(platform.transactions, 2U);
  });
}

TEST(Dma, ReachesOnlyThePlatformsMemory) {
  Platform platform;
  Platform::run([&] {
    Driver driver(platform);
    driver.load_ptx(kStoreSeven);
    std::vector<uint32_t> values(Platform::kRamBytes / 2);  // Twice what the platform has.
    std::iota(values.begin(), values.end(), 0);
    const DeviceAddress address = driver.upload(values);
    driver.launch("store_seven", {}, address);
    values[0] = 7;
    EXPECT_TRUE(driver.download<uint32_t>(address, values.size()) == values);
  });
}

TEST(Dma, AnErrorResponseIsExplained) {
  Platform platform;
  Platform::run([&] {
    Driver driver(platform);
    const DeviceAddress address = driver.allocate(4);
    platform.refuses = true;
    EXPECT_THAT([&] { static_cast<void>(driver.download<int>(address, 1)); },
                testing::ThrowsMessage<DeviceError>(HasSubstr("DMA")));
  });
}

TEST(DirectMemory, IsNotUsedOnceItIsInvalidated) {
  Platform platform;
  Platform::run([&] {
    std::vector<uint32_t> first(Platform::kPageBytes / 4);
    std::vector<uint32_t> second = first;
    firmware::Loader loader(platform, platform);
    firmware::Queue queue;
    ASSERT_EQ(loader.start(), Status::kOk);
    ASSERT_EQ(loader.open(queue), Status::kOk);
    platform.page = &first;
    ASSERT_EQ(loader.map(Platform::kPage, Platform::kPageBytes, firmware::MemoryKind::kHost), Status::kOk);
    driver::Module module(loader, {isa::Module(std::vector<isa::PtxSource>{{"store.ptx", kStoreSeven}})});
    const auto store = [&] {
      firmware::Refusal refusal;
      EXPECT_EQ(loader.launch(queue, module.kernel("store_seven").loaded, {.grid = {{1, 1, 1}}, .block = {{1, 1, 1}}},
                              &Platform::kPage, refusal),
                Status::kOk);
      return loader.wait(queue, queue.submitted(), 1'000'000);
    };

    platform.move_page(&second);
    EXPECT_EQ(store(), Status::kOk);
    EXPECT_EQ(first[0], 0U);
    EXPECT_EQ(second[0], 7U);

    second[0] = 0;
    platform.move_page(nullptr);
    EXPECT_NE(store(), Status::kOk);
    EXPECT_EQ(second[0], 0U);
    EXPECT_THAT(platform.said, HasSubstr("withdrawn"));
  });
}

TEST(TimeResolution, ACoarseOneKeepsTheClocksRate) {
  sc_core::sc_set_time_resolution(10, SC_NS);
  Platform platform;
  Platform::run([&] {
    sc_core::wait(1, sc_core::SC_MS);
    EXPECT_EQ(platform.peek(regs::kCycleLow), 1'000'000U);
  });
}

TEST(TimeResolution, OneTooCoarseForTheLinksIsRefused) {
  sc_core::sc_set_time_resolution(1, sc_core::SC_US);
  EXPECT_THAT([] { const model::Gpu gpu("gpu", load_config("h100"), model::Fidelity::kTimed); },
              testing::ThrowsMessage<ConfigError>(HasSubstr("time resolution")));
}

}  // namespace
}  // namespace heddle
