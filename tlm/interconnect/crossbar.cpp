#include "tlm/interconnect/crossbar.h"

#include <algorithm>
#include <string>

#include "tlm/core/sm_groups.h"

namespace heddle::model {
namespace {

unsigned clusters_of(const Config& config) { return std::min(config.clusters, config.sms); }

// Bulk copies keep many more reads in flight than loads do.
constexpr unsigned kBulkTables = 32;

unsigned tables_of(const Config& config) {
  return clusters_of(config) + (config.bulk_queue != 0 ? kBulkTables * group_sms(config).size() : 0);
}

}  // namespace

unsigned Crossbar::ports(const Config& config) {
  return std::min(config.sms, clusters_of(config) * config.ports_per_cluster);
}

std::array<PortGroup, 3> Crossbar::port_groups(const Config& config) {
  const unsigned slices = slices_of(config);
  return {{{"request_port", ports(config), divide_up(config.sms, ports(config)), link_credits(config)},
           {"slice_port", slices, ports(config), config.queue_depth},
           {"response_port", ports(config), slices, config.queue_depth}}};
}

Crossbar::Crossbar(const sc_core::sc_module_name& name, const Site& site, const UnitFactory& units, Agenda& agenda,
                   unsigned first_response_unit)
    : sc_core::sc_module(name),
      to_sms("to_sms", site.config.sms),
      credits_to_sms("credits_to_sms", site.config.sms),
      to_slices("to_slices", slices_of(site.config)),
      config_(site.config),
      agenda_(agenda),
      clocks_(config_),
      map_(site),
      ports_(ports(config_)),
      first_response_unit_(first_response_unit),
      reads_(tables_of(config_), config_.merged_reads),
      arrived_at_(config_.sms) {
  for (unsigned sm = 0; sm < config_.sms; ++sm) {
    attachments_.push_back({static_cast<uint16_t>(sm % clusters_of(config_)), static_cast<uint16_t>(sm % ports_),
                            static_cast<uint16_t>(sm / ports_)});
  }
  for (uint16_t group = 0; const std::vector<unsigned>& sms : group_sms(config_)) {
    for (const unsigned sm : sms) attachments_[sm].group = group;
    ++group;
  }
  reset_cluster_links();
  from_slices.deliver_to<&Crossbar::receive_response>(this);

  unsigned number = 0;
  const std::array slots{&request_ports_, &slice_ports_, &response_ports_};
  for (unsigned index = 0; const PortGroup& group : port_groups(config_)) {
    for (unsigned port = 0; port < group.ports; ++port) {
      const std::string path = std::string(this->name()) + "." + group.name + "_" + std::to_string(port);
      slots[index]->emplace_back(CrossbarPort(group.inputs, group.depth, storage_),
                                 units.stand_in<PortStandIn>(path.c_str(), site.at(number++)));
    }
    ++index;
  }
}

void Crossbar::reset_cluster_links() {
  if (config_.cluster_data_flits == 0) return;
  cluster_links_.assign(clusters_of(config_), Pacer(1.0 / config_.cluster_data_flits));
  left_at_.assign(config_.sms, 0);
}

unsigned Crossbar::table_of(const Packet& read) const {
  const Attachment& attachment = attachments_[read.sm];
  if (!read.bulk) return attachment.cluster;
  const auto table = static_cast<unsigned>((read.line * 0xd6e8feb86659fd93 >> 32) % kBulkTables);
  return clusters_of(config_) + attachment.group * kBulkTables + table;
}

void Crossbar::reset() {
  strong_requests_ = 0;
  reads_ = ReadCoalescer(tables_of(config_), config_.merged_reads);
  reset_cluster_links();
  for (auto* group : {&request_ports_, &slice_ports_, &response_ports_}) {
    for (PortSlot& port : *group) port.reset();
  }
  storage_->clear();
}

[[gnu::flatten]] Cycle Crossbar::receive_request(Packet& packet) {
  const Attachment& attachment = attachments_[packet.sm];
  packet.slice = static_cast<uint16_t>(map_.entry_of(packet.line, attachment.cluster));
  const Cycle arrival = packet.arrival = clocks_.to_l2(packet.arrival) + config_.link_latency;
  strong_requests_ += packet.strong ? 1 : 0;
  request_ports_[attachment.port].push(attachment.input, std::move(packet));
  agenda_.wake(attachment.port, arrival);
  return arrival;
}

[[gnu::flatten]] void Crossbar::preview_request_ports(Cycle now) {
  agenda_.for_each_due(now, 0, ports_, [&](unsigned port) {
    const Packet* const request = request_ports_[port].preview(now);
    if (request == nullptr) return;
    slice_ports_[request->slice].prefetch_queue(port);
    if (reads_.concerns(*request)) reads_.prefetch_for(*request, table_of(*request));
  });
}

// Within a cycle a sender acts before its receiver, so a place that is freed is seen in the next.
[[gnu::flatten]] Cycle Crossbar::tick(unsigned unit, Cycle now) {
  if (unit < ports_) return forward_request(unit, now);
  if (unit < request_units()) return deliver_request(unit - ports_, now);
  return deliver_response(unit - first_response_unit_, now);
}

Cycle Crossbar::forward_request(unsigned port, Cycle now) {
  PortSlot& from = request_ports_[port];
  if (Packet* packet = from.output(now)) {
    PortSlot& to = slice_ports_[packet->slice];
    if (!to.has_room(port)) return kNever;
    const Cycle leaves = cluster_links_.empty() ? now : leave_cluster(*packet, now);
    credits_to_sms[packet->sm].send({clocks_.to_shader(leaves + config_.link_latency)});
    if (!reads_.concerns(*packet) || !reads_.absorbs(*packet, table_of(*packet), static_cast<uint16_t>(port))) {
      packet->arrival = leaves + 1;
      packet->flits = flits_for(packet->request_bytes(), config_.slice_width) + packet->mask_flits();
      agenda_.wake(ports_ + packet->slice, packet->arrival);
      to.push(port, std::move(*packet));
    }
    from.take(now);
  }
  return from.next_cycle(now);
}

Cycle Crossbar::leave_cluster(const Packet& packet, Cycle now) {
  Cycle& leaves = left_at_[packet.sm];
  leaves = std::max(leaves, now);
  if (packet.kind == AccessKind::kRead) return leaves;
  Pacer& link = cluster_links_[attachments_[packet.sm].cluster];
  leaves = std::max(leaves, link.free_at());
  link.occupy(now, packet.flits);
  return leaves;
}

Cycle Crossbar::deliver_request(unsigned slice, Cycle now) {
  PortSlot& from = slice_ports_[slice];
  if (Packet* packet = from.output(now)) {
    Handoff handoff{.now = now, .packet = packet};
    to_slices[slice].send(handoff);
    if (!handoff.taken()) return handoff.taken_at;
    if (!from.has_room(from.granted_input())) agenda_.wake(from.granted_input(), now + 1);
    from.take(now);
  }
  return from.next_cycle(now);
}

[[gnu::flatten]] void Crossbar::receive_response(Handoff& handoff) {
  Packet& packet = *handoff.packet;
  const Attachment& attachment = attachments_[packet.sm];
  const bool leads = reads_.concerns(packet);
  const auto followers = leads ? reads_.followers_of(packet) : std::span<const ReadCoalescer::Reader>();
  const auto has_room = [&](unsigned port) { return response_ports_[port].has_room(packet.slice); };
  handoff.taken_at = handoff.now + 1;
  if (!has_room(attachment.port) || !std::ranges::all_of(followers, has_room, &ReadCoalescer::Reader::port)) return;
  handoff.taken_at = handoff.now;
  packet.arrival = handoff.now + 1;
  packet.flits = flits_for(packet.response_bytes(), config_.response_width);
  for (const ReadCoalescer::Reader& follower : followers) {
    push_response(follower.port, {.arrival = packet.arrival,
                                  .line = packet.line,
                                  .tag = follower.tag,
                                  .sm = follower.sm,
                                  .flits = packet.flits,
                                  .slice = packet.slice,
                                  .sectors = packet.sectors,
                                  .words = packet.words,
                                  .returns_data = true});
  }
  if (leads) reads_.forget(packet, table_of(packet), !followers.empty());
  push_response(attachment.port, std::move(packet));
}

void Crossbar::push_response(unsigned port, Packet&& packet) {
  agenda_.wake(first_response_unit_ + port, packet.arrival);
  const unsigned slice = packet.slice;
  response_ports_[port].push(slice, std::move(packet));
}

Cycle Crossbar::deliver_response(unsigned port, Cycle now) {
  PortSlot& from = response_ports_[port];
  if (Packet* packet = from.output(now)) {
    const unsigned further_sectors = subtract_to(0, packet->response_bytes() / kSectorBytes, 1);
    const Cycle arrival = now + packet->flits - 1 + config_.link_latency + further_sectors * config_.sector_latency;
    packet->arrival = arrived_at_[packet->sm] = later(arrived_at_[packet->sm], clocks_.to_shader(arrival));
    strong_requests_ -= packet->strong ? 1 : 0;
    to_sms[packet->sm].send(*packet);
    from.take(now);
  }
  return from.next_cycle(now);
}

}  // namespace heddle::model
