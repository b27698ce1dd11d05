// The means to write out a PTX instruction that hardware does in several steps.
#pragma once

#include <bit>
#include <cmath>
#include <functional>

#include "isa/lower/ir/ir.h"

namespace heddle::isa::ir {

class Sequence {
 public:
  /// Each step gets the lowering flags `flags`.
  explicit Sequence(Builder builder, uint32_t flags = 0) : builder_(builder), flags_(flags) {}
  [[nodiscard]] Sequence pinned() const { return Sequence(builder_, kPinned); }

  Operand step(Form form, unsigned words, std::initializer_list<Operand> sources) {
    form.flags |= flags_;
    return builder_.compute(form, words, sources);
  }
  Operand step(Opcode opcode, Type type, std::initializer_list<Operand> sources, uint32_t flags = 0) {
    return step({.opcode = opcode, .type = type, .flags = flags}, words_of(type), sources);
  }
  Operand convert(Type to, Type from, const Operand& value, Rounding rounding = Rounding::kNearestEven,
                  uint32_t flags = 0) {
    return step({.opcode = Opcode::kCvt, .type = to, .source_type = from, .rounding = rounding, .flags = flags},
                words_of(to), {value});
  }

  Operand test(Form form, std::initializer_list<Operand> sources) {
    form.flags |= flags_;
    return builder_.test(form, sources);
  }
  Operand test(Comparison relation, Type type, const Operand& a, const Operand& b, Combine combine = Combine::kNone,
               const Operand& other = {}) {
    Form form = comparison(relation, type);
    form.combine = combine;
    return test(form, {a, b, other});
  }

  Operand select(const Operand& condition, const Operand& yes, const Operand& no, uint32_t flags = 0) {
    Operand chosen = yes;
    for (unsigned word = 0; word < yes.size; ++word) {
      if (yes[word] != no[word])
        chosen[word] = step(Opcode::kSelp, Type::kB32, {yes[word], no[word], condition}, flags)[0];
    }
    return chosen;
  }
  /// A selection that becomes a guard on the step that made `changed`, if `old` is not needed afterwards.
  Operand update(const Operand& condition, const Operand& changed, const Operand& old) {
    return select(condition, changed, old, kInPlace);
  }

 private:
  Builder builder_;
  uint32_t flags_;
};

/// Arithmetic in single or double precision. A number's top word has its sign and exponent.
class Reals : public Sequence {
 public:
  Reals(Sequence sequence, Type precision)
      : Sequence(sequence),
        type(precision),
        is_double(precision == Type::kF64),
        exponent_shift(is_double ? 20 : 23),
        bias(is_double ? 1023 : 127),
        exponent_mask(static_cast<uint32_t>(2 * bias + 1) << exponent_shift) {}

  [[nodiscard]] Operand number(double value) const {
    return is_double ? Operand::literal(std::bit_cast<uint64_t>(value), 2)
                     : Operand::literal(std::bit_cast<uint32_t>(static_cast<float>(value)));
  }
  [[nodiscard]] static Word top(const Operand& value) { return value[value.size - 1]; }
  [[nodiscard]] static Operand with_top(Operand value, const Operand& word) {
    value[value.size - 1] = word[0];
    return value;
  }
  [[nodiscard]] static Operand magnitude(Operand value) {
    value.absolute = true;
    return value;
  }

  Operand multiply(const Operand& a, const Operand& b, uint32_t flags = 0, Rounding rounding = Rounding::kNearestEven) {
    return step({.opcode = Opcode::kMul, .type = type, .rounding = rounding, .flags = flags}, a.size, {a, b});
  }
  Operand fused(const Operand& a, const Operand& b, const Operand& c, Rounding rounding = Rounding::kNearestEven) {
    return step({.opcode = Opcode::kFma, .type = type, .rounding = rounding}, a.size, {a, b, c});
  }
  /// The SFU's kRcp or kRsqrt. For a double it makes 20 bits, and `low` goes below them.
  Operand estimate(Opcode function, const Operand& value, Word low = kZero) {
    const Form form{.opcode = function, .type = type, .flags = kApprox | kFtz | (is_double ? uint32_t{kHigh} : 0)};
    const Operand result = step(form, 1, {top(value)});
    return is_double ? Operand(low, result[0]) : result;
  }
  /// Whether a word is from `least` to `most`.
  Operand is_within(const Operand& word, uint32_t least, uint32_t most) {
    return test(Comparison::kLe, Type::kU32, step(Opcode::kAdd, Type::kU32, {word, Word::literal(0 - least)}),
                Word::literal(most - least));
  }
  Operand is_subnormal(const Operand& value) {
    return test(Comparison::kLt, type, magnitude(value), number(std::ldexp(1, 1 - bias)));
  }
  /// For an instruction with `flags`.
  Operand flushed(const Operand& value, uint32_t flags) {
    return (flags & kFtz) != 0 && !is_double ? multiply(value, number(1), kFtz) : value;
  }

  const Type type;
  const bool is_double;
  const unsigned exponent_shift;
  const int bias;
  const uint32_t exponent_mask;
};

/// What takes an instruction's place.
struct Expansion {
  Operand result{};  ///< Absent if the instruction stays as it is.
  /// If present, `result` is right only where this holds. The other lanes branch to the sequence that `rarely` writes.
  Operand is_right{};
  std::function<Operand(Sequence)> rarely{};
};

[[nodiscard]] Expansion expand_integer_division(Sequence sequence, const Inst& inst);
/// The correctly rounded kDiv and kRcp, and kSqrt.
[[nodiscard]] Expansion expand_float_division(Sequence sequence, const Inst& inst);
[[nodiscard]] Expansion expand_root(Sequence sequence, const Inst& inst);
/// kRsqrt of a double, to nearly all its bits.
[[nodiscard]] Expansion expand_reciprocal_root(Sequence sequence, const Inst& inst);
/// The .approx and .full forms of single precision. `has_root` says whether the SFU has kSqrt.
[[nodiscard]] Expansion expand_approximation(Sequence sequence, const Inst& inst, bool has_root);

}  // namespace heddle::isa::ir
