// The SP's first stage: extends integers, applies FP32's signs, and finds the terms of a fused multiply-add.
// Combinational.
module heddle_sp_prepare (
  input  heddle_sp_pkg::command_t command_i,
  input  logic [63:0]             a_i,
  input  logic [63:0]             b_i,
  input  logic [63:0]             c_i,
  output logic [63:0]             a_o,      // For an FP32 sum, these three are the significands.
  output logic [63:0]             b_o,
  output logic [63:0]             c_o,
  output logic [6:0]              count_o,  // Of a shift.
  output logic [9:0]              product_top_o,  // The exponents that each would give the window, plus WindowBias.
  output logic [9:0]              addend_top_o,
  output logic                    subtracts_o,
  output heddle_sp_pkg::finish_t  finish_o
);
  // The exponents of two factors, less this, give that of the window's top bit.
  localparam logic [9:0] WindowBias = 10'd100;
  localparam logic [30:0] Infinity = heddle_sp_pkg::Infinity;

  logic [4:0] op;
  logic is_sum, is_shift;
  assign op = command_i.op;
  assign is_sum = op >= heddle_sp_pkg::OpFloatAdd;
  assign is_shift = op == heddle_sp_pkg::OpShiftAdd || op == heddle_sp_pkg::OpShiftLeft || op == heddle_sp_pkg::OpShiftRight;

  function automatic logic [63:0] extended(input logic [63:0] raw);
    if (command_i.width == heddle_sp_pkg::Bits16) extended = {{48{command_i.is_signed && raw[15]}}, raw[15:0]};
    else if (command_i.width == heddle_sp_pkg::Bits32) extended = {{32{command_i.is_signed && raw[31]}}, raw[31:0]};
    else extended = raw;
  endfunction

  function automatic logic [31:0] modified(input logic [31:0] raw, input logic negate, input logic absolute);
    modified = {(raw[31] && !absolute) ^ negate, command_i.flush && raw[30:23] == '0 ? 31'b0 : raw[30:0]};
  endfunction

  function automatic logic [63:0] significand(input logic [30:0] magnitude);
    significand = {40'b0, magnitude[30:23] != '0, magnitude[22:0]};
  endfunction

  function automatic logic [9:0] exponent(input logic [7:0] field);
    exponent = {2'b0, field[7:1], field[0] || field == '0};
  endfunction

  logic [31:0] a, b, c;
  logic product_zero, product_infinite, product_sign;

  always_comb begin
    a = modified(a_i[31:0], command_i.negate[0], command_i.absolute[0]);
    b = modified(b_i[31:0], command_i.negate[1], command_i.absolute[1]);
    c = modified(c_i[31:0], command_i.negate[2], command_i.absolute[2]);
    if (op == heddle_sp_pkg::OpFloatAdd) {b, c} = {1'b0, heddle_sp_pkg::One, b};
    // Adding a zero of the product's own sign changes nothing in any rounding mode.
    if (op == heddle_sp_pkg::OpFloatMultiply) c = {a[31] ^ b[31], 31'b0};

    if (is_sum) {a_o, b_o, c_o} = {significand(a[30:0]), significand(b[30:0]), significand(c[30:0])};
    else if (op >= heddle_sp_pkg::OpFloatCompare) {a_o, b_o, c_o} = {32'b0, a, 32'b0, b, c_i};
    else {a_o, b_o, c_o} = {extended(a_i), extended(b_i), c_i};
  end

  logic to_word, wraps;
  assign to_word = command_i.mode[heddle_sp_pkg::ModeWord];
  assign wraps = command_i.mode[heddle_sp_pkg::ModeWraps];
  assign count_o = to_word ? (wraps || c_i[31:5] == '0 ? {2'b0, c_i[4:0]} : 7'd32)
                           : (wraps || c_i[31:6] == '0 ? {1'b0, c_i[5:0]} : 7'd64);

  assign product_zero = a[30:0] == '0 || b[30:0] == '0;
  assign product_infinite = a[30:0] == Infinity || b[30:0] == Infinity;
  assign product_sign = a[31] ^ b[31];
  assign product_top_o = product_zero ? '0 : exponent(a[30:23]) + exponent(b[30:23]);
  assign addend_top_o = exponent(c[30:23]) + WindowBias;
  assign subtracts_o = product_sign != c[31];

  logic is_wide_product;
  assign is_wide_product = op == heddle_sp_pkg::OpMultiplyWide;

  assign finish_o.is_float = is_sum;
  assign finish_o.is_wide = is_wide_product ? command_i.width == heddle_sp_pkg::Bits32
                                            : command_i.width == heddle_sp_pkg::Bits64 && !(is_shift && to_word);
  assign finish_o.takes_high = is_wide_product && command_i.mode[heddle_sp_pkg::ModeHigh];
  assign finish_o.is_short = command_i.width == heddle_sp_pkg::Bits16 && !is_wide_product;
  assign finish_o.is_signed = command_i.is_signed;
  assign finish_o.carries = op <= heddle_sp_pkg::OpMultiplyWide;
  assign finish_o.flags = {1'b0, op == heddle_sp_pkg::OpSubtract};
  assign finish_o.flush = command_i.flush;
  assign finish_o.saturate = command_i.mode[heddle_sp_pkg::ModeSaturates];
  assign finish_o.rounding = command_i.mode[1:0];
  assign finish_o.nan = a[30:0] > Infinity || b[30:0] > Infinity || c[30:0] > Infinity ||
      (product_infinite && (product_zero || (c[30:0] == Infinity && subtracts_o)));
  assign finish_o.infinite = product_infinite || c[30:0] == Infinity;
  assign finish_o.sign = c[30:0] == Infinity ? c[31] : product_sign;
  assign finish_o.exponent = -9'(WindowBias);  // The greater top is added later.

  logic unused_command;
  assign unused_command = ^command_i;
endmodule
