// Runs the instructions that leave the SM through its coprocessor ports.
#pragma once

#include <array>
#include <deque>
#include <optional>
#include <vector>

#include "testbench/sm/trace.h"

namespace heddle::testbench::sm {

/// It answers at once, and the SM's timers add the latency. After a texture's result, it says where the texels are.
class Coprocessor {
 public:
  explicit Coprocessor(const Trace& trace) : trace_(trace), sm_(trace.sm), results_(ports_), texels_(ports_) {}

  void reset();
  void step();
  /// Whether this step has given the RTL anything, or a later one will.
  [[nodiscard]] bool drives() const { return result_valid_.any() || texels_valid_.any() || !services_.empty(); }

 private:
  using Texels = std::array<uint64_t, isa::kWarpSize>;  ///< The address of each lane's first.
  struct Service : Bypassed {
    Cycle due = kNever;
  };
  struct Result {
    uint64_t tag = 0;
    isa::LaneMask lanes = 0;
    uint64_t truths = 0;
    std::array<isa::Row, 4> rows{};
    std::optional<Texels> texels = std::nullopt;
  };

  void execute(const Bypassed& request);
  void answer(unsigned scheduler);
  void give_texels(unsigned scheduler);

  const Trace& trace_;
  Residents& sm_;
  const unsigned ports_ = trace_.schedulers;
  const Port result_valid_ = sm_.twin.input("result_valid_i", ports_);
  const Port result_ready_ = sm_.twin.output("result_ready_o", ports_);
  const Port result_tag_ = sm_.twin.input("result_tag_i", kDestinationBits, ports_);
  const Port result_lanes_ = sm_.twin.input("result_lanes_i", 32, ports_);
  const Port result_truths_ = sm_.twin.input("result_truths_i", 64, ports_);
  const Port result_rows_ = sm_.twin.input("result_rows_i", 32, 128 * ports_);
  const Port texels_ready_ = sm_.twin.output("texels_ready_o", ports_);
  const Port texels_valid_ = sm_.twin.input("texels_valid_i");
  const Port texel_addresses_ = sm_.twin.input("texels_i", 64, isa::kWarpSize);

  std::vector<std::deque<Result>> results_;  ///< By scheduler, like the next.
  std::vector<std::deque<Texels>> texels_;   ///< Of textures whose results have been taken.
  std::deque<Service> services_;             ///< That have yet to pass the load/store queue.
};

}  // namespace heddle::testbench::sm
