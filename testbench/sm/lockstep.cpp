#include "testbench/sm/lockstep.h"

#include <fmt/core.h>

#include <algorithm>

#include "configs/derived.h"

namespace heddle::testbench::sm {

class Lockstep::Recorder final : public model::Watcher {
 public:
  explicit Recorder(std::deque<Expected>& issues) : issues_(issues) {}
  void issued(const model::IssueEvent& event) override { issues_.push_back({event.cycle, event.warp, event.pc}); }

 private:
  std::deque<Expected>& issues_;
};

model::Site Lockstep::model_site() {
  model::Site site{sm_.config, sm_.site.number};
  site.instruments->watchers.emplace_back("the lockstep", [&] { return std::make_unique<Recorder>(issues_); });
  site.instruments->port_log = &model_uses_;
  return site;
}

model::UnitFactory Lockstep::model_units() {
  model::UnitFactory units;
  units.replace<model::FetchUnit>([this](const char* name, const model::Site& site) {
    auto cache = std::make_unique<model::DecodedCache>(name, site);
    code_ = cache.get();
    return cache;
  });
  return units;
}

Lockstep::Lockstep(const sc_core::sc_module_name& name, const Trace& trace)
    : sc_core::sc_module(name), trace_(trace), sm_(trace.sm) {
  blocks_.bind(model_.from_dispatcher);
  responses_.bind(model_.from_crossbar());
  credits_.bind(model_.credits());
  model_.to_crossbar().bind(from_model_);
  model_.to_dispatcher().bind(reported_);
  model_.to_peers().bind(no_peers_);
  from_model_.deliver_to<&Lockstep::keep_request>(this);
  reported_.deliver_to<&Lockstep::keep_report>(this);
}

void Lockstep::give_up(const std::string& reason) {
  if (std::exchange(compares_, false) && !reason.empty()) sm_.twin.note_untimed(sm_.now, reason);
}

void Lockstep::start_launch() {
  if (const std::string reason = why_out_of_step(sm_.run->launch, sm_.layout, sm_.config); !reason.empty())
    give_up(reason);
  if (!compares_) return;
  view_ = {};
  run_ = std::make_unique<model::KernelRun>(sm_.run->launch, sm_.config);
  run_->is_shadow = true;
  run_->known_pages = sm_.run->known_pages;
}

void Lockstep::start_block(const model::BlockStart& start) {
  if (!compares_) return;
  blocks_.send({sm_.now, run_.get(), start.index, {}, &view_});
  due_ = sm_.now;
}

void Lockstep::receive(const model::Packet& response) {
  if (!compares_) return;
  model::Packet packet = std::move(under_way_.extract(response.tag).mapped());
  packet.arrival = response.arrival;
  due_ = std::min(due_, sm_.now);
  responses_.send(packet);
}

void Lockstep::receive(const model::LinkCredit& credit) {
  if (!compares_) return;
  due_ = std::min(due_, sm_.now);
  credits_.send({credit.arrival});
}

void Lockstep::same(const char* what, uint64_t model, uint64_t rtl, const std::string& context) const {
  if (model != rtl) sm_.twin.mismatch(sm_.now - 1, what, model, rtl, context);
}

void Lockstep::compare(const model::Packet& request) {
  if (!compares_) return;
  const std::string context = fmt::format("a request for physical line {:#x}", request.line);
  same("request_valid_o", !requests_.empty(), 1, context);
  const model::Packet& expected = requests_.front();
  same("its line", expected.line, request.line, context);
  same("its kind", static_cast<unsigned>(expected.kind), static_cast<unsigned>(request.kind), context);
  same("its sectors", expected.sectors, request.sectors, context);
  same("the words in each sector", expected.words, request.words, context);
  same("its operations", expected.operations, request.operations, context);
  same("whether it returns data", expected.returns_data, request.returns_data, context);
  same("the cycle in which it leaves", expected.arrival, request.arrival, context);
  under_way_[request.tag] = std::move(requests_.front());
  requests_.pop_front();
}

void Lockstep::keep_report(model::SmReport& report) {
  // The RTL, or the executor that checks it, comes to the same fault.
  if (report.kind == model::SmReport::Kind::kFault) return give_up("");
  reports_.push_back(report);
}

void Lockstep::compare(const model::SmReport& report) {
  if (!compares_) return;
  const std::string context = report.kind == model::SmReport::Kind::kSettled ? "a launch settles" : "a block ends";
  same("block_done_o", !reports_.empty() && reports_.front().kind == report.kind, 1, context);
  same("the cycle of that", reports_.front().arrival, report.arrival, context);
  reports_.pop_front();
}

void Lockstep::compare(const model::PortUse& use) {
  if (compares_) rtl_uses_.insert(use);
}

void Lockstep::compare_port_uses() {
  using Use = model::PortUse;
  struct Names {
    const char* valid;
    const char* address;
    const char* what;
  };
  static constexpr std::array<Names, 4> kNames{{{"code_miss_o", "code_line_o", "a miss of the instruction cache"},
                                                {"constant_miss_o", "constant_line_o", "a miss of the constant cache"},
                                                {"table_valid_o", "table_address_o", "a read of a jump table"},
                                                {"response_ready_o", "", "a response that waits"}}};
  code_->catch_up(sm_.now);
  const auto first = [](const model::PortLog& log) { return log.empty() ? Use{kNever} : *log.begin(); };
  // The model takes a response a cycle after the port, and has yet to run this cycle.
  while (std::min(first(model_uses_), first(rtl_uses_)).cycle < sm_.now - 1) {
    const Use model = first(model_uses_), rtl = first(rtl_uses_), use = std::min(model, rtl);
    const auto has = [&](const Use& one) { return one == Use{use.cycle, use.port, use.scheduler, one.address}; };
    const Names& names = kNames.at(static_cast<size_t>(use.port));
    if (has(model) != has(rtl)) sm_.twin.mismatch(use.cycle, names.valid, has(model), has(rtl), names.what);
    if (model != rtl) sm_.twin.mismatch(use.cycle, names.address, model.address, rtl.address, names.what);
    model_uses_.erase(model_uses_.begin());
    rtl_uses_.erase(rtl_uses_.begin());
  }
}

void Lockstep::copy(unsigned warp, unsigned row, const isa::Row& values, isa::LaneMask lanes) {
  if (compares_)
    model_.warp_in(warp).write({static_cast<uint16_t>(row), isa::Operand::Kind::kRegister, 1}, 0, values, lanes);
}

void Lockstep::compare_issues() {
  const auto about = [&](const char* who, unsigned warp, uint32_t pc) {
    return fmt::format("{} issues {}", who, describe(sm_.warp(warp), pc));
  };
  for (const unsigned scheduler : trace_.issuers()) {
    const Issued issued = trace_.issued(scheduler);
    const auto is_of_scheduler = [&](const Expected& one) { return one.warp % trace_.schedulers == scheduler; };
    for (uint32_t pc = issued.instruction->pc; pc < issued.instruction->pc + issued.count; ++pc) {
      const auto expected = std::ranges::find_if(issues_, is_of_scheduler);
      if (expected == issues_.end()) same("issued_valid_o", 0, 1, about("the RTL", issued.warp, pc));
      if (expected->warp != issued.warp || expected->pc != pc) {
        const std::string both =
            about("the model", expected->warp, expected->pc) + "\n" + about("the RTL", issued.warp, pc);
        same("issued_warp_o", expected->warp, issued.warp, both);
        same("issued_pc_o", expected->pc, pc, both);
      }
      issues_.erase(expected);
    }
  }
  if (!issues_.empty()) same("issued_valid_o", 1, 0, about("the model", issues_.front().warp, issues_.front().pc));
}

void Lockstep::step() {
  if (!compares_) {
    for (const unsigned scheduler : trace_.issuers()) sm_.twin.statistics().untimed += trace_.issued(scheduler).count;
    return;
  }
  compare_port_uses();
  compare_issues();
  if (!requests_.empty())
    same("request_valid_o", 1, 0, fmt::format("a request for physical line {:#x}", requests_.front().line));
  if (!reports_.empty()) same("block_done_o", 1, 0, "a block ends, or a launch settles");
  if (trace_.late.any()) return give_up(std::string(kLateResult));
  for (const unsigned scheduler : trace_.issuers()) {
    const Issued issued = trace_.issued(scheduler);
    for (const model::InstructionTiming& timing : std::span(issued.instruction, issued.count)) {
      if (const std::string_view reason = why_out_of_step(*timing.instruction); !reason.empty())
        return give_up(std::string(reason));
    }
  }
  if (due_ > sm_.now) return;
  due_ = model_.run(sm_.now, sm_.now + 1, fetcher_);
  model_.post();
}

}  // namespace heddle::testbench::sm
