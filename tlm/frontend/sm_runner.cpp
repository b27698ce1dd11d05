#include "tlm/frontend/sm_runner.h"

#include "tlm/frontend/block_dispatcher.h"
#include "tlm/frontend/memory_system.h"
#include "tlm/frontend/sm_unit.h"

namespace heddle::model {

SmRunner::SmRunner(const sc_core::sc_module_name& name, const Config& config, MemorySystem& memory_system,
                   const BlockDispatcher& dispatcher, ClusterNetwork& network)
    : sc_core::sc_module(name),
      alarm_(config, LinkEnd::kSm, memory_system.quantum()),
      memory_system_(memory_system),
      dispatcher_(dispatcher),
      network_(network),
      views_(config.sms) {
  SC_METHOD(run);
  sensitive << alarm_.event();
  dont_initialize();
}

void SmRunner::add(SmUnit& sm) {
  sm.attach(*this);
  sms_.push_back(&sm);
  due_.push_back(kNever);
  mail_due_.push_back(kNever);
}

void SmRunner::use(const isa::GlobalMemory& memory) {
  memory_ = &memory;
  for (isa::DeviceView& view : views_) view.regions = {};  // They may be those of a device that has been reset.
}

void SmRunner::reset() {
  alarm_.cancel();
  std::ranges::fill(due_, kNever);
  std::ranges::fill(mail_due_, kNever);
}

void SmRunner::run() {
  end_ = alarm_.woke().end;
  running_ = true;
  ran_.clear();
  const bool in_halves = may_overlap();
  if (in_halves) {
    run_apart(end_ - divide_up(alarm_.quantum(), 2), [&] { memory_system_.release(); });
  } else {
    memory_system_.release();
  }
  bool holds = false;
  if (in_halves && may_overlap()) {
    run_apart(end_, [&] { memory_system_.run_until(end_); });
    holds = may_overlap();
  } else {
    clustered_ ? run_in_groups(end_) : run_apart(end_);
  }
  merge_views();
  running_ = false;
  if (holds) memory_system_.hold();
  alarm_.wake_at(holds ? end_ : std::min(std::ranges::min(due_), std::ranges::min(mail_due_)));
}

void SmRunner::level_memory_system() { memory_system_.catch_up(may_run_memory_early() ? end_ : 0); }

bool SmRunner::may_run_memory_early() const {
  return independent_ && alarm_.quantum() > 1 && !dispatcher_.has_ending();
}

bool SmRunner::may_overlap() const {
  constexpr double kCostOfHalves = 0.17;  // Measured: each SM's state passes through the host's caches twice as often.
  return threads_.gains_from_jobs(kCostOfHalves) && !clustered_ && may_run_memory_early() &&
         !memory_system_.touches_data() && may_use_threads();
}

// The first SM to use withdrawn memory renews it.
bool SmRunner::may_use_threads() const { return independent_ && !memory_->has_withdrawn(); }

template <class After>
void SmRunner::run_each(std::span<const unsigned> sms, Cycle end, After after) {
  FootprintFetcher fetcher;
  if (sms.size() < busy_.size() && !sms.empty() && !clustered_) sms_[sms.front()]->list_footprint(fetcher);
  for (size_t place = 0; place < sms.size(); ++place) {
    const unsigned sm = sms[place];
    fetcher.finish();
    if (place + 1 < sms.size()) {
      sms_[sms[place + 1]]->list_footprint(fetcher);
      prefetch(&views_[sms[place + 1]], sizeof(isa::DeviceView));
    }
    const std::span<const std::byte> index = views_[sm].stores.index();
    prefetch(index.data(), std::min(index.size(), 16 * kHostLineBytes));
    due_[sm] = sms_[sm]->run(due_[sm], end, fetcher);
    after(sm);
  }
}

bool SmRunner::prepare(unsigned sm, Cycle end) {
  if (std::min(due_[sm], mail_due_[sm]) >= end) return false;
  note_due(sm, std::exchange(mail_due_[sm], kNever));
  sms_[sm]->seal_mail();
  return true;
}

void SmRunner::run_apart(Cycle end, const std::function<void()>& beside) {
  busy_.clear();
  for (unsigned sm = 0; sm < due_.size(); ++sm) {
    if (prepare(sm, end)) busy_.push_back(sm);
  }
  ran_.insert(ran_.end(), busy_.begin(), busy_.end());
  const auto run_some = [&](size_t first, size_t last) {
    run_each(std::span(busy_).subspan(first, last - first), end, [](unsigned /*sm*/) {});
  };
  const auto run_all = [&] { run_some(0, busy_.size()); };
  may_use_threads() ? threads_.run_beside(beside, busy_.size(), std::ref(run_all), std::ref(run_some)) : run_all();
  for (size_t place = 0; place < busy_.size(); ++place) {
    if (place + 1 < busy_.size()) sms_[busy_[place + 1]]->prefetch_post();
    sms_[busy_[place]]->post();
  }
}

void SmRunner::run_in_groups(Cycle end) {
  busy_.clear();
  busy_groups_.clear();
  for (unsigned group = 0; const std::vector<unsigned>& members : network_.groups()) {
    if (std::ranges::count_if(members, [&](unsigned sm) { return prepare(sm, end); }) != 0) {
      busy_groups_.push_back(group);
      busy_.insert(busy_.end(), members.begin(), members.end());
    }
    ++group;
  }
  const auto run_some = [&](size_t first, size_t last) {
    for (size_t place = first; place < last; ++place) run_group(busy_groups_[place], end);
  };
  const auto run_all = [&] { run_some(0, busy_groups_.size()); };
  may_use_threads() ? threads_.run(busy_groups_.size(), std::ref(run_all), std::ref(run_some)) : run_all();
  std::ranges::sort(busy_);
  ran_ = busy_;
  for (const unsigned sm : busy_) sms_[sm]->post();
}

void SmRunner::run_group(unsigned group, Cycle end) {
  const std::vector<unsigned>& members = network_.groups()[group];
  const auto first_due = [&] { return due_[std::ranges::min(members, {}, [&](unsigned sm) { return due_[sm]; })]; };
  // The group's stores are handed from each SM to the next that runs.
  unsigned holder = members.front();
  const auto hand_to = [&](unsigned sm) {
    if (sm != holder) std::swap(views_[std::exchange(holder, sm)].stores, views_[sm].stores);
  };
  std::vector<unsigned> busy;
  for (Cycle first = first_due(); first < end; first = first_due()) {
    const Cycle stop = std::min(end, first + network_.least_latency());
    busy.clear();
    std::ranges::copy_if(members, std::back_inserter(busy), [&](unsigned sm) { return due_[sm] < stop; });
    hand_to(busy.front());
    size_t done = 0;
    run_each(busy, stop, [&](unsigned sm) {
      sms_[sm]->post_to_peers();
      if (++done < busy.size()) hand_to(busy[done]);
    });
    network_.deliver(group);
  }
}

void SmRunner::merge_views() {
  std::vector<isa::DeviceView::Text> texts;
  std::ranges::sort(ran_);  // One that is listed twice has nothing left the second time.
  for (const unsigned sm : ran_) {
    views_[sm].stores.commit();
    std::ranges::move(views_[sm].texts, std::back_inserter(texts));
    views_[sm].texts.clear();
  }
  std::ranges::stable_sort(texts, {}, &isa::DeviceView::Text::cycle);
  for (const isa::DeviceView::Text& each : texts) (*each.output)(each.text);
}

}  // namespace heddle::model
