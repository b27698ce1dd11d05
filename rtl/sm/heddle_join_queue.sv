// Brings the warps whose fetch has reached a join to the reconvergence unit, in turn.
module heddle_join_queue #(
  parameter  int unsigned Warps      = 24,
  parameter  int unsigned Schedulers = 1,
  localparam int unsigned WarpBits   = heddle_pkg::index_bits(Warps)
) (
  input  logic                clk_i,
  input  logic                rst_ni,
  input  logic [Warps-1:0]    at_join_i,  // By scheduler and then by slot, like the next.
  output logic [Warps-1:0]    taken_o,
  output logic                valid_o,
  input  logic                ready_i,
  output logic [WarpBits-1:0] warp_o
);
  localparam int unsigned Slots = Warps / Schedulers;

  logic [Warps-1:0] grant;
  logic [WarpBits-1:0] next, last_q;
  logic takes;

  heddle_round_robin #(.Count(Warps)) u_turns (.requests_i(at_join_i), .last_i(last_q), .grant_o(grant), .index_o(next));

  assign takes = !valid_o && at_join_i != '0;
  assign taken_o = takes ? grant : '0;

  always_comb begin
    warp_o = '0;
    for (int s = 0; s < Schedulers; s++) if (32'(last_q) + 1 > Slots * s) warp_o = WarpBits'((32'(last_q) - Slots * s) * Schedulers + s);
  end

  always_ff @(posedge clk_i) begin
    if (ready_i) valid_o <= 1'b0;
    if (takes) {valid_o, last_q} <= {1'b1, next};
    if (!rst_ni) {valid_o, last_q} <= '0;
  end
endmodule
