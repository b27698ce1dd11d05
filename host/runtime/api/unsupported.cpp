// Every other function of the real library, so that a program which merely refers to one still loads.
#include "host/runtime/entry.h"

namespace {

cudaError_t refuse(const char* function) {
  using namespace heddle::runtime;
  return call_without_device([&] {
    say("warning", std::string(function) + " is not supported, and returns cudaErrorNotSupported");
    throw Failure{cudaErrorNotSupported};
  });
}

}  // namespace

// The caller cleans up the arguments, so they need not be declared.
#define HEDDLE_UNSUPPORTED(name) \
  extern "C" __attribute__((visibility("default"))) cudaError_t name() { return refuse(#name); }
// NOLINTBEGIN(bugprone-reserved-identifier): the names are CUDA's.
#include "host/runtime/api/unsupported.def"
// NOLINTEND(bugprone-reserved-identifier)
