// The SFU's middle four stages: they look up a row and evaluate c0 + c1 t + c2 t^2, with a truncated squarer. Each
// product is made of two partial ones, which the next stage adds.
module heddle_sfu_interpolate #(
  parameter logic [3:0] Cuts = '1
) (
  input  logic                    clk_i,
  input  logic                    valid_i,
  input  heddle_sfu_pkg::finish_t finish_i,
  input  logic [8:0]              row_i,
  input  logic [16:0]             step_i,
  output logic                    valid_o,
  output heddle_sfu_pkg::finish_t finish_o,
  output logic [28:0]             value_o  // With 28 fractional bits.
);
  localparam int unsigned FinishBits = heddle_sfu_pkg::FinishBits;

  // ---- The ROM, and the square's parts.

  logic [FinishBits-1:0] found_finish, squared_finish, products_finish;
  logic [68:0] found_row;
  logic [16:0] found_step, step;
  logic [23:0] square_low, square_high;
  logic found, squared, multiplied;

  heddle_stage_register #(.Width(FinishBits + 69 + 17 + 2 * 24), .Present(Cuts[0])) u_found (
    .clk_i, .valid_i, .valid_o(found),
    .data_i({finish_i, heddle_sfu_table_pkg::coefficients(row_i), step_i,
             24'(step_i[16:1]) * 24'(step_i[8:1]), 24'(step_i[16:1]) * 24'(step_i[16:9])}),
    .data_o({found_finish, found_row, found_step, square_low, square_high})
  );

  // ---- The square.

  logic [31:0] whole_square;
  logic [28:0] c0, constant;
  logic [23:0] c1;
  logic [15:0] c2;
  logic [14:0] square;

  assign whole_square = {square_high, 8'b0} + 32'(square_low);

  heddle_stage_register #(.Width(FinishBits + 69 + 17 + 15), .Present(Cuts[1])) u_squared (
    .clk_i, .valid_i(found), .data_i({found_finish, found_row, found_step, whole_square[31:17]}),
    .valid_o(squared), .data_o({squared_finish, c0, c1, c2, step, square})
  );

  // ---- The two products' parts, in two's complement.

  function automatic logic [32:0] times(input logic [23:0] coefficient, input logic [8:0] factor);
    times = 33'(coefficient) * 33'(factor) - {coefficient[23] ? factor : 9'b0, 24'b0};
  endfunction

  logic [32:0] linear_low, linear_high, quadratic_low, quadratic_high;

  heddle_stage_register #(.Width(FinishBits + 29 + 4 * 33), .Present(Cuts[2])) u_products (
    .clk_i, .valid_i(squared), .valid_o(multiplied),
    .data_i({squared_finish, c0, times(c1, step[8:0]), times(c1, 9'(step[16:9])),
             times({c2, 8'b0}, 9'(square[7:0])), times({c2, 8'b0}, 9'(square[14:8]))}),
    .data_o({products_finish, constant, linear_low, linear_high, quadratic_low, quadratic_high})
  );

  // ---- The sum. Near a root, it can dip below zero.

  logic [32:0] linear;
  logic [24:0] quadratic;
  logic [31:0] sum;
  logic unused_bits;

  assign linear = linear_high + {{9{linear_low[32]}}, linear_low[32:9]};
  assign quadratic = quadratic_high[32:8] + {{8{quadratic_low[32]}}, quadratic_low[32:16]};
  assign sum = 32'(constant) + {{7{linear[32]}}, linear[32:8]} + {{12{quadratic[24]}}, quadratic[24:5]};
  assign unused_bits =
      ^{whole_square[16:0], linear_low[8:0], linear[7:0], quadratic_low[15:0], quadratic_high[7:0], quadratic[4:0]};

  heddle_stage_register #(.Width(FinishBits + 29), .Present(Cuts[3])) u_value (
    .clk_i, .valid_i(multiplied), .data_i({products_finish, sum[31:29] != '0 ? 29'b0 : sum[28:0]}),
    .valid_o, .data_o({finish_o, value_o})
  );
endmodule
