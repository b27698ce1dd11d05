// Floating-point arithmetic of every precision, and the special functions.
#include <array>

#include "isa/machine/types.h"
#include "isa/sass/translator.h"

namespace heddle::isa::sass {
namespace {

using enum Opcode;
using enum Type;

/// By the opcode's first letter.
Type take_precision(Translator& in) {
  if (in.opcode().starts_with('D')) return kF64;
  in.take_flag("FTZ", kFtz);
  if (in.opcode().starts_with('F')) return kF32;
  return in.take("BF16_V2") ? kBf16x2 : kF16x2;
}

Pipeline pipeline_for(Type type, Pipeline single) {
  return type == kF32 ? single : type == kF64 ? Pipeline::kDouble : Pipeline::kHalf;
}
Operand source(Translator& in, Type type) { return is_half(type) ? in.halves() : in.real(type); }

template <Opcode kOpcode>
void arithmetic(Translator& in) {
  const Type type = take_precision(in);
  in.become(kOpcode, pipeline_for(type, Pipeline::kFloat), type);
  if (!is_half(type)) in.take_rounding();
  if (type != kF64) in.take_flag("SAT", kSat);
  in.out.dst[0] = in.result(words_of(type));
  in.out.src = {source(in, type), source(in, type), kOpcode == kFma ? source(in, type) : Operand{}};
}

void multiply_singles(Translator& in) {
  arithmetic<kMul>(in);
  const std::optional<unsigned> scale = in.take_one_of({"D8", "D4", "D2", "", "M2", "M4", "M8"});
  if (!scale) return;
  in.out.opcode = kScaledMul;
  in.out.offset = static_cast<int32_t>(*scale) - 3;
}

bool is_minus_zero(Translator& in, const Operand& halves) {
  return in.is_zero(halves) && (halves.part & kNegatedLowHalf) != 0;
}

void add_halves(Translator& in) {
  arithmetic<kAdd>(in);
  if (!in.take("F32")) return;
  in.require(in.out.type == kF16x2 && !in.out.has(kFtz) && is_minus_zero(in, in.out.src[0]));
  in.become(kCvt, Pipeline::kHalf, kF32);
  in.out.source_type = kF16;
  in.out.src = {in.out.src[1]};
  if (in.out.src[0].part == kLowHalfTwice) in.out.src[0].part = kWhole;
}

void fuse_halves(Translator& in) {
  in.take("MMA");  // The same, in the tensor pipe.
  const bool ends_in_number = in.peek(in.terms_left() - 1).kind == Term::Kind::kReal;
  arithmetic<kFma>(in);
  // ptxas loads constants this way.
  const uint32_t bits = in.kernel.immediate_bits();
  const bool is_finite = (~bits & 0x7c00U) != 0 && (~bits & 0x7c00'0000U) != 0;
  const auto [a, b, c, unused] = in.out.src;
  in.take_flag("RELU", kRelu);
  if (!ends_in_number || !is_finite || in.out.flags != 0 || !is_minus_zero(in, a) || !in.is_zero(b) || b.part != kWhole)
    return;
  in.become(kMov, Pipeline::kHalf);
  in.out.src = {c};
}

void extreme(Translator& in) {
  const Type type = take_precision(in);
  in.become(kMinMax, pipeline_for(type, Pipeline::kInteger), type);
  in.take_flag("NAN", kPropagateNan);
  in.take_flag("XORSIGN", kXorSignAbs);
  // ptxas asks for XORSIGN only of magnitudes, and the sign then comes from the operands as they were.
  const bool of_magnitudes = in.peek(1).absolute && in.peek(2).absolute && !in.peek(1).negated && !in.peek(2).negated;
  in.out.dst[0] = in.result();
  in.out.src = {source(in, type), source(in, type)};
  if (in.out.has(kXorSignAbs)) {
    in.require(of_magnitudes);
    for (Operand& operand : in.out.src) {
      operand.absolute = false;
      operand.part &= ~kAbsoluteHalves;
    }
  }
  if (const std::optional<bool> least = in.take_truth()) {
    in.out.opcode = *least ? kMin : kMax;
    return;
  }
  in.require(type == kF32 && (in.out.flags & ~kFtz) == 0);
  in.out.src[2] = in.predicate();
}

void compare(Translator& in) {
  const Type type = in.out.source_type = take_precision(in);
  in.become(kSetp, pipeline_for(type, Pipeline::kInteger), kPred);
  in.out.dst = {in.predicate_result(), in.predicate_result()};
  in.out.src = {source(in, type), source(in, type)};
  if (const std::optional<unsigned> greatest = in.take_one_of({"MIN", "MAX"})) {
    in.require(type == kF64 && in.take("AND") && in.take_truth() == true);
    in.become(kPicksFirst, Pipeline::kDouble, type);
    in.out.mode = static_cast<uint8_t>(*greatest);
    return;
  }
  take_comparison(in);
  in.out.src[2] = in.predicate();
}

void compare_into_register(Translator& in) {
  const Type type = in.out.source_type = take_precision(in);
  in.become(kSet, pipeline_for(type, Pipeline::kInteger), in.take("BF") ? type : kU32);
  take_comparison(in);
  in.out.dst[0] = in.result();
  in.out.src = {source(in, type), source(in, type), in.predicate()};
}

void select(Translator& in) {
  in.take_flag("FTZ", kFtz);
  in.out.dst[0] = in.result();
  in.out.src = {in.real(kF32), in.real(kF32), in.predicate()};
  const auto [a, b, choice, unused] = in.out.src;
  in.become(a.negate || a.absolute || b.negate || b.absolute || in.out.has(kFtz) ? kSelectSigned : kSelp,
            Pipeline::kInteger);
}

void check_division(Translator& in) {
  in.become(kCheckDivision, Pipeline::kSpecial, kF32);
  in.out.dst[0] = in.predicate_result();
  in.out.src = {in.real(kF32), in.real(kF32)};
}

void special_function(Translator& in) {
  const Opcode function = std::array{kRcp, kRsqrt, kSqrt, kLg2, kSin, kCos, kEx2, kTanh}[in.need_one_of(
      {"RCP", "RSQ", "SQRT", "LG2", "SIN", "COS", "EX2", "TANH"})];
  const Type type =
      std::array{kF32, kF16, kBf16}[function >= kEx2 ? in.take_one_of({"", "F16", "BF16"}).value_or(0) : 0];
  in.become(function, Pipeline::kSpecial, type);
  const bool keeps_subnormals = function == kTanh || type == kF16;
  in.out.flags |= kApprox | (keeps_subnormals ? 0U : kFtz) | (function == kSin || function == kCos ? kTurns : 0U);
  in.out.dst[0] = in.result();
  in.out.src[0] = in.element(type);
}

void special_function_or_seed(Translator& in) {
  const std::optional<unsigned> seed = in.take_one_of({"RCP64H", "RSQ64H"});
  if (!seed) return special_function(in);
  in.become(seed == 0 ? kRcp : kRsqrt, Pipeline::kSpecial, kF64);
  in.out.flags |= kApprox | kFtz | kHigh;
  in.out.dst[0] = in.result();
  in.out.src[0] = in.real(kF32);
}

}  // namespace

void add_float_rules(Rules& rules) {
  rules.insert({{"FADD", arithmetic<kAdd>},
                {"DADD", arithmetic<kAdd>},
                {"HADD2", add_halves},
                {"FMUL", multiply_singles},
                {"DMUL", arithmetic<kMul>},
                {"HMUL2", arithmetic<kMul>},
                {"FFMA", arithmetic<kFma>},
                {"DFMA", arithmetic<kFma>},
                {"HFMA2", fuse_halves},
                {"FMNMX", extreme},
                {"HMNMX2", extreme},
                {"FSETP", compare},
                {"DSETP", compare},
                {"HSETP2", compare},
                {"FSET", compare_into_register},
                {"HSET2", compare_into_register},
                {"FSEL", select},
                {"FCHK", check_division},
                {"MUFU", special_function_or_seed}});
}

}  // namespace heddle::isa::sass
