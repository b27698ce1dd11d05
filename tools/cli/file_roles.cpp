#include "tools/cli/file_roles.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <stdexcept>

#include "configs/presets.h"
#include "configs/toml_file.h"
#include "tools/program/files.h"

namespace heddle::cli {
namespace {

namespace fs = std::filesystem;

/// Whether they are one file, or will be once it is written. Any number of writers may share a device or a pipe.
bool is_one_file(const fs::path& first, const fs::path& second) {
  std::error_code error;
  if (fs::exists(first, error)) return fs::is_regular_file(first, error) && fs::equivalent(first, second, error);
  const fs::path place = fs::weakly_canonical(fs::absolute(first), error);
  return !error && place == fs::weakly_canonical(fs::absolute(second), error);
}

std::set<std::string> possible_paths(const std::string& word) {
  constexpr const char* kSeparators = "=,:@ <";
  std::set<std::string> paths;
  if (word.size() > 2 && word[0] == '-' && word[1] != '-') paths.insert(word.substr(2));
  for (size_t start = 0; start < word.size();) {
    const size_t end = std::min(word.find_first_of(kSeparators, start), word.size());
    paths.insert(word.substr(start, end - start));
    paths.insert(word.substr(start));  // The name itself may hold a separator.
    start = end + 1;
  }
  return paths;
}

}  // namespace

void FileRoles::require_apart(const File& output, const File& input) {
  if (!is_one_file(output.path, input.path)) return;
  throw std::runtime_error(fmt::format("{} would replace {}, which is {}{}\nhelp: give the output another name",
                                       output.role, output.path.string(), input.role,
                                       input.path == output.path ? "" : fmt::format(" ({})", input.path.string())));
}

void FileRoles::writes(const std::string& option, const fs::path& path) {
  if (path.empty()) return;
  const File output{option, path};
  for (const File& input : inputs_) require_apart(output, input);
  for (const File& other : outputs_) {
    if (!is_one_file(path, other.path)) continue;
    throw std::runtime_error(fmt::format("{} is named for two outputs, {} and {}", path.string(), other.role, option));
  }
  program::check_writable(path);
  outputs_.push_back(output);
}

void FileRoles::reads(const std::string& role, const fs::path& path) {
  if (path.empty()) return;
  inputs_.push_back({role, path});
  for (const File& output : outputs_) require_apart(output, inputs_.back());
}

void FileRoles::reads(const std::string& role, const std::vector<fs::path>& paths) {
  for (const fs::path& path : paths) reads(role, path);
}

void FileRoles::reads_named_in(const std::string& role, const Words& words) {
  for (const std::string& word : words) {
    for (const std::string& path : possible_paths(word)) reads(role, path);
  }
}

void FileRoles::reads_config(const std::string& source) {
  std::set<fs::path> seen;
  fs::path folder;
  for (std::string name = source; std::ranges::count(presets(), name, &Preset::name) == 0;) {
    const fs::path path = folder / name;
    std::error_code error;
    if (!fs::is_regular_file(path, error) || !seen.insert(fs::canonical(path)).second) return;
    reads("a configuration file", path);
    std::vector<Setting> settings;
    try {
      settings = parse_settings(program::read_file(path), path);
    } catch (const std::runtime_error&) {
      return;  // Loading it says what is wrong, and a sweep goes on with its other points.
    }
    const auto extends = std::ranges::find(settings, "extends", &Setting::key);
    if (extends == settings.end()) return;
    folder = path.parent_path();
    name = extends->text;
  }
}

}  // namespace heddle::cli
