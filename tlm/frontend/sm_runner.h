// The process that runs the SMs.
#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <vector>

#include "isa/exec/device_view.h"
#include "tlm/core/alarm.h"
#include "tlm/frontend/cluster_network.h"
#include "tlm/frontend/host_cache.h"
#include "tlm/frontend/host_threads.h"

namespace heddle::model {

class BlockDispatcher;
class MemorySystem;
class SmUnit;

/// In each quantum it runs those that have work, on any number of threads. Each has its own view of the device, so
/// none sees what another does in the same quantum. At the end their stores take effect from the lowest SM to the
/// highest, and their text is printed by cycle and then by SM.
///
/// While a launch has clusters, each of the network's groups runs on one thread, in stretches too short for a message
/// to arrive in the one that it left in. Its SMs then see each other's stores at once.
///
/// Otherwise the memory system can run beside the SMs, both through the same half of a quantum, which is no longer than
/// a link. That changes no result as long as it touches no data, and nothing else looks at it meanwhile.
class SmRunner : public sc_core::sc_module {
 public:
  SC_HAS_PROCESS(SmRunner);
  SmRunner(const sc_core::sc_module_name& name, const Config& config, MemorySystem& memory_system,
           const BlockDispatcher& dispatcher, ClusterNetwork& network);

  /// In the order of their numbers.
  void add(SmUnit& sm);
  [[nodiscard]] isa::DeviceView& view_of(unsigned sm) { return views_[sm]; }
  void wake(unsigned sm, Cycle at) {
    mail_due_[sm] = earlier(mail_due_[sm], at);
    if (!running_) alarm_.wake_at(at);
  }
  /// The same for a message from another SM.
  void note_due(unsigned sm, Cycle at) { due_[sm] = earlier(due_[sm], at); }
  void set_clustered(bool clustered) { clustered_ = clustered; }
  /// SMs that share more than their views keep apart must run one after the other, from the lowest number.
  void set_independent(bool independent) { independent_ = independent; }
  /// For a launch that starts. The memory must last while the SMs are independent.
  void use(const isa::GlobalMemory& memory);
  void follow(const ClockDip& dip) { alarm_.follow(dip); }
  /// For a launch that starts beside others: brings the memory system to a cycle that does not depend on whether it
  /// has run beside the SMs. The end of a launch needs only its release().
  void level_memory_system();
  void reset();

 private:
  void run();
  /// Whether the SM has work before `end`. If so, it must run.
  [[nodiscard]] bool prepare(unsigned sm, Cycle end);
  /// `beside` runs meanwhile, on this thread.
  void run_apart(Cycle end, const std::function<void()>& beside = {});
  void run_in_groups(Cycle end);
  void run_group(unsigned group, Cycle end);
  /// Calls `after(sm)` for each.
  template <class After>
  void run_each(std::span<const unsigned> sms, Cycle end, After after);
  [[nodiscard]] bool may_use_threads() const;
  [[nodiscard]] bool may_run_memory_early() const;
  [[nodiscard]] bool may_overlap() const;
  void merge_views();

  Alarm alarm_;
  MemorySystem& memory_system_;
  const BlockDispatcher& dispatcher_;
  ClusterNetwork& network_;
  Cycle end_ = 0;  ///< Of the latest quantum.
  bool running_ = false;
  bool clustered_ = false;
  bool independent_ = false;
  const isa::GlobalMemory* memory_ = nullptr;
  std::vector<SmUnit*> sms_;
  std::vector<isa::DeviceView> views_;  ///< By SM, like the next two.
  std::vector<Cycle> due_;
  std::vector<Cycle> mail_due_;  ///< Of what has come since the SM last ran.
  std::vector<unsigned> ran_;    ///< In this quantum.
  std::vector<unsigned> busy_;   ///< In this part of it, like the next.
  std::vector<unsigned> busy_groups_;
  HostThreads threads_;
};

}  // namespace heddle::model
