// The SM's trace ports and the others that several parts read, and what they say in a cycle.
#pragma once

#include <array>
#include <boost/container/static_vector.hpp>

#include "isa/machine/encoding.h"
#include "testbench/sm/residents.h"
#include "tlm/sm/lsu/l1/l1_cache.h"

namespace heddle::testbench::sm {

struct Issued {
  unsigned warp = 0;
  const model::InstructionTiming* instruction = nullptr;
  isa::LaneMask lanes = 0;
  unsigned count = 1;  ///< Two for a pair.
};

/// A destination_t of heddle_sm_pkg.
inline constexpr unsigned kDestinationBits = 45;
struct Destination {
  explicit Destination(uint64_t bits)
      : warp(bits >> 39 & 63),
        address(bits >> 11 & 0xfff),
        words(bits >> 8 & 7),
        predicates{unsigned(bits >> 4 & 15), unsigned(bits & 15)} {}

  unsigned warp;
  unsigned address;
  unsigned words;
  std::array<unsigned, 2> predicates;
};

/// A load, a store or an atomic at the head of the queue.
struct Access {
  unsigned warp = 0;
  uint32_t pc = 0;
  isa::LaneMask lanes = 0;
  std::array<uint64_t, isa::kWarpSize> addresses{};
  std::array<isa::Row, 4> data{};  ///< A compare-and-swap expects the last two.
};

/// An instruction on its way to the coprocessor.
struct Bypassed {
  [[nodiscard]] unsigned first_row(unsigned source) const {
    return (instruction->instruction->opcode == isa::Opcode::kMma ? std::array{0U, 4U, 6U, 0U}
                                                                  : std::array{0U, 2U, 4U, 5U})[source];
  }

  const model::InstructionTiming* instruction = nullptr;
  unsigned warp = 0;
  uint64_t tag = 0;
  isa::LaneMask lanes = 0;
  isa::InstructionWord word{};
  std::array<isa::LaneMask, 4> truths{};
  std::array<isa::Row, kOperandRows> rows{};
};

[[nodiscard]] inline bool is_compare_and_swap(const isa::Instruction& instruction) {
  return instruction.opcode == isa::Opcode::kAtomic && instruction.mode_as<isa::AtomicOp>() == isa::AtomicOp::kCas;
}

/// A bit for each word of Access::data that a store or an atomic has.
[[nodiscard]] inline uint64_t data_words(const isa::Op& op) {
  const uint64_t words = model::low_bits(model::divide_up(op.bytes, 4));
  return is_compare_and_swap(*op.instruction) ? words | words << 2 : words;
}

[[nodiscard]] inline bool is_local(uint64_t line) { return line >> model::L1Cache::kLocalBit != 0; }

struct Trace {
  explicit Trace(Residents& residents) : sm(residents) {}

  [[nodiscard]] Issued issued(unsigned scheduler) const {
    return {static_cast<unsigned>(issued_warp.get(scheduler)), &sm.instruction(issued_pc.get(scheduler)),
            static_cast<isa::LaneMask>(issued_lanes.get(scheduler)),
            (issued_pair.get() & model::bit(scheduler)) != 0 ? 2U : 1U};
  }
  /// The schedulers that issued in the last cycle, in the order in which they did.
  [[nodiscard]] boost::container::static_vector<unsigned, 16> issuers() const {
    boost::container::static_vector<unsigned, 16> found;
    for (unsigned turn = 0; issued_valid.any() && turn < schedulers; ++turn) {
      const auto scheduler = static_cast<unsigned>((issued_first.get() + turn) % schedulers);
      if ((issued_valid.get() & model::bit(scheduler)) != 0) found.push_back(scheduler);
    }
    return found;
  }
  /// Whether a load, a store or an atomic starts in this cycle. Shuffles and services pass the queue too.
  [[nodiscard]] bool has_access() const {
    return access_valid.any() && sm.instruction(access_pc.get()).route == model::Route::kMemory;
  }
  [[nodiscard]] Access access() const {
    Access seen{static_cast<unsigned>(access_warp.get()), static_cast<uint32_t>(access_pc.get()),
                static_cast<isa::LaneMask>(access_lanes.get())};
    for (const unsigned lane : model::Members(seen.lanes)) seen.addresses[lane] = access_addresses.get(lane);
    for (unsigned word = 0; word < seen.data.size(); ++word) seen.data[word] = row_of(access_data, word);
    return seen;
  }
  [[nodiscard]] Bypassed bypassed(unsigned scheduler) const {
    const uint64_t tag = coprocessor_tag.get(scheduler);
    Bypassed seen{&sm.instruction(coprocessor_pc.get(scheduler)), Destination(tag).warp, tag,
                  static_cast<isa::LaneMask>(coprocessor_lanes.get(scheduler))};
    std::copy_n(coprocessor_word.words() + seen.word.size() * scheduler, seen.word.size(), seen.word.begin());
    std::copy_n(coprocessor_truths.words() + seen.truths.size() * scheduler, seen.truths.size(), seen.truths.begin());
    for (unsigned row = 0; row < kOperandRows; ++row)
      seen.rows[row] = row_of(coprocessor_rows, kOperandRows * scheduler + row);
    return seen;
  }

  Residents& sm;
  const unsigned warps = warps_of(sm.config);
  const unsigned schedulers = sm.config.schedulers;
  const unsigned writers = 2 * schedulers;  ///< The lanes of each, and its result bus.

  const Port waiting = sm.twin.output("waiting_o", warps);
  const Port retired = sm.twin.output("retired_o", warps);
  const Port released = sm.twin.output("released_o", sm.config.pending_results, warps);
  const Port issued_valid = sm.twin.output("issued_valid_o", schedulers);
  const Port late = sm.twin.output("late_o");
  const Port paused = sm.twin.output("paused_o", schedulers);
  const Port issued_first = sm.twin.output("issued_first_o", index_bits(schedulers));
  const Port issued_pair = sm.twin.output("issued_pair_o", schedulers);
  const Port issued_warp = sm.twin.output("issued_warp_o", 6, schedulers);
  const Port issued_pc = sm.twin.output("issued_pc_o", kPcBits, schedulers);
  const Port issued_lanes = sm.twin.output("issued_lanes_o", 32, schedulers);
  const Port issued_entries = sm.twin.output("issued_entries_o", 16, schedulers);
  const Port register_reads = sm.twin.output("register_reads_o", 6, schedulers);
  const Port register_conflicts = sm.twin.output("register_conflicts_o", 8, schedulers);
  const Port write_lanes = sm.twin.output("write_lanes_o", 32, writers);
  const Port write_destination = sm.twin.output("write_destination_o", kDestinationBits, writers);
  const Port write_truths = sm.twin.output("write_truths_o", 32, 2 * writers);
  const Port write_rows = sm.twin.output("write_rows_o", 32, 32 * 6 * schedulers);
  const Port coprocessor_valid = sm.twin.output("coprocessor_valid_o", schedulers);
  const Port coprocessor_word = sm.twin.output("coprocessor_word_o", 32, 4 * schedulers);
  const Port coprocessor_pc = sm.twin.output("coprocessor_pc_o", kPcBits, schedulers);
  const Port coprocessor_tag = sm.twin.output("coprocessor_tag_o", kDestinationBits, schedulers);
  const Port coprocessor_lanes = sm.twin.output("coprocessor_lanes_o", 32, schedulers);
  const Port coprocessor_truths = sm.twin.output("coprocessor_truths_o", 32, 4 * schedulers);
  const Port coprocessor_rows = sm.twin.output("coprocessor_rows_o", 32, 32 * kOperandRows * schedulers);
  const Port access_busy = sm.twin.output("access_busy_o");
  const Port access_valid = sm.twin.output("access_valid_o");
  const Port access_warp = sm.twin.output("access_warp_o", 6);
  const Port access_pc = sm.twin.output("access_pc_o", kPcBits);
  const Port access_lanes = sm.twin.output("access_lanes_o", 32);
  const Port access_addresses = sm.twin.output("access_addresses_o", 64, 32);
  const Port access_data = sm.twin.output("access_data_o", 32, 128);
  const Port passes_valid = sm.twin.output("passes_valid_o");
  const Port passes = sm.twin.output("passes_o", 8);
  const Port constant_read = sm.twin.output("constant_read_o");
  const Port constant_hit = sm.twin.output("constant_hit_o");
  const Port transaction_valid = sm.twin.output("transaction_valid_o");
  const Port transaction_pc = sm.twin.output("transaction_pc_o", kPcBits);
  const Port request_valid = sm.twin.output("request_valid_o");
  const Port request_kind = sm.twin.output("request_kind_o", 2);
  const Port request_line = sm.twin.output("request_line_o", 41);
  const Port request_sectors = sm.twin.output("request_sectors_o", 4);
  const Port request_ordered = sm.twin.output("request_ordered_o");
  const Port request_atomic_op = sm.twin.output("request_atomic_op_o", 4);
  const Port request_atomic_type = sm.twin.output("request_atomic_type_o", 5);
  const Port request_size = sm.twin.output("request_size_o", 3);
  const Port request_lanes = sm.twin.output("request_lanes_o", 32);
  const Port request_offsets = sm.twin.output("request_offsets_o", 7, 32);
  const Port request_data = sm.twin.output("request_data_o", 32, 128);
  const Port transaction_pieces = sm.twin.output("transaction_pieces_o", 3);
  const Port transaction_cached = sm.twin.output("transaction_cached_o");
  const Port transaction_hit = sm.twin.output("transaction_hit_o");
};

}  // namespace heddle::testbench::sm
