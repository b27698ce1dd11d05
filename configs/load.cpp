#include "configs/load.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <fstream>

#include "configs/presets.h"
#include "configs/resolved.h"
#include "configs/rules.h"
#include "configs/schema.h"
#include "configs/text.h"
#include "configs/toml_file.h"
#include "configs/totals.h"

namespace heddle {
namespace {

namespace fs = std::filesystem;

constexpr size_t kLargestFile = size_t{1} << 20;
constexpr unsigned kLongestChain = 32;
/// It is in every file that release 0.1 wrote, and is dropped on reading.
constexpr std::string_view kRetiredKey = "simulation.run_ahead";

struct Source {
  std::string path;
  std::string text;
  bool built_in = false;
};

/// `GeForce GTX 660 Ti` is gtx660ti.
std::string preset_spelling(std::string_view name) {
  std::string spelling = lower_case(name);
  std::erase_if(spelling, [](unsigned char letter) { return std::isalnum(letter) == 0; });
  for (const std::string_view brand : {"nvidia", "geforce", "tesla"}) {
    if (spelling.starts_with(brand)) spelling.erase(0, brand.size());
  }
  return spelling;
}

std::string read_file(const fs::path& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (error) throw ConfigError(fmt::format("cannot read {}: {}", path.string(), error.message()));
  if (fs::is_directory(status)) throw ConfigError(fmt::format("cannot read {}: it is a folder", path.string()));
  std::ifstream file(path, std::ios::binary);
  if (!file) throw ConfigError(fmt::format("cannot read {}: permission denied", path.string()));
  std::string text(kLargestFile + 1, '\0');
  text.resize(file.read(text.data(), static_cast<std::streamsize>(text.size())).gcount());
  if (text.size() > kLargestFile) throw ConfigError(fmt::format("{} is over the limit of 1 MiB", path.string()));
  return text;
}

/// A preset's name wins over a file of the same name, which `./` reaches.
Source find_source(const std::string& name, const fs::path& folder) {
  const fs::path path = folder / name;
  if (name.find('/') != std::string::npos || lower_case(name).ends_with(".toml")) return {path, read_file(path)};
  const std::string spelling = preset_spelling(name);
  std::vector<std::string> names;
  for (const Preset& preset : presets()) {
    if (preset.name == spelling) return {fmt::format("preset {}", preset.name), std::string(preset.text), true};
    names.emplace_back(preset.name);
  }
  if (std::error_code error; fs::is_regular_file(path, error)) return {path, read_file(path)};
  throw ConfigError(fmt::format("unknown preset '{:.80}'; did you mean '{}'?\nhelp: the presets are {}", name,
                                nearest_name(spelling, names), fmt::join(names, ", ")));
}

/// Runs `action`, putting `place` in front of its complaint.
template <class Action>
auto at(const std::string& place, Action action) {
  try {
    return action();
  } catch (const ConfigError& error) {
    throw ConfigError(fmt::format("{}: {}", place, error.what()));
  }
}

/// Lays sources over one another, each after the one it extends.
class Layers {
 public:
  Layers() {
    resolved_.origins.resize(parameter_specs().size());
    ++layer_;
    for (const ParameterSpec& parameter : parameter_specs()) {
      if (!parameter.usual.empty()) set(parameter.key, parameter.usual, {layer_, "the defaults", parameter.provenance});
    }
  }

  void add(const Source& source, unsigned depth = 0) {
    if (depth > kLongestChain) {
      throw ConfigError(
          fmt::format("{}: 'extends' goes round in a circle, or more than {} files deep", source.path, kLongestChain));
    }
    std::vector<Setting> settings = parse_settings(source.text, source.path);
    const auto place = [&](const Setting& setting) { return fmt::format("{}:{}", source.path, setting.line); };
    if (const auto extends = std::ranges::find(settings, "extends", &Setting::key); extends != settings.end()) {
      add(at(place(*extends), [&] { return find_source(extends->text, fs::path(source.path).parent_path()); }),
          depth + 1);
      settings.erase(extends);
    }
    ++layer_;
    for (const Setting& setting : settings) {
      set(setting.key, setting.text, {layer_, place(setting), source.built_in ? setting.comment : place(setting)});
    }
    // Release 0.1 kept a dram.latency that was too short for its stages, and ran with the least that fits.
    settle(std::ranges::count(settings, kRetiredKey, &Setting::key) != 0);
  }

  void override_with(const std::vector<std::string>& overrides) {
    ++layer_;
    for (const std::string_view assignment : overrides) {
      const std::string place = fmt::format("--set {}", assignment);
      const size_t equals = assignment.find('=');
      if (equals == std::string_view::npos) throw ConfigError(place + ": expected KEY=VALUE, such as gpu.sms=4");
      std::string_view value = trimmed(assignment.substr(equals + 1));
      if (value.size() >= 2 && value.front() == '"' && value.back() == '"') value = value.substr(1, value.size() - 2);
      set(trimmed(assignment.substr(0, equals)), value, {layer_, place, "--set"});
    }
    settle(false);
  }

  ResolvedConfig resolve(const std::string& path) && {
    const auto unset = std::ranges::find(resolved_.origins, 0U, &Origin::layer);
    if (unset != resolved_.origins.end()) {
      throw ConfigError(fmt::format(
          "{}: {} is not set ({} keys are not)\nhelp: to change a preset, start the file with a line such as "
          "extends = \"h100\"",
          path, parameter_specs()[unset - resolved_.origins.begin()].key,
          std::ranges::count(resolved_.origins, 0U, &Origin::layer)));
    }
    apply_rules(resolved_);
    return std::move(resolved_);
  }

 private:
  void settle(bool raise_dram_latency) {
    if (std::ranges::count(resolved_.origins, 0U, &Origin::layer) != 0) return;
    settle_totals(resolved_, settled_, raise_dram_latency);
    settled_ = {resolved_.config, layer_};
  }

  void set(std::string_view key, std::string_view text, const Origin& origin) {
    if (key == kRetiredKey) return;
    at(origin.place, [&] {
      if (key == "extends" || key.ends_with(".extends")) {
        throw ConfigError("'extends' belongs at the top of a file, before any [section]");
      }
      const size_t index = parameter_index(key);
      assign(resolved_.config, parameter_specs()[index], text);
      resolved_.origins[index] = origin;
    });
  }

  ResolvedConfig resolved_;
  Settled settled_;
  unsigned layer_ = 0;
};

}  // namespace

ResolvedConfig resolve_config(const std::string& source, const std::vector<std::string>& overrides) {
  const Source top = find_source(source, {});
  Layers layers;
  layers.add(top);
  layers.override_with(overrides);
  return std::move(layers).resolve(top.path);
}

ResolvedConfig resolve_config_text(std::string_view text, const std::string& path) {
  Layers layers;
  layers.add({path, std::string(text)});
  return std::move(layers).resolve(path);
}

Config load_config(const std::string& source, const std::vector<std::string>& overrides) {
  return resolve_config(source, overrides).config;
}

std::string to_toml(const ResolvedConfig& resolved) {
  const auto specs = parameter_specs();
  const auto section_of = [](const ParameterSpec& spec) {
    return std::string_view(spec.key).substr(0, spec.key.rfind('.'));
  };
  std::vector<std::string_view> sections;
  for (const ParameterSpec& spec : specs) {
    if (std::ranges::find(sections, section_of(spec)) == sections.end()) sections.push_back(section_of(spec));
  }
  std::string text;
  for (const std::string_view section : sections) {
    text += fmt::format("{}[{}]\n", text.empty() ? "" : "\n", section);
    for (size_t i = 0; i < specs.size(); ++i) {
      if (section_of(specs[i]) != section) continue;
      const std::string setting =
          fmt::format("{} = {}", specs[i].key.substr(section.size() + 1), format_value(resolved.config, specs[i]));
      text += fmt::format("{:44}  # {}\n", setting, resolved.origins[i].provenance);
    }
  }
  return text;
}

}  // namespace heddle
