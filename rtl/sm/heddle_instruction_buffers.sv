// The instructions of one scheduler's warps, from the cache until they issue.
//
// The scheduler wants a warp's next offer in the cycle of its issue, which is too late for a RAM. So each warp has its next
// bundle in a window of registers, which is filled again in the cycle after it is offered. If the window is empty, or
// comes after a branch, the offer is a placeholder. A restart fills the window, and the scheduler's next cycle goes to
// exchanging the placeholder for that.
module heddle_instruction_buffers #(
  parameter  int unsigned Slots      = 24,
  parameter  int unsigned Width      = 1,   // Of an issue.
  parameter  int unsigned Interval   = 4,   // Between two.
  localparam int unsigned PcBits     = heddle_sm_pkg::PcBits,
  localparam int unsigned SlotBits   = heddle_pkg::index_bits(Slots),
  localparam int unsigned BundleBits = heddle_sm_pkg::bundle_bits(Width)
) (
  input  logic                    clk_i,
  input  logic                    rst_ni,

  input  logic [SlotBits-1:0]     restart_slot_i,
  input  logic                    path_valid_i,
  input  logic [PcBits-1:0]       path_pc_i,
  input  logic [PcBits-1:0]       path_join_i,
  input  logic [31:0]             path_lanes_i,
  input  logic                    fetch_valid_i,
  input  logic                    fetch_exits_i,
  output logic                    fetched_o,
  output logic                    pause_o,

  output logic                    read_o,
  output logic                    demands_o,
  output logic [PcBits-1:0]       pc_o,
  input  logic                    hit_i,
  input  logic [BundleBits-1:0]   bundle_i,

  input  logic [1:0]              count_i,   // Like the next, from the scheduler.
  input  logic [SlotBits-1:0]     slot_i,
  output logic [1:0]              issues_o,  // Not counting a placeholder.
  output logic [1:0]              next_count_o,
  output logic                    next_stands_o,
  output logic [Width*4-1:0]      next_resources_o,
  output logic [Width*16-1:0]     next_intervals_o,
  output logic [35:0]             next_writes_o,
  output logic [Width*90-1:0]     next_reads_o,

  output logic                    issued_valid_o,     // All of these come a cycle after the issue,
  output logic                    issued_pair_o,
  output logic                    issued_queues_o,
  output logic                    issued_sleeps_o,
  output logic                    issued_restarts_o,
  output logic [SlotBits-1:0]     issued_slot_o,
  output logic [31:0]             issued_lanes_o,
  output heddle_sm_pkg::decoded_t issued_o,
  output logic                    issued_second_o     // and the last three again for a pair's second, a cycle later.
);
  localparam int unsigned OfferBits = heddle_sm_pkg::OfferBits;
  localparam int unsigned DecodedBits = heddle_sm_pkg::DecodedBits;
  localparam int unsigned Shift = $clog2(Width);
  localparam int unsigned HeadBits = 2 + Shift;

  typedef struct packed {
    logic                       present, pair, has_second, second_present;
    logic [Width*OfferBits-1:0] offers;
  } window_t;
  localparam int unsigned WindowBits = 4 + Width * OfferBits;

  (* ram_style = "registers" *) logic [WindowBits-1:0] windows_q[Slots];
  (* ram_style = "registers" *) logic [PcBits-1:0] next_pcs_q[Slots];  // Of the bundle after the window's.
  (* ram_style = "registers" *) logic [HeadBits-1:0] heads_q[Slots];   // The low bits of the offer's address.
  logic [PcBits+31:0] paths_q[Slots];
  logic [Width*DecodedBits-1:0] decoded_q[4*Slots];

  // Of each warp's offer. They change in the cycle after its issue, and it cannot issue again in that one.
  logic [Slots-1:0] ends_q, sleeps_q, has_second_q;
  logic exchanges_q, exits_q, acted_q, refills_q, next_ends_q, next_sleeps_q, next_has_second_q;
  logic [SlotBits-1:0] acted_slot_q;
  logic [HeadBits-1:0] head_q;
  logic [PcBits-1:0] refill_pc_q;

  // ---- The offer that follows an issue or an exchange.

  window_t window, next;
  heddle_sm_pkg::offer_t first, second;
  logic [Width*OfferBits-1:0] offers;
  logic takes_second, present, unused_offers;

  always_comb begin
    window = 'x;
    if (count_i != '0) window = windows_q[slot_i];
  end

  if (Width == 1) begin : gen_alone
    assign {takes_second, next} = {1'b0, window};
  end else begin : gen_seconds
    logic [OfferBits:0] seconds_q[Slots], offered_q;  // {it is present, the second of the offer's bundle}

    assign takes_second = has_second_q[slot_i] && !count_i[1] && !exchanges_q;
    assign next = takes_second ? {seconds_q[slot_i][OfferBits], 3'b0, {2{seconds_q[slot_i][OfferBits-1:0]}}} : window;

    always_ff @(posedge clk_i) begin
      if (count_i != '0) offered_q <= {window.second_present, OfferBits'(window.offers >> OfferBits)};
      if (refills_q) seconds_q[acted_slot_q] <= offered_q;
    end
  end

  assign offers = next.offers;
  assign {first, second} = {offers[OfferBits-1:0], offers[(Width-1)*OfferBits+:OfferBits]};
  assign present = exchanges_q ? !exits_q : next.present && !ends_q[slot_i];
  assign issues_o = exchanges_q ? '0 : count_i;
  assign next_count_o = exchanges_q && exits_q ? 2'd0 : present && next.pair ? 2'd2 : 2'd1;
  assign next_stands_o = present && !exchanges_q && !sleeps_q[slot_i];
  assign next_resources_o = present ? (4 * Width)'({second.resource, first.resource}) : {Width{heddle_scheduler_pkg::ResourcePlaceholder}};
  assign next_intervals_o = (16 * Width)'({16'(second.interval), 16'(first.interval)});
  assign next_writes_o = !present ? '0 : next.pair ? {18'(second.writes), 18'(first.writes)} : first.writes;
  assign next_reads_o = present ? (90 * Width)'({second.reads, first.reads}) : '0;
  assign unused_offers = ^{second, next, has_second_q};

  // ---- The cache's port. A restart does not get it after an issue, nor when its exchange would take the place of one.

  logic [Interval:0] history_q;  // Bit n: there was an issue n + 1 cycles ago.
  logic [SlotBits-1:0] filling;
  logic [PcBits-1:0] join_at, bundle_pc;
  logic [Width*OfferBits-1:0] read_offers;
  logic may_fetch, is_odd, second_present, unused_history;

  assign may_fetch = fetch_valid_i && !history_q[0] && !(Interval > 2 && history_q[Interval>2?Interval-2 : 0]);
  assign demands_o = may_fetch && !fetch_exits_i;
  assign fetched_o = may_fetch && (fetch_exits_i || hit_i);
  assign pause_o = fetched_o || (Interval == 1 && fetch_valid_i && history_q[0]);
  assign read_o = refills_q || demands_o;
  assign {filling, pc_o} = refills_q ? {acted_slot_q, refill_pc_q} : {restart_slot_i, path_pc_i};
  assign join_at = PcBits'(paths_q[filling]);
  assign bundle_pc = pc_o >> Shift << Shift;
  assign is_odd = pc_o != bundle_pc;
  assign second_present = Width > 1 && !is_odd && (bundle_pc | 1) != join_at;
  assign read_offers = bundle_i[Width*DecodedBits+:Width*OfferBits];
  assign unused_history = ^history_q;

  always_ff @(posedge clk_i) if (read_o) decoded_q[{filling, pc_o[Shift+:2]}] <= bundle_i[Width*DecodedBits-1:0];
  always_ff @(posedge clk_i) if (path_valid_i) paths_q[restart_slot_i] <= {path_lanes_i, path_join_i};

  always_ff @(posedge clk_i) begin
    if (read_o) begin
      windows_q[filling] <= {hit_i && pc_o != join_at, bundle_i[BundleBits-1] && second_present, Width > 1 && !is_odd, second_present,
                             is_odd ? read_offers >> OfferBits : read_offers};
      next_pcs_q[filling] <= bundle_pc + PcBits'(Width);
    end
    if (demands_o) heads_q[restart_slot_i] <= HeadBits'(path_pc_i);
    if (history_q[0]) heads_q[acted_slot_q] <= head_q + (issued_pair_o ? HeadBits'(2) : HeadBits'(1));
    if (acted_q) begin
      ends_q[acted_slot_q] <= next_ends_q;
      sleeps_q[acted_slot_q] <= next_sleeps_q;
      has_second_q[acted_slot_q] <= next_has_second_q;
    end

    history_q <= {history_q[Interval-1:0], issues_o != '0};
    {exchanges_q, exits_q} <= {fetched_o, fetch_exits_i};
    {acted_q, refills_q} <= {count_i != '0, count_i != '0 && present && !takes_second};
    {issued_pair_o, issued_second_o} <= {count_i[1], issued_pair_o};
    if (count_i != '0) begin
      {acted_slot_q, head_q, refill_pc_q} <= {slot_i, heads_q[slot_i], next_pcs_q[slot_i]};
      {next_ends_q, next_sleeps_q, next_has_second_q} <= {first.ends, first.sleeps, next.has_second};
      {issued_sleeps_o, issued_restarts_o} <= {!next_stands_o, !present};
    end
    if (!rst_ni) {history_q, exchanges_q, acted_q, refills_q, issued_pair_o, issued_second_o} <= '0;
  end

  // ---- What has issued.

  heddle_sm_pkg::decoded_t even, odd;
  logic [Width*DecodedBits-1:0] issued;

  always_comb begin
    issued = 'x;
    if (history_q[0]) issued = decoded_q[{acted_slot_q, head_q[Shift+:2]}];
  end

  assign {even, odd} = {issued[DecodedBits-1:0], issued[(Width-1)*DecodedBits+:DecodedBits]};
  assign issued_queues_o = head_q[0] ? odd.queues : even.queues || (issued_pair_o && odd.queues);
  assign issued_valid_o = history_q[0];
  assign issued_lanes_o = 32'(paths_q[issued_slot_o] >> PcBits);

  if (Width == 1) begin : gen_one
    logic unused_odd;
    assign {issued_o, issued_slot_o, unused_odd} = {even, acted_slot_q, ^odd};
  end else begin : gen_two
    logic [DecodedBits-1:0] second_q;
    logic [SlotBits-1:0] second_slot_q;

    assign issued_o = issued_second_o ? second_q : head_q[0] ? odd : even;
    assign issued_slot_o = issued_second_o ? second_slot_q : acted_slot_q;
    always_ff @(posedge clk_i) if (issued_pair_o) {second_q, second_slot_q} <= {odd, acted_slot_q};
  end

`ifndef SYNTHESIS
  ExchangesComeAtOnce: assert property (@(posedge clk_i) disable iff (!rst_ni) exchanges_q |-> count_i == 2'd1 && slot_i == restart_slot_i)
    else $error("a restarted warp did not get the scheduler's next cycle");
`endif
endmodule
