// The host's threads, and the choice of when they are worth waking. It changes no result.
#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>

#include "isa/exec/functional.h"

namespace heddle::model {

/// Of the whole machine, at this moment.
[[nodiscard]] unsigned idle_host_cores();

/// Runs a loop of independent items again and again. It shares one out only if the last ones were long enough, and
/// only to cores that are idle. It stops doing so for a while when that gained nothing.
class HostThreads final : public isa::LoopSharer {
 public:
  /// HEDDLE_THREADS says how many there are; without it, one for each core that the process may use. With
  /// HEDDLE_FORCE_THREADS, every loop is shared out. Throws ConfigError. No thread starts before it is needed.
  explicit HostThreads(std::function<unsigned()> idle_cores = idle_host_cores);
  ~HostThreads();

  void run(size_t items, const std::function<void()>& alone, const Body& shared) override {
    run_beside({}, items, alone, shared);
  }
  /// The same, but the caller first does `job`, if there is one, and other threads start on the items meanwhile.
  void run_beside(const std::function<void()>& job, size_t items, const std::function<void()>& alone,
                  const Body& shared);
  void expect(std::chrono::duration<double> item) override { item_time_ = item; }
  /// Whether the loops had better take what the caller does between them as their job, if that slows their items by
  /// this fraction.
  [[nodiscard]] bool gains_from_jobs(double slowdown) const {
    return sharing_ && (forced_ || serial_share_ * (width_ - 1) > slowdown);
  }

 private:
  using Clock = std::chrono::steady_clock;
  using Time = std::chrono::duration<double>;
  struct Pool;

  /// What one thread would have taken, to judge by this one's share.
  struct Work {
    Time job{};
    Time items{};
  };

  /// Adds a thread for each idle core, and returns whether there is then more than one.
  [[nodiscard]] bool widen();
  Work share_out(const std::function<void()>& job, size_t items, const Body& body);
  void judge(Time alone, Time shared, Clock::time_point now);

  std::function<unsigned()> idle_cores_;
  unsigned count_;
  bool forced_;
  bool sharing_ = false;  ///< The last loop.
  unsigned width_ = 1;    ///< The threads that it uses now.
  std::unique_ptr<Pool> pool_;
  Time item_time_{};              ///< Of late.
  double serial_share_ = 0;       ///< Of late: the time of jobs and between the loops, against that of the items.
  Clock::time_point ended_at_{};  ///< The last loop.
  Time trial_alone_{};
  Time trial_shared_{};
  Time rest_{};  ///< After the last trial, if that failed.
  Clock::time_point rested_at_{};
};

}  // namespace heddle::model
