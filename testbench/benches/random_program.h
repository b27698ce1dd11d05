// Random kernels for the SM's bench, as PTX.
#pragma once

#include <string>

#include "testbench/benches/bench.h"

namespace heddle::testbench {

/// A kernel `random(buffer)`, which is free of races but for atomics whose order does not matter. The buffer has
/// kInputBytes that are only read, kSumBytes for those atomics, and then kThreadBytes for each thread.
struct RandomProgram {
  static constexpr unsigned kInputBytes = 8192;
  static constexpr unsigned kSumBytes = 512;
  static constexpr unsigned kThreadBytes = 96;
  static constexpr unsigned kMostThreads = 128;  ///< Of a block.
  static constexpr unsigned kConstantBytes = 4096;
  static constexpr uint64_t kTexture = 0x7d00'0000'0000;  ///< The object of a 2D texture of kInputBytes.

  /// With `body` in the place of the random part, where `$` and a letter still make a random operand.
  [[nodiscard]] static std::string around(Random& random, const std::string& body);
  /// A kernel in which only the first thread runs `body`. There w is the buffer, t is 0, and a is kept.
  [[nodiscard]] static std::string by_one_thread(const std::string& body);
  /// Of about this many statements, with branches, loops, calls and barriers.
  [[nodiscard]] static std::string any(Random& random, unsigned statements);
  /// Each form of each statement once, in a straight line.
  [[nodiscard]] static std::string every_statement(Random& random);
  /// The same for the shared atomics that the RTL does a lane at a time, which the others leave out.
  [[nodiscard]] static std::string serial_atomics(Random& random);
};

}  // namespace heddle::testbench
