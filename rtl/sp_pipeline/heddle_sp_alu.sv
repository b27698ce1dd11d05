// All that the SP does without its multiplier and its adder: shifts, logic, comparisons and choices. Combinational.
module heddle_sp_alu (
  input  logic [4:0]  op_i,
  input  logic [15:0] mode_i,
  input  logic        signed_i,
  input  logic [2:0]  predicates_i,  // {r, q, p}
  input  logic [63:0] a_i,
  input  logic [63:0] b_i,
  input  logic [31:0] c_i,
  input  logic [6:0]  count_i,
  output logic [63:0] value_o,       // For the other operations, a.
  output logic [1:0]  flags_o
);
  logic p, q, r, is_float;
  assign {r, q, p} = predicates_i;
  assign is_float = op_i >= heddle_sp_pkg::OpFloatCompare;

  // ---- Comparison. FP32 magnitudes compare as integers do.

  logic below, same, a_is_nan, b_is_nan, a_negative, b_negative, less, zeros, holds;
  logic [1:0] relation;
  logic [63:0] x, y;

  assign x = {a_i[63:32], a_i[31] && !is_float, a_i[30:0]};
  assign y = {b_i[63:32], b_i[31] && !is_float, b_i[30:0]};
  assign below = x < y;
  assign same = x == y;
  assign a_negative = is_float ? a_i[31] : signed_i && a_i[63];
  assign b_negative = is_float ? b_i[31] : signed_i && b_i[63];
  assign less = a_negative != b_negative ? a_negative : is_float && a_negative ? !below && !same : below;
  assign a_is_nan = is_float && a_i[30:0] > heddle_sp_pkg::Infinity;
  assign b_is_nan = is_float && b_i[30:0] > heddle_sp_pkg::Infinity;
  assign zeros = is_float && a_i[30:0] == '0;

  always_comb begin
    if (a_is_nan || b_is_nan) relation = heddle_sp_pkg::Unordered;
    else if (same && (a_negative == b_negative || zeros)) relation = heddle_sp_pkg::Equal;
    else relation = less ? heddle_sp_pkg::Less : heddle_sp_pkg::Greater;
  end
  assign holds = op_i == heddle_sp_pkg::OpCompareOn && same ? r : mode_i[{2'b0, relation}];

  // ---- One shifter serves both directions: left by n is right by 64 - n.

  logic shifts_right;
  logic [63:0] shifted;
  logic [127:0] funnel;

  assign shifts_right = op_i == heddle_sp_pkg::OpShiftRight;
  assign funnel = shifts_right ? {{64{signed_i && a_i[63]}}, a_i} : {1'b0, a_i, 63'b0};
  assign shifted = count_i[6] ? {64{funnel[127]}} : funnel[{1'b0, count_i[5:0] ^ {6{!shifts_right}}}+:64];

  // ---- Logic. Only its low word has a third operand.

  logic [63:0] looked_up, bytes;
  logic [31:0] permuted;

  assign bytes = {b_i[31:0], a_i[31:0]};

  always_comb begin
    {looked_up, permuted} = 'x;
    if (op_i == heddle_sp_pkg::OpLogic) begin
      looked_up = '0;
      for (int row = 0; row < 8; row++) begin
        looked_up = looked_up | ({64{mode_i[row]}} & (row[2] ? a_i : ~a_i) & (row[1] ? b_i : ~b_i) & (row[0] ? {32'b0, c_i} : ~{32'b0, c_i}));
      end
    end
    if (op_i == heddle_sp_pkg::OpPermute) begin
      for (int part = 0; part < 4; part++) begin
        permuted[8*part+:8] = bytes[{c_i[4*part+:3], 3'b0}+:8];
        if (c_i[4*part+3]) permuted[8*part+:8] = {8{permuted[8*part+7]}};
      end
    end
  end

  always_comb begin
    case (op_i)
      heddle_sp_pkg::OpShiftAdd, heddle_sp_pkg::OpShiftLeft, heddle_sp_pkg::OpShiftRight: begin
        value_o = {shifted[63:32], mode_i[heddle_sp_pkg::ModeHigh] ? shifted[63:32] : shifted[31:0]};
      end
      heddle_sp_pkg::OpExtreme, heddle_sp_pkg::OpFloatExtreme: begin
        if (a_is_nan && b_is_nan) value_o = {32'b0, heddle_sp_pkg::Nan};
        else value_o = b_is_nan || (!a_is_nan && less == p) ? a_i : b_i;
      end
      heddle_sp_pkg::OpLogic: value_o = looked_up;
      heddle_sp_pkg::OpPermute: value_o = {32'b0, permuted};
      heddle_sp_pkg::OpSelect, heddle_sp_pkg::OpFloatSelect: value_o = p ? a_i : b_i;
      default: value_o = a_i;
    endcase

    if (op_i == heddle_sp_pkg::OpPredicates) flags_o = {mode_i[{1'b0, r, p, q}], mode_i[{1'b1, r, p, q}]};
    else if (op_i == heddle_sp_pkg::OpLogic) flags_o = {1'b0, mode_i[{1'b1, looked_up[31:0] != '0, p, q}]};
    else flags_o = {mode_i[{1'b1, !holds, p, q}], mode_i[{1'b1, holds, p, q}]};
  end
endmodule
