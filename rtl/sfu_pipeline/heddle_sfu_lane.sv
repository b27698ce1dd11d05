// One lane of an SFU pipe, with its own copy of the command. Synthesis maps it once for all lanes.
(* keep_hierarchy *)
module heddle_sfu_lane #(
  parameter int unsigned Beats     = 16,
  parameter int unsigned Registers = 11
) (
  input  logic                clk_i,
  input  logic                rst_ni,
  input  logic                issue_valid_i,
  input  logic [2:0]          op_i,
  input  logic                flush_i,
  input  logic                negate_i,
  input  logic                absolute_i,
  input  logic [Beats-1:0]    active_i,
  input  logic [Beats*32-1:0] arguments_i,
  output logic [31:0]         result_o
);
  localparam logic [31:0] Cuts = heddle_pkg::cuts(heddle_sfu_pkg::Stages, Registers);

  logic [2:0] op_q;
  logic flush_q, negate_q, absolute_q, active, reduced, interpolated;
  logic [31:0] argument;
  logic [8:0] row;
  logic [16:0] step;
  logic [28:0] value;
  heddle_sfu_pkg::finish_t reduced_finish, interpolated_finish;

  always_ff @(posedge clk_i) begin
    if (issue_valid_i) {op_q, flush_q, negate_q, absolute_q} <= {op_i, flush_i, negate_i, absolute_i};
  end

  heddle_operand_queue #(.Width(32), .Beats(Beats)) u_operands (
    .clk_i, .rst_ni, .load_i(issue_valid_i), .active_i, .operands_i(arguments_i), .active_o(active), .operands_o(argument)
  );

  heddle_sfu_reduce #(.Cuts(Cuts[3:0])) u_reduce (
    .clk_i, .valid_i(active), .op_i(op_q), .flush_i(flush_q),
    .argument_i({(argument[31] && !absolute_q) ^ negate_q, argument[30:0]}),
    .valid_o(reduced), .finish_o(reduced_finish), .row_o(row), .step_o(step)
  );

  heddle_sfu_interpolate #(.Cuts(Cuts[7:4])) u_interpolate (
    .clk_i, .valid_i(reduced), .finish_i(reduced_finish), .row_i(row), .step_i(step),
    .valid_o(interpolated), .finish_o(interpolated_finish), .value_o(value)
  );

  heddle_sfu_pack #(.Cuts(Cuts[10:8])) u_pack (
    .clk_i, .valid_i(interpolated), .finish_i(interpolated_finish), .value_i(value), .result_o
  );
endmodule
