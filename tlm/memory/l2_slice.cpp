#include "tlm/memory/l2_slice.h"

#include <algorithm>

#include "isa/exec/global_memory.h"
#include "tlm/interconnect/strong_access.h"
#include "tlm/memory/latencies.h"
#include "tlm/stats/records.h"

namespace heddle::model {
namespace {

constexpr unsigned kMostInFlight = 512;    // Missed lines and packets passed on: more than any latency here needs.
constexpr unsigned kResponseBacklog = 16;  // Beyond those in the pipeline.

bool in_host_memory(uint64_t line) { return (line & line_of(isa::kSystemPhysicalBit)) != 0; }

}  // namespace

L2Slice::L2Slice(const sc_core::sc_module_name& name, const Config& config, const AddressMap& map, unsigned number,
                 Reminder reminder)
    : sc_core::sc_module(name),
      map_(map),
      reminder_(reminder),
      number_(static_cast<uint16_t>(number)),
      caches_(config.l2_bytes != 0),
      latency_(slice_latency(config)),
      peer_latency_(config.l2_far_latency / 2),
      burst_bytes_(config.dram_burst_bytes),
      dirty_ways_(config.l2_dirty_ways),
      port_(config),
      tags_(config.l2_bytes / kLineBytes / map.slices(), config.l2_ways) {
  from_crossbar.deliver_to<&L2Slice::receive_request>(this);
  from_dram.deliver_to<&L2Slice::receive_fill>(this);
  from_peer.deliver_to<&L2Slice::receive_from_peer>(this);
  from_host.deliver_to<&L2Slice::receive_from_host>(this);
}

void L2Slice::reset() {
  flush();
  misses_ = {};
  for (DelayLine<Packet*>* line : {&responses_, &peer_requests_, &peer_responses_, &host_responses_}) line->clear();
  fills_.clear();
  dram_queue_.clear();
  fill_packets_.clear();
  passed_on_ = 0;
  dram_retry_ = kNever;
}

void L2Slice::receive_request(Handoff& handoff) {
  const Cycle now = handoff.now;
  const bool backed_up = !dram_queue_.empty() || misses_.lines() + passed_on_ >= kMostInFlight ||
                         responses_.size() >= latency_ + kResponseBacklog;
  if (port_.free_at() > now || backed_up || (peers_turn_ && peer_requests_.ready(now))) {
    handoff.taken_at = std::max({now + 1, port_.free_at(), dram_queue_.empty() ? 0 : dram_retry_ + 1});
    return;
  }
  handoff.taken_at = now;
  peers_turn_ = true;
  serve(*handoff.packet, now);
}

void L2Slice::receive_fill(DramAccess& fill) {
  fills_.push(fill.cycle, fill);
  reminder_.wake_at(fill.cycle);
}

void L2Slice::receive_from_peer(Packet& packet) {
  (packet.slice == number_ ? peer_responses_ : peer_requests_).push(packet.arrival, &packet);
  reminder_.wake_at(packet.arrival);
}

void L2Slice::receive_from_host(Packet& packet) {
  host_responses_.push(packet.arrival, &packet);
  reminder_.wake_at(packet.arrival);
}

Cycle L2Slice::tick(Cycle now) {
  while (fills_.ready(now)) {
    const DramAccess fill = fills_.pop();
    finish_fill(fill.line, fill.sectors, now);
  }
  for (DelayLine<Packet*>* returned : {&peer_responses_, &host_responses_}) {
    while (returned->ready(now)) {
      Packet& packet = *returned->pop();
      if (packet.slice_fill) {
        finish_fill(packet.line, packet.sectors, now);
        fill_packets_.give_back(packet);
      } else {
        --passed_on_;
        respond(packet, now);
      }
    }
  }
  // The peer bounds its own requests. Holding them for any reason but DRAM could leave each slice waiting for the
  // other.
  if (peer_requests_.ready(now) && port_.free_at() <= now && dram_queue_.empty()) {
    peers_turn_ = false;
    serve(*peer_requests_.pop(), now);
  }
  if (dram_retry_ <= now) drain_to_dram(now);
  if (responses_.ready(now)) {
    Handoff handoff{.now = now, .packet = responses_.front()};
    to_crossbar.send(handoff);
    if (handoff.taken()) responses_.pop();
  }

  const Cycle peer_request = std::max({peer_requests_.next(), port_.free_at(), dram_queue_.empty() ? 0 : dram_retry_});
  return std::max(now + 1, std::min({responses_.next(), fills_.next(), peer_responses_.next(), host_responses_.next(),
                                     peer_request, dram_retry_}));
}

void L2Slice::serve(Packet& packet, Cycle now) {
  const AddressMap::Home home = map_.home_of(packet.line);
  port_.occupy(packet, home.slice == number_, now);
  const bool plain_read = packet.kind == Packet::Kind::kRead && packet.transfer == nullptr;
  const bool on_host = in_host_memory(packet.line);
  if (home.slice != number_ && !plain_read && !on_host) {
    if (packet.kind == Packet::Kind::kWrite) tag_for(packet, home, now).update(packet.sectors, packet.words);
    ++passed_on_;
    send_to_peer(packet, now);
    return;
  }
  if (packet.transfer != nullptr) packet.transfer->apply(packet.lanes);
  if (on_host) {
    ++passed_on_;
    packet.arrival = now;
    to_host.send(packet);
  } else if (packet.kind == Packet::Kind::kWrite) {
    write(packet, home, now);
  } else {
    read(packet, home, now);
  }
}

void L2Slice::read(Packet& packet, const AddressMap::Home& home, Cycle now) {
  Counters& counters = *packet.counters;
  Tag& tag = tag_for(packet, home, now);
  const SectorMask in_flight = misses_.in_flight(packet.line);
  const SectorMask absent = ~(tag.valid | in_flight) & kAllSectors;
  if (caches_) {
    counters.l2_sectors += count_bits(packet.sectors);
    counters.l2_hit_sectors += count_bits<SectorMask>(packet.sectors & ~absent);
  }

  SectorMask fetched = packet.sectors & absent;
  if (home.slice == number_) fetched = whole_bursts(fetched, burst_bytes_) & absent;
  tag.valid |= fetched | packet.sectors;
  if (packet.kind == Packet::Kind::kAtomic) {
    tag.dirty |= packet.sectors;
    if (!caches_)
      access_dram({.slice_line = home.line, .sectors = packet.sectors, .write = true}, counters.dram_write_bytes, now);
  }
  if ((packet.sectors & (fetched | in_flight)) == 0) {
    respond(packet, now);
    return;
  }

  misses_.add(packet.line, fetched, packet);
  if (fetched == 0) return;
  if (home.slice == number_) {
    access_dram({.slice_line = home.line, .line = packet.line, .sectors = fetched, .fill = true},
                counters.dram_read_bytes, now);
  } else {
    Packet& fill = fill_packets_.take();
    fill = {.line = packet.line, .counters = &counters, .slice = number_, .sectors = fetched, .slice_fill = true};
    send_to_peer(fill, now);
  }
}

void L2Slice::write(Packet& packet, const AddressMap::Home& home, Cycle now) {
  Counters& counters = *packet.counters;
  if (caches_) {
    Tag& tag = tag_for(packet, home, now);
    const bool was_clean = tag.dirty == 0;
    tag.write(packet.sectors, packet.words);
    if (Tag* const surplus = was_clean ? tags_.dirty_beyond(dirty_ways_, tag) : nullptr)
      write_back(*surplus, counters, now);
    counters.l2_sectors += count_bits(packet.sectors);
    counters.l2_hit_sectors += count_bits(packet.sectors);
  } else {
    access_dram({.slice_line = home.line, .sectors = whole_bursts(packet.sectors, burst_bytes_), .write = true},
                counters.dram_write_bytes, now);
  }
  respond(packet, now);
}

Tag& L2Slice::tag_for(const Packet& packet, const AddressMap::Home& home, Cycle now) {
  if (!caches_) return uncached_ = {};
  const unsigned shift = map_.partitioned() ? 1 : 0;
  Tag victim{};
  Tag& tag = tags_.find_or_replace(home.line << shift | (home.slice != number_ ? 1U : 0U), victim);
  if (victim.dirty != 0) write_back(victim, *packet.counters, now);
  return tag;
}

// It is charged to the launch that causes it. A sector that is only partly written is read first.
void L2Slice::write_back(Tag& tag, Counters& counters, Cycle now) {
  const uint64_t line = tag.line() >> (map_.partitioned() ? 1 : 0);
  const auto dirty = static_cast<SectorMask>(tag.dirty);
  if (const SectorMask partial = dirty & ~tag.valid; partial != 0) {
    access_dram({.slice_line = line, .sectors = partial}, counters.dram_read_bytes, now);
  }
  access_dram({.slice_line = line, .sectors = dirty, .write = true}, counters.dram_write_bytes, now);
  tag.valid |= dirty;
  tag.dirty = 0;
}

void L2Slice::access_dram(DramAccess access, uint64_t& bytes_counter, Cycle now) {
  bytes_counter += uint64_t{kSectorBytes} * count_bits(access.sectors);
  access.slice = number_;
  dram_queue_.push(access);
  if (dram_queue_.size() > 1) return;
  drain_to_dram(now);
  reminder_.wake_at(dram_retry_);
}

void L2Slice::drain_to_dram(Cycle now) {
  for (; !dram_queue_.empty(); dram_queue_.pop()) {
    DramAccess& access = dram_queue_.front();
    access.cycle = now;
    to_dram.send(access);
    if (access.taken_at != now) {
      dram_retry_ = access.taken_at;
      return;
    }
  }
  dram_retry_ = kNever;
}

void L2Slice::send_to_peer(Packet& packet, Cycle now) {
  packet.arrival = now + peer_latency_;
  to_peer.send(packet);
}

void L2Slice::finish_fill(uint64_t line, SectorMask sectors, Cycle now) {
  misses_.fill(line, sectors, [&](Packet& waiter) { respond(waiter, now); });
}

void L2Slice::respond(Packet& packet, Cycle now) {
  if (packet.slice != number_) {
    send_to_peer(packet, now);
    return;
  }
  responses_.push(now + latency_, &packet);
  if (responses_.size() == 1) reminder_.wake_at(now + latency_);
}

}  // namespace heddle::model
