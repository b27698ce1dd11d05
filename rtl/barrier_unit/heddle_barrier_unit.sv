// The named barriers of an SM's resident blocks. Model twin: heddle::model::BarrierUnit.
//
// A request is taken when valid and ready are both high. After an arrival, ready is low for ArrivalCycles - 1 cycles.
// A request taken in cycle t that releases a warp, or leaves all of a block's warps waiting, responds in cycle
// t + Latency - 1, so that the warps can issue in the next.
module heddle_barrier_unit #(
  parameter  int unsigned Blocks        = 8,
  parameter  int unsigned BlockWarps    = 32,
  parameter  int unsigned ArrivalCycles = 1,
  parameter  int unsigned Latency       = 20,  // At least 3; from 5 on, each stage has a cycle to itself.
  localparam int unsigned BlockBits     = heddle_pkg::index_bits(Blocks),
  localparam int unsigned WarpBits      = heddle_pkg::value_bits(BlockWarps)
) (
  input  logic                  clk_i,
  input  logic                  rst_ni,

  input  logic                  request_valid_i,
  output logic                  request_ready_o,
  input  logic [1:0]            request_kind_i,      // 0: a block starts. 1: a warp arrives. 2: a warp exits.
  input  logic [BlockBits-1:0]  request_block_i,
  input  logic [WarpBits-1:0]   request_warp_i,      // Within the block; at its start, the number of warps.
  input  logic [3:0]            request_barrier_i,
  input  logic [7:0]            request_expected_i,  // Warps; 0 for all that have not exited.
  input  logic                  request_waits_i,     // Low for bar.arrive, which releases its own warp.
  input  logic [5:0]            request_yes_i,       // Threads that vote each way, for bar.red.
  input  logic [5:0]            request_no_i,

  output logic                  response_valid_o,
  output logic [BlockBits-1:0]  response_block_o,
  output logic [BlockWarps-1:0] response_warps_o,
  output logic [15:0]           response_yes_o,
  output logic [15:0]           response_no_o,
  output logic                  response_deadlock_o,

  output logic                  idle_o
);
  localparam int unsigned Barriers = 16;
  localparam int unsigned CooldownBits = heddle_pkg::index_bits(ArrivalCycles);
  localparam logic [1:0] KindStart = 2'd0, KindArrive = 2'd1, KindExit = 2'd2;

  // ---- Stage 1 takes the request.

  logic taken, start_q, arrive_q, exit_q, waits_q;
  logic [CooldownBits-1:0] cooldown_q;
  logic [BlockBits-1:0] block_q;
  logic [WarpBits-1:0] warp_q;
  logic [3:0] barrier_q;
  logic [7:0] expected_q;
  logic [5:0] yes_q, no_q;

  assign request_ready_o = cooldown_q == '0;
  assign taken = rst_ni && request_valid_i && request_ready_o;

  always_ff @(posedge clk_i) begin
    start_q  <= taken && request_kind_i == KindStart;
    arrive_q <= taken && request_kind_i == KindArrive;
    exit_q   <= taken && request_kind_i == KindExit;
    if (taken) begin
      {block_q, warp_q, barrier_q} <= {request_block_i, request_warp_i, request_barrier_i};
      {expected_q, waits_q, yes_q, no_q} <= {request_expected_i, request_waits_i, request_yes_i, request_no_i};
    end

    if (!rst_ni) cooldown_q <= '0;
    else if (!request_ready_o) cooldown_q <= cooldown_q - 1'b1;
    else if (taken && request_kind_i == KindArrive) cooldown_q <= CooldownBits'(ArrivalCycles - 1);
  end

  // ---- Stage 2 updates the block and its barriers. Its state needs no reset, since a block's start writes all of it.

  (* ram_style = "registers" *) logic [WarpBits-1:0] live_q[2**BlockBits], exited_q[2**BlockBits];

  logic [WarpBits-1:0] live_before, live, exited;
  logic [BlockWarps-1:0] arriving, waiter;
  logic [Barriers-1:0] opens_d, opens_q;
  logic [Barriers*BlockWarps-1:0] waiting_d, waiting_q;
  logic [Barriers*16-1:0] yeses_d, yeses_q, noes_d, noes_q;

  assign live_before = live_q[block_q];
  assign live = start_q ? warp_q : live_before - WarpBits'(exit_q);
  assign exited = start_q ? '0 : exited_q[block_q] + WarpBits'(exit_q);
  assign arriving = BlockWarps'(arrive_q) << warp_q;
  assign waiter = waits_q ? arriving : '0;

  always_ff @(posedge clk_i) begin
    if (start_q || exit_q) {live_q[block_q], exited_q[block_q]} <= {live, exited};
  end

  for (genvar b = 0; b < Barriers; b++) begin : gen_barrier
    heddle_named_barrier #(.Blocks(Blocks), .BlockWarps(BlockWarps)) u_barrier (
      .clk_i, .block_i(block_q), .clear_i(start_q), .exit_i(exit_q), .arrive_i(arrive_q && barrier_q == 4'(b)),
      .waits_i(waits_q), .waiter_i(waiter), .expected_i(expected_q), .yes_i(yes_q), .no_i(no_q),
      .live_i(live), .exited_i(exited), .opens_o(opens_d[b]), .waiting_o(waiting_d[BlockWarps*b+:BlockWarps]),
      .yes_o(yeses_d[16*b+:16]), .no_o(noes_d[16*b+:16])
    );
  end

  // ---- Stage 3 gathers what has opened. An exit may open several barriers at once.

  logic [BlockBits-1:0] gathering_block, judging_block;
  logic [WarpBits-1:0] gathering_live, judging_live;
  logic [BlockWarps-1:0] passing, waits, released_d, released_q, left_d, left_q;
  logic [4*16-1:0] yes_sums_d, yes_sums_q, no_sums_d, no_sums_q;  // Of four barriers each.
  logic gathers, starts, judges;
  logic [2:0] lines_idle;

  localparam int unsigned UpdateBits = BlockBits + WarpBits + 1 + 2 * BlockWarps + Barriers * (1 + BlockWarps + 32);
  logic [UpdateBits-1:0] update;

  always_comb begin
    update = 'x;
    if (start_q || arrive_q || exit_q) update = {block_q, live, start_q, arriving & ~waiter, waiter, opens_d, waiting_d, yeses_d, noes_d};
  end

  heddle_delay_line #(.Width(UpdateBits), .Cycles(Latency > 3 ? 1 : 0)) u_updated (
    .clk_i, .rst_ni, .idle_o(lines_idle[0]), .valid_i(start_q || arrive_q || exit_q), .valid_o(gathers),
    .data_i(update), .data_o({gathering_block, gathering_live, starts, passing, waits, opens_q, waiting_q, yeses_q, noes_q})
  );

  logic [BlockWarps-1:0] block_waiting_q[2**BlockBits];
  logic [BlockWarps-1:0] waited;

  assign waited = block_waiting_q[gathering_block];

  always_comb begin
    released_d = passing;
    {yes_sums_d, no_sums_d} = '0;
    for (int b = 0; b < Barriers; b++) begin
      released_d = released_d | (opens_q[b] ? waiting_q[BlockWarps*b+:BlockWarps] : '0);
      yes_sums_d[16*(b/4)+:16] = yes_sums_d[16*(b/4)+:16] + (opens_q[b] ? yeses_q[16*b+:16] : '0);
      no_sums_d[16*(b/4)+:16] = no_sums_d[16*(b/4)+:16] + (opens_q[b] ? noes_q[16*b+:16] : '0);
    end
  end
  assign left_d = starts ? '0 : (waited | waits) & ~released_d;

  always_ff @(posedge clk_i) begin
    if (gathers) block_waiting_q[gathering_block] <= left_d;
  end

  heddle_delay_line #(.Width(BlockBits + WarpBits + 2 * BlockWarps + 2 * 4 * 16), .Cycles(Latency > 4 ? 1 : 0)) u_gathered (
    .clk_i, .rst_ni, .idle_o(lines_idle[1]), .valid_i(gathers), .valid_o(judges),
    .data_i({gathering_block, gathering_live, released_d, left_d, yes_sums_d, no_sums_d}),
    .data_o({judging_block, judging_live, released_q, left_q, yes_sums_q, no_sums_q})
  );

  // ---- Stage 4 looks for a deadlock. The rest of the latency is the way back to the schedulers.

  function automatic logic [15:0] total(input logic [4*16-1:0] sums);
    total = sums[15:0] + sums[31:16] + sums[47:32] + sums[63:48];
  endfunction

  logic deadlock, responds;
  assign deadlock = judging_live != '0 && WarpBits'($countones(left_q)) == judging_live;

  heddle_delay_line #(.Width(BlockBits + BlockWarps + 2 * 16 + 1), .Cycles(Latency > 4 ? Latency - 4 : 1)) u_responses (
    .clk_i, .rst_ni, .idle_o(lines_idle[2]), .valid_i(judges), .valid_o(responds),
    .data_i({judging_block, released_q, total(yes_sums_q), total(no_sums_q), deadlock}),
    .data_o({response_block_o, response_warps_o, response_yes_o, response_no_o, response_deadlock_o})
  );

  assign response_valid_o = responds && (response_warps_o != '0 || response_deadlock_o);
  assign idle_o = &lines_idle && request_ready_o && !(start_q || arrive_q || exit_q);

`ifndef SYNTHESIS
  RequestHeldUntilTaken : assert property (@(posedge clk_i) disable iff (!rst_ni)
      request_valid_i && !request_ready_o |=> request_valid_i && $stable({request_kind_i, request_block_i, request_warp_i}))
    else $error("a request changed or was withdrawn while it waited");
  WaitingWarpsStayPut : assert property (@(posedge clk_i) disable iff (!rst_ni)
      gathers |-> (waited & (passing | waits)) == '0)
    else $error("a warp arrived while it was waiting at a barrier");
  OnlyLiveWarpsExit : assert property (@(posedge clk_i) disable iff (!rst_ni) exit_q |-> live_before != '0)
    else $error("a block had more exits than warps");
`endif
endmodule
