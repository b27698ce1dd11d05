#include "tlm/sm/issue/scheduler_model.h"

namespace heddle::model {

SchedulerModel::SchedulerModel(const sc_core::sc_module_name& name, const Site& site)
    : SchedulerUnit(name), site_(site), config_(site.config), scheduler_(site) {
  admissions.deliver_to<&WarpScheduler::admit>(&scheduler_);
  offers.deliver_to<&WarpScheduler::offer>(&scheduler_);
  write_backs.deliver_to<&WarpScheduler::write_back>(&scheduler_);
  credits.deliver_to<&WarpScheduler::credit>(&scheduler_);
  pauses.deliver_to<&WarpScheduler::pause>(&scheduler_);
  loads.deliver_to<&WarpScheduler::note_load>(&scheduler_);
}

[[gnu::flatten]] Cycle SchedulerModel::tick(Cycle now) {
  if (scheduler_.is_due(now)) scheduler_.tick(now, [&](Issue&& issue) { issues.send(issue); });
  return scheduler_.next_cycle();
}

}  // namespace heddle::model
