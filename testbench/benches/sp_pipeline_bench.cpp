// The SP twin against the executor, and its FP32 against the host's own IEEE arithmetic.
#include <fmt/core.h>

#include <bit>
#include <cfenv>
#include <cmath>
#include <cstring>

#include "testbench/benches/operand_values.h"
#include "testbench/benches/pipe_drivers.h"
#include "testbench/units/sp_command.h"

namespace heddle::testbench {
namespace sp_bench {

using isa::Instruction;
using isa::Opcode;
using isa::Type;

constexpr isa::Operand kA = BenchKernel::registers(0);
constexpr isa::Operand kB = BenchKernel::registers(1);
constexpr isa::Operand kC = BenchKernel::registers(2);
constexpr isa::Operand kResult = BenchKernel::registers(3);
constexpr isa::Operand kPredicate = BenchKernel::predicate(0);
constexpr isa::Operand kFlag = BenchKernel::predicate(1);

void add_integer_forms(Type type, std::vector<Instruction>& forms) {
  const auto add = [&](Opcode opcode, std::initializer_list<isa::Operand> sources, uint32_t flags = 0) -> Instruction& {
    return forms.emplace_back(BenchKernel::make(opcode, type, kResult, sources, flags));
  };
  using enum isa::Opcode;
  for (const Opcode opcode : {kMov, kNeg, kNot}) add(opcode, {kA});
  for (const Opcode opcode : {kAdd, kSub, kMul, kMin, kMax, kAnd, kOr, kXor, kShl, kShr}) add(opcode, {kA, kB});
  for (const Opcode opcode : {kAdd3, kShiftAdd, kMad, kLop3, kShfL, kShfR}) add(opcode, {kA, kB, kC});
  for (const Opcode opcode : {kShfL, kShfR}) add(opcode, {kA, kB, kC}, isa::kWrap);
  for (const Opcode opcode : {kAdd, kSub}) {
    add(opcode, {kA, kB}).dst[1] = kFlag;
    add(opcode, {kA, kB, kPredicate}).dst[1] = kFlag;
  }
  for (const uint32_t half : {0U, uint32_t{isa::kHigh}}) add(kMad, {kA, kB, kC, kPredicate}, half).dst[1] = kFlag;
  add(kMul, {kA, kB}, isa::kHigh);
  add(kMul, {kA, kB}, isa::kWide).dst[0].words = 2;
  add(kMad, {kA, kB, BenchKernel::registers(2, 2)}, isa::kWide).dst[0].words = 2;
  add(kSelp, {kA, kB, kPredicate});
  if (type == Type::kS32) add(kAbs, {kA});
}

void add_float_forms(std::vector<Instruction>& forms) {
  for (const uint32_t flags : {0U, uint32_t{isa::kFtz}, uint32_t{isa::kSat}}) {
    for (const auto rounding :
         {isa::Rounding::kNearestEven, isa::Rounding::kZero, isa::Rounding::kDown, isa::Rounding::kUp}) {
      for (const Opcode opcode : {Opcode::kAdd, Opcode::kSub, Opcode::kMul, Opcode::kFma}) {
        const isa::Operand addend = opcode == Opcode::kFma ? kC : isa::Operand{};
        forms.emplace_back(BenchKernel::make(opcode, Type::kF32, kResult, {kA, kB, addend}, flags)).rounding = rounding;
      }
    }
  }
}

void add_comparisons(Type type, uint32_t flags, std::vector<Instruction>& forms) {
  const isa::Comparison last = type == Type::kF32 ? isa::Comparison::kNan : isa::Comparison::kGe;
  for (uint8_t mode = 0; mode <= static_cast<uint8_t>(last); ++mode) {
    Instruction& setp = forms.emplace_back(BenchKernel::make(Opcode::kSetp, type, kFlag, {kA, kB}, flags));
    setp.mode = mode;
    setp.combine = static_cast<isa::Combine>(forms.size() % 4);
    if (setp.combine != isa::Combine::kNone) setp.src[2] = kPredicate;
  }
}

/// Every form that the twin implements.
std::vector<Instruction> all_forms() {
  std::vector<Instruction> forms;
  for (const Type type : {Type::kU32, Type::kS32}) {
    add_integer_forms(type, forms);
    add_comparisons(type, 0, forms);
  }
  add_float_forms(forms);
  add_comparisons(Type::kF32, 0, forms);
  add_comparisons(Type::kF32, isa::kFtz, forms);
  return forms;
}

/// Gives a form a pipe, a truth table, and such signs as its operands may have.
PipeStep vary(const Instruction& form, Random& random, unsigned sign_percent) {
  PipeStep step{.instruction = form, .predicate = static_cast<isa::LaneMask>(random.bits())};
  Instruction& instruction = step.instruction;
  const Opcode opcode = form.opcode;
  const bool is_float = form.type == Type::kF32;
  instruction.pipeline = random.one_of({isa::Pipeline::kFloat, isa::Pipeline::kInteger, isa::Pipeline::kUniform});
  if (opcode == Opcode::kLop3) instruction.mode = static_cast<uint8_t>(random.bits());
  for (unsigned index = 0; index < instruction.src.size(); ++index) {
    isa::Operand& source = instruction.src[index];
    const bool is_register = source.kind == isa::Operand::Kind::kRegister;
    const bool is_term = opcode == Opcode::kAdd || opcode == Opcode::kAdd3 ||
                         (opcode == Opcode::kShiftAdd && index < 2) || (opcode == Opcode::kMad && index == 2);
    source.negate = source.present() && (!is_register || is_float || is_term) && random.percent(sign_percent);
    source.absolute = is_register && is_float && random.percent(sign_percent);
  }
  return step;
}

void require_none_bypassed(const Trial& trial) {
  if (trial.kind.statistics.bypassed != 0) throw Mismatch("the twin bypassed an instruction that it implements", 0);
}

/// Every form on every pair of edge values, back to back.
void edge_values(Trial& trial) {
  PipeIssuer issuer("bench", trial, make_sp_pipeline_twin);
  Trial::elaborate();
  std::vector<PipeStep> steps;
  for (const Instruction& form : all_forms()) {
    const bool is_float = form.type == Type::kF32;
    const unsigned count = is_float ? kEdgeFloats : kEdgeIntegers.size();
    const auto edge = [&](unsigned index) { return is_float ? edge_float(index) : kEdgeIntegers[index % count]; };
    for (unsigned pair = 0; pair < count * count; ++pair) {
      const unsigned lane = pair % isa::kWarpSize;
      if (lane == 0) steps.push_back(vary(form, trial.random, 0));
      auto& sources = steps.back().sources;
      sources[0][lane] = edge(pair);
      sources[1][lane] = edge(pair / count);
      sources[2][lane] = edge(trial.random.below(count));
      sources[3][lane] = edge(trial.random.below(count));
    }
  }
  issuer.run(steps, 0);
  require_none_bypassed(trial);
}

void random_instructions(Trial& trial) {
  constexpr unsigned kStepsPerRound = 1000;
  PipeIssuer issuer("bench", trial, make_sp_pipeline_twin);
  Trial::elaborate();
  Random& random = trial.random;
  const std::vector<Instruction> forms = all_forms();
  for (unsigned round = 0; round < 4 * trial.effort; ++round) {
    std::vector<PipeStep> steps;
    while (steps.size() < kStepsPerRound) {
      PipeStep& step = steps.emplace_back(vary(forms[random.bits() % forms.size()], random, 25));
      step.lanes = random.percent(2) ? 0 : random_lanes(random);
      for (unsigned lane = 0; lane < isa::kWarpSize; ++lane) {
        if (step.instruction.type == Type::kF32) {
          const std::array<uint32_t, 3> values = related_floats(random);
          for (unsigned source = 0; source < values.size(); ++source) step.sources[source][lane] = values[source];
        } else {
          for (isa::Row& source : step.sources) source[lane] = random_integer(random);
        }
      }
    }
    issuer.run(steps, 30 * (round % 4));
  }
  require_none_bypassed(trial);
}

class FloatOracle {
 public:
  using Operands = std::array<isa::Row, 3>;
  static constexpr unsigned kForms = 12;  ///< Three operations in four roundings.

  explicit FloatOracle(Trial& trial) : pipe_(trial, model::Resource::kSp) {
    for (const auto& [name, bits] :
         {std::pair{"signed_i", 1U}, {"flush_i", 1U}, {"negate_i", 3U}, {"absolute_i", 3U}, {"predicate_i", 32U}}) {
      static_cast<void>(twin_.input(name, bits));
    }
    static_cast<void>(twin_.input("c_high_i", 32, 32));
    twin_.reset();
  }

  void check(unsigned form, std::span<const Operands> warps) {
    constexpr std::array kOps{SpOp::kFloatAdd, SpOp::kFloatMultiply, SpOp::kFloatFma};
    constexpr std::array kRoundings{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
    const SpOp op = kOps[form / 4];
    op_.set(static_cast<uint64_t>(op));
    mode_.set(form % 4);
    const std::vector<isa::Row> results = pipe_.stream(warps.size(), [&](size_t warp) {
      for (size_t i = 0; i < sources_.size(); ++i) std::memcpy(sources_[i].words(), &warps[warp][i], sizeof(isa::Row));
    });
    for (size_t warp = 0; warp < warps.size(); ++warp) {
      const isa::Row expected = on_host(op, kRoundings[form % 4], warps[warp]);
      for (unsigned lane = 0; lane < isa::kWarpSize; ++lane) {
        if (results[warp][lane] == expected[lane]) continue;
        twin_.mismatch(
            pipe_.now(), "result_o", expected[lane], results[warp][lane],
            fmt::format("the model here is the host's {}.{} of a = {:#010x}, b = {:#010x}, c = {:#010x}",
                        std::array{"add", "mul", "fma"}[form / 4], std::array{"rn", "rz", "rm", "rp"}[form % 4],
                        warps[warp][0][lane], warps[warp][1][lane], warps[warp][2][lane]));
      }
    }
    checked_ += warps.size() * isa::kWarpSize;
  }
  [[nodiscard]] uint64_t checked() const { return checked_; }

 private:
  static isa::Row on_host(SpOp op, int rounding, const Operands& operands) {
    constexpr uint32_t kTheOneNan = 0x7fff'ffff;
    isa::Row results;
    std::fesetround(rounding);
    for (unsigned lane = 0; lane < isa::kWarpSize; ++lane) {
      // Volatile, so that the arithmetic stays between the changes of rounding mode.
      const volatile auto a = std::bit_cast<float>(operands[0][lane]);
      const auto b = std::bit_cast<float>(operands[1][lane]);
      const auto c = std::bit_cast<float>(operands[2][lane]);
      const volatile float result = op == SpOp::kFloatAdd        ? a + b
                                    : op == SpOp::kFloatMultiply ? a * b
                                                                 : std::fma(a, b, c);
      const float value = result;
      results[lane] = std::isnan(value) ? kTheOneNan : std::bit_cast<uint32_t>(value);
    }
    std::fesetround(FE_TONEAREST);
    return results;
  }

  LonePipe pipe_;
  Twin& twin_ = pipe_.twin();
  Port op_ = twin_.input("op_i", 5);
  Port mode_ = twin_.input("mode_i", 8);
  std::array<Port, 3> sources_{twin_.input("a_i", 32, 32), twin_.input("b_i", 32, 32), twin_.input("c_i", 32, 32)};
  uint64_t checked_ = 0;
};

/// Every triple of edge values, then a quarter of a million random ones for each unit of effort.
void fp32_against_host(Trial& trial) {
  constexpr unsigned kWarpsPerForm = model::divide_up(250'000, FloatOracle::kForms * isa::kWarpSize);
  FloatOracle oracle(trial);
  std::vector<FloatOracle::Operands> warps(size_t{kEdgeFloats} * kEdgeFloats);
  for (unsigned warp = 0; warp < warps.size(); ++warp) {
    for (unsigned lane = 0; lane < isa::kWarpSize; ++lane) {
      warps[warp][0][lane] = edge_float(lane);
      warps[warp][1][lane] = edge_float(warp);
      warps[warp][2][lane] = edge_float(warp / kEdgeFloats);
    }
  }
  for (unsigned form = 0; form < FloatOracle::kForms; ++form) {
    const bool has_addend = form / 4 == 2;
    oracle.check(form, std::span(warps).first(has_addend ? warps.size() : kEdgeFloats));
  }
  const uint64_t edges = oracle.checked();

  warps.resize(kWarpsPerForm);
  for (unsigned round = 0; round < trial.effort * FloatOracle::kForms; ++round) {
    for (FloatOracle::Operands& operands : warps) {
      for (unsigned lane = 0; lane < isa::kWarpSize; ++lane) {
        const std::array<uint32_t, 3> values = related_floats(trial.random);
        for (unsigned source = 0; source < values.size(); ++source) operands[source][lane] = values[source];
      }
    }
    oracle.check(round % FloatOracle::kForms, warps);
  }
  trial.remark = fmt::format("{} edge and {} random operations equal the host's", edges, oracle.checked() - edges);
}

}  // namespace sp_bench

Bench sp_pipeline_bench() {
  // Between them: 8, 16 and 32 lanes, with one, two and all of the registers between the stages.
  return {.setups = {{"g80"}, {"h100"}},
          .scenarios = {{"edge_values", sp_bench::edge_values},
                        {"random_instructions", sp_bench::random_instructions},
                        {"fp32_against_host", sp_bench::fp32_against_host}}};
}

}  // namespace heddle::testbench
