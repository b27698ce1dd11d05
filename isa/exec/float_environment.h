// Keeps the host program's floating-point settings away from simulated arithmetic.
#pragma once

#include <cfenv>

namespace heddle::isa {

/// Handlers expect IEEE's defaults, but they share a thread with a program that may flush subnormals (-ffast-math),
/// round another way or trap. Whoever steps warps holds one of these meanwhile.
class DefaultFloatEnvironment {
 public:
  DefaultFloatEnvironment() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloatEnvironment(const DefaultFloatEnvironment&) = delete;
  DefaultFloatEnvironment& operator=(const DefaultFloatEnvironment&) = delete;
  ~DefaultFloatEnvironment() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_{};
};

}  // namespace heddle::isa
