// Says when a pipe, or its multiplier, is free again: `interval_i` x Passes cycles after it is taken.
module heddle_pipe_timer #(
  parameter  int unsigned Passes       = 1,
  localparam int unsigned IntervalBits = heddle_scheduler_pkg::IntervalBits
) (
  input  logic                    clk_i,
  input  logic                    rst_ni,
  input  logic                    take_i,  // Only while it is free.
  input  logic [IntervalBits-1:0] interval_i,
  output logic                    free_o
);
  localparam int unsigned PassBits = heddle_pkg::index_bits(Passes);
  localparam logic [PassBits-1:0] LastPass = PassBits'(Passes - 1);

  // While it is free these follow the input, so that taking it, which is known late, has only one flip-flop to reach.
  logic [IntervalBits-1:0] left_q;
  logic [PassBits-1:0] pass_q;

  always_ff @(posedge clk_i) begin
    if (free_o) {left_q, pass_q} <= {interval_i, LastPass};
    else if (pass_q == '0) {left_q, pass_q} <= {left_q - 1'b1, LastPass};
    else pass_q <= pass_q - 1'b1;

    if (!rst_ni) free_o <= 1'b1;
    else if (free_o) free_o <= !take_i || (Passes == 1 && interval_i == IntervalBits'(1));
    else free_o <= Passes == 1 ? left_q == IntervalBits'(2) : left_q == IntervalBits'(1) && pass_q == PassBits'(1);
  end
endmodule
