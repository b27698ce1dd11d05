// Static single assignment form: entering it, and looking things up in it.
#pragma once

#include <vector>

#include "isa/lower/ir/ir.h"

namespace heddle::isa::ir {

/// Gives every write a value of its own and removes every copy. A value that was never written reads as zero.
void enter_ssa(Function& function);

/// Where each value is made, and how often it is read.
class Definitions {
 public:
  explicit Definitions(Function& function);

  /// The instruction that writes a word, or null.
  [[nodiscard]] Inst* of(Word word) const { return is_known(word) ? sites_[word.id].inst : nullptr; }
  /// The instruction with this opcode whose first result is exactly these words, or null. Modifiers are ignored.
  [[nodiscard]] Inst* of(const Operand& operand, Opcode opcode) const;
  [[nodiscard]] const Phi* phi_of(Word word) const { return is_known(word) ? sites_[word.id].phi : nullptr; }
  /// kNone for a constant.
  [[nodiscard]] BlockId block_of(Word word) const { return is_known(word) ? sites_[word.id].block : kNone; }
  [[nodiscard]] uint32_t uses(Word word) const { return is_known(word) ? sites_[word.id].uses : 0; }

  /// Takes in an instruction that was added since.
  void add(Inst& inst, BlockId block);
  /// Inst::become(), keeping the counts of reads right. An instruction whose last reader goes stops counting as one.
  void rewrite(Inst& inst, const Form& form, std::initializer_list<Operand> sources);

 private:
  struct Site {
    Inst* inst = nullptr;
    const Phi* phi = nullptr;
    BlockId block = kNone;
    uint32_t uses = 0;
  };

  [[nodiscard]] bool is_known(Word word) const { return word.is_value() && word.id < sites_.size(); }
  Site& site(ValueId value);

  std::vector<Site> sites_;
};

/// Values that stand for other words.
class Substitution {
 public:
  void set(ValueId value, Word word);
  [[nodiscard]] Word resolve(Word word) const;
  /// To everything that is read.
  void apply(Inst& inst) const;
  void apply(Function& function) const;

 private:
  std::vector<Word> words_;
};

}  // namespace heddle::isa::ir
