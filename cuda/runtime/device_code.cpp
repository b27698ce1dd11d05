#include "cuda/runtime/device_code.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <charconv>
#include <optional>

#include "cuda/fatbin/fatbin.h"
#include "tools/program/sass_tools.h"

namespace heddle::runtime {
namespace {

struct NoImage : isa::Error {
  using isa::Error::Error;
};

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

/// Why the simulated GPU would not run what this PTX says, or nothing. Warns if Heddle runs it all the same.
std::optional<std::string> check_choice(const fatbin::Ptx& ptx, const std::string& file, unsigned gpu) {
  constexpr unsigned kOldestCompiledFor = 75;  // By today's nvcc. An older GPU can only be given newer PTX.
  constexpr unsigned kNewestModelled = 90;     // One executable may be tried on every preset.
  const std::string help = fmt::format(
      "help: add -gencode arch=compute_{0},code=compute_{0} to its build, or run the PTX for compute_{1} with --code "
      "ptx",
      ptx.rival_cubin.empty() ? std::to_string(gpu) : ptx.rival_cubin, ptx.architecture);
  if (!ptx.rival_cubin.empty()) {
    return fmt::format(
        "this GPU would run the machine code for sm_{} in {}, which lacks the PTX that this was built from; its PTX "
        "for compute_{} may give other results\n{}",
        ptx.rival_cubin, file, ptx.architecture, help);
  }
  if (!ptx.is_too_new || gpu < kOldestCompiledFor) return std::nullopt;
  const std::string problem =
      fmt::format("{} has no code that a GPU of compute capability {}.{} could run: its PTX is for compute_{}", file,
                  gpu / 10, gpu % 10, ptx.architecture);
  if (target_architecture(ptx.text) > kNewestModelled) return problem + "\n" + help;
  say("warning", problem + ", which Heddle runs with that architecture's __CUDA_ARCH__");
  return std::nullopt;
}

/// Why the simulated GPU has no code here that Heddle can run, or nothing.
std::optional<std::string> check_images(const fatbin::DeviceCode& code, const std::string& file, Machine& machine) {
  if (code.ptx.empty()) {
    return fmt::format(
        "{0} has machine code but no PTX, which Heddle needs here\nhelp: rebuild it with -arch=sm_{1}, or add "
        "-gencode arch=compute_{1},code=compute_{1} (in CMake, -DCMAKE_CUDA_ARCHITECTURES={1})",
        file, code.cubin_architecture != 0 ? code.cubin_architecture : 90);
  }
  if (machine.session().options().code == session::Code::kPtx) return std::nullopt;
  for (const fatbin::Ptx& ptx : code.ptx) {
    if (auto problem = check_choice(ptx, file, machine.gpu().compute_capability)) return problem;
  }
  return std::nullopt;
}

isa::AssemblerOptions options_of(const fatbin::Ptx& ptx, const std::string& file, bool is_timed) {
  isa::AssemblerOptions options;
  try {
    options = isa::parse_assembler_options(ptx.options);
  } catch (const isa::Error& error) {
    throw isa::Error(fmt::format("{}: {}\nhelp: rebuild it without that option", file, error.what()));
  }
  if (is_timed && !options.untimed.empty()) {
    throw isa::Error(fmt::format(
        "{}: Heddle cannot time what ptxas does with {}\nhelp: rebuild it without that, or run it with --functional",
        file, fmt::join(options.untimed, " and ")));
  }
  if (is_timed && !options.optimize) {
    say("warning", file + " was built without optimisation (-G or -O0); a GPU may take several times Heddle's cycles");
  }
  return options;
}

/// `why_not_sass` explains why it is needed.
driver::Ptx read_ptx(fatbin::DeviceCode code, const std::string& file, const std::string& why_not_sass,
                     Machine& machine) {
  if (machine.session().options().code == session::Code::kSass)
    throw NoImage(fmt::format("{} cannot run with --code sass: {}", file, why_not_sass));
  if (const auto problem = check_images(code, file, machine))
    throw NoImage(*problem + (why_not_sass.empty() ? "" : "\nnote: its machine code cannot run: " + why_not_sass));
  std::vector<isa::PtxSource> sources;
  for (fatbin::Ptx& ptx : code.ptx) {
    const std::string part = code.ptx.size() > 1 ? fmt::format(" {}", sources.size() + 1) : "";
    isa::AssemblerOptions options = options_of(ptx, file, !machine.session().options().functional);
    sources.push_back({fmt::format("{} (PTX{})", file, part), std::move(ptx.text), std::move(options)});
  }
  driver::Ptx ptx{isa::Module(std::move(sources))};
  for (const auto& [name, function] : code.functions) ptx.assembled[name] = {function.registers, function.stack_bytes};
  return ptx;
}

/// Why nobody would expect SASS here, or nothing.
std::optional<std::string> lacks_decoder(const Config& config) {
  if (!isa::sass::is_supported(config.compute_capability))
    return "Heddle knows the SASS of compute capability 8.0 to 9.0 only";
  if (!program::find_sass_tool("nvdisasm")) return "nvdisasm is not installed, which `scripts/setup sass` does";
  return std::nullopt;
}

std::optional<std::string> lacks_sass(const fatbin::DeviceCode& code, const Config& config) {
  if (!config.uniform_datapath || config.divergence != "independent")
    return "SASS needs sm.uniform_datapath, and sm.divergence=independent";
  if (!code.cubin.empty()) return std::nullopt;
  if (code.ptx.size() != 1 || code.ptx[0].is_too_new) return "it has no machine code for this GPU";
  if (!program::find_sass_tool("ptxas")) return "it has no machine code for this GPU, and ptxas is not installed";
  return std::nullopt;
}

/// Like the driver, it compiles the PTX of a program that has no machine code for the GPU.
isa::sass::Module read_sass(const fatbin::DeviceCode& code, unsigned compute_capability) {
  std::string cubin = code.cubin;
  if (cubin.empty()) {
    const fatbin::Ptx& ptx = code.ptx.front();
    cubin = program::assemble(program::find_sass_tool("ptxas").value(), ptx.text,
                              ptx.architecture.ends_with('a') ? ptx.architecture : std::to_string(compute_capability),
                              ptx.options);
  }
  return {fatbin::read_cubin(cubin), program::disassemble(program::find_sass_tool("nvdisasm").value(), cubin)};
}

void make_module(Binary& binary, const std::string& file, Machine& machine) {
  fatbin::DeviceCode code = fatbin::read_wrapper(binary.wrapper, machine.gpu().compute_capability);
  if (!code.ptx.empty()) binary.ptx_architecture = target_architecture(code.ptx.front().text);
  const auto use_ptx = [&](const std::string& why, bool is_news) {
    binary.module = std::make_unique<driver::Module>(machine.loader(), read_ptx(std::move(code), file, why, machine),
                                                     is_news ? why : "");
  };
  if (machine.session().options().code == session::Code::kPtx) return use_ptx("", false);
  if (const auto why = lacks_decoder(machine.session().config())) return use_ptx(*why, false);
  if (const auto why = lacks_sass(code, machine.session().config())) return use_ptx(*why, true);
  std::optional<isa::sass::Module> sass;
  try {
    sass.emplace(read_sass(code, machine.gpu().compute_capability));
  } catch (const isa::sass::Unsupported& error) {
    return use_ptx(fmt::format("Heddle does not know {}", error.what()), true);
  } catch (const std::runtime_error& error) {
    return use_ptx(error.what(), true);
  }
  if (code.ptx.empty()) binary.ptx_architecture = sass->cubin().ptx_architecture;
  code.cubin.clear();
  binary.module = std::make_unique<driver::Module>(
      machine.loader(), std::move(*sass),
      [code = std::move(code), file, &machine](const std::string& why) { return read_ptx(code, file, why, machine); });
}

}  // namespace

void read_device_code(Binary& binary, Machine& machine) {
  const std::string file = file_holding(binary.wrapper);
  try {
    make_module(binary, file, machine);
  } catch (const fatbin::Error& error) {
    binary.error = cudaErrorInvalidKernelImage;
    machine.reject(fmt::format("{}: {}", file, error.what()));
  } catch (const isa::Error& error) {
    binary.error =
        dynamic_cast<const NoImage*>(&error) != nullptr ? cudaErrorNoKernelImageForDevice : cudaErrorInvalidPtx;
    machine.reject(error.what());
  }
}

}  // namespace heddle::runtime
