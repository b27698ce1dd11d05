// Fetches an SM's state into the host's caches before it is needed. tlm/core/prefetch.h says why.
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
  void start(Footprint& footprint, size_t cycles, size_t offers, size_t messages);
  void step() {
    if (wanted_.size() < 2) return;
    for (const char* const piece : wanted_.last<2>()) prefetch(piece, Footprint::kPieceBytes);
    wanted_ = wanted_.first(wanted_.size() - 2);
  }
  void finish();

 private:
  std::span<const char* const> wanted_;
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
  struct Standing {
    const InstructionTiming* instruction = nullptr;  ///< Null once the warp has exited.
    bool is_timed = false;                           ///< Otherwise it will be offered again before it issues.
  };

  void pass(Offer& offer);

  const WarpControl& control_;
  size_t offers_ = 0;
  HotVector<Standing> offered_;  ///< By warp.
};

}  // namespace heddle::model
