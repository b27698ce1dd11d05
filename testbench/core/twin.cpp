#include "testbench/core/twin.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string_view>
#include <utility>

#include "configs/text.h"
#include "isa/exec/block.h"
#include "testbench/waves/waves.h"

namespace heddle::testbench {
namespace {

std::string number_text(uint64_t value) {
  return value < 10 ? std::to_string(value) : fmt::format("{0} ({0:#x})", value);
}

[[noreturn]] void reject_ports(const TwinKind& kind, const std::string& complaint) {
  throw std::runtime_error(
      fmt::format("heddle_{0}.sv does not have the unit's ports: {1}\nhelp: docs/rtl/{0}.md lists them", kind.plan.unit,
                  complaint));
}

}  // namespace

Twin::Twin(TwinKind& kind, std::string instance, unsigned variant, TwinClock own_clock)
    : kind_(kind),
      model_(kind.variants.at(variant)()),
      instance_(std::move(instance)),
      own_clock_(own_clock),
      reset_(input("rst_ni")),
      idle_(output("idle_o")) {
  static_cast<void>(input("clk_i"));
  if (kind.waves != nullptr) {
    kind.waves->attach(*model_, instance_);
    traced_ = true;
  }
  if (variant < kind.plan.recordings.size() && !kind.recorders.contains(variant)) {
    recorder_ = &kind.recorders.try_emplace(variant, kind.plan.recordings[variant], *model_).first->second;
  }
}

Twin::~Twin() {
  if (kind_.on_end) kind_.on_end(*model_);
}

Port Twin::input(const char* name, unsigned element_bits, unsigned elements) {
  return bind(name, element_bits, elements, false);
}

Port Twin::output(const char* name, unsigned element_bits, unsigned elements) {
  return bind(name, element_bits, elements, true);
}

Port Twin::bind(const char* name, unsigned element_bits, unsigned elements, bool is_output) {
  const char* direction = is_output ? "output" : "input";
  const unsigned bits = element_bits * elements;
  const abi::Port* port = model_->ports();
  while (port->name != nullptr && std::string_view(port->name) != name) ++port;
  if (port->name == nullptr) reject_ports(kind_, fmt::format("the {}-bit {} {} is missing", bits, direction, name));
  if (port->is_output != is_output) reject_ports(kind_, fmt::format("{} must be an {}", name, direction));
  if (port->bits != bits) {
    reject_ports(kind_,
                 fmt::format("{} is {} bits wide, and must be {} in this configuration", name, port->bits, bits));
  }
  bound_.push_back(port);
  const auto number = static_cast<unsigned>(port - model_->ports());
  if (is_output) kind_.outputs[name] = number;
  return {port->name, number, port->data, element_bits, elements};
}

void Twin::reset() {
  for (const abi::Port* port = model_->ports(); port->name != nullptr; ++port) {
    if (port->is_output) continue;
    const Port bits(port->name, 0, port->data, 1, port->bits);
    bits.clear();
    const auto tie = kind_.plan.ties.find(port->name);
    const bool tied = tie != kind_.plan.ties.end();
    if (tied == (std::ranges::count(bound_, port) != 0)) {
      reject_ports(
          kind_, tied ? fmt::format("{} is one of them, so it cannot be tied", port->name)
                      : fmt::format("nothing drives the extra input {0}; tie it off with --rtl-tie {0}=0", port->name));
    }
    for (const unsigned bit : model::Members(tied ? tie->second : 0)) {
      if (bit >= port->bits)
        throw std::runtime_error(
            fmt::format("--rtl-tie: {} does not fit the {}-bit input {}", tie->second, port->bits, port->name));
      bits.set(bit, 1);
    }
  }
  // Two edges, for registers that are reset through others.
  for (int edge = 0; edge < 2; ++edge) {
    if (recorder_ != nullptr) recorder_->edge(0);
    if (const char* stopped = model_->clock()) report_stop(0, stopped);
  }
  reset_.set(1);
}

const char* Twin::clock_traced(Cycle now) { return kind_.waves->clock(*model_, now, own_clock_); }

void Twin::mismatch(Cycle now, const std::string& port, uint64_t model, uint64_t rtl,
                    const std::string& context) const {
  fail(now, "RTL and model disagree", context,
       fmt::format("{}: model {}, RTL {}", port, number_text(model), number_text(rtl)));
}

void Twin::note_untimed(Cycle now, const std::string& reason) const {
  if (++kind_.untimed_for[reason] > 1) return;
  fmt::print(stderr, "heddle: warning: from cycle {} on, {} ({}) has its results checked but not its cycles: {}\n", now,
             kind_.plan.unit, instance_, reason);
}

void Twin::violation(Cycle now, const std::string& what, const std::string& context) const {
  fail(now, "the RTL breaks its contract", context, what);
}

void Twin::report_stop(Cycle now, const std::string& text) const { fail(now, "the RTL stopped", "", text); }

void Twin::fail(Cycle own_cycle, const std::string& headline, const std::string& context,
                const std::string& detail) const {
  const auto now = static_cast<Cycle>(std::ceil(own_clock_.shader_cycles(static_cast<double>(own_cycle))));
  std::string report = fmt::format("{} at cycle {} in {} ({})", headline, now, kind_.plan.unit, instance_);
  for (const std::string& line : split(context + "\n" + detail, '\n')) {
    if (!line.empty()) report += "\n  " + line;
  }
  ++kind_.statistics.mismatches;
  if (kind_.on_mismatch) kind_.on_mismatch(Mismatch(report, now));
  throw Mismatch(report, now);
}

std::string describe(const isa::Warp& warp, uint32_t pc) {
  const isa::Program& program = warp.grid().program();
  return fmt::format("{}, warp {}, {}: {}", warp.block().name(), warp.index(), isa::locate(program, pc),
                     isa::disassemble(program, pc));
}

}  // namespace heddle::testbench
