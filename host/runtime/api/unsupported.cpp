// Every other function of the real library, so that a program which merely refers to one still loads.
#include "host/runtime/entry.h"

namespace {

cudaError_t refuse(const char* function) {
  namespace runtime = heddle::runtime;
  return runtime::call_without_device([&] {
    runtime::say("warning", std::string(function) + " is not supported, and returns cudaErrorNotSupported");
    throw runtime::Failure{cudaErrorNotSupported};
  });
}

}  // namespace

// The caller cleans up the arguments, so they need not be declared.
#define HEDDLE_UNSUPPORTED(name) \
  extern "C" __attribute__((visibility("default"))) cudaError_t name() { return refuse(#name); }
#include "host/runtime/api/unsupported.def"
