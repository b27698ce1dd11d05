// Joins the SM's requests, which have virtual addresses and data, to the crossbar's packets, which have neither.
#pragma once

#include <array>
#include <deque>
#include <functional>
#include <map>

#include "testbench/sm/residents.h"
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

  MemoryPort(const sc_core::sc_module_name& name, Residents& sm, Observer observer);

  [[nodiscard]] model::L1Unit& link() { return link_; }
  void start_launch() { starts_.send({0, sm_.run->known_pages}); }
  void reset();
  void step();
  /// Whether this step has given the RTL anything.
  [[nodiscard]] bool drives() const { return taken_.any() || response_valid_.any() || acknowledged_.any(); }

 private:
  struct Request : model::MemoryOp {
    uint64_t line = 0;
    uint64_t tag = 0;
    model::SectorMask sectors = 0;
    bool returns = false;
    bool ordered = false;
    LineData data{};
  };
  /// Where the bytes of a line are: null for those of no allocation.
  struct Cells {
    std::array<std::byte*, model::kLineBytes> host{};
    uint64_t physical = 0;
  };

  [[nodiscard]] Cells locate(uint64_t line, bool local);
  [[nodiscard]] bool touches(const Request& request, unsigned byte) const;
  [[nodiscard]] std::unique_ptr<model::StrongAccess> lanes_for(const Request& request, const Cells& cells);
  /// Returns whether the link took it.
  bool send();
  void receive_done(model::LineDone& done);

  Residents& sm_;
  Observer observer_;
  Config link_config_;
  model::L1Cache link_;
  model::OutSocket<model::L1Start> starts_{"starts"};
  model::OutSocket<model::L1Invalidation> invalidations_{"invalidations"};
  model::OutSocket<model::LineRequest> requests_{"requests"};
  model::InSocket<model::LineDone> done_{"done"};
  model::InSocket<model::L1Ready> ready_{"ready"};
  model::InSocket<model::BulkLineDone> no_bulk_copies_{"no_bulk_copies"};
  void receive_ready(model::L1Ready& /*ready*/) { refused_ = false; }

  const Port valid_ = sm_.twin.output("request_valid_o");
  const Port taken_ = sm_.twin.input("request_ready_i");
  const Port kind_ = sm_.twin.output("request_kind_o", 2);
  const Port line_ = sm_.twin.output("request_line_o", 41);
  const Port sectors_ = sm_.twin.output("request_sectors_o", 4);
  const Port ordered_ = sm_.twin.output("request_ordered_o");
  const Port returns_ = sm_.twin.output("request_returns_o");
  const Port atomic_op_ = sm_.twin.output("request_atomic_op_o", 4);
  const Port atomic_type_ = sm_.twin.output("request_atomic_type_o", 5);
  const Port size_ = sm_.twin.output("request_size_o", 3);
  const Port tag_ = sm_.twin.output("request_tag_o", 16);
  const Port bytes_ = sm_.twin.output("request_bytes_o", 1, model::kLineBytes);
  const Port data_ = sm_.twin.output("request_data_o", 8, 2 * model::kLineBytes);
  const Port response_valid_ = sm_.twin.input("response_valid_i");
  const Port response_tag_ = sm_.twin.input("response_tag_i", 16);
  const Port response_data_ = sm_.twin.input("response_data_i", 32, 32);
  const Port acknowledged_ = sm_.twin.input("acknowledged_i", 8);

  model::Pool<Request> under_way_;
  std::deque<Request*> answered_;
  unsigned acknowledgements_ = 0;
  bool refused_ = false;
  std::map<uint64_t, unsigned> ordered_lines_;  ///< With the number of requests that have yet to take effect.
  std::map<std::array<uint64_t, 3>, isa::Instruction> operations_;  ///< For L2, by opcode, mode and type.
};

}  // namespace heddle::testbench::sm
