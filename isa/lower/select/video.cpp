// The video instructions, on whole words or on each half or byte. Since Maxwell hardware too spells most of them out.
#include "isa/lower/select/selector.h"

namespace heddle::isa::select {
namespace {

using enum Type;

enum class Video : uint8_t { kAdd, kSub, kAbsDiff, kMin, kMax, kAverage, kSet, kShl, kShr };

/// `a` and `b` are extended to `type`, which holds the exact result.
Value apply(Selector& selector, Video operation, Type type, const Value& a, const Value& b, Comparison test) {
  ir::Builder builder = selector.build();
  switch (operation) {
    case Video::kAdd:
      return builder.compute(Opcode::kAdd, type, {a, b});
    case Video::kSub:
      return builder.compute(Opcode::kSub, type, {a, b});
    case Video::kAbsDiff:
      return builder.compute(Opcode::kAbs, type, {builder.compute(Opcode::kSub, type, {a, b})});
    case Video::kMin:
      return builder.compute(Opcode::kMin, type, {a, b});
    case Video::kMax:
      return builder.compute(Opcode::kMax, type, {a, b});
    case Video::kAverage: {  // Rounds halves away from zero.
      const Value sum = builder.compute(Opcode::kAdd, type, {a, b});
      const Value is_negative = builder.compute(Opcode::kShr, kU32, {sum, Word::literal(31)});
      const Value nudge = builder.compute(Opcode::kSub, type, {Word::literal(1), is_negative});
      return builder.compute(Opcode::kShr, type, {builder.compute(Opcode::kAdd, type, {sum, nudge}), Word::literal(1)});
    }
    case Video::kSet:
      return builder.compute(Opcode::kSelp, kB32,
                             {Word::literal(1), ir::kZero, builder.test(ir::comparison(test, type), {a, b})});
    default: {
      const bool wraps = selector.suffixes().take_flags(kWrap) != 0;
      const Value count = builder.compute(wraps ? Opcode::kAnd : Opcode::kMin, wraps ? kB32 : kU32,
                                          {b[0], Word::literal(wraps ? 31 : 32)});
      return operation == Video::kShl ? builder.compute(Opcode::kShl, kB64, {a, count})
                                      : builder.compute(Opcode::kShr, type, {a, count});
    }
  }
}

Word saturate(Selector& selector, Word value, unsigned bits, bool to_signed) {
  const uint32_t highest = (1U << (to_signed ? bits - 1 : bits)) - 1;
  const Value capped = selector.build().compute(Opcode::kMin, kS32, {value, Word::literal(highest)});
  return selector.build().compute(Opcode::kMax, kS32, {capped, Word::literal(to_signed ? ~highest : 0)})[0];
}

void select_video(Selector& selector, Video operation, unsigned parts) {
  Suffixes& suffixes = selector.suffixes();
  const Type result_type = operation == Video::kSet ? kU32 : selector.take_type({kU32, kS32});
  const std::array types{selector.take_type({kU32, kS32}), selector.take_type({kU32, kS32})};
  std::optional<uint8_t> test;
  if (operation == Video::kSet && !(test = suffixes.take_one_of({"eq", "ne", "lt", "le", "gt", "ge"}))) {
    selector.refuse("the comparison is missing");
  }
  const bool accumulates = suffixes.take("add");
  const bool saturates = parts > 1 && suffixes.take("sat");
  const unsigned bits = 32 / parts;
  const auto part_of = [&](size_t side, unsigned part) -> Value {
    const Value whole = selector.read(1 + side, kB32);
    if (parts == 1) return selector.extend(whole, types[side], 2, true);
    return selector.extract(whole[0], part * bits,
                            is_signed(types[side]) ? (parts == 2 ? kS16 : kS8) : (parts == 2 ? kU16 : kU8));
  };
  Word result = accumulates || parts > 1 ? selector.read(3, kB32)[0] : ir::kZero;
  for (unsigned part = 0; part < parts; ++part) {
    const Value a = part_of(0, part);
    Word value = apply(selector, operation, parts == 1 ? kS64 : kS32, a, part_of(1, part),
                       static_cast<Comparison>(test.value_or(0)))[0];
    if (saturates) value = saturate(selector, value, bits, is_signed(result_type));
    if (accumulates) {
      result = selector.build().compute(Opcode::kAdd, kU32, {result, value})[0];
    } else {
      result = parts == 1 ? value : selector.insert(result, value, part * bits, bits);
    }
  }
  selector.write(selector.operand(0), result, kB32, true);
}

}  // namespace

void add_video(Handlers& handlers) {
  // In the order of Video: the name for one part, two and four.
  static constexpr std::array<std::array<std::string_view, 3>, 9> kNames{{{"vadd", "vadd2", "vadd4"},
                                                                          {"vsub", "vsub2", "vsub4"},
                                                                          {"vabsdiff", "vabsdiff2", "vabsdiff4"},
                                                                          {"vmin", "vmin2", "vmin4"},
                                                                          {"vmax", "vmax2", "vmax4"},
                                                                          {"", "vavrg2", "vavrg4"},
                                                                          {"vset", "vset2", "vset4"},
                                                                          {"vshl"},
                                                                          {"vshr"}}};
  for (size_t operation = 0; operation < kNames.size(); ++operation) {
    for (unsigned log_parts = 0; log_parts < 3; ++log_parts) {
      if (kNames[operation][log_parts].empty()) continue;
      handlers[kNames[operation][log_parts]] = [=](Selector& selector) {
        select_video(selector, static_cast<Video>(operation), 1U << log_parts);
      };
    }
  }
}

}  // namespace heddle::isa::select
