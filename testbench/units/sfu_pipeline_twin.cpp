// Puts rtl/sfu_pipeline/heddle_sfu_pipeline.sv in place of an SM's special-function pipes.
#include <algorithm>

#include "testbench/units/arithmetic_twin.h"
#include "testbench/units/twins.h"

namespace heddle::testbench {
namespace {

constexpr std::array kSfuResources{model::Resource::kSfu};
/// In the order of heddle_sfu_pkg::op_e.
constexpr std::array kSfuOpcodes{isa::Opcode::kRcp, isa::Opcode::kRsqrt, isa::Opcode::kEx2,
                                 isa::Opcode::kLg2, isa::Opcode::kSin,   isa::Opcode::kCos};

class SfuPipe final : public TwinPipe {
 public:
  using TwinPipe::TwinPipe;

  std::optional<Flags> present(const isa::Instruction& instruction, const isa::Warp& warp) override {
    const auto* const function = std::ranges::find(kSfuOpcodes, instruction.opcode);
    if (function == kSfuOpcodes.end() || instruction.type != isa::Type::kF32 || instruction.has(isa::kTurns))
      return std::nullopt;
    op_.set(static_cast<uint64_t>(function - kSfuOpcodes.begin()));
    flush_.set(instruction.has(isa::kFtz));
    negate_.set(instruction.src[0].negate);
    absolute_.set(instruction.src[0].absolute);
    set_row(argument_, warp, instruction.src[0]);
    return Flags{};
  }

 private:
  Port op_ = twin_.input("op_i", 3);
  Port flush_ = twin_.input("flush_i");
  Port negate_ = twin_.input("negate_i");
  Port absolute_ = twin_.input("absolute_i");
  Port argument_ = twin_.input("a_i", 32, 32);
};

}  // namespace

Unit sfu_pipeline_unit() {
  return {.name = "sfu_pipeline",
          .variants = [](const Config& config) { return pipe_variants(config, kSfuResources); },
          .verilator_options = keep_lane_loops(),
          .copies = [](const Config& config, size_t variant) { return pipe_copies(config, kSfuResources, variant); }};
}

std::unique_ptr<model::ArithmeticUnit> make_sfu_pipeline_twin(const char* name, const model::Site& site,
                                                              TwinKind& kind) {
  return std::make_unique<ArithmeticTwin>(
      name, site, kind, kSfuResources,
      [](const TwinPipe::Site& place) -> std::unique_ptr<TwinPipe> { return std::make_unique<SfuPipe>(place); });
}

}  // namespace heddle::testbench
