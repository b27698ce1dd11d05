// Lowers PTX and runs it without timing.
#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <cstring>
#include <string>
#include <vector>

#include "isa/exec/functional.h"
#include "isa/lower/module.h"

namespace heddle::isa::test {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using Sources = std::vector<PtxSource>;
using Buffer = std::vector<uint32_t>;

/// Three lines long.
inline const std::string kHeader = ".version 8.0\n.target sm_90\n.address_size 64\n";
inline constexpr uint64_t kBufferAddress = 0x7000'0000'0000;

/// A kernel `k` whose body starts on its second line, with `buffer`, `t` (the thread) and `slot` (its word) set.
inline std::string kernel_with(const std::string& body, const std::string& directives = "") {
  return ".entry k(.param .u64 base, .param .u32 count) " + directives +
         "{ .reg .b32 t, n, r<40>; .reg .b64 buffer, slot, d<8>; .reg .f32 f<16>; .reg .pred p<80>;"
         "ld.param.u64 buffer, [base]; ld.param.u32 n, [count]; mov.u32 t, %tid.x; mad.wide.u32 slot, t, 4, buffer;\n" +
         body + "\nret; }\n";
}

inline Module module_of(const std::string& text, std::string_view options = "") {
  return Module(Sources{{"test.ptx", kHeader + text, parse_assembler_options(options)}});
}

inline Placement placement_of(const auto& module) {
  Placement placement{{}, 0x7200'0000'0000};
  for (const Variable& variable : module.variables()) {
    placement.addresses.push_back(variable.space == Space::kConstant
                                      ? placement.constant_address + variable.constant_offset
                                      : 0x7100'0000'0000 + 0x10000 * placement.addresses.size());
  }
  return placement;
}

/// Through an image, so that every program is also validated.
inline Program lower_k(const Module& module, const Target& target = {}) {
  return deserialize(serialize(module.lower("k", placement_of(module), target).program));
}

inline Program lower_body(const std::string& body, const Target& target = {}) {
  return lower_k(module_of(kernel_with(body)), target);
}

struct Launch {
  Buffer buffer = Buffer(kWarpSize);
  uint32_t threads = kWarpSize;
  uint32_t count = 0;
  Target target{};
};

/// Runs one block of a kernel of the module, and returns the buffer.
inline Buffer run_kernel(const auto& module, Program kernel, Launch launch) {
  Device device;
  device.independent_threads = launch.target.compute_capability >= 70;
  EXPECT_TRUE(device.memory.map(
      {kBufferAddress, 4 * launch.buffer.size(), 0, reinterpret_cast<std::byte*>(launch.buffer.data())}));
  const Placement placement = placement_of(module);
  if (module.constant_bytes() != 0) {
    EXPECT_TRUE(device.memory.map({placement.constant_address, module.constant_bytes()}));
  }
  for (size_t index = 0; index < module.variables().size(); ++index) {
    const uint64_t address = placement.addresses[index];
    if (module.variables()[index].space == Space::kGlobal) {
      EXPECT_TRUE(device.memory.map({address, module.variables()[index].bytes}));
    }
    const Region* region = device.memory.find(address, 1);
    std::ranges::copy(module.initial_value(index, placement), region->data + (address - region->address));
  }
  const std::array<uint64_t, 2> parameters{kBufferAddress, launch.count};
  LaunchShape shape;
  shape.block.x = launch.threads;
  shape.stack_bytes = 4096;
  shape.dynamic_shared_bytes = 256;
  Grid grid(std::make_shared<Executable>(std::move(kernel)), shape, std::as_bytes(std::span(parameters)).first(12),
            device);
  FunctionalRun functional(grid, 1);
  EXPECT_TRUE(functional.advance(2'000'000)) << functional.describe();
  return launch.buffer;
}

inline Buffer run(const Module& module, const Launch& launch = {}) {
  return run_kernel(module, lower_k(module, launch.target), launch);
}

/// Runs it optimised and not, and checks that both agree.
inline Buffer run_text(const std::string& text, Launch launch = {}) {
  const Module module = module_of(text);
  Buffer optimised = run(module, launch);
  launch.target.optimize = false;
  EXPECT_EQ(run(module, launch), optimised);
  return optimised;
}

inline Buffer buffer_of(size_t words, const auto& value_at) {
  Buffer buffer;
  while (buffer.size() < words) buffer.push_back(static_cast<uint32_t>(value_at(static_cast<uint32_t>(buffer.size()))));
  return buffer;
}

/// The message of the Error that `action` throws.
inline std::string error_of(const auto& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

/// The instructions whose text starts so, guards aside.
inline std::vector<uint32_t> find_all(const Program& program, const std::string& start) {
  std::vector<uint32_t> found;
  for (uint32_t pc = 0; pc < program.code.size(); ++pc) {
    const std::string text = disassemble(program, pc);
    if (text.substr(text[0] == '@' ? text.find(' ') + 1 : 0).starts_with(start)) found.push_back(pc);
  }
  return found;
}

inline size_t count_of(const Program& program, const std::string& start) { return find_all(program, start).size(); }

}  // namespace heddle::isa::test
