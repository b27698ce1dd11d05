// One special-function pipe: rcp, rsqrt, ex2, lg2, sin and cos of FP32, from one table and one quadratic interpolator.
// Model twins: heddle::model::Pipelines for the timing, and isa/exec/sfu.h for every bit of the results.
// Every output comes from a register; heddle_pipe_frame has the timing.
module heddle_sfu_pipeline #(
  parameter int unsigned Lanes   = 2,  // A power of two, up to 32.
  parameter int unsigned Latency = 32  // At least 32 / Lanes + 2.
) (
  input  logic                clk_i,
  input  logic                rst_ni,
  input  logic                issue_valid_i,
  output logic                issue_ready_o,
  input  logic [15:0]         tag_i,
  input  logic [31:0]         lanes_i,
  input  logic [2:0]          op_i,        // A heddle_sfu_pkg::op_e.
  input  logic                flush_i,     // Subnormal arguments and results become zeros.
  input  logic                negate_i,
  input  logic                absolute_i,  // Applied before negate_i.
  input  logic [1023:0]       a_i,
  output logic                result_valid_o,
  output logic                result_last_o,
  output logic [15:0]         result_tag_o,
  output logic [Lanes-1:0]    result_lanes_o,
  output logic [Lanes*32-1:0] result_o,
  output logic                idle_o
);
  localparam int unsigned Beats = 32 / Lanes;

  logic [Lanes*32-1:0] results;

  for (genvar lane = 0; lane < Lanes; lane++) begin : gen_lane
    logic [Beats-1:0] active;
    logic [Beats*32-1:0] arguments;

    for (genvar beat = 0; beat < Beats; beat++) begin : gen_thread
      assign active[beat] = lanes_i[beat*Lanes+lane];
      assign arguments[32*beat+:32] = a_i[32*(beat*Lanes+lane)+:32];
    end

    heddle_sfu_lane #(.Beats(Beats), .Registers(heddle_pkg::lane_registers(Lanes, Latency))) u_lane (
      .clk_i, .rst_ni, .issue_valid_i, .op_i, .flush_i, .negate_i, .absolute_i,
      .active_i(active), .arguments_i(arguments), .result_o(results[32*lane+:32])
    );
  end

  heddle_pipe_frame #(.Lanes(Lanes), .Latency(Latency), .Stages(heddle_sfu_pkg::Stages), .ResultBits(Lanes * 32)) u_frame (
    .clk_i, .rst_ni, .issue_valid_i, .issue_ready_o, .tag_i, .lanes_i, .result_i(results),
    .result_valid_o, .result_last_o, .result_tag_o, .result_lanes_o, .result_o, .idle_o
  );

`ifndef SYNTHESIS
  KnownOperation: assert property (@(posedge clk_i) disable iff (!rst_ni)
      issue_valid_i |-> op_i <= heddle_sfu_pkg::OpCos)
    else $error("op_i is not a function");
`endif
endmodule
