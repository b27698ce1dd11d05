// The data cache, and the SM's port to memory. Model twin: heddle::model::L1Cache. A request is on the port in the cycle after
// its look-up. A load that does not hit keeps a place until its data goes to the registers: with a response, or after that
// in the order in which loads joined its fill. One of those goes every other cycle. With no Lines, there are only the places.
(* keep_hierarchy *)
module heddle_l1 #(
  parameter int unsigned Warps   = 24,
  parameter int unsigned Entries = 6,
  parameter int unsigned Lines   = 128,
  parameter int unsigned Ways    = 4,    // A power of two, like the number of sets.
  parameter int unsigned Misses  = 128
) (
  input  logic                    clk_i,
  input  logic                    rst_ni,
  input  logic                    flush_i,
  input  logic                    invalidates_i,

  input  logic                    valid_i,
  output logic                    ready_o,
  input  heddle_sm_pkg::request_t request_i,
  input  logic                    cached_i,
  input  logic                    closes_i,    // It is its instruction's last.
  input  heddle_sm_pkg::gather_t  gather_i,
  input  logic [4095:0]           data_i,
  input  logic [1:0]              word_i,      // Of that, for a local store.

  // Of the last cycle's look-up.
  output logic                    looked_up_o,
  output logic                    cached_o,
  output logic                    hit_o,
  output logic                    found_o,     // Its line was there, or for a load on its way.
  output logic [1:0]              parts_o,     // The responses that it waits for.
  output logic                    has_entry_o,
  input  heddle_sm_pkg::gather_t  looked_up_i, // What `gather_i` was.
  output logic [1023:0]           line_o,
  output logic                    waits_o,     // A cycle later still: its instruction lacks some.

  input  logic                    room_i,      // On the link.
  output logic                    request_valid_o,
  output heddle_sm_pkg::request_t request_o,
  output heddle_sm_pkg::tag_t     request_tag_o,
  output logic [4095:0]           request_data_o,
  output logic                    eviction_valid_o,
  output logic [40:0]             eviction_line_o,
  output heddle_sm_pkg::tag_t     eviction_tag_o,
  input  logic                    response_valid_i,
  output logic                    response_ready_o,
  input  heddle_sm_pkg::tag_t     response_tag_i,
  input  logic [1023:0]           response_data_i,

  // A cycle after a response is taken, or a load that joined it has its turn.
  input  logic                    results_room_i,
  output logic                    answered_o,
  output logic                    answered_load_o,
  output logic [5:0]              answered_warp_o,
  output logic [15:0]             completed_o,  // The entry of that warp, if it was the last.
  output logic                    returned_o,
  output heddle_sm_pkg::gather_t  gather_o,
  output logic [1023:0]           returned_line_o,
  output logic                    idle_o
);
  // A place is counted as free two cycles before it has been read for the last time.
  localparam int unsigned Places = Misses + 2;
  localparam int unsigned PlaceBits = heddle_pkg::index_bits(Places);
  localparam int unsigned SlotBits = heddle_pkg::index_bits(Lines);
  localparam int unsigned GatherBits = heddle_sm_pkg::GatherBits;

  // ---- Look-ups.

  heddle_sm_pkg::destination_t destination;
  logic [PlaceBits-1:0] place, place_q, freed_place, tail, answering_q, following;
  logic [PlaceBits:0] fresh_q, used_q;
  logic [SlotBits-1:0] slot, slot_q;
  logic [3:0] entry;
  logic accepts, hit, joins, joins_q, stays, is_there, evicts, keeps_place, keeps_place_q, closes_q, none_freed, frees, unused_full, unused_bits;

  assign ready_o = room_i && used_q < (PlaceBits + 1)'(Misses);
  assign accepts = valid_i && ready_o;
  assign keeps_place = accepts && request_i.returns && !hit;
  assign place = none_freed ? PlaceBits'(fresh_q) : freed_place;
  assign destination = looked_up_i.destination;
  assign has_entry_o = destination.entries != '0;
  assign parts_o = 2'(request_valid_o || looked_up_o && joins_q) + 2'(eviction_valid_o);
  assign request_tag_o = {destination.warp, has_entry_o, entry, request_o.returns, 13'(place_q), cached_o, 14'(slot_q)};
  assign eviction_tag_o = {destination.warp, has_entry_o, entry, 29'b0};
  assign unused_bits = ^{destination, gather_i, response_tag_i, fresh_q};

  heddle_encoder #(.Count(16)) u_entry (.one_hot_i(destination.entries), .index_o(entry));
  heddle_fifo #(.Width(PlaceBits), .Depth(Places)) u_free (
    .clk_i, .rst_ni, .push_i(frees), .data_i(answering_q), .full_o(unused_full), .pop_i(keeps_place && !none_freed), .data_o(freed_place),
    .empty_o(none_freed)
  );

  always_ff @(posedge clk_i) begin
    {looked_up_o, keeps_place_q, eviction_valid_o} <= {accepts, keeps_place, accepts && evicts};
    request_valid_o <= accepts && !hit && !joins && !stays;
    if (accepts) {request_o, cached_o, hit_o, joins_q, closes_q, place_q, slot_q} <= {request_i, cached_i, hit, joins, closes_i, place, slot};
    found_o <= hit || joins || stays && is_there;
    if (valid_i && request_i.kind != heddle_sm_pkg::Read) request_data_o <= {data_i[4095:1024], data_i[1024*word_i+:1024]};
    if (keeps_place && none_freed) fresh_q <= fresh_q + 1'b1;
    if (!rst_ni) {looked_up_o, keeps_place_q, eviction_valid_o, request_valid_o, fresh_q} <= '0;
  end

  // An atomic's results come side by side, by lane.
  logic [GatherBits-1:0] gathers_q[Places], kept;

  always_comb begin
    kept = looked_up_i;
    if (keeps_place_q && request_o.kind == heddle_sm_pkg::Atomic) for (int lane = 0; lane < 32; lane++) kept[7*lane+:7] = 7'(lane) << looked_up_i.size;
  end

  always_ff @(posedge clk_i) if (keeps_place_q) gathers_q[place_q] <= kept;

  // ---- Responses.

  heddle_sm_pkg::tag_t tag_q;
  heddle_sm_pkg::destination_t joiner;
  logic [Places-1:0] is_followed_q;
  logic [9:0] answer_key;
  logic [3:0] joiner_entry;
  logic second_q, is_joiner_q, follows, arrives, completes;

  assign follows = second_q && tag_q.returns && is_followed_q[answering_q];
  assign response_ready_o = !answered_o && !follows && results_room_i;
  assign arrives = response_valid_i && response_ready_o;
  assign frees = second_q && tag_q.returns && (results_room_i || !follows);
  assign returned_o = answered_o && tag_q.returns;
  assign gather_o = gathers_q[answering_q];
  assign joiner = gather_o.destination;
  assign answer_key = is_joiner_q ? {joiner.warp, joiner_entry} : {tag_q.warp, tag_q.entry};
  assign {answered_warp_o, answered_load_o} = {answer_key[9:4], is_joiner_q ? joiner.entries != '0 : tag_q.has_entry};
  assign completed_o = 16'(completes) << answer_key[3:0];
  assign idle_o = used_q == '0 && !looked_up_o && !answered_o && !second_q;

  heddle_encoder #(.Count(16)) u_joiner_entry (.one_hot_i(joiner.entries), .index_o(joiner_entry));
  heddle_part_counts #(.Warps(Warps), .Entries(Entries)) u_parts (
    .clk_i, .rst_ni, .looked_up_i(looked_up_o && has_entry_o), .key_i({destination.warp, entry}), .parts_i(parts_o), .closes_i(closes_q),
    .waits_o, .answered_i(answered_o && answered_load_o), .answer_key_i(answer_key), .completes_o(completes)
  );

  always_ff @(posedge clk_i) begin
    answered_o <= arrives || follows && results_room_i;
    second_q <= answered_o || follows && !results_room_i;
    if (arrives) begin
      {tag_q, answering_q, is_joiner_q} <= {response_tag_i, PlaceBits'(response_tag_i.place), 1'b0};
      returned_line_o <= response_data_i;
    end
    if (follows && results_room_i) {answering_q, is_joiner_q} <= {following, 1'b1};
    used_q <= used_q + (PlaceBits + 1)'(keeps_place) - (PlaceBits + 1)'(arrives && response_tag_i.returns || follows && results_room_i);
    if (!rst_ni) {answered_o, second_q, used_q} <= '0;
  end

  if (Lines == 0) begin : gen_no_cache
    logic unused_cache;
    assign {hit, joins, stays, is_there, evicts, slot, tail, following, is_followed_q, eviction_line_o} = '0;
    assign line_o = '0;
    assign unused_cache = ^{flush_i, invalidates_i, tail, tag_q, joiner};
  end else begin : gen_cache
    logic [PlaceBits-1:0] followers_q[Places];
    logic unused_tag;

    heddle_l1_lines #(.Lines(Lines), .Ways(Ways), .PlaceBits(PlaceBits)) u_lines (
      .clk_i, .rst_ni, .flush_i, .invalidates_i, .valid_i(accepts), .kind_i(request_i.kind), .line_i(request_i.line), .cached_i,
      .is_whole_i(gather_i.lanes == '1 && gather_i.size == 3'd2), .place_i(place), .hit_o(hit), .joins_o(joins), .stays_o(stays),
      .is_there_o(is_there), .evicts_o(evicts), .slot_o(slot), .lanes_i(looked_up_i.lanes), .offsets_i(looked_up_i.offsets), .size_i(looked_up_i.size),
      .stored_i(request_data_o[1023:0]), .line_o, .victim_o(eviction_line_o), .tail_o(tail), .arrives_i(arrives && response_tag_i.fills),
      .arrival_slot_i(SlotBits'(response_tag_i.line)), .arrival_place_i(PlaceBits'(response_tag_i.place)), .arrived_i(returned_line_o)
    );

    assign {following, unused_tag} = {followers_q[answering_q], ^{tag_q, joiner}};
    always_ff @(posedge clk_i) if (looked_up_o && joins_q) followers_q[tail] <= place_q;

    always_ff @(posedge clk_i) begin
      if (keeps_place_q) is_followed_q[place_q] <= 1'b0;
      if (looked_up_o && joins_q) is_followed_q[tail] <= 1'b1;
    end
  end

`ifndef SYNTHESIS
  OnlyLoadsUnderWayReturn: assert property (@(posedge clk_i) disable iff (!rst_ni) arrives && response_tag_i.returns |-> used_q != '0)
    else $error("data came that no load waited for");
`endif
endmodule
