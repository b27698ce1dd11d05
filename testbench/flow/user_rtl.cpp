#include "testbench/flow/user_rtl.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <iomanip>
#include <regex>
#include <sstream>
#include <stdexcept>

#include "configs/text.h"
#include "tools/program/files.h"

namespace heddle::rtl {
namespace {

/// Without comments, and with `$NAME`, `${NAME}` and `$(NAME)` replaced from the environment.
std::vector<std::string> words_of_list(const std::filesystem::path& list) {
  const std::regex comment(R"((^(\xEF\xBB\xBF)?|\s)(//|#).*|^\xEF\xBB\xBF|/\*.*?\*/)");
  const std::regex variable(R"(\$(?:\{(\w+)\}|\((\w+)\)|(\w+)))");
  std::vector<std::string> words;
  for (const std::string& line : split(program::read_file(list), '\n')) {
    std::istringstream rest(std::regex_replace(line, comment, " "));
    for (std::string word; rest >> std::quoted(word);) {
      std::string& expanded = words.emplace_back();
      for (std::smatch match; std::regex_search(word, match, variable); word = match.suffix()) {
        const std::string name = match.str(1) + match.str(2) + match.str(3);
        const char* const value = std::getenv(name.c_str());
        if (value == nullptr) throw std::runtime_error(fmt::format("{}: ${} is not set", list.string(), name));
        expanded += match.prefix().str() + value;
      }
      expanded += word;
    }
  }
  return words;
}

}  // namespace

std::vector<std::string> UserRtl::options() const {
  std::vector<std::string> words;
  const auto add = [&](const char* option, const std::vector<std::string>& values) {
    for (const std::string& value : values) words.insert(words.end(), {option, value});
  };
  if (!folder.empty()) add("--rtl-dir", {folder});
  add("--rtl-files", file_lists);
  add("--rtl-include", include_folders);
  add("--rtl-define", defines);
  add("--rtl-tie", ties);
  return words;
}

std::map<std::string, uint64_t> UserRtl::tied_inputs() const {
  const std::regex form(R"(\s*(\w+)\s*=\s*(?:0x([0-9a-fA-F]{1,16})|([0-9]{1,19}))\s*)");
  std::map<std::string, uint64_t> values;
  for (const std::string& list : ties) {
    for (const std::string& tie : split(list, ',')) {
      std::smatch match;
      if (!std::regex_match(tie, match, form))
        throw std::runtime_error(fmt::format("--rtl-tie: '{}' is not an input and a number, such as scan_en_i=0", tie));
      values[match[1]] = match[2].matched ? std::stoull(match[2], nullptr, 16) : std::stoull(match[3]);
    }
  }
  return values;
}

FileList::FileList(const UserRtl& user)
    : include_folders(user.include_folders.begin(), user.include_folders.end()), defines(user.defines) {
  if (!user.folder.empty()) library_folders.emplace_back(user.folder);
  for (const std::string& list : user.file_lists) read(list);
  for (const std::filesystem::path& folder : include_folders) {
    if (!std::filesystem::is_directory(folder))
      throw std::runtime_error(fmt::format("there is no include folder {}", folder.string()));
  }
  for (const std::string& define : defines) {
    if (!std::regex_match(define, std::regex(R"([A-Za-z_]\w*(=.*)?)")))
      throw std::runtime_error(fmt::format("'{}' is not a define, such as WIDTH=8", define));
  }
}

void FileList::read(const std::filesystem::path& list) {
  const std::vector<std::string> words = words_of_list(list);
  if (std::ranges::count(lists, std::filesystem::canonical(list)) != 0) return;
  lists.push_back(std::filesystem::canonical(list));

  // Simulators differ in where a relative path starts, so both places count.
  const auto find = [&](const std::filesystem::path& path) {
    std::filesystem::path beside = (list.parent_path() / path).lexically_normal();
    if (std::filesystem::exists(beside)) return beside;
    if (std::filesystem::exists(path)) return path;
    throw std::runtime_error(fmt::format("{}: there is no {}", list.string(), path.string()));
  };
  for (auto word = words.begin(); word != words.end(); ++word) {
    const auto value = [&] {
      if (word->size() > 2) return word->substr(2);
      if (++word == words.end())
        throw std::runtime_error(fmt::format("{}: a name must follow {}", list.string(), words.back()));
      return *word;
    };
    const auto after = [&](std::string_view prefix) { return split(word->substr(prefix.size()), '+'); };
    if (word->starts_with("+incdir+")) {
      for (const std::string& folder : after("+incdir+")) include_folders.push_back(find(folder));
    } else if (word->starts_with("+define+")) {
      const std::vector<std::string> more = after("+define+");
      std::ranges::copy_if(more, std::back_inserter(defines), [](const std::string& one) { return !one.empty(); });
    } else if (word->starts_with("-I")) {
      include_folders.push_back(find(value()));
    } else if (word->starts_with("-D")) {
      defines.push_back(value());
    } else if (*word == "-f" || *word == "-F") {
      read(find(value()));
    } else if (*word == "-y") {
      library_folders.push_back(find(value()));
    } else if (*word == "-v" || (!word->starts_with('-') && !word->starts_with('+'))) {
      files.push_back(find(*word == "-v" ? value() : *word));
    } else if (!word->starts_with("+libext+") && *word != "-sv" && *word != "-sverilog") {
      throw std::runtime_error(fmt::format("{}: Heddle does not know the option {}", list.string(), *word));
    }
  }
}

}  // namespace heddle::rtl
