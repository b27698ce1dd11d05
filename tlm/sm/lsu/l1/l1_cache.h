// An SM's L1 data cache, with its TLBs and its write buffer.
#pragma once

#include "tlm/core/cache.h"
#include "tlm/core/hot_vector.h"
#include "tlm/core/miss_table.h"
#include "tlm/core/ring.h"
#include "tlm/sm/lsu/l1/l1_unit.h"
#include "tlm/sm/lsu/l1/tlb.h"
#include "tlm/sm/lsu/l1/write_buffer.h"

namespace heddle::model {

/// Timing contract. It takes a transaction unless the link has no credit or sm.l1.outstanding_misses reads are in
/// flight, not counting those `into_shared`. A hit is done at sm.l1.latency, less the time in the load/store queue;
/// anything else fill_cycles() after the response. Loads of sectors that are on their way wait for those, and send
/// nothing, unless the line has been evicted since. A plain store of less than a line goes through the write buffer,
/// which it leaves when it is due, to make room, or ahead of a load or an atomic to its line. It is done when it is
/// acknowledged or a later one joins it. Packets leave in order, each once it has been translated. A bulk
/// copy's line needs only a credit, and touches neither the tags nor the write buffer.
///
/// In a staged SM it keeps the data, and takes its sets from virtual addresses. It takes a response, a cycle after its
/// arrival, or a load that waited for the last, every kResponseCycles; such loads count as reads in flight. A write or
/// an atomic ends its line's fill, and a later load fetches the line anew. A local store stays only if it or L1 has the
/// whole line.
class L1Cache : public L1Unit {
 public:
  static constexpr unsigned kResponseCycles = 2;
  /// A staged SM numbers a line of local memory {1, zeros, warp, word}.
  static constexpr unsigned kLocalBit = 40, kLocalWordBits = 22;

  L1Cache(const sc_core::sc_module_name& name, const Site& site);

  void tick(Cycle now) override;
  void reset() override;
  [[nodiscard]] bool serves_async_units() const override { return true; }

  // For a cache outside it, whose link it is.
  [[nodiscard]] bool has_credit(Cycle now);
  /// Sends a request on, whatever the credits.
  void pass_on(LineRequest& request);

 private:
  struct Waiter {
    MemoryOp* op = nullptr;
    SectorMask sectors = 0;
  };
  /// What a packet's tag stands for.
  struct Outstanding {
    MemoryOp* op = nullptr;  ///< None for a fill that only waiters want.
    Counters* counters = nullptr;
    bool fills = false;
    bool into_shared = false;
    uint32_t bulk_copy = 0;  ///< In place of `op`.
  };
  /// Of a staged SM: the packets that one tag has sent for its line.
  struct Fill {
    uint64_t key = 0;  ///< In `misses_`.
    uint64_t number = 0;
  };

  void receive_start(L1Start& start);
  void receive_invalidation(L1Invalidation& invalidation);
  void receive_request(LineRequest& request);
  void receive_bulk(BulkLine& line);
  void receive_response(Packet& packet);
  void receive_credit(LinkCredit& credit);
  [[nodiscard]] bool has_room(Cycle now);
  void find_next_cycle();
  void take_response(Cycle now);
  void load(LineRequest& request);
  /// What its set is taken from.
  [[nodiscard]] uint64_t number_of(const LineRequest& request);
  /// No later load gets what L1 has of the line, or is fetching.
  void drop(const LineRequest& request);
  /// Returns whether it stays in L1.
  [[nodiscard]] bool store_whole_lines(LineRequest& request);
  void evict(const Tag& victim, LineRequest& cause);
  void store(LineRequest& request);
  void buffer(Packet packet, const LineRequest& request);
  void drain_writes(Cycle now);
  /// The buffered one to the request's line, if any.
  void push_out_write(const LineRequest& request);
  void send_write(WriteBuffer::Entry write, Cycle now);
  /// Null if the line bypasses L1.
  Tag* tag_for(LineRequest& request);
  /// Its `op`, if any, will hear of the response.
  Packet packet_for(LineRequest& request, MemoryOp* op, bool fills = false);
  /// Nothing leaves until that is done.
  void translate(LineRequest& request);
  void send(Packet packet, Cycle now);

  const Config& config_;
  uint16_t sm_;
  unsigned hit_latency_;
  unsigned fill_cycles_;
  bool staged_;
  bool present_ = false;
  bool refused_ = false;
  int credits_ = 0;  ///< A long packet may overdraw them.
  unsigned reads_in_flight_ = 0;
  Cycle present_cycle_ = 0;  ///< The last in which it acted.
  Cycle link_free_at_ = 0;   ///< When all that has been sent will have left, at a flit a cycle.
  DelayLine<Packet> responses_;
  Ring<unsigned> lent_credits_;  ///< For each packet that has yet to leave its port.
  DelayLine<unsigned> returned_credits_;
  HotVector<Outstanding> outstanding_;
  HotVector<uint32_t> free_tags_;
  Cache tags_;
  Tlb tlb_;
  MissTable<Waiter> misses_;  ///< Only the lines for which a load waits on another's packet.
  WriteBuffer writes_;

  // Of a staged SM.
  PortLog* log_;
  Cycle port_free_at_ = 0;
  Ring<MemoryOp*> joined_;  ///< Loads whose line has come.
  Ring<Cycle> invalidations_due_;
  std::vector<Fill> fills_;          ///< By a packet's tag.
  LineMap<uint64_t> present_fills_;  ///< The key of each line's latest.
  uint64_t next_key_ = 0;
  isa::Region region_;  ///< Of the last line that was looked up.
};

}  // namespace heddle::model
