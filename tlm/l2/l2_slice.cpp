#include "tlm/l2/l2_slice.h"

#include <algorithm>

#include "isa/exec/global_memory.h"
#include "tlm/core/clock_crossing.h"

namespace heddle::model {
namespace {

constexpr unsigned kMostInFlight = 512;    // Missed lines and packets passed on: more than any latency here needs.
constexpr unsigned kResponseBacklog = 16;  // Beyond those in the pipeline.

bool in_host_memory(uint64_t line) { return (line & line_of(isa::kSystemPhysicalBit)) != 0; }

}  // namespace

L2Slice::L2Slice(const sc_core::sc_module_name& name, const Site& site)
    : L2Unit(name),
      config_(site.config),
      instruments_(site.instruments),
      map_(site),
      number_(static_cast<uint16_t>(site.number)),
      caches_(config_.l2_bytes != 0),
      latency_(config_.l2_slice_latency),
      peer_latency_(config_.l2_far_latency / 2),
      burst_bytes_(config_.dram_burst_bytes),
      dirty_ways_(config_.l2_dirty_ways),
      port_(config_),
      peer_link_(kSectorBytes / config_.l2_far_rate),
      tags_(config_.l2_policy, site) {
  tags_.resize(config_.l2_bytes / kLineBytes / slices_of(config_), config_.l2_ways);
  requests.deliver_to<&L2Slice::receive_request>(this);
  copied.deliver_to<&L2Slice::receive_copied>(this);
  from_dram.deliver_to<&L2Slice::receive_fill>(this);
  from_peer.deliver_to<&L2Slice::receive_from_peer>(this);
  from_host.deliver_to<&L2Slice::receive_from_host>(this);
}

void L2Slice::reset() {
  flush();
  misses_ = {};
  strong_with_peer_ = {};
  for (DelayLine<Packet>* line : {&responses_, &peer_requests_, &peer_responses_, &host_responses_}) line->clear();
  fills_.clear();
  dram_queue_.clear();
  passed_on_ = 0;
  dram_retry_ = next_behind_ = kNever;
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
  expect(fill.cycle);
}

// What it displaces is taken to have been written back during the copy.
void L2Slice::receive_copied(CopiedLine& copied_line) {
  const CacheAccess access{copied_line.now, copied_line.line, AccessKind::kWrite, Packet::kCopyEngine};
  if (Tag* const tag = tags_.access(number_of(map_.home_of(access.line)), access).tag) tag->valid = kAllSectors;
}

void L2Slice::receive_from_peer(Packet& packet) {
  const Cycle arrival = packet.arrival;
  DelayLine<Packet>& line = packet.slice == number_ ? peer_responses_ : peer_requests_;
  line.push(arrival, std::move(packet));
  expect(arrival);
}

void L2Slice::receive_from_host(Packet& packet) {
  const Cycle arrival = packet.arrival;
  host_responses_.push(arrival, std::move(packet));
  expect(arrival);
}

inline void L2Slice::expect(Cycle cycle) {
  next_behind_ = std::min(next_behind_, cycle);
  wake_at(cycle);
}

[[gnu::flatten]] Cycle L2Slice::tick(Cycle now) {
  if (next_behind_ <= now) tick_behind(now);
  if (responses_.ready(now)) {
    Handoff handoff{.now = now, .packet = &responses_.front()};
    to_crossbar.send(handoff);
    if (handoff.taken()) responses_.pop();
  }
  return later(now + 1, earlier(responses_.next(), next_behind_));
}

inline void L2Slice::tick_behind(Cycle now) {
  while (fills_.ready(now)) {
    const DramAccess fill = fills_.pop();
    finish_fill(fill.line, fill.sectors, now);
  }
  take_returns(peer_responses_, now);
  take_returns(host_responses_, now);
  // The peer bounds its own requests. Holding them for any reason but DRAM could leave each slice waiting for the
  // other.
  if (peer_requests_.ready(now) && port_.free_at() <= now && dram_queue_.empty()) {
    peers_turn_ = false;
    Packet packet = peer_requests_.pop();
    serve(packet, now);
  }
  if (dram_retry_ <= now) drain_to_dram(now);

  const Cycle peer_request =
      later(later(peer_requests_.next(), port_.free_at()), dram_queue_.empty() ? 0 : dram_retry_);
  next_behind_ = earlier(earlier(fills_.next(), peer_responses_.next()),
                         earlier(host_responses_.next(), earlier(peer_request, dram_retry_)));
}

inline void L2Slice::take_returns(DelayLine<Packet>& returned, Cycle now) {
  while (returned.ready(now)) {
    Packet packet = returned.pop();
    if (packet.sm == kOwnFill) {
      finish_fill(packet.line, packet.sectors, now);
    } else {
      --passed_on_;
      if (packet.strong && !in_host_memory(packet.line) && --*strong_with_peer_.find(packet.line) == 0)
        strong_with_peer_.erase(packet.line);
      respond(packet, now);
    }
  }
}

[[gnu::noinline, gnu::flatten]] void L2Slice::serve(Packet& packet, Cycle now) {
  const Home home = map_.home_of(packet.line);
  port_.occupy(packet, home.slice == number_, now);
  const bool copy_serves =
      packet.kind == AccessKind::kRead && (!packet.strong || strong_with_peer_.find(packet.line) == nullptr);
  const bool on_host = in_host_memory(packet.line);
  if (home.slice != number_ && !copy_serves && !on_host) {
    if (Tag* const copy = packet.kind == AccessKind::kWrite ? look_up(packet, home, now).tag : nullptr)
      copy->update(packet.sectors, packet.words);
    ++passed_on_;
    if (packet.strong) ++strong_with_peer_[packet.line];
    send_to_peer(packet, now);
    return;
  }
  if (packet.strong) packet.strong->apply();
  if (on_host) {
    ++passed_on_;
    packet.arrival = now;
    to_host.send(packet);
  } else if (packet.kind == AccessKind::kWrite) {
    write(packet, home, now);
  } else {
    read(packet, home, now);
  }
}

void L2Slice::read(Packet& packet, const Home& home, Cycle now) {
  Tag uncached{};
  const Cache::Lookup lookup = look_up(packet, home, now);
  Tag* const kept = lookup.tag;
  Tag& tag = kept != nullptr ? *kept : uncached;
  const uint64_t line = packet.line;
  const uint8_t launch = packet.launch;
  const SectorMask in_flight = misses_.in_flight(line);
  const SectorMask absent = ~(tag.valid | in_flight) & kAllSectors;
  if (caches_) {
    counters(launch).l2_sectors += count_bits(packet.sectors);
    counters(launch).l2_hit_sectors += count_bits<SectorMask>(packet.sectors & ~absent);
  }

  SectorMask fetched = packet.sectors & absent;
  show(packet, fetched == 0, now);
  if (home.slice == number_) fetched = whole_bursts(fetched, burst_bytes_) & absent;
  tag.valid |= fetched | packet.sectors;
  if (packet.kind == AccessKind::kAtomic) {
    const bool was_clean = tag.dirty == 0;
    tag.dirty |= packet.sectors;
    if (kept == nullptr) {
      access_dram({.line = line, .launch = launch, .sectors = packet.sectors, .write = true}, home, now);
    } else if (was_clean) {
      limit_dirty_lines(lookup.set, launch, now);
    }
  }
  if ((packet.sectors & (fetched | in_flight)) == 0) {
    respond(packet, now);
    return;
  }

  misses_.add(line, fetched, std::move(packet));
  if (fetched == 0) return;
  if (home.slice == number_) {
    access_dram({.line = line, .launch = launch, .sectors = fetched, .fill = true}, home, now);
  } else {
    Packet fill{
        .line = line, .sm = kOwnFill, .slice = number_, .launch = launch, .sectors = fetched, .returns_data = true};
    send_to_peer(fill, now);
  }
}

void L2Slice::write(Packet& packet, const Home& home, Cycle now) {
  show(packet, false, now);
  const Cache::Lookup lookup = look_up(packet, home, now);
  if (caches_) counters(packet.launch).l2_sectors += count_bits(packet.sectors);
  if (lookup.tag != nullptr) {
    const bool was_clean = lookup.tag->dirty == 0;
    lookup.tag->write(packet.sectors, packet.words);
    counters(packet.launch).l2_hit_sectors += count_bits(packet.sectors);
    if (was_clean) limit_dirty_lines(lookup.set, packet.launch, now);
  } else {
    access_dram({.line = packet.line,
                 .launch = packet.launch,
                 .sectors = whole_bursts(packet.sectors, burst_bytes_),
                 .write = true},
                home, now);
  }
  respond(packet, now);
}

inline void L2Slice::limit_dirty_lines(std::span<Tag> set, uint8_t launch, Cycle now) {
  unsigned allowed = dirty_ways_;
  if (allowed >= set.size()) return;
  const auto surplus = std::ranges::find_if(set, [&](const Tag& tag) { return tag.dirty != 0 && allowed-- == 0; });
  if (surplus != set.end()) write_back(*surplus, launch, now);
}

inline void L2Slice::show(const Packet& packet, bool hit, Cycle now) const {
  if (instruments_->watching()) [[unlikely]] {
    instruments_->show({ClockCrossing(config_).to_shader(now), MemoryLevel::kL2, number_, packet.line, packet.sectors,
                        packet.kind, hit});
  }
}

/// A slice keeps its own lines and its peer's under one series of numbers.
inline uint64_t L2Slice::number_of(const Home& home) const {
  return map_.partitioned() ? home.line << 1 | (home.slice != number_ ? 1U : 0U) : home.line;
}

Cache::Lookup L2Slice::look_up(const Packet& packet, const Home& home, Cycle now) {
  if (!caches_) return {};
  Cache::Lookup lookup = tags_.access(number_of(home), {now, packet.line, packet.kind, packet.sm});
  if (lookup.victim.dirty != 0) write_back(lookup.victim, packet.launch, now);
  return lookup;
}

// It is charged to the launch that causes it. A sector that is only partly written is read first.
[[gnu::noinline]] void L2Slice::write_back(Tag& tag, uint8_t launch, Cycle now) {
  const uint64_t line = tag.line();
  const Home home = map_.home_of(line);
  const auto dirty = static_cast<SectorMask>(tag.dirty);
  if (const SectorMask partial = dirty & ~tag.valid; partial != 0)
    access_dram({.line = line, .launch = launch, .sectors = partial}, home, now);
  access_dram({.line = line, .launch = launch, .sectors = dirty, .write = true}, home, now);
  tag.valid |= dirty;
  tag.dirty = 0;
}

[[gnu::noinline]] void L2Slice::access_dram(DramAccess access, const Home& home, Cycle now) {
  Counters& counted = counters(access.launch);
  (access.write ? counted.dram_write_bytes : counted.dram_read_bytes) +=
      uint64_t{kSectorBytes} * count_bits(access.sectors);
  const unsigned chunk_shift = lowest(config_.interleave_bytes / kLineBytes);
  access.slice = static_cast<uint8_t>(number_ % config_.l2_slices_per_channel);
  const uint64_t chunk = (home.line >> chunk_shift) * config_.l2_slices_per_channel + access.slice;
  access.channel_line = chunk << chunk_shift | (home.line & low_bits(chunk_shift));
  dram_queue_.push(access);
  if (dram_queue_.size() > 1) return;
  drain_to_dram(now);
  expect(dram_retry_);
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
    if (instruments_->watching()) [[unlikely]] {
      instruments_->show({ClockCrossing(config_).to_shader(now), MemoryLevel::kDram,
                          number_ / config_.l2_slices_per_channel, access.line, access.sectors,
                          access.write ? AccessKind::kWrite : AccessKind::kRead});
    }
  }
  dram_retry_ = kNever;
}

void L2Slice::send_to_peer(Packet& packet, Cycle now) {
  const unsigned bytes = packet.slice == number_ ? packet.request_bytes() : packet.response_bytes();
  packet.arrival = std::max(now, peer_link_.free_at()) + peer_latency_;
  peer_link_.occupy(now, bytes / kSectorBytes);
  to_peer.send(packet);
}

void L2Slice::finish_fill(uint64_t line, SectorMask sectors, Cycle now) {
  misses_.fill(line, sectors, [&](Packet& waiter) { respond(waiter, now); });
}

void L2Slice::respond(Packet& packet, Cycle now) {
  if (packet.slice != number_) {
    send_to_peer(packet, now);
  } else if (packet.sm == Packet::kCopyEngine) [[unlikely]] {
    packet.arrival = now + latency_;
    to_copies.send(packet);
  } else {
    responses_.push(now + latency_, std::move(packet));
    if (responses_.size() == 1) wake_at(now + latency_);
  }
}

}  // namespace heddle::model
