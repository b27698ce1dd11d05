// What the command line says of the user's own RTL.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace heddle::rtl {

struct UserRtl {
  std::string folder;
  std::vector<std::string> file_lists;
  std::vector<std::string> include_folders;
  std::vector<std::string> defines;  ///< `NAME` or `NAME=TEXT`.
  std::vector<std::string> ties;     ///< `INPUT=NUMBER`.

  /// The options that say the same; none if Heddle's RTL is used as it is.
  [[nodiscard]] std::vector<std::string> options() const;
  /// Throws std::runtime_error.
  [[nodiscard]] std::map<std::string, uint64_t> tied_inputs() const;
};

/// What those options come to, with the file lists read.
struct FileList {
  /// Throws std::runtime_error.
  explicit FileList(const UserRtl& user);

  std::vector<std::filesystem::path> lists;
  std::vector<std::filesystem::path> files;
  std::vector<std::filesystem::path> library_folders;
  std::vector<std::filesystem::path> include_folders;
  std::vector<std::string> defines;

 private:
  void read(const std::filesystem::path& list);
};

}  // namespace heddle::rtl
