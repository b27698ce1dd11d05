// Puts rtl/sp_pipeline/heddle_sp_pipeline.sv in place of an SM's SP, integer and uniform pipes.
#include "testbench/units/arithmetic_twin.h"
#include "testbench/units/sp_command.h"
#include "testbench/units/twins.h"

namespace heddle::testbench {
namespace {

constexpr std::array kSpResources{model::Resource::kSp, model::Resource::kInteger, model::Resource::kUniform};

class SpPipe final : public TwinPipe {
 public:
  explicit SpPipe(const Site& site) : TwinPipe(site) {
    high_results_ = twin_.output("result_high_o", 32, site.group.lanes);
    flags_ = twin_.output("result_flags_o", 1, 2 * site.group.lanes);
  }

  std::optional<Flags> present(const isa::Instruction& instruction, const isa::Warp& warp) override {
    const std::optional<SpCommand> command = decode_for_sp(instruction);
    if (!command) return std::nullopt;
    op_.set(static_cast<uint64_t>(command->op));
    mode_.set(command->mode);
    width_.set(command->bits / 32);
    signed_.set(command->is_signed);
    flush_.set(instruction.has(isa::kFtz));
    complement_.set(instruction.has(isa::kExtended));
    for (unsigned index = 0; index < sources_.size(); ++index) {
      const isa::Operand& source = command->sources[index];
      const isa::Operand& predicate = command->predicates[index];
      predicates_.set(index, predicate.present() ? warp.read_predicate(predicate) : 0);
      negate_.set(index, source.negate);
      absolute_.set(index, source.absolute);
      set_row(sources_[index], warp, source);
      set_row(high_words_[index], warp, source.words > 1 ? source : isa::Operand{}, 1);
    }
    if (command->a_high.present()) set_row(high_words_[0], warp, command->a_high);
    if (command->count) std::fill_n(sources_[2].words(), isa::kWarpSize, *command->count);
    return command->flags;
  }

 private:
  Port op_ = twin_.input("op_i", 5);
  Port mode_ = twin_.input("mode_i", 16);
  Port width_ = twin_.input("width_i", 2);
  Port signed_ = twin_.input("signed_i");
  Port flush_ = twin_.input("flush_i");
  Port complement_ = twin_.input("complement_i");
  Port negate_ = twin_.input("negate_i", 1, 3);
  Port absolute_ = twin_.input("absolute_i", 1, 3);
  Port predicates_ = twin_.input("predicates_i", 32, 3);
  std::array<Port, 3> sources_{twin_.input("a_i", 32, 32), twin_.input("b_i", 32, 32), twin_.input("c_i", 32, 32)};
  std::array<Port, 3> high_words_{twin_.input("a_high_i", 32, 32), twin_.input("b_high_i", 32, 32),
                                  twin_.input("c_high_i", 32, 32)};
};

}  // namespace

Unit sp_pipeline_unit() {
  return {.name = "sp_pipeline",
          .variants = [](const Config& config) { return pipe_variants(config, kSpResources); },
          .verilator_options = keep_lane_loops(),
          .copies = [](const Config& config, size_t variant) { return pipe_copies(config, kSpResources, variant); }};
}

std::unique_ptr<model::ArithmeticUnit> make_sp_pipeline_twin(const char* name, const model::Site& site,
                                                             TwinKind& kind) {
  return std::make_unique<ArithmeticTwin>(
      name, site, kind, kSpResources,
      [](const TwinPipe::Site& place) -> std::unique_ptr<TwinPipe> { return std::make_unique<SpPipe>(place); });
}

}  // namespace heddle::testbench
