#include "tlm/frontend/block_dispatcher.h"

#include <algorithm>
#include <tuple>

#include "tlm/core/failure.h"
#include "tlm/frontend/first_wave.h"
#include "tlm/frontend/sm_resources.h"

namespace heddle::model {
namespace {

Demand demand_of(const Launch& launch) {
  const BlockNeeds& needs = launch.needs;
  return {needs.warps, needs.registers, needs.shared_bytes, needs.block_slots, launch.record.shared_carveout_bytes};
}

}  // namespace

bool BlockDispatcher::Arriving::operator>(const Arriving& other) const {
  return std::tie(report.arrival, report.sm, sequence) >
         std::tie(other.report.arrival, other.report.sm, other.sequence);
}

BlockDispatcher::BlockDispatcher(const sc_core::sc_module_name& name, const Site& site, const UnitFactory& units,
                                 unsigned quantum)
    : sc_core::sc_module(name),
      to_sms("to_sms", site.config.sms),
      config_(site.config),
      instruments_(site.instruments),
      alarm_(config_, LinkEnd::kCentre, quantum),
      placer_(units.make<PlacementUnit, PlacementModel>("placer", {config_, 0, &clocked_, instruments_})),
      pace_(config_.dispatch_interval) {
  to_placer_.bind(placer_->request);
  releases_to_placer_.bind(placer_->release);
  placer_->response.bind(from_placer_);
  from_placer_.deliver_to<&BlockDispatcher::receive_placement>(this);
  from_sms.deliver_to<&BlockDispatcher::receive_report>(this);

  SC_METHOD(run);
  sensitive << alarm_.event();
  dont_initialize();
  SC_METHOD(announce);
  sensitive << announcement_due_;
  dont_initialize();
}

void BlockDispatcher::start(Launch& launch) {
  const Cycle now = alarm_.now();
  launch.record.start_cycle = now;
  KernelRun& started = *runs_.emplace_back(std::make_unique<KernelRun>(launch, config_));
  started.dispatch_from = first_dispatch(launch);
  launch.record.counters.launch_cycles = started.dispatch_from - now;
  alarm_.wake_at(started.dispatch_from);
}

Cycle BlockDispatcher::first_dispatch(const Launch& launch) const {
  return alarm_.now() + std::max<Cycle>(launch.overhead, least_notice(config_));
}

std::vector<Launch*> BlockDispatcher::abandon() {
  std::vector<Launch*> launches;
  for (const auto& unfinished : runs_) {
    unfinished->close(alarm_.now(), config_);
    launches.push_back(&unfinished->launch);
  }
  runs_.clear();
  while (endings_.size() != 0) {
    if (const Ending ending = endings_.pop(); ending.fault == nullptr) launches.push_back(ending.launch);
  }
  announcement_due_.cancel();
  stopped_ = false;
  reports_ = {};
  releases_.clear();
  placing_ = nullptr;
  full_ = nullptr;
  placer_->reset();
  alarm_.cancel();
  return launches;
}

void BlockDispatcher::receive_report(SmReport& report) {
  Demand freed = demand_of(report.run->launch);
  freed.warps = report.warps;
  freed.registers = report.registers;
  reports_.push({report, freed, reports_received_++});
  alarm_.wake_at(report.arrival);
}

void BlockDispatcher::run() {
  auto [now, end] = alarm_.woke();
  try {
    while (now < end && !stopped_) now = run_cycle(now);
  } catch (...) {
    end_at(now, {nullptr, &fault_.emplace(current_fault(*instruments_))});
    stopped_ = true;
  }
  if (!stopped_) alarm_.wake_at(now);
}

void BlockDispatcher::end_at(Cycle cycle, const Ending& ending) {
  endings_.push(cycle, ending);
  announcement_due_.notify(alarm_.until(endings_.next()));
}

void BlockDispatcher::announce() {
  while (endings_.ready(alarm_.now())) {
    Ending ending = endings_.pop();
    ended.send(ending);
  }
  if (endings_.size() != 0) announcement_due_.notify(alarm_.until(endings_.next()));
}

Cycle BlockDispatcher::run_cycle(Cycle now) {
  clocked_.begin_cycle(now);
  while (!reports_.empty() && reports_.top().report.arrival <= now) {
    const Arriving arriving = reports_.top();
    reports_.pop();
    if (arriving.report.kind == SmReport::Kind::kFault) {
      end_at(now, {&arriving.report.run->launch, arriving.report.fault});
      stopped_ = true;
      return kNever;
    }
    if (arriving.report.kind == SmReport::Kind::kSettled) {
      settle(arriving.report, now);
    } else {
      ++arriving.report.run->launch.finished_blocks;
      releases_.push({now, arriving.report.sm, arriving.demand});
    }
  }
  place_block(now);
  if (!releases_.empty() && !is_placing_first_wave()) {
    BlockRelease release = releases_.pop();
    release.now = last_release_ = now;
    releases_to_placer_.send(release);
    full_ = nullptr;
  }

  const Cycle next = std::min({clocked_.end_cycle(now), next_placement(now), releases_.empty() ? kNever : now,
                               reports_.empty() ? kNever : reports_.top().report.arrival});
  return std::max(next, now + 1);
}

void BlockDispatcher::settle(const SmReport& report, Cycle now) {
  KernelRun& settled = *report.run;
  settled.reported_blocks += report.blocks;
  if (settled.reported_blocks < settled.blocks) return;
  Launch& launch = settled.launch;
  settled.close(now, config_);
  std::set<uint64_t> pages;
  for (KernelRun::Share& share : settled.shares) pages.merge(share.missed_pages);
  learn(std::move(pages));
  std::erase_if(runs_, [&](const auto& other) { return other.get() == &settled; });
  end_at(now, {&launch, nullptr});
}

void BlockDispatcher::place_block(Cycle now) {
  if (placing_ != nullptr || pace_.free_at() > now) return;
  KernelRun* first = nullptr;
  for (const auto& candidate : runs_) {
    if (candidate->placed_blocks == candidate->blocks || candidate->dispatch_from > now) continue;
    if (first == nullptr || candidate->launch.priority < first->launch.priority) first = candidate.get();
  }
  if (first == nullptr || first == full_) return;
  placing_ = first;
  last_request_ = now;
  if (first->placed_blocks == 0) {
    first->known_pages = known_pages_;
    first->first_wave = plan_first_wave(*first);
  }
  to_placer_.send({now, demand_of(first->launch), first->next_block(), first->cluster_blocks});
}

std::vector<uint32_t> BlockDispatcher::plan_first_wave(const KernelRun& run) const {
  // A block may wait for an earlier one, so they leave their order only where all are sure of a place.
  const bool empty = std::ranges::all_of(runs_, [](const auto& other) { return other->placed_blocks == 0; });
  if (!empty || run.cluster_blocks > 1) return {};
  const uint64_t places = uint64_t{config_.sms} * run.launch.record.blocks_per_sm;
  const auto blocks = static_cast<uint32_t>(std::min(run.blocks, places));
  if (config_.placement_seed != 0) return shuffle_first_wave(config_.placement_seed, blocks);
  if (config_.dispatch_groups.size() < 2 || config_.placement_policy != "most_room") return {};
  return order_first_wave(config_, blocks);
}

bool BlockDispatcher::is_placing_first_wave() const {
  return full_ == nullptr &&
         std::ranges::any_of(runs_, [](const auto& run) { return run->placed_blocks < run->first_wave.size(); });
}

void BlockDispatcher::receive_placement(PlacementResponse& placement) {
  KernelRun* const placed = std::exchange(placing_, nullptr);
  if (!placement.sm) {
    if (last_release_ < last_request_ && !placement.declined) full_ = placed;
    return;
  }
  full_ = nullptr;
  const unsigned blocks = placed->cluster_blocks;
  const isa::Grid& grid = *placed->launch.grid;
  pace_.occupy(last_request_, blocks > 1 ? blocks + 1 : 1);
  ClusterPlace cluster{grid.shape().grid_id, placed->next_block() / blocks, placement.cluster};
  cluster.sms[0] = static_cast<uint16_t>(*placement.sm);
  for (unsigned rank = 0; rank < blocks; ++rank) {
    const uint64_t index = blocks > 1 ? grid.block_of(cluster.number, rank) : cluster.number;
    to_sms[cluster.sms[rank]].send({placement.at + link_cycles(config_), placed, index, cluster});
  }
  placed->placed_blocks += blocks;
}

Cycle BlockDispatcher::next_placement(Cycle now) const {
  Cycle next = kNever;
  for (const auto& candidate : runs_) {
    // While the first launch finds no room, only one that has yet to join can change that.
    const bool behind = full_ != nullptr && candidate->dispatch_from <= now;
    if (candidate->placed_blocks < candidate->blocks && !behind) next = std::min(next, candidate->dispatch_from);
  }
  return std::max(next, pace_.free_at());
}

}  // namespace heddle::model
