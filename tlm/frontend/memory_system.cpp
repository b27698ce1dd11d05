#include "tlm/frontend/memory_system.h"

#include <algorithm>
#include <string>

#include "tlm/core/failure.h"
#include "tlm/dram/dram_channel.h"
#include "tlm/frontend/sm_runner.h"
#include "tlm/l2/l2_slice.h"

namespace heddle::model {
namespace {

// With fewer, the units stay in the host's caches anyway, and are quicker in step.
constexpr unsigned kFewestSlices = 32;
// In cycles. Where queues keep filling up, rounds are shorter than the first, and the stages back off for the second.
constexpr unsigned kShortestRound = 8;
constexpr unsigned kBackoff = 512;
// Either way the stages still pay if each cycle has work for so many threads, at about this much for each request.
constexpr unsigned kWidthForShortRounds = 4;
constexpr HostThreads::Time kRequestTime = std::chrono::nanoseconds(400);

}  // namespace

MemorySystem::MemorySystem(const sc_core::sc_module_name& name, const Site& site, const UnitFactory& units,
                           HostThreads& threads, bool has_foreign_parts)
    : sc_core::sc_module(name),
      site_{site.config, 0, &clocked_, site.instruments},
      first_slice_(Crossbar::ports(site.config) + slices_of(site.config)),
      first_response_port_(first_slice_ + slices_of(site.config) + site.config.dram_channels),
      clocks_(site.config),
      has_foreign_parts_(has_foreign_parts),
      threads_(threads),
      forwarding_(threads),
      serving_(threads),
      returning_(threads),
      agenda_(first_response_port_ + Crossbar::ports(site.config), reach()),
      crossbar_("crossbar", site_, units),
      host_link_("host_link", site.config, slices_of(site.config)),
      copies_("copies", site_) {
  const Config& config = site.config;
  for (unsigned i = 0; i < slices_of(config); ++i) {
    ticked_.push_back(
        slices_.emplace_back(units.make<L2Unit, L2Slice>(("l2_" + std::to_string(i)).c_str(), site_.at(i))).get());
  }
  for (unsigned i = 0; i < config.dram_channels; ++i) {
    ticked_.push_back(
        channels_.emplace_back(units.make<DramUnit, DramChannel>(("dram_" + std::to_string(i)).c_str(), site_.at(i)))
            .get());
  }
  attach_units();
  stages_.emplace(crossbar_, ticked_, reach());

  const AddressMap map(site_);
  for (unsigned i = 0; i < slices_.size(); ++i) {
    L2Unit& slice = *slices_[i];
    DramUnit& channel = *channels_[i / config.l2_slices_per_channel];
    crossbar_.to_slices[i].bind(slice.requests);
    slice.to_crossbar.bind(crossbar_.from_slices);
    copies_.to_slices[i].bind(slice.requests);
    copies_.copied[i].bind(slice.copied);
    slice.to_copies.bind(copies_.from_slices);
    slice.to_dram.bind(channel.from_slices);
    channel.to_slices[i % config.l2_slices_per_channel].bind(slice.from_dram);
    join_peers(i, map.peer_of(i));
    slice.to_host.bind(host_link_.from_slices);
    host_link_.to_slices[i].bind(slice.from_host);
  }
  from_sms.deliver_to<&Crossbar::receive_request>(&crossbar_);

  alarm_.emplace(config, LinkEnd::kCentre, keeps_step() ? 1 : config.quantum);
  SC_METHOD(run);
  sensitive << alarm_->event();
  dont_initialize();
}

void MemorySystem::join_peers(unsigned slice, unsigned peer) {
  if (crossbar_.shard_of(slice) == crossbar_.shard_of(peer))
    return slices_[slice]->to_peer.bind(slices_[peer]->from_peer);
  PeerLink& link = peer_links_.emplace_back("peer_link_" + std::to_string(slice), in_stages_);
  slices_[slice]->to_peer.bind(link.in);
  link.out.bind(slices_[peer]->from_peer);
  longest_round_ = L2Slice::peer_latency(site_.config);
}

bool MemorySystem::keeps_step() const { return std::ranges::any_of(channels_, &DramUnit::keeps_step); }

unsigned MemorySystem::reach() const {
  const Config& config = site_.config;
  return clocks_.to_l2(config.quantum + l1_lookup_cycles(config) + link_credits(config) + kLineBytes) +
         config.link_latency + 1;
}

void MemorySystem::attach_units() {
  in_stages_ = false;
  crossbar_.attach(agenda_, first_response_port_);
  for (unsigned i = 0; i < ticked_.size(); ++i) ticked_[i]->attach({agenda_, first_slice_ + i});
}

// In step, it has not run ahead by the half of a quantum that the others otherwise count on.
unsigned MemorySystem::quantum() const {
  return keeps_step() ? std::min(site_.config.quantum, link_cycles(site_.config)) : site_.config.quantum;
}

void MemorySystem::follow(const ClockDip& dip) {
  clocks_ = ClockCrossing(site_.config, dip);
  crossbar_.follow(dip);
  alarm_->follow(dip);
}

void MemorySystem::reset() {
  alarm_->cancel();
  agenda_.clear();
  next_ = kNever;
  attach_units();
  news_.clear();
  crossbar_.reset();
  copies_.reset();
  for (PeerLink& link : peer_links_) link.clear();
  for (MemoryUnit* unit : ticked_) unit->reset();
}

void MemorySystem::move_counters(unsigned launch, Counters& sum) {
  for (MemoryUnit* unit : ticked_) unit->move_counters(launch, sum);
  host_link_.move_counters(launch, sum);
}

unsigned MemorySystem::open_post() {
  // An agenda that has slept is brought up to date.
  const Cycle now = std::min(next_, clocks_.to_l2(alarm_->now()));
  in_stages_ ? stages_->skip_to(now) : agenda_.skip_to(now);
  return in_stages_ ? crossbar_.clusters() : 1;
}

Cycle MemorySystem::next_with_work() const {
  return earlier(in_stages_ ? stages_->next() : agenda_.next(), earlier(news_.next(), copies_.next_cycle()));
}

void MemorySystem::announce(News news) {
  const Cycle arrival = clocks_.to_l2(alarm_->now() + least_notice(site_.config));
  if (const auto* job = std::get_if<CopyJob>(&news)) job_heard_at_[job->path] = arrival;
  news_.push(arrival, std::move(news));
  wake_at(arrival);
}

bool MemorySystem::copy_done(unsigned path) const {
  // It has run at least the cycles before this one, and knows of what ends in them.
  const Cycle now = clocks_.to_l2(alarm_->now());
  return job_heard_at_[path] < now && copies_.done_at(path) < now;
}

void MemorySystem::wake_at(Cycle cycle) {
  if (cycle >= next_) return;
  next_ = cycle;
  alarm_->wake_at(clocks_.shader_cycle_at(cycle));
}

void MemorySystem::run() {
  const Cycle end = clocks_.to_l2(alarm_->woke().end);
  const Cycle now = std::exchange(next_, kNever);
  try {
    wake_at(now >= end ? now : suits_stages(now, end) ? run_in_stages(now, end) : run_in_step(now, end));
    runner_->wake_for_mail();
  } catch (...) {
    faults.send(current_fault(*site_.instruments));
  }
}

bool MemorySystem::suits_stages(Cycle now, Cycle end) {
  if (has_foreign_parts_ || longest_round_ < kShortestRound) return false;
  const Crossbar::Load load = crossbar_.load();
  const unsigned requests = load.taken - std::exchange(requests_taken_, load.taken);
  if (load.for_host != 0 || news_.next() < end || !copies_.is_idle_until(end)) return false;
  // A slice and its peer touch the same data for a strong access, and merge each other's bulk reads.
  if (!peer_links_.empty() && load.strong + load.bulk != 0) return false;
  if (now >= crowded_until_ && slices_.size() >= kFewestSlices) return in_stages_ || load.requests >= slices_.size();
  return runner_->may_use_threads() &&
         threads_.width_for(kRequestTime * requests / (end - now)) >= kWidthForShortRounds;
}

Cycle MemorySystem::run_in_stages(Cycle now, Cycle end) {
  if (!std::exchange(in_stages_, true)) stages_->take_over(now);
  const bool may_share = runner_->may_use_threads();
  unsigned rounds = 0;
  for (Cycle level = now; level < end; level = stages_->finish_serving(), ++rounds) {
    forwarding_.run_each(crossbar_.clusters(), may_share, [&](unsigned cluster) {
      stages_->return_responses(cluster, level);  // Of the round before.
      stages_->forward_requests(cluster, level, std::min(end, level + longest_round_));
    });
    const Cycle forwarded = stages_->finish_forwarding();
    serving_.run_each(stages_->shards(), may_share, [&](unsigned shard) { stages_->serve(shard, level, forwarded); });
    if (peer_links_.empty()) continue;
    for (PeerLink& link : peer_links_) link.send_all();
    stages_->note_arrivals();
  }
  returning_.run_each(crossbar_.clusters(), may_share,
                      [&](unsigned cluster) { stages_->return_responses(cluster, end); });
  if (rounds * kShortestRound > alarm_->quantum()) crowded_until_ = end + kBackoff;
  return next_with_work();
}

Cycle MemorySystem::run_in_step(Cycle now, Cycle end) {
  if (in_stages_) {
    attach_units();
    agenda_.wake_all(first_response_port_ + Crossbar::ports(site_.config), now);
  }
  while (now < end) {
    if (std::min(news_.next(), copies_.next_cycle()) <= now) [[unlikely]] {
      take_news(now);
    }
    clocked_.begin_cycle(now);
    crossbar_.preview(now, [&](unsigned slice, const Packet& request) { slices_[slice]->prefetch_for(request); });
    agenda_.run(now, [&](unsigned unit) { return tick(unit, now); });
    const Cycle clocked = clocked_.end_cycle(now);
    now = earlier(next_with_work(), clocked);
  }
  if (crossbar_.has_blocked()) crowded_until_ = end + kBackoff;
  return now;
}

[[gnu::noinline]] void MemorySystem::take_news(Cycle now) {
  agenda_.skip_to(now);
  while (news_.ready(now)) {
    auto news = news_.pop();
    if (auto* job = std::get_if<CopyJob>(&news)) {
      const ClockCrossing full(site_.config);  // The copy engines' clock has no dips.
      job->first = std::max(full.to_l2(job->first), now);
      job->last = std::max(full.to_l2(job->last), job->first);
      copies_.start(*job, now);
      continue;
    }
    if (const auto* touches = std::get_if<std::vector<Touch>>(&news)) {
      copies_.leave(*touches, now);
      continue;
    }
    const Occupation occupation = std::get<Occupation>(news);
    for (const auto& slice : slices_) {
      if (occupation.flushes) slice->flush();
    }
    copies_.set_busy(occupation.busy, occupation.flushes, now);
  }
  if (copies_.next_cycle() <= now) copies_.tick(now);
}

inline Cycle MemorySystem::tick(unsigned unit, Cycle now) {
  if (unit < first_slice_ || unit >= first_response_port_) return crossbar_.tick(unit, now);
  return ticked_[unit - first_slice_]->tick(now);
}

}  // namespace heddle::model
