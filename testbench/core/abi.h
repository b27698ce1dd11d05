// What a Verilated twin's library exports. Compiled into Heddle, and into each library by shim.cpp.in.
#pragma once

#include <cstddef>

namespace heddle::testbench::abi {

struct Port {
  const char* name;
  void* data;  ///< In Verilator's layout: an integer of 8, 16, 32 or 64 bits, or an array of 32-bit words.
  unsigned bits;
  bool is_output;
};

/// Receives a twin's waves as VCD text.
using WaveSink = void (*)(void* receiver, const char* text, std::size_t bytes);

/// A function that returns text returns null if all went well, and else why the RTL stopped.
class Model {
 public:
  Model() = default;
  Model(const Model&) = delete;
  Model& operator=(const Model&) = delete;
  virtual ~Model() = default;

  /// Ends with one whose name is null.
  virtual const Port* ports() = 0;
  /// Lets the logic settle with `clk_i` low, then raises it.
  virtual const char* clock() = 0;
  /// The same, recording both halves at these times. Needs trace().
  virtual const char* clock_traced(unsigned long long low, unsigned long long high) = 0;
  /// Keeps a copy of every signal and memory, for has_changed() to compare with.
  virtual void remember() = 0;
  virtual bool has_changed() = 0;
  /// Only in a library built for waves. Sends the declarations at once.
  virtual void trace(WaveSink sink, void* receiver) = 0;
  /// Only in a library built for coverage.
  virtual void write_coverage(const char* path) = 0;
};

using MakeModel = Model* (*)();
inline constexpr const char* kMakeModel = "heddle_make_model";

}  // namespace heddle::testbench::abi
