#include "tlm/frontend/host_threads.h"

#include <fmt/core.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <optional>
#include <string_view>
#include <thread>

#include "configs/load.h"
#include "isa/exec/float_environment.h"
#include "tlm/core/bits.h"

namespace heddle::model {
namespace {

using namespace std::chrono_literals;

constexpr unsigned kMostThreads = 1024;
/// Waking a thread takes tens of microseconds, and its caches are cold.
constexpr auto kShortestSharedLoop = 100us;
constexpr auto kShortestTask = 15us;
/// Sharing goes on as long as each trial is this much faster than one thread.
constexpr double kLeastGain = 1.15;
constexpr auto kTrial = 20ms;
constexpr auto kShortestRest = 20ms;
constexpr auto kLongestRest = 1s;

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

// With oneTBB the caller does whatever no helper takes, so nothing hangs in a child of fork(), as OpenMP would.
struct HostThreads::Pool {
  explicit Pool(unsigned count) : arena(static_cast<int>(count)) {
    if (static_cast<int>(count) > tbb::info::default_concurrency())
      beyond_cores.emplace(tbb::global_control::max_allowed_parallelism, count);
  }

  std::optional<tbb::global_control> beyond_cores;
  tbb::task_arena arena;
  tbb::affinity_partitioner same_threads;  ///< An item's state is in the caches of the core that last ran it.
};

HostThreads::HostThreads(std::function<unsigned()> idle_cores)
    : idle_cores_(std::move(idle_cores)),
      count_(wanted_threads()),
      forced_(std::getenv("HEDDLE_FORCE_THREADS") != nullptr) {}

HostThreads::~HostThreads() = default;

void HostThreads::run_beside(const std::function<void()>& job, size_t items, const std::function<void()>& alone,
                             const Body& shared) {
  sharing_ = false;
  if (count_ == 1 || items < 2) {
    if (job) job();
    return alone();
  }
  if (forced_) {
    width_ = count_;
    share_out(job, items, shared);
    return;
  }
  Time work{};
  if (item_time_ * items >= kShortestSharedLoop && Clock::now() >= rested_at_ && (width_ > 1 || widen())) {
    const Clock::time_point start = Clock::now();
    const Work parts = share_out(job, items, shared);
    serial_share_ += (std::min((parts.job + (start - ended_at_)) / parts.items, 1.0) - serial_share_) / 4;
    ended_at_ = Clock::now();
    judge(parts.job + parts.items, ended_at_ - start, ended_at_);
    work = parts.items;
  } else {
    if (job) job();
    const Clock::time_point start = Clock::now();
    alone();
    ended_at_ = Clock::now();
    work = ended_at_ - start;
  }
  // One interruption must not pass for a long loop.
  item_time_ += (std::min<Time>(work / items, 4 * item_time_ + 10us) - item_time_) / 4;
}

bool HostThreads::widen() {
  if (width_ < count_) width_ = std::min(count_, width_ + idle_cores_());
  if (width_ == 1) rested_at_ = Clock::now() + kShortestRest;
  return width_ > 1;
}

HostThreads::Work HostThreads::share_out(const std::function<void()>& job, size_t items, const Body& body) {
  sharing_ = true;
  if (!pool_ || pool_->arena.max_concurrency() != static_cast<int>(width_)) pool_ = std::make_unique<Pool>(width_);
  const auto grain = forced_ ? 1 : static_cast<size_t>(std::ceil(kShortestTask / item_time_));
  const std::thread::id caller = std::this_thread::get_id();
  Time own_time{};
  size_t own_items = 0;
  const auto task = [&](const tbb::blocked_range<size_t>& range) {
    if (std::this_thread::get_id() != caller) {
      const isa::DefaultFloatEnvironment environment;
      return body(range.begin(), range.end());
    }
    const Clock::time_point start = Clock::now();
    body(range.begin(), range.end());
    own_time += Clock::now() - start;
    own_items += range.size();
  };
  const auto loop = [&] { tbb::parallel_for(tbb::blocked_range<size_t>(0, items, grain), task, pool_->same_threads); };
  Work work;
  pool_->arena.execute([&] {
    const isa::DefaultFloatEnvironment environment;  // An arena keeps the one that it was made in.
    if (!job) return loop();
    tbb::task_group others;
    others.run(loop);
    const Clock::time_point start = Clock::now();
    job();
    work.job = Clock::now() - start;
    others.wait();
  });
  work.items = own_items != 0 ? own_time / own_items * items : item_time_ * items;
  return work;
}

void HostThreads::judge(Time alone, Time shared, Clock::time_point now) {
  trial_alone_ += alone;
  trial_shared_ += shared;
  if (trial_shared_ < kTrial) return;
  const bool gained = trial_alone_ >= kLeastGain * trial_shared_;
  rest_ = gained ? Time{} : std::clamp<Time>(4 * rest_, kShortestRest, kLongestRest);
  rested_at_ = now + std::chrono::duration_cast<Clock::duration>(rest_);
  trial_alone_ = trial_shared_ = {};
  if (!gained || !widen()) width_ = 1;
}

}  // namespace heddle::model
