// cvt between integers and FP32, in five stages. Every source becomes a sign and a whole magnitude, and every result is
// made from those, but for a float that needs no rounding.
module heddle_converter (
  input  logic                    clk_i,
  input  logic                    valid_i,
  input  heddle_sm_pkg::utility_t command_i,
  input  logic [63:0]             a_i,
  output logic [63:0]             result_o
);
  localparam logic [31:0] One = {1'b0, heddle_sp_pkg::One};

  typedef struct packed {
    logic [1:0]  rounding, width;
    logic        is_signed, is_float, saturates;
    logic        negative, too_large, nan, passes;
    logic [31:0] source;
  } carried_t;

  carried_t aligned_q, rounded_q, counted_q, shifted_q;
  logic [3:0] valid_q;

  // ---- The integer part of a float, and what lies below it; or an integer's magnitude, but for the 1 of its negation.

  logic [88:0] fixed;  // With 25 bits of fraction.
  logic [63:0] whole, magnitude_q, total_q, kept_q, normal_q;
  logic [31:0] source;
  logic [7:0] exponent;
  logic [1:0] lost_q;
  logic negates_q, unused_command;

  heddle_float_source u_source (
    .value_i(a_i[31:0]), .flush_i(command_i.ftz), .absolute_i(1'(command_i.absolute)), .negate_i(1'(command_i.negate)), .value_o(source)
  );
  heddle_extender u_whole (.value_i(a_i), .width_i(command_i.source_width), .is_signed_i(command_i.source_is_signed), .value_o(whole));

  assign exponent = source[30:23];
  assign fixed = exponent < 8'd125 ? 89'(source[30:0] != '0) : 89'({1'b1, source[22:0]}) << 7'(exponent - 8'd125);
  assign unused_command = ^command_i;

  logic [5:0] zeros, zeros_q;
  logic [63:0] limit, as_integer, integer_result;
  logic [30:0] as_float;
  logic [31:0] float_result;
  logic [7:0] exponent_q;
  logic over, whole_up, float_up, unused_normal;

  heddle_round_up u_whole_up (
    .rounding_i(aligned_q.rounding), .negative_i(aligned_q.negative), .odd_i(magnitude_q[0]), .lost_i(lost_q), .up_o(whole_up)
  );
  heddle_leading_zeros #(.Width(64)) u_zeros (.bits_i(total_q), .count_o(zeros));
  heddle_extender u_integer (.value_i(as_integer), .width_i(counted_q.width), .is_signed_i(counted_q.is_signed), .value_o(integer_result));
  heddle_round_up u_float_up (
    .rounding_i(shifted_q.rounding), .negative_i(shifted_q.negative), .odd_i(normal_q[40]), .lost_i({normal_q[39], normal_q[38:0] != '0}),
    .up_o(float_up)
  );

  logic [63:0] integer_q, signed_q;
  logic over_q;

  // The greatest magnitude that the result can have with this sign.
  assign limit = !rounded_q.is_signed && rounded_q.negative ? '0
               : ({64{1'b1}} >> (7'd64 - (7'd8 << rounded_q.width) + 7'(rounded_q.is_signed))) ^
                 (rounded_q.negative ? {64{1'b1}} >> (7'd64 - (7'd8 << rounded_q.width)) : '0);
  assign over = rounded_q.too_large || total_q > limit;
  assign as_integer = counted_q.nan ? {counted_q.width == 2'd3, 63'b0} : over_q ? integer_q : signed_q;
  assign as_float = !normal_q[63] ? '0 : {exponent_q, normal_q[62:40]} + 31'(float_up);
  assign float_result = shifted_q.passes ? shifted_q.source : {shifted_q.negative, as_float};
  assign unused_normal = ^{counted_q, shifted_q};

  always_ff @(posedge clk_i) begin
    valid_q <= {valid_q[2:0], valid_i};
    if (valid_i) begin
      aligned_q <= {
        command_i.rounding, command_i.width, command_i.is_signed, command_i.is_float,
        command_i.sat || (command_i.source_is_float && !command_i.is_float),
        command_i.source_is_float ? {source[31], exponent > 8'd190, source[30:0] > heddle_sp_pkg::Infinity, !command_i.integral || exponent > 8'd149}
                                  : {command_i.source_is_signed && whole[63], 3'b0},
        source
      };
      if (command_i.source_is_float) {magnitude_q, lost_q, negates_q} <= {fixed[88:24], fixed[23:0] != '0, 1'b0};
      else {magnitude_q, lost_q, negates_q} <= command_i.source_is_signed && whole[63] ? {~whole, 3'b001} : {whole, 3'b000};
    end
    if (valid_q[0]) begin
      rounded_q <= aligned_q;
      total_q <= magnitude_q + 64'(negates_q || whole_up);
    end
    if (valid_q[1]) begin
      counted_q <= rounded_q;
      {kept_q, zeros_q, over_q, integer_q} <= {total_q, zeros, rounded_q.saturates && over, limit};
      signed_q <= rounded_q.negative ? -total_q : total_q;
    end
    if (valid_q[2]) begin
      shifted_q <= counted_q;
      exponent_q <= 8'd190 - 8'(zeros_q);
      normal_q <= counted_q.is_float ? kept_q << zeros_q : integer_result;
    end
    if (valid_q[3]) begin
      if (!shifted_q.is_float) result_o <= normal_q;
      else if (!shifted_q.saturates) result_o <= {32'b0, shifted_q.nan ? heddle_sp_pkg::Nan : float_result};
      else if (shifted_q.nan || shifted_q.negative) result_o <= '0;
      else result_o <= {32'b0, !shifted_q.passes ? (normal_q[63] ? One : 32'b0) : shifted_q.source > One ? One : shifted_q.source};
    end
  end
endmodule
