#include "testbench/flow/sources.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <stdexcept>
#include <utility>

#include "testbench/plan/embedded.h"
#include "tools/program/files.h"

namespace heddle::rtl {
namespace {

namespace fs = std::filesystem;

/// The identifiers outside comments, in order.
std::vector<std::string> identifiers(std::string_view text) {
  const auto in_word = [](char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; };
  std::vector<std::string> words;
  while (!text.empty()) {
    size_t length = 1;
    if (text.starts_with("//")) {
      length = text.find('\n');
    } else if (text.starts_with("/*")) {
      length = text.find("*/");
    } else if (in_word(text[0])) {
      length = static_cast<size_t>(std::ranges::find_if_not(text, in_word) - text.begin());
      words.emplace_back(text.substr(0, length));
    }
    text.remove_prefix(std::min(length, text.size()));
  }
  return words;
}

SourceFile read_users_file(const fs::path& path, const std::string& name) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  std::string text = program::read_file(path);
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  return {name, std::move(text), path, true, name.ends_with('h')};
}

}  // namespace

Sources::Sources(UserRtl user) : user_(std::move(user)), list_(user_) {
  static_cast<void>(user_.tied_inputs());
  for (const testbench::EmbeddedFile& file : testbench::rtl_files()) {
    const std::string name(file.name);
    files_[name] = {name, std::string(file.text), std::string(file.path)};
  }
  for (const fs::path& folder : list_.library_folders) add_folder(folder);
  for (const fs::path& path : list_.files) listed_.push_back(add_listed(path));
  for (auto& [name, file] : files_) add_headers_of(file);
}

void Sources::add_folder(const fs::path& folder) {
  std::error_code error;
  std::map<std::string, int> depths;
  for (fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error);
       entry != fs::recursive_directory_iterator(); ++entry) {
    const std::string extension = entry->path().extension();
    if (extension != ".sv" && extension != ".svh" && extension != ".v" && extension != ".vh") continue;
    const std::string name = entry->path().filename();
    // Of two with one name, such as a file and its copy in old/, the one nearer the top counts.
    const auto [known, added] = depths.try_emplace(name, entry.depth());
    if (!added && known->second == entry.depth()) {
      throw std::runtime_error(
          fmt::format("--rtl-dir: {} and {} have the same name", files_[name].origin, entry->path().string()));
    }
    if (known->second < entry.depth()) continue;
    known->second = entry.depth();
    files_[name] = read_users_file(*entry, name);
  }
  if (error) throw std::runtime_error(fmt::format("--rtl-dir: cannot read {}: {}", folder.string(), error.message()));
}

std::string Sources::add_listed(const fs::path& path) {
  std::string name = path.filename();
  std::ranges::replace(name, ' ', '_');
  while (files_.contains(name) && files_[name].from_user && !fs::equivalent(files_[name].origin, path))
    name.insert(0, "_");
  if (!files_[name].from_user) files_[name] = read_users_file(path, name);
  return name;
}

void Sources::add_headers_of(SourceFile& file) {
  constexpr std::string_view kDirective = "`include";
  if (!file.from_user || !headers_.try_emplace(file.name).second) return;
  std::vector<fs::path> folders{fs::path(file.origin).parent_path()};
  folders.insert(folders.end(), list_.include_folders.begin(), list_.include_folders.end());
  folders.emplace_back(".");
  for (size_t at = file.text.find(kDirective); at != std::string::npos; at = file.text.find(kDirective, at + 1)) {
    const size_t first = file.text.find_first_not_of(" \t", at + kDirective.size()) + 1;
    if (first == 0 || file.text[first - 1] != '"') continue;
    const std::string wanted = file.text.substr(first, file.text.find('"', first) - first);
    const auto has_it = [&](const fs::path& folder) { return fs::is_regular_file(folder / wanted); };
    const auto folder = std::ranges::find_if(folders, has_it);
    if (folder == folders.end() && !files_.contains(wanted)) continue;  // The tool says so, unless it is left out.
    SourceFile& header = files_.at(folder != folders.end() ? add_listed(*folder / wanted) : wanted);
    header.is_header = true;
    file.text.replace(first, wanted.size(), header.name);
    headers_[file.name].push_back(header.name);
    add_headers_of(header);
  }
}

Sources::Providers Sources::find_providers() const {
  Providers providers;
  const auto note_declarations = [&](const SourceFile& file, bool listed) {
    const std::vector<std::string> words = identifiers(file.text);
    for (size_t i = 0; i + 1 < words.size(); ++i) {
      const bool declares = words[i] == "module" || words[i] == "package" || words[i] == "interface";
      if (!declares && !(listed && words[i] == "define")) continue;
      // Where two files of a folder declare it, the one named after it wins.
      if (listed || !providers.contains(words[i + 1]) || fs::path(file.name).stem() == words[i + 1])
        providers[words[i + 1]] = file.name;
    }
  };
  for (const auto& [name, file] : files_) note_declarations(file, false);
  for (const std::string& name : listed_) note_declarations(files_.at(name), true);
  return providers;
}

std::vector<SourceFile> Sources::of_unit(std::string_view unit) const {
  std::vector<SourceFile> ordered;
  std::string defines;
  for (std::string define : list_.defines) {
    if (const size_t equals = define.find('='); equals != std::string::npos) define[equals] = ' ';
    defines += fmt::format("`define {}\n", define);
  }
  if (!defines.empty()) ordered.push_back({"heddle_defines.sv", defines, "--rtl-define"});
  const std::string module = fmt::format("heddle_{}", unit);
  const Providers providers = find_providers();
  std::vector<std::string> seen;
  visit(providers.contains(module) ? providers.at(module) : module + ".sv", providers, seen, ordered);
  return ordered;
}

void Sources::visit(const std::string& name, const Providers& providers, std::vector<std::string>& seen,
                    std::vector<SourceFile>& ordered) const {
  if (std::ranges::count(seen, name) != 0) return;
  seen.push_back(name);
  if (headers_.contains(name)) {
    for (const std::string& header : headers_.at(name)) visit(header, providers, seen, ordered);
  }
  for (const std::string& word : identifiers(files_.at(name).text)) {
    if (const auto provider = providers.find(word); provider != providers.end())
      visit(provider->second, providers, seen, ordered);
  }
  ordered.push_back(files_.at(name));
}

bool Sources::has_users_own(std::string_view unit) const {
  return std::ranges::any_of(of_unit(unit), &SourceFile::from_user);
}

void Sources::require_used_by(const std::vector<std::string>& units) const {
  if (user_.folder.empty() && user_.file_lists.empty()) return;
  if (std::ranges::any_of(units, [&](const std::string& unit) { return has_users_own(unit); })) return;
  throw std::runtime_error(
      fmt::format("{}: no file in {} belongs to the chosen units\n"
                  "help: a file replaces the one of the same name, such as heddle_{}.sv",
                  user_.folder.empty() ? "--rtl-files" : "--rtl-dir",
                  user_.folder.empty() ? user_.file_lists.front() : user_.folder, units.front()));
}

std::vector<fs::path> Sources::inputs() const {
  std::vector<fs::path> paths = list_.lists;
  for (const auto& [name, file] : files_) {
    if (file.from_user) paths.emplace_back(file.origin);
  }
  return paths;
}

std::vector<std::string> lay_out(const std::vector<SourceFile>& files, const fs::path& folder) {
  fs::create_directories(folder);
  std::vector<std::string> paths;
  for (const SourceFile& file : files) {
    program::write_file(folder / file.name, file.text);
    if (!file.is_header) paths.push_back(folder / file.name);
  }
  return paths;
}

std::string with_origins(std::string messages, const std::vector<SourceFile>& files, const fs::path& folder) {
  for (const SourceFile& file : files) {
    const std::string copy = folder / file.name;
    for (size_t at = messages.find(copy); at != std::string::npos; at = messages.find(copy, at + file.origin.size())) {
      messages.replace(at, copy.size(), file.origin);
    }
  }
  return messages;
}

}  // namespace heddle::rtl
