// The executor takes a constant anywhere, but hardware has room in an instruction for one operand that is not a vector
// register: a literal, a word of a constant bank or a uniform register. The others need instructions of their own.
// For Hopper, ptxas never names a constant bank in arithmetic, and loads even that one into a uniform register.
#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "isa/lower/backend/passes.h"
#include "isa/lower/ir/cfg.h"

namespace heddle::isa::ir {
namespace {

using enum Opcode;

/// ptxas would rather repeat these in a loop that is longer than this than give them a register.
constexpr size_t kLongestLoopForLiterals = 12;
constexpr size_t kLongestLoopForLoads = 40;
constexpr size_t kMostUniformWordsPerLoop = 32;

uint64_t key_of(Word word) { return static_cast<uint64_t>(word.kind) << 32 | word.id; }
Word neighbour_of(Word word) { return {word.kind, word.id ^ 4}; }
bool is_loadable(Word word) { return word.kind == Word::Kind::kParameter || word.kind == Word::Kind::kConstantBank; }

/// Whether a literal there is part of the instruction's encoding, whatever else it has.
bool has_own_field(const Inst& inst, size_t index) {
  if (inst.opcode == kShiftAdd) return index == 2;
  if (inst.opcode == kBfe || inst.opcode == kBfi) return true;
  if (index == 1 && only_counts(inst)) return true;
  if (is_memory(inst.opcode)) return index == 0 ? inst.src[0].size == 1 : inst.opcode == kCopyAsync && index == 2;
  return inst.opcode > kTexture &&
         (index > 0 || inst.opcode == kBarrier || inst.opcode == kWarpSync || inst.opcode == kSleep);
}

class Materializer {
 public:
  Materializer(Function& function, const Target& target)
      : function_(function),
        loops_(function),
        dominators_(function),
        loads_every_bank_word_(target.uniform_datapath && target.compute_capability >= 90),
        hoisted_words_(loops_.all().size()) {
    for (const Loop& loop : loops_.all()) {
      size_t& size = loop_sizes_.emplace_back();
      for (const BlockId block : loop.blocks)
        size += function.blocks[block].is_rare ? 0 : function.blocks[block].code.size();
    }
  }

  void run() {
    for (block_ = 0; block_ < function_.blocks.size(); ++block_) {
      Code& code = function_.blocks[block_].code;
      banked_here_.clear();
      for (const Inst& inst : code) {
        for (const Operand& source : inst.src) {
          for (const Word word : source) {
            if (is_loadable(word)) banked_here_.insert(key_of(word));
          }
        }
      }
      filled_.clear();
      for (inst_ = code.begin(); inst_ != code.end(); ++inst_) {
        fit_operands(*inst_);
        for (Operand& source : inst_->src) fill_in(source);
      }
    }
  }

 private:
  [[nodiscard]] bool is_uniform(const Operand& operand) const {
    return operand[0].is_value() && function_.values[operand[0].id] == Bank::kUniform;
  }

  void fit_operands(Inst& inst) {
    if (inst.opcode == kService) return;
    const bool runs_uniform = inst.pipeline == Pipeline::kUniform;
    const Bank own_bank = runs_uniform ? Bank::kUniform : Bank::kVector;
    // ptxas would have kept a value out of the uniform registers, rather than load a literal to go with it.
    const bool reads_uniform =
        !runs_uniform && std::ranges::any_of(inst.src, [&](const Operand& source) { return is_uniform(source); });
    bool has_room = inst.opcode < kLoad;
    Operand in_room;
    for (const bool literals : {true, false}) {
      for (size_t index = 0; index < inst.src.size(); ++index) {
        Operand& source = inst.src[index];
        const bool is_zero = std::ranges::all_of(source, [](Word word) { return word == kZero; });
        if (!source.is_constant() || is_zero || function_.is_predicate(source[0]) ||
            source[0].is_banked() == literals || (literals && has_own_field(inst, index))) {
          continue;
        }
        const bool takes_room = (has_room && (literals || !reads_uniform)) || source.words == in_room.words;
        if (takes_room) in_room = source;
        has_room = false;
        // A literal has 32 bits, which are the upper half of a double.
        const bool is_short =
            source.size == 1 || (is_float(std::max(inst.type, inst.source_type)) ? source[0] == kZero : true);
        if (takes_room && (literals ? is_short : !loads_every_bank_word_)) continue;
        const Bank bank = takes_room && loads_every_bank_word_ ? Bank::kUniform : own_bank;
        for (Word& word : source) word = register_for(word, bank);
      }
    }
  }

  /// An operand that repeats a value, or mixes values with constants, needs more registers. The block fills them once.
  void fill_in(Operand& source) {
    if (source.size < 2 || source.is_constant()) return;
    if (inst_->opcode == kStore) filled_.clear();  // ptxas gathers the data of each store afresh.
    std::array<uint64_t, kMaxWords> key{};
    std::ranges::transform(source, key.begin(), key_of);
    if (const auto known = filled_.find(key); known != filled_.end()) {
      source.words = known->second;
      return;
    }
    for (Word& word : source) {
      if (word.is_value() && std::find(source.begin(), &word, word) == &word) continue;
      word = Builder(function_, function_.blocks[block_].code, inst_).compute(kMov, Type::kB32, {word})[0];
      filled_[key] = source.words;
    }
  }

  /// The preheader of the outermost loop that a constant is kept across, or the current block.
  BlockId home_for(Word word, Bank bank) {
    // A loop's bound is kept too, as the branch would wait for it in every round.
    const bool is_always_kept = bank == Bank::kUniform || (word.is_banked() && inst_->opcode == kSetp);
    const size_t longest = is_always_kept     ? ~size_t{0}
                           : word.is_banked() ? kLongestLoopForLoads
                                              : kLongestLoopForLiterals;
    BlockId home = block_;
    if (function_.blocks[block_].is_rare) return home;
    for (uint32_t loop = loops_.innermost(block_); loop != kNone; loop = loops_.all()[loop].parent) {
      if (loop_sizes_[loop] > longest || hoisted_words_[loop].size() >= kMostUniformWordsPerLoop) break;
      hoisted_words_[loop].insert(key_of(word));
      home = Loops::preheader(function_, loops_.all()[loop]);
    }
    return home;
  }

  Word register_for(Word word, Bank bank) {
    std::vector<std::pair<BlockId, Word>>& copies = copies_[{key_of(word), bank}];
    const BlockId home = home_for(word, bank);
    // Only the few uniform copies of a launch's arguments are kept from block to block.
    const bool is_kept = bank == Bank::kUniform && word.is_banked() && word.kind != Word::Kind::kConstantBank;
    for (size_t index = copies.size(); index-- > 0 && index + 4 >= copies.size();) {
      const auto [block, copy] = copies[index];
      if (block == home || block == block_ || (is_kept && dominators_.dominates(block, block_))) return copy;
    }

    Operand words = word;
    if (is_loadable(word) && banked_here_.contains(key_of(neighbour_of(word)))) {
      words = word.id % 8 == 0 ? Operand(word, neighbour_of(word)) : Operand(neighbour_of(word), word);
    }
    Code& code = function_.blocks[home].code;
    Builder builder(function_, code, home == block_ ? inst_ : std::prev(code.end()), inst_->origin);
    Inst& load = builder.copy(function_.new_values(words.size, bank), words);
    if (bank == Bank::kUniform) load.pipeline = Pipeline::kUniform;
    if (bank == Bank::kVector && loads_every_bank_word_ && is_loadable(word)) {
      const Space space = word.kind == Word::Kind::kParameter ? Space::kParameter : Space::kConstant;
      load.become(
          {.opcode = kLoad, .type = bits_type(words.size), .space = space, .offset = static_cast<int32_t>(words[0].id)},
          {kZero});
    }
    for (unsigned index = 0; index < words.size; ++index)
      copies_[{key_of(words[index]), bank}].emplace_back(home, load.dst[0][index]);
    return copies.back().second;
  }

  Function& function_;
  Loops loops_;
  Dominators dominators_;
  bool loads_every_bank_word_;
  std::vector<size_t> loop_sizes_;
  std::vector<std::set<uint64_t>> hoisted_words_;
  std::map<std::pair<uint64_t, Bank>, std::vector<std::pair<BlockId, Word>>> copies_;
  std::set<uint64_t> banked_here_;
  std::map<std::array<uint64_t, kMaxWords>, std::array<Word, kMaxWords>> filled_;
  BlockId block_ = 0;
  Code::iterator inst_;
};

}  // namespace

void materialize_constants(Function& function, const Target& target) {
  add_preheaders(function);
  Materializer(function, target).run();
}

}  // namespace heddle::isa::ir
