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

  for (genvar n = 0; n < 3; n++) begin : gen_operand
    logic [63:0] raw;
    logic [31:0] modified;

    assign raw = n == 0 ? a_i : n == 1 ? b_i : c_i;
    assign modified = {(raw[31] && !command_i.absolute[n]) ^ command_i.negate[n], command_i.flush && raw[30:23] == '0 ? 31'b0 : raw[30:0]};

    if (n < 2) begin : gen_integer
      logic [63:0] extended;
      assign extended = command_i.width == heddle_sp_pkg::Bits16 ? {{48{command_i.is_signed && raw[15]}}, raw[15:0]}
                      : command_i.width == heddle_sp_pkg::Bits32 ? {{32{command_i.is_signed && raw[31]}}, raw[31:0]} : raw;
    end else begin : gen_addend
      logic unused_high;
      assign unused_high = ^raw[63:32];
    end
  end

  logic [31:0] a, b, c;
  logic product_zero, product_infinite, product_sign;

  always_comb begin
    a = gen_operand[0].modified;
    b = gen_operand[1].modified;
    c = gen_operand[2].modified;
    if (op == heddle_sp_pkg::OpFloatAdd) {b, c} = {1'b0, heddle_sp_pkg::One, b};
    // Adding a zero of the product's own sign changes nothing in any rounding mode.
    if (op == heddle_sp_pkg::OpFloatMultiply) c = {a[31] ^ b[31], 31'b0};
  end

  for (genvar n = 0; n < 3; n++) begin : gen_term
    logic [30:0] magnitude;
    logic [63:0] significand;
    logic [9:0] exponent;
    logic [7:0] field;

    assign magnitude = n == 0 ? a[30:0] : n == 1 ? b[30:0] : c[30:0];
    assign field = magnitude[30:23];
    assign significand = {40'b0, field != '0, magnitude[22:0]};
    assign exponent = {2'b0, field[7:1], field[0] || field == '0};
  end

  assign a_o = is_sum ? gen_term[0].significand : op >= heddle_sp_pkg::OpFloatCompare ? 64'(a) : gen_operand[0].gen_integer.extended;
  assign b_o = is_sum ? gen_term[1].significand : op >= heddle_sp_pkg::OpFloatCompare ? 64'(b) : gen_operand[1].gen_integer.extended;
  assign c_o = is_sum ? gen_term[2].significand : c_i;

  logic to_word, wraps;
  assign to_word = command_i.mode[heddle_sp_pkg::ModeWord];
  assign wraps = command_i.mode[heddle_sp_pkg::ModeWraps];
  assign count_o = to_word ? (wraps || c_i[31:5] == '0 ? {2'b0, c_i[4:0]} : 7'd32)
                           : (wraps || c_i[31:6] == '0 ? {1'b0, c_i[5:0]} : 7'd64);

  assign product_zero = a[30:0] == '0 || b[30:0] == '0;
  assign product_infinite = a[30:0] == Infinity || b[30:0] == Infinity;
  assign product_sign = a[31] ^ b[31];
  assign product_top_o = product_zero ? '0 : gen_term[0].exponent + gen_term[1].exponent;
  assign addend_top_o = gen_term[2].exponent + WindowBias;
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
