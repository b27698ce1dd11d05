// Moves, logic, shifts and bit fields.
#include <array>
#include <bit>
#include <utility>

#include "isa/machine/types.h"
#include "isa/sass/translator.h"

namespace heddle::isa::sass {
namespace {

using enum Opcode;
using enum Type;

void move(Translator& in) {
  in.become(kMov, Pipeline::kInteger);
  in.out.dst[0] = in.result();
  in.out.src[0] = in.plain();
}

void select(Translator& in) {
  in.become(kSelp, Pipeline::kInteger);
  in.out.dst[0] = in.result();
  in.out.src = {in.plain(), in.plain(), in.predicate()};
}

void logic(Translator& in) {
  in.require(in.take("LUT"));
  in.become(kLop3, Pipeline::kInteger);
  if (in.at_predicate()) in.out.dst[1] = in.predicate_result();
  in.out.dst[0] = in.result();
  in.out.src = {in.plain(), in.plain(), in.plain()};
  in.out.mode = static_cast<uint8_t>(in.number());
  const Combine how = in.take("PAND") ? Combine::kAnd : Combine::kOr;
  const Operand other = in.predicate();
  if (other.index == kTruePredicate && other.negate == (how == Combine::kOr)) return;
  in.out.combine = how;
  in.out.src[3] = other;
}

void predicate_logic(Translator& in) {
  const auto input = [&] { return in.peek().suffix == "SIGN" ? in.value_of(in.next(), 1) : in.predicate(); };
  in.require(in.take("LUT"));
  in.become(kPlop3, Pipeline::kInteger, kPred);
  in.out.dst = {in.predicate_result(), in.predicate_result()};
  in.out.src = {input(), input(), input()};
  in.out.mode = static_cast<uint8_t>(in.number());
  in.out.offset = static_cast<int32_t>(in.number());
}

void shift(Translator& in) {
  const bool left = in.need_one_of({"R", "L"}) == 1;
  in.take_flag("W", kWrap);
  const bool high = in.take("HI");
  Type type = std::array{kU32, kS32, kU64, kS64}[in.need_one_of({"U32", "S32", "U64", "S64"})];
  if (in.peek(2).kind == Term::Kind::kInteger && static_cast<uint64_t>(in.peek(2).value) < 32)
    type = is_signed(type) ? kS32 : kU32;
  in.out.dst[0] = in.result();
  const std::array sources{in.plain(), in.plain(), in.plain()};
  const auto [low_word, count, high_word] = sources;
  in.out.src = {low_word, high_word, count};
  if (bits_of(type) == 32 && left == high) return in.become(left ? kShfL : kShfR, Pipeline::kInteger);
  if (bits_of(type) == 32 && !in.out.has(kWrap)) {
    in.out.src = {left ? low_word : high_word, count};
    return in.become(left ? kShl : kShr, Pipeline::kInteger, type);
  }
  in.become(kShfWide, Pipeline::kInteger, type);
  in.out.mode = left ? 1 : 0;
  in.out.flags |= high ? uint32_t{kHigh} : 0;
}

void permute(Translator& in) {
  in.become(kPrmt, Pipeline::kInteger);
  in.out.mode = static_cast<uint8_t>(in.take_one_of({"IDX", "F4E", "B4E", "RC8", "ECL", "ECR", "RC16"}).value_or(0));
  in.out.dst[0] = in.result();
  in.out.src = {in.plain(), in.plain(), in.plain()};
  std::swap(in.out.src[1], in.out.src[2]);
}

template <Opcode kOpcode>
void field(Translator& in) {
  in.take_flag("W", kWrap);
  in.become(kOpcode, Pipeline::kInteger, kOpcode == kBmsk || in.take("U32") ? kU32 : kS32);
  in.out.dst[0] = in.result();
  in.out.src = {in.plain(), in.plain()};
}

template <Opcode kOpcode>
void count_bits(Translator& in) {
  in.become(kOpcode, Pipeline::kSpecial, kOpcode != kBfind || in.take("U32") ? kU32 : kS32);
  if (kOpcode == kBfind) in.take_flag("SH", kShiftAmount);
  in.out.dst[0] = in.result();
  in.out.flags |= kExtended;
  in.out.src[0] = kOpcode == kBrev ? in.plain() : in.integer();
}

/// Those of the predicates that a mask in the last operand can name.
Operand predicate_run(Translator& in) {
  const bool uniform = in.take_word("UPR");
  in.require(uniform || in.take_word("PR"));
  const Term& mask = in.peek(1);
  const unsigned count =
      mask.kind == Term::Kind::kInteger ? std::bit_width(static_cast<unsigned>(mask.value) & 0xffU) : 8;
  in.require(count != 0 && count <= 7);
  return {uniform ? kFirstUniformPredicate : kFirstPredicate, Operand::Kind::kPredicate, static_cast<uint8_t>(count)};
}

void gather_predicates(Translator& in) {
  in.become(kPredicatesToBits, in.opcode() == "P2R" ? Pipeline::kInteger : Pipeline::kUniform);
  in.out.mode = static_cast<uint8_t>(8 * in.take_one_of({"B0", "B1", "B2", "B3"}).value_or(0));
  in.out.dst[0] = in.result();
  in.out.src = {predicate_run(in), in.plain(), in.plain()};
}

void scatter_predicates(Translator& in) {
  in.become(kBitsToPredicates, in.opcode() == "R2P" ? Pipeline::kInteger : Pipeline::kUniform);
  in.out.dst[1] = predicate_run(in);
  in.out.src = {in.element(kU8), in.plain()};
  in.out.mode = 8 * std::exchange(in.out.src[0].part, kWhole);
}

void broadcast(Translator& in) {
  in.become(kBroadcast, Pipeline::kInteger);
  if (in.at_predicate()) in.out.dst[1] = in.predicate_result();
  in.out.dst[0] = in.result();
  in.out.src = {in.plain(), in.take("OR") && in.out.dst[1].present() ? in.out.dst[1] : Translator::truth(false)};
}

}  // namespace

void add_bit_rules(Rules& rules) {
  rules.insert({{"MOV", move},
                {"SEL", select},
                {"LOP3", logic},
                {"PLOP3", predicate_logic},
                {"SHF", shift},
                {"PRMT", permute},
                {"SGXT", field<kSzext>},
                {"BMSK", field<kBmsk>},
                {"POPC", count_bits<kPopc>},
                {"FLO", count_bits<kBfind>},
                {"BREV", count_bits<kBrev>},
                {"P2R", gather_predicates},
                {"UP2UR", gather_predicates},
                {"R2P", scatter_predicates},
                {"UR2UP", scatter_predicates},
                {"R2UR", broadcast}});
}

}  // namespace heddle::isa::sass
