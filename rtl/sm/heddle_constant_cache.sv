// Looks up a load's constants or parameters, an address at a time: a cycle to choose the lowest lane's, and one for its tags.
// A miss keeps it until the line has come. Model twin: heddle::model::ConstantCache.
(* keep_hierarchy *)
module heddle_constant_cache #(
  parameter int unsigned Lines    = 32,  // Of 64 bytes, in sets of four.
  parameter int unsigned Interval = 2    // From one address to the next; at least 2.
) (
  input  logic         clk_i,
  input  logic         rst_ni,
  input  logic         flush_i,
  input  logic         valid_i,
  input  logic [31:0]  lanes_i,      // That are left.
  input  logic [575:0] addresses_i,  // {it is a parameter, its address} for each lane.
  output logic         looks_o,
  output logic         found_o,
  output logic         ends_o,
  output logic [31:0]  group_o,
  output logic [6:0]   offset_o,
  output logic         busy_o,      // Nothing may follow the last address yet.
  output logic [511:0] line_o,       // In the cycle after `ends_o`.

  output logic         miss_valid_o,
  output logic [11:0]  miss_line_o,
  input  logic         fill_valid_i,
  input  logic [511:0] fill_i
);
  localparam int unsigned PlaceBits = heddle_pkg::index_bits(Lines);

  logic [511:0] lines_q[Lines];
  logic [17:0] asked_q;
  logic [11:0] unused_victim;
  logic [PlaceBits-1:0] place, place_q;
  logic [2:0] cooldown_q;
  logic looks_q, found, unused_held;

  heddle_cache_tags #(.Sets(Lines / 4), .Ways(4), .LineBits(12), .Folds(1'b0)) u_tags (
    .clk_i, .flush_i(!rst_ni || flush_i), .sweep_i(1'b0), .line_i(miss_line_o), .takes_i(looks_q), .found_o(found), .place_o(place),
    .held_o(unused_held), .victim_o(unused_victim)
  );

  assign {miss_line_o, offset_o} = {asked_q[17:6], 1'b0, asked_q[5:0]};
  assign ends_o = looks_q && found || fill_valid_i;
  assign {looks_o, found_o} = {looks_q, found};
  assign busy_o = cooldown_q != '0;
  assign line_o = lines_q[place_q];

  always_comb begin
    group_o = '0;
    if (looks_q || miss_valid_o) for (int lane = 0; lane < 32; lane++) group_o[lane] = lanes_i[lane] && addresses_i[18*lane+:18] == asked_q;
  end

  always_ff @(posedge clk_i) if (fill_valid_i) lines_q[place_q] <= fill_i;

  always_ff @(posedge clk_i) begin
    looks_q <= valid_i && !looks_q && !miss_valid_o && !busy_o;
    if (valid_i && !looks_q && !miss_valid_o) asked_q <= addresses_i[18*heddle_sm_pkg::lane_number(heddle_sm_pkg::lowest_lane(lanes_i))+:18];
    if (looks_q) {place_q, miss_valid_o} <= {place, !found};
    if (fill_valid_i) miss_valid_o <= 1'b0;
    cooldown_q <= ends_o ? 3'(Interval - 2) : cooldown_q - 3'(busy_o);
    if (!rst_ni) {looks_q, miss_valid_o, cooldown_q} <= '0;
  end

`ifndef SYNTHESIS
  FilledOnlyOnAMiss: assert property (@(posedge clk_i) disable iff (!rst_ni) fill_valid_i |-> miss_valid_o)
    else $error("a line of constants came that was not asked for");
`endif
endmodule
