// Integer arithmetic.
#include <algorithm>

#include "isa/exec/handlers/host_vectors.h"

namespace heddle::isa {
namespace {

uint32_t add(uint32_t a, uint32_t b) { return a + b; }
uint32_t add3(uint32_t a, uint32_t b, uint32_t c) { return a + b + c; }
uint32_t shift_add(uint32_t a, uint32_t b, uint32_t c) { return (a << (c & 31U)) + b; }
uint32_t multiply_add(uint32_t a, uint32_t b, uint32_t c) { return a * b + c; }
uint32_t negate(uint32_t a) { return 0U - a; }
uint32_t magnitude(int32_t a) { return a < 0 ? 0U - static_cast<uint32_t>(a) : static_cast<uint32_t>(a); }

Words add64(Words a, Words b) {
  const uint32_t low = a.low + b.low;
  return {low, a.high + b.high + static_cast<uint32_t>(low < a.low)};
}
uint64_t multiply_add64(uint64_t a, uint64_t b, uint64_t c) { return a * b + c; }

template <class T>
uint32_t high_product(T a, T b) {
  using Wide = std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>;
  return static_cast<uint32_t>(Wide{a} * Wide{b} >> 32);
}
template <class T>
uint32_t multiply_add_high(T a, T b, uint32_t c) {
  return high_product(a, b) + c;
}
template <class T>
Words multiply_add_wide(T a, T b, Words c) {
  return add64({static_cast<uint32_t>(a) * static_cast<uint32_t>(b), high_product(a, b)}, c);
}
/// The same without negations, which is how nearly every global address is made.
template <class Host, class T>
void scale_and_add(Warp& warp, const Op& op, LaneMask lanes) {
  Row low;
  Row high;
  for (unsigned octet = 0; octet < kOctets; ++octet) {
    Host::template multiply_wide<T>(octets(*warp.source(op, 0))[octet], octets(*warp.source(op, 1))[octet],
                                    octets(low)[octet], octets(high)[octet]);
  }
  const Row* const addend = warp.source(op, 2);
  HEDDLE_ALL_LANES(lane) {
    const Words sum = add64({low[lane], high[lane]}, {addend[0][lane], addend[1][lane]});
    low[lane] = sum.low;
    high[lane] = sum.high;
  }
  Row* const destination = warp.destination(op);
  write_row(destination[0], low, lanes);
  write_row(destination[1], high, lanes);
}

/// One word of a longer sum. Op::immediate is all ones to subtract, and a carry is then a borrow.
template <class Host, bool kCarriesIn>
void add_carrying(Warp& warp, const Op& op, LaneMask lanes) {
  const Row& a = *warp.source(op, 0);
  const Row& b = *warp.source(op, 1);
  const uint32_t invert = op.immediate;
  const LaneMask carries_in = kCarriesIn ? warp.predicate_source(op, 2) ^ invert : 0;
  Row sums;
  HEDDLE_ALL_LANES(lane) {
    sums[lane] = a[lane] + (b[lane] ^ invert) - (kCarriesIn ? ones_if((carries_in & kLaneBits[lane]) != 0) : invert);
  }
  if (op.predicate_destinations[1] != kDiscardedPredicate) {
    Row carries;
    HEDDLE_ALL_LANES(lane) carries[lane] = choose(a[lane] ^ b[lane] ^ invert, ~sums[lane], a[lane]);
    warp.set_predicate(op, 1, Host::top_bits(carries) ^ invert, lanes);
  }
  write_row(*warp.destination(op), sums, lanes);
}

Handler decode_carrying(const Decoder& decoder) {
  const Instruction& instruction = decoder.instruction;
  const bool adds = instruction.opcode == Opcode::kAdd || instruction.opcode == Opcode::kSub;
  if (!adds || instruction.src[0].negate || instruction.src[1].negate) return nullptr;
  decoder.op.immediate = ones_if(instruction.opcode == Opcode::kSub);
  if (instruction.src[2].kind == Operand::Kind::kPredicate) {
    return decoder.vectorised<add_carrying<PortableHost, true>, add_carrying<Avx2Host, true>>();
  }
  return decoder.vectorised<add_carrying<PortableHost, false>, add_carrying<Avx2Host, false>>();
}

template <class T>
T smaller(T a, T b) {
  return a < b ? a : b;
}
template <class T>
T larger(T a, T b) {
  return a < b ? b : a;
}

template <class T>
Handler decode_by_sign(const Decoder& decoder) {
  const Instruction& instruction = decoder.instruction;
  switch (instruction.opcode) {
    case Opcode::kMul:
    case Opcode::kMad:
      if (!instruction.has(kWide)) return vector_handler<multiply_add_high<T>, Extras::kSigns>(decoder);
      if (decoder.modified()) return vector_handler<multiply_add_wide<T>, Extras::kSigns>(decoder);
      return decoder.vectorised<scale_and_add<PortableHost, T>, scale_and_add<Avx2Host, T>>();
    case Opcode::kMin:
      return vector_handler<smaller<T>>(decoder);
    case Opcode::kMax:
      return vector_handler<larger<T>>(decoder);
    default:
      return nullptr;
  }
}

/// The plain 32- and 64-bit forms. A multiplication is a multiply-add whose absent addend reads as zero.
Handler decode_common(const Decoder& decoder) {
  const Instruction& instruction = decoder.instruction;
  const bool wide = element_bits(instruction.type) == 64;
  switch (instruction.opcode) {
    case Opcode::kSub:
      decoder.op.negated ^= 2U;
      [[fallthrough]];
    case Opcode::kAdd:
      return wide ? signed_handler<add64>(decoder) : signed_handler<add>(decoder);
    case Opcode::kAdd3:
      return wide ? nullptr : signed_handler<add3>(decoder);
    case Opcode::kShiftAdd:
      return wide ? nullptr : signed_handler<shift_add>(decoder);
    case Opcode::kNeg:
      return wide ? nullptr : vector_handler<negate>(decoder);
    case Opcode::kAbs:
      return wide ? nullptr : vector_handler<magnitude>(decoder);
    case Opcode::kMul:
    case Opcode::kMad:
      if (instruction.has(kHigh) || instruction.has(kWide)) break;
      return wide ? vector_handler<multiply_add64, Extras::kSigns>(decoder) : signed_handler<multiply_add>(decoder);
    default:
      break;
  }
  if (wide) return nullptr;
  return is_signed(instruction.type) ? decode_by_sign<int32_t>(decoder) : decode_by_sign<uint32_t>(decoder);
}

template <class T>
T add16(uint32_t a, uint32_t b) {
  return static_cast<T>(a + b);
}
template <class T, class Result>
Result multiply_add16(T a, T b, uint32_t c) {
  return static_cast<Result>(multiply_add(a, b, c));
}

/// What code that works on bytes uses.
template <class T>
Handler decode_common16(const Decoder& decoder) {
  const Instruction& instruction = decoder.instruction;
  switch (instruction.opcode) {
    case Opcode::kSub:
      decoder.op.negated ^= 2U;
      [[fallthrough]];
    case Opcode::kAdd:
      return vector_handler<add16<T>, Extras::kSigns>(decoder);
    case Opcode::kMul:
    case Opcode::kMad:
      if (instruction.has(kHigh) || decoder.modified()) return nullptr;
      return instruction.has(kWide) ? vector_handler<multiply_add16<T, uint32_t>>(decoder)
                                    : vector_handler<multiply_add16<T, T>>(decoder);
    case Opcode::kMin:
      return lanewise<smaller<T>>;
    case Opcode::kMax:
      return lanewise<larger<T>>;
    default:
      return nullptr;
  }
}

/// a + b + carry in `bits` bits, with the carry out.
LaneResult add_with_carry(uint64_t a, uint64_t b, uint64_t carry, unsigned bits, bool with_sign) {
  const Uint128 sum = Uint128{a & low_bits(bits)} + (b & low_bits(bits)) + carry;
  return {extend(static_cast<uint64_t>(sum), bits, with_sign), (sum >> bits) != 0};
}

LaneResult multiply_any(const Instruction& instruction, Int128 a, Int128 b, uint64_t c, uint64_t carry) {
  const Type type = instruction.type;
  const unsigned bits = element_bits(type);
  const bool narrow = instruction.opcode == Opcode::kMul24 || instruction.opcode == Opcode::kMad24;
  if (narrow) {
    a = static_cast<int64_t>(extend(static_cast<uint64_t>(a), 24, is_signed(type)));
    b = static_cast<int64_t>(extend(static_cast<uint64_t>(b), 24, is_signed(type)));
  }
  const unsigned high_shift = narrow ? 16 : bits;
  const Uint128 product = static_cast<Uint128>(a) * static_cast<Uint128>(b);
  const auto part = static_cast<uint64_t>(product >> (instruction.has(kHigh) ? high_shift : 0));
  if (instruction.has(kSat)) return {saturate(integer_value(part, type) + integer_value(c, type), type)};
  return add_with_carry(part, c, carry, instruction.has(kWide) ? 2 * bits : bits, is_signed(type));
}

LaneResult arithmetic_element(const Instruction& instruction, uint64_t a, uint64_t b, uint64_t c, uint64_t d) {
  const Type type = instruction.type;
  if (instruction.src[0].negate) a = 0 - a;
  if (instruction.src[1].negate) b = 0 - b;
  if (instruction.src[2].negate && instruction.src[2].kind != Operand::Kind::kPredicate) c = 0 - c;
  const Int128 x = integer_value(a, type);
  const Int128 y = integer_value(b, type);
  const auto wrapped = [&](Int128 value) { return LaneResult{extend(static_cast<uint64_t>(value), type)}; };
  const auto rectified = [&](Int128 value) { return wrapped(instruction.has(kRelu) && value < 0 ? 0 : value); };
  switch (instruction.opcode) {
    case Opcode::kAdd:
      if (instruction.has(kSat)) return {saturate(x + y, type)};
      return add_with_carry(a, b, c, element_bits(type), is_signed(type));
    case Opcode::kSub: {
      if (instruction.has(kSat)) return {saturate(x - y, type)};
      const LaneResult sum = add_with_carry(a, ~b, c ^ 1U, element_bits(type), is_signed(type));
      return {sum.value, !sum.flag};  // A subtraction's carry is its borrow.
    }
    case Opcode::kAdd3:
      return wrapped(x + y + c);
    case Opcode::kShiftAdd:
      return wrapped((a << (c & 63U)) + b);
    case Opcode::kMin:
      return rectified(std::min(x, y));
    case Opcode::kMax:
      return rectified(std::max(x, y));
    case Opcode::kAbs:
      return wrapped(x < 0 ? -x : x);
    case Opcode::kNeg:
      return wrapped(-x);
    case Opcode::kSad:
      return wrapped((x < y ? y - x : x - y) + c);
    default:
      return multiply_any(instruction, x, y, c, d);
  }
}

LaneResult arithmetic(const Instruction& instruction, uint64_t a, uint64_t b, uint64_t c, uint64_t d) {
  const LaneResult low = arithmetic_element(instruction, a, b, c, d);
  if (!is_pair(instruction.type)) return low;
  return {(low.value & 0xffffU) | arithmetic_element(instruction, a >> 16, b >> 16, c >> 16, d).value << 16};
}

/// dp4a, and dp2a with two 16-bit elements in `a`.
template <unsigned kElements>
void dot_product(Warp& warp, const Op& op, LaneMask lanes) {
  constexpr unsigned kBits = 32 / kElements;
  const Instruction& instruction = *op.instruction;
  const uint32_t a_sign = is_signed(instruction.type) ? 1U << (kBits - 1) : 0;
  const uint32_t b_sign = is_signed(instruction.source_type) ? 0x80 : 0;
  const unsigned b_shift = kElements == 2 && instruction.has(kHigh) ? 16 : 0;
  const Row& a = *warp.source(op, 0);
  const Row& b = *warp.source(op, 1);
  Row sums = *warp.source(op, 2);
  for (unsigned element = 0; element < kElements; ++element) {
    HEDDLE_ALL_LANES(lane) {
      const uint32_t left = a[lane] >> element * kBits & ((1U << kBits) - 1);
      const uint32_t right = b[lane] >> (b_shift + element * 8) & 0xffU;
      sums[lane] += ((left ^ a_sign) - a_sign) * ((right ^ b_sign) - b_sign);
    }
  }
  write_row(*warp.destination(op), sums, lanes);
}

}  // namespace

Handler decode_integer(const Decoder& decoder) {
  const Instruction& instruction = decoder.instruction;
  if (instruction.opcode == Opcode::kDp4a) return decoder.vectorised<dot_product<4>>();
  if (instruction.opcode == Opcode::kDp2a) return decoder.vectorised<dot_product<2>>();
  const bool arithmetic_opcode = (instruction.opcode >= Opcode::kAdd && instruction.opcode <= Opcode::kMad) ||
                                 (instruction.opcode >= Opcode::kMin && instruction.opcode <= Opcode::kSad);
  const unsigned bits = element_bits(instruction.type);
  if (!arithmetic_opcode || !is_integer(instruction.type) || bits > (instruction.has(kWide) ? 32 : 64)) return nullptr;

  const auto is_predicate = [](const Operand& operand) { return operand.kind == Operand::Kind::kPredicate; };
  const bool carries = instruction.dst[1].present() || std::ranges::any_of(instruction.src, is_predicate);
  if (instruction.has(kSat) || instruction.has(kRelu)) return scalar_handler<arithmetic>;
  Handler handler = nullptr;
  if (carries) {
    if (bits == 32) handler = decode_carrying(decoder);
  } else {
    if (bits >= 32) handler = decode_common(decoder);
    if (instruction.type == Type::kS16) handler = decode_common16<int16_t>(decoder);
    if (instruction.type == Type::kU16) handler = decode_common16<uint16_t>(decoder);
  }
  return handler != nullptr ? handler : scalar_handler<arithmetic>;
}

}  // namespace heddle::isa
