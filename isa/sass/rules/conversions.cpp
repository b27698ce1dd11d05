// Conversions between formats.
#include <array>
#include <string>

#include "isa/machine/types.h"
#include "isa/sass/translator.h"

namespace heddle::isa::sass {
namespace {

using enum Opcode;
using enum Type;

Type take_float_type(Translator& in) {
  return std::array{kF32, kF16, kBf16, kF64}[in.take_one_of({"F32", "F16", "BF16", "F64"}).value_or(0)];
}

Type take_integer_type(Translator& in) {
  return std::array{kS32, kU32, kS64, kU64, kS16, kU16, kS8, kU8, kS4, kU4, kS2, kU2}
      [in.take_one_of({"S32", "U32", "S64", "U64", "S16", "U16", "S8", "U8", "S4", "U4", "S2", "U2"}).value_or(0)];
}

void take_rounding_to_whole(Translator& in) {
  in.out.rounding = static_cast<Rounding>(in.take_one_of({"ROUND", "TRUNC", "FLOOR", "CEIL"}).value_or(0));
  in.out.flags |= kToIntegral;
}

void convert(Translator& in, Pipeline pipeline, Type to, Type from) {
  in.become(kCvt, pipeline, to);
  in.out.source_type = from;
  in.out.dst[0] = in.result(words_of(to));
  in.out.src[0] = in.element(from);
}

void float_to_float(Translator& in) {
  in.take_flag("FTZ", kFtz);
  in.take_rounding();
  const Type to = take_float_type(in);
  convert(in, Pipeline::kSpecial, to, take_float_type(in));
}

void round_to_whole(Translator& in) {
  in.take_flag("FTZ", kFtz);
  take_rounding_to_whole(in);
  const Type type = take_float_type(in);
  convert(in, Pipeline::kSpecial, type, type);
}

void float_to_integer(Translator& in) {
  in.take_flag("FTZ", kFtz);
  take_rounding_to_whole(in);
  const Type to = take_integer_type(in);
  const Type from = take_float_type(in);
  // NTZ turns a NaN to zero, which kCvt does just when neither side has 64 bits.
  in.require(in.take("NTZ") == (bits_of(to) < 64 && from != kF64));
  convert(in, Pipeline::kSpecial, to, from);
}

void integer_to_float(Translator& in) {
  in.take_rounding();
  convert(in, in.opcode() == "I2FP" ? Pipeline::kInteger : Pipeline::kSpecial, take_float_type(in),
          take_integer_type(in));
}

void saturate_integer(Translator& in) {
  const Type to = take_integer_type(in);
  in.require(in.take("S32") && in.take("SAT"));
  in.out.flags |= kSat;
  convert(in, Pipeline::kInteger, to, kS32);
}

void pack_integers(Translator& in) {
  in.become(kCvtPack, Pipeline::kInteger, take_integer_type(in));
  const bool of_floats = in.opcode() == "F2IP";
  in.require(of_floats ? in.take("F32") && in.take("NTZ") : in.take("S32") && in.take("SAT"));
  if (of_floats) take_rounding_to_whole(in);
  in.out.source_type = of_floats ? kF32 : kS32;
  in.out.dst[0] = in.result();
  in.out.src = {in.plain(), in.plain()};
  // The suffix counts the bits of c that are kept.
  const bool is_counted = in.peek().suffix == std::to_string(32 - 2 * bits_of(in.out.type));
  in.out.src[2] = is_counted ? in.value_of(in.next(), 1) : in.plain();
}

void pack_floats(Translator& in) {
  in.take_flag("RELU", kRelu);
  in.take_flag("SATFINITE", kSatFinite);
  in.take_rounding();
  const auto take_type = [&](Type usual) {
    const std::optional<unsigned> index = in.take_one_of({"F16", "BF16", "E4M3", "E5M2", "TF32", "F32"});
    return index ? std::array{kF16x2, kBf16x2, kE4m3x2, kE5m2x2, kTf32, kF32}[*index] : usual;
  };
  const Type to = take_type(kF16x2);
  const Type from = take_type(kF32);
  convert(in, Pipeline::kInteger, to, from);
  if (in.take("MERGE_C")) {
    in.require(is_half(to) && from == kF32 && in.is_zero(in.plain()));
    in.out.type = to == kF16x2 ? kF16 : kBf16;
    return;
  }
  const unsigned layout = in.need_one_of({"PACK_B", "UNPACK_B", "UNPACK_B_MERGE_C", "PACK_AB", "PACK_AB_MERGE_C"});
  if (layout >= 3) in.out.src[1] = in.real(kF32);
  if (layout != 2 && layout != 4) return;
  in.out.flags |= kPacked;
  in.out.src[2] = in.plain();
}

}  // namespace

void add_conversion_rules(Rules& rules) {
  rules.insert({{"F2F", float_to_float},
                {"FRND", round_to_whole},
                {"F2I", float_to_integer},
                {"I2F", integer_to_float},
                {"I2FP", integer_to_float},
                {"I2I", saturate_integer},
                {"I2IP", pack_integers},
                {"F2IP", pack_integers},
                {"F2FP", pack_floats}});
}

}  // namespace heddle::isa::sass
