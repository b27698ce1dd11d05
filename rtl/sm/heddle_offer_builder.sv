// Makes an offer of a warp's next instruction, and of the one after it if they may issue together. Combinational.
module heddle_offer_builder #(
  parameter int unsigned Width = 2
) (
  input  heddle_sm_pkg::offer_t   first_i,
  input  heddle_sm_pkg::offer_t   second_i,
  input  logic [1:0]              present_i,
  output logic [41+110*Width-1:0] window_o  // A window_t of heddle_instruction_buffers.
);
  logic [107:0] runs;  // That the second reads or writes.
  logic [8:0] lowest, highest;
  logic meets, pair, unused_offers;

  assign runs = {18'(second_i.writes), second_i.reads};
  assign {highest, lowest} = 18'(first_i.writes);
  assign unused_offers = ^{first_i, second_i};

  always_comb begin
    meets = 1'b0;
    for (int n = 0; n < 6; n++) meets = meets || (lowest != '0 && lowest <= runs[18*n+9+:9] && runs[18*n+:9] <= highest);
  end

  assign pair = Width > 1 && present_i[1] && first_i.leads && second_i.follows && !meets &&
      !(first_i.resource == heddle_scheduler_pkg::ResourceMemory && second_i.resource == heddle_scheduler_pkg::ResourceMemory);
  assign window_o = {
    present_i[0], pair, first_i.blocks, first_i.falls, first_i.jumps, (4 * Width)'({second_i.resource, first_i.resource}),
    (16 * Width)'({16'(second_i.hold), 16'(first_i.hold)}), pair ? {18'(second_i.writes), 18'(first_i.writes)} : first_i.writes,
    (90 * Width)'({second_i.reads, first_i.reads})
  };
endmodule
