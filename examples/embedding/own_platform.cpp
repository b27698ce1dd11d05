// Binds the GPU's two sockets and its interrupt into a SystemC platform of your own.
#define SC_INCLUDE_DYNAMIC_PROCESSES
#include <tlm_utils/simple_initiator_socket.h>
#include <tlm_utils/simple_target_socket.h>

#include <cstdlib>
#include <cstring>
#include <iostream>

#include "configs/load.h"
#include "host/api/driver.h"
#include "stride_ptx.h"
#include "tlm/frontend/gpu.h"

namespace {

using sc_core::SC_NS;
using sc_core::sc_time;

/// The GPU's DMA ends here. The processor below runs natively, so its memory is this process's.
struct Memory : sc_core::sc_module {
  tlm_utils::simple_target_socket<Memory> socket{"socket"};
  uint64_t bytes_moved = 0;

  explicit Memory(const sc_core::sc_module_name& name) : sc_module(name) {
    socket.register_b_transport(this, &Memory::transport);
  }

  void transport(tlm::tlm_generic_payload& payload, sc_time& /*delay*/) {
    wait(5, SC_NS);
    void* memory = reinterpret_cast<void*>(payload.get_address());
    if (payload.is_read()) std::memcpy(payload.get_data_ptr(), memory, payload.get_data_length());
    if (payload.is_write()) std::memcpy(memory, payload.get_data_ptr(), payload.get_data_length());
    bytes_moved += payload.get_data_length();
    payload.set_response_status(tlm::TLM_OK_RESPONSE);
  }
};

/// Runs Heddle's firmware loader in a thread, giving it the Platform that it needs.
struct Processor : sc_core::sc_module, heddle::firmware::Platform {
  tlm_utils::simple_initiator_socket<Processor> bus{"bus"};
  sc_core::sc_in<bool> interrupt{"interrupt"};
  bool correct = false;

  Processor(const sc_core::sc_module_name& name, unsigned gpu_mhz)
      : sc_module(name), gpu_cycle_(1000.0 / gpu_mhz, SC_NS) {
    SC_HAS_PROCESS(Processor);
    SC_THREAD(run);
    set_stack_size(size_t{8} << 20);  // PTX is parsed and lowered on this stack.
  }

  void run() {
    heddle::Driver driver(*this);
    driver.load_ptx(kStridePtx);
    const heddle::DeviceAddress out = driver.allocate(32 * sizeof(uint32_t));
    driver.launch("stride", {.grid = {1}, .block = {32}}, out, uint32_t{2});
    correct = driver.download<uint32_t>(out, 32).back() == 31;
  }

  uint32_t read32(uint32_t offset) override { return access(tlm::TLM_READ_COMMAND, offset, 0); }
  void write32(uint32_t offset, uint32_t value) override { access(tlm::TLM_WRITE_COMMAND, offset, value); }
  void wait_for_interrupt(uint32_t cycles) override {
    if (!interrupt.read()) wait(gpu_cycle_ * cycles, interrupt.posedge_event());
  }
  void* allocate(size_t bytes) override { return std::malloc(bytes); }
  void release(void* memory) override { std::free(memory); }
  uint64_t bus_address(const void* memory) override { return reinterpret_cast<uintptr_t>(memory); }

 private:
  uint32_t access(tlm::tlm_command command, uint32_t offset, uint32_t value) {
    tlm::tlm_generic_payload payload;
    payload.set_command(command);
    payload.set_address(offset);
    payload.set_data_ptr(reinterpret_cast<unsigned char*>(&value));
    payload.set_data_length(sizeof value);
    payload.set_streaming_width(sizeof value);
    sc_time delay;
    bus->b_transport(payload, delay);
    wait(delay + sc_time(20, SC_NS));  // The GPU acts on a write only while this thread waits.
    return value;
  }

  sc_time gpu_cycle_;
};

struct Printer : heddle::model::Observer {
  void kernel_finished(uint64_t /*index*/, const heddle::model::KernelRecord& record) override {
    std::cout << sc_core::sc_time_stamp() << ": " << record.name << " took " << record.end_cycle - record.start_cycle
              << " cycles\n";
  }
  void copy_finished(const heddle::model::CopyRecord& record) override {
    std::cout << sc_core::sc_time_stamp() << ": copied " << record.bytes << " bytes\n";
  }
};

}  // namespace

int sc_main(int /*argc*/, char** /*argv*/) {
  const heddle::Config config = heddle::load_config("gtx480");
  Printer printer;
  heddle::model::Gpu gpu("gpu", config, heddle::model::Fidelity::kTimed, &printer);
  Memory memory("memory");
  Processor processor("processor", config.clock_mhz);
  sc_core::sc_signal<bool> interrupt("interrupt");

  processor.bus.bind(gpu.registers);
  gpu.dma.bind(memory.socket);
  gpu.interrupt.bind(interrupt);
  processor.interrupt.bind(interrupt);
  sc_core::sc_start();

  std::cout << memory.bytes_moved << " bytes of DMA; the result is " << (processor.correct ? "right" : "wrong") << "\n";
  return processor.correct ? 0 : 1;
}
