// The SystemVerilog files that twins are built from: Heddle's own, and the user's in their place.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "testbench/flow/user_rtl.h"

namespace heddle::rtl {

struct SourceFile {
  std::string name;
  std::string text;
  std::string origin;  ///< What messages call it: the user's path, or `rtl/NAME`.
  bool from_user = false;
  bool is_header = false;  ///< It is only ever included.
};

class Sources {
 public:
  /// The .sv, .svh, .v and .vh files in the user's folder join Heddle's own or replace those of the same name. A file
  /// in a list also replaces whichever declare the same modules. Throws std::runtime_error.
  explicit Sources(UserRtl user = {});

  /// A unit's file and all that it uses, each after what it uses. The user's defines come first, as a file.
  [[nodiscard]] std::vector<SourceFile> of_unit(std::string_view unit) const;
  [[nodiscard]] bool has_users_own(std::string_view unit) const;
  /// Throws std::runtime_error if the user has named files and none of them would be used by these units.
  void require_used_by(const std::vector<std::string>& units) const;

  [[nodiscard]] const UserRtl& user() const { return user_; }
  /// Every file of the user's that was read.
  [[nodiscard]] std::vector<std::filesystem::path> inputs() const;

 private:
  /// The file of each module, package, interface and macro.
  using Providers = std::map<std::string, std::string>;

  void add_folder(const std::filesystem::path& folder);
  /// Returns the name that it is known by.
  std::string add_listed(const std::filesystem::path& path);
  /// Finds what a file includes, and gives each a name without folders.
  void add_headers_of(SourceFile& file);
  [[nodiscard]] Providers find_providers() const;
  void visit(const std::string& file, const Providers& providers, std::vector<std::string>& seen,
             std::vector<SourceFile>& ordered) const;

  UserRtl user_;
  FileList list_;
  std::map<std::string, SourceFile> files_;
  std::vector<std::string> listed_;
  std::map<std::string, std::vector<std::string>> headers_;  ///< That each file includes.
};

/// Copies the files into `folder`, and returns the paths of those that are not headers.
std::vector<std::string> lay_out(const std::vector<SourceFile>& files, const std::filesystem::path& folder);
/// A tool's messages about those copies, made to name the originals.
[[nodiscard]] std::string with_origins(std::string messages, const std::vector<SourceFile>& files,
                                       const std::filesystem::path& folder);

}  // namespace heddle::rtl
