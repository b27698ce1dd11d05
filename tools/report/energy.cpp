#include "tools/report/energy.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "configs/schema.h"
#include "configs/text.h"
#include "tools/report/elapsed.h"
#include "tools/report/metrics.h"

namespace heddle::report {
namespace {

constexpr std::string_view kPrefix = "energy.";
constexpr std::string_view kEventSuffix = "_pj";
constexpr std::string_view kPluginLeakageSuffix = ".sm_watts";

// What the expressions of energy.def may use.
constexpr double kKiB = 1024;
constexpr double kMiB = kKiB * kKiB;

/// An access drives wires as long as the array's side.
double array_scale(double size, double reference) { return std::sqrt(size / reference); }

// What a structure adds to its unit's factor, where it has `share` of the energy at the `reference` size.
/// Every access compares or selects among all its entries.
double searched(double share, double entries, double reference) { return share * (entries / reference - 1); }
/// It is a small array.
double indexed(double share, double entries, double reference) { return share * (array_scale(entries, reference) - 1); }

double l1_array_bytes(const Config& config) {
  return config.l1_unified_bytes != 0 ? config.l1_unified_bytes : config.l1_bytes;
}
double shared_array_bytes(const Config& config) { return std::max(config.l1_unified_bytes, config.shared_bytes); }
double l1_own_bytes(const Config& config) {
  return config.l1_unified_bytes != 0 ? shared_array_bytes(config) - config.shared_bytes : config.l1_bytes;
}

/// Of the nominal voltage.
double voltage_ratio(const Config& config, double clock_mhz, double nominal_mhz) {
  const double needed = nominal_mhz == 0 ? 1 : 1 + config.energy_voltage_slope * (clock_mhz / nominal_mhz - 1);
  return std::max(needed, config.energy_least_voltage_percent / 100) * config.energy_voltage_percent / 100;
}

enum Supply : uint8_t { kShaders, kL2, kBoard };

double voltage_scale(const Config& config, Supply supply) {
  const double ratio = supply == kL2 && config.energy_nominal_l2_mhz != 0
                           ? voltage_ratio(config, config.l2_clock_mhz, config.energy_nominal_l2_mhz)
                           : voltage_ratio(config, config.clock_mhz, config.energy_nominal_mhz);
  return ratio * ratio;
}

double supply_scale(const Config& config, Supply supply) {
  return supply == kBoard ? 1 : config.energy_process_scale * voltage_scale(config, supply);
}

/// Whether `unit` names a policy, and no key chooses it.
bool is_unused_policy(const std::string& unit, const Config& config) {
  bool is_policy = false;
  for (const ParameterSpec& parameter : parameter_specs()) {
    if (std::ranges::count(parameter.choices, unit) == 0) continue;
    if (format_value(config, parameter) == '"' + unit + '"') return false;
    is_policy = true;
  }
  return is_policy;
}

/// A copy's way through L2 is left out.
void count_copy(const model::CopyRecord& copy, model::Counters& counters) {
  using enum model::CopyRecord::Direction;
  if (copy.direction == kHostToHost) return;
  (copy.direction == kHostToDevice ? counters.host_link_bytes : counters.dram_read_bytes) += copy.bytes;
  (copy.direction == kDeviceToHost ? counters.host_link_bytes : counters.dram_write_bytes) += copy.bytes;
}

}  // namespace

double Energy::joules() const {
  double sum = 0;
  for (const auto& [unit, part] : by_unit) sum += part;
  return sum;
}

double Energy::watts() const { return ratio(joules(), seconds); }

EnergyModel::EnergyModel(const Config& config) : config_(config) {
  std::set<std::string> built_in;
#define HEDDLE_EVENT_ENERGY(key, usual, supply, size, counters, meaning) \
  add_event(*built_in.insert(key).first, supply_scale(config, supply) * (size), counters);
#define HEDDLE_STATIC_POWER(key, usual, supply, amount, meaning) \
  add_static_power(*built_in.insert(key).first, supply_scale(config, supply) * (amount));
#include "generated/energy.def"

  // A plugin's keys are named as Registry::add_energy() and add_static_power() name them.
  const double scale = voltage_scale(config, kShaders);
  for (const auto& [key, value] : config.added) {
    if (!key.starts_with(kPrefix) || built_in.contains(key) || !std::holds_alternative<double>(value)) continue;
    if (key.ends_with(kEventSuffix))
      add_event(key, scale, key.substr(kPrefix.size(), key.size() - kPrefix.size() - kEventSuffix.size()));
    if (key.ends_with(kPluginLeakageSuffix))
      add_static_power(key, is_unused_policy(split(key, '.').at(1), config) ? 0 : scale * config.sms);
  }
}

size_t EnergyModel::unit_of(const std::string& key) {
  const std::string unit = split(key, '.').at(1);
  const size_t place =
      std::ranges::find(static_watts_, unit, &std::pair<std::string, double>::first) - static_watts_.begin();
  if (place == static_watts_.size()) static_watts_.emplace_back(unit, 0);
  return place;
}

void EnergyModel::add_event(const std::string& key, double scale, const std::string& counters) {
  Event event{key, unit_of(key), std::get<double>(config_.added.at(key)) * scale, split(counters, ' '), {}};
  for (const CounterSpec& counter : counter_specs()) {
    if (std::ranges::count(event.counters, counter.name) != 0) event.members.push_back(counter.member);
  }
  events_.push_back(std::move(event));
}

void EnergyModel::add_static_power(const std::string& key, double scale) {
  const size_t unit = unit_of(key);
  static_watts_[unit].second += std::get<double>(config_.added.at(key)) * scale;
}

Energy EnergyModel::of(const model::KernelRecord& kernel) const { return of(kernel, nanoseconds(kernel, config_)); }

Energy EnergyModel::of(const model::KernelRecord& work, double nanoseconds) const {
  Energy energy{.by_unit = static_watts_, .seconds = nanoseconds * 1e-9};
  for (auto& [unit, joules] : energy.by_unit) joules *= energy.seconds;
  energy.static_joules = energy.joules();
  for (const Event& event : events_) {
    uint64_t count = 0;
    for (const auto member : event.members) count += work.counters.*member;
    if (const auto added = work.added_counters.find(event.counters.front()); added != work.added_counters.end())
      count += added->second;
    energy.by_unit[event.unit].second += static_cast<double>(count) * event.picojoules * 1e-12;
  }
  return energy;
}

std::optional<Energy> energy_of(const RunRecord& run) {
  const std::optional<double> elapsed = elapsed_ns(run);
  if (!elapsed) return std::nullopt;
  model::KernelRecord work;
  work.counters = run.results.counters;
  work.added_counters = run.results.added_counters;
  if (!has_skipped(run)) {
    for (const model::CopyRecord& copy : run.results.copies) count_copy(copy, work.counters);
  }
  return EnergyModel(run.request.config).of(work, *elapsed);
}

const char* energy_basis(const Config& config) { return config.energy_fitted ? "fitted" : "estimated"; }

}  // namespace heddle::report
