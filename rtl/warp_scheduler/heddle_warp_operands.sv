// A warp's register numbers: what its offer writes, and the runs of its scoreboard's entries. They are most of a
// scheduler and on none of its long paths, so synthesis maps this once for all warps.
(* keep_hierarchy *)
module heddle_warp_operands #(
  parameter  int unsigned Entries   = 6,
  localparam int unsigned RunBits   = heddle_scheduler_pkg::RunBits,
  localparam int unsigned WriteBits = heddle_scheduler_pkg::WriteBits
) (
  input  logic                       clk_i,
  input  logic                       admit_i,
  input  logic [WriteBits-1:0]       first_writes_i,
  input  logic                       fresh_i,
  input  logic [WriteBits-1:0]       writes_i,
  input  logic [Entries*RunBits-1:0] runs_i,
  output logic [WriteBits-1:0]       writes_o,
  output logic [Entries*RunBits-1:0] runs_o
);
  always_ff @(posedge clk_i) begin
    if (fresh_i) {writes_o, runs_o} <= {writes_i, runs_i};
    if (admit_i) writes_o <= first_writes_i;
  end
endmodule
