// The SP's last four stages: the sum, its leading zeros, its normalisation and its rounding. An integer is complete after
// the first two, and passes the others in the window.
module heddle_sp_sum #(
  parameter  logic [3:0]  Cuts   = '1,
  localparam int unsigned Window = heddle_sp_pkg::Window
) (
  input  logic                   clk_i,
  input  logic                   valid_i,
  input  heddle_sp_pkg::finish_t finish_i,
  input  logic [63:0]            first_i,
  input  logic [Window:0]        second_i,
  input  logic [31:0]            third_i,
  input  logic [2:0]             ones_i,
  output logic [63:0]            result_o,
  output logic [1:0]             flags_o
);
  localparam int unsigned FinishBits = heddle_sp_pkg::FinishBits;
  localparam logic [30:0] Infinity = heddle_sp_pkg::Infinity;

  // ---- The sum. Where FP32's terms differ in sign, their other difference is found beside it.

  heddle_sp_pkg::finish_t summed_d, summed;
  logic [Window:0] sum;
  logic [Window-1:0] reversed, magnitude_d;
  logic sum_valid, opposed;

  assign sum = (Window + 1)'(first_i) + second_i + (Window + 1)'(third_i) + (Window + 1)'(ones_i);
  assign reversed = ~({26'b0, first_i[50:0]} + second_i[Window-1:0]);

  always_comb begin
    summed_d = finish_i;
    summed_d.sign = finish_i.sign ^ (sum[Window] && !finish_i.infinite);
  end

  heddle_stage_register #(.Width(FinishBits + Window + 1), .Present(Cuts[0])) u_sum (
    .clk_i, .valid_i, .data_i({summed_d, sum[Window] ? reversed : sum[Window-1:0], second_i[Window]}),
    .valid_o(sum_valid), .data_o({summed, magnitude_d, opposed})
  );

  // ---- Its leading zeros, its carries, and the sign of an exact zero.

  heddle_sp_pkg::finish_t signed_d, signed_q;
  logic [Window-1:0] magnitude_q;
  logic [6:0] zeros_d, zeros_q;
  logic [1:0] carries;
  logic magnitude_valid;

  assign carries = summed.is_wide ? magnitude_d[65:64] : magnitude_d[33:32];

  heddle_leading_zeros #(.Width(Window)) u_zeros (.bits_i(magnitude_d), .count_o(zeros_d));

  always_comb begin
    signed_d = summed;
    if (summed.carries) signed_d.flags = summed.flags ^ {carries[1], carries != '0};
    if (opposed && magnitude_d == '0 && !summed.infinite) signed_d.sign = summed.rounding == heddle_sp_pkg::RoundDown;
  end

  heddle_stage_register #(.Width(FinishBits + Window + 7), .Present(Cuts[1])) u_magnitude (
    .clk_i, .valid_i(sum_valid), .data_i({signed_d, magnitude_d, zeros_d}),
    .valid_o(magnitude_valid), .data_o({signed_q, magnitude_q, zeros_q})
  );

  // ---- The leading one goes to the top, but no further than the least exponent allows: that leaves a subnormal.
  // A result is flushed only if it is still tiny when rounded to all 24 bits, so flushing allows one place more.

  heddle_sp_pkg::finish_t normal_d, normal_q;
  logic [8:0] room;
  logic [6:0] places;
  logic [Window-1:0] window;
  logic [63:0] digits_d, digits_q;  // For FP32, {24 digits, half, sticky}.
  logic digits_valid;

  assign room = signed_q.exponent - 9'(!signed_q.flush);
  assign places = room < 9'(zeros_q) ? room[6:0] : zeros_q;
  assign window = magnitude_q << places;

  always_comb begin
    normal_d = signed_q;
    normal_d.exponent = window[Window-1] ? signed_q.exponent - 9'(places) : '0;
    digits_d = magnitude_q[63:0];
    if (signed_q.is_float) digits_d[25:0] = {window[Window-1-:25], window[Window-26:0] != '0};
    else if (signed_q.takes_high) digits_d[31:0] = magnitude_q[63:32];
    else if (signed_q.is_short) digits_d[31:16] = {16{signed_q.is_signed && magnitude_q[15]}};
  end

  heddle_stage_register #(.Width(FinishBits + 64), .Present(Cuts[2])) u_digits (
    .clk_i, .valid_i(magnitude_valid), .data_i({normal_d, digits_d}), .valid_o(digits_valid), .data_o({normal_q, digits_q})
  );

  // ---- Rounding. A carry out of the fraction lands in the exponent, which is just what it means.

  logic nearest, outwards, half, sticky, up, unused_valid, unused_finish;
  logic [31:0] rounded, low;
  logic [30:0] size;

  assign nearest = normal_q.rounding == heddle_sp_pkg::RoundNearestEven;
  assign outwards = normal_q.rounding == (normal_q.sign ? heddle_sp_pkg::RoundDown : heddle_sp_pkg::RoundUp);
  assign {half, sticky} = digits_q[1:0];
  assign up = nearest ? half && (sticky || digits_q[2]) : outwards && (half || sticky);
  assign rounded = {normal_q.exponent, digits_q[24:2]} + 32'(up);

  always_comb begin
    if (normal_q.infinite) size = Infinity;
    else if (rounded[31] || &rounded[30:23]) size = nearest || outwards ? Infinity : Infinity - 31'd1;
    else size = normal_q.flush && (!digits_q[25] || rounded[30:23] == '0) ? '0 : rounded[30:0];

    if (!normal_q.is_float) low = digits_q[31:0];
    else if (!normal_q.saturate) low = normal_q.nan ? heddle_sp_pkg::Nan : {normal_q.sign, size};
    else if (normal_q.nan || normal_q.sign) low = '0;
    else low = {1'b0, size[30] || &size[29:23] ? heddle_sp_pkg::One : size};
  end

  heddle_stage_register #(.Width(2 + 64), .Present(Cuts[3])) u_result (
    .clk_i, .valid_i(digits_valid), .data_i({normal_q.flags, digits_q[63:32], low}),
    .valid_o(unused_valid), .data_o({flags_o, result_o})
  );

  assign unused_finish = ^normal_q;
endmodule
