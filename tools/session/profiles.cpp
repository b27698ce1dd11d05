#include "tools/session/profiles.h"

#include <algorithm>

#include "tools/session/messages.h"

namespace heddle::session {

std::optional<uint64_t> ProfileChoice::consider(uint64_t launch, const model::KernelRecord& record) {
  if (record.timing != model::Timing::kSimulated) return std::nullopt;
  Kernel& kernel = kernels_[record.name];
  const Candidate candidate{launch, record.end_cycle - record.start_cycle, ++kernel.launches <= kFirstProfiled};
  kernel.slowest.insert(std::ranges::upper_bound(kernel.slowest, candidate.cycles, std::greater(), &Candidate::cycles),
                        candidate);
  if (kernel.slowest.size() <= kSlowestProfiled) return std::nullopt;
  const Candidate displaced = kernel.slowest.back();
  kernel.slowest.pop_back();
  return displaced.among_first ? std::nullopt : std::optional(displaced.launch);
}

void drop_profile(model::KernelRecord& record) {
  record.lines = decltype(record.lines)();  // Unlike clear(), this frees the memory.
  if (record.issues.empty()) record.instructions = decltype(record.instructions)();
  record.worst_conflict = {};
  record.over_time = {};
}

}  // namespace heddle::session
