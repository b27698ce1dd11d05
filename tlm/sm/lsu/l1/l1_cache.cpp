#include "tlm/sm/lsu/l1/l1_cache.h"

#include <algorithm>

#include "configs/derived.h"
#include "tlm/sm/kernel_run.h"
#include "tlm/sm/lsu/memory_op.h"

namespace heddle::model {
namespace {

uint8_t words_in_each(unsigned sectors, unsigned bytes) {
  return static_cast<uint8_t>(std::min(divide_up(bytes, 4 * sectors), kSectorWords));
}

}  // namespace

L1Cache::L1Cache(const sc_core::sc_module_name& name, const Site& site)
    : L1Unit(name),
      config_(site.config),
      sm_(static_cast<uint16_t>(site.number)),
      hit_latency_(l1_hit_latency(config_)),
      fill_cycles_(fill_cycles(config_)),
      staged_(config_.staged),
      tags_(config_.l1_policy, site),
      tlb_(config_),
      writes_(config_),
      log_(site.instruments->port_log) {
  starts.deliver_to<&L1Cache::receive_start>(this);
  invalidations.deliver_to<&L1Cache::receive_invalidation>(this);
  requests.deliver_to<&L1Cache::receive_request>(this);
  bulk_lines.deliver_to<&L1Cache::receive_bulk>(this);
  from_crossbar.deliver_to<&L1Cache::receive_response>(this);
  credits.deliver_to<&L1Cache::receive_credit>(this);
  L1Cache::reset();
}

void L1Cache::receive_start(L1Start& start) {
  if (start.bytes) {
    present_ = *start.bytes != 0;
    tags_.resize(*start.bytes / kLineBytes, config_.l1_ways);
  }
  tags_.clear();
  invalidations_due_.clear();
  region_ = {};
  if (start.known_pages) tlb_.learn(start.known_pages);
}

void L1Cache::reset() {
  refused_ = false;
  credits_ = static_cast<int>(link_credits(config_));
  reads_in_flight_ = 0;
  responses_.clear();
  lent_credits_.clear();
  returned_credits_.clear();
  misses_ = {};
  outstanding_.clear();
  free_tags_.clear();
  writes_.clear();
  joined_.clear();
  present_fills_ = {};
  next_cycle_ = kNever;
}

void L1Cache::receive_invalidation(L1Invalidation& invalidation) {
  if (staged_) return invalidations_due_.push(invalidation.from);
  tags_.drop_below(line_of(kLocalBase));
}

void L1Cache::receive_response(Packet& packet) {
  const Cycle arrival = packet.arrival + (staged_ ? 1 : 0);
  next_cycle_ = std::min(next_cycle_, arrival);
  prefetch(&outstanding_[packet.tag]);
  if (present_ && packet.kind == AccessKind::kRead) tags_.prefetch_set(packet.line);
  responses_.push(arrival, std::move(packet));
}

void L1Cache::receive_credit(LinkCredit& credit) {
  returned_credits_.push(credit.arrival, lent_credits_.pop());
  if (refused_ || (credits_ <= 0 && !writes_.empty())) find_next_cycle();
}

inline void L1Cache::take_response(Cycle now) {
  const Packet packet = responses_.pop();
  if (responses_.size() != 0) {
    prefetch(outstanding_[responses_[0].tag].op);
    misses_.prefetch_place(responses_[0].line);
  }
  const Outstanding sent = outstanding_[packet.tag];
  free_tags_.push_back(packet.tag);
  if (packet.returns_data && !sent.into_shared) --reads_in_flight_;
  if (sent.op != nullptr) {
    done.send({now, sent.op, now + fill_cycles_, packet.strong.get()});
  } else if (sent.bulk_copy != 0) {
    bulk_done.send({now, sent.bulk_copy});
  }
  if (!sent.fills) return;
  if (!staged_) [[likely]] {
    if (Tag* const tag = tags_.find(packet.line, packet.line)) tag->marked &= ~packet.sectors;
    misses_.fill(packet.line, packet.sectors, [&](const Waiter& waiter) {
      done.send({now, waiter.op, now + fill_cycles_});
    });
    return;
  }
  const Fill fill = fills_[packet.tag];
  if (const uint64_t* const present = present_fills_.find(packet.line); present != nullptr && *present == fill.key) {
    Tag* const tag = tags_.find(fill.number, packet.line);
    if (tag != nullptr) tag->marked &= ~packet.sectors;
    if (tag == nullptr || tag->marked == 0) present_fills_.erase(packet.line);
  }
  misses_.fill(fill.key, packet.sectors, [&](const Waiter& waiter) { joined_.push(waiter.op); });
}

[[gnu::flatten]] void L1Cache::tick(Cycle now) {
  present_cycle_ = now;
  while (port_free_at_ <= now && (responses_.ready(now) || !joined_.empty())) {
    if (joined_.empty()) [[likely]] {
      if (staged_ && log_ != nullptr) log_->insert({now - 1, PortUse::Port::kResponse});
      take_response(now);
    } else {
      --reads_in_flight_;
      done.send({now, joined_.pop(), now + fill_cycles_});
    }
    if (staged_) port_free_at_ = now + kResponseCycles;
  }
  drain_writes(now);
  if (refused_ && has_room(now)) {
    refused_ = false;
    ready.send({now});
  }
  find_next_cycle();
}

void L1Cache::find_next_cycle() {
  // A line may be overdue by the time that those before it have been taken out to be joined.
  const Cycle write =
      std::max({present_cycle_ + 1, writes_.next_due(link_free_at_), credits_ > 0 ? 0 : returned_credits_.next()});
  next_cycle_ = std::min({std::max(port_free_at_, joined_.empty() ? responses_.next() : 0), write,
                          refused_ ? returned_credits_.next() : kNever});
}

bool L1Cache::has_credit(Cycle now) {
  while (returned_credits_.ready(now)) credits_ += static_cast<int>(returned_credits_.pop());
  return credits_ > 0;
}

bool L1Cache::has_room(Cycle now) { return has_credit(now) && reads_in_flight_ < config_.l1_misses; }

[[gnu::flatten]] void L1Cache::receive_request(LineRequest& request) {
  present_cycle_ = request.now;
  for (; !invalidations_due_.empty() && invalidations_due_.front() <= request.now; invalidations_due_.pop())
    tags_.drop_below(line_of(kLocalBase));
  request.taken = has_room(request.now);
  refused_ = !request.taken;
  if (request.taken) request.cached ? load(request) : pass_on(request);
  if (refused_ || !writes_.empty()) find_next_cycle();
}

void L1Cache::receive_bulk(BulkLine& line) {
  if (!has_credit(line.now)) return;
  KernelRun::Share& share = line.run->shares[sm_];
  LineRequest request{.now = line.now,
                      .counters = &share.counters,
                      .line = line.line,
                      .launch = line.run->launch.slot,
                      .sectors = line.sectors,
                      .kind = line.kind,
                      .returns_data = line.returns_data,
                      .into_shared = true};
  Packet packet = packet_for(request, nullptr);
  if (request.translation_cycles != 0) share.missed_pages.insert(request.page);
  outstanding_[packet.tag].bulk_copy = line.copy;
  packet.bulk = true;
  if (line.kind != AccessKind::kRead) packet.words = words_in_each(count_bits(line.sectors), line.bytes);
  if (line.kind == AccessKind::kAtomic) {
    packet.operations = static_cast<uint8_t>(count_bits(line.sectors));
    packet.strong =
        std::make_unique<StrongAccess>(StrongAccess{line.instruction});  // For its type: the data has moved.
  }
  send(std::move(packet), line.now);
  line.left_at = link_free_at_;
  // It may have taken in the credit that a refused request was to be woken by.
  if (refused_ || !writes_.empty()) next_cycle_ = std::min(next_cycle_, line.now + 1);
}

[[gnu::noinline, gnu::flatten]] void L1Cache::pass_on(LineRequest& request) {
  if (request.kind == AccessKind::kWrite) {
    store(request);
    if (request.last) writes_.start_waiting(request.now);
    return;
  }
  if (present_ && config_.l1_write_through) request.counters->l1_sectors += count_bits(request.sectors);
  if (staged_ && request.kind == AccessKind::kAtomic) drop(request);
  push_out_write(request);
  Packet packet = packet_for(request, request.op);
  if (request.kind == AccessKind::kAtomic) {
    packet.operations = request.operations;
    packet.words = words_in_each(request.operations, request.bytes);
  } else if (request.half_sectors) {
    packet.words = kSectorWords / 2;
  }
  send(std::move(packet), request.now);
}

void L1Cache::load(LineRequest& request) {
  Tag bypassing{};
  Tag* const kept = tag_for(request);
  Tag& tag = kept != nullptr ? *kept : bypassing;
  const SectorMask in_flight = tag.marked;
  const SectorMask fetched = request.sectors & ~(tag.valid | in_flight);
  tag.valid |= request.sectors;

  request.hit = fetched == 0;
  request.counters->l1_sectors += count_bits(request.sectors);
  request.counters->l1_hit_sectors += count_bits<SectorMask>(request.sectors & ~fetched);
  if ((request.sectors & (fetched | in_flight)) == 0) {
    request.done_at = request.now + hit_latency_;
    return;
  }

  request.waits = true;
  tag.marked |= fetched;
  uint64_t key = request.line;
  if (staged_ && kept != nullptr)
    key = in_flight != 0 ? present_fills_[request.line] : present_fills_[request.line] = ++next_key_;
  // A load that needs nothing but its own packet waits in that.
  const bool joins = (request.sectors & in_flight) != 0;
  if (joins) {
    const auto wanted = static_cast<SectorMask>(request.sectors & tag.marked);
    misses_.add(key, wanted, {request.op, wanted});
    reads_in_flight_ += staged_ ? 1 : 0;
    ++request.parts;
    if (fetched == 0) return;
  }
  push_out_write(request);
  Packet packet = packet_for(request, joins ? nullptr : request.op, kept != nullptr);
  packet.sectors = fetched;
  packet.returns_data = true;
  if (staged_) {
    fills_.resize(outstanding_.size());
    fills_[packet.tag] = {key, number_of(request)};
  }
  send(std::move(packet), request.now);
}

uint64_t L1Cache::number_of(const LineRequest& request) {
  if (!staged_) [[likely]]
    return request.line;
  const uint64_t physical = request.line * kLineBytes;
  if (request.local) {
    const uint64_t word = (physical - local_base(config_, sm_, request.warp)) / kLineBytes;
    return bit(kLocalBit) | uint64_t{request.warp} << kLocalWordBits | word;
  }
  if (physical >= region_.physical + region_.bytes || physical + kLineBytes <= region_.physical) {
    const isa::Region* const found = request.op->run->launch.grid->device().memory.region_at(physical, kLineBytes);
    if (found == nullptr) return request.line;  // A prefetch.
    region_ = *found;
  }
  return line_of(physical - region_.physical + region_.address);
}

void L1Cache::drop(const LineRequest& request) {
  Tag* const tag = present_ ? tags_.find(number_of(request), request.line) : nullptr;
  if (tag == nullptr) return;
  tag->valid = 0;
  if (staged_) tag->marked = 0;
}

bool L1Cache::store_whole_lines(LineRequest& request) {
  const Tag* const found = tags_.find(number_of(request), request.line);
  const bool is_there = found != nullptr && found->valid == kAllSectors && found->marked == 0;
  request.counters->l1_sectors += count_bits(request.sectors);
  request.counters->l1_hit_sectors += is_there ? count_bits(request.sectors) : 0;
  Tag* const tag = is_there || request.bytes == kLineBytes ? tag_for(request) : nullptr;
  if (tag == nullptr) return false;
  tag->valid = tag->dirty = kAllSectors;
  tag->marked = 0;
  return true;
}

void L1Cache::store(LineRequest& request) {
  const uint8_t words = words_in_each(count_bits(request.sectors), request.bytes);
  const bool write_back = request.local && !config_.l1_write_through;
  if (present_ && write_back && staged_) {
    if (store_whole_lines(request)) return;
    drop(request);
  } else if (present_ && (write_back || config_.l1_write_through)) {
    request.counters->l1_sectors += count_bits(request.sectors);
    if (Tag* const tag = tag_for(request)) {
      request.counters->l1_hit_sectors += count_bits<SectorMask>(request.sectors & (tag->valid | tag->dirty));
      // L1 knows which bytes it holds, and a thread reads only what it has written of its local memory.
      tag->write(request.sectors, request.local && !write_back ? kSectorWords : words);
      request.done_at = request.now + 1;
      if (write_back) return;
    }
  } else {
    drop(request);
  }
  Packet packet = packet_for(request, request.op);
  packet.words = words;
  if (writes_.exists() && request.bytes < kLineBytes && !packet.strong) {
    buffer(std::move(packet), request);
  } else {
    send(std::move(packet), request.now);
  }
}

void L1Cache::buffer(Packet packet, const LineRequest& request) {
  unsigned bytes = request.bytes;
  if (const std::optional<WriteBuffer::Entry> earlier = writes_.take(packet.line)) {
    const Packet& replaced = earlier->packet;
    const bool repeats = request.one_address && earlier->one_address && packet.sectors == replaced.sectors;
    packet.sectors |= replaced.sectors;
    bytes = std::min(earlier->bytes + (repeats ? 0 : bytes), kLineBytes);
    free_tags_.push_back(replaced.tag);
    done.send({request.now, outstanding_[replaced.tag].op, request.now + 1});
  } else if (writes_.full()) {
    send_write(writes_.pop(), request.now);
  }
  writes_.push({std::move(packet), bytes, request.one_address});
}

void L1Cache::drain_writes(Cycle now) {
  if (writes_.next_due(link_free_at_) <= now && has_credit(now)) send_write(writes_.pop(), now);
}

void L1Cache::push_out_write(const LineRequest& request) {
  if (writes_.empty()) return;
  if (std::optional<WriteBuffer::Entry> write = writes_.take(request.line)) send_write(std::move(*write), request.now);
}

void L1Cache::send_write(WriteBuffer::Entry write, Cycle now) {
  write.packet.words = words_in_each(count_bits(write.packet.sectors), write.bytes);
  send(std::move(write.packet), now);
}

Tag* L1Cache::tag_for(LineRequest& request) {
  const Cache::Lookup lookup =
      tags_.access(number_of(request), {request.now, request.line, request.kind, sm_, request.warp, request.pc});
  if (lookup.victim.line_plus_one != 0) request.evicted = lookup.victim.line();
  if (lookup.victim.dirty != 0 && !config_.l1_write_through) evict(lookup.victim, request);
  return lookup.tag;
}

// The instruction that evicts the line also waits for its acknowledgement, so that its launch cannot end before.
[[gnu::noinline]] void L1Cache::evict(const Tag& victim, LineRequest& cause) {
  LineRequest request{.now = cause.now,
                      .counters = cause.counters,
                      .line = victim.line(),
                      .launch = cause.launch,
                      .sectors = static_cast<SectorMask>(victim.dirty),
                      .kind = AccessKind::kWrite};
  Packet packet = packet_for(request, cause.op);
  packet.words = kSectorWords;
  cause.parts += request.parts;
  if (request.translation_cycles != 0) cause.op->run->shares[sm_].missed_pages.insert(request.page);
  send(std::move(packet), request.now);
}

Packet L1Cache::packet_for(LineRequest& request, MemoryOp* op, bool fills) {
  translate(request);
  if (free_tags_.empty()) [[unlikely]] {
    free_tags_.push_back(static_cast<uint32_t>(outstanding_.size()));
    outstanding_.emplace_back();
  }
  const uint32_t tag = free_tags_.back();
  free_tags_.pop_back();
  outstanding_[tag] = {op, request.counters, fills, request.into_shared};
  request.parts += op != nullptr ? 1 : 0;
  return {.line = request.line,
          .strong = std::move(request.strong),
          .tag = tag,
          .sm = sm_,
          .launch = request.launch,
          .kind = request.kind,
          .sectors = request.sectors,
          .returns_data = request.returns_data};
}

void L1Cache::translate(LineRequest& request) {
  // Warps are far apart in local memory only here: on a GPU, a few pages hold all of an SM's.
  request.page = tlb_.page_of(std::min(request.line, line_of(kLocalBase)));
  const unsigned cycles = tlb_.translate(request.page, *request.counters);
  request.translation_cycles += cycles;
  link_free_at_ = std::max(link_free_at_, request.now + cycles);
}

void L1Cache::send(Packet packet, Cycle now) {
  const unsigned link_flits = flits_for(packet.request_bytes(), config_.l1_link_width) + packet.mask_flits();
  const Cycle leaves = std::max(link_free_at_, now);
  packet.flits = flits_for(packet.request_bytes(), config_.request_width);
  packet.arrival = leaves + l1_lookup_cycles(config_);
  link_free_at_ = leaves + link_flits;
  credits_ -= static_cast<int>(link_flits);
  lent_credits_.push(link_flits);
  if (packet.kind == AccessKind::kWrite) ++outstanding_[packet.tag].counters->l2_write_requests;
  if (packet.returns_data && !outstanding_[packet.tag].into_shared) ++reads_in_flight_;
  to_crossbar.send(packet);
}

}  // namespace heddle::model
