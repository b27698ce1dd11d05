// One Verilated pipe of lanes. The SP's and the SFU's share their handshake and their timing.
#pragma once

#include <array>
#include <deque>
#include <optional>
#include <string>

#include "testbench/core/twin.h"
#include "tlm/core/socket.h"
#include "tlm/sm/messages.h"

namespace heddle::testbench {

/// A unit derives from it to bind and drive its operand ports.
class TwinPipe {
 public:
  struct Site {
    TwinKind& kind;
    std::string instance;
    unsigned variant;
    model::PipeGroup group;
  };

  /// The predicates that get an instruction's flags, where it has them.
  using Flags = std::array<isa::Operand, 2>;

  explicit TwinPipe(const Site& site);
  TwinPipe(const TwinPipe&) = delete;
  TwinPipe& operator=(const TwinPipe&) = delete;
  virtual ~TwinPipe() = default;

  /// Puts the operands on the inputs. Nothing if the RTL does not have this form of the instruction.
  [[nodiscard]] virtual std::optional<Flags> present(const isa::Instruction& instruction, const isa::Warp& warp) = 0;
  /// Issues what was presented. In lockstep the model must have run it, so that the warp holds the expected results.
  void issue(const model::Operation& operation, isa::LaneMask lanes, const Flags& flags);

  /// Checks the outputs in lockstep; otherwise writes them to the warp, and announces an instruction's last beat.
  void begin_cycle(Cycle now, model::OutSocket<model::WriteBack>& write_backs);
  void end_cycle(Cycle now);
  [[nodiscard]] bool busy() const { return !in_flight_.empty(); }
  void reset();

 protected:
  /// A source's word, or zeros for an operand that is absent or a predicate.
  static void set_row(const Port& port, const isa::Warp& warp, const isa::Operand& operand, unsigned word = 0);

  Twin twin_;
  std::optional<Port> high_results_;  ///< For a unit that has these.
  std::optional<Port> flags_;

 private:
  struct InFlight {
    model::Operation operation;
    isa::LaneMask lanes = 0;
    isa::Operand value;  ///< The destinations, where it has them.
    Flags predicates;
    unsigned next_lane = 0;
    std::array<isa::Row, 2> values;  ///< Expected in lockstep; otherwise as they come in.
    std::array<isa::LaneMask, 2> flags{};
  };

  void compare(Cycle now);
  void collect(Cycle now, model::OutSocket<model::WriteBack>& write_backs);
  [[nodiscard]] std::string context() const;

  model::PipeGroup group_;
  Port issue_valid_, issue_ready_, tag_, lanes_;
  Port result_valid_, result_last_, result_tag_, result_lanes_, results_;
  std::deque<InFlight> in_flight_;
};

}  // namespace heddle::testbench
