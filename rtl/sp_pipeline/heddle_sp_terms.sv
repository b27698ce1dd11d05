// The SP's second and third stages, which reduce every operation to a sum of three terms and a few ones. Integers and
// FP32 significands share one multiplier.
module heddle_sp_terms #(
  parameter  logic [1:0]  Cuts   = '1,
  localparam int unsigned Window = heddle_sp_pkg::Window
) (
  input  logic                    clk_i,
  input  logic                    valid_i,
  input  heddle_sp_pkg::command_t command_i,
  input  heddle_sp_pkg::finish_t  finish_i,
  input  logic [2:0]              predicates_i,
  input  logic [63:0]             a_i,
  input  logic [63:0]             b_i,
  input  logic [63:0]             c_i,
  input  logic [6:0]              count_i,
  input  logic [9:0]              product_top_i,
  input  logic [9:0]              addend_top_i,
  input  logic                    subtracts_i,

  output logic                    valid_o,
  output heddle_sp_pkg::finish_t  finish_o,
  output logic [63:0]             first_o,
  output logic [Window:0]         second_o,  // In two's complement, for FP32.
  output logic [31:0]             third_o,
  output logic [2:0]              ones_o
);
  localparam logic [6:0] BitsBelowAddend = 7'(Window - 24);

  // ---- Second stage: partial products, and everything else that an operation does before its sum.

  typedef struct packed {
    logic [159:0] products;  // Of a and each byte of b.
    logic [31:0] signs;  // What negative factors take off the high word.
    logic [63:0] value, addend;
    logic [31:0] third;
    logic [6:0]  distance;  // Of an FP32 addend below the window's top.
    logic [2:0]  ones;
    logic        multiplies, upper_half, negates, subtracts;
  } parts_t;
  parts_t parts_d, parts_q;
  heddle_sp_pkg::finish_t parts_finish_d, parts_finish_q;

  logic [63:0] value;
  logic [4:0] op;
  logic [1:0] flags;
  logic p, q, sums_b, multiplies, negates_a, negates_addend, negates_third, parts_valid;
  logic [9:0] gap;

  assign op = command_i.op;
  assign {q, p} = predicates_i[1:0];

  heddle_sp_alu u_alu (
    .op_i(op), .mode_i(command_i.mode), .signed_i(command_i.is_signed), .predicates_i, .a_i, .b_i, .c_i(c_i[31:0]),
    .count_i, .value_o(value), .flags_o(flags)
  );

  logic [159:0] products, parts;
  logic [2:0] negations;

  assign multiplies = op >= heddle_sp_pkg::OpMultiplyLow && op <= heddle_sp_pkg::OpMultiplyWide;
  assign sums_b = op <= heddle_sp_pkg::OpShiftAdd;
  assign negates_a = op == heddle_sp_pkg::OpAbsolute ? a_i[63] : sums_b && command_i.negate[0];
  assign negates_addend = sums_b ? command_i.negate[1] || op == heddle_sp_pkg::OpSubtract
                                 : multiplies && command_i.negate[2];
  assign negates_third = op == heddle_sp_pkg::OpAdd && command_i.negate[2];
  assign negations = command_i.complement ? '0 : 3'(negates_a) + 3'(negates_addend) + 3'(negates_third);
  assign gap = product_top_i - addend_top_i;

  always_comb begin
    parts_d = 'x;
    products = 'x;
    if (valid_i) begin
      for (int i = 0; i < 4; i++) products[40*i+:40] = 40'(a_i[31:0]) * 40'(b_i[8*i+:8]);
      parts_d.products = products;
      parts_d.signs = (a_i[63] ? b_i[31:0] : '0) + (b_i[63] ? a_i[31:0] : '0);
      parts_d.value = value;
      parts_d.multiplies = multiplies;
      parts_d.upper_half = op == heddle_sp_pkg::OpMultiplyHigh;
      parts_d.negates = negates_a;
      parts_d.subtracts = subtracts_i;
      parts_d.addend = (sums_b ? b_i : multiplies || finish_i.is_float ? c_i : '0) ^ {64{negates_addend}};
      parts_d.third = op == heddle_sp_pkg::OpAdd ? c_i[31:0] ^ {32{negates_third}} : '0;
      parts_d.ones = finish_i.is_float ? 3'(subtracts_i) : op == heddle_sp_pkg::OpSubtract ? 3'(!p)
                   : negations + 3'(finish_i.carries && p) + 3'(finish_i.carries && q);
      // A product too small to reach the addend's last place only has to be sticky, so it stays where it is.
      parts_d.distance = gap[9] ? '0 : gap > 10'(Window) ? 7'(Window) : gap[6:0];
    end
  end

  always_comb begin
    parts_finish_d = finish_i;
    parts_finish_d.exponent = finish_i.exponent + (gap[9] ? addend_top_i[8:0] : product_top_i[8:0]);
    if (!finish_i.carries) parts_finish_d.flags = flags;
  end

  heddle_stage_register #(.Width($bits(parts_d) + heddle_sp_pkg::FinishBits), .Present(Cuts[0])) u_parts (
    .clk_i, .valid_i, .data_i({parts_finish_d, parts_d}), .valid_o(parts_valid), .data_o({parts_finish_q, parts_q})
  );

  // ---- Third stage: the product, and an FP32 addend aligned to it. What falls off the bottom is remembered in bit 0.

  logic [63:0] product, first, in_sum;
  logic [23:0] lost;
  logic [Window-1:0] aligned;
  logic [Window:0] second;

  assign parts = parts_q.products;
  assign in_sum = {{32{parts_finish_q.is_wide}}, 32'hffff_ffff};

  localparam int unsigned TermBits = heddle_sp_pkg::FinishBits + 64 + Window + 1 + 32 + 3;
  logic [TermBits-1:0] terms;

  always_comb begin
    {product, first} = 'x;
    {lost, aligned} = 'x;
    second = 'x;
    terms = 'x;
    if (parts_valid) begin
      product = {24'b0, parts[0+:40]} + {16'b0, parts[40+:40], 8'b0} + {8'b0, parts[80+:40], 16'b0} +
          {parts[120+:40], 24'b0} - {parts_q.signs, 32'b0};
      if (parts_finish_q.is_float) begin
        lost = parts_q.distance > BitsBelowAddend ? ~(24'hff_ffff << (parts_q.distance - BitsBelowAddend)) : '0;
        aligned = {parts_q.addend[23:0], {(Window - 24) {1'b0}}} >> parts_q.distance |
            Window'((parts_q.addend[23:0] & lost) != '0);
        first = {13'b0, product[47:0], 3'b0};
        second = {1'b0, aligned} ^ {(Window + 1) {parts_q.subtracts}};
      end else begin
        if (!parts_q.multiplies) first = (parts_q.value ^ {64{parts_q.negates}}) & in_sum;
        else if (!parts_q.upper_half) first = product & in_sum;
        else first = {32'b0, parts_finish_q.is_short ? product[47:16] : product[63:32]};
        second = {14'b0, parts_q.addend & in_sum};
      end
      terms = {parts_finish_q, parts_q.ones, second, first, parts_q.third};
    end
  end

  heddle_stage_register #(.Width(TermBits), .Present(Cuts[1])) u_terms (
    .clk_i, .valid_i(parts_valid), .data_i(terms), .valid_o, .data_o({finish_o, ones_o, second_o, first_o, third_o})
  );

  logic unused_command;
  assign unused_command = ^command_i;
endmodule
