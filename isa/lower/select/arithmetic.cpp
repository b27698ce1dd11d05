// Arithmetic, logic and comparisons. Most are one row of a table and one machine instruction.
#include <fmt/core.h>

#include "isa/lower/select/selector.h"

namespace heddle::isa::select {
namespace {

using enum Type;
using Types = uint32_t;

constexpr Types any_of(std::initializer_list<Type> types) {
  Types set = 0;
  for (const Type type : types) set |= 1U << static_cast<unsigned>(type);
  return set;
}

constexpr Types kInt32 = any_of({kU32, kS32});
constexpr Types kWideInts = kInt32 | any_of({kU64, kS64});
constexpr Types kInts = kWideInts | any_of({kU16, kS16});
constexpr Types kPackedInts = any_of({kU16x2, kS16x2});
constexpr Types kSignedInts = any_of({kS16, kS32, kS64});
constexpr Types kFloats = any_of({kF32, kF64});
constexpr Types kHalves = any_of({kF16, kF16x2, kBf16, kBf16x2});
constexpr Types kWideBits = any_of({kB32, kB64});
constexpr Types kBits = kWideBits | any_of({kB16});
constexpr Types kLogical = kBits | any_of({kPred});
constexpr Types kScalars = kBits | kInts | kFloats;
constexpr uint32_t kRounds = 1U << 29;  ///< Among a row's flags: it takes a rounding suffix.

struct Row {
  std::string_view name;
  Opcode opcode;
  Types types;
  /// A letter per operand: `t` the type, `w` twice that if .wide, `u` 32 bits, `p` a predicate, `s` the second type.
  std::string_view operands;
  uint32_t flags = 0;
};

// clang-format off
/// A name has a row for each group of types whose suffixes differ.
constexpr Row kRows[] = {
    {"add", Opcode::kAdd, kInts | kPackedInts, "ttt", kSat},
    {"add", Opcode::kAdd, kFloats | kHalves, "ttt", kRounds | kFtz | kSat},
    {"sub", Opcode::kSub, kInts, "ttt", kSat},
    {"sub", Opcode::kSub, kFloats | kHalves, "ttt", kRounds | kFtz | kSat},
    {"mul", Opcode::kMul, kInts, "wtt", kHigh | kWide},
    {"mul", Opcode::kMul, kFloats | kHalves, "ttt", kRounds | kFtz | kSat},
    {"mad", Opcode::kMad, kInts, "wttw", kHigh | kWide | kSat},
    {"mad", Opcode::kFma, kFloats, "tttt", kRounds | kFtz | kSat},
    {"addc", Opcode::kAdd, kWideInts, "ttt"},
    {"subc", Opcode::kSub, kWideInts, "ttt"},
    {"madc", Opcode::kMad, kWideInts, "tttt", kHigh},
    {"fma", Opcode::kFma, kFloats | kHalves, "tttt", kRounds | kFtz | kSat | kRelu},
    {"div", Opcode::kDiv, kInts, "ttt"},
    {"div", Opcode::kDiv, kFloats, "ttt", kRounds | kFtz | kApprox | kFull},
    {"rem", Opcode::kRem, kInts, "ttt"},
    {"min", Opcode::kMin, kInts | kPackedInts, "ttt", kRelu},
    {"min", Opcode::kMin, kFloats | kHalves, "ttt", kFtz | kPropagateNan | kXorSignAbs},
    {"max", Opcode::kMax, kInts | kPackedInts, "ttt", kRelu},
    {"max", Opcode::kMax, kFloats | kHalves, "ttt", kFtz | kPropagateNan | kXorSignAbs},
    {"abs", Opcode::kAbs, kSignedInts, "tt"},
    {"abs", Opcode::kAbs, kFloats | kHalves, "tt", kFtz},
    {"neg", Opcode::kNeg, kSignedInts, "tt"},
    {"neg", Opcode::kNeg, kFloats | kHalves, "tt", kFtz},
    {"mul24", Opcode::kMul24, kInt32, "ttt", kHigh},
    {"mad24", Opcode::kMad24, kInt32, "tttt", kHigh | kSat},
    {"sad", Opcode::kSad, kInts, "tttt"},
    {"dp4a", Opcode::kDp4a, kInt32, "utsu"},
    {"dp2a", Opcode::kDp2a, kInt32, "utsu", kHigh},
    {"copysign", Opcode::kCopysign, kFloats, "ttt"},
    {"testp", Opcode::kTestp, kFloats, "pt"},
    {"rcp", Opcode::kRcp, kFloats, "tt", kRounds | kFtz | kApprox},
    {"sqrt", Opcode::kSqrt, kFloats, "tt", kRounds | kFtz | kApprox},
    {"rsqrt", Opcode::kRsqrt, kFloats, "tt", kFtz | kApprox},
    {"ex2", Opcode::kEx2, any_of({kF32}) | kHalves, "tt", kFtz | kApprox},
    {"lg2", Opcode::kLg2, any_of({kF32}), "tt", kFtz | kApprox},
    {"sin", Opcode::kSin, any_of({kF32}), "tt", kFtz | kApprox},
    {"cos", Opcode::kCos, any_of({kF32}), "tt", kFtz | kApprox},
    {"tanh", Opcode::kTanh, any_of({kF32}) | kHalves, "tt", kApprox},
    {"and", Opcode::kAnd, kLogical, "ttt"},
    {"or", Opcode::kOr, kLogical, "ttt"},
    {"xor", Opcode::kXor, kLogical, "ttt"},
    {"not", Opcode::kNot, kLogical, "tt"},
    {"cnot", Opcode::kCnot, kBits, "tt"},
    {"shl", Opcode::kShl, kBits, "ttu"},
    {"shr", Opcode::kShr, kBits | kInts, "ttu"},
    {"shf", Opcode::kShfL, any_of({kB32}), "tttu", kWrap},
    {"szext", Opcode::kSzext, kInt32, "ttu", kWrap},
    {"bmsk", Opcode::kBmsk, any_of({kB32}), "tuu", kWrap},
    {"popc", Opcode::kPopc, kWideBits, "ut"},
    {"clz", Opcode::kClz, kWideBits, "ut"},
    {"brev", Opcode::kBrev, kWideBits, "tt"},
    {"bfind", Opcode::kBfind, kWideInts, "ut", kShiftAmount},
    {"bfe", Opcode::kBfe, kWideInts, "ttuu"},
    {"bfi", Opcode::kBfi, kWideBits, "tttuu"},
    {"fns", Opcode::kFns, any_of({kB32}), "ttuu"},
    {"prmt", Opcode::kPrmt, any_of({kB32}), "tttt"},
    {"selp", Opcode::kSelp, kScalars, "tttp"},
    {"slct", Opcode::kSlct, kScalars, "ttts", kFtz},
};
// clang-format on

Type operand_type(Selector& selector, const Form& form, char letter) {
  if (letter == 'u') return kU32;
  if (letter == 'p') return kPred;
  if (letter == 's') return form.source_type;
  if (letter == 't' || !form.has(kWide)) return form.type;
  if (bits_of(form.type) == 64) selector.refuse("a 64-bit product cannot be .wide");
  return static_cast<Type>(static_cast<unsigned>(form.type) + 1);
}

/// Takes the suffixes that only one opcode has.
void take_mode(Selector& selector, Form& form) {
  Suffixes& suffixes = selector.suffixes();
  if (form.opcode == Opcode::kPrmt) {
    const auto mode = suffixes.take_one_of({"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"});
    form.mode = mode ? *mode + 1 : 0;
  } else if (form.opcode == Opcode::kTestp) {
    const auto mode = suffixes.take_one_of({"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
    if (!mode) selector.refuse("the property to test is missing");
    form.mode = *mode;
  } else if (form.opcode == Opcode::kShfL && !suffixes.take("l")) {
    if (!suffixes.take("r")) selector.refuse("the direction is missing");
    form.opcode = Opcode::kShfR;
  } else if (form.opcode == Opcode::kSlct) {
    form.source_type = selector.take_type({kS32, kF32});
  } else if (form.opcode == Opcode::kDp4a || form.opcode == Opcode::kDp2a) {
    form.source_type = selector.take_type({kS32, kU32});
  }
}

/// Logic and selection treat each word alone, which lets later passes do the same.
bool split_into_words(Selector& selector, const ir::Inst& inst) {
  const bool is_wordwise = (inst.opcode >= Opcode::kAnd && inst.opcode <= Opcode::kNot) || inst.opcode == Opcode::kSelp;
  if (!is_wordwise || bits_of(inst.type) != 64 || !inst.dst[0].present()) return false;
  for (unsigned word = 0; word < 2; ++word) {
    const Value second = inst.src[1].present() ? inst.src[1].slice(word, 1) : Value{};
    selector.build().emit({inst.opcode, kB32}, inst.dst[0][word], {inst.src[0][word], second, inst.src[2]});
  }
  return true;
}

void select_row(Selector& selector, const Row& row, Type type) {
  Suffixes& suffixes = selector.suffixes();
  ir::Inst inst;
  inst.form() = {.opcode = row.opcode, .type = type, .flags = suffixes.take_flags(row.flags)};
  if (inst.has(kApprox) && inst.has(kFull)) selector.refuse("it cannot be both .approx and .full");
  if (inst.has(kHigh) && inst.has(kWide)) selector.refuse("a product cannot be both .hi and .wide");
  if ((row.flags & kRounds) != 0) {
    const auto rounding = suffixes.take_rounding();
    inst.rounding = rounding.value_or(Rounding::kNearestEven);
    const bool fuses = selector.options().fuse && selector.options().optimize;
    if (fuses && !rounding && row.opcode <= Opcode::kMul) inst.flags |= ir::kContractible;
  }
  take_mode(selector, inst);
  const size_t sources = row.operands.size() - 1;
  for (size_t index = 0; index < sources; ++index) {
    inst.src[index] = selector.read(index + 1, operand_type(selector, inst, row.operands[index + 1]));
  }
  inst.dst[0] = selector.destination(0, operand_type(selector, inst, row.operands[0]));
  const bool can_carry = (row.opcode == Opcode::kAdd || row.opcode == Opcode::kSub || row.opcode == Opcode::kMad) &&
                         (any_of({type}) & kWideInts) != 0 && !inst.has(kWide | kSat);
  // PTX calls a subtraction's flag a borrow, but GPUs keep its opposite.
  // nvcc's 128-bit division reads that with addc.
  const bool borrows = row.opcode == Opcode::kSub;
  if (can_carry && row.name.ends_with('c')) inst.src[sources] = Value(selector.carry()).negated(borrows);
  if (can_carry && suffixes.take("cc"))
    inst.dst[1] = borrows ? selector.function().new_value(ir::Bank::kPredicate) : selector.carry();
  if (split_into_words(selector, inst)) return;
  if (inst.opcode == Opcode::kSelp) inst.type = kB32;
  selector.build().emit(inst, inst.dst[0], {inst.src[0], inst.src[1], inst.src[2], inst.src[3]}).dst[1] = inst.dst[1];
  if (borrows && inst.dst[1].present()) selector.build().copy(selector.carry(), inst.dst[1].negated());
}

/// `first` is the first row of its name.
void select_by_type(Selector& selector, const Row* first) {
  const Type type = selector.take_type();
  for (const Row* row = first; row != std::end(kRows) && row->name == first->name; ++row) {
    if ((row->types & any_of({type})) != 0) return select_row(selector, *row, type);
  }
  selector.refuse(fmt::format("the type .{} is not supported here", name_of(type)));
}

void select_lop3(Selector& selector) {
  const Type type = selector.take_type({kB32});
  const Form form{.opcode = Opcode::kLop3, .type = type, .mode = static_cast<uint8_t>(selector.read_literal(4))};
  const Value result =
      selector.build().compute(form, 1, {selector.read(1, type), selector.read(2, type), selector.read(3, type)});
  const auto [word, predicate] = selector.destinations(0, type, kPred);
  Form test = ir::comparison(Comparison::kNe, kU32);
  test.combine = selector.suffixes().take_combine();
  if (test.combine != Combine::kNone)
    selector.build().emit(test, predicate, {result, ir::kZero, selector.read(5, kPred)});
  if (word.present()) selector.build().copy(word, result);
}

void select_comparison(Selector& selector, Opcode opcode) {
  Suffixes& suffixes = selector.suffixes();
  Form form{.opcode = opcode, .combine = suffixes.take_combine(), .flags = suffixes.take_flags(kFtz)};
  if (opcode == Opcode::kSet)
    form.type = selector.take_type({kU16, kS16, kU32, kS32, kF32, kF16, kF16x2, kBf16, kBf16x2});
  form.source_type = selector.take_type(
      {kB16, kB32, kB64, kU16, kU32, kU64, kS16, kS32, kS64, kF32, kF64, kF16, kF16x2, kBf16, kBf16x2});
  auto test = suffixes.take_one_of({"eq", "ne", "lt", "le", "gt", "ge"});
  if (!test && is_float(form.source_type)) {
    test = suffixes.take_one_of({"equ", "neu", "ltu", "leu", "gtu", "geu", "num", "nan"});
    if (test) *test += ir::mode_of(Comparison::kEqu);
  } else if (!test && !is_signed(form.source_type)) {
    test = suffixes.take_one_of({"lo", "ls", "hi", "hs"});
    if (test) *test += ir::mode_of(Comparison::kLt);
  }
  if (!test) selector.refuse("it needs a comparison that suits its type");
  form.mode = *test;
  const Value a = selector.read(1, form.source_type);
  const Value b = selector.read(2, form.source_type);
  const Value other = form.combine == Combine::kNone ? Value{} : selector.read(3, kPred);
  if (opcode == Opcode::kSet) {
    selector.build().emit(form, selector.destination(0, form.type), {a, b, other});
  } else {
    selector.build().emit(form, {}, {a, b, other}).dst = selector.destinations(0, kPred, kPred);
  }
}

}  // namespace

void add_arithmetic(Handlers& handlers) {
  for (const Row& row : kRows)
    handlers.emplace(row.name, [&row](Selector& selector) { select_by_type(selector, &row); });
  handlers["lop3"] = select_lop3;
  handlers["setp"] = [](Selector& selector) { select_comparison(selector, Opcode::kSetp); };
  handlers["set"] = [](Selector& selector) { select_comparison(selector, Opcode::kSet); };
}

}  // namespace heddle::isa::select
