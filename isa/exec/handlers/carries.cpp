// SASS's sums with carries, from which ptxas builds all wider integer arithmetic.
#include "isa/exec/handlers/host_vectors.h"

namespace heddle::isa {
namespace {

/// A word of every lane, and how often it has overflowed.
class Sum {
 public:
  explicit Sum(const Op& op) : op_(op), complements_(op.instruction->has(kExtended)) {}

  void add(const Row& term) {
    HEDDLE_ALL_LANES(lane) {
      words_[lane] += term[lane];
      carries_[lane] -= ones_if(words_[lane] < term[lane]);
    }
  }
  void add_ones(LaneMask lanes) {
    if (lanes == 0) return;
    Row ones;
    HEDDLE_ALL_LANES(lane) ones[lane] = (lanes & kLaneBits[lane]) != 0 ? 1 : 0;
    add(ones);
  }
  /// With the `negate` of a source. Only the lowest word of a negation gets its 1.
  void add_as(unsigned source, const Row& term, bool lowest = true) {
    if (!has_lane(op_.negated, source)) return add(term);
    Row complement;
    HEDDLE_ALL_LANES(lane) complement[lane] = ~term[lane];
    add(complement);
    if (lowest && !complements_) add_ones(kAllLanes);
  }
  /// Returns the word, and goes on to the next higher one.
  Row carry_on() { return std::exchange(words_, std::exchange(carries_, Row{})); }

  [[nodiscard]] const Row& words() const { return words_; }
  [[nodiscard]] LaneMask carried(uint32_t times) const {
    return lanes_where([&](unsigned lane) { return carries_[lane] >= times; });
  }

 private:
  const Op& op_;
  bool complements_;
  Row words_{};
  Row carries_{};
};

void finish(Warp& warp, const Op& op, const Sum& sum, LaneMask lanes, unsigned word = 0) {
  if (op.predicate_destinations[1] != kDiscardedPredicate) warp.set_predicate(op, 1, sum.carried(1), lanes);
  write_row(warp.destination(op)[word], sum.words(), lanes);
}

void add_three(Warp& warp, const Op& op, LaneMask lanes) {
  const auto named = [&](unsigned byte) { return op.immediate >> 8 * byte & 0x7fU; };
  Sum sum(op);
  for (unsigned source = 0; source < 3; ++source) sum.add_as(source, *warp.source(op, source));
  for (const unsigned byte : {2U, 3U})
    sum.add_ones(warp.predicate(named(byte)) ^ ones_if(has_lane(op.immediate, 8 * byte + 7)));
  uint32_t times = 0;
  for (const unsigned byte : {0U, 1U}) {
    if (named(byte) != kTruePredicate)
      warp.predicate(named(byte)) = choose(lanes, sum.carried(++times), warp.predicate(named(byte)));
  }
  write_row(*warp.destination(op), sum.words(), lanes);
}

void shift_and_add(Warp& warp, const Op& op, LaneMask lanes) {
  const Instruction& instruction = *op.instruction;
  const Row &low = *warp.source(op, 0), &high = *warp.source(op, 2);
  const unsigned count = instruction.mode % 32;
  const uint32_t extends = ones_if(instruction.type == Type::kS32);
  const uint32_t upper = ones_if(instruction.has(kHigh));
  Row shifted;
  HEDDLE_ALL_LANES(lane) {
    const uint32_t top = choose(extends, ones_if((low[lane] & kSignBit) != 0), high[lane]);
    shifted[lane] = choose(upper, top << count | low[lane] >> 1 >> (31 - count), low[lane] << count);
  }
  Sum sum(op);
  sum.add_as(0, shifted);
  sum.add_as(1, *warp.source(op, 1));
  sum.add_ones(warp.predicate_source(op, 3));
  finish(warp, op, sum, lanes);
}

template <class Host, class T>
void multiply_and_add(Warp& warp, const Op& op, LaneMask lanes) {
  const Instruction& instruction = *op.instruction;
  Row low;
  Row high;
  for (unsigned octet = 0; octet < kOctets; ++octet) {
    Host::template multiply_wide<T>(octets(*warp.source(op, 0))[octet], octets(*warp.source(op, 1))[octet],
                                    octets(low)[octet], octets(high)[octet]);
  }
  Sum sum(op);
  sum.add(low);
  sum.add_as(2, *warp.source(op, 2));
  sum.add_ones(warp.predicate_source(op, 3));
  if (!instruction.has(kWide) && !instruction.has(kHigh)) return finish(warp, op, sum, lanes);
  low = sum.carry_on();
  sum.add(high);
  sum.add_as(2, warp.source(op, 2)[1], false);
  if (instruction.has(kWide)) write_row(*warp.destination(op), low, lanes);
  finish(warp, op, sum, lanes, instruction.has(kWide) ? 1 : 0);
}

}  // namespace

Handler decode_carries(const Decoder& decoder) {
  const Instruction& instruction = decoder.instruction;
  if (instruction.src[3].kind != Operand::Kind::kPredicate) return nullptr;
  switch (instruction.opcode) {
    case Opcode::kAddCarries:
      decoder.op.immediate = static_cast<uint32_t>(instruction.offset);
      return decoder.vectorised<add_three>();
    case Opcode::kShiftAddCarry:
      return decoder.vectorised<shift_and_add>();
    case Opcode::kMadCarry:
      if (is_signed(instruction.type))
        return decoder.vectorised<multiply_and_add<PortableHost, int32_t>, multiply_and_add<Avx2Host, int32_t>>();
      return decoder.vectorised<multiply_and_add<PortableHost, uint32_t>, multiply_and_add<Avx2Host, uint32_t>>();
    default:
      return nullptr;
  }
}

}  // namespace heddle::isa
