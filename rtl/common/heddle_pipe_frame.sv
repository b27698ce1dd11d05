// All of an arithmetic pipe but its lanes: the handshake, and what tells each beat of results from the others.
//
// A warp issued in cycle t goes through in 32 / Lanes beats, from the lowest threads up, and the next may issue during
// the last. That beat is on the outputs in cycle t + Latency - 1. The pipe never stalls. The lanes have a register
// after as many of their Stages as the latency allows, and the results wait here for whatever is left of it.
module heddle_pipe_frame #(
  parameter int unsigned Lanes      = 8,   // A power of two, up to 32.
  parameter int unsigned Latency    = 20,  // At least 32 / Lanes + 2.
  parameter int unsigned Stages     = 7,
  parameter int unsigned ResultBits = 32
) (
  input  logic                  clk_i,
  input  logic                  rst_ni,
  input  logic                  issue_valid_i,
  output logic                  issue_ready_o,
  input  logic [15:0]           tag_i,
  input  logic [31:0]           lanes_i,
  input  logic [ResultBits-1:0] result_i,  // From the lanes' last registers.
  output logic                  result_valid_o,
  output logic                  result_last_o,
  output logic [15:0]           result_tag_o,
  output logic [Lanes-1:0]      result_lanes_o,
  output logic [ResultBits-1:0] result_o,
  output logic                  idle_o
);
  localparam int unsigned Beats = 32 / Lanes;
  localparam int unsigned Registers = heddle_pkg::lane_registers(Lanes, Latency);
  localparam int unsigned InLanes = Registers < Stages ? Registers : Stages;
  localparam int unsigned BeatBits = 16 + 1 + Lanes;

  logic [Beats-1:0] beats_q;  // A bit for each that is left.
  logic [15:0] tag_q;
  logic [31:0] lanes_q;

  assign issue_ready_o = beats_q >> 1 == '0;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) beats_q <= '0;
    else beats_q <= issue_valid_i ? '1 : beats_q >> 1;

    if (issue_valid_i) {tag_q, lanes_q} <= {tag_i, lanes_i};
    else lanes_q <= 32'({32'b0, lanes_q} >> Lanes);
  end

  logic computed, lanes_idle, results_idle;
  logic [BeatBits-1:0] computed_beat;

  heddle_delay_line #(.Width(BeatBits), .Cycles(InLanes)) u_beside_lanes (
    .clk_i, .rst_ni, .idle_o(lanes_idle),
    .valid_i(beats_q[0]), .data_i({tag_q, issue_ready_o, lanes_q[Lanes-1:0]}),
    .valid_o(computed), .data_o(computed_beat)
  );

  heddle_delay_line #(.Width(BeatBits + ResultBits), .Cycles(Registers - InLanes)) u_results (
    .clk_i, .rst_ni, .idle_o(results_idle),
    .valid_i(computed), .data_i({computed_beat, result_i}),
    .valid_o(result_valid_o), .data_o({result_tag_o, result_last_o, result_lanes_o, result_o})
  );

  assign idle_o = !beats_q[0] && lanes_idle && results_idle;

`ifndef SYNTHESIS
  IssuedOnlyWhenReady: assert property (@(posedge clk_i) disable iff (!rst_ni) issue_valid_i |-> issue_ready_o)
    else $error("an instruction was issued to a busy pipe");
  BeatsAreBackToBack: assert property (@(posedge clk_i) disable iff (!rst_ni)
      result_valid_o && !result_last_o |=> result_valid_o && $stable(result_tag_o))
    else $error("a warp's beats were interrupted");
`endif
endmodule
