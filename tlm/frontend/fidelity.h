// Which engine a GPU runs its kernels on.
#pragma once

#include <cstdint>

namespace heddle::model {

enum class Fidelity : uint8_t {
  kTimed,
  kFunctional,  ///< The same results, sooner, with only nominal times.
};

}  // namespace heddle::model
