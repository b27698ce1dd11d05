#include "tlm/sm/issue_policy.h"

#include <map>
#include <utility>

#include "configs/load.h"
#include "configs/schema.h"
#include "tlm/sm/policies/greedy_then_oldest.h"
#include "tlm/sm/policies/greedy_then_youngest.h"
#include "tlm/sm/policies/loose_round_robin.h"
#include "tlm/sm/policies/oldest_block_first.h"
#include "tlm/sm/policies/two_level.h"

namespace heddle::model {
namespace {

std::map<std::string, IssuePolicyMaker>& makers() {
  static std::map<std::string, IssuePolicyMaker> by_name{
      {"loose_round_robin", [](const Config&) { return std::make_unique<LooseRoundRobin>(); }},
      {"greedy_then_oldest", [](const Config&) { return std::make_unique<GreedyThenOldest>(); }},
      {"greedy_then_youngest", [](const Config&) { return std::make_unique<GreedyThenYoungest>(); }},
      {"oldest_block_first", [](const Config&) { return std::make_unique<OldestBlockFirst>(); }},
      {"two_level", [](const Config& config) { return std::make_unique<TwoLevel>(config.two_level_group); }},
  };
  return by_name;
}

}  // namespace

void register_issue_policy(const std::string& name, IssuePolicyMaker maker) {
  makers()[name] = std::move(maker);
  add_choice("sm.scheduler_policy", name);
}

std::unique_ptr<IssuePolicy> make_issue_policy(const Config& config) {
  const auto found = makers().find(config.scheduler_policy);
  if (found == makers().end()) {
    throw ConfigError("sm.scheduler_policy: no policy is registered as '" + config.scheduler_policy + "'");
  }
  return found->second(config);
}

}  // namespace heddle::model
