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

template <class Payload>
struct Receiver {
  void* owner = nullptr;
  void (*function)(void*, Payload&) = nullptr;

  void operator()(Payload& payload) const { function(owner, payload); }
};

/// Hands each payload to a member function of its owner. Any number of OutSockets may be bound to it.
template <class Payload>
class InSocket final
    : public tlm::tlm_target_socket<kSocketWidth, Protocol<Payload>, 0, sc_core::SC_ZERO_OR_MORE_BOUND>,
      public tlm::tlm_fw_transport_if<Protocol<Payload>> {
 public:
  explicit InSocket(const char* name)
      : tlm::tlm_target_socket<kSocketWidth, Protocol<Payload>, 0, sc_core::SC_ZERO_OR_MORE_BOUND>(name) {
    this->bind(static_cast<tlm::tlm_fw_transport_if<Protocol<Payload>>&>(*this));
  }

  /// As in `in.deliver_to<&Unit::receive>(this)`, during elaboration.
  template <auto Member, class Owner>
  void deliver_to(Owner* owner) {
    receiver_ = {owner, [](void* target, Payload& payload) { (static_cast<Owner*>(target)->*Member)(payload); }};
  }
  [[nodiscard]] const Receiver<Payload>& receiver() const { return receiver_; }

 private:
  tlm::tlm_sync_enum nb_transport_fw(Payload& payload, Delivery& /*phase*/, sc_core::sc_time& /*delay*/) override {
    receiver_(payload);
    return tlm::TLM_COMPLETED;
  }
  void b_transport(Payload& payload, sc_core::sc_time& /*delay*/) override { receiver_(payload); }
  bool get_direct_mem_ptr(Payload& /*payload*/, tlm::tlm_dmi& /*dmi*/) override { return false; }
  unsigned transport_dbg(Payload& /*payload*/) override { return 0; }

  Receiver<Payload> receiver_;
};

/// Bind it to an InSocket, or any target socket of its protocol, with `out.bind(in)`.
template <class Payload>
class OutSocket final : public tlm::tlm_initiator_socket<kSocketWidth, Protocol<Payload>>,
                        private tlm::tlm_bw_transport_if<Protocol<Payload>> {
 public:
  explicit OutSocket(const char* name) : tlm::tlm_initiator_socket<kSocketWidth, Protocol<Payload>>(name) {
    this->bind(static_cast<tlm::tlm_bw_transport_if<Protocol<Payload>>&>(*this));
  }

  void send(Payload& payload) { receiver_(payload); }
  void send(Payload&& payload) { send(payload); }

 private:
  static void transport(void* self, Payload& payload) {
    Delivery phase;
    sc_core::sc_time no_delay;
    (*static_cast<OutSocket*>(self))->nb_transport_fw(payload, phase, no_delay);
  }
  /// Like a direct memory pointer, this shortens the way to a target that allows it: there are some ten sends for each
  /// simulated instruction.
  void end_of_elaboration() override {
    if (const auto* target = dynamic_cast<const InSocket<Payload>*>(this->get_interface(0)))
      receiver_ = target->receiver();
  }

  tlm::tlm_sync_enum nb_transport_bw(Payload& /*payload*/, Delivery& /*phase*/, sc_core::sc_time& /*delay*/) override {
    return tlm::TLM_COMPLETED;
  }
  void invalidate_direct_mem_ptr(sc_dt::uint64 /*first*/, sc_dt::uint64 /*last*/) override {}

  Receiver<Payload> receiver_{this, transport};
};

}  // namespace heddle::model
