// Integer arithmetic and shifts of 32 and 64 bits. Floats are left alone, so that only the executor rounds them.
#include <algorithm>
#include <bit>

#include "isa/lower/optimize/fold.h"

namespace heddle::isa::ir {
namespace {

using enum Opcode;

Type unsigned_type(unsigned words) { return words == 1 ? Type::kU32 : Type::kU64; }
Operand literal_like(const Operand& model, uint64_t bits) { return Operand::literal(bits, model.size); }
uint64_t sign_extended(uint64_t bits) { return static_cast<uint64_t>(int64_t{static_cast<int32_t>(bits)}); }

bool fold_add(Inst& inst, const Definitions& definitions) {
  const Operand a = inst.src[0];
  const auto b = inst.src[1].bits();
  if (!b) return false;
  if (a.bits()) return become_copy(inst, literal_like(a, *a.bits() + *b));
  if (*b == 0) return become_copy(inst, a);
  const auto inner = as_displaced(a, definitions);
  return inner && become(inst, kAdd, inst.type, {inner->base, literal_like(a, inner->displacement + *b)});
}

bool fold_subtract(Inst& inst) {
  const Operand a = inst.src[0];
  if (a == inst.src[1]) return become_copy(inst, literal_like(a, 0));
  const auto b = inst.src[1].bits();
  return b && become(inst, kAdd, inst.type, {a, literal_like(a, 0 - *b)});
}

bool fold_multiply(Inst& inst, const Definitions& definitions) {
  const Operand a = inst.src[0];
  const auto b = inst.src[1].bits();
  if (b == 0U) return become_copy(inst, literal_like(inst.dst[0], 0));
  if (inst.has(kHigh)) return false;
  if (b && a.bits()) {
    const bool extends = inst.has(kWide) && is_signed(inst.type);
    const uint64_t product = extends ? sign_extended(*a.bits()) * sign_extended(*b) : *a.bits() * *b;
    return become_copy(inst, literal_like(inst.dst[0], product));
  }
  if (inst.has(kWide)) return false;
  if (b && std::has_single_bit(*b)) return become(inst, kShl, inst.type, {a, Word::literal(std::countr_zero(*b))});
  const Type narrow = extended_from(a, definitions);
  if (narrow == Type::kNone || narrow != extended_from(inst.src[1], definitions)) return false;
  inst.become({.opcode = kMul, .type = narrow, .flags = kWide}, {a[0], inst.src[1][0]});
  return true;
}

bool fold_multiply_add(Inst& inst) {
  const auto [a, b, c, carry] = inst.src;
  if (b.bits() == 0U) return become_copy(inst, c);
  if (c.bits() == 0U) {
    inst.opcode = kMul;
    inst.src[2] = {};
    return true;
  }
  if (inst.flags != 0) return false;
  if (b.bits() == 1U) return become(inst, kAdd, inst.type, {a, c});
  return a.bits() && b.bits() && become(inst, kAdd, inst.type, {c, literal_like(c, *a.bits() * *b.bits())});
}

bool fold_shift(Inst& inst, const Definitions& definitions) {
  const Operand a = inst.src[0];
  const auto amount = inst.src[1].bits();
  const unsigned width = bits_of(inst.type);
  if (!amount) return false;
  if (*amount == 0) return become_copy(inst, a);
  if (*amount >= width) return !is_signed(inst.type) && become_copy(inst, literal_like(a, 0));
  if (const auto bits = a.bits()) {
    const auto as_signed = static_cast<int64_t>(width == 32 ? sign_extended(*bits) : *bits);
    if (inst.opcode == kShl) return become_copy(inst, literal_like(a, *bits << *amount));
    return become_copy(inst, literal_like(a, is_signed(inst.type) ? as_signed >> *amount : *bits >> *amount));
  }
  const Inst* inner = definitions.of(a, inst.opcode);
  if (inner == nullptr || inner->type != inst.type || inner->src[1].bits().value_or(width) + *amount >= width)
    return false;
  return become(inst, inst.opcode, inst.type, {inner->src[0], Word::literal(*inner->src[1].bits() + *amount)});
}

bool fold_unsigned_division(Inst& inst) {
  const auto divisor = inst.src[1].bits();
  if (is_signed(inst.type) || !divisor || !std::has_single_bit(*divisor)) return false;
  if (inst.opcode == kDiv)
    return become(inst, kShr, inst.type, {inst.src[0], Word::literal(std::countr_zero(*divisor))});
  return inst.type == Type::kU32 && become(inst, kAnd, Type::kB32, {inst.src[0], Word::literal(*divisor - 1)});
}

bool fold_extremum(Inst& inst) {
  const auto a = inst.src[0].bits();
  const auto b = inst.src[1].bits();
  if (!a || !b || inst.flags != 0) return false;
  const uint64_t bias = is_signed(inst.type) ? uint64_t{1} << (bits_of(inst.type) - 1) : 0;
  return become_copy(inst, literal_like(inst.src[0], ((*a ^ bias) < (*b ^ bias)) == (inst.opcode == kMin) ? *a : *b));
}

/// A 16-bit product of what already fits in 16 bits is an ordinary one.
bool widen_short_product(Inst& inst, const Definitions& definitions) {
  const auto fits = [&](const Operand& source) {
    const Inst* load = definitions.of(source, kLoad);
    return source.bits().value_or(kNone) <= 0xFFFF ||
           (load != nullptr && (load->type == Type::kU8 || load->type == Type::kU16));
  };
  if (inst.opcode != kMul || !inst.has(kWide) || !fits(inst.src[0]) || !fits(inst.src[1])) return false;
  return become(inst, kMul, Type::kU32, {inst.src[0], inst.src[1]});
}

}  // namespace

std::optional<Displaced> as_displaced(const Operand& operand, const Definitions& definitions) {
  const Inst* sum = definitions.of(operand, kAdd);
  if (sum == nullptr || sum->type != unsigned_type(operand.size) || !is_plain_arithmetic(*sum) || !operand.plain() ||
      !sum->src[0].plain()) {
    return std::nullopt;
  }
  const auto displacement = sum->src[1].bits();
  return displacement ? std::optional(Displaced{sum->src[0], *displacement}) : std::nullopt;
}

Type extended_from(const Operand& operand, const Definitions& definitions) {
  if (operand.size != 2) return Type::kNone;
  if (operand[1] == kZero) return Type::kU32;
  const Inst* sign = definitions.of(operand[1], kShr);
  const bool is_sign =
      sign != nullptr && sign->type == Type::kS32 && sign->src[0] == operand[0] && sign->src[1].bits() == 31U;
  return is_sign ? Type::kS32 : Type::kNone;
}

bool fold_arithmetic(Inst& inst, const Definitions& definitions) {
  if (!is_integer(inst.type) || !is_plain_arithmetic(inst) || !inst.dst[0].present() || inst.src[3].present() ||
      !std::ranges::all_of(inst.src, &Operand::plain)) {
    return false;
  }
  if (inst.type == Type::kU16) return widen_short_product(inst, definitions);
  if (bits_of(inst.type) < 32 || inst.type == Type::kU16x2 || inst.type == Type::kS16x2) return false;

  // Where the sign makes no difference it is dropped, so that equal values look equal.
  const bool multiplies = inst.opcode == kMul || inst.opcode == kMad;
  if (inst.opcode == kAdd || inst.opcode == kSub || inst.opcode == kShl || (multiplies && inst.flags == 0) ||
      (inst.opcode == kShr && !is_signed(inst.type))) {
    inst.type = unsigned_type(words_of(inst.type));
  }
  if (multiplies || inst.opcode == kAdd || inst.opcode == kMin || inst.opcode == kMax) order_sources(inst);
  switch (inst.opcode) {
    case kAdd:
      return fold_add(inst, definitions);
    case kSub:
      return fold_subtract(inst);
    case kNeg:
      return become(inst, kSub, inst.type, {literal_like(inst.src[0], 0), inst.src[0]});
    case kMul:
      return fold_multiply(inst, definitions);
    case kMad:
      return fold_multiply_add(inst);
    case kShl:
    case kShr:
      return fold_shift(inst, definitions);
    case kDiv:
    case kRem:
      return fold_unsigned_division(inst);
    case kMin:
    case kMax:
      return fold_extremum(inst);
    default:
      return false;
  }
}

}  // namespace heddle::isa::ir
