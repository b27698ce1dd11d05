// Joins the SMs to the L2 slices.
#pragma once

#include <array>
#include <vector>

#include "configs/derived.h"
#include "tlm/core/address_map.h"
#include "tlm/core/agenda.h"
#include "tlm/core/clock_crossing.h"
#include "tlm/core/pacer.h"
#include "tlm/core/socket.h"
#include "tlm/core/unit_factory.h"
#include "tlm/interconnect/port_slot.h"
#include "tlm/interconnect/read_coalescer.h"

namespace heddle::model {

struct PortGroup {
  const char* name;
  unsigned ports;
  unsigned inputs;
  unsigned depth;
};

/// A cluster's SMs share its ports. A request passes the arbiter of its cluster's port and then that of its slice; a
/// response passes the arbiter of the cluster's port again. An SM always takes its responses, having kept room for
/// them. Packets with data also take turns on their cluster's way to L2, and reads pass its ReadCoalescer; those of
/// bulk copies meet those of their group of SMs instead. A response that has followers waits until all their ports have
/// room. The ports and the links, of interconnect.latency each way, run on l2.clock_mhz.
class Crossbar : public sc_core::sc_module {
 public:
  OutSockets<Packet> to_sms;
  OutSockets<LinkCredit> credits_to_sms;
  OutSockets<Handoff> to_slices;
  InSocket<Handoff> from_slices{"from_slices"};

  /// In the agenda, its request side is the first request_units() units, and its response side ports(config) more.
  Crossbar(const sc_core::sc_module_name& name, const Site& site, const UnitFactory& units, Agenda& agenda,
           unsigned first_response_unit);
  [[nodiscard]] static unsigned ports(const Config& config);
  /// Those of the clusters' requests, of the slices, and of the clusters' responses. Ports are numbered in that order.
  [[nodiscard]] static std::array<PortGroup, 3> port_groups(const Config& config);
  [[nodiscard]] unsigned request_units() const { return ports_ + static_cast<unsigned>(slice_ports_.size()); }

  /// Takes a request whose `arrival` is the shader cycle in which it leaves its SM. Returns the cycle at its port.
  Cycle receive_request(Packet& packet);
  /// Before any tick of the cycle, calls `visit(slice, request)` for those that the slices will be offered first in it.
  template <class Visit>
  void preview(Cycle now, Visit visit) {
    preview_request_ports(now);
    agenda_.for_each_due(now, ports_, request_units(), [&](unsigned unit) {
      if (const Packet* const request = slice_ports_[unit - ports_].preview(now)) visit(unit - ports_, *request);
    });
  }
  [[nodiscard]] Cycle tick(unsigned unit, Cycle now);
  /// Of those that it has taken, and not yet answered.
  [[nodiscard]] unsigned strong_requests() const { return strong_requests_; }
  void follow(const ClockDip& dip) { clocks_ = ClockCrossing(config_, dip); }
  void reset();

 private:
  struct Attachment {
    uint16_t cluster;
    uint16_t port;
    uint16_t input;
    uint16_t group = 0;  ///< In group_sms().
  };

  void reset_cluster_links();
  /// Which of the ReadCoalescer's tables a read meets others in.
  [[nodiscard]] unsigned table_of(const Packet& read) const;
  void preview_request_ports(Cycle now);
  void receive_response(Handoff& handoff);
  void push_response(unsigned port, Packet&& packet);
  Cycle forward_request(unsigned port, Cycle now);
  [[nodiscard]] Cycle leave_cluster(const Packet& packet, Cycle now);
  Cycle deliver_request(unsigned slice, Cycle now);
  Cycle deliver_response(unsigned port, Cycle now);

  const Config& config_;
  Agenda& agenda_;
  ClockCrossing clocks_;
  AddressMap map_;
  unsigned ports_;
  unsigned first_response_unit_;
  unsigned strong_requests_ = 0;
  ReadCoalescer reads_;
  std::vector<Cycle> arrived_at_;        ///< By SM, of its last response, which no later one passes.
  std::vector<Attachment> attachments_;  ///< By SM.
  std::vector<Pacer> cluster_links_;     ///< None if they are no limit.
  std::vector<Cycle> left_at_;           ///< By SM, of its last packet.
  std::shared_ptr<CrossbarPort::Storage> storage_ = std::make_shared<CrossbarPort::Storage>();
  std::vector<PortSlot> request_ports_;
  std::vector<PortSlot> slice_ports_;
  std::vector<PortSlot> response_ports_;
};

}  // namespace heddle::model
