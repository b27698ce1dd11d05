// All of Heddle's prefetching for the host's caches. It changes no result, and no unit takes part in it.
//
// A large GPU's state is far bigger than those caches, so an SM starts each quantum with none of its own there. A
// miss then takes as long as simulating an instruction, and a line that is fetched among many a twentieth of that.
#pragma once

#include <cstddef>
#include <span>

#include "tlm/core/hot_vector.h"
#include "tlm/sm/fetch/warp_control.h"

namespace heddle::model {

/// Fetches an SM's footprint a little in each cycle of the SM before it, so that the host need not wait for it.
class FootprintFetcher {
 public:
  /// How much it fetches follows from the `cycles` with work and the `offers` of the SM's last quantum, and from the
  /// `messages` that await its next. The SM may not run before finish().
  void start(const Footprint& footprint, size_t cycles, size_t offers, size_t messages);
  void step();
  void finish();

 private:
  std::span<const Footprint::Block> wanted_;
  size_t fetched_ = 0;  ///< Bytes of the last.
};

/// Passes an SM's offers on to its schedulers. Registers are too many to fetch in bulk, so it asks for those of each
/// instruction on the way.
class OfferTap {
 public:
  InSocket<Offer> in{"offers"};
  OutSocket<Offer> out{"offers_out"};

  OfferTap(const Config& config, const WarpControl& control);

  /// Since the quantum started.
  [[nodiscard]] size_t offers() const { return offers_; }
  /// Asks again for what the standing offers need.
  void start_quantum();
  void reset();

 private:
  void pass(Offer& offer);

  const WarpControl& control_;
  size_t offers_ = 0;
  HotVector<const InstructionTiming*> offered_;  ///< By warp; null once it has exited.
};

}  // namespace heddle::model
