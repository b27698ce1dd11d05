#include "tlm/sm/fetch/decoded_cache.h"

#include <algorithm>

namespace heddle::model {

DecodedCache::DecodedCache(const sc_core::sc_module_name& name, const Site& site)
    : FetchUnit(name),
      sm_(site.number),
      lines_ahead_(CodeSource::lines_ahead(site.config)),
      log_(site.instruments->port_log),
      source_(site.config, site.number),
      places_(CodeSource::lines_in(site.config, site.config.instruction_cache_bytes)),
      demands_(site.config.schedulers) {
  residences.deliver_to<&DecodedCache::receive_residence>(this);
  fetches.deliver_to<&DecodedCache::receive_fetch>(this);
}

void DecodedCache::reset() {
  std::ranges::fill(demands_, Want{});
  stream_ = {};
  resident_lines_ = resident_launches_ = 0;
}

void DecodedCache::receive_residence(CodeResidence& residence) {
  KernelRun& run = *residence.run;
  const uint32_t lines = CodeSource::last_line(run) + 1;
  if (!residence.resident) {
    fill_until(residence.now + 1);
    resident_lines_ -= lines;
    if (--resident_launches_ != 0 && stream_.run == &run) stream_ = {};
    return;
  }
  const bool is_new = run.shares[sm_].first_code_line == 0;
  if (is_new) source_.admit(run);
  if (resident_launches_ == 0) {
    // The first warp's indices are counted a thread a cycle, and each other's take a cycle for each axis.
    const Cycle indexed = residence.now + isa::kWarpSize - 1 + Cycle{3} * run.launch.grid->warps_per_block();
    idle_at_ = is_new ? indexed : std::max(idle_at_, residence.now + 1);
    if (is_new || stream_.run != &run) stream_ = {};
  }
  ++resident_launches_;
  resident_lines_ += lines;
}

void DecodedCache::receive_fetch(Fetch& fetch) {
  fill_until(fetch.wanted + (fetch.restarter ? 1 : 0));
  const Want want{fetch.run, fetch.pc / CodeSource::kLineInstructions};
  const bool hit = has(number_of(want), fetch.wanted);
  if (fetch.restarter) demands_[*fetch.restarter] = hit ? Want{} : want;
  fetch.arrives = hit ? fetch.wanted : kNever;
  // No line can leave while one launch has the cache to itself, and fits.
  if (!hit || resident_launches_ != 1 || resident_lines_ > places_.size()) return;
  const bool is_whole = !stream_.run && std::ranges::all_of(fetch.run->shares[sm_].streamed_lines, std::identity{}) &&
                        idle_at_ <= fetch.wanted && fetch.run->shares[sm_].counters.instruction_cache_misses == 0;
  fetch.first = is_whole ? 0 : want.line * CodeSource::kLineInstructions;
  fetch.end = is_whole ? ~0U : fetch.first + CodeSource::kLineInstructions;
}

bool DecodedCache::has(uint64_t number, Cycle now) const {
  const Place& place = places_[number % places_.size()];
  return now < place.earlier_until ? place.earlier == number : place.line == number && place.from <= now;
}

void DecodedCache::fill_until(Cycle end) {
  while (idle_at_ < end) {
    const Cycle now = idle_at_++;
    const auto demand = std::ranges::find_if(demands_, [](Want want) { return want.run != nullptr; });
    if (demand != demands_.end()) {
      stream_ = *demand;
      stream_left_ = CodeSource::last_line(*stream_.run) < places_.size() ? ~0U : lines_ahead_;
    } else if (stream_.run != nullptr) {
      --stream_left_;
    } else {
      idle_at_ = end;
      return;
    }
    const uint64_t number = number_of(stream_);
    if (!has(number, now)) {
      if (log_ != nullptr) log_->insert({now + 1, PortUse::Port::kCodeLine, 0, stream_.line});
      idle_at_ = source_.request(*stream_.run, stream_.line, now) + kDecodeCycles;
      Place& place = places_[number % places_.size()];
      place = {number, idle_at_, place.line, now + 1};
    }
    if (stream_left_ == 0 || stream_.line++ == CodeSource::last_line(*stream_.run)) stream_ = {};
  }
}

}  // namespace heddle::model
