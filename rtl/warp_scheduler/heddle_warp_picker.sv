// The issue policy: which of one scheduler's eligible warps goes. Replace this file to try a policy of your own.
module heddle_warp_picker #(
  parameter  int unsigned Slots     = 16,
  parameter  int unsigned Policy    = heddle_scheduler_pkg::LooseRoundRobin,
  parameter  int unsigned GroupSize = 8,  // Of the two-level policy.
  localparam int unsigned SlotBits  = heddle_pkg::index_bits(Slots)
) (
  input  logic [Slots-1:0]       eligible_i,
  input  logic [SlotBits-1:0]    last_i,   // The slot that issued last.
  input  logic [Slots*Slots-1:0] older_i,  // Bit w * Slots + v: slot v was admitted before slot w.
  output logic [SlotBits-1:0]    slot_o    // Means nothing if no warp is eligible.
);
  localparam logic YoungestFirst = Policy == heddle_scheduler_pkg::GreedyThenYoungest;
  localparam logic ByAgeAlone = Policy == heddle_scheduler_pkg::GreedyThenOldest || YoungestFirst;
  localparam logic Greedy = ByAgeAlone || Policy == heddle_scheduler_pkg::OldestBlockFirst;
  localparam logic [Slots-1:0] FirstGroup = ~({Slots{1'b1}} << GroupSize);

  // Each policy narrows the field, and the warps left take turns.
  logic [Slots-1:0] field, rivals, unused_grant;
  logic [SlotBits-1:0] in_turn, only;

  always_comb begin
    field  = eligible_i;
    rivals = '0;
    if (Policy == heddle_scheduler_pkg::TwoLevel) begin
      for (int unsigned first = 0; first < Slots; first += GroupSize) begin
        rivals = rivals | (32'(last_i) - first < GroupSize ? eligible_i & FirstGroup << first : '0);
      end
      if (rivals != '0) field = rivals;
    end else if (Greedy) begin
      for (int unsigned w = 0; w < Slots; w++) begin
        rivals   = YoungestFirst ? ~older_i[w*Slots+:Slots] : older_i[w*Slots+:Slots];
        field[w] = eligible_i[w] && (eligible_i & rivals & ~(Slots'(1) << w)) == '0;
      end
    end
  end

  heddle_round_robin #(.Count(Slots)) u_turns (.requests_i(field), .last_i, .grant_o(unused_grant), .index_o(in_turn));
  heddle_encoder #(.Count(Slots)) u_only (.one_hot_i(field), .index_o(only));

  assign slot_o = Greedy && (eligible_i & Slots'(1) << last_i) != '0 ? last_i : ByAgeAlone ? only : in_turn;
endmodule
