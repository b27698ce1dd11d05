// Builds machine programs by hand, and runs them.
#pragma once

#include <gmock/gmock.h>

#include <bit>
#include <cstring>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "isa/exec/block.h"
#include "isa/exec/functional.h"

namespace heddle::isa::test {

inline Operand reg(unsigned index, unsigned words = 1) {
  return {static_cast<uint16_t>(index), Operand::Kind::kRegister, static_cast<uint8_t>(words)};
}
inline Operand pred(unsigned index) { return {static_cast<uint16_t>(index), Operand::Kind::kPredicate, 1}; }
inline Operand negated(Operand operand) {
  operand.negate = !operand.negate;
  return operand;
}

template <class F>
Row row_of(F value_of_lane) {
  Row row{};
  for (unsigned lane = 0; lane < kWarpSize; ++lane) row[lane] = value_of_lane(lane);
  return row;
}

/// A program in the making, with a device that has one buffer.
class Bench {
 public:
  static constexpr uint64_t kBuffer = 0x7000'0000'0000;
  static constexpr uint64_t kBufferPhysical = 0x4000;
  static constexpr uint32_t kBufferBytes = 8192;

  Bench() {
    program.name = "probe";
    program.register_rows = 32;
    program.predicates = 8;
    program.source_files = {"probe.cu"};
    EXPECT_TRUE(device.memory.map({kBuffer, kBufferBytes, kBufferPhysical}));
    device.print = [this](std::string_view text) { printed += text; };
    device.print_error = device.print;
  }

  Operand literal(uint64_t value, unsigned words = 1) {
    const Operand operand{static_cast<uint16_t>(program.constants.size()), Operand::Kind::kConstant,
                          static_cast<uint8_t>(words)};
    for (unsigned word = 0; word < words; ++word) {
      program.constants.push_back({Constant::Kind::kLiteral, static_cast<uint32_t>(value >> 32 * word)});
    }
    return operand;
  }

  [[nodiscard]] uint32_t here() const { return program.code.size(); }
  /// The result is valid until the next call. An instruction's source line is its pc + 1.
  Instruction& emit(Opcode opcode, Type type = Type::kNone, Operand result = {},
                    std::initializer_list<Operand> sources = {}) {
    Instruction& instruction = program.code.emplace_back();
    instruction.opcode = opcode;
    instruction.type = instruction.source_type = type;
    instruction.dst[0] = result;
    std::copy(sources.begin(), sources.end(), instruction.src.begin());
    instruction.source_line = instruction.ptx_line = here();
    return instruction;
  }
  template <class Mode>
  Instruction& emit(Opcode opcode, Mode mode, Type type, Operand result, std::initializer_list<Operand> sources) {
    Instruction& instruction = emit(opcode, type, result, sources);
    instruction.mode = static_cast<uint8_t>(mode);
    return instruction;
  }
  void special(Operand result, SpecialRegister name) { emit(Opcode::kSpecial, name, Type::kU32, result, {}); }
  void compare(Operand result, Operand a, Comparison comparison, Operand b) {
    emit(Opcode::kSetp, comparison, Type::kU32, result, {a, b});
  }
  void add(Operand result, Operand a, Operand b) { emit(Opcode::kAdd, Type::kU32, result, {a, b}); }
  void branch(Operand guard, uint32_t target, uint32_t join = kNoJoin) {
    Instruction& instruction = emit(Opcode::kBranch);
    instruction.guard = guard;
    instruction.target = target;
    instruction.join = join;
  }
  void barrier(uint32_t number) { emit(Opcode::kBarrier, BarrierMode::kSync, Type::kNone, {}, {literal(number)}); }
  Instruction& load(Space space, Type type, Operand result, Operand address) {
    Instruction& instruction = emit(Opcode::kLoad, type, result, {address});
    instruction.space = space;
    return instruction;
  }
  Instruction& store(Space space, Type type, Operand address, Operand value) {
    Instruction& instruction = emit(Opcode::kStore, type, {}, {address, value});
    instruction.space = space;
    return instruction;
  }
  Instruction& atomic(AtomicOp operation, Space space, Operand result, std::initializer_list<Operand> sources) {
    Instruction& instruction = emit(Opcode::kAtomic, operation, Type::kU32, result, sources);
    instruction.space = space;
    instruction.flags = kStrong;
    return instruction;
  }
  /// Three instructions that store `value` as word `index` of the buffer, and exit.
  void report_and_exit(Operand index, Operand value) {
    emit(Opcode::kMad, Type::kU32, reg(30, 2), {index, literal(4), literal(kBuffer, 2)}).flags = kWide;
    store(Space::kGlobal, Type::kB32, reg(30, 2), value);
    emit(Opcode::kExit);
  }

  [[nodiscard]] std::byte* buffer() const { return device.memory.find(kBuffer, 1)->data; }
  [[nodiscard]] uint32_t word(size_t index) const {
    uint32_t value = 0;
    std::memcpy(&value, buffer() + 4 * index, sizeof value);
    return value;
  }
  [[nodiscard]] Row words() const {
    return row_of([&](unsigned lane) { return word(lane); });
  }

  /// Runs the whole grid, and returns its warp instructions.
  uint64_t run(uint32_t threads = kWarpSize, uint32_t blocks = 1) {
    make_grid(threads, blocks);
    FunctionalRun functional(*grid, blocks);
    EXPECT_TRUE(functional.advance(1'000'000)) << functional.describe();
    return functional.warp_instructions();
  }

  /// The first warp of a block, for stepping by hand.
  Warp& start(uint32_t threads = kWarpSize) {
    make_grid(threads, 1);
    block.start(*grid, 0, {});
    return block.warp(0);
  }
  [[nodiscard]] const Op& next_op() { return grid->executable().op(block.warp(0).pc()); }
  void step(unsigned count = 1) {
    while (count-- > 0) block.warp(0).execute(next_op());
  }
  template <class F>
  void set(Operand operand, F value_of_lane) {
    for (unsigned index = 0; index < operand.words; ++index) {
      const Row row = row_of([&](unsigned lane) { return static_cast<uint64_t>(value_of_lane(lane)) >> 32 * index; });
      block.warp(0).write(operand, index, row, kAllLanes);
    }
  }

  Program program;
  Device device;
  LaunchShape shape;
  HostCode host_code = best_host_code();
  std::string printed;
  std::unique_ptr<Grid> grid;
  Block block;

 private:
  void make_grid(uint32_t threads, uint32_t blocks) {
    shape.block.x = threads;
    shape.grid.x = blocks;
    grid = std::make_unique<Grid>(std::make_shared<Executable>(program, host_code), shape, std::span<const std::byte>(),
                                  device);
  }
};

/// The message of the fault that `action` must throw.
template <class Action>
std::string fault_of(FaultKind kind, Action action) {
  try {
    action();
  } catch (const Fault& fault) {
    EXPECT_EQ(fault.kind(), kind) << fault.what();
    return fault.what();
  }
  ADD_FAILURE() << "no fault";
  return "";
}

using testing::AllOf;
using testing::HasSubstr;
inline const Operand kAlways = pred(kTruePredicate);

}  // namespace heddle::isa::test
