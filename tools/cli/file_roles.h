// The files that one command reads and writes, so that no output takes the place of another file of theirs.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "tools/cli/command_line.h"

namespace heddle::cli {

/// Paths are compared by the file that they lead to, however they are spelled; empty ones are ignored. In whichever
/// order the two are declared, the second of a clashing pair throws std::runtime_error.
class FileRoles {
 public:
  /// Also fails now if it cannot be written.
  void writes(const std::string& option, const std::filesystem::path& path);

  /// `role` is such as `the baseline`.
  void reads(const std::string& role, const std::filesystem::path& path);
  void reads(const std::string& role, const std::vector<std::filesystem::path>& paths);
  /// Whatever may be a file's name in a program's words, as in `FILE`, `--in=FILE`, `-iFILE` or `@FILE`.
  void reads_named_in(const std::string& role, const Words& words);
  /// The value of --config, and the files that it extends.
  void reads_config(const std::string& source);

 private:
  struct File {
    std::string role;
    std::filesystem::path path;
  };

  static void require_apart(const File& output, const File& input);

  std::vector<File> inputs_;
  std::vector<File> outputs_;
};

}  // namespace heddle::cli
