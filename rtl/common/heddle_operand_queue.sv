// A lane's operands for the threads of one warp that it runs, one in each beat.
module heddle_operand_queue #(
  parameter int unsigned Width = 32,
  parameter int unsigned Beats = 4
) (
  input  logic                   clk_i,
  input  logic                   rst_ni,
  input  logic                   load_i,
  input  logic [Beats-1:0]       active_i,
  input  logic [Beats*Width-1:0] operands_i,
  output logic                   active_o,
  output logic [Width-1:0]       operands_o
);
  logic [Beats-1:0] active_q;
  logic [Beats*Width-1:0] operands_q;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) active_q <= '0;
    else active_q <= load_i ? active_i : active_q >> 1;

    if (load_i) operands_q <= operands_i;
    else if (active_q >> 1 != '0) operands_q <= operands_q >> Width;
  end

  assign active_o   = active_q[0];
  assign operands_o = operands_q[Width-1:0];
endmodule
