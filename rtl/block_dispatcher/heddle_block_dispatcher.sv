// Keeps an account of what each SM has left, and chooses where a block goes. Model twin: heddle::model::SmResources.
//
// It takes one request and one release in every cycle. A request is answered in the next cycle, in the light of every
// request and release of earlier cycles.
module heddle_block_dispatcher #(
  parameter  int unsigned Sms          = 4,
  parameter  int unsigned Blocks       = 8,  // These four are what one SM has.
  parameter  int unsigned Warps        = 24,
  parameter  int unsigned Registers    = 8192,
  parameter  int unsigned SharedBytes  = 16384,
  parameter  int unsigned MostRoom     = 0,  // 0: the SMs take turns. 1: the lowest of those with most room.
  localparam int unsigned SmBits       = heddle_pkg::index_bits(Sms),
  localparam int unsigned SlotBits     = heddle_pkg::value_bits(Blocks),
  localparam int unsigned WarpBits     = heddle_pkg::value_bits(Warps),
  localparam int unsigned RegisterBits = heddle_pkg::value_bits(Registers),
  localparam int unsigned SharedBits   = heddle_pkg::value_bits(SharedBytes)
) (
  input  logic                    clk_i,
  input  logic                    rst_ni,

  input  logic                    request_valid_i,
  input  logic [SlotBits-1:0]     request_slots_i,  // At least 1.
  input  logic [WarpBits-1:0]     request_warps_i,
  input  logic [RegisterBits-1:0] request_registers_i,
  input  logic [SharedBits-1:0]   request_shared_i,
  input  logic [SharedBits-1:0]   request_carveout_i,  // The shared memory that an empty SM is set to for it.

  output logic                    response_valid_o,
  output logic                    response_placed_o,
  output logic [SmBits-1:0]       response_sm_o,

  input  logic                    release_valid_i,
  input  logic [SmBits-1:0]       release_sm_i,
  input  logic [SlotBits-1:0]     release_slots_i,
  input  logic [WarpBits-1:0]     release_warps_i,
  input  logic [RegisterBits-1:0] release_registers_i,
  input  logic [SharedBits-1:0]   release_shared_i,

  output logic                    idle_o
);
  // No field of an account ends up carrying or borrowing, so one adder serves all four.
  localparam int unsigned AccountBits = SlotBits + WarpBits + RegisterBits + SharedBits;
  localparam logic [AccountBits-SharedBits-1:0] Everything = {
    SlotBits'(Blocks), WarpBits'(Warps), RegisterBits'(Registers)
  };
  localparam int unsigned Steps = MostRoom != 0 ? SlotBits : 1;

  logic [Sms*AccountBits-1:0] left_q;
  logic [AccountBits-1:0] demand_q, refund_q;
  logic [SharedBits-1:0] carveout_q;
  logic [SmBits-1:0] refund_sm_q, last_q;
  logic refund_valid_q;

  always_ff @(posedge clk_i) begin
    response_valid_o <= rst_ni && request_valid_i;
    refund_valid_q   <= rst_ni && release_valid_i;
    if (request_valid_i) begin
      demand_q   <= {request_slots_i, request_warps_i, request_registers_i, request_shared_i};
      carveout_q <= request_carveout_i;
    end
    if (release_valid_i) begin
      refund_q    <= {release_slots_i, release_warps_i, release_registers_i, release_shared_i};
      refund_sm_q <= release_sm_i;
    end
  end

  // A binary search for the most blocks that any SM could take, with a bit settled in each step. Taking turns needs
  // only the last step.
  for (genvar step = 0; step < Steps; step++) begin : gen_step
    logic [Sms-1:0] candidates, fits, survivors;
    logic [SlotBits-1:0] known, tried, room;

    if (step == 0) begin : gen_first
      assign candidates = {Sms{response_valid_o}};
      assign known = '0;
    end else begin : gen_later
      assign candidates = gen_step[step-1].survivors;
      assign known = gen_step[step-1].room;
    end
    assign tried = known | (SlotBits'(1) << (Steps - 1 - step));

    heddle_room_check #(
      .Sms         (Sms),
      .Blocks      (Blocks),
      .WarpBits    (WarpBits),
      .RegisterBits(RegisterBits),
      .SharedBits  (SharedBits)
    ) u_check (
      .left_i      (left_q),
      .candidates_i(candidates),
      .blocks_i    (tried),
      .demand_i    (demand_q),
      .carveout_i  (carveout_q),
      .fits_o      (fits)
    );

    assign survivors = fits != '0 ? fits : candidates;
    assign room = fits != '0 ? tried : known;
  end

  logic [Sms-1:0] chosen;

  assign response_placed_o = gen_step[Steps-1].room != '0;

  heddle_round_robin #(.Count(Sms)) u_choice (
    .requests_i(MostRoom == 0 ? gen_step[0].fits : response_placed_o ? gen_step[Steps-1].survivors : '0),
    .last_i    (MostRoom != 0 ? SmBits'(Sms - 1) : last_q),
    .grant_o   (chosen),
    .index_o   (response_sm_o)
  );

  // Every outcome is worked out while the choice is being made. An SM that gets a refund is not empty.
  logic [AccountBits-1:0] before_refund, after_refund, after_both;

  heddle_multiplexer #(.Count(Sms), .Width(AccountBits)) u_refunded (
    .index_i(refund_sm_q), .data_i(left_q), .data_o(before_refund)
  );

  assign after_refund = before_refund + refund_q;
  assign after_both = before_refund + (refund_q - demand_q);

  function automatic logic [AccountBits-1:0] after_placing(input logic [AccountBits-1:0] left);
    after_placing = (left[AccountBits-1-:SlotBits] == SlotBits'(Blocks) ? {Everything, carveout_q} : left) - demand_q;
  endfunction

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      left_q <= {Sms{Everything, SharedBits'(0)}};
      last_q <= SmBits'(Sms - 1);
    end else if (!idle_o) begin
      for (int unsigned sm = 0; sm < Sms; sm++) begin
        if (refund_valid_q && refund_sm_q == SmBits'(sm)) begin
          left_q[sm*AccountBits+:AccountBits] <= chosen[sm] ? after_both : after_refund;
        end else if (chosen[sm]) begin
          left_q[sm*AccountBits+:AccountBits] <= after_placing(left_q[sm*AccountBits+:AccountBits]);
        end
      end
      if (response_placed_o) last_q <= response_sm_o;
    end
  end

  assign idle_o = !response_valid_o && !refund_valid_q;

`ifndef SYNTHESIS
  BlocksTakeASlot : assert property (@(posedge clk_i) disable iff (!rst_ni) request_valid_i |-> request_slots_i != '0)
    else $error("a block asked for no slot");
  OnlyResidentBlocksEnd : assert property (@(posedge clk_i) disable iff (!rst_ni)
      refund_valid_q |-> 32'(before_refund[AccountBits-1-:SlotBits]) + 32'(refund_q[AccountBits-1-:SlotBits]) <= Blocks)
    else $error("an SM released more blocks than it held");
`endif

`ifdef FORMAL
  // Counts what is resident on each SM, in numbers too wide to wrap. It is never more than the SM has.
  logic was_reset_q = 1'b0;
  always_ff @(posedge clk_i) was_reset_q <= was_reset_q || !rst_ni;
  always_comb assume (request_slots_i != '0 && 32'(request_carveout_i) <= SharedBytes);
  always_comb begin
    if (was_reset_q && response_valid_o) assert (demand_q[AccountBits-1-:SlotBits] != '0 && 32'(carveout_q) <= SharedBytes);
  end

  for (genvar sm = 0; sm < Sms; sm++) begin : gen_proof
    logic placed, refunded, unused, emptied;
    assign placed = response_placed_o && response_sm_o == SmBits'(sm);
    assign refunded = refund_valid_q && refund_sm_q == SmBits'(sm);

    for (genvar f = 0; f < 4; f++) begin : gen_field
      localparam int unsigned Bits = f == 0 ? SharedBits : f == 1 ? RegisterBits : f == 2 ? WarpBits : SlotBits;
      localparam int unsigned At = (f > 0 ? SharedBits : 0) + (f > 1 ? RegisterBits : 0) + (f > 2 ? WarpBits : 0);
      localparam int unsigned All = f == 0 ? SharedBytes : f == 1 ? Registers : f == 2 ? Warps : Blocks;

      logic [Bits:0] used_q, size_q, left, refund;
      assign left   = left_q[sm*AccountBits+At+:Bits];
      assign refund = refunded ? refund_q[At+:Bits] : '0;
      if (f == 3) begin : gen_slots
        assign unused  = used_q == '0;
        assign emptied = used_q == refund;
      end

      always_ff @(posedge clk_i) begin
        used_q <= !rst_ni ? '0 : used_q + (placed ? demand_q[At+:Bits] : '0) - refund;
        if (!rst_ni) size_q <= f == 0 ? 0 : All;
        else if (f == 0 && placed && unused) size_q <= carveout_q;
      end

      always_comb begin
        if (was_reset_q) begin
          // Only what is resident is released, and an SM's last block leaves nothing behind.
          assume (refund <= used_q);
          if (f == 3 && refunded) assume (refund != '0);
          if (emptied) assume (refund == used_q);

          assert (used_q <= size_q && size_q <= All);
          assert (left == size_q - used_q && (f == 0 || size_q == All));
          if (unused) assert (used_q == '0);
        end
      end
    end
  end
`endif
endmodule
