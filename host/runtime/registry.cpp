#include "host/runtime/registry.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <charconv>

#include "host/fatbin/fatbin.h"

namespace heddle::runtime {
namespace {

std::string file_holding(const void* address) {
  Dl_info info{};
  if (dladdr(address, &info) == 0 || info.dli_fname == nullptr) return "the program";
  const std::string_view path = info.dli_fname;
  return std::string(path.substr(path.rfind('/') + 1));
}

// The number in `.target sm_90`.
unsigned target_architecture(std::string_view ptx) {
  unsigned architecture = 0;
  const size_t at = ptx.find("sm_", ptx.find(".target"));
  if (at != std::string_view::npos) std::from_chars(ptx.data() + at + 3, ptx.data() + ptx.size(), architecture);
  return architecture;
}

void read(Binary& binary, Machine& machine) {
  const std::string file = file_holding(binary.wrapper);
  try {
    fatbin::DeviceCode code = fatbin::read_wrapper(binary.wrapper, machine.gpu().compute_capability);
    if (code.ptx.empty()) {
      binary.error = cudaErrorNoKernelImageForDevice;
      machine.reject(
          fmt::format("{0} has machine code but no PTX, which Heddle needs\nhelp: rebuild it with -arch=sm_{1}, or add "
                      "-gencode arch=compute_{1},code=compute_{1} (in CMake, -DCMAKE_CUDA_ARCHITECTURES={1})",
                      file, code.cubin_architecture != 0 ? code.cubin_architecture : 90));
      return;
    }
    binary.ptx_architecture = target_architecture(code.ptx.front());
    std::vector<isa::PtxSource> sources;
    for (std::string& text : code.ptx) {
      const std::string part = code.ptx.size() > 1 ? fmt::format(" {}", sources.size() + 1) : "";
      sources.push_back({fmt::format("{} (PTX{})", file, part), std::move(text)});
    }
    binary.module = std::make_unique<driver::Module>(machine.loader(), std::move(sources), std::move(code.registers));
  } catch (const fatbin::Error& error) {
    binary.error = cudaErrorInvalidKernelImage;
    machine.reject(fmt::format("{}: {}", file, error.what()));
  } catch (const isa::Error& error) {
    binary.error = cudaErrorInvalidPtx;
    machine.reject(error.what());
  }
}

driver::Module& module_of(Binary& binary, Machine& machine) {
  if (!binary.module && binary.error == cudaSuccess) read(binary, machine);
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
