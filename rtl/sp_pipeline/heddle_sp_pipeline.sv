// One SP pipe: an integer ALU of 16, 32 and 64 bits, a 32-bit multiplier, and IEEE FP32 add, multiply and fused
// multiply-add. Model twin: heddle::model::Pipelines. Every output comes from a register; heddle_pipe_frame has the
// timing.
module heddle_sp_pipeline #(
  parameter int unsigned Lanes   = 8,  // A power of two, up to 32.
  parameter int unsigned Latency = 20  // At least 32 / Lanes + 2.
) (
  input  logic                clk_i,
  input  logic                rst_ni,
  input  logic                issue_valid_i,
  output logic                issue_ready_o,
  input  logic [15:0]         tag_i,
  input  logic [31:0]         lanes_i,
  input  logic [4:0]          op_i,          // A heddle_sp_pkg::op_e.
  input  logic [15:0]         mode_i,
  input  logic [1:0]          width_i,       // Of the integers a and b: a heddle_sp_pkg::width_e.
  input  logic                signed_i,
  input  logic                flush_i,       // Subnormal operands and results become zeros.
  input  logic                complement_i,  // A negated integer gets no 1, as it is a higher word.
  input  logic [2:0]          negate_i,      // {c, b, a}, like the next.
  input  logic [2:0]          absolute_i,    // FP32 only; applied before negate_i.
  input  logic [95:0]         predicates_i,  // {r, q, p}
  input  logic [1023:0]       a_i,
  input  logic [1023:0]       b_i,
  input  logic [1023:0]       c_i,
  input  logic [1023:0]       a_high_i,
  input  logic [1023:0]       b_high_i,
  input  logic [1023:0]       c_high_i,
  output logic                result_valid_o,
  output logic                result_last_o,
  output logic [15:0]         result_tag_o,
  output logic [Lanes-1:0]    result_lanes_o,
  output logic [Lanes*32-1:0] result_o,
  output logic [Lanes*32-1:0] result_high_o,
  output logic [2*Lanes-1:0]  result_flags_o,  // {second, first}
  output logic                idle_o
);
  localparam int unsigned Beats = 32 / Lanes;
  localparam int unsigned ThreadBits = heddle_sp_pkg::ThreadBits;

  logic [Lanes*32-1:0] low, high;
  logic [2*Lanes-1:0] flags;

  for (genvar lane = 0; lane < Lanes; lane++) begin : gen_lane
    logic [Beats-1:0] active;
    logic [Beats*ThreadBits-1:0] threads;

    for (genvar beat = 0; beat < Beats; beat++) begin : gen_thread
      assign active[beat] = lanes_i[beat*Lanes+lane];
    end

    always_comb begin
      threads = 'x;
      if (issue_valid_i) begin
        for (int t = lane; t < 32; t += Lanes) begin
          threads[t/Lanes*ThreadBits+:ThreadBits] = {
            predicates_i[64+t], predicates_i[32+t], predicates_i[t],
            c_high_i[32*t+:32], c_i[32*t+:32], b_high_i[32*t+:32], b_i[32*t+:32], a_high_i[32*t+:32], a_i[32*t+:32]
          };
        end
      end
    end

    heddle_sp_lane #(.Beats(Beats), .Registers(heddle_pkg::lane_registers(Lanes, Latency))) u_lane (
      .clk_i, .rst_ni, .issue_valid_i, .active_i(active), .threads_i(threads),
      .command_i({op_i, mode_i, width_i, signed_i, flush_i, complement_i, negate_i, absolute_i}),
      .result_o({high[32*lane+:32], low[32*lane+:32]}), .flags_o({flags[Lanes+lane], flags[lane]})
    );
  end

  heddle_pipe_frame #(.Lanes(Lanes), .Latency(Latency), .Stages(heddle_sp_pkg::Stages), .ResultBits(Lanes * 66)) u_frame (
    .clk_i, .rst_ni, .issue_valid_i, .issue_ready_o, .tag_i, .lanes_i, .result_i({flags, high, low}),
    .result_valid_o, .result_last_o, .result_tag_o, .result_lanes_o,
    .result_o({result_flags_o, result_high_o, result_o}), .idle_o
  );

`ifndef SYNTHESIS
  KnownOperation: assert property (@(posedge clk_i) disable iff (!rst_ni)
      issue_valid_i |-> op_i <= heddle_sp_pkg::OpFloatFma && width_i <= heddle_sp_pkg::Bits64)
    else $error("op_i is not an operation, or width_i not a width");
`endif
endmodule
