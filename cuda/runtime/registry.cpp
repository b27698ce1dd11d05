#include "cuda/runtime/registry.h"

#include "cuda/runtime/device_code.h"

namespace heddle::runtime {
namespace {

driver::Module& module_of(Binary& binary, Machine& machine) {
  if (!binary.module && binary.error == cudaSuccess) read_device_code(binary, machine);
  require(binary.module != nullptr, binary.error);
  return *binary.module;
}

driver::Symbol symbol_of(Binary& binary, const std::string& name, Machine& machine) {
  try {
    const driver::Symbol* symbol = module_of(binary, machine).symbol(name);
    if (symbol == nullptr) throw Failure{cudaErrorInvalidSymbol};
    return *symbol;
  } catch (const isa::Error& error) {
    machine.reject(error.what());
    throw Failure{cudaErrorInvalidPtx};
  }
}

}  // namespace

Binary& Registry::add_binary(const void* wrapper) {
  Binary& binary = binaries_.emplace_back();
  binary.wrapper = wrapper;
  return binary;
}

void Registry::add_function(Binary& binary, const void* host_function, const char* name) {
  functions_[host_function] = {{}, &binary, name};
}

void Registry::add_variable(Binary& binary, const void* host_variable, const char* name) {
  variables_[host_variable] = {&binary, name};
}

Function& Registry::function(const void* host_function, Machine& machine) {
  const auto found = functions_.find(host_function);
  require(found != functions_.end(),
          host_function == nullptr ? cudaErrorInvalidDeviceFunction : cudaErrorInvalidResourceHandle);
  Function& function = found->second;
  if (function.kernel == nullptr && function.error == cudaSuccess) {
    try {
      function.kernel = &module_of(*function.binary, machine).kernel(function.name);
      machine.name_kernel(function.kernel->loaded.handle, function.kernel->name);
      for (const std::string& warning : function.kernel->warnings) say("warning", warning);
    } catch (const isa::Error& error) {
      function.error = cudaErrorInvalidPtx;
      machine.reject(error.what());
    }
  }
  require(function.kernel != nullptr, function.error);
  return function;
}

driver::Symbol Registry::symbol(const void* host_variable, Machine& machine) {
  const auto found = variables_.find(host_variable);
  require(found != variables_.end(), cudaErrorInvalidSymbol);
  return symbol_of(*found->second.binary, found->second.name, machine);
}

void Registry::bind_managed_variables(Binary& binary, Machine& machine) {
  for (const auto& [host_pointer, name] : binary.managed_variables) {
    *host_pointer = pointer_to(symbol_of(binary, name, machine).address);
    add_variable(binary, *host_pointer, name.c_str());  // The program names it by its managed address.
    has_managed_variables_ = true;
  }
}

void Registry::forget_device() {
  for (auto& [host_function, function] : functions_) static_cast<FunctionState&>(function) = {};
  for (Binary& binary : binaries_) {
    if (binary.module) binary.module->forget_device();
  }
}

}  // namespace heddle::runtime
