#include "tlm/memory/dram_channel.h"

#include <algorithm>

#include "tlm/memory/latencies.h"

namespace heddle::model {
namespace {

constexpr unsigned kQueuePerSlice = 32;
constexpr unsigned kLongestStreak = 16;  // After this many, nothing more overtakes to join the open row.

double cycles_per_sector(const Config& config) {
  const double bytes_per_cycle = config.dram_channel_bits / 8.0 * config.dram_data_rate / config.clock_mhz;
  return kSectorBytes / (bytes_per_cycle * (1 - config.dram_refresh_percent / 100));
}

}  // namespace

DramChannel::DramChannel(const sc_core::sc_module_name& name, const Config& config, Reminder reminder)
    : sc_core::sc_module(name),
      to_slices("to_slices", config.l2_slices_per_channel),
      reminder_(reminder),
      slices_(config.l2_slices_per_channel),
      chunk_shift_(lowest(config.interleave_bytes / kLineBytes)),
      row_shift_(lowest(config.dram_row_bytes / kLineBytes)),
      row_miss_cycles_(row_miss_cycles(config)),
      latency_(channel_latency(config)),
      rows_(config.dram_banks, true),
      bus_(cycles_per_sector(config)),
      queued_(slices_),
      banks_(config.dram_banks) {
  from_slices.deliver_to<&DramChannel::receive>(this);
}

void DramChannel::reset() {
  std::ranges::fill(banks_, Bank{});
  std::ranges::fill(queued_, 0);
  busy_banks_ = 0;
  last_bank_ = 0;
  entries_.clear();
}

void DramChannel::receive(DramAccess& access) {
  const unsigned slice = access.slice % slices_;
  if (queued_[slice] == kQueuePerSlice) {
    access.taken_at = std::max(access.cycle, bus_.free_at()) + 1;
    return;
  }
  access.taken_at = access.cycle;
  ++queued_[slice];

  const uint64_t chunk = (access.slice_line >> chunk_shift_) * slices_ + slice;
  const uint64_t channel_line = chunk << chunk_shift_ | (access.slice_line & low_bits(chunk_shift_));
  const Spread::Position row = rows_.locate(channel_line >> row_shift_);
  Entry& entry = entries_.take();
  entry = {nullptr, row.run, access};

  Bank& bank = banks_[row.place];
  enqueue(bank, entry);
  if ((busy_banks_ & bit(row.place)) != 0) return;
  busy_banks_ |= bit(row.place);
  open_row(bank, access.cycle + 1);
  reminder_.wake_at(std::max(bank.ready_at, bus_.free_at()));
}

void DramChannel::enqueue(Bank& bank, Entry& entry) {
  const bool may_overtake = entry.row != bank.open_row || bank.streak < kLongestStreak;
  Entry** end = &bank.queue;
  Entry** after_same_row = nullptr;
  for (; *end != nullptr; end = &(*end)->next) {
    if (may_overtake && (*end)->row == entry.row) after_same_row = &(*end)->next;
  }
  Entry*& place = after_same_row != nullptr ? *after_same_row : *end;
  entry.next = place;
  place = &entry;
}

void DramChannel::open_row(Bank& bank, Cycle from) const {
  bank.ready_at = std::max(bank.ready_at, from);
  if (bank.queue->row == bank.open_row) return;
  bank.open_row = bank.queue->row;
  bank.ready_at += row_miss_cycles_;
  bank.streak = 0;
}

Cycle DramChannel::tick(Cycle now) {
  while (busy_banks_ != 0) {
    if (bus_.free_at() > now) return bus_.free_at();
    Cycle soonest = kNever;
    for (uint64_t untried = busy_banks_; untried != 0 && soonest > now;) {
      const unsigned bank = next_in_turn(untried, last_bank_);
      untried &= ~bit(bank);
      soonest = std::min(soonest, banks_[bank].ready_at);
      if (soonest <= now) transfer(bank, now);
    }
    if (soonest > now) return soonest;
  }
  return kNever;
}

void DramChannel::transfer(unsigned bank_index, Cycle now) {
  Bank& bank = banks_[bank_index];
  Entry& entry = *std::exchange(bank.queue, bank.queue->next);
  const unsigned slice = entry.access.slice % slices_;
  bus_.occupy(now, count_bits(entry.access.sectors));
  --queued_[slice];
  ++bank.streak;
  last_bank_ = bank_index;
  bank.ready_at = bus_.free_at();
  if (bank.queue != nullptr) {
    open_row(bank, now);
  } else {
    busy_banks_ &= ~bit(bank_index);
  }
  if (entry.access.fill) {
    entry.access.cycle = now + latency_;
    to_slices[slice].send(entry.access);
  }
  entries_.give_back(entry);
}

}  // namespace heddle::model
