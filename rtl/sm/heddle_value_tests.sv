// Instructions that compare or classify their sources, and then choose a result, in two stages. A predicate is bit 0.
module heddle_value_tests (
  input  logic                    clk_i,
  input  logic                    valid_i,
  input  heddle_sm_pkg::utility_t command_i,
  input  logic [63:0]             a_i,
  input  logic [63:0]             b_i,
  input  logic [31:0]             c_i,
  input  logic                    truth_i,
  output logic [63:0]             result_o
);
  localparam logic [30:0] Infinity = heddle_sp_pkg::Infinity;

  logic [63:0] a, b, a_q, b_q, left, right;
  logic [31:0] x, y, selector, x_q, y_q;
  logic signed [9:0] dividend, divisor;
  logic integers, less, equal, valid_q, less_q, equal_q, truth_q, selects_a_q, outside_q;
  heddle_sm_pkg::utility_t command_q;
  logic [1:0] negate, absolute;

  assign {negate, absolute} = {command_i.negate, command_i.absolute};

  heddle_float_source u_x (.value_i(a_i[31:0]), .flush_i(command_i.ftz), .absolute_i(absolute[0]), .negate_i(negate[0]), .value_o(x));
  heddle_float_source u_y (.value_i(b_i[31:0]), .flush_i(command_i.ftz), .absolute_i(absolute[1]), .negate_i(negate[1]), .value_o(y));
  heddle_float_source u_selector (
    .value_i(c_i), .flush_i(command_i.ftz && command_i.source_is_float), .absolute_i(1'b0), .negate_i(1'b0), .value_o(selector)
  );
  heddle_extender u_a (.value_i(a_i), .width_i(command_i.source_width), .is_signed_i(command_i.source_is_signed), .value_o(a));
  heddle_extender u_b (.value_i(b_i), .width_i(command_i.source_width), .is_signed_i(command_i.source_is_signed), .value_o(b));

  // Keys that order as unsigned numbers, with -0 below +0.
  assign integers = command_i.opcode == heddle_decoder_pkg::OpSet && !command_i.source_is_float;
  assign left = integers ? a ^ {command_i.source_is_signed, 63'b0} : {32'b0, x[31] && !command_i.xorsign ? ~x : {1'b1, x[30:0]}};
  assign right = integers ? b ^ {command_i.source_is_signed, 63'b0} : {32'b0, y[31] && !command_i.xorsign ? ~y : {1'b1, y[30:0]}};
  assign {dividend, divisor} = {2'b0, a_i[30:23], 2'b0, b_i[30:23]};

  heddle_comparator #(.Width(64)) u_order (.a_i(left), .b_i(right), .less_o(less), .equal_o(equal));

  logic [63:0] ones;
  logic [31:0] extreme;
  logic [3:0] relation;
  logic x_nan, y_nan, holds, joined, in_class, takes_x, unused_command;

  heddle_extender u_ones (.value_i({64{1'b1}}), .width_i(command_q.width), .is_signed_i(command_q.is_signed), .value_o(ones));

  assign {x_nan, y_nan} = {x_q[30:0] > Infinity, y_q[30:0] > Infinity};
  assign relation = command_q.source_is_float && (x_nan || y_nan) ? 4'b1000
                  : equal_q || (command_q.source_is_float && (x_q[30:0] | y_q[30:0]) == '0) ? 4'b0010 : less_q ? 4'b0001 : 4'b0100;
  assign holds = (heddle_sm_pkg::Relations[4*command_q.mode+:4] & relation) != '0;
  assign joined = command_q.combine == 2'd0 ? holds : command_q.combine == 2'd1 ? holds && truth_q
                : command_q.combine == 2'd2 ? holds || truth_q : holds ^ truth_q;
  assign takes_x = y_nan || (!x_nan && less_q == (command_q.opcode == heddle_decoder_pkg::OpMin));
  assign extreme = (command_q.nan ? x_nan || y_nan : x_nan && y_nan) ? heddle_sp_pkg::Nan
                 : {command_q.xorsign ? x_q[31] ^ y_q[31] : takes_x ? x_q[31] : y_q[31], takes_x ? x_q[30:0] : y_q[30:0]};
  assign unused_command = ^command_q;

  always_comb begin
    case (8'(command_q.mode))
      heddle_decoder_pkg::TestpFinite: in_class = x_q[30:23] != '1;
      heddle_decoder_pkg::TestpInfinite: in_class = x_q[30:0] == Infinity;
      heddle_decoder_pkg::TestpNumber: in_class = !x_nan;
      heddle_decoder_pkg::TestpNotanumber: in_class = x_nan;
      heddle_decoder_pkg::TestpNormal: in_class = x_q[30:23] != '1 && (x_q[30:23] != '0 || x_q[22:0] == '0);
      default: in_class = x_q[30:23] == '0 && x_q[22:0] != '0;
    endcase
  end

  always_ff @(posedge clk_i) begin
    valid_q <= valid_i;
    if (valid_i) begin
      command_q <= command_i;
      {a_q, b_q, x_q, y_q, less_q, equal_q, truth_q} <= {a_i, b_i, x, y, less, equal, truth_i};
      selects_a_q <= command_i.source_is_float ? selector[30:0] == '0 || (!selector[31] && selector[30:0] <= Infinity) : !selector[31];
      // The short division needs a normal reciprocal, remainder and quotient.
      outside_q <= dividend <= 10'sd24 || dividend == 10'sd255 || divisor <= 10'sd1 || divisor >= 10'sd252 ||
                   dividend - divisor <= -10'sd125 || dividend - divisor >= 10'sd127;
    end
    if (valid_q) begin
      case (command_q.opcode)
        heddle_decoder_pkg::OpSet: result_o <= !joined ? '0 : command_q.is_float ? 64'(heddle_sp_pkg::One) : ones;
        heddle_decoder_pkg::OpSlct: result_o <= selects_a_q ? a_q : b_q;
        heddle_decoder_pkg::OpCopysign: result_o <= {32'b0, x_q[31], y_q[30:0]};
        heddle_decoder_pkg::OpTestp: result_o <= 64'(in_class);
        heddle_decoder_pkg::OpDivCheck: result_o <= 64'(outside_q);
        default: result_o <= 64'(extreme);
      endcase
    end
  end
endmodule
