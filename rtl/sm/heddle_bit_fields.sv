// Bit fields, counts and permutations, in two stages.
module heddle_bit_fields (
  input  logic                    clk_i,
  input  logic                    valid_i,
  input  heddle_sm_pkg::utility_t command_i,
  input  logic [63:0]             a_i,
  input  logic [63:0]             b_i,
  input  logic [63:0]             c_i,  // {e, c}
  output logic [63:0]             result_o
);
  // The selectors of prmt's modes after the plain one, by mode and then by the low bits of c, from the last.
  localparam logic [383:0] Selectors = {
    64'h3232_1010_3232_1010, 64'h3210_2210_1110_0000, 64'h3333_3222_3211_3210,
    64'h3333_2222_1111_0000, 64'h0123_7012_6701_5670, 64'h6543_5432_4321_3210
  };

  logic [63:0] a, pair, value, value_q, mask, mask_q, base_q;
  logic [15:0] selectors;
  logic [7:0] a_count, b_count, position, length, length_q;
  logic [6:0] opcode_q;
  logic [5:0] zeros;
  logic valid_q, signed_q, wide_q, shiftamt_q, inserts, unused_inputs;

  heddle_extender u_a (.value_i(1'(command_i.negate) ? ~a_i : a_i), .width_i(command_i.width), .is_signed_i(command_i.is_signed), .value_o(a));

  assign a_count = command_i.wrap || a_i[31:0] < 32'd32 ? {3'b0, a_i[4:0]} : 8'd32;
  assign b_count = command_i.wrap || b_i[31:0] < 32'd32 ? {3'b0, b_i[4:0]} : 8'd32;
  assign pair = {b_i[31:0], a_i[31:0]};
  assign selectors = Selectors[16*{3'(command_i.mode - 4'd1), c_i[1:0]}+:16];
  assign inserts = opcode_q == heddle_decoder_pkg::OpBfi || opcode_q == heddle_decoder_pkg::OpBmsk;
  assign unused_inputs = ^{command_i, c_i, selectors};

  always_comb begin
    case (command_i.opcode)
      heddle_decoder_pkg::OpBfe: {position, length} = {b_i[7:0], c_i[7:0]};
      heddle_decoder_pkg::OpBfi: {position, length} = {c_i[7:0], c_i[39:32]};
      heddle_decoder_pkg::OpBmsk: {position, length} = {a_count, b_count};
      default: {position, length} = {8'd0, b_count};
    endcase
    value = a;
    mask = length > 8'd63 ? '1 : ~({64{1'b1}} << length[5:0]);
    if (valid_i) begin
      case (command_i.opcode)
        heddle_decoder_pkg::OpBfe: value = a >> position | (command_i.is_signed && a[63] ? ~({64{1'b1}} >> position) : '0);
        heddle_decoder_pkg::OpBfi: {value, mask} = {a_i << position, mask << position};
        heddle_decoder_pkg::OpBmsk: {value, mask} = {{64{1'b1}}, mask << position};
        heddle_decoder_pkg::OpBfind: value = command_i.is_signed && a[63] ? ~a : a;
        heddle_decoder_pkg::OpBrev: for (int at = 0; at < 32; at++) value[at] = a_i[31-at];
        heddle_decoder_pkg::OpPrmt: for (int at = 0; at < 4; at++) value[8*at+:8] = pair[8*selectors[4*at+:3]+:8];
        default: ;
      endcase
    end
  end

  heddle_leading_zeros #(.Width(64)) u_zeros (.bits_i(value_q), .count_o(zeros));

  always_ff @(posedge clk_i) begin
    valid_q <= valid_i;
    if (valid_i) begin
      {opcode_q, signed_q, wide_q, shiftamt_q} <= {command_i.opcode, command_i.is_signed, command_i.width == 2'd3, command_i.shiftamt};
      {value_q, mask_q, length_q} <= {value, mask, length};
      base_q <= command_i.opcode == heddle_decoder_pkg::OpBfi ? b_i : '0;
    end
    if (valid_q) begin
      case (opcode_q)
        heddle_decoder_pkg::OpCnot: result_o <= 64'(value_q == '0);
        heddle_decoder_pkg::OpPopc: result_o <= 64'($countones(value_q[31:0]));
        heddle_decoder_pkg::OpBfind: result_o <= value_q == '0 ? '1 : !shiftamt_q ? {58'b0, ~zeros} : {58'b0, zeros[5] && wide_q, zeros[4:0]};
        heddle_decoder_pkg::OpBrev, heddle_decoder_pkg::OpPrmt: result_o <= value_q;
        // An extracted field has its own sign above it.
        default: result_o <= value_q & mask_q | ~mask_q & (inserts ? base_q : {64{signed_q && length_q != '0 && value_q[6'(length_q-8'd1)]}});
      endcase
    end
  end
endmodule
