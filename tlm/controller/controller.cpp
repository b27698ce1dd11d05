#include "tlm/controller/controller.h"

#include <utility>

#include "firmware/interface/controller.h"
#include "firmware/interface/registers.h"

namespace heddle::model {

namespace layout = firmware::controller;

Controller::Controller(const sc_core::sc_module_name& name, const Config& config, std::span<std::byte> memory,
                       uint32_t entry, TextSink print)
    : sc_core::sc_module(name),
      clock_(config.firmware_clock_mhz),
      gpu_clock_(config.clock_mhz),
      mmio_cycles_(config.firmware_mmio_cycles),
      memory_(memory),
      print_(std::move(print)),
      hart_(memory, layout::kMemory, *this, entry) {
  from_host.register_b_transport(this, &Controller::transport);
  SC_HAS_PROCESS(Controller);
  SC_THREAD(run);
  SC_METHOD(signal_host);
  sensitive << state_changed_;
}

void Controller::run() {
  constexpr unsigned kQuantum = 1000;  // Instructions.
  while (!trap_) {
    for (unsigned steps = 0; steps < kQuantum && !trap_; ++steps) trap_ = hart_.step();
    synchronize();
  }
  state_changed_.notify();
}

void Controller::transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
  if (payload.get_address() != kCallOffset) return to_gpu->b_transport(payload, delay);
  called_ = true;
  answer_.reset();
  state_changed_.notify();
  payload.set_response_status(tlm::TLM_OK_RESPONSE);
}

void Controller::synchronize() {
  if (const sc_core::sc_time ahead = clock_.until(hart_.cycles); ahead != sc_core::SC_ZERO_TIME) wait(ahead);
}

bool Controller::access_gpu(tlm::tlm_command command, uint32_t address, uint32_t& value) {
  if (address - layout::kGpuRegisters >= firmware::regs::kWindowBytes) return false;
  ++mmio_accesses_;
  hart_.cycles += mmio_cycles_;
  synchronize();
  tlm::tlm_generic_payload payload;
  payload.set_command(command);
  payload.set_address(address - layout::kGpuRegisters);
  payload.set_data_ptr(reinterpret_cast<unsigned char*>(&value));
  payload.set_data_length(sizeof value);
  sc_core::sc_time delay;
  to_gpu->b_transport(payload, delay);
  return payload.is_response_ok();
}

std::optional<uint32_t> Controller::read(uint32_t address) {
  const auto bus_address = reinterpret_cast<uint64_t>(memory_.data());
  if (address == layout::kOwnRegisters + layout::kBusLow) return static_cast<uint32_t>(bus_address);
  if (address == layout::kOwnRegisters + layout::kBusHigh) return static_cast<uint32_t>(bus_address >> 32);
  uint32_t value = 0;
  return access_gpu(tlm::TLM_READ_COMMAND, address, value) ? std::optional(value) : std::nullopt;
}

bool Controller::write(uint32_t address, uint32_t value) {
  synchronize();
  switch (address - layout::kOwnRegisters) {
    case layout::kAnswer:
      called_ = false;
      answer_ = value;
      state_changed_.notify();
      return true;
    case layout::kTimer:
      timer_ends_at_ = gpu_clock_.now() + value;
      timer_ended_.cancel();
      timer_ended_.notify(gpu_clock_.until(timer_ends_at_));
      return true;
    case layout::kTextAddress:
      text_address_ = value;
      return true;
    case layout::kTextSend: {
      const uint64_t offset = text_address_ - layout::kMemory;
      const uint32_t bytes = value & 0xff'ffffU;
      if (offset + bytes > memory_.size()) return false;
      print_(value >> 24, {reinterpret_cast<const char*>(memory_.data()) + offset, bytes});
      return true;
    }
    default:
      return access_gpu(tlm::TLM_WRITE_COMMAND, address, value);
  }
}

uint32_t Controller::pending() const {
  return (called_ ? layout::kCallInterrupt : 0) | (gpu_clock_.now() >= timer_ends_at_ ? layout::kTimerInterrupt : 0) |
         (gpu_interrupt.read() ? layout::kGpuInterrupt : 0);
}

uint32_t Controller::interrupts() {
  synchronize();
  return pending();
}

void Controller::sleep(uint32_t wanted) {
  synchronize();
  while ((pending() & wanted) == 0) wait(state_changed_ | timer_ended_ | gpu_interrupt.posedge_event());
  hart_.cycles = std::max(hart_.cycles, clock_.now());
}

}  // namespace heddle::model
