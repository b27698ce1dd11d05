// The SFU's last three stages: they scale the table's value, and round it to FP32 with halves away from zero.
module heddle_sfu_pack #(
  parameter logic [2:0] Cuts = '1
) (
  input  logic                    clk_i,
  input  logic                    valid_i,
  input  heddle_sfu_pkg::finish_t finish_i,
  input  logic [28:0]             value_i,
  output logic [31:0]             result_o
);
  localparam int unsigned FinishBits = heddle_sfu_pkg::FinishBits;
  localparam logic [30:0] Infinity = heddle_sfu_pkg::Infinity;
  localparam logic [30:0] One = 31'h3f80_0000;
  localparam logic [31:0] Nan = 32'h7fff_ffff;
  localparam logic [31:0] FixedOne = 32'h1000_0000;

  // ---- A sine is at most 1, and a logarithm gets its whole part.

  heddle_sfu_pkg::finish_t whole_d, whole_q;
  logic [31:0] logarithm, value_d, value_q;
  logic is_small, is_whole;

  // The exponent and the logarithm of the significand share 32 bits, so a large exponent pushes five out.
  assign is_small = finish_i.scale[9:2] == '0 || &finish_i.scale[9:2];
  assign logarithm = is_small ? 32'(value_i) + {finish_i.scale[3:0], 28'b0}
                              : 32'(value_i[28:5]) + 32'(value_i[4]) + {finish_i.scale[8:0], 23'b0};

  always_comb begin
    whole_d = finish_i;
    value_d = finish_i.op >= heddle_sfu_pkg::OpSin && value_i[28] ? FixedOne : 32'(value_i);
    if (finish_i.op == heddle_sfu_pkg::OpLg2 && finish_i.outcome == heddle_sfu_pkg::Interpolated) begin
      whole_d.scale = is_small ? 10'd0 : 10'd5;
      whole_d.sign = logarithm[31];
      value_d = logarithm[31] ? -logarithm : logarithm;
    end
  end

  heddle_stage_register #(.Width(FinishBits + 32), .Present(Cuts[0])) u_whole (
    .clk_i, .valid_i, .data_i({whole_d, value_d}), .valid_o(is_whole), .data_o({whole_q, value_q})
  );

  // ---- Normalisation. The scale becomes the biased exponent, less one.

  heddle_sfu_pkg::finish_t normal_d, normal_q;
  logic [31:0] digits;
  logic [24:0] halves_q;
  logic [4:0] zeros;
  logic is_normal;

  heddle_leading_zeros #(.Width(32)) u_zeros (.bits_i(value_q), .count_o(zeros));

  assign digits = value_q << zeros;
  always_comb begin
    normal_d = whole_q;
    normal_d.scale = whole_q.scale + 10'd129 - 10'(zeros);
    if (value_q == '0 && whole_q.outcome == heddle_sfu_pkg::Interpolated) normal_d.outcome = heddle_sfu_pkg::Zero;
  end

  heddle_stage_register #(.Width(FinishBits + 25), .Present(Cuts[1])) u_normal (
    .clk_i, .valid_i(is_whole), .data_i({normal_d, digits[31:7]}), .valid_o(is_normal), .data_o({normal_q, halves_q})
  );

  // ---- Rounding. A carry out of the fraction lands in the exponent.

  logic [24:0] halves;
  logic [31:0] rounded;
  logic [30:0] size;
  logic subnormal, unused_valid, unused_bits;

  assign subnormal = normal_q.scale[9];
  assign halves = subnormal ? (halves_q >> 1) >> ~normal_q.scale[8:0] : halves_q;
  assign rounded = {subnormal ? 9'b0 : normal_q.scale[8:0] + 9'd1, halves[23:1]} + 32'(halves[0]);
  assign unused_bits = ^{digits[6:0], halves[24], normal_q.op};

  always_comb begin
    case (normal_q.outcome)
      heddle_sfu_pkg::Interpolated: begin
        if (normal_q.flush && rounded[31:23] == '0) size = '0;
        else size = rounded[31] || &rounded[30:23] ? Infinity : rounded[30:0];
      end
      heddle_sfu_pkg::Zero: size = '0;
      heddle_sfu_pkg::One: size = One;
      default: size = Infinity;
    endcase
  end

  heddle_stage_register #(.Width(32), .Present(Cuts[2])) u_result (
    .clk_i, .valid_i(is_normal), .data_i(normal_q.outcome == heddle_sfu_pkg::NotANumber ? Nan : {normal_q.sign, size}),
    .valid_o(unused_valid), .data_o(result_o)
  );
endmodule
