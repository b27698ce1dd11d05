#include "testbench/benches/bench.h"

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

void Trial::elaborate() { sc_core::sc_start(sc_core::SC_ZERO_TIME); }

Bench bench_of([[maybe_unused]] std::string_view unit) {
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
