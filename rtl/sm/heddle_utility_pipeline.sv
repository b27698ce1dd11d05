// A pipe for the integer and FP32 instructions that neither the SP nor the SFU has. heddle_pipe_frame has its timing.
module heddle_utility_pipeline #(
  parameter int unsigned Lanes   = 2,
  parameter int unsigned Latency = 28  // At least 32 / Lanes + 7.
) (
  input  logic                        clk_i,
  input  logic                        rst_ni,
  input  logic                        issue_valid_i,
  input  logic [31:0]                 lanes_i,
  input  heddle_decoder_pkg::fields_t fields_i,
  input  logic [6*1024-1:0]           rows_i,
  input  logic [31:0]                 truths_i,
  input  logic [31:0]                 votes_i,
  output logic                        result_valid_o,
  output logic [Lanes-1:0]            result_lanes_o,
  output logic [Lanes*32-1:0]         result_o,
  output logic [Lanes*32-1:0]         result_high_o,
  output logic [Lanes-1:0]            result_flags_o,
  output logic                        idle_o
);
  localparam int unsigned Beats = 32 / Lanes;

  // {width, it is signed, it is FP32}
  function automatic logic [3:0] shape_of(input logic [4:0] kind);
    case (kind)
      heddle_decoder_pkg::TypeB8, heddle_decoder_pkg::TypeU8: shape_of = 4'b00_00;
      heddle_decoder_pkg::TypeS8: shape_of = 4'b00_10;
      heddle_decoder_pkg::TypeB16, heddle_decoder_pkg::TypeU16: shape_of = 4'b01_00;
      heddle_decoder_pkg::TypeS16: shape_of = 4'b01_10;
      heddle_decoder_pkg::TypeS32: shape_of = 4'b10_10;
      heddle_decoder_pkg::TypeF32: shape_of = 4'b10_01;
      heddle_decoder_pkg::TypeB64, heddle_decoder_pkg::TypeU64: shape_of = 4'b11_00;
      heddle_decoder_pkg::TypeS64: shape_of = 4'b11_10;
      default: shape_of = 4'b10_00;
    endcase
  endfunction

  logic [heddle_sm_pkg::UtilityBits-1:0] command_q;
  logic [6*1024-1:0] rows_q;
  logic [31:0] lanes_q, truths_q, voters_q, votes_q;
  logic has_members_q, unused_fields;

  assign unused_fields = ^fields_i;

  always_ff @(posedge clk_i) begin
    lanes_q <= !rst_ni ? '0 : issue_valid_i ? lanes_i : 32'({32'b0, lanes_q} >> Lanes);
    truths_q <= issue_valid_i ? truths_i : 32'({32'b0, truths_q} >> Lanes);
    if (issue_valid_i) begin
      {voters_q, votes_q, has_members_q} <= {lanes_i, votes_i, fields_i.b != '0};
      command_q <= {
        fields_i.opcode, 4'(fields_i.mode), 2'(fields_i.rounding), fields_i.combine, shape_of(fields_i.data_type),
        shape_of(fields_i.source_type), fields_i.negate_b, fields_i.negate_a, fields_i.absolute_b, fields_i.absolute_a, fields_i.ftz,
        fields_i.sat, fields_i.hi, fields_i.wrap, fields_i.shiftamt, fields_i.nan, fields_i.xorsign, fields_i.integral
      };
    end
    // What one row shifts into the next is never looked at.
    if (issue_valid_i) rows_q <= rows_i;
    else if (Beats > 1 && lanes_q != '0) rows_q <= rows_q >> 32 * Lanes;
  end

  logic [Lanes*32-1:0] low, high;
  logic [Lanes-1:0] flags;
  logic [15:0] unused_tag;
  logic unused_ready, unused_last;

  for (genvar lane = 0; lane < Lanes; lane++) begin : gen_lane
    heddle_utility_lane u_lane (
      .clk_i, .valid_i(lanes_q[lane]), .command_i(command_q), .truth_i(truths_q[lane]),
      .voters_i(voters_q), .votes_i(votes_q), .has_members_i(has_members_q),
      .a_i({rows_q[1024+32*lane+:32], rows_q[32*lane+:32]}), .b_i({rows_q[3072+32*lane+:32], rows_q[2048+32*lane+:32]}),
      .c_i({rows_q[5120+32*lane+:32], rows_q[4096+32*lane+:32]}), .result_o({high[32*lane+:32], low[32*lane+:32]}), .flag_o(flags[lane])
    );
  end

  heddle_pipe_frame #(.Lanes(Lanes), .Latency(Latency), .Stages(6), .ResultBits(Lanes * 65)) u_frame (
    .clk_i, .rst_ni, .issue_valid_i, .issue_ready_o(unused_ready), .tag_i(16'b0), .lanes_i, .result_i({flags, high, low}), .result_valid_o,
    .result_last_o(unused_last), .result_tag_o(unused_tag), .result_lanes_o, .result_o({result_flags_o, result_high_o, result_o}),
    .idle_o
  );
endmodule
