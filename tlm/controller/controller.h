// The RV32IM core of the GPU's front end, with its memory, its timer and its way to the GPU's registers.
#pragma once

#include <tlm_utils/simple_initiator_socket.h>
#include <tlm_utils/simple_target_socket.h>

#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <systemc>
#include <tlm>

#include "configs/config.h"
#include "tlm/controller/hart.h"
#include "tlm/core/clock.h"

namespace heddle::model {

/// firmware/interface/controller.h has its address map. It runs in firmware.clock_mhz, and each access to the GPU's
/// registers adds firmware.mmio_cycles. It runs ahead of SystemC's time, but never past a device or an interrupt.
class Controller final : public sc_core::sc_module, private Hart::Devices {
 public:
  /// Any write here calls the firmware. The host's other accesses go on to the GPU's registers.
  static constexpr uint32_t kCallOffset = 0x1000;

  tlm_utils::simple_target_socket<Controller> from_host{"from_host"};
  tlm_utils::simple_initiator_socket<Controller> to_gpu{"to_gpu"};
  sc_core::sc_in<bool> gpu_interrupt{"gpu_interrupt"};
  /// High from an answer, or a trap with no handler, until the next call.
  sc_core::sc_out<bool> host_interrupt{"host_interrupt"};

  using TextSink = std::function<void(unsigned channel, std::string_view text)>;

  /// `memory` holds the image, and the GPU's DMA must find it at its own address.
  Controller(const sc_core::sc_module_name& name, const Config& config, std::span<std::byte> memory, uint32_t entry,
             TextSink print);

  [[nodiscard]] const Hart& hart() const { return hart_; }
  [[nodiscard]] const std::optional<Hart::Trap>& trap() const { return trap_; }
  /// What the firmware last wrote to its answer register, if it has since the last call.
  [[nodiscard]] std::optional<uint32_t> answer() const { return answer_; }
  [[nodiscard]] uint64_t mmio_accesses() const { return mmio_accesses_; }

 private:
  void run();
  void signal_host() { host_interrupt.write(answer_ || trap_); }
  void transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
  /// Lets SystemC's time catch up.
  void synchronize();
  [[nodiscard]] bool access_gpu(tlm::tlm_command command, uint32_t address, uint32_t& value);
  [[nodiscard]] uint32_t pending() const;

  [[nodiscard]] std::optional<uint32_t> read(uint32_t address) override;
  [[nodiscard]] bool write(uint32_t address, uint32_t value) override;
  [[nodiscard]] uint32_t interrupts() override;
  void sleep(uint32_t wanted) override;

  Clock clock_;
  Clock gpu_clock_;
  unsigned mmio_cycles_;
  std::span<std::byte> memory_;
  TextSink print_;
  Hart hart_;
  std::optional<Hart::Trap> trap_;
  std::optional<uint32_t> answer_;
  bool called_ = false;
  Cycle timer_ends_at_ = kNever;  ///< In the GPU's cycles.
  uint32_t text_address_ = 0;
  uint64_t mmio_accesses_ = 0;
  sc_core::sc_event state_changed_;
  sc_core::sc_event timer_ended_;
};

}  // namespace heddle::model
