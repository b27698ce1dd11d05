#include "isa/lower/ir/ssa.h"

#include <algorithm>
#include <utility>

#include "isa/lower/ir/cfg.h"
#include "isa/lower/ir/liveness.h"

namespace heddle::isa::ir {
namespace {

Graph dominance_frontiers(const Function& function, const Dominators& dominators) {
  Graph frontiers(function.blocks.size());
  for (BlockId block = 0; block < function.blocks.size(); ++block) {
    for (BlockId runner : function.blocks[block].predecessors) {
      for (; runner != dominators.parent(block); runner = dominators.parent(runner)) {
        if (!frontiers[runner].empty() && frontiers[runner].back() == block) break;
        frontiers[runner].push_back(block);
      }
    }
  }
  return frontiers;
}

/// Adds an empty phi wherever two writes of a live variable meet, and returns the variables of each block's phis.
Graph place_phis(Function& function, const Dominators& dominators) {
  const Liveness liveness(function);
  const Graph frontiers = dominance_frontiers(function, dominators);
  std::vector<bool> crosses_blocks(function.values.size());
  for (const auto& live : liveness.live_in) {
    for (const ValueId variable : live) crosses_blocks[variable] = true;
  }
  Graph writers(function.values.size());
  for (BlockId block = 0; block < function.blocks.size(); ++block) {
    for (const Inst& inst : function.blocks[block].code) {
      for_each_definition(inst, [&](Word word) {
        if (crosses_blocks[word.id]) writers[word.id].push_back(block);
      });
    }
  }
  Graph variables(function.blocks.size());
  for (ValueId variable = 0; variable < writers.size(); ++variable) {
    for (std::vector<BlockId>& pending = writers[variable]; !pending.empty();) {
      const BlockId writer = pending.back();
      pending.pop_back();
      for (const BlockId block : frontiers[writer]) {
        if ((!variables[block].empty() && variables[block].back() == variable) || !liveness.is_live_in(block, variable))
          continue;
        variables[block].push_back(variable);
        function.blocks[block].phis.emplace_back();
        pending.push_back(block);
      }
    }
  }
  return variables;
}

class Renamer {
 public:
  explicit Renamer(Function& function) : function_(function), banks_(std::exchange(function.values, {})) {
    current_.reserve(banks_.size());
    for (const Bank bank : banks_) current_.push_back(bank == Bank::kPredicate ? Word::truth(false) : kZero);
  }

  void rename(const Dominators& dominators, const Graph& phi_variables) {
    std::vector<size_t> marks;  // The length of the history on entering each dominator of the current block.
    for (const BlockId index : dominators.preorder()) {
      if (dominators.depth(index) < marks.size()) undo_to(marks[dominators.depth(index)]);
      marks.resize(dominators.depth(index));
      marks.push_back(history_.size());
      Block& block = function_.blocks[index];
      for (size_t phi = 0; phi < block.phis.size(); ++phi)
        block.phis[phi].result = define(phi_variables[index][phi]).id;
      std::erase_if(block.code, [&](Inst& inst) { return rename_or_absorb(inst); });
      for (const BlockId next : block.successors) {
        for (size_t phi = 0; phi < phi_variables[next].size(); ++phi) {
          function_.blocks[next].phis[phi].inputs.push_back({index, current_[phi_variables[next][phi]]});
        }
      }
    }
  }

 private:
  /// Returns true for a copy, which is then no longer needed.
  bool rename_or_absorb(Inst& inst) {
    for_each_use(inst, [&](Word& word) { word = current_[word.id]; });
    if (!inst.is_copy()) {
      for_each_definition(inst, [&](Word& word) { word = define(word.id); });
      return false;
    }
    for (unsigned index = 0; index < inst.dst[0].size; ++index) assign(inst.dst[0][index].id, inst.src[0][index]);
    return true;
  }

  Word define(ValueId variable) { return assign(variable, function_.new_value(banks_[variable])); }

  Word assign(ValueId variable, Word word) {
    history_.emplace_back(variable, std::exchange(current_[variable], word));
    return word;
  }

  void undo_to(size_t length) {
    for (; history_.size() > length; history_.pop_back()) current_[history_.back().first] = history_.back().second;
  }

  Function& function_;
  std::vector<Bank> banks_;
  std::vector<Word> current_;
  std::vector<std::pair<ValueId, Word>> history_;
};

}  // namespace

void enter_ssa(Function& function) {
  const Dominators dominators(function);
  const Graph phi_variables = place_phis(function, dominators);
  Renamer(function).rename(dominators, phi_variables);
}

Definitions::Definitions(Function& function) : sites_(function.values.size()) {
  for (BlockId block = 0; block < function.blocks.size(); ++block) {
    for (const Phi& phi : function.blocks[block].phis) {
      sites_[phi.result].phi = &phi;
      sites_[phi.result].block = block;
      for (const Phi::Input& input : phi.inputs) {
        if (input.word.is_value()) ++sites_[input.word.id].uses;
      }
    }
    for (Inst& inst : function.blocks[block].code) add(inst, block);
  }
}

Inst* Definitions::of(const Operand& operand, Opcode opcode) const {
  Inst* inst = of(operand[0]);
  return inst != nullptr && inst->opcode == opcode && inst->dst[0].words == operand.words ? inst : nullptr;
}

Definitions::Site& Definitions::site(ValueId value) {
  if (value >= sites_.size()) sites_.resize(value + 1);
  return sites_[value];
}

void Definitions::add(Inst& inst, BlockId block) {
  for_each_use(inst, [&](Word word) { ++site(word.id).uses; });
  for_each_definition(inst, [&](Word word) {
    site(word.id).inst = &inst;
    site(word.id).block = block;
  });
}

void Definitions::rewrite(Inst& inst, const Form& form, std::initializer_list<Operand> sources) {
  const Inst before = inst;
  inst.become(form, sources);
  for_each_use(inst, [&](Word word) { ++site(word.id).uses; });
  for_each_use(before, [&](Word word) {
    if (--site(word.id).uses != 0 || of(word) == nullptr) return;
    // One level is enough for the patterns that are matched, and keeps the cost constant.
    const Inst& maker = *of(word);
    bool wanted = has_effect(maker);
    for_each_definition(maker, [&](Word result) { wanted |= uses(result) != 0; });
    if (wanted) return;
    for_each_use(maker, [&](Word source) { site(source.id).uses -= site(source.id).uses > 1 ? 1 : 0; });
  });
}

void Substitution::set(ValueId value, Word word) {
  if (value >= words_.size()) words_.resize(value + 1);
  words_[value] = word;
}

Word Substitution::resolve(Word word) const {
  while (word.is_value() && word.id < words_.size() && words_[word.id] != Word{}) word = words_[word.id];
  return word;
}

void Substitution::apply(Inst& inst) const {
  for_each_use(inst, [&](Word& word) { word = resolve(word); });
}

void Substitution::apply(Function& function) const {
  if (words_.empty()) return;
  for (Block& block : function.blocks) {
    for (Phi& phi : block.phis) {
      for (Phi::Input& input : phi.inputs) input.word = resolve(input.word);
    }
    for (Inst& inst : block.code) apply(inst);
  }
}

}  // namespace heddle::isa::ir
