// The SFU pipe, which all schedulers share, and the row in which its beats add up.
(* keep_hierarchy *)
module heddle_special_unit #(
  parameter int unsigned Lanes   = 4,
  parameter int unsigned Latency = 20
) (
  input  logic                  clk_i,
  input  logic                  rst_ni,
  input  logic                  valid_i,
  input  logic [6:0]            opcode_i,
  input  logic [2:0]            modifiers_i,  // {flush, negate, absolute}
  input  logic [44:0]           destination_i,
  input  logic [31:0]           lanes_i,
  input  logic [1023:0]         row_i,

  output logic                  valid_o,
  output heddle_sm_pkg::write_t write_o,
  output logic [1023:0]         data_o
);
  logic [Lanes*32-1:0] interpolated;
  logic [Lanes-1:0] unused_lanes;
  logic [1023:0] row_q;
  logic [44:0] destination;
  logic [31:0] lanes;
  logic [15:0] unused_tag;
  logic clock, idle, beat, last, unused_ready, unused_full, unused_empty;

  logic [2:0] op;

  assign op = opcode_i == heddle_decoder_pkg::OpRcp ? 3'd0 : 3'(opcode_i - heddle_decoder_pkg::OpRsqrt) + 3'd1;

  heddle_clock_gate u_gate (.clk_i, .enable_i(valid_i || !idle || !rst_ni), .clk_o(clock));

  heddle_sfu_pipeline #(.Lanes(Lanes), .Latency(Latency)) u_sfu (
    .clk_i(clock), .rst_ni, .issue_valid_i(valid_i), .issue_ready_o(unused_ready), .tag_i(16'b0), .lanes_i,
    .op_i(op), .flush_i(modifiers_i[2]),
    .negate_i(modifiers_i[1]), .absolute_i(modifiers_i[0]), .a_i(row_i), .result_valid_o(beat), .result_last_o(last),
    .result_tag_o(unused_tag), .result_lanes_o(unused_lanes), .result_o(interpolated), .idle_o(idle)
  );

  heddle_fifo #(.Width(45 + 32), .Depth(Latency / (32 / Lanes) + 2)) u_destinations (
    .clk_i(clock), .rst_ni, .push_i(valid_i), .data_i({destination_i, lanes_i}), .full_o(unused_full), .pop_i(valid_o),
    .data_o({destination, lanes}), .empty_o(unused_empty)
  );

  always_comb begin
    data_o = 'x;
    if (beat) data_o = 1024'({interpolated, row_q} >> 32 * Lanes);
  end

  assign {valid_o, write_o} = {beat && last, destination, 64'b0, lanes};
  always_ff @(posedge clock) if (beat) row_q <= data_o;
endmodule
