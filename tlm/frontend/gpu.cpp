#include "tlm/frontend/gpu.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "tlm/core/clock.h"
#include "tlm/engine/engine.h"
#include "tlm/frontend/command_processor.h"

namespace heddle::model {
namespace {

/// The command processor's thread decodes kernel images, which SystemC's default stack is too small for.
constexpr size_t kThreadStackBytes = size_t{1} << 20;
/// A payload's length has 32 bits.
constexpr uint64_t kMaxBurstBytes = uint64_t{1} << 30;

class DmaMaster final : public DmaPort, public tlm::tlm_bw_transport_if<> {
 public:
  explicit DmaMaster(tlm::tlm_initiator_socket<>& socket) : socket_(socket) { socket.bind(*this); }

  void read(uint64_t bus_address, void* data, uint64_t bytes) override {
    transport(tlm::TLM_READ_COMMAND, bus_address, static_cast<unsigned char*>(data), bytes);
  }
  void write(uint64_t bus_address, const void* data, uint64_t bytes) override {
    transport(tlm::TLM_WRITE_COMMAND, bus_address, static_cast<unsigned char*>(const_cast<void*>(data)), bytes);
  }
  std::byte* direct_pointer(uint64_t bus_address, uint64_t bytes) override {
    payload_.set_write();
    payload_.set_address(bus_address);
    tlm::tlm_dmi dmi;
    if (!socket_->get_direct_mem_ptr(payload_, dmi) || !dmi.is_read_write_allowed() ||
        dmi.get_start_address() > bus_address || dmi.get_end_address() < bus_address + bytes - 1) {
      throw CommandError(fmt::format("the bus grants no direct access to {} bytes at {:#x}", bytes, bus_address));
    }
    return reinterpret_cast<std::byte*>(dmi.get_dmi_ptr()) + (bus_address - dmi.get_start_address());
  }

  tlm::tlm_sync_enum nb_transport_bw(tlm::tlm_generic_payload& /*payload*/, tlm::tlm_phase& /*phase*/,
                                     sc_core::sc_time& /*delay*/) override {
    return tlm::TLM_COMPLETED;
  }
  void invalidate_direct_mem_ptr(sc_dt::uint64 /*first*/, sc_dt::uint64 /*last*/) override {}

 private:
  void transport(tlm::tlm_command command, uint64_t bus_address, unsigned char* data, uint64_t bytes) {
    for (uint64_t done = 0; done < bytes; done += kMaxBurstBytes) {
      const auto length = static_cast<unsigned>(std::min(kMaxBurstBytes, bytes - done));
      payload_.set_command(command);
      payload_.set_address(bus_address + done);
      payload_.set_data_ptr(data + done);
      payload_.set_data_length(length);
      payload_.set_streaming_width(length);
      payload_.set_dmi_allowed(false);
      payload_.set_response_status(tlm::TLM_INCOMPLETE_RESPONSE);
      sc_core::sc_time delay;
      socket_->b_transport(payload_, delay);
      if (!payload_.is_response_ok()) {
        throw CommandError(fmt::format("DMA of {} bytes at {:#x} failed: {}", length, bus_address + done,
                                       payload_.get_response_string()));
      }
    }
  }

  tlm::tlm_initiator_socket<>& socket_;
  tlm::tlm_generic_payload payload_;
};

}  // namespace

class Gpu::Parts final : public tlm::tlm_fw_transport_if<>, private EnginePort {
 public:
  Parts(Gpu& gpu, Config config, Fidelity fidelity, Observer* observer, UnitFactory* units)
      : config_(std::move(config)),
        clock_(config_.clock_mhz),
        dma_(gpu.dma),
        processor_(config_, dma_, *this, observer),
        engine_(fidelity == Fidelity::kTimed ? make_timed_engine("engine", config_, units)
                                             : make_functional_engine("engine", config_)) {
    gpu.registers.bind(*this);
    to_engine_.bind(engine_->start);
    engine_->finished.bind(from_engine_);
    from_engine_.deliver_to<&Parts::launch_returned>(this);
    processor_.on_text([this] { wake_.notify(sc_core::SC_ZERO_TIME); });
  }

  [[noreturn]] void run(sc_core::sc_out<bool>& interrupt) {
    for (;;) {
      const Cycle next = processor_.tick(clock_.now());
      // Asked again, since a wake-up is lost while the thread waits inside a DMA.
      if (processor_.needs_tick()) continue;
      interrupt.write(processor_.interrupt());
      if (next != kNever) wake_.notify(clock_.until(next));
      sc_core::wait(wake_);
    }
  }

  void b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) override {
    payload.set_response_status(access(payload));
    if (processor_.needs_tick()) wake_.notify(delay);
  }
  tlm::tlm_sync_enum nb_transport_fw(tlm::tlm_generic_payload& payload, tlm::tlm_phase& /*phase*/,
                                     sc_core::sc_time& delay) override {
    b_transport(payload, delay);
    return tlm::TLM_COMPLETED;
  }
  unsigned transport_dbg(tlm::tlm_generic_payload& payload) override {
    return payload.is_read() && access(payload) == tlm::TLM_OK_RESPONSE ? payload.get_data_length() : 0;
  }
  bool get_direct_mem_ptr(tlm::tlm_generic_payload& /*payload*/, tlm::tlm_dmi& /*dmi*/) override { return false; }

 private:
  tlm::tlm_response_status access(tlm::tlm_generic_payload& payload) {
    uint32_t word = 0;
    if (payload.get_data_length() != sizeof word) return tlm::TLM_BURST_ERROR_RESPONSE;
    if (payload.get_byte_enable_ptr() != nullptr) return tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE;
    if (payload.is_write()) {
      std::memcpy(&word, payload.get_data_ptr(), sizeof word);
      if (!processor_.write_register(payload.get_address(), word)) return tlm::TLM_ADDRESS_ERROR_RESPONSE;
    } else if (payload.is_read()) {
      const std::optional<uint32_t> value = processor_.read_register(payload.get_address(), clock_.now());
      if (!value) return tlm::TLM_ADDRESS_ERROR_RESPONSE;
      std::memcpy(payload.get_data_ptr(), &*value, sizeof word);
    }
    return tlm::TLM_OK_RESPONSE;
  }

  void launch_returned(Launch& launch) {
    processor_.launch_returned(launch);
    wake_.notify(sc_core::SC_ZERO_TIME);
  }

  void start(Launch& launch) override { to_engine_.send(launch); }
  void halt(isa::FaultKind kind, const std::string& reason) override { engine_->halt(kind, reason); }
  void reset() override { engine_->reset(); }

  Config config_;
  Clock clock_;
  sc_core::sc_event wake_;
  DmaMaster dma_;
  CommandProcessor processor_;
  OutSocket<Launch> to_engine_{"to_engine"};
  InSocket<Launch> from_engine_{"from_engine"};
  std::unique_ptr<Engine> engine_;  // Last, so that it goes before the launches that it may hold.
};

Gpu::Gpu(const sc_core::sc_module_name& name, const Config& config, Fidelity fidelity, Observer* observer,
         UnitFactory* units)
    : sc_core::sc_module(name), parts_(std::make_unique<Parts>(*this, config, fidelity, observer, units)) {
  SC_HAS_PROCESS(Gpu);
  SC_THREAD(run);
  set_stack_size(kThreadStackBytes);
}

Gpu::~Gpu() = default;

void Gpu::run() { parts_->run(interrupt); }

}  // namespace heddle::model
