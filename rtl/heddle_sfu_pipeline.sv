// One special-function pipe: rcp, rsqrt, ex2, lg2, sin and cos of FP32, from one table and one quadratic interpolator.
// Model twins: heddle::model::ArithmeticUnit for the timing, and isa/exec/sfu.h for every bit of the results.
//
// A warp issued in cycle t goes through in 32 / Lanes beats, and its last beat is on the outputs in cycle
// t + Latency - 1. The pipe never stalls, and every output comes from a register. Of the cycles that Latency leaves
// after the operand register, one goes to the outputs, the next two to registers between the three stages, and the
// rest to a delay line.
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
  localparam int unsigned Registers = Latency - 1 - 32 / Lanes;
  localparam int unsigned AfterInterpolate = Registers > 1 ? 1 : 0;
  localparam int unsigned AfterReduce = Registers > 2 ? 1 : 0;
  localparam int unsigned AfterPack = Registers - AfterReduce - AfterInterpolate;
  localparam int unsigned ControlBits = heddle_sfu_pkg::ControlBits;
  localparam int unsigned ReducedBits = heddle_sfu_pkg::ReducedBits;
  localparam int unsigned SampleBits = heddle_sfu_pkg::SampleBits;
  localparam int unsigned Slice = Lanes < heddle_sfu_pkg::WidestSlice ? Lanes : heddle_sfu_pkg::WidestSlice;

  // Operand registers.
  logic [15:0] tag_q;
  logic [31:0] lanes_q;
  logic [2:0] op_q;
  logic flush_q, negate_q, absolute_q;
  logic [1023:0] a_q;

  always_ff @(posedge clk_i) begin
    if (issue_valid_i) begin
      tag_q <= tag_i;
      lanes_q <= lanes_i;
      op_q <= op_i;
      flush_q <= flush_i;
      negate_q <= negate_i;
      absolute_q <= absolute_i;
      a_q <= a_i;
    end
  end

  logic reduce_valid, interpolate_valid, pack_valid;
  logic [Lanes-1:0] reduce_lanes, interpolate_lanes, pack_lanes;
  heddle_sfu_pkg::control_t reduce_control, interpolate_control, pack_control;
  logic [2:0] lines_idle;

  // First stage.
  logic [4:0] first_lane;
  logic last_beat;
  logic [Lanes*32-1:0] a;
  logic [Lanes*ReducedBits-1:0] reduced_d, reduced_q;

  heddle_beat_sequencer #(.Lanes(Lanes)) u_sequencer (
    .clk_i, .rst_ni, .issue_valid_i, .issue_ready_o,
    .beat_valid_o(reduce_valid), .first_lane_o(first_lane), .last_beat_o(last_beat)
  );

  assign a = a_q[{first_lane, 5'b0}+:Lanes*32];
  assign reduce_lanes = lanes_q[first_lane+:Lanes];
  assign reduce_control = {tag_q, last_beat, flush_q, op_q};

  for (genvar lane = 0; lane < Lanes; lane += Slice) begin : gen_reduce
    heddle_sfu_reduce #(.Lanes(Slice)) u_reduce (
      .lanes_i(reduce_lanes[lane+:Slice] & {Slice{reduce_valid}}),
      .op_i(op_q), .flush_i(flush_q), .negate_i(negate_q), .absolute_i(absolute_q),
      .a_i(a[32*lane+:32*Slice]), .reduced_o(reduced_d[ReducedBits*lane+:ReducedBits*Slice])
    );
  end

  heddle_delay_line #(.Width(ControlBits + Lanes * (1 + ReducedBits)), .Cycles(AfterReduce)) u_reduced (
    .clk_i, .rst_ni, .idle_o(lines_idle[0]),
    .valid_i(reduce_valid), .data_i({reduce_control, reduce_lanes, reduced_d}),
    .valid_o(interpolate_valid), .data_o({interpolate_control, interpolate_lanes, reduced_q})
  );

  // Second stage.
  logic [Lanes*SampleBits-1:0] samples_d, samples_q;

  for (genvar lane = 0; lane < Lanes; lane += Slice) begin : gen_interpolate
    heddle_sfu_interpolate #(.Lanes(Slice)) u_interpolate (
      .lanes_i(interpolate_lanes[lane+:Slice] & {Slice{interpolate_valid}}),
      .reduced_i(reduced_q[ReducedBits*lane+:ReducedBits*Slice]),
      .samples_o(samples_d[SampleBits*lane+:SampleBits*Slice])
    );
  end

  heddle_delay_line #(.Width(ControlBits + Lanes * (1 + SampleBits)), .Cycles(AfterInterpolate)) u_samples (
    .clk_i, .rst_ni, .idle_o(lines_idle[1]),
    .valid_i(interpolate_valid), .data_i({interpolate_control, interpolate_lanes, samples_d}),
    .valid_o(pack_valid), .data_o({pack_control, pack_lanes, samples_q})
  );

  // Third stage.
  logic [Lanes*32-1:0] results;

  for (genvar lane = 0; lane < Lanes; lane += Slice) begin : gen_pack
    heddle_sfu_pack #(.Lanes(Slice)) u_pack (
      .lanes_i(pack_lanes[lane+:Slice] & {Slice{pack_valid}}), .op_i(pack_control.op), .flush_i(pack_control.flush),
      .samples_i(samples_q[SampleBits*lane+:SampleBits*Slice]), .results_o(results[32*lane+:32*Slice])
    );
  end

  heddle_delay_line #(.Width(17 + Lanes * 33), .Cycles(AfterPack)) u_results (
    .clk_i, .rst_ni, .idle_o(lines_idle[2]),
    .valid_i(pack_valid), .data_i({pack_control.tag, pack_control.last, pack_lanes, results}),
    .valid_o(result_valid_o), .data_o({result_tag_o, result_last_o, result_lanes_o, result_o})
  );

  assign idle_o = !reduce_valid && &lines_idle;

`ifdef VERILATOR  // Yosys does not read clocked properties.
  KnownOperation: assert property (@(posedge clk_i) disable iff (!rst_ni)
      issue_valid_i |-> op_i <= heddle_sfu_pkg::OpCos)
    else $error("op_i is not a function");
  BeatsAreBackToBack: assert property (@(posedge clk_i) disable iff (!rst_ni)
      result_valid_o && !result_last_o |=> result_valid_o && $stable(result_tag_o))
    else $error("a warp's beats were interrupted");
`endif
endmodule
