// What one lane stores, given what it has just loaded. Combinational.
module heddle_shared_atomic (
  input  logic [3:0]  op_i,
  input  logic        signed_i,
  input  logic [31:0] found_i,
  input  logic [31:0] operand_i,
  input  logic [31:0] expected_i,
  output logic [31:0] stored_o
);
  logic less, equal, steps, sums, keeps, logical;
  logic [31:0] other, sum, combined;

  assign other = op_i == heddle_shared_pkg::OpCompareSwap ? expected_i : operand_i;
  assign steps = op_i >= heddle_shared_pkg::OpIncrement;
  assign sum = found_i + (steps ? {{31{op_i == heddle_shared_pkg::OpDecrement}}, 1'b1} : operand_i);

  heddle_comparator #(.Width(32)) u_order (
    .a_i({found_i[31] ^ signed_i, found_i[30:0]}), .b_i({other[31] ^ signed_i, other[30:0]}),
    .less_o(less), .equal_o(equal)
  );

  always_comb begin
    {sums, keeps, logical} = '0;
    case (op_i)
      heddle_shared_pkg::OpCount, heddle_shared_pkg::OpAdd: sums = 1'b1;
      heddle_shared_pkg::OpCompareSwap: keeps = !equal;
      heddle_shared_pkg::OpMinimum: keeps = less;
      heddle_shared_pkg::OpMaximum: keeps = !less;
      heddle_shared_pkg::OpAnd, heddle_shared_pkg::OpOr, heddle_shared_pkg::OpXor: logical = 1'b1;
      heddle_shared_pkg::OpIncrement: {sums, logical} = {less, 1'b1};
      heddle_shared_pkg::OpDecrement: sums = found_i != '0 && (less || equal);
      default: ;
    endcase
  end

  // An or is both of these, and an increment that wraps neither.
  assign combined = (op_i == heddle_shared_pkg::OpAnd || op_i == heddle_shared_pkg::OpOr ? found_i & operand_i : '0) |
      (op_i == heddle_shared_pkg::OpXor || op_i == heddle_shared_pkg::OpOr ? found_i ^ operand_i : '0);
  assign stored_o = sums ? sum : keeps ? found_i : logical ? combined : operand_i;
endmodule
