#include "tlm/frontend/host_cache.h"

#include <algorithm>
#include <utility>

#include "tlm/core/prefetch.h"

namespace heddle::model {
namespace {

[[gnu::always_inline]] inline void prefetch_registers(const isa::Warp& warp, const InstructionTiming& instruction) {
  const auto* const registers = reinterpret_cast<const char*>(warp.registers());
#pragma GCC unroll 4
  for (const uint32_t offset : instruction.prefetched) prefetch(registers + offset, sizeof(isa::Row));
}

}  // namespace

void FootprintFetcher::start(Footprint& footprint, size_t cycles, size_t offers, size_t messages) {
  const size_t bytes = (3 * cycles + 12 * offers + 12 * messages) * kHostLineBytes;
  wanted_ = footprint.pieces();
  wanted_ = wanted_.first(std::min(wanted_.size(), bytes / Footprint::kPieceBytes));
  prefetch(wanted_.data(), wanted_.size_bytes());
}

void FootprintFetcher::finish() {
  for (; !wanted_.empty(); wanted_ = wanted_.first(wanted_.size() - 1)) {
    // The load sets the pace, since the host drops prefetches once some thirty are pending.
    static_cast<void>(*static_cast<const volatile char*>(wanted_.back()));
    prefetch(wanted_.back() + kHostLineBytes, Footprint::kPieceBytes - kHostLineBytes);
  }
}

OfferTap::OfferTap(const Config& config, const WarpControl& control)
    : control_(control), offered_(config.max_threads / 32) {
  in.deliver_to<&OfferTap::pass>(this);
}

void OfferTap::reset() { std::ranges::fill(offered_, Standing{}); }

void OfferTap::start_quantum() {
  constexpr size_t kFewestOffers = 64;
  if (std::exchange(offers_, 0) < kFewestOffers) return;
  for (unsigned warp = 0; warp < offered_.size(); ++warp) {
    if (offered_[warp].instruction == nullptr) continue;
    prefetch(control_.warp_in(warp));
    prefetch(&control_.warp_in(warp)->arrival());
  }
  for (unsigned warp = 0; warp < offered_.size(); ++warp) {
    if (offered_[warp].is_timed) prefetch_registers(*control_.warp_in(warp), *offered_[warp].instruction);
  }
}

void OfferTap::pass(Offer& offer) {
  ++offers_;
  const bool is_timed = offer.instruction != nullptr && offer.earliest != kNever;
  offered_[offer.warp] = {offer.instruction, is_timed};
  if (is_timed) [[likely]] {
    prefetch_registers(*control_.warp_in(offer.warp), *offer.instruction);
    prefetch(control_.activity_of(offer.warp));
    prefetch(offer.instruction + 1, 2 * kHostLineBytes);
    prefetch(offer.instruction->op + 1);
  }
  out.send(offer);
}

}  // namespace heddle::model
