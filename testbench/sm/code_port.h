// Gives the SM's caches their instructions and constants, and its branches their tables, when the model's would have
// them.
#pragma once

#include <array>
#include <functional>

#include "isa/machine/encoding.h"
#include "testbench/sm/residents.h"
#include "tlm/core/port_log.h"
#include "tlm/sm/fetch/code_source.h"

namespace heddle::testbench::sm {

class CodePort {
 public:
  using Observer = std::function<void(const model::PortUse&)>;

  CodePort(Residents& sm, Observer observer)
      : sm_(sm), observer_(std::move(observer)), source_(sm.config, sm.site.number) {}

  /// The RTL drops the line that it was filling.
  void forget_fills() { code_due_ = constant_due_ = kNever; }
  void start_launch();
  /// Before its launch can end in this cycle.
  void take_miss();
  void step();
  /// Whether this step has given the RTL anything.
  [[nodiscard]] bool drives() const { return code_valid_.any() || constant_valid_.any() || entry_valid_.any(); }
  [[nodiscard]] bool is_busy() const { return code_due_ != kNever; }

 private:
  static constexpr unsigned kLineInstructions = model::CodeSource::kLineInstructions;
  static constexpr unsigned kOperandWords = 8;

  struct Word {
    isa::InstructionWord instruction{};
    std::array<uint32_t, kOperandWords> constants{};
  };

  [[nodiscard]] Word word_at(uint32_t pc) const;
  void serve_code();
  void serve_constants();
  void serve_tables();
  [[nodiscard]] uint32_t table_entry(uint32_t address) const;

  Residents& sm_;
  Observer observer_;
  model::CodeSource source_;
  const Port code_miss_ = sm_.twin.output("code_miss_o");
  const Port code_line_ = sm_.twin.output("code_line_o", kPcBits - 3);
  const Port code_valid_ = sm_.twin.input("code_valid_i");
  const Port code_ = sm_.twin.input("code_i", 32, 4);
  const Port code_constants_ = sm_.twin.input("code_constants_i", 32, kOperandWords);
  const Port table_valid_ = sm_.twin.output("table_valid_o", sm_.config.schedulers);
  const Port table_address_ = sm_.twin.output("table_address_o", 23, sm_.config.schedulers);
  const Port entry_valid_ = sm_.twin.input("table_valid_i", sm_.config.schedulers);
  const Port entry_ = sm_.twin.input("table_entry_i", 24, sm_.config.schedulers);
  const Port constant_miss_ = sm_.twin.output("constant_miss_o");
  const Port constant_line_ = sm_.twin.output("constant_line_o", 12);
  const Port constant_valid_ = sm_.twin.input("constant_valid_i");
  const Port constant_ = sm_.twin.input("constant_i", 32, kConstantLineWords);

  std::array<Word, kLineInstructions> line_{};  ///< Its launch may end before it has come.
  Cycle code_due_ = kNever;                     ///< Of its last word.
  Cycle constant_due_ = kNever;
  uint64_t asked_tables_ = 0;  ///< By scheduler.
};

}  // namespace heddle::testbench::sm
