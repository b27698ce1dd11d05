#include "testbench/sm/coprocessor.h"

#include <algorithm>

#include "isa/exec/handlers/texture.h"

namespace heddle::testbench::sm {

void Coprocessor::reset() {
  for (auto& results : results_) results.clear();
  for (auto& texels : texels_) texels.clear();
  services_.clear();
}

void Coprocessor::step() {
  constexpr Cycle kUntilStored = 2;  // From a store's last cycle in the queue until it has passed the memory port.
  for (const unsigned scheduler : model::Members(trace_.coprocessor_valid.get())) {
    const Bypassed request = trace_.bypassed(scheduler);
    if (request.instruction->instruction->opcode == isa::Opcode::kService) {
      services_.push_back({request});
    } else {
      execute(request);
    }
  }
  if (!services_.empty()) {
    const auto has_passed = [&](const Service& service) {
      return service.due == kNever && trace_.access_valid.any() && trace_.access_pc.get() == service.instruction->pc &&
             trace_.access_warp.get() == service.warp;
    };
    if (const auto passed = std::ranges::find_if(services_, has_passed); passed != services_.end())
      passed->due = sm_.now + kUntilStored;
    if (const auto due = std::ranges::find(services_, sm_.now, &Service::due); due != services_.end()) {
      execute(*due);
      services_.erase(due);
    }
  }
  result_valid_.set(0);
  for (unsigned scheduler = 0; scheduler < ports_; ++scheduler) answer(scheduler);
  texels_valid_.set(0);
  for (const unsigned scheduler : model::Members(texels_ready_.get())) give_texels(scheduler);
}

void Coprocessor::execute(const Bypassed& request) {
  const model::InstructionTiming& timing = *request.instruction;
  const isa::Instruction& instruction = *timing.instruction;
  isa::Warp& warp = sm_.warp(request.warp);
  for (unsigned index = 0; index < instruction.src.size(); ++index) {
    const isa::Operand& source = instruction.src[index];
    if (source.kind == isa::Operand::Kind::kPredicate && source.index != isa::kTruePredicate)
      warp.write_predicate(source, request.truths[index] ^ (source.negate ? isa::kAllLanes : 0), isa::kAllLanes);
    for (unsigned word = 0; source.kind == isa::Operand::Kind::kRegister && word < source.words; ++word)
      warp.write(source, word, request.rows[request.first_row(index) + word], isa::kAllLanes);
  }
  Result result{request.tag, request.lanes};
  if (instruction.opcode == isa::Opcode::kTexture) {
    Texels& texels = result.texels.emplace();
    for (const unsigned lane : model::Members(request.lanes))
      texels[lane] = isa::first_texel_address(warp, *timing.op, lane);
  }
  const isa::Path issued = std::exchange(warp.path(), {timing.pc + 1, request.lanes});
  if (request.lanes != 0) timing.op->execute(warp, *timing.op, request.lanes);
  warp.path() = issued;
  ++sm_.twin.statistics().bypassed;
  if (!timing.has_result && !result.texels) return;

  unsigned predicates = 0;
  for (const isa::Operand& destination : instruction.dst) {
    if (destination.kind == isa::Operand::Kind::kPredicate && destination.index != isa::kTruePredicate)
      result.truths |= uint64_t{warp.read_predicate(destination)} << 32 * predicates++;
    for (unsigned word = 0; destination.kind == isa::Operand::Kind::kRegister && word < destination.words; ++word)
      result.rows.at(word) = warp.read(destination, word);
  }
  results_[request.warp % ports_].push_back(result);
}

void Coprocessor::answer(unsigned scheduler) {
  std::deque<Result>& results = results_[scheduler];
  if (results.empty() || (result_ready_.get() & model::bit(scheduler)) == 0) return;
  const Result& result = results.front();
  result_valid_.set(result_valid_.get() | model::bit(scheduler));
  result_tag_.set(scheduler, result.tag);
  result_lanes_.set(scheduler, result.lanes);
  result_truths_.set(scheduler, result.truths);
  std::memcpy(result_rows_.words() + size_t{128} * scheduler, result.rows.data(), sizeof result.rows);
  if (result.texels) texels_[scheduler].push_back(*result.texels);
  results.pop_front();
}

void Coprocessor::give_texels(unsigned scheduler) {
  std::deque<Texels>& texels = texels_[scheduler];
  if (texels.empty()) return;
  texels_valid_.set(1);
  for (unsigned lane = 0; lane < isa::kWarpSize; ++lane) texel_addresses_.set(lane, texels.front()[lane]);
  texels.pop_front();
}

}  // namespace heddle::testbench::sm
