#include "tlm/sm/fetch/instruction_cache.h"

#include <algorithm>
#include <span>

namespace heddle::model {

InstructionCache::InstructionCache(const sc_core::sc_module_name& name, const Site& site)
    : FetchUnit(name),
      config_(site.config),
      sm_(site.number),
      line_instructions_(kLineBytes / std::max(config_.instruction_bytes, 1U)),
      ways_(std::min(4U, config_.instruction_cache_bytes / kLineBytes)),
      sets_(config_.instruction_cache_bytes / kLineBytes / ways_),
      level2_(config_.instruction_level2_bytes / kLineBytes, 8) {
  residences.deliver_to<&InstructionCache::receive_residence>(this);
  fetches.deliver_to<&InstructionCache::receive_fetch>(this);
}

void InstructionCache::receive_residence(CodeResidence& residence) {
  const uint32_t lines = divide_up(static_cast<uint32_t>(residence.run->timing.code.size()), line_instructions_);
  resident_lines_ = residence.resident ? resident_lines_ + lines : resident_lines_ - lines;
  if (uint64_t& first = residence.run->shares[sm_].first_code_line; first == 0)
    first = std::exchange(next_line_, next_line_ + lines);
}

void InstructionCache::receive_fetch(Fetch& fetch) {
  KernelRun::Share& share = fetch.run->shares[sm_];
  if (fetch.pc >= share.fetched) stream_in(fetch, share);
  fetch.arrives = share.fetched_at;
  fetch.first = 0;
  fetch.end = share.fetched;
  // While all the resident code fits, nothing can have left.
  if (resident_lines_ > uint64_t{sets_} * ways_) {
    const uint32_t line = fetch.pc / line_instructions_;
    const uint32_t last = std::min(line + config_.instruction_prefetch_lines, (share.fetched - 1) / line_instructions_);
    fetch.arrives = std::max(fetch.arrives, bring(share.first_code_line + line, fetch.wanted, &share.counters));
    for (uint32_t ahead = line + 1; ahead <= last; ++ahead)
      bring(share.first_code_line + ahead, fetch.wanted, &share.counters);
    fetch.first = line * line_instructions_;
    fetch.end = std::min(fetch.first + line_instructions_, share.fetched);
  }
  if (share.fetched_at > fetch.wanted) fetch.end = fetch.first;  // What the stream brings next may be later still.
}

void InstructionCache::stream_in(const Fetch& fetch, KernelRun::Share& share) {
  constexpr uint32_t kPiece = 8;  // In instructions, like the next.
  constexpr uint32_t kLead = 64;
  const uint32_t end = fetch.pc - fetch.pc % kPiece + kPiece;
  const Cycle lead = Cycle{kLead} * config_.fetch_interval;
  const Cycle streamed = share.fetched_at + Cycle{std::min(end - share.fetched, kLead)} * config_.fetch_interval;
  share.fetched_at = std::max(streamed + lead, fetch.wanted) - lead;
  share.fetched = end;
  for (uint32_t line = fetch.pc / line_instructions_; line <= (end - 1) / line_instructions_; ++line)
    bring(share.first_code_line + line, 0, nullptr);

  // An instruction with an operand in constant memory cannot issue without it, any more than without its own code.
  const std::vector<InstructionTiming>& code = fetch.run->timing.code;
  for (uint32_t pc = fetch.pc; pc < end && pc < code.size(); ++pc) {
    if (!code[pc].constant_operand) continue;
    const Cycle wanted = std::max(share.fetched_at, fetch.wanted);
    const Cycle arrives = share.constants.fetch(*code[pc].constant_operand, wanted, fetch.run->constant_latency);
    if (arrives > wanted) share.fetched_at = arrives;
  }
}

Cycle InstructionCache::bring(uint64_t line, Cycle now, Counters* counters) {
  lines_.resize(size_t{sets_} * ways_);
  const std::span set = std::span(lines_).subspan(line % sets_ * ways_, ways_);
  auto found = std::ranges::find(set, line, &Line::number);
  if (found == set.end()) {
    const bool near = level2_.touch(line % level2_.sets(), line);
    *--found = {line, 0};
    if (counters != nullptr) {
      found->arrives = now + (near ? config_.instruction_level2_latency : config_.l2_latency);
      ++counters->instruction_cache_misses;
      counters->instruction_level2_misses += near ? 0 : 1;
    }
  }
  std::rotate(set.begin(), found, found + 1);
  return set[0].arrives;
}

}  // namespace heddle::model
