// Writes a twin's port traffic, for the bench of testbench/flow/bench.sv.in to replay.
#pragma once

#include <cstdint>
#include <fstream>
#include <string>
#include <vector>

#include "testbench/core/abi.h"
#include "testbench/core/port.h"

namespace heddle::testbench {

/// Each line has five hexadecimal numbers: a Step, a port's number, one of its 32-bit words, a value and a mask.
class Recorder {
 public:
  /// Throws std::runtime_error, as close() does.
  Recorder(std::string path, abi::Model& model);

  void expect(const Port& port, unsigned index, uint64_t value);
  /// Call before the edge that ends a cycle.
  void edge(uint64_t cycle);
  /// Later traffic is dropped.
  void close();

 private:
  enum class Step : uint8_t { kInput, kExpectation, kEdge, kEnd };

  struct Input {
    Port port;
    std::vector<uint32_t> words;  ///< As last written.
  };

  void write(Step step, unsigned port, unsigned word, uint64_t value, uint32_t mask = 0);

  std::string path_;
  std::ofstream file_;
  std::vector<Input> inputs_;
};

}  // namespace heddle::testbench
