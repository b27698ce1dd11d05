// TLM-2.0 sockets for the GPU's internal links.
//
// They share a protocol of one phase, whose payload points to a plain struct of the link's own type. One that takes
// time to arrive carries its cycle, which is exact and cheaper than an annotated sc_time. A unit holds only a handle of
// each socket, so that its own state stays within a few of the host's cache lines.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <systemc>
#include <tlm>
#include <typeinfo>
#include <utility>
#include <vector>

namespace heddle::model {

struct Message {
  const std::type_info& type;
  void* payload;
};
struct Delivery {};

/// One for all links: TLM's templates take a second to compile for each protocol, wherever it is used.
struct Protocol {
  using tlm_payload_type = Message;
  using tlm_phase_type = Delivery;
};

struct Receiver {
  void* owner = nullptr;
  void (*function)(void* owner, void* payload) = nullptr;

  void operator()(void* payload) const { function(owner, payload); }
};

class AnyInSocket {
 public:
  using Tlm = tlm::tlm_target_socket<32, Protocol, 0, sc_core::SC_ZERO_OR_MORE_BOUND>;

  AnyInSocket(const char* name, const std::type_info& type) : target_(std::make_unique<Target>(name, type)) {}

  /// To bind any other initiator to it. A message of another type is refused with std::invalid_argument.
  [[nodiscard]] Tlm& tlm() { return *target_; }
  [[nodiscard]] Receiver& receiver() { return target_->receiver; }

 private:
  struct Target final : Tlm, tlm::tlm_fw_transport_if<Protocol> {
    Target(const char* name, const std::type_info& own_type) : Tlm(name), type(own_type) {
      bind(static_cast<tlm::tlm_fw_transport_if<Protocol>&>(*this));
    }
    tlm::tlm_sync_enum nb_transport_fw(Message& message, Delivery& /*phase*/, sc_core::sc_time& delay) override {
      b_transport(message, delay);
      return tlm::TLM_COMPLETED;
    }
    void b_transport(Message& message, sc_core::sc_time& /*delay*/) override {
      if (message.type != type) throw std::invalid_argument(std::string(name()) + " got a message of another type");
      receiver(message.payload);
    }
    bool get_direct_mem_ptr(Message& /*message*/, tlm::tlm_dmi& /*dmi*/) override { return false; }
    unsigned transport_dbg(Message& /*message*/) override { return 0; }

    const std::type_info& type;
    Receiver receiver;
  };

  std::unique_ptr<Target> target_;
};

class AnyOutSocket {
 public:
  using Tlm = tlm::tlm_initiator_socket<32, Protocol>;

  AnyOutSocket(const char* name, const std::type_info& type)
      : initiator_(std::make_unique<Initiator>(name, type, receiver_)) {
    receiver_ = {initiator_.get(), Initiator::transport};
  }
  AnyOutSocket(AnyOutSocket&& other) noexcept : receiver_(other.receiver_), initiator_(std::move(other.initiator_)) {
    initiator_->shortcut = &receiver_;
  }

  /// To bind it to any other target.
  [[nodiscard]] Tlm& tlm() { return *initiator_; }

 protected:
  void bind(AnyInSocket& in) {
    initiator_->bind(in.tlm());
    initiator_->target = &in.receiver();
  }

  Receiver receiver_;

 private:
  struct Initiator final : Tlm, tlm::tlm_bw_transport_if<Protocol> {
    Initiator(const char* name, const std::type_info& own_type, Receiver& receiver)
        : Tlm(name), type(own_type), shortcut(&receiver) {
      bind(static_cast<tlm::tlm_bw_transport_if<Protocol>&>(*this));
    }
    static void transport(void* owner, void* payload) {
      Initiator& initiator = *static_cast<Initiator*>(owner);
      Message message{initiator.type, payload};
      Delivery phase;
      sc_core::sc_time no_delay;
      initiator->nb_transport_fw(message, phase, no_delay);
    }
    /// Like a direct memory pointer, this shortens the way to an InSocket: there are some ten sends for each simulated
    /// instruction.
    void end_of_elaboration() override {
      if (target != nullptr) *shortcut = *target;
    }
    tlm::tlm_sync_enum nb_transport_bw(Message& /*message*/, Delivery& /*phase*/,
                                       sc_core::sc_time& /*delay*/) override {
      return tlm::TLM_COMPLETED;
    }
    void invalidate_direct_mem_ptr(sc_dt::uint64 /*first*/, sc_dt::uint64 /*last*/) override {}

    const std::type_info& type;
    Receiver* shortcut;
    const Receiver* target = nullptr;
  };

  std::unique_ptr<Initiator> initiator_;
};

/// Hands each payload to a member function of its owner. Any number of OutSockets may be bound to it.
template <class Payload>
class InSocket : public AnyInSocket {
 public:
  explicit InSocket(const char* name) : AnyInSocket(name, typeid(Payload)) {}

  /// As in `in.deliver_to<&Unit::receive>(this)`, during elaboration.
  template <auto Member, class Unit>
  void deliver_to(Unit* unit) {
    receiver() = {static_cast<Owner<Member>*>(unit), deliver<Member>};
  }

 private:
  template <class Class, class Type>
  static Class class_of(Type Class::*);
  template <auto Member>
  using Owner = decltype(class_of(Member));

  template <auto Member>
  [[gnu::flatten]] static void deliver(void* owner, void* payload) {
    (static_cast<Owner<Member>*>(owner)->*Member)(*static_cast<Payload*>(payload));
  }
};

template <class Payload>
class OutSocket : public AnyOutSocket {
 public:
  explicit OutSocket(const char* name) : AnyOutSocket(name, typeid(Payload)) {}

  void bind(InSocket<Payload>& in) { AnyOutSocket::bind(in); }
  void send(Payload& payload) { receiver_(&payload); }
  void send(Payload&& payload) { send(payload); }
};

/// Named `name`_0 and so on.
template <class Payload>
class OutSockets : public std::vector<OutSocket<Payload>> {
 public:
  OutSockets(const std::string& name, unsigned count) {
    this->reserve(count);
    for (unsigned i = 0; i < count; ++i) this->emplace_back((name + "_" + std::to_string(i)).c_str());
  }
};

}  // namespace heddle::model
