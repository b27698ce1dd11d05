// The instructions of one scheduler's warps, from the decoder until they issue.
//
// The scheduler wants a warp's next offer in the cycle of its issue, which is too late for a RAM. So each warp has that
// offer ready in a window of registers, or two if it depends on whether a pair issues. While the window is empty the
// offer is a placeholder, which the scheduler exchanges for the real one in a cycle without an issue.
module heddle_instruction_buffers #(
  parameter  int unsigned Slots       = 24,
  parameter  int unsigned Width       = 1,   // Of an issue.
  parameter  int unsigned FallCycles  = 12,  // From a branch's issue to that of the next instruction.
  parameter  int unsigned JumpCycles  = 24,  // The same where the warp goes on elsewhere, after a branch or a join.
  localparam int unsigned SlotBits    = heddle_pkg::index_bits(Slots)
) (
  input  logic                    clk_i,
  input  logic                    rst_ni,

  output logic [Slots-1:0]        room_o,
  output logic [Slots-1:0]        hungry_o,
  input  logic                    push_valid_i,
  input  logic [SlotBits-1:0]     push_slot_i,
  input  logic                    push_branches_i,
  input  heddle_sm_pkg::decoded_t push_decoded_i,
  input  heddle_sm_pkg::offer_t   push_offer_i,

  input  logic [Slots-1:0]        admit_i,
  input  logic [Slots-1:0]        exit_i,
  input  logic [Slots-1:0]        resume_i,   // After a barrier or a fence.
  output logic [Slots-1:0]        waiting_o,  // It has no instruction on offer.

  output logic [Slots-1:0]        wake_o,
  input  logic [1:0]              count_i,    // Like the next, from the scheduler.
  input  logic [SlotBits-1:0]     slot_i,
  output logic [1:0]              issues_o,   // Not counting a placeholder.
  output logic [1:0]              next_count_o,
  output logic                    next_stands_o,
  output logic [Width*4-1:0]      next_resources_o,
  output logic [Width*16-1:0]     next_holds_o,
  output logic [35:0]             next_writes_o,
  output logic [Width*90-1:0]     next_reads_o,

  output logic                    issued_valid_o,  // These come a cycle after the issue, and a pair's second after two.
  output logic                    issued_second_o,
  output logic [SlotBits-1:0]     issued_slot_o,
  output heddle_sm_pkg::decoded_t issued_o,
  output logic [15:0]             issued_results_o  // Its {entries, wait_cycles}.
);
  localparam int unsigned OfferBits = heddle_sm_pkg::OfferBits;
  localparam int unsigned Reach = 2 * Width - 1;  // The instructions that a window can hold.
  localparam int unsigned Longest = JumpCycles > FallCycles ? JumpCycles : FallCycles;
  localparam int unsigned WaitBits = heddle_pkg::value_bits(Longest);

  typedef struct packed {
    logic                present, pair, blocks, falls, jumps;
    logic [Width*4-1:0]  resources;
    logic [Width*16-1:0] holds;
    logic [35:0]         writes;
    logic [Width*90-1:0] reads;
  } window_t;
  localparam int unsigned WindowBits = 41 + 110 * Width;

  function automatic logic [Slots-1:0] only(input logic valid, input logic [SlotBits-1:0] slot);
    only = valid ? Slots'(1) << slot : '0;
  endfunction

  // ---- Each warp has 16 places. `base` is that of its window's first instruction.

  logic [heddle_sm_pkg::DecodedBits-1:0] decoded_q[16*Slots];
  logic [OfferBits-1:0] offers_q[16*Slots];
  logic [4*Slots-1:0] tails_q, heads_q, bases_q;
  logic [Slots-1:0] ended_q, enough;
  logic [3:0] tail, head_q;

  assign tail = tails_q[4*push_slot_i+:4];

  always_ff @(posedge clk_i) begin
    if (push_valid_i) begin
      decoded_q[{push_slot_i, tail}] <= push_decoded_i;
      offers_q[{push_slot_i, tail}] <= push_offer_i;
    end
  end
  assign issued_o = decoded_q[{issued_slot_o, head_q}];
  assign issued_results_o = {issued_o.entries, issued_o.wait_cycles};

  for (genvar slot = 0; slot < Slots; slot++) begin : gen_level
    logic [3:0] ahead;

    assign ahead = tails_q[4*slot+:4] - bases_q[4*slot+:4];
    assign room_o[slot] = !ahead[3];
    assign hungry_o[slot] = ahead[3:2] == '0;
    assign enough[slot] = ahead >= 4'(Reach) || (ahead != '0 && ended_q[slot]);
  end

  // ---- What the scheduler did in the last cycle, which takes effect in this one.

  logic [Slots-1:0] just, filled_q, asleep_q, placeholder_q, blocks_q, blocked_q, falls_q, jumps_q, exited_q;
  logic [Slots-1:0] filled, asleep, placeholder, blocks, blocked, falls, jumps;
  logic [SlotBits-1:0] acted_slot_q;
  logic [1:0] step_q;
  logic acted_q, issued_q, pair_q, next_present_q, next_stands_q, next_blocks_q, next_falls_q, next_jumps_q;

  assign just = only(acted_q, acted_slot_q);
  assign filled = filled_q & ~just;
  assign asleep = asleep_q | (next_stands_q ? '0 : just);
  assign placeholder = placeholder_q & ~just | (next_present_q ? '0 : just);
  assign blocks = blocks_q & ~just | (next_blocks_q ? just : '0);
  assign falls = falls_q & ~just | (next_falls_q ? just : '0);
  assign jumps = jumps_q & ~just | (next_jumps_q ? just : '0);
  assign blocked = blocked_q | (issued_q ? just & blocks_q : '0);
  assign waiting_o = asleep | placeholder;

  // ---- One window is filled in a cycle: that of the warp which has just issued, or else the lowest that can be.

  logic [Slots-1:0] lowest, window_falls_q, window_jumps_q;
  logic [SlotBits-1:0] lowest_slot, filling;
  logic [3:0] base, held;
  logic [Reach*OfferBits-1:0] offers;
  logic [Width*WindowBits-1:0] window;
  (* ram_style = "registers" *) logic [Width*WindowBits-1:0] windows_q[Slots];
  logic fills;

  heddle_lowest_set #(.Count(Slots)) u_lowest (.bits_i(enough & ~filled_q), .lowest_o(lowest));
  heddle_encoder #(.Count(Slots)) u_lowest_slot (.one_hot_i(lowest), .index_o(lowest_slot));

  assign filling = acted_q ? acted_slot_q : lowest_slot;
  assign base = bases_q[4*filling+:4] + (acted_q ? 4'(step_q) : 4'd0);
  assign held = tails_q[4*filling+:4] - base;
  assign fills = acted_q ? held >= 4'(Reach) || (held != '0 && ended_q[acted_slot_q]) : lowest != '0;

  for (genvar k = 0; k < Reach; k++) begin : gen_offer
    assign offers[OfferBits*k+:OfferBits] = offers_q[{filling, base + 4'(k)}];
  end

  for (genvar k = 0; k < Width; k++) begin : gen_window
    heddle_offer_builder #(.Width(Width)) u_builder (
      .first_i(offers[OfferBits*k+:OfferBits]), .second_i(offers[OfferBits*(k+Width-1)+:OfferBits]),
      .present_i({held > 4'(k + 1), k == 0 || held > 4'(k)}), .window_o(window[WindowBits*k+:WindowBits])
    );
  end

  window_t first_window, next;
  logic [Width*WindowBits-1:0] chosen;
  logic [Slots-1:0] fill, fall_running, jump_running, too_soon_to_fall, too_soon_to_jump, may_stand;
  logic next_present, unused_window;

  assign first_window = window[WindowBits-1:0];
  assign fill = only(fills, filling);
  assign unused_window = ^first_window;

  // ---- The offers. One that is woken in a cycle can issue in the next.

  heddle_countdowns #(.Count(Slots), .Bits(WaitBits)) u_fall (
    .clk_i, .loads_i(issued_q ? just : '0), .values_i(WaitBits'(FallCycles > 3 ? FallCycles - 3 : 0)), .running_o(fall_running)
  );
  heddle_countdowns #(.Count(Slots), .Bits(WaitBits)) u_jump (
    .clk_i, .loads_i(issued_q ? just : '0), .values_i(WaitBits'(JumpCycles > 3 ? JumpCycles - 3 : 0)), .running_o(jump_running)
  );

  assign too_soon_to_fall = fall_running | (issued_q ? just : '0);
  assign too_soon_to_jump = jump_running | (issued_q ? just : '0);
  assign wake_o = asleep & (placeholder & (filled | fill | exited_q) |
                            ~placeholder & ~blocked & ~(falls & too_soon_to_fall) & ~(jumps & too_soon_to_jump));
  assign may_stand = placeholder & (exited_q | filled & ~blocked & ~(window_falls_q & fall_running) & ~(window_jumps_q & jump_running));

  assign chosen = windows_q[slot_i];
  assign next = count_i[1] ? chosen[WindowBits*(Width-1)+:WindowBits] : chosen[WindowBits-1:0];
  assign next_present = filled[slot_i] && next.present;
  assign issues_o = placeholder[slot_i] ? '0 : count_i;
  assign next_count_o = exited_q[slot_i] ? 2'd0 : next_present && next.pair ? 2'd2 : 2'd1;
  assign next_stands_o = may_stand[slot_i];
  assign next_resources_o = next_present ? next.resources : {Width{heddle_scheduler_pkg::ResourcePlaceholder}};
  assign {next_holds_o, next_writes_o, next_reads_o} = {next.holds, next_present ? {next.writes, next.reads} : '0};

  always_ff @(posedge clk_i) begin
    {acted_q, issued_q, pair_q} <= {count_i != '0, issues_o != '0, count_i[1]};
    {issued_valid_o, issued_second_o} <= {issues_o != '0 || pair_q, pair_q};
    if (issues_o != '0) issued_slot_o <= slot_i;
    if (count_i != '0) begin
      acted_slot_q <= slot_i;
      {next_present_q, next_stands_q} <= {next_present, next_stands_o};
      {next_blocks_q, next_falls_q, next_jumps_q} <= {next.blocks, next.falls, next.jumps};
      step_q <= 2'(count_i[1]) + 2'(next_present);
    end

    if (push_valid_i) tails_q[4*push_slot_i+:4] <= tail + 4'd1;
    head_q <= pair_q ? head_q + 4'd1 : heads_q[4*slot_i+:4];
    if (issued_q) heads_q[4*issued_slot_o+:4] <= head_q + (pair_q ? 4'd2 : 4'd1);
    if (acted_q) bases_q[4*acted_slot_q+:4] <= base;
    if (fills) windows_q[filling] <= window;
    filled_q <= filled | fill;
    window_falls_q <= window_falls_q & ~fill | (first_window.falls ? fill : '0);
    window_jumps_q <= window_jumps_q & ~fill | (first_window.jumps ? fill : '0);
    ended_q <= ended_q & ~only(push_valid_i, push_slot_i) | only(push_valid_i && push_branches_i, push_slot_i);
    asleep_q <= asleep & ~wake_o | admit_i;
    placeholder_q <= placeholder | admit_i;
    {blocks_q, falls_q, jumps_q} <= {blocks, falls, jumps};
    blocked_q <= blocked & ~resume_i;
    exited_q <= exited_q & ~admit_i | exit_i;
    if (!rst_ni) begin
      {acted_q, issued_q, pair_q, issued_valid_o, filled_q, asleep_q, blocked_q} <= '0;
      tails_q <= '0;
      heads_q <= '0;
      bases_q <= '0;
    end
  end

`ifndef SYNTHESIS
  NeverOverflows: assert property (@(posedge clk_i) disable iff (!rst_ni) push_valid_i |-> tail + 4'd1 != heads_q[4*push_slot_i+:4])
    else $error("an instruction came for a full buffer");
  BlockedWarpsStay: assert property (@(posedge clk_i) disable iff (!rst_ni) issues_o != '0 |-> !blocked[slot_i] && !asleep[slot_i])
    else $error("a warp issued that had not been woken");
`endif
endmodule
