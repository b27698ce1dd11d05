// Joins the barrier unit to the warps: it queues blocks' starts and warps' arrivals and exits, and turns releases into woken
// warps and the results of bar.red. Whichever path of a warp comes to a barrier arrives for all of it.
(* keep_hierarchy *)
module heddle_warp_barriers #(
  parameter  int unsigned Warps         = 24,
  parameter  int unsigned Schedulers    = 1,
  parameter  int unsigned Blocks        = 8,
  parameter  int unsigned BlockWarps    = 16,
  parameter  int unsigned ArrivalCycles = 4,
  parameter  int unsigned Latency       = 9,
  parameter  int unsigned Slack         = 8,  // As on heddle_result_queue.
  localparam int unsigned ArrivalBits   = heddle_sm_pkg::ArrivalBits
) (
  input  logic                              clk_i,
  input  logic                              rst_ni,
  input  logic [Warps*5-1:0]                warp_blocks_i,
  input  logic [Warps*5-1:0]                warp_indices_i,

  input  logic                              open_valid_i,  // It goes first, and then the lowest scheduler.
  input  logic [4:0]                        open_block_i,
  input  logic [5:0]                        open_warps_i,
  input  logic [Schedulers-1:0]             valid_i,
  output logic [Schedulers-1:0]             ready_o,
  input  logic [Schedulers*ArrivalBits-1:0] arrivals_i,

  output logic [Warps-1:0]                  released_o,
  input  logic                              room_i,
  output logic                              write_valid_o,
  output heddle_sm_pkg::write_t             write_o,
  output logic [10:0]                       count_o,
  output logic                              fault_valid_o,
  output heddle_sm_pkg::fault_t             fault_o
);
  localparam int unsigned WarpBits = heddle_pkg::index_bits(Warps);
  localparam int unsigned BlockBits = heddle_pkg::index_bits(Blocks);
  localparam int unsigned CountBits = heddle_pkg::value_bits(BlockWarps);
  localparam int unsigned RequestBits = 2 + BlockBits + CountBits + 25;
  localparam logic [1:0] KindStart = 2'd0, KindArrive = 2'd1, KindExit = 2'd2;

  // ---- Requests.

  heddle_sm_pkg::arrival_t arrival;
  heddle_sm_pkg::destination_t destination;
  logic [RequestBits-1:0] request;
  logic [1:0] kind;
  logic [BlockBits-1:0] block, released_block;
  logic [CountBits-1:0] index;
  logic [3:0] number;
  logic [7:0] expected;
  logic [5:0] yes_votes, no_votes;
  logic waits, none, unit_ready, has_result, unused_full;

  heddle_lowest_set #(.Count(Schedulers)) u_first (.bits_i(open_valid_i ? '0 : valid_i), .lowest_o(ready_o));

  always_comb begin
    arrival = arrivals_i[0+:ArrivalBits];
    for (int s = 1; s < Schedulers; s++) if (ready_o[s]) arrival = arrivals_i[ArrivalBits*s+:ArrivalBits];
  end

  assign destination = arrival.destination;
  assign has_result = ready_o != '0 && !arrival.exits && destination.entries != '0;

  always_comb begin
    request = {KindStart, BlockBits'(open_block_i), CountBits'(open_warps_i), 25'b0};
    if (ready_o != '0) begin
      request = {arrival.exits ? KindExit : KindArrive, BlockBits'(warp_blocks_i[5*destination.warp+:5]),
                 CountBits'(warp_indices_i[5*destination.warp+:5]), arrival.barrier, arrival.expected, arrival.waits,
                 arrival.counts ? {6'($countones(arrival.lanes & arrival.votes)), 6'($countones(arrival.lanes & ~arrival.votes))} : 12'b0};
    end
  end

  heddle_fifo #(.Width(RequestBits), .Depth(2 * Warps + Blocks)) u_requests (
    .clk_i, .rst_ni, .push_i(open_valid_i || valid_i != '0), .data_i(request), .full_o(unused_full), .pop_i(!none && unit_ready),
    .data_o({kind, block, index, number, expected, waits, yes_votes, no_votes}), .empty_o(none)
  );

  logic [BlockWarps-1:0] released_warps;
  logic [15:0] yes, no;
  logic unit_clock, unit_idle, released, deadlocked, unused_votes;

  heddle_clock_gate u_gate (.clk_i, .enable_i(!none || !unit_idle || !rst_ni), .clk_o(unit_clock));

  heddle_barrier_unit #(.Blocks(Blocks), .BlockWarps(BlockWarps), .ArrivalCycles(ArrivalCycles), .Latency(Latency)) u_unit (
    .clk_i(unit_clock), .rst_ni, .request_valid_i(!none), .request_ready_o(unit_ready), .request_kind_i(kind), .request_block_i(block),
    .request_warp_i(index), .request_barrier_i(number), .request_expected_i(expected), .request_waits_i(waits),
    .request_yes_i(yes_votes), .request_no_i(no_votes), .response_valid_o(released), .response_block_o(released_block),
    .response_warps_o(released_warps), .response_yes_o(yes), .response_no_o(no), .response_deadlock_o(deadlocked), .idle_o(unit_idle)
  );
  assign unused_votes = ^{yes[15:11], open_block_i, open_warps_i};
  assign {fault_valid_o, fault_o} = {released && deadlocked, heddle_sm_pkg::FaultDeadlock, 6'(released_block), 52'b0};

  // ---- Releases. The warps that have a result get it one after another, every other cycle, and go on once it is written.

  logic [Warps-1:0] awaiting_q, freed, due, served_q, next_due;
  logic [31:0] padded_warps;

  assign padded_warps = 32'(released_warps);

  always_comb begin
    freed = '0;
    if (released) begin
      for (int warp = 0; warp < Warps; warp++) freed[warp] = warp_blocks_i[5*warp+:5] == 5'(released_block) && padded_warps[warp_indices_i[5*warp+:5]];
    end
  end

  logic [heddle_sm_pkg::DestinationBits+32:0] results_q[Warps];
  logic [heddle_sm_pkg::DestinationBits-1:0] due_destination;
  logic [WarpBits-1:0] due_warp, written_warp;
  logic [31:0] due_lanes;
  logic wants_all, all_voted_yes, none_due, wrote_q, is_last, is_written, unused_verdicts, unused_writes;

  heddle_fifo #(.Width(Warps + 12), .Depth(Warps)) u_verdicts (
    .clk_i, .rst_ni, .push_i((freed & awaiting_q) != '0), .data_i({freed & awaiting_q, no == '0, yes[10:0]}), .full_o(unused_verdicts),
    .pop_i(write_valid_o && is_last), .data_o({due, all_voted_yes, count_o}), .empty_o(none_due)
  );
  heddle_lowest_set #(.Count(Warps)) u_next (.bits_i(due & ~served_q), .lowest_o(next_due));
  heddle_encoder #(.Count(Warps)) u_due (.one_hot_i(next_due), .index_o(due_warp));
  heddle_delay_line #(.Width(WarpBits), .Cycles(Slack - 1)) u_writing (
    .clk_i, .rst_ni, .valid_i(write_valid_o), .data_i(due_warp), .valid_o(is_written), .data_o(written_warp), .idle_o(unused_writes)
  );

  assign {due_destination, wants_all, due_lanes} = results_q[due_warp];
  assign is_last = (served_q | next_due) == due;
  assign write_valid_o = !none_due && !wrote_q && room_i;
  assign write_o = {due_destination, {64{wants_all ? all_voted_yes : count_o != '0}}, due_lanes};
  assign released_o = freed & ~awaiting_q | (is_written ? Warps'(1) << written_warp : '0);

  always_ff @(posedge clk_i) if (has_result) results_q[WarpBits'(destination.warp)] <= {destination, arrival.wants_all, arrival.lanes};

  always_ff @(posedge clk_i) begin
    awaiting_q <= awaiting_q & ~freed | (has_result ? Warps'(1) << destination.warp : '0);
    wrote_q <= write_valid_o;
    if (write_valid_o) served_q <= is_last ? '0 : served_q | next_due;
    if (!rst_ni) {awaiting_q, served_q} <= '0;
  end
endmodule
