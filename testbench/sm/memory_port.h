// Joins the SM's requests, which have virtual addresses and data, to the crossbar's packets, which have neither.
#pragma once

#include <array>
#include <bitset>
#include <deque>
#include <functional>
#include <map>
#include <unordered_map>

#include "testbench/sm/trace.h"
#include "tlm/core/pool.h"
#include "tlm/sm/lsu/l1/l1_cache.h"
#include "tlm/sm/lsu/memory_op.h"

namespace heddle::testbench::sm {

using LineData = std::array<std::byte, model::kLineBytes>;

/// The model's L1, with no lines of its own, is its TLBs and its end of the link. As in the model, a plain request
/// takes effect when it leaves the SM. An ordered one does so in L2, as does any that follows one to its line.
class MemoryPort : public sc_core::sc_module {
 public:
  /// Is told of the data that the SM gets for a global line, and whether that was read when it was asked for.
  using Observer = std::function<void(uint64_t line, model::SectorMask sectors, const LineData& data, bool plain)>;

  MemoryPort(const sc_core::sc_module_name& name, const Trace& trace, Observer observer);

  [[nodiscard]] model::L1Unit& link() { return link_; }
  void start_launch();
  void reset();
  /// Returns whether the SM took a response in the last cycle.
  bool step();
  /// Whether the SM takes a response in this cycle.
  [[nodiscard]] bool answers() const { return response_valid_.any(); }
  /// Whether this step has given the RTL anything.
  [[nodiscard]] bool drives() const { return answers() || has_new_room_; }
  /// The requests whose responses the SM had not taken before this cycle.
  [[nodiscard]] unsigned outstanding() const { return outstanding_; }

 private:
  struct Request : model::MemoryOp {
    uint64_t line = 0;
    uint64_t tag = 0;
    model::SectorMask sectors = 0;
    bool returns = false;
    bool ordered = false;
    LineData data{};
    std::vector<isa::LaneTransfer> found{};  ///< By an atomic.
  };
  /// Where the bytes of a line are: null for those of no allocation.
  struct Cells {
    std::array<std::byte*, model::kLineBytes> host{};
    uint64_t physical = 0;
  };

  [[nodiscard]] Request& take(model::AccessKind kind, uint64_t line, uint64_t tag, model::SectorMask sectors);
  [[nodiscard]] Cells locate(uint64_t line);
  [[nodiscard]] std::unique_ptr<model::StrongAccess> strong_access(isa::Opcode opcode, unsigned bytes);
  [[nodiscard]] std::unique_ptr<model::StrongAccess> atomic_lanes(const Cells& cells);
  /// Reads or writes the bytes that are `touched`: at once, or by the access that it returns.
  [[nodiscard]] std::unique_ptr<model::StrongAccess> move_bytes(Request& request, const Cells& cells,
                                                                const std::bitset<model::kLineBytes>& touched);
  void send_eviction();
  void send_request();
  void send(Request& request, const Cells& cells, unsigned bytes, std::unique_ptr<model::StrongAccess> strong);
  void receive_done(model::LineDone& done);
  void answer(Request& request);

  const Trace& trace_;
  Residents& sm_;
  Observer observer_;
  Config link_config_;
  model::L1Cache link_;
  model::OutSocket<model::L1Start> starts_{"starts"};
  model::OutSocket<model::L1Invalidation> no_invalidations_{"no_invalidations"};
  model::OutSocket<model::LineRequest> no_requests_{"no_requests"};
  model::InSocket<model::LineDone> done_{"done"};
  model::InSocket<model::L1Ready> never_ready_{"never_ready"};
  model::InSocket<model::BulkLineDone> no_bulk_copies_{"no_bulk_copies"};

  const Port room_ = sm_.twin.input("request_room_i");
  const Port returns_ = sm_.twin.output("request_returns_o");
  const Port one_address_ = sm_.twin.output("request_one_address_o");
  const Port tag_ = sm_.twin.output("request_tag_o", 40);
  const Port eviction_valid_ = sm_.twin.output("eviction_valid_o");
  const Port eviction_line_ = sm_.twin.output("eviction_line_o", 41);
  const Port eviction_tag_ = sm_.twin.output("eviction_tag_o", 40);
  const Port eviction_data_ = sm_.twin.output("eviction_data_o", 32, 32);
  const Port response_valid_ = sm_.twin.input("response_valid_i");
  const Port response_ready_ = sm_.twin.output("response_ready_o");
  const Port response_tag_ = sm_.twin.input("response_tag_i", 40);
  const Port response_data_ = sm_.twin.input("response_data_i", 32, 32);

  model::Pool<Request> under_way_;
  std::deque<Request*> answered_;
  unsigned outstanding_ = 0;
  bool has_new_room_ = false;
  std::unordered_map<uint64_t, LineData> local_lines_;  ///< Of the launch; zeros until they are written.
  std::map<uint64_t, unsigned> ordered_lines_;          ///< With the number of requests that have yet to take effect.
  std::map<std::array<uint64_t, 3>, isa::Instruction> operations_;  ///< For L2, by opcode, mode and type.
};

}  // namespace heddle::testbench::sm
