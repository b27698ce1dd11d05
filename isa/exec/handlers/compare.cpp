// setp and set.
#include <cmath>
#include <functional>

#include "isa/exec/handlers/host_vectors.h"

namespace heddle::isa {
namespace {

/// How two values relate; a comparison is a set of these.
enum Relation : uint8_t { kLess = 1, kEqual = 2, kGreater = 4, kUnordered = 8 };

/// By Comparison.
constexpr std::array<uint8_t, 14> kRelations{kEqual,
                                             kLess | kGreater,
                                             kLess,
                                             kLess | kEqual,
                                             kGreater,
                                             kGreater | kEqual,
                                             kUnordered | kEqual,
                                             kUnordered | kLess | kGreater,
                                             kUnordered | kLess,
                                             kUnordered | kLess | kEqual,
                                             kUnordered | kGreater,
                                             kUnordered | kGreater | kEqual,
                                             kLess | kEqual | kGreater,
                                             kUnordered};

/// Op::immediate inverts the test.
template <class Host, class T, class Test, Extras kExtras>
void set_predicates(Warp& warp, const Op& op, LaneMask lanes) {
  const Source<T, kExtras> a(warp, op, 0);
  const Source<T, kExtras> b(warp, op, 1);
  Row answers;
  if constexpr (std::is_same_v<T, double>) {
    constexpr auto kSignIfHolds = [](double x, double y) { return Test()(x, y) ? -0.0 : 0.0; };
    Row unused;
    map_doubles<kSignIfHolds>(unused, answers, a.doubles(), b.doubles());
  } else {
    HEDDLE_ALL_LANES(lane) answers[lane] = ones_if(Test()(a[lane], b[lane]));
  }
  const LaneMask holds = Host::top_bits(answers) ^ op.immediate;
  const auto how = static_cast<Combine>(op.variant);
  const LaneMask other = warp.predicate_source(op, 2);
  warp.set_predicate(op, 0, combine(how, holds, other), lanes);
  if (op.predicate_destinations[1] != kDiscardedPredicate)
    warp.set_predicate(op, 1, combine(how, ~holds, other), lanes);
}

template <class T, class Test>
Handler decode_test(const Decoder& decoder) {
  if constexpr (std::is_floating_point_v<T>) {
    if (decoder.modified() || decoder.instruction.has(kFtz)) {
      return decoder.vectorised<set_predicates<PortableHost, T, Test, Extras::kFlags>,
                                set_predicates<Avx2Host, T, Test, Extras::kFlags>>();
    }
  }
  return decoder.vectorised<set_predicates<PortableHost, T, Test, Extras::kNone>,
                            set_predicates<Avx2Host, T, Test, Extras::kNone>>();
}

/// Swapping the operands and inverting the answer reduce the comparisons to two tests, or three for floats.
template <class T>
Handler decode_vector_setp(const Decoder& decoder) {
  constexpr bool kIsFloat = std::is_floating_point_v<T>;

  constexpr unsigned kPossible = kLess | kEqual | kGreater | (kIsFloat ? kUnordered : 0);
  unsigned relations = kRelations[decoder.instruction.mode] & kPossible;
  const bool inverted = kIsFloat ? (relations & kUnordered) != 0 : std::popcount(relations) > 1;
  if (inverted) relations ^= kPossible;
  if (relations == 0 || (relations & (kLess | kGreater)) == (kLess | kGreater)) return nullptr;
  if ((relations & kGreater) != 0) decoder.swap_first_sources();
  decoder.op.immediate = ones_if(inverted);
  decoder.op.variant = static_cast<uint8_t>(decoder.instruction.combine);
  if (!decoder.instruction.src[2].present()) decoder.op.sources[2] = kTruePredicate;

  if (relations == kEqual) return decode_test<T, std::equal_to<>>(decoder);
  if constexpr (kIsFloat) {
    if ((relations & kEqual) != 0) return decode_test<T, std::less_equal<>>(decoder);
  }
  return decode_test<T, std::less<>>(decoder);
}

Handler decode_vector_setp(const Decoder& decoder) {
  switch (decoder.instruction.source_type) {
    case Type::kS16:
      return decode_vector_setp<int16_t>(decoder);
    case Type::kB16:
    case Type::kU16:
      return decode_vector_setp<uint16_t>(decoder);
    case Type::kS32:
      return decode_vector_setp<int32_t>(decoder);
    case Type::kB32:
    case Type::kU32:
      return decode_vector_setp<uint32_t>(decoder);
    case Type::kS64:
      return decode_vector_setp<int64_t>(decoder);
    case Type::kB64:
    case Type::kU64:
      return decode_vector_setp<uint64_t>(decoder);
    case Type::kF32:
      return decode_vector_setp<float>(decoder);
    case Type::kF64:
      return decode_vector_setp<double>(decoder);
    default:
      return nullptr;
  }
}

template <class T>
void compare_high_words(Warp& warp, const Op& op, LaneMask lanes) {
  const Row &a = *warp.source(op, 0), &b = *warp.source(op, 1);
  const LaneMask less = lanes_where([&](unsigned lane) { return static_cast<T>(a[lane]) < static_cast<T>(b[lane]); });
  const LaneMask equal = lanes_where([&](unsigned lane) { return a[lane] == b[lane]; });
  const unsigned relations = kRelations[op.instruction->mode];
  const LaneMask holds = choose(equal, warp.predicate_source(op, 3),
                                choose(less, ones_if((relations & kLess) != 0), ones_if((relations & kGreater) != 0)));
  const LaneMask other = warp.predicate_source(op, 2);
  warp.set_predicate(op, 0, combine(op.instruction->combine, holds, other), lanes);
  warp.set_predicate(op, 1, combine(op.instruction->combine, ~holds, other), lanes);
}

template <class T>
Relation relation_of(T a, T b) {
  if (a < b) return kLess;
  if (a > b) return kGreater;
  return a == b ? kEqual : kUnordered;
}

LaneResult compare(const Instruction& instruction, uint64_t a, uint64_t b, uint64_t c, uint64_t /*d*/) {
  const Type type = instruction.source_type;
  const auto holds = [&](unsigned shift) {
    const Relation relation = is_integer(type) ? relation_of(integer_value(a, type), integer_value(b, type))
                                               : relation_of(float_operand(instruction, type, 0, a >> shift),
                                                             float_operand(instruction, type, 1, b >> shift));
    return (kRelations[instruction.mode] & relation) != 0;
  };
  const auto combined = [&](bool value) { return combine(instruction.combine, value ? 1 : 0, c) != 0; };
  const bool first = combined(holds(0));
  const bool second = combined(is_pair(type) ? holds(16) : !holds(0));
  if (instruction.opcode == Opcode::kSetp) return {static_cast<uint64_t>(first), second};

  const uint64_t truth =
      is_integer(instruction.type) ? extend(~uint64_t{0}, instruction.type) : format_of(instruction.type).one();
  if (!is_pair(type)) return {first ? truth : 0};
  return {(first ? truth & 0xffffU : 0) | (second ? truth << 16 : 0)};
}

}  // namespace

Handler decode_comparison(const Decoder& decoder) {
  const Instruction& instruction = decoder.instruction;
  if (instruction.opcode == Opcode::kSetpExtended && instruction.mode < kRelations.size()) {
    if (!instruction.src[2].present()) decoder.op.sources[2] = kTruePredicate;
    return is_signed(instruction.source_type) ? decoder.vectorised<compare_high_words<int32_t>>()
                                              : decoder.vectorised<compare_high_words<uint32_t>>();
  }
  if (instruction.opcode != Opcode::kSetp && instruction.opcode != Opcode::kSet) return nullptr;
  if (instruction.mode >= kRelations.size() || element_bits(instruction.source_type) > 64) return nullptr;
  const Handler handler = instruction.opcode == Opcode::kSetp ? decode_vector_setp(decoder) : nullptr;
  return handler != nullptr ? handler : scalar_handler<compare>;
}

}  // namespace heddle::isa
