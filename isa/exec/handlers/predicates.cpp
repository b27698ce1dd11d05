// SASS's moves between predicates, registers and uniform registers.
#include "isa/exec/handlers/lanes.h"

namespace heddle::isa {
namespace {

void look_up_predicates(Warp& warp, const Op& op, LaneMask lanes) {
  const Instruction& instruction = *op.instruction;
  std::array<LaneMask, 3> inputs{};
  for (unsigned index = 0; index < inputs.size(); ++index) {
    inputs[index] = instruction.src[index].kind == Operand::Kind::kPredicate
                        ? warp.predicate_source(op, index)
                        : lanes_where([&](unsigned lane) { return ((*warp.source(op, index))[lane] & kSignBit) != 0; });
  }
  const auto look_up = [&](uint32_t table) {
    const auto by_c = [&](unsigned index) {
      return choose(inputs[2], ones_if(has_lane(table, index + 1)), ones_if(has_lane(table, index)));
    };
    return choose(inputs[0], choose(inputs[1], by_c(6), by_c(4)), choose(inputs[1], by_c(2), by_c(0)));
  };
  warp.set_predicate(op, 0, look_up(instruction.mode), lanes);
  warp.set_predicate(op, 1, look_up(static_cast<uint32_t>(instruction.offset)), lanes);
}

void gather_predicates(Warp& warp, const Op& op, LaneMask lanes) {
  const Operand& run = op.instruction->src[0];
  const unsigned shift = op.instruction->mode % 32;
  Row bits{};
  for (unsigned index = 0; index < run.words; ++index) {
    const LaneMask predicate = warp.predicate(run.index + index);
    HEDDLE_ALL_LANES(lane) bits[lane] |= ones_if((predicate & kLaneBits[lane]) != 0) & 1U << index % 32;
  }
  HEDDLE_ALL_LANES(lane)
  bits[lane] = choose(((*warp.source(op, 2))[lane] & 0xffU) << shift, bits[lane] << shift, (*warp.source(op, 1))[lane]);
  write_row(*warp.destination(op), bits, lanes);
}

void scatter_predicates(Warp& warp, const Op& op, LaneMask lanes) {
  const Operand& run = op.instruction->dst[1];
  const auto having = [&](unsigned source, unsigned bit) {
    return lanes_where([&](unsigned lane) { return has_lane((*warp.source(op, source))[lane], bit % 32); });
  };
  for (unsigned index = 0; index < run.words; ++index) {
    LaneMask& predicate = warp.predicate(run.index + index);
    predicate = choose(lanes & having(1, index), having(0, op.instruction->mode + index), predicate);
  }
}

void broadcast(Warp& warp, const Op& op, LaneMask lanes) {
  if (lanes == 0) return;
  const Row& values = *warp.source(op, 0);
  Row copies;
  copies.fill(values[first_lane(lanes)]);
  const LaneMask differing = lanes_where([&](unsigned lane) { return values[lane] != copies[0]; });
  warp.set_predicate(op, 1, differing | warp.predicate_source(op, 1), lanes);
  write_row(*warp.destination(op), copies, kAllLanes);
}

}  // namespace

Handler decode_predicates(const Decoder& decoder) {
  switch (decoder.instruction.opcode) {
    case Opcode::kPlop3:
      return decoder.vectorised<look_up_predicates>();
    case Opcode::kPredicatesToBits:
      return decoder.vectorised<gather_predicates>();
    case Opcode::kBitsToPredicates:
      return decoder.vectorised<scatter_predicates>();
    case Opcode::kBroadcast:
      return decoder.vectorised<broadcast>();
    default:
      return nullptr;
  }
}

}  // namespace heddle::isa
