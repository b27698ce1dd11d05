#include "tlm/frontend/host_threads.h"

#include <fmt/core.h>
#include <oneapi/tbb/info.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <fstream>
#include <string_view>
#include <thread>

#include "configs/load.h"
#include "tlm/core/bits.h"

namespace heddle::model {
namespace {

using namespace std::chrono_literals;

constexpr unsigned kMostThreads = 1024;
/// Waking a thread takes tens of microseconds, and its caches are cold.
constexpr auto kShortestSharedLoop = 100us;
/// For each thread, and all that a loop needs while they are awake.
constexpr auto kShortestTask = 2us;
/// Sharing goes on as long as each trial is this much faster than one thread.
constexpr double kLeastGain = 1.15;
constexpr auto kTrial = 20ms;
constexpr auto kShortestBackoff = 20ms;
constexpr auto kLongestBackoff = 1s;

unsigned wanted_threads() {
  const char* const setting = std::getenv("HEDDLE_THREADS");
  if (setting == nullptr || *setting == '\0') return static_cast<unsigned>(tbb::info::default_concurrency());
  const std::string_view text = setting;
  unsigned count = 0;
  if (std::from_chars(text.begin(), text.end(), count).ptr != text.end() || count == 0 || count > kMostThreads)
    throw ConfigError(fmt::format("HEDDLE_THREADS must be a number from 1 to {}, not '{}'", kMostThreads, text));
  return count;
}

}  // namespace

unsigned idle_host_cores() {
  std::ifstream file("/proc/loadavg");
  double average = 0;
  unsigned running = 0;
  file >> average >> average >> average >> running;
  return subtract_to(0, std::thread::hardware_concurrency(), running);
}

HostThreads::HostThreads(std::function<unsigned()> idle_cores)
    : idle_cores_(std::move(idle_cores)),
      count_(wanted_threads()),
      forced_(std::getenv("HEDDLE_FORCE_THREADS") != nullptr) {}

unsigned HostThreads::width_for(Time work) {
  if (forced_) return width_ = count_;
  const Clock::time_point now = Clock::now();
  const bool are_awake = now - shared_at_ < ThreadTeam::kPatience;
  if (work < (are_awake ? 2 * kShortestTask : kShortestSharedLoop) || now < retry_at_ || (width_ == 1 && !widen()))
    return 1;
  return static_cast<unsigned>(std::min<double>(width_, work / kShortestTask));
}

bool HostThreads::widen() {
  if (width_ < count_) width_ = std::min(count_, width_ + idle_cores_());
  if (width_ == 1) retry_at_ = Clock::now() + kShortestBackoff;
  return width_ > 1;
}

std::optional<HostThreads::Time> HostThreads::share_out(size_t items, unsigned width,
                                                        const isa::LoopSharer::Body& body) {
  const Clock::time_point start = Clock::now();
  if (!team_ || team_->threads() != width_) team_.emplace(width_);
  const std::optional<Time> item_time = team_->run(items, width, body);
  shared_at_ = Clock::now();
  if (!item_time) return std::nullopt;
  if (!forced_) judge(*item_time * items, shared_at_ - start, shared_at_);
  return *item_time * items;
}

void HostThreads::judge(Time alone, Time shared, Clock::time_point now) {
  trial_alone_ += alone;
  trial_shared_ += shared;
  if (trial_shared_ < kTrial) return;
  const bool gained = trial_alone_ >= kLeastGain * trial_shared_;
  backoff_ = gained ? Time{} : std::clamp<Time>(4 * backoff_, kShortestBackoff, kLongestBackoff);
  retry_at_ = now + std::chrono::duration_cast<Clock::duration>(backoff_);
  trial_alone_ = trial_shared_ = {};
  if (!gained || !widen()) width_ = 1;
}

void SharedLoop::run(size_t items, const std::function<void()>& alone, const Body& shared) {
  if (!threads_.are_several() || items < 2) return alone();
  using Time = HostThreads::Time;
  const Time expected = item_time_ * items;
  Time work{};
  if (const auto width = static_cast<unsigned>(std::min<size_t>(threads_.width_for(expected), items)); width > 1) {
    work = threads_.share_out(items, width, shared).value_or(expected);
  } else {
    const HostThreads::Clock::time_point start = HostThreads::Clock::now();
    alone();
    work = HostThreads::Clock::now() - start;
  }
  // One interruption must not pass for a long loop.
  item_time_ += (std::min<Time>(work / items, 4 * item_time_ + 10us) - item_time_) / 4;
}

}  // namespace heddle::model
