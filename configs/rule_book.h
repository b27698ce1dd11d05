// Applies rules between parameters, which are named by the addresses of their members.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>

#include "configs/load.h"
#include "configs/resolved.h"
#include "configs/schema.h"

namespace heddle {

class RuleBook {
 public:
  using Causes = std::initializer_list<const void*>;

  explicit RuleBook(ResolvedConfig& resolved) : resolved_(resolved) {}

  [[nodiscard]] Origin& origin(const void* value) { return resolved_.origins[index(value)]; }
  [[nodiscard]] const ParameterSpec& spec(const void* value) const { return parameter_specs()[index(value)]; }
  /// Whether `value` was set in a later layer than `other`.
  [[nodiscard]] bool outranks(const void* value, const void* other) {
    return origin(value).layer > origin(other).layer;
  }
  [[nodiscard]] const void* latest(Causes causes) {
    return *std::ranges::max_element(causes, {}, [&](const void* each) { return origin(each).layer; });
  }

  template <class Number>
  void require(const Number& value, bool holds, std::string_view rule) {
    if (holds) return;
    throw ConfigError(fmt::format("{}: {} is {}, but {}", origin(&value).place, spec(&value).key, value, rule));
  }

  void limit_length(std::string_view list_key, const std::vector<uint32_t>& list, size_t most) {
    if (list.size() <= most) return;
    throw ConfigError(fmt::format("{}: {} has {} entries, but can have at most {}", origin(&list).place, list_key,
                                  list.size(), most));
  }

  /// A 0 in `value` asks for this.
  void derive(uint32_t& value, uint32_t derived) {
    if (value != 0) return;
    value = derived;
    origin(&value).provenance = "derived";
  }

  /// `bound` follows from `causes`. If one of them outranks `value`, that gives way; otherwise it is refused.
  void at_most(uint32_t& value, uint32_t bound, Causes causes, std::string_view rule) {
    if (value > bound) give_way(value, bound, causes, fmt::format("can be at most {} ({})", bound, rule));
  }
  void at_least(uint32_t& value, uint32_t bound, Causes causes, std::string_view rule) {
    if (value < bound) give_way(value, bound, causes, fmt::format("must be at least {} ({})", bound, rule));
  }

  /// Sets `value` whatever its rank, and says so.
  template <class Number>
  void adjust(Number& value, std::type_identity_t<Number> bound, const void* cause, std::string_view rule) {
    if (value == bound) return;
    resolved_.adjustments.push_back(fmt::format("{} is now {}, not {}: it {}", spec(&value).key, bound, value, rule));
    follow(value, bound, cause);
  }
  /// The same without a word, for a value that is expected to move with `cause`.
  template <class Number>
  void follow(Number& value, std::type_identity_t<Number> moved, const void* cause) {
    if (value == moved) return;
    value = moved;
    origin(&value) = {origin(cause).layer, origin(cause).place, fmt::format("derived from {}", spec(cause).key)};
    require(value, value >= spec(&value).least && value <= spec(&value).most,
            fmt::format("must be {} (it follows {})", describe_values(spec(&value)), spec(cause).key));
  }

 private:
  void give_way(uint32_t& value, uint32_t bound, Causes causes, const std::string& rule) {
    require(value, outranks(latest(causes), &value), rule);
    adjust(value, bound, latest(causes), rule);
  }

  [[nodiscard]] size_t index(const void* value) const {
    const auto specs = parameter_specs();
    const auto is_it = [&](const ParameterSpec& parameter) {
      return visit_value(resolved_.config, parameter, [&](const auto& own) { return &own == value; });
    };
    return std::ranges::find_if(specs, is_it) - specs.begin();
  }

  ResolvedConfig& resolved_;
};

}  // namespace heddle
