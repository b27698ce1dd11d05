// Writes two-state signals in GTKWave's FST format.
#pragma once

#include <cstdint>
#include <fstream>
#include <string>
#include <string_view>
#include <vector>

namespace heddle::testbench {

/// Declare every signal, then go forwards in time. A tick is 100 ps. Everything throws std::runtime_error if the file
/// cannot be written.
class FstWriter {
 public:
  static constexpr uint32_t kNewSignal = ~uint32_t{0};

  explicit FstWriter(std::string path);

  /// Returns the signal's number. With `same_as`, the name is one more for that signal.
  uint32_t declare(const std::vector<std::string>& scopes, const std::string& name, uint32_t bits,
                   uint32_t same_as = kNewSignal);
  /// To this time, unless that has passed.
  void advance(uint64_t time);
  /// `digits` are binary, the highest first. Leading zeros may be left out.
  void change(uint32_t signal, std::string_view digits);
  /// Leaves a complete file, which may still grow.
  void flush();

 private:
  struct Signal {
    uint32_t bits = 0;
    size_t offset = 0;       ///< In `values_`.
    size_t last_moment = 0;  ///< Of its latest change, as an index into `times_`.
    std::string changes{};   ///< In the present block, encoded.
  };

  void enter(const std::vector<std::string>& scopes);
  void write_header();
  void write_declarations();
  void write_changes();
  void write_block(uint8_t type, const std::string& body);

  std::string path_;
  std::ofstream file_;
  std::string hierarchy_;
  std::vector<std::string> scopes_;
  uint64_t scope_count_ = 0;
  uint64_t name_count_ = 0;
  std::vector<Signal> signals_;
  bool declared_ = false;

  std::string values_;          ///< Every signal's digits now.
  std::string opening_values_;  ///< And at the start of the present block.
  std::vector<uint64_t> times_;
  size_t block_bytes_ = 0;
  uint64_t blocks_ = 0;
  uint64_t first_time_ = 0;
  uint64_t time_ = 0;
};

}  // namespace heddle::testbench
