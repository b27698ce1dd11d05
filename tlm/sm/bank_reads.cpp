#include "tlm/sm/bank_reads.h"

#include <algorithm>
#include <utility>

namespace heddle::model {
namespace {

/// A register that an instruction names twice is read once.
class ReadList {
 public:
  void add(unsigned number) {
    if (std::find(numbers_.begin(), numbers_.begin() + count_, number) == numbers_.begin() + count_ &&
        count_ < numbers_.size())
      numbers_[count_++] = number;
  }

  [[nodiscard]] BankReads by_bank(const Config& config) const {
    std::array<BankReads::Load, BankReads::kMostBanks> loads{};
    for (unsigned i = 0; i < count_; ++i) {
      const unsigned bank = numbers_[i] % config.register_banks;
      loads[bank].bank = static_cast<uint8_t>(bank);
      loads[bank].quarters += BankReads::kQuarters / config.register_read_ports;
    }
    BankReads reads{.registers = static_cast<uint8_t>(count_)};
    if (config.register_banks <= BankReads::kFewBanks) {
      std::copy_n(loads.begin(), BankReads::kFewBanks, reads.busiest.begin());
    } else {
      std::partial_sort_copy(loads.begin(), loads.begin() + config.register_banks, reads.busiest.begin(),
                             reads.busiest.end(),
                             [](BankReads::Load a, BankReads::Load b) { return a.quarters > b.quarters; });
    }
    return reads;
  }

 private:
  std::array<unsigned, 32> numbers_{};
  unsigned count_ = 0;
};

}  // namespace

std::vector<std::array<BankReads, 2>> plan_bank_reads(const isa::Program& program, const Config& config) {
  constexpr unsigned kEmpty = ~0U;
  // By position and bank.
  std::array<std::vector<unsigned>, std::tuple_size_v<decltype(isa::Instruction::src)>> kept;
  std::vector<std::array<BankReads, 2>> plans;
  plans.reserve(program.code.size());
  for (const isa::Instruction& instruction : program.code) {
    const bool reuses =
        config.reuse_cache && (instruction.opcode < isa::Opcode::kLoad || instruction.control.reuse != 0);
    ReadList all;
    ReadList not_kept;
    for (unsigned position = 0; position < kept.size(); ++position) {
      const isa::Operand& source = instruction.src[position];
      if (source.kind != isa::Operand::Kind::kRegister || source.index >= program.registers_per_thread) continue;
      kept[position].resize(config.register_banks, kEmpty);
      for (unsigned number = source.index; number < source.index + source.words; ++number) {
        all.add(number);
        const bool stays = !program.is_sass() || (instruction.control.reuse >> position & 1U) != 0;
        if (!reuses || std::exchange(kept[position][number % config.register_banks], stays ? number : kEmpty) != number)
          not_kept.add(number);
      }
    }
    plans.push_back({all.by_bank(config), not_kept.by_bank(config)});

    const auto is_stale = [&](unsigned number) {
      return instruction.pipeline == isa::Pipeline::kBranch ||
             std::ranges::any_of(instruction.dst, [&](const isa::Operand& result) {
               return result.kind == isa::Operand::Kind::kRegister && number - result.index < result.words;
             });
    };
    for (std::vector<unsigned>& slots : kept) std::ranges::replace_if(slots, is_stale, kEmpty);
  }
  return plans;
}

}  // namespace heddle::model
