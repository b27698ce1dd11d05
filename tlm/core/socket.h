// TLM-2.0 sockets for the GPU's internal links.
//
// Each link has a protocol of its own: one phase, and a payload that is a plain struct. A payload that takes time to
// arrive carries its cycle, which is exact and cheaper than an annotated sc_time.
#pragma once

#include <systemc>
#include <tlm>

namespace heddle::model {

struct Delivery {};

template <class Payload>
struct Protocol {
  using tlm_payload_type = Payload;
  using tlm_phase_type = Delivery;
};

inline constexpr unsigned kSocketWidth = 32;

/// Bind it to an InSocket with `out.bind(in)`.
template <class Payload>
class OutSocket final : public tlm::tlm_initiator_socket<kSocketWidth, Protocol<Payload>>,
                        private tlm::tlm_bw_transport_if<Protocol<Payload>> {
 public:
  explicit OutSocket(const char* name) : tlm::tlm_initiator_socket<kSocketWidth, Protocol<Payload>>(name) {
    this->bind(static_cast<tlm::tlm_bw_transport_if<Protocol<Payload>>&>(*this));
  }

  void send(Payload& payload) {
    Delivery phase;
    (*this)->nb_transport_fw(payload, phase, no_delay_);
  }
  void send(Payload&& payload) { send(payload); }

 private:
  tlm::tlm_sync_enum nb_transport_bw(Payload& /*payload*/, Delivery& /*phase*/, sc_core::sc_time& /*delay*/) override {
    return tlm::TLM_COMPLETED;
  }
  void invalidate_direct_mem_ptr(sc_dt::uint64 /*first*/, sc_dt::uint64 /*last*/) override {}

  sc_core::sc_time no_delay_;
};

/// Hands each payload to a member function of its owner. Any number of OutSockets may be bound to it.
template <class Payload>
class InSocket final
    : public tlm::tlm_target_socket<kSocketWidth, Protocol<Payload>, 0, sc_core::SC_ZERO_OR_MORE_BOUND>,
      private tlm::tlm_fw_transport_if<Protocol<Payload>> {
 public:
  explicit InSocket(const char* name)
      : tlm::tlm_target_socket<kSocketWidth, Protocol<Payload>, 0, sc_core::SC_ZERO_OR_MORE_BOUND>(name) {
    this->bind(static_cast<tlm::tlm_fw_transport_if<Protocol<Payload>>&>(*this));
  }

  /// As in `in.deliver_to<&Unit::receive>(this)`.
  template <auto Member, class Owner>
  void deliver_to(Owner* owner) {
    owner_ = owner;
    receive_ = [](void* target, Payload& payload) { (static_cast<Owner*>(target)->*Member)(payload); };
  }

 private:
  tlm::tlm_sync_enum nb_transport_fw(Payload& payload, Delivery& /*phase*/, sc_core::sc_time& /*delay*/) override {
    receive_(owner_, payload);
    return tlm::TLM_COMPLETED;
  }
  void b_transport(Payload& payload, sc_core::sc_time& /*delay*/) override { receive_(owner_, payload); }
  bool get_direct_mem_ptr(Payload& /*payload*/, tlm::tlm_dmi& /*dmi*/) override { return false; }
  unsigned transport_dbg(Payload& /*payload*/) override { return 0; }

  void* owner_ = nullptr;
  void (*receive_)(void*, Payload&) = nullptr;
};

}  // namespace heddle::model
