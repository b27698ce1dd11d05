// One warp: the instructions that it has on offer, and its scoreboard. That has an entry for each run of registers that
// an issued instruction has yet to write. An offer is compared with them once, as it comes, and then waits only for
// the entries that it met.
module heddle_warp_slot #(
  parameter  int unsigned IssueWidth   = 1,
  parameter  int unsigned Entries      = 6,
  localparam int unsigned RunBits      = heddle_scheduler_pkg::RunBits,
  localparam int unsigned WriteBits    = heddle_scheduler_pkg::WriteBits,
  localparam int unsigned IntervalBits = heddle_scheduler_pkg::IntervalBits,
  localparam int unsigned KeepBits     = heddle_scheduler_pkg::KeepBits,
  localparam int unsigned DelayBits    = heddle_scheduler_pkg::DelayBits,
  localparam int unsigned ResourceBits = heddle_scheduler_pkg::ResourceBits
) (
  input  logic                               clk_i,
  input  logic                               rst_ni,

  input  logic                               admit_i,
  input  logic [ResourceBits-1:0]            first_resource_i,
  input  logic [IntervalBits-1:0]            first_interval_i,
  input  logic [KeepBits-1:0]                first_keep_i,
  input  logic [WriteBits-1:0]               first_writes_i,
  input  logic [3:0]                         first_results_i,  // See heddle_scheduler_pkg::results.

  // An issue is known late, so it sets only what says whether the next offer is ready.
  input  logic                               issued_i,
  input  logic                               pair_issued_i,  // Means nothing without the above.
  input  logic [1:0]                         next_count_i,
  input  logic [DelayBits-1:0]               next_delay_i,
  input  logic [IssueWidth*ResourceBits-1:0] next_resource_i,
  input  logic [3:0]                         next_results_i,
  // The rest comes in the next cycle.
  input  logic [IssueWidth*IntervalBits-1:0] interval_i,
  input  logic [IssueWidth*KeepBits-1:0]     keep_i,
  input  logic [WriteBits-1:0]               writes_i,
  input  logic [IssueWidth*Entries-1:0]      meets_i,
  input  logic [Entries*RunBits-1:0]         runs_i,

  input  logic                               wake_i,
  input  logic [Entries-1:0]                 write_back_i,

  output logic                               fresh_o,  // That cycle. Then ready_o does not count its operands.
  output logic [IssueWidth-1:0]              ready_o,
  output logic [Entries-1:0]                 pending_o,
  output logic [IssueWidth*ResourceBits-1:0] resource_o,
  output logic [IssueWidth*IntervalBits-1:0] interval_o,
  output logic [IssueWidth*KeepBits-1:0]     keep_o,
  output logic [WriteBits-1:0]               writes_o,
  output logic [2*Entries-1:0]               places_o,  // For each of the writes, the entry that it would take.
  output logic [Entries*RunBits-1:0]         runs_o,
  output logic                               retired_o,
  output logic                               counting_o,
  output logic [1:0]                         breaches_o  // {it issues though it is not ready, it gets a result that it lacks}
);
  logic [IssueWidth*Entries-1:0] meets_d, meets_q;
  logic [DelayBits-1:0] delay_q;  // At 1 the offer stands; at 0 it waits for wake_i.
  logic [1:0] count_q, needs_q, writes_q;

  // What readiness takes from the scoreboard is worked out a cycle ahead, as the choice of a warp waits for it.
  logic [IssueWidth-1:0] clear_q;
  logic one_free_q, two_free_q;

  // The first write takes the lowest free entry, and the second the highest.
  logic [Entries-1:0] free, lowest, highest, taken, staying;
  logic takes_both, seeks_low, seeks_high;

  assign free = ~pending_o;
  always_comb begin
    seeks_low = writes_q[0];
    seeks_high = writes_q[1] && (two_free_q || !writes_q[0]);
    for (int e = 0; e < Entries; e++) begin
      {lowest[e], seeks_low} = {seeks_low && free[e], seeks_low && pending_o[e]};
      {highest[Entries-1-e], seeks_high} = {seeks_high && free[Entries-1-e], seeks_high && pending_o[Entries-1-e]};
    end
  end
  assign places_o = {highest, lowest};
  assign takes_both = !count_q[1] || pair_issued_i;
  assign taken = lowest | (takes_both ? highest : '0);
  assign staying = pending_o & ~write_back_i;
  assign meets_d = fresh_o ? meets_i : meets_q;

  // Bit n of these says that there are more than n.
  logic [3:0] frees, after_first;
  logic [1:0] unused_after, after_issue, returns, left;

  always_comb begin
    {frees, returns} = '0;
    for (int e = 0; e < Entries; e++) begin
      frees = frees | {frees[2:0], 1'b1} & {4{free[e]}};
    end
    if (write_back_i != '0) for (int e = 0; e < Entries; e++) returns = returns | {returns[0], 1'b1} & {2{write_back_i[e]}};
  end
  assign after_first = writes_q[0] ? frees >> 1 : frees;
  assign {unused_after, after_issue} = writes_q[1] && takes_both ? after_first >> 1 : after_first;
  assign left = issued_i ? after_issue : frees[1:0];

  always_ff @(posedge clk_i) begin
    {two_free_q, one_free_q} <= left | returns | {left[0] && returns[0], 1'b0};
    meets_q <= meets_d;
  end

  for (genvar k = 0; k < IssueWidth; k++) begin : gen_instruction
    always_ff @(posedge clk_i) clear_q[k] <= issued_i || (meets_d[Entries*k+:Entries] & staying) == '0;
  end

  logic stands, room_for_first;

  assign stands = delay_q == DelayBits'(1);
  assign counting_o = delay_q > DelayBits'(1);
  assign room_for_first = (needs_q & ~{two_free_q, one_free_q}) == '0;
  assign retired_o = stands && count_q == 2'd0 && pending_o == '0;
  assign ready_o[0] = stands && count_q != 2'd0 && clear_q[0] && room_for_first;
  if (IssueWidth > 1) begin : gen_second
    assign ready_o[1] = count_q[1] && clear_q[1] && (!writes_q[1] || (writes_q[0] ? two_free_q : one_free_q));
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      pending_o <= '0;
      delay_q <= '0;
    end else begin
      pending_o <= (pending_o | (issued_i ? taken : '0)) & ~write_back_i;
      if (issued_i) delay_q <= next_delay_i;
      else if (wake_i) delay_q <= DelayBits'(1);
      else if (counting_o || retired_o) delay_q <= delay_q - 1'b1;
    end

    fresh_o <= rst_ni && issued_i;
    if (issued_i) begin
      {count_q, resource_o, needs_q, writes_q} <= {next_count_i, next_resource_i, next_results_i};
    end else if (admit_i) begin
      {count_q, resource_o[ResourceBits-1:0], needs_q, writes_q} <= {2'd1, first_resource_i, first_results_i};
    end

    if (fresh_o) {interval_o, keep_o} <= {interval_i, keep_i};
    if (admit_i) {interval_o[IntervalBits-1:0], keep_o[KeepBits-1:0]} <= {first_interval_i, first_keep_i};
  end

  assign breaches_o = {issued_i && !ready_o[0], (write_back_i & free & ~(issued_i ? taken : '0)) != '0};

  heddle_warp_operands #(.Entries(Entries)) u_operands (
    .clk_i, .admit_i, .first_writes_i, .fresh_i(fresh_o), .writes_i, .runs_i, .writes_o, .runs_o
  );
endmodule
