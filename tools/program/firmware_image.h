// A build of the firmware for the GPU's RV32IM core.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace heddle::program {

struct FirmwareImage {
  struct Segment {
    uint32_t address = 0;
    uint32_t memory_bytes = 0;
    std::string bytes;  ///< The rest is zero.
  };

  /// Throws std::runtime_error.
  explicit FirmwareImage(const std::filesystem::path& path);

  /// `0x80000124 (heddle::firmware::Loader::start()+0x1c)`
  [[nodiscard]] std::string locate(uint32_t address) const;

  uint32_t entry = 0;
  std::vector<Segment> segments;
  std::map<uint32_t, std::string> symbols;  ///< Of its code.
};

}  // namespace heddle::program
