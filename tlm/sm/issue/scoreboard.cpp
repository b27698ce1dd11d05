#include "tlm/sm/issue/scoreboard.h"

#include <span>
#include <utility>

namespace heddle::model {

void Scoreboard::clear(unsigned warp, unsigned entries) {
  if (entries > stride_) {
    HotVector<Stamp> wider(size_t{warps_} * entries, stamps_.get_allocator());
    for (size_t other = 0; other < warps_; ++other) {
      std::copy_n(stamps_.data() + other * stride_, stride_, &wider[other * entries]);
    }
    stamps_ = std::move(wider);
    stride_ = entries;
  }
  std::fill_n(&stamps_[size_t{warp} * stride_], stride_, 0);
}

[[gnu::noinline]] Scoreboard::Stamp Scoreboard::latest_of_all(const Stamp* stamps, const InstructionTiming& timing) {
  Stamp latest = 0;
  const auto visit = [&](EntryRun run) {
    for (unsigned i = 0; i < run.count; ++i) latest = std::max(latest, stamps[run.first + i]);
  };
  std::ranges::for_each(timing.reads, visit);
  std::ranges::for_each(timing.writes, visit);
  return latest;
}

[[gnu::noinline]] Cycle Scoreboard::drained_at(unsigned warp) const {
  Stamp latest = 0;
  for (const Stamp stamp : std::span(of(warp), stride_)) latest = std::max(latest, stamp);
  return decode(latest).at;
}

[[gnu::noinline]] void Scoreboard::fill_all(Stamp* stamps, const InstructionTiming& timing, Stamp stamp) {
  for (const EntryRun run : std::span(timing.writes).first(timing.results)) {
    std::fill_n(stamps + run.first, run.count, stamp);
    stamps[run.first] |= kFirstOfRun;
  }
}

Scoreboard::Pending Scoreboard::pending(unsigned warp, Cycle now) const {
  const auto written = static_cast<Stamp>(std::min(now + 1 - epoch_, kEpochCycles) << kCycleShift);
  Pending found;
  std::array<Stamp, 2> soonest{kUnannounced, kUnannounced};
  for (const Stamp stamp : std::span(of(warp), stride_)) {
    if (stamp < written || (stamp & kFirstOfRun) == 0) continue;
    ++found.runs;
    soonest = {std::min(soonest[0], stamp), std::clamp(stamp, soonest[0], soonest[1])};
  }
  found.soonest = {decode(soonest[0]), decode(soonest[1])};
  return found;
}

[[gnu::noinline]] void Scoreboard::release_in_new_epoch(unsigned warp, const InstructionTiming& timing, Cycle now,
                                                        Cycle at) {
  const Cycle shift = (now - epoch_) << kCycleShift;
  for (Stamp& stamp : stamps_) {
    if (stamp < kUnannounced) stamp = stamp > shift ? static_cast<Stamp>(stamp - shift) : 0;
  }
  epoch_ = now;
  fill(warp, timing, stamp_for(timing, at));
}

}  // namespace heddle::model
