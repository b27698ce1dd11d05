#include "testbench/units/twin_pipe.h"

#include <fmt/core.h>

#include <cstring>

namespace heddle::testbench {

TwinPipe::TwinPipe(const Site& site)
    : twin_(site.kind, site.instance, site.variant),
      group_(site.group),
      issue_valid_(twin_.input("issue_valid_i")),
      issue_ready_(twin_.output("issue_ready_o")),
      tag_(twin_.input("tag_i", 16)),
      lanes_(twin_.input("lanes_i", 32)),
      result_valid_(twin_.output("result_valid_o")),
      result_last_(twin_.output("result_last_o")),
      result_tag_(twin_.output("result_tag_o", 16)),
      result_lanes_(twin_.output("result_lanes_o", group_.lanes)),
      results_(twin_.output("result_o", 32, group_.lanes)) {}

void TwinPipe::reset() {
  in_flight_.clear();
  twin_.reset();
}

void TwinPipe::set_row(const Port& port, const isa::Warp& warp, const isa::Operand& operand, unsigned word) {
  if (operand.present() && operand.kind != isa::Operand::Kind::kPredicate) {
    std::memcpy(port.words(), warp.read(operand, word).data(), sizeof(isa::Row));
  } else {
    port.clear();
  }
}

void TwinPipe::issue(const model::Operation& operation, isa::LaneMask lanes, const Flags& flags) {
  InFlight& entry = in_flight_.emplace_back();
  entry.operation = operation;
  entry.lanes = lanes;
  entry.predicates = flags;
  if (const isa::Operand& result = operation.instruction->instruction->dst[0];
      result.kind == isa::Operand::Kind::kRegister)
    entry.value = result;
  if (twin_.lockstep()) {
    for (unsigned word = 0; word < entry.value.words; ++word) {
      entry.values[word] = operation.state->read(entry.value, word);
    }
    entry.flags = {operation.state->read_predicate(flags[0]), operation.state->read_predicate(flags[1])};
    twin_.expect(operation.now, issue_ready_, 1, [this] { return context(); });
  } else if (issue_ready_.get() == 0) {
    twin_.violation(operation.now, "issue_ready_o is low, but a pipe must take a warp every 32 / Lanes cycles",
                    context());
  }
  issue_valid_.set(1);
  tag_.set(operation.warp);
  lanes_.set(lanes);
  ++twin_.statistics().transactions;
}

void TwinPipe::begin_cycle(Cycle now, model::OutSocket<model::WriteBack>& write_backs) {
  if (twin_.lockstep()) {
    compare(now);
  } else {
    collect(now, write_backs);
  }
}

void TwinPipe::end_cycle(Cycle now) {
  twin_.clock(now);
  issue_valid_.set(0);
  if (twin_.lockstep()) twin_.expect_idle(now + 1, !busy(), [this] { return context(); });
}

void TwinPipe::compare(Cycle now) {
  const auto where = [this] { return context(); };
  InFlight& oldest = in_flight_.front();
  const bool due = now + group_.interval() >= oldest.operation.now + group_.latency;
  twin_.expect(now, issue_ready_, now >= in_flight_.back().operation.now + group_.interval(), where);
  twin_.expect(now, result_valid_, due, where);
  if (!due) return;

  const unsigned first = oldest.next_lane;
  const uint64_t lanes = oldest.lanes >> first & model::low_bits(group_.lanes);
  const bool last = first + group_.lanes == isa::kWarpSize;
  twin_.expect(now, result_tag_, oldest.operation.warp, where);
  twin_.expect(now, result_last_, last, where);
  twin_.expect(now, result_lanes_, lanes, where);
  for (const unsigned lane : model::Members(lanes)) {
    const auto in_lane = [&] { return fmt::format("{}\nlane {} of the warp", context(), first + lane); };
    if (oldest.value.words > 0) twin_.expect(now, results_, lane, oldest.values[0][first + lane], in_lane);
    if (oldest.value.words > 1) twin_.expect(now, *high_results_, lane, oldest.values[1][first + lane], in_lane);
    for (const unsigned flag : {0U, 1U}) {
      if (oldest.predicates[flag].present())
        twin_.expect(now, *flags_, flag * group_.lanes + lane, oldest.flags[flag] >> (first + lane) & 1U, in_lane);
    }
  }
  oldest.next_lane += group_.lanes;
  if (last) in_flight_.pop_front();
}

void TwinPipe::collect(Cycle now, model::OutSocket<model::WriteBack>& write_backs) {
  InFlight& oldest = in_flight_.front();
  const model::Operation& operation = oldest.operation;
  if (result_valid_.get() == 0) {
    twin_.await(now, operation.now, "result_valid_o", [this] { return context(); });
    return;
  }
  const unsigned first = oldest.next_lane;
  const bool last = first + group_.lanes == isa::kWarpSize;
  if (result_tag_.get() != operation.warp || (result_last_.get() != 0) != last) {
    twin_.violation(now, "result_tag_o or result_last_o is not that of the oldest instruction's next beat", context());
  }

  const auto lanes = static_cast<isa::LaneMask>(result_lanes_.get() << first);
  for (const unsigned lane : model::Members(result_lanes_.get())) {
    oldest.values[0][first + lane] = static_cast<uint32_t>(results_.get(lane));
    if (oldest.value.words > 1) oldest.values[1][first + lane] = static_cast<uint32_t>(high_results_->get(lane));
    for (const unsigned flag : {0U, 1U}) {
      if (oldest.predicates[flag].present())
        oldest.flags[flag] |= static_cast<isa::LaneMask>(flags_->get(flag * group_.lanes + lane) << (first + lane));
    }
  }
  for (unsigned word = 0; word < oldest.value.words; ++word) {
    operation.state->write(oldest.value, word, oldest.values[word], lanes);
  }
  for (const unsigned flag : {0U, 1U})
    operation.state->write_predicate(oldest.predicates[flag], oldest.flags[flag], lanes);
  oldest.next_lane += group_.lanes;
  if (!last) return;
  write_backs.send(
      {now, now + 1 + operation.delay + operation.instruction->extra_latency, operation.instruction, operation.warp});
  in_flight_.pop_front();
}

std::string TwinPipe::context() const {
  if (in_flight_.empty()) return "no instruction is in the pipe";
  const model::Operation& oldest = in_flight_.front().operation;
  return fmt::format("{}\nissued at cycle {}", describe(*oldest.state, oldest.instruction->pc), oldest.now);
}

}  // namespace heddle::testbench
