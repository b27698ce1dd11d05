// Instructions in which the lanes of a warp exchange values.
#include "isa/exec/handlers/atomic.h"
#include "isa/exec/handlers/host_vectors.h"

namespace heddle::isa {
namespace {

/// Decoding moves the member mask to this source, wherever the instruction has it.
constexpr unsigned kMembers = 3;

struct Inputs {
  std::array<const Row*, 4> rows;  ///< By source; a 64-bit first source is two rows.
  LaneMask votes;
  LaneMask lanes;

  [[nodiscard]] LaneMask group_of(unsigned lane) const { return (*rows[kMembers])[lane] & lanes; }
};

struct Outputs {
  Row values;
  std::array<LaneMask, 2> predicates{};
};

using Exchange = void (*)(const Instruction& instruction, const Inputs& inputs, Outputs& outputs);

template <class Host, ShuffleMode kMode>
void shuffle(const Instruction& /*instruction*/, const Inputs& inputs, Outputs& outputs) {
  Row sources;
  Row in_range;
  HEDDLE_ALL_LANES(lane) {
    const uint32_t distance = (*inputs.rows[1])[lane] & 31U;
    const uint32_t control = (*inputs.rows[2])[lane];
    const uint32_t segment = control >> 8 & 31U;
    const auto limit = static_cast<int32_t>((lane & segment) | (control & 31U & ~segment));
    uint32_t source = (lane & segment) | (distance & ~segment);
    if constexpr (kMode == ShuffleMode::kUp) source = lane - distance;
    if constexpr (kMode == ShuffleMode::kDown) source = lane + distance;
    if constexpr (kMode == ShuffleMode::kButterfly) source = lane ^ distance;
    const auto position = static_cast<int32_t>(source);
    const bool valid = kMode == ShuffleMode::kUp ? position >= limit : position <= limit;
    in_range[lane] = ones_if(valid);
    sources[lane] = valid ? source : lane;
  }
  Host::permute(*inputs.rows[0], sources, outputs.values);
  outputs.predicates[1] = Host::top_bits(in_range);
}

void vote(const Instruction& instruction, const Inputs& inputs, Outputs& outputs) {
  HEDDLE_ALL_LANES(lane) outputs.values[lane] = inputs.group_of(lane) & inputs.votes;
  const LaneMask any = lanes_where([&](unsigned lane) { return outputs.values[lane] != 0; });
  const LaneMask all = lanes_where([&](unsigned lane) { return outputs.values[lane] == inputs.group_of(lane); });
  switch (instruction.mode_as<VoteMode>()) {
    case VoteMode::kAll:
      outputs.predicates[0] = all;
      break;
    case VoteMode::kAny:
      outputs.predicates[0] = any;
      break;
    default:
      outputs.predicates[0] = all | ~any;
      break;
  }
  outputs.predicates[1] = outputs.predicates[0];
}

void match(const Instruction& instruction, const Inputs& inputs, Outputs& outputs) {
  const Row& low = inputs.rows[0][0];
  const Row& high = inputs.rows[0][instruction.src[0].words - 1];
  for (const unsigned lane : EachLane(inputs.lanes)) {
    const LaneMask group = inputs.group_of(lane);
    const LaneMask alike = group & lanes_where([&](unsigned other) {
                             return ((low[other] ^ low[lane]) | (high[other] ^ high[lane])) == 0;
                           });
    outputs.values[lane] = instruction.opcode == Opcode::kMatchAny || alike == group ? alike : 0;
    if (alike == group) outputs.predicates[1] |= 1U << lane;
  }
}

void reduce(const Instruction& instruction, const Inputs& inputs, Outputs& outputs) {
  for (LaneMask rest = inputs.lanes; rest != 0;) {
    const unsigned leader = first_lane(rest);
    const LaneMask group = inputs.group_of(leader) | 1U << leader;
    uint64_t total = (*inputs.rows[0])[leader];
    for (const unsigned lane : EachLane(group & ~(1U << leader))) {
      total = combine_integers(instruction.mode_as<AtomicOp>(), instruction.type, total, (*inputs.rows[0])[lane]);
    }
    for (const unsigned lane : EachLane(group)) outputs.values[lane] = static_cast<uint32_t>(total);
    rest &= ~group;
  }
}

void elect(const Instruction& /*instruction*/, const Inputs& inputs, Outputs& outputs) {
  for (const unsigned lane : EachLane(inputs.lanes)) {
    outputs.values[lane] = first_lane(inputs.group_of(lane));
    if (outputs.values[lane] == lane) outputs.predicates[1] |= 1U << lane;
  }
}

void only_wait(const Instruction& /*instruction*/, const Inputs& /*inputs*/, Outputs& outputs) { outputs.values = {}; }

[[gnu::always_inline]] inline Inputs read_inputs(const Warp& warp, const Op& op, LaneMask lanes) {
  const bool votes = op.instruction->opcode == Opcode::kVote;
  return {{warp.source(op, votes ? 1 : 0), warp.source(op, 1), warp.source(op, 2), warp.source(op, kMembers)},
          votes ? warp.predicate_source(op, 0) : 0,
          lanes};
}

[[gnu::always_inline]] inline void write_outputs(Warp& warp, const Op& op, const Outputs& outputs, LaneMask lanes) {
  if (op.words != 0) write_row(*warp.destination(op), outputs.values, lanes);
  warp.set_predicate(op, 0, outputs.predicates[0], lanes);
  warp.set_predicate(op, 1, outputs.predicates[1], lanes);
}

/// The lanes whose every live member has come, with the same mask.
LaneMask complete_groups(const Row& members, LaneMask present, LaneMask live) {
  LaneMask complete = 0;
  for (const unsigned lane : EachLane(present)) {
    const LaneMask agreeing = present & lanes_where([&](unsigned other) { return members[other] == members[lane]; });
    if ((members[lane] & live & ~agreeing) == 0) complete |= 1U << lane;
  }
  return complete;
}

/// Blocks the lanes, then runs the exchange for every group that is now complete. A group's lanes may be at
/// different instructions of the same kind, each with operands of its own.
[[gnu::noinline]] void meet(Warp& warp, const Op& op, LaneMask lanes, LaneMask needs, Exchange exchange) {
  Paths& paths = warp.paths();
  paths.block(warp.path(), lanes, warp.pc_of(op), Paths::Wait::kCollective, needs);
  const auto for_each_partner = [&](auto visit) {
    for (const Paths::Parked& path : paths.parked()) {
      const Op& other = warp.grid().executable().op(path.pc);
      const bool same_kind = other.instruction->opcode == op.instruction->opcode &&
                             other.instruction->mode == op.instruction->mode &&
                             other.instruction->src[0].words == op.instruction->src[0].words;
      if (path.wait == Paths::Wait::kCollective && same_kind) visit(other, path.lanes);
    }
  };

  std::array<Row, 5> rows{};  // The first source has room for two words.
  Inputs merged{{rows.data(), &rows[2], &rows[3], &rows[4]}, 0, 0};
  for_each_partner([&](const Op& other, LaneMask partners) {
    const Inputs inputs = read_inputs(warp, other, partners);
    write_row(rows[0], *inputs.rows[0], partners);
    if (other.instruction->src[0].words > 1) write_row(rows[1], inputs.rows[0][1], partners);
    for (unsigned index = 1; index <= kMembers; ++index) write_row(rows[index + 1], *inputs.rows[index], partners);
    merged.votes |= inputs.votes & partners;
    merged.lanes |= partners;
  });
  merged.lanes = complete_groups(*merged.rows[kMembers], merged.lanes, paths.live());
  if (merged.lanes != 0) {
    Outputs outputs{};
    exchange(*op.instruction, merged, outputs);
    for_each_partner(
        [&](const Op& other, LaneMask partners) { write_outputs(warp, other, outputs, partners & merged.lanes); });
    paths.unblock(merged.lanes);
  }
  warp.settle();
}

/// Op::variant says whether the instruction names its members, and so waits for them.
template <Exchange kExchange>
void collective(Warp& warp, const Op& op, LaneMask lanes) {
  if (lanes == 0) return;
  const Inputs inputs = read_inputs(warp, op, lanes);
  if (warp.active_lanes() != kAllLanes && op.variant != 0 && warp.grid().device().independent_threads) {
    LaneMask needs = 0;
    for (const unsigned lane : EachLane(lanes)) needs |= (*inputs.rows[kMembers])[lane];
    if ((needs & warp.paths().live() & ~warp.active_lanes()) != 0) {
      meet(warp, op, lanes, needs, kExchange);
      return;
    }
  }
  Outputs outputs;
  kExchange(*op.instruction, inputs, outputs);
  write_outputs(warp, op, outputs, lanes);
}

/// The lanes with another mask than the lowest one's come back to it later.
void synchronise_exclusively(Warp& warp, const Op& op, LaneMask lanes) {
  if (lanes == 0) return;
  const Row& members = *warp.source(op, kMembers);
  const LaneMask group =
      lanes & lanes_where([&](unsigned lane) { return members[lane] == members[first_lane(lanes)]; });
  warp.paths().fork(warp.path(), lanes & ~group, warp.pc_of(op));
  collective<only_wait>(warp, op, group);
}

void active_mask(Warp& warp, const Op& op, LaneMask lanes) {
  Row masks;
  masks.fill(lanes);
  write_row(*warp.destination(op), masks, lanes);
}

template <Exchange kExchange, Exchange kAvx2Exchange = kExchange>
Handler decode_exchange(const Decoder& decoder, unsigned members) {
  const bool named = decoder.instruction.src[members].present();
  decoder.op.sources[kMembers] = named ? decoder.op.sources[members] : decoder.ones_source;
  decoder.op.variant = named ? 1 : 0;
  return decoder.vectorised<collective<kExchange>, collective<kAvx2Exchange>>();
}

template <ShuffleMode kMode>
Handler decode_shuffle(const Decoder& decoder) {
  return decode_exchange<shuffle<PortableHost, kMode>, shuffle<Avx2Host, kMode>>(decoder, kMembers);
}

Handler decode_shuffle(const Decoder& decoder) {
  switch (decoder.instruction.mode_as<ShuffleMode>()) {
    case ShuffleMode::kUp:
      return decode_shuffle<ShuffleMode::kUp>(decoder);
    case ShuffleMode::kDown:
      return decode_shuffle<ShuffleMode::kDown>(decoder);
    case ShuffleMode::kButterfly:
      return decode_shuffle<ShuffleMode::kButterfly>(decoder);
    case ShuffleMode::kIndex:
      return decode_shuffle<ShuffleMode::kIndex>(decoder);
  }
  return nullptr;
}

}  // namespace

Handler decode_collective(const Decoder& decoder) {
  switch (decoder.instruction.opcode) {
    case Opcode::kShuffle:
      return decode_shuffle(decoder);
    case Opcode::kVote:
      return decode_exchange<vote>(decoder, 1);
    case Opcode::kMatchAny:
    case Opcode::kMatchAll:
      return decode_exchange<match>(decoder, 1);
    case Opcode::kRedux:
      return is_integer(decoder.instruction.type) ? decode_exchange<reduce>(decoder, 1) : nullptr;
    case Opcode::kElect:
      return decode_exchange<elect>(decoder, 0);
    case Opcode::kWarpSync: {
      const Handler together = decode_exchange<only_wait>(decoder, 0);
      return decoder.instruction.has(kExclusive) ? synchronise_exclusively : together;
    }
    case Opcode::kActiveMask:
      return active_mask;
    default:
      return nullptr;
  }
}

}  // namespace heddle::isa
