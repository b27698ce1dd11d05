#include "host/report/statistics_reader.h"

#include <fmt/core.h>

#include <fstream>

#include "host/program/files.h"
#include "host/report/statistics.h"

namespace heddle::report {

Json read_statistics(const std::filesystem::path& path, const std::function<void(Json& kernel)>& take) {
  constexpr int kDeepest = 32;
  const auto reject = [&](std::string_view reason) {
    throw std::runtime_error(fmt::format("{} is not a statistics file of Heddle's: {}", path.string(), reason));
  };
  std::string section;
  const auto sift = [&](int depth, Json::parse_event_t event, Json& value) {
    if (depth > kDeepest) reject("it is nested too deeply");
    if (depth == 1 && event == Json::parse_event_t::key) section = value;
    if (depth != 2 || event != Json::parse_event_t::object_end) return true;
    if (section == "kernels") {
      if (!value["name"].is_string() || !value["cycles"].is_number()) reject("a launch has no name or no cycles");
      take(value);
    }
    return section != "kernels" && section != "copies";
  };

  Json rest;
  try {
    std::ifstream file = program::open_file(path);
    rest = Json::parse(file, sift);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    reject(message.substr(message.find("] ") + 2));
  }
  if (!rest.is_object() || !rest["format"].is_number_integer() || !rest["kernels"].is_array()) {
    reject("it has no 'format' or no 'kernels'");
  }
  if (rest["format"] > kStatisticsFormat) {
    throw std::runtime_error(fmt::format("{} has format {}, but this version of Heddle reads only up to format {}",
                                         path.string(), dump(rest["format"]), kStatisticsFormat));
  }
  return rest;
}

}  // namespace heddle::report
