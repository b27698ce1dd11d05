// The SFU's first four stages: range reduction. Each function becomes a power of two and a fraction in [0, 1), whose
// top bits pick a row of the table.
module heddle_sfu_reduce #(
  parameter logic [3:0] Cuts = '1
) (
  input  logic                    clk_i,
  input  logic                    valid_i,
  input  logic [2:0]              op_i,
  input  logic                    flush_i,
  input  logic [31:0]             argument_i,
  output logic                    valid_o,
  output heddle_sfu_pkg::finish_t finish_o,
  output logic [8:0]              row_o,
  output logic [16:0]             step_o  // Within the row, as a fraction.
);
  localparam int unsigned FinishBits = heddle_sfu_pkg::FinishBits;
  localparam logic [30:0] JustBelow256 = 31'h437f_ffff;  // From 256 on, ex2 overflows or underflows alike.
  localparam logic [31:0] TwoOverPi = 32'ha2f9_836e;
  // At this biased exponent, a significand at the top of 32 bits has 24 fractional ones.
  localparam logic [7:0] FixedPointField = 8'd134;

  // ---- Special arguments, and the normalisation of a subnormal one.

  heddle_sfu_pkg::finish_t sorted_d, sorted_q;
  logic [30:0] magnitude, operand_d, operand_q;  // For rcp, rsqrt and lg2, only its fraction counts.
  logic [23:0] significand;
  logic [4:0] zeros;
  logic sign, zero, infinite, sorted;

  assign {sign, magnitude} = argument_i;
  assign zero = magnitude[30:23] == '0 && (flush_i || magnitude[22:0] == '0);
  assign infinite = magnitude == heddle_sfu_pkg::Infinity;
  assign significand = {magnitude[30:23] != '0, magnitude[22:0]};

  heddle_leading_zeros #(.Width(24)) u_zeros (.bits_i(significand), .count_o(zeros));

  always_comb begin
    sorted_d = {op_i, flush_i, heddle_sfu_pkg::Interpolated, sign, 10'b0};
    sorted_d.scale = significand[23] ? 10'(magnitude[30:23]) - 10'd127 : -10'd126 - 10'(zeros);
    operand_d = {magnitude[30:23], magnitude[22:0] << zeros};
    case (op_i)
      heddle_sfu_pkg::OpRcp: begin
        if (zero) sorted_d.outcome = heddle_sfu_pkg::Infinite;
        if (infinite) sorted_d.outcome = heddle_sfu_pkg::Zero;
      end
      heddle_sfu_pkg::OpRsqrt: begin
        if (zero) sorted_d.outcome = heddle_sfu_pkg::Infinite;
        else if (sign) sorted_d.outcome = heddle_sfu_pkg::NotANumber;
        else if (infinite) sorted_d.outcome = heddle_sfu_pkg::Zero;
      end
      heddle_sfu_pkg::OpEx2: operand_d = magnitude > JustBelow256 ? JustBelow256 : magnitude;
      heddle_sfu_pkg::OpLg2: begin
        sorted_d.sign = zero;
        if (zero || infinite) sorted_d.outcome = heddle_sfu_pkg::Infinite;
        if (sign && !zero) sorted_d.outcome = heddle_sfu_pkg::NotANumber;
      end
      default: begin
        operand_d = magnitude;
        if (infinite) sorted_d.outcome = heddle_sfu_pkg::NotANumber;
      end
    endcase
    if (magnitude > heddle_sfu_pkg::Infinity) sorted_d.outcome = heddle_sfu_pkg::NotANumber;
  end

  heddle_stage_register #(.Width(FinishBits + 31), .Present(Cuts[0])) u_sorted (
    .clk_i, .valid_i, .data_i({sorted_d, operand_d}), .valid_o(sorted), .data_o({sorted_q, operand_q})
  );

  // ---- An angle is turned into quadrants, in two partial products.

  heddle_sfu_pkg::finish_t turned_q;
  logic [39:0] low_d, high_d, high_q;
  logic [23:0] low_q;
  logic [30:0] turned_operand;
  logic turned;

  assign low_d = 40'({1'b1, operand_q[22:0]}) * 40'(TwoOverPi[15:0]);
  assign high_d = 40'({1'b1, operand_q[22:0]}) * 40'(TwoOverPi[31:16]);

  heddle_stage_register #(.Width(FinishBits + 31 + 24 + 40), .Present(Cuts[1])) u_turned (
    .clk_i, .valid_i(sorted), .data_i({sorted_q, operand_q, low_d[39:16], high_d}),
    .valid_o(turned), .data_o({turned_q, turned_operand, low_q, high_q})
  );

  // ---- ex2 and the sines share the conversion to fixed point. Bits that leave the top are dropped.

  heddle_sfu_pkg::finish_t fixed_finish;
  logic [39:0] quadrants;
  logic [31:0] digits, doubled_d, doubled_q;  // With 24 fractional bits.
  logic [7:0] field;
  logic is_fixed, unused_bits;

  assign field = turned_operand[30:23];
  assign quadrants = high_q + 40'(low_q);
  assign digits = turned_q.op == heddle_sfu_pkg::OpEx2 ? {1'b1, turned_operand[22:0], 8'b0} : quadrants[39:8];
  assign unused_bits = ^{quadrants[7:0], low_d[15:0]};

  always_comb begin
    if (turned_q.op != heddle_sfu_pkg::OpEx2 && turned_q.op < heddle_sfu_pkg::OpSin) doubled_d = {8'b0, turned_operand[22:0], 1'b0};
    else if (field < FixedPointField) doubled_d = digits >> (FixedPointField - field);
    else doubled_d = digits << (field > FixedPointField + 8'd31 ? 5'd31 : 5'(field - FixedPointField));
  end

  heddle_stage_register #(.Width(FinishBits + 32), .Present(Cuts[2])) u_fixed (
    .clk_i, .valid_i(turned), .data_i({turned_q, doubled_d}), .valid_o(is_fixed), .data_o({fixed_finish, doubled_q})
  );

  // ---- The fraction is rounded to 23 bits, and finds its row.

  heddle_sfu_pkg::finish_t finish;
  logic [31:0] fixed, negative;
  logic [22:0] fraction;
  logic [8:0] first_row, row;
  logic [1:0] quadrant;

  assign fixed = (doubled_q + 32'd1) >> 1;
  assign negative = -fixed;
  assign quadrant = fixed[24:23] + 2'(fixed_finish.op == heddle_sfu_pkg::OpCos);

  always_comb begin
    finish = fixed_finish;
    fraction = fixed[22:0];
    case (fixed_finish.op)
      heddle_sfu_pkg::OpRcp: begin
        first_row = heddle_sfu_table_pkg::ReciprocalRow;
        finish.scale = -fixed_finish.scale;
      end
      heddle_sfu_pkg::OpRsqrt: begin
        first_row = fixed_finish.scale[0] ? heddle_sfu_table_pkg::OddRootRow : heddle_sfu_table_pkg::EvenRootRow;
        finish.scale = -{fixed_finish.scale[9], fixed_finish.scale[9:1]};
      end
      heddle_sfu_pkg::OpEx2: begin
        first_row = heddle_sfu_table_pkg::PowerRow;
        if (fixed_finish.sign) fraction = negative[22:0];
        finish.scale = (fixed_finish.sign ? {negative[31], negative[31:23]} : 10'(fixed[31:23])) + 10'd1;
        finish.sign = 1'b0;
      end
      heddle_sfu_pkg::OpLg2: first_row = heddle_sfu_table_pkg::LogarithmRow;
      default: begin
        first_row = heddle_sfu_table_pkg::SineRow;
        // Odd quadrants run backwards, from a whole 1 that has no row.
        if (quadrant[0]) fraction = negative[22:0];
        finish.scale = '0;
        finish.sign = quadrant[1] ^ (fixed_finish.sign && fixed_finish.op == heddle_sfu_pkg::OpSin);
        if (quadrant[0] && fixed[22:0] == '0 && fixed_finish.outcome == heddle_sfu_pkg::Interpolated) begin
          finish.outcome = heddle_sfu_pkg::One;
        end
      end
    endcase
  end

  // The reciprocal has 128 rows, and the other functions 64.
  logic is_reciprocal;
  assign is_reciprocal = fixed_finish.op == heddle_sfu_pkg::OpRcp;
  assign row = first_row | (is_reciprocal ? 9'(fraction[22:16]) : 9'(fraction[22:17]));

  heddle_stage_register #(.Width(FinishBits + 9 + 17), .Present(Cuts[3])) u_reduced (
    .clk_i, .valid_i(is_fixed), .data_i({finish, row, is_reciprocal ? {fraction[15:0], 1'b0} : fraction[16:0]}),
    .valid_o, .data_o({finish_o, row_o, step_o})
  );
endmodule
