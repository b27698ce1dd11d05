#include "testbench/benches/bench.h"

#include <fmt/core.h>

#include <memory>
#include <systemc>
#include <utility>

// libsystemc refers to this, and never calls it here.
extern "C" __attribute__((weak, visibility("default"))) int sc_main(int /*argc*/, char** /*argv*/) { return 1; }

namespace heddle::testbench {
namespace {

class FreshKernel {
 public:
  FreshKernel() : previous_(std::exchange(sc_core::sc_curr_simcontext, kernel_.get())) {}
  FreshKernel(const FreshKernel&) = delete;
  FreshKernel& operator=(const FreshKernel&) = delete;
  ~FreshKernel() {
    kernel_.reset();
    sc_core::sc_curr_simcontext = previous_;
  }

 private:
  std::unique_ptr<sc_core::sc_simcontext> kernel_ = std::make_unique<sc_core::sc_simcontext>();
  sc_core::sc_simcontext* previous_;
};

}  // namespace

void Trial::elaborate() {
  // A bench ticks its unit itself, so SystemC has no process to run.
  sc_core::sc_report_handler::set_actions(sc_core::SC_ID_NO_SC_START_ACTIVITY_, sc_core::SC_DO_NOTHING);
  sc_core::sc_start(sc_core::SC_ZERO_TIME);
}

void Trial::check(const std::string& what, uint64_t seen, uint64_t rule) {
  if (seen != rule) throw Mismatch(fmt::format("{} is {}, and the rule says {}", what, seen, rule), 0);
}

Bench bench_of(std::string_view unit) {
#define HEDDLE_UNIT(name) \
  if (unit == #name) return name##_bench();
#include "testbench/units/units.def"
#undef HEDDLE_UNIT
  return {};
}

void run_scenario(const Scenario& scenario, Trial& trial) {
  const FreshKernel kernel;
  scenario.run(trial);
}

}  // namespace heddle::testbench
