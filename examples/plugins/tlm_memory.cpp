// Device memory as a TLM-2.0 target: each DRAM channel gets a small approximately timed controller of its own. Any
// other target of the base protocol, such as DRAMSys, is bound in the same way. See docs/memory-models.md.
#include <tlm_utils/peq_with_get.h>
#include <tlm_utils/simple_target_socket.h>

#include "host/plugin/plugin.h"
#include "tlm/dram/tlm_channel.h"

namespace {

using sc_core::sc_time;

/// Takes a request whenever its bus is free, and answers it a fixed time later.
class Controller : public sc_core::sc_module {
 public:
  tlm_utils::simple_target_socket<Controller> socket{"socket"};

  Controller(const sc_core::sc_module_name& name, const sc_time& latency, double bytes_per_ns)
      : sc_module(name), latency_(latency), bytes_per_ns_(bytes_per_ns) {
    socket.register_nb_transport_fw(this, &Controller::receive);
    SC_HAS_PROCESS(Controller);
    SC_METHOD(respond);
    sensitive << due_.get_event() << response_ended_;
    dont_initialize();
  }

 private:
  tlm::tlm_sync_enum receive(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase, sc_time& delay) {
    if (phase == tlm::END_RESP) {
      responding_ = false;
      response_ended_.notify(delay);
      return tlm::TLM_COMPLETED;
    }
    due_.notify(payload, delay + latency_);
    delay += sc_time(payload.get_data_length() / bytes_per_ns_, sc_core::SC_NS);
    phase = tlm::END_REQ;
    return tlm::TLM_UPDATED;
  }

  void respond() {
    while (!responding_) {
      tlm::tlm_generic_payload* payload = due_.get_next_transaction();
      if (payload == nullptr) return;
      payload->set_response_status(tlm::TLM_OK_RESPONSE);
      tlm::tlm_phase phase = tlm::BEGIN_RESP;
      sc_time delay;
      responding_ = socket->nb_transport_bw(*payload, phase, delay) == tlm::TLM_ACCEPTED;
    }
  }

  sc_time latency_;
  double bytes_per_ns_;
  bool responding_ = false;
  tlm_utils::peq_with_get<tlm::tlm_generic_payload> due_{"due"};
  sc_core::sc_event response_ended_;
};

class Channel : public heddle::model::TlmChannel {
 public:
  Channel(const sc_core::sc_module_name& name, const heddle::model::Site& site, double latency_ns)
      : TlmChannel(name, site),
        controller_("controller", sc_time(latency_ns, sc_core::SC_NS),
                    site.config.dram_channel_bits / 8.0 * site.config.dram_data_rate / 1000) {
    socket.bind(controller_.socket);
  }

 private:
  Controller controller_;
};

}  // namespace

void heddle_register(const heddle::plugin::Registry& registry) {
  const auto latency = registry.add_key<double>({"tlm_memory.latency_ns", "100", "Of every access.", 1, 100000, "ns"});
  registry.replace<heddle::model::DramUnit>([=](const char* name, const heddle::model::Site& site) {
    return std::make_unique<Channel>(name, site, latency.in(site.config));
  });
}
