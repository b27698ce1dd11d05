#include <algorithm>

#include "isa/lower/backend/passes.h"

namespace heddle::isa::ir {
namespace {

/// `old_values` are the results of the phis that `update` feeds.
void delay(Code& code, Code::iterator update, const std::vector<Word>& old_values) {
  constexpr unsigned kFarthest = 400;
  auto place = std::next(update);
  unsigned distance = 0;
  for (auto later = place; std::next(later) != code.end() && distance < kFarthest; ++later, ++distance) {
    bool reads_old = false;
    bool reads_new = false;
    for_each_use(*later, [&](Word word) {
      reads_old |= std::ranges::count(old_values, word) != 0;
      reads_new |= std::ranges::count(update->dst[0], word) + std::ranges::count(update->dst[1], word) != 0;
    });
    if (reads_new) break;
    if (reads_old) place = std::next(later);
  }
  code.splice(place, code, update);
}

}  // namespace

void delay_updates(Function& function) {
  std::vector<Word> feeds(function.values.size());
  for (BlockId index = 0; index < function.blocks.size(); ++index) {
    for (const Phi& phi : function.blocks[index].phis) {
      for (const auto& [from, word] : phi.inputs) {
        if (from >= index && word.is_value()) feeds[word.id] = Word::value(phi.result);
      }
    }
  }
  for (Block& block : function.blocks) {
    // Last first: the upper half of a 64-bit update must make way before the lower half can move.
    std::vector<std::pair<Code::iterator, std::vector<Word>>> updates;
    for (auto inst = block.code.begin(); inst != block.code.end(); ++inst) {
      std::vector<Word> old_values;
      for (const Word word : inst->dst[0]) {
        if (feeds[word.id].is_value()) old_values.push_back(feeds[word.id]);
      }
      if (!old_values.empty() && is_pure(*inst)) updates.emplace_back(inst, std::move(old_values));
    }
    std::for_each(updates.rbegin(), updates.rend(),
                  [&](const auto& update) { delay(block.code, update.first, update.second); });
  }
}

}  // namespace heddle::isa::ir
