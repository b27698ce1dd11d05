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
constexpr std::array kPredicates{BenchKernel::predicate(0), BenchKernel::predicate(1), BenchKernel::predicate(2),
                                 BenchKernel::predicate(3)};
constexpr isa::Operand kFlag = BenchKernel::predicate(4);
constexpr isa::Operand kSecondFlag = BenchKernel::predicate(5);

isa::Operand sized(isa::Operand operand, Type type) {
  operand.words = static_cast<uint8_t>(isa::words_of(type));
  return operand;
}

/// What every width has.
void add_integer_forms(Type type, std::vector<Instruction>& forms) {
  const auto add = [&](Opcode opcode, std::initializer_list<isa::Operand> sources, uint32_t flags = 0) -> Instruction& {
    return forms.emplace_back(BenchKernel::make(opcode, type, sized(kResult, type), sources, flags));
  };
  using enum isa::Opcode;
  const unsigned bits = isa::bits_of(type);
  const isa::Operand a = sized(kA, type);
  const isa::Operand b = sized(kB, type);
  for (const Opcode opcode : {kMov, kNeg, kNot}) add(opcode, {a});
  for (const Opcode opcode : {kAdd, kSub, kMin, kMax, kAnd, kOr, kXor}) add(opcode, {a, b});
  for (const Opcode opcode : {kShl, kShr}) add(opcode, {a, kB});
  add(kSelp, {a, b, kPredicates[2]});
  if (isa::is_signed(type)) add(kAbs, {a});
  if (bits != 64) {
    for (const uint32_t half : {0U, uint32_t{isa::kHigh}}) add(kMad, {a, b, kC}, half);
    add(kMul, {a, b}, isa::kWide).dst[0].words = bits / 16;
    add(kMad, {a, b, BenchKernel::registers(2, bits / 16)}, isa::kWide).dst[0].words = bits / 16;
  }
  if (bits == 16) return;
  add(kShiftAdd, {a, b, kC});
  for (const Opcode opcode : {kAdd, kSub}) {
    add(opcode, {a, b}).dst[1] = kFlag;
    add(opcode, {a, b, kPredicates[2]}).dst[1] = kFlag;
  }
  for (const uint32_t flags : {0U, uint32_t{isa::kHigh}, uint32_t{isa::kWrap}}) {
    for (const uint8_t left : {0, 1}) {
      Instruction& shift = add(kShfWide, {kA, kB, kC}, flags);
      shift.dst[0] = kResult;
      shift.mode = left;
    }
  }
}

/// What only words have, much of it in SASS alone.
void add_word_forms(Type type, std::vector<Instruction>& forms) {
  const auto add = [&](Opcode opcode, std::initializer_list<isa::Operand> sources, uint32_t flags = 0) -> Instruction& {
    return forms.emplace_back(BenchKernel::make(opcode, type, kResult, sources, flags));
  };
  using enum isa::Opcode;
  const isa::Operand carry = kPredicates[3];
  for (const Opcode opcode : {kAdd3, kLop3, kShfL, kShfR, kPrmt}) add(opcode, {kA, kB, kC});
  for (const Opcode opcode : {kShfL, kShfR}) add(opcode, {kA, kB, kC}, isa::kWrap);
  for (const uint32_t half : {0U, uint32_t{isa::kHigh}}) add(kMad, {kA, kB, kC, carry}, half).dst[1] = kFlag;
  add(kMinMax, {kA, kB, kPredicates[2]});
  add(kLop3, {kA, kB, kC, carry}).dst[1] = kFlag;
  forms.back().combine = isa::is_signed(type) ? isa::Combine::kOr : isa::Combine::kAnd;

  const uint32_t extended = isa::is_signed(type) ? uint32_t{isa::kExtended} : 0;
  add(kAddCarries, {kA, kB, kC, carry}, extended).dst[1] = kFlag;
  forms.back().dst[1].words = 2;
  forms.back().offset = kFlag.index | kSecondFlag.index << 8 | (kPredicates[0].index | 0x80) << 16 | carry.index << 24;
  for (const uint32_t half : {0U, uint32_t{isa::kHigh}})
    add(kShiftAddCarry, {kA, kB, kC, carry}, half | extended).dst[1] = kFlag;
  for (const uint32_t part : {0U, uint32_t{isa::kHigh}, uint32_t{isa::kWide}}) {
    Instruction& product =
        add(kMadCarry, {kA, kB, BenchKernel::registers(2, part != 0 ? 2 : 1), carry}, part | extended);
    product.dst = {BenchKernel::registers(3, part == isa::kWide ? 2 : 1), kFlag};
  }
}

void add_predicate_forms(std::vector<Instruction>& forms) {
  const auto add = [&](Opcode opcode, std::initializer_list<isa::Operand> sources) -> Instruction& {
    return forms.emplace_back(BenchKernel::make(opcode, Type::kPred, kFlag, sources));
  };
  for (const Opcode opcode : {Opcode::kMov, Opcode::kNot}) add(opcode, {kPredicates[0]});
  for (const Opcode opcode : {Opcode::kAnd, Opcode::kOr, Opcode::kXor}) add(opcode, {kPredicates[0], kPredicates[1]});
  add(Opcode::kPlop3, {kPredicates[0], kPredicates[1], kPredicates[2]}).dst[1] = kSecondFlag;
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
    if (flags == isa::kSat) continue;
    const auto add = [&](Opcode opcode, std::initializer_list<isa::Operand> sources) {
      forms.push_back(BenchKernel::make(opcode, Type::kF32, kResult, sources, flags));
    };
    for (const Opcode opcode : {Opcode::kAbs, Opcode::kNeg}) add(opcode, {kA});
    for (const Opcode opcode : {Opcode::kMin, Opcode::kMax}) add(opcode, {kA, kB});
    for (const Opcode opcode : {Opcode::kMinMax, Opcode::kSelectSigned}) add(opcode, {kA, kB, kPredicates[2]});
  }
}

void add_comparisons(Type type, uint32_t flags, std::vector<Instruction>& forms) {
  const isa::Comparison last = type == Type::kF32 ? isa::Comparison::kNan : isa::Comparison::kGe;
  for (uint8_t mode = 0; mode <= static_cast<uint8_t>(last); ++mode) {
    Instruction& setp =
        forms.emplace_back(BenchKernel::make(Opcode::kSetp, type, kFlag, {sized(kA, type), sized(kB, type)}, flags));
    setp.mode = mode;
    setp.combine = static_cast<isa::Combine>(forms.size() % 4);
    if (setp.combine != isa::Combine::kNone) setp.src[2] = kPredicates[2];
    if (mode % 2 == 0) setp.dst[1] = kSecondFlag;
    if (type != Type::kU32 && type != Type::kS32) continue;
    Instruction& high_words = forms.emplace_back(Instruction(setp));
    high_words.opcode = Opcode::kSetpExtended;
    high_words.src[2] = kPredicates[2];
    high_words.src[3] = kPredicates[3];
  }
}

/// Every form that the twin implements.
std::vector<Instruction> all_forms() {
  std::vector<Instruction> forms;
  for (const Type type : {Type::kU16, Type::kS16, Type::kU32, Type::kS32, Type::kU64, Type::kS64}) {
    add_integer_forms(type, forms);
    add_comparisons(type, 0, forms);
    if (isa::bits_of(type) == 32) add_word_forms(type, forms);
  }
  add_predicate_forms(forms);
  add_float_forms(forms);
  add_comparisons(Type::kF32, 0, forms);
  add_comparisons(Type::kF32, isa::kFtz, forms);
  return forms;
}

/// Gives a form a pipe, a truth table, and such signs as its operands may have.
PipeStep vary(const Instruction& form, Random& random, unsigned sign_percent) {
  PipeStep step{.instruction = form};
  for (isa::LaneMask& predicate : step.predicates) predicate = static_cast<isa::LaneMask>(random.bits());
  Instruction& instruction = step.instruction;
  const Opcode opcode = form.opcode;
  const bool is_float = form.type == Type::kF32;
  instruction.pipeline = random.one_of({isa::Pipeline::kFloat, isa::Pipeline::kInteger, isa::Pipeline::kUniform});
  if (opcode == Opcode::kLop3 || opcode == Opcode::kPlop3 || opcode == Opcode::kShiftAddCarry)
    instruction.mode = static_cast<uint8_t>(random.bits());
  if (opcode == Opcode::kPlop3) instruction.offset = static_cast<int32_t>(random.below(256));
  for (unsigned index = 0; index < instruction.src.size(); ++index) {
    isa::Operand& source = instruction.src[index];
    const bool is_register = source.kind == isa::Operand::Kind::kRegister;
    const bool is_sum =
        opcode == Opcode::kAdd3 || opcode == Opcode::kAddCarries || (opcode == Opcode::kAdd && !form.dst[1].present());
    const bool is_shifted_sum = opcode == Opcode::kShiftAdd || opcode == Opcode::kShiftAddCarry;
    const bool has_addend = opcode == Opcode::kMadCarry || (opcode == Opcode::kMad && !form.dst[1].present());
    const bool is_term = is_sum || (is_shifted_sum && index < 2) || (has_addend && index == 2);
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
      for (isa::Row& other : std::span(sources).subspan(2)) other[lane] = edge(trial.random.below(count));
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
  for (unsigned round = 0; round < 8 * trial.effort; ++round) {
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
          if (random.percent(30)) step.sources[4][lane] = step.sources[3][lane];  // The low words decide.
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
    for (const char* name : {"signed_i", "flush_i", "complement_i"}) static_cast<void>(twin_.input(name));
    for (const char* name : {"negate_i", "absolute_i"}) static_cast<void>(twin_.input(name, 3));
    for (const char* name : {"a_high_i", "b_high_i", "c_high_i"}) static_cast<void>(twin_.input(name, 32, 32));
    static_cast<void>(twin_.input("predicates_i", 32, 3));
    const Port width = twin_.input("width_i", 2);
    twin_.reset();
    width.set(1);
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
  Port mode_ = twin_.input("mode_i", 16);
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
  // Between them: 8, 16 and 32 lanes, with none, one and all of the registers between the stages.
  return {.setups = {{"g80"}, {"h100"}},
          .scenarios = {{"edge_values", sp_bench::edge_values},
                        {"random_instructions", sp_bench::random_instructions},
                        {"fp32_against_host", sp_bench::fp32_against_host}}};
}

}  // namespace heddle::testbench
