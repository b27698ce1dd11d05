#include "tlm/frontend/host_cache.h"

#include <algorithm>
#include <utility>

#include "tlm/core/branchless.h"

namespace heddle::model {
namespace {

constexpr size_t kHostLineBytes = 64;

[[gnu::always_inline]] inline void prefetch(const void* start, size_t bytes = 1) {
  for (size_t at = 0; at < bytes; at += kHostLineBytes) __builtin_prefetch(static_cast<const char*>(start) + at);
  asm volatile("");  // Or GCC drops a caller that does nothing else.
}

[[gnu::always_inline]] inline void prefetch_registers(const isa::Warp& warp, const InstructionTiming& instruction) {
  const isa::Op& op = *instruction.op;
  const uint64_t destination = op.destination * sizeof(isa::Row);
  // A constant or a predicate is at no row's offset.
  const auto source = [&](unsigned index) {
    return either(op.sources[index] % sizeof(isa::Row) == 0, op.sources[index], destination);
  };
  const uint64_t last = either(instruction.route == Route::kMemory, source(0) + sizeof(isa::Row), source(2));
  const auto row = [&](uint64_t offset) {
    prefetch(reinterpret_cast<const char*>(warp.registers()) + offset, sizeof(isa::Row));
  };
  row(source(0));
  row(source(1));
  row(last);
  row(destination);
}

}  // namespace

void FootprintFetcher::start(const Footprint& footprint, size_t cycles, size_t offers, size_t messages) {
  constexpr size_t kLargestBlock = 24 << 10;  // A quantum uses little of a larger one.
  size_t bytes = (3 * cycles + 12 * offers + 24 * messages) * kHostLineBytes;
  // The smallest blocks are used most densely.
  const std::span<const Footprint::Block> blocks = footprint.blocks();
  size_t count = 0;
  while (count < blocks.size() && blocks[count].size() <= std::min(bytes, kLargestBlock))
    bytes -= blocks[count++].size();
  wanted_ = blocks.first(count);
}

void FootprintFetcher::step() {
  constexpr size_t kLines = 8;
  if (wanted_.empty()) return;
  // Without a jump that depends on the block's size, which the host could not predict.
  const Footprint::Block block = wanted_.back();
#pragma GCC unroll 8
  for (size_t line = 0; line < kLines; ++line)
    prefetch(&block[earlier(fetched_ + line * kHostLineBytes, block.size() - 1)]);
  fetched_ += kLines * kHostLineBytes;
  const bool done = fetched_ >= block.size();
  fetched_ &= ones_if(!done);
  wanted_ = wanted_.first(wanted_.size() - (done ? 1 : 0));
}

void FootprintFetcher::finish() {
  for (; !wanted_.empty(); wanted_ = wanted_.first(wanted_.size() - 1)) {
    const Footprint::Block block = wanted_.back();
    // By loads, since the host drops prefetches once some thirty are pending.
    for (size_t at = std::exchange(fetched_, 0); at < block.size(); at += kHostLineBytes)
      static_cast<void>(*static_cast<const volatile char*>(&block[at]));
  }
}

OfferTap::OfferTap(const Config& config, const WarpControl& control)
    : control_(control), offered_(config.max_threads / 32) {
  in.deliver_to<&OfferTap::pass>(this);
}

void OfferTap::reset() { std::ranges::fill(offered_, nullptr); }

void OfferTap::start_quantum() {
  constexpr size_t kFewestOffers = 96;
  if (std::exchange(offers_, 0) < kFewestOffers) return;
  for (unsigned warp = 0; warp < offered_.size(); ++warp) {
    if (offered_[warp] == nullptr) continue;
    prefetch(control_.warp_in(warp));
    prefetch(&control_.warp_in(warp)->arrival());
    prefetch(control_.activity_of(warp));
  }
  for (unsigned warp = 0; warp < offered_.size(); ++warp) {
    if (offered_[warp] != nullptr) prefetch_registers(*control_.warp_in(warp), *offered_[warp]);
  }
}

void OfferTap::pass(Offer& offer) {
  ++offers_;
  offered_[offer.warp] = offer.instruction;
  if (offer.instruction != nullptr) [[likely]] {
    prefetch_registers(*control_.warp_in(offer.warp), *offer.instruction);
    prefetch(control_.activity_of(offer.warp));
    prefetch(&offer.instruction->bank_reads[1]);
    prefetch(offer.instruction + 1);
    prefetch(offer.instruction->op + 1);
  }
  out.send(offer);
}

}  // namespace heddle::model
