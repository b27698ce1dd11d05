// Moves, selections, logic, shifts and bit fields.
#include <algorithm>
#include <functional>

#include "isa/exec/handlers/lanes.h"

namespace heddle::isa {
namespace {

template <class T>
T identity(T a) {
  return a;
}

void move_rows(Warp& warp, const Op& op, LaneMask lanes) {
  const Row* const source = warp.source(op, 0);
  Row* const destination = warp.destination(op);
  // Overlapping runs are copied from the end that is safe.
  const bool downwards = std::less<const Row*>()(source, destination);
  for (unsigned step = 0; step < op.words; ++step) {
    const unsigned word = downwards ? op.words - 1 - step : step;
    write_row(destination[word], source[word], lanes);
  }
}

template <unsigned kWords>
void select(Warp& warp, const Op& op, LaneMask lanes) {
  std::array<Row, kWords> rows;
  const LaneMask choice = warp.predicate_source(op, 2);
  for (unsigned word = 0; word < kWords; ++word) {
    blend(rows[word], warp.source(op, 0)[word], warp.source(op, 1)[word], choice);
  }
  for (unsigned word = 0; word < kWords; ++word) write_row(warp.destination(op)[word], rows[word], lanes);
}

uint32_t bit_and(uint32_t a, uint32_t b) { return a & b; }
uint32_t bit_or(uint32_t a, uint32_t b) { return a | b; }
uint32_t bit_xor(uint32_t a, uint32_t b) { return a ^ b; }
uint32_t bit_not(uint32_t a, uint32_t /*b*/) { return ~a; }
uint32_t first_of(uint32_t a, uint32_t /*b*/) { return a; }

template <auto kLogic>
Words logic64(Words a, Words b) {
  return {kLogic(a.low, b.low), kLogic(a.high, b.high)};
}
template <auto kLogic, class T>
T logic16(uint32_t a, uint32_t b) {
  return static_cast<T>(kLogic(a, b));
}
template <auto kLogic>
void predicate_logic(Warp& warp, const Op& op, LaneMask lanes) {
  warp.set_predicate(op, 0, kLogic(warp.predicate_source(op, 0), warp.predicate_source(op, 1)), lanes);
}
template <auto kLogic>
Handler decode_predicate_logic(const Decoder& decoder) {
  if (!decoder.instruction.src[1].present()) decoder.op.sources[1] = kTruePredicate;
  return predicate_logic<kLogic>;
}

template <auto kLogic>
Handler decode_logic(const Decoder& decoder) {
  switch (element_bits(decoder.instruction.type)) {
    case 1:
      return decode_predicate_logic<kLogic>(decoder);
    case 16:
      return lanewise<logic16<kLogic, uint16_t>>;
    case 32:
      return vector_handler<kLogic>(decoder);
    case 64:
      return vector_handler<logic64<kLogic>>(decoder);
    default:
      return nullptr;
  }
}

void look_up_table(Warp& warp, const Op& op, LaneMask lanes) {
  const Row& a = *warp.source(op, 0);
  const Row& b = *warp.source(op, 1);
  const Row& c = *warp.source(op, 2);
  const auto entry = [table = op.immediate](unsigned index) { return ones_if(has_lane(table, index)); };

  Row result;
  HEDDLE_ALL_LANES(lane) {
    const auto by_c = [&](unsigned index) { return choose(c[lane], entry(index + 1), entry(index)); };
    result[lane] = choose(a[lane], choose(b[lane], by_c(6), by_c(4)), choose(b[lane], by_c(2), by_c(0)));
  }
  if (op.predicate_destinations[1] != kDiscardedPredicate) {
    const Instruction& instruction = *op.instruction;
    LaneMask holds = lanes_where([&](unsigned lane) { return result[lane] != 0; });
    if (instruction.combine != Combine::kNone)
      holds = combine(instruction.combine, holds, warp.read_predicate(instruction.src[3]));
    warp.set_predicate(op, 1, holds, lanes);
  }
  write_row(*warp.destination(op), result, lanes);
}

// A count beyond the width shifts everything out.
template <class T>
T shift_left(T a, uint32_t count) {
  constexpr unsigned kBits = 8 * sizeof(T);
  return count < kBits ? static_cast<T>(a << static_cast<T>(count % kBits)) : T{0};
}
template <class T>
T shift_right(T a, uint32_t count) {
  constexpr unsigned kBits = 8 * sizeof(T);
  const auto shifted = static_cast<T>(a >> static_cast<T>(std::min(count, kBits - 1)));
  return count < kBits || std::is_signed_v<T> ? shifted : T{0};
}

template <bool kLeft, bool kWraps>
uint32_t funnel_shift(uint32_t low, uint32_t high, uint32_t count) {
  count = kWraps ? count & 31U : std::min(count, 32U);
  const uint32_t left = kLeft ? count : 32 - count;
  return shift_left(high, left) | shift_right(low, 32 - left);
}

/// Op::immediate masks the count, and Op::variant is the largest that has an effect.
template <class T, bool kLeft>
void shift_pair(Warp& warp, const Op& op, LaneMask lanes) {
  const Row &low = *warp.source(op, 0), &high = *warp.source(op, 1), &counts = *warp.source(op, 2);
  const unsigned kept = op.instruction->has(kHigh) ? 32 : 0;
  Row result;
  HEDDLE_ALL_LANES(lane) {
    const auto pair = static_cast<T>(uint64_t{high[lane]} << 32 | low[lane]);
    const uint32_t count = std::min<uint32_t>(counts[lane] & op.immediate, op.variant);
    result[lane] = static_cast<uint32_t>(
        static_cast<uint64_t>(kLeft ? shift_left(pair, count) : shift_right(pair, count)) >> kept);
  }
  write_row(*warp.destination(op), result, lanes);
}

Handler decode_pair_shift(const Decoder& decoder) {
  const Instruction& instruction = decoder.instruction;
  decoder.op.variant = static_cast<uint8_t>(element_bits(instruction.type));
  decoder.op.immediate = instruction.has(kWrap) ? decoder.op.variant - 1U : ~0U;
  if (instruction.mode != 0) return decoder.vectorised<shift_pair<uint64_t, true>>();
  return is_signed(instruction.type) ? decoder.vectorised<shift_pair<int64_t, false>>()
                                     : decoder.vectorised<shift_pair<uint64_t, false>>();
}

Handler decode_shift(const Decoder& decoder) {
  const Instruction& instruction = decoder.instruction;
  const bool left = instruction.opcode == Opcode::kShl;
  const bool arithmetic = is_signed(instruction.type);
  switch (element_bits(instruction.type)) {
    case 16:
      if (left) return lanewise<shift_left<uint16_t>>;
      return arithmetic ? lanewise<shift_right<int16_t>> : lanewise<shift_right<uint16_t>>;
    case 32:
      if (left) return vector_handler<shift_left<uint32_t>>(decoder);
      return arithmetic ? vector_handler<shift_right<int32_t>>(decoder)
                        : vector_handler<shift_right<uint32_t>>(decoder);
    case 64:
      if (left) return vector_handler<shift_left<uint64_t>>(decoder);
      return arithmetic ? vector_handler<shift_right<int64_t>>(decoder)
                        : vector_handler<shift_right<uint64_t>>(decoder);
    default:
      return nullptr;
  }
}

uint32_t permute(uint32_t a, uint32_t b, uint32_t selectors) {
  const auto byte_at = [&](unsigned position) {
    const uint32_t selector = selectors >> 4 * position;
    const uint32_t byte = ((selector & 4U) != 0 ? b : a) >> (selector & 3U) * 8;
    return (((selector & 8U) != 0 ? ones_if((byte & 0x80U) != 0) : byte) & 0xffU) << 8 * position;
  };
  return byte_at(0) | byte_at(1) | byte_at(2) | byte_at(3);
}

uint32_t count_ones(uint32_t a) { return std::popcount(a); }
uint32_t top_bit(uint32_t a) { return 31 - std::countl_zero(a); }
template <class T>
uint32_t extend_field(uint32_t a, uint32_t bits) {
  const uint32_t unused = 32 - std::min(bits, 32U);
  return static_cast<uint32_t>(static_cast<T>(a << unused % 32) >> unused % 32) & ones_if(bits != 0);
}

uint64_t permute_by_mode(PermuteMode mode, uint64_t a, uint64_t b, uint64_t c) {
  // The selectors that each mode after kDefault stands for, by the low two bits of c.
  static constexpr std::array<std::array<uint16_t, 4>, 6> kSelectors{{{0x3210, 0x4321, 0x5432, 0x6543},
                                                                      {0x5670, 0x6701, 0x7012, 0x0123},
                                                                      {0x0000, 0x1111, 0x2222, 0x3333},
                                                                      {0x3210, 0x3211, 0x3222, 0x3333},
                                                                      {0x0000, 0x1110, 0x2210, 0x3210},
                                                                      {0x1010, 0x3232, 0x1010, 0x3232}}};
  return permute(a, b, kSelectors.at(static_cast<size_t>(mode) - 1)[c & 3U]);
}

uint64_t reverse_bits(uint64_t a, unsigned bits) {
  a = __builtin_bswap64(a);
  a = (a & 0x0f0f'0f0f'0f0f'0f0f) << 4 | (a >> 4 & 0x0f0f'0f0f'0f0f'0f0f);
  a = (a & 0x3333'3333'3333'3333) << 2 | (a >> 2 & 0x3333'3333'3333'3333);
  a = (a & 0x5555'5555'5555'5555) << 1 | (a >> 1 & 0x5555'5555'5555'5555);
  return a >> (64 - bits);
}

uint64_t find_top_bit(const Instruction& instruction, uint64_t a) {
  if (is_signed(instruction.type) && static_cast<int64_t>(a) < 0) a = ~a;
  if (a == 0) return kAllLanes;
  const unsigned position = 63 - std::countl_zero(a);
  return instruction.has(kShiftAmount) ? element_bits(instruction.type) - 1 - position : position;
}

uint64_t extract_field(Type type, uint64_t a, unsigned position, unsigned length) {
  if (length == 0) return 0;
  // `a` is already extended, so bits past its top are the ones the field should get.
  const uint64_t shifted = is_signed(type) ? shift_right(static_cast<int64_t>(a), position) : shift_right(a, position);
  return extend(shifted, std::min(length, 64U), is_signed(type));
}

uint64_t insert_field(uint64_t field, uint64_t base, unsigned position, unsigned length) {
  const uint64_t mask = shift_left(low_bits(length), position);
  return (base & ~mask) | (shift_left(field, position) & mask);
}

/// The position of the n-th set bit from `base`, counting downwards if n is negative.
uint64_t find_nth_bit(uint32_t mask, uint32_t base, int32_t n) {
  if (n == 0) return base < 32 && has_lane(mask, base) ? base : kAllLanes;
  const int32_t step = n > 0 ? 1 : -1;
  for (uint32_t position = base; position < 32; position += step) {
    if (has_lane(mask, position)) n -= step;
    if (n == 0) return position;
  }
  return kAllLanes;
}

bool selects_first(const Instruction& instruction, uint32_t c) {
  if (instruction.source_type != Type::kF32) return static_cast<int32_t>(c) >= 0;
  return std::bit_cast<float>(flush_subnormal(c, ones_if(instruction.has(kFtz)))) >= 0;
}

LaneResult bit_operation(const Instruction& instruction, uint64_t a, uint64_t b, uint64_t c, uint64_t d) {
  const Type type = instruction.type;
  const unsigned bits = element_bits(type);
  const auto count = [&](uint64_t value) {
    return static_cast<unsigned>(instruction.has(kWrap) ? value & 31U : std::min<uint64_t>(value, 32));
  };
  if (instruction.src[0].negate) a = ~a & low_bits(bits);
  switch (instruction.opcode) {
    case Opcode::kSlct:
      return {selects_first(instruction, c) ? a : b};
    case Opcode::kCnot:
      return {extend(a, type) == 0 ? 1U : 0U};
    case Opcode::kSzext:
      return {count(b) == 0 ? 0 : extend(a, count(b), is_signed(type))};
    case Opcode::kBmsk:
      return {low_bits(count(b)) << count(a)};
    case Opcode::kPopc:
      return {static_cast<uint64_t>(std::popcount(a))};
    case Opcode::kBrev:
      return {reverse_bits(a, bits)};
    case Opcode::kBfind:
      return {find_top_bit(instruction, extend(a, type))};
    case Opcode::kBfe:
      return {extract_field(type, extend(a, type), b & 0xffU, c & 0xffU)};
    case Opcode::kBfi:
      return {insert_field(a, b, c & 0xffU, d & 0xffU)};
    case Opcode::kFns:
      return {find_nth_bit(a, b, static_cast<int32_t>(c))};
    default:
      return {permute_by_mode(instruction.mode_as<PermuteMode>(), a, b, c)};
  }
}

Handler decode_move(const Decoder& decoder) {
  if (decoder.instruction.src[0].kind == Operand::Kind::kPredicate) return decode_predicate_logic<first_of>(decoder);
  if (decoder.op.words == 1) return vector_handler<identity<uint32_t>>(decoder);
  return decoder.vectorised<move_rows>();
}

template <bool kLeft>
Handler decode_funnel_shift(const Decoder& decoder) {
  return decoder.instruction.has(kWrap) ? vector_handler<funnel_shift<kLeft, true>>(decoder)
                                        : vector_handler<funnel_shift<kLeft, false>>(decoder);
}

}  // namespace

Handler decode_bits(const Decoder& decoder) {
  const Instruction& instruction = decoder.instruction;
  const bool wide = instruction.src[0].words == 2;
  switch (instruction.opcode) {
    case Opcode::kMov:
      return decode_move(decoder);
    case Opcode::kSelp:
      return wide ? decoder.vectorised<select<2>>() : decoder.vectorised<select<1>>();
    case Opcode::kAnd:
      return decode_logic<bit_and>(decoder);
    case Opcode::kOr:
      return decode_logic<bit_or>(decoder);
    case Opcode::kXor:
      return decode_logic<bit_xor>(decoder);
    case Opcode::kNot:
      return decode_logic<bit_not>(decoder);
    case Opcode::kLop3:
      decoder.op.immediate = instruction.mode;
      return decoder.vectorised<look_up_table>();
    case Opcode::kShl:
    case Opcode::kShr:
      return decode_shift(decoder);
    case Opcode::kShfWide:
      return decode_pair_shift(decoder);
    case Opcode::kShfL:
      return decode_funnel_shift<true>(decoder);
    case Opcode::kShfR:
      return decode_funnel_shift<false>(decoder);
    case Opcode::kPopc:
      return decoder.modified() ? scalar_handler<bit_operation> : vector_handler<count_ones>(decoder);
    case Opcode::kPrmt:
      if (instruction.mode_as<PermuteMode>() == PermuteMode::kDefault) return vector_handler<permute>(decoder);
      return instruction.mode_as<PermuteMode>() <= PermuteMode::kRc16 ? scalar_handler<bit_operation> : nullptr;
    case Opcode::kSzext:
      if (instruction.has(kWrap)) return scalar_handler<bit_operation>;
      return is_signed(instruction.type) ? vector_handler<extend_field<int32_t>>(decoder)
                                         : vector_handler<extend_field<uint32_t>>(decoder);
    case Opcode::kBfind:
      if (instruction.type != Type::kU32 || instruction.flags != 0 || decoder.modified())
        return scalar_handler<bit_operation>;
      return vector_handler<top_bit>(decoder);
    case Opcode::kSlct:
    case Opcode::kCnot:
    case Opcode::kBmsk:
    case Opcode::kBrev:
    case Opcode::kBfe:
    case Opcode::kBfi:
    case Opcode::kFns:
      return scalar_handler<bit_operation>;
    default:
      return nullptr;
  }
}

}  // namespace heddle::isa
