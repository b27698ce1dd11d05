// The bank rule of compute capability 2.x. Any number of lanes may share a word. 64-bit accesses are served by
// half-warps, and 128-bit ones by quarter-warps that each need one pass more than their worst bank.
#include "tlm/sm/lsu/shared/bank_rule.h"

namespace heddle::model {

Passes multicast(const BankAccess& access, unsigned banks) {
  Passes passes = passes_by_rows(access, {.banks = banks}, lanes_fed(access.bytes, banks, 4));
  if (access.bytes != 16) return passes;
  passes.total += passes.conflict_free;
  if (access.phases != nullptr) {
    for (BankPhase& phase : *access.phases) phase.passes.emplace_back(banks);
  }
  return passes;
}

}  // namespace heddle::model
