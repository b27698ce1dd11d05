// The host's threads, and the choice of when they are worth waking. It changes no result.
#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <optional>

#include "isa/exec/functional.h"
#include "tlm/frontend/thread_team.h"

namespace heddle::model {

/// Of the whole machine, at this moment.
[[nodiscard]] unsigned idle_host_cores();

/// Shares loops out to the cores that are idle. It stops doing so for a while when that gained nothing.
class HostThreads {
 public:
  using Clock = ThreadTeam::Clock;
  using Time = ThreadTeam::Time;

  /// HEDDLE_THREADS says how many there are; without it, one for each core that the process may use. With
  /// HEDDLE_FORCE_THREADS, every loop is shared out. Throws ConfigError. No thread starts before it is needed.
  explicit HostThreads(std::function<unsigned()> idle_cores = idle_host_cores);

  [[nodiscard]] bool are_several() const { return count_ > 1; }
  /// How many to use for a loop that would take one of them so long.
  [[nodiscard]] unsigned width_for(Time work);
  /// Returns what one thread would have taken, if it can tell.
  std::optional<Time> share_out(size_t items, unsigned width, const isa::LoopSharer::Body& body);

 private:
  /// Adds a thread for each idle core, and returns whether there is then more than one.
  [[nodiscard]] bool widen();
  void judge(Time alone, Time shared, Clock::time_point now);

  std::function<unsigned()> idle_cores_;
  unsigned count_;
  bool forced_;
  unsigned width_ = 1;  ///< The threads that it uses now.
  std::optional<ThreadTeam> team_;
  Clock::time_point shared_at_{};  ///< When the last such loop ended.
  Time trial_alone_{};
  Time trial_shared_{};
  Time backoff_{};  ///< After the last trial, if that failed.
  Clock::time_point retry_at_{};
};

/// A loop of independent items that runs again and again. It is shared out only if it has lately been long enough.
class SharedLoop final : public isa::LoopSharer {
 public:
  explicit SharedLoop(HostThreads& threads) : threads_(threads) {}

  void run(size_t items, const std::function<void()>& alone, const Body& shared) override;
  void expect(std::chrono::duration<double> item) override { item_time_ = item; }

  template <class Item>
  void run_each(size_t items, bool may_share, Item item) {
    const auto run_some = [&](size_t first, size_t end) {
      while (first < end) item(static_cast<unsigned>(first++));
    };
    const auto run_all = [&] { run_some(0, items); };
    may_share ? run(items, std::ref(run_all), std::ref(run_some)) : run_all();
  }

 private:
  HostThreads& threads_;
  HostThreads::Time item_time_{};  ///< Of late.
};

}  // namespace heddle::model
