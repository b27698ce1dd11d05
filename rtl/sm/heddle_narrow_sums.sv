// 24-bit and dot products, sums of absolute differences, and the sums that saturate, in three stages.
module heddle_narrow_sums (
  input  logic                    clk_i,
  input  logic                    valid_i,
  input  heddle_sm_pkg::utility_t command_i,
  input  logic [63:0]             a_i,
  input  logic [63:0]             b_i,
  input  logic [63:0]             c_i,
  output logic [63:0]             result_o
);
  logic [63:0] a, b, c, addend_q, late_addend_q, term_q, product, total, result;
  logic [64:0] difference;
  logic [4*34-1:0] parts, parts_q;
  logic signed [16:0] left, right;
  logic [32:0] x, y;
  logic [6:0] opcode_q;
  logic [1:0] valid_q, width_q, late_width_q;
  logic narrow, dots, high_q, signed_q, sat_q, late_signed_q, late_sat_q, unused_command;

  heddle_extender u_a (.value_i(a_i), .width_i(command_i.width), .is_signed_i(command_i.is_signed), .value_o(a));
  heddle_extender u_b (.value_i(b_i), .width_i(command_i.width), .is_signed_i(command_i.is_signed), .value_o(b));
  heddle_extender u_c (.value_i(c_i), .width_i(command_i.width), .is_signed_i(command_i.is_signed), .value_o(c));

  assign narrow = command_i.opcode == heddle_decoder_pkg::OpMul24 || command_i.opcode == heddle_decoder_pkg::OpMad24;
  assign dots = command_i.opcode == heddle_decoder_pkg::OpDp4a || command_i.opcode == heddle_decoder_pkg::OpDp2a;
  assign x = narrow ? {{9{command_i.is_signed && a_i[23]}}, a_i[23:0]} : {a_i[31], a_i[31:0]};
  assign y = narrow ? {{9{command_i.is_signed && b_i[23]}}, b_i[23:0]} : {b_i[31], b_i[31:0]};
  assign difference = {command_i.is_signed && a[63], a} - {command_i.is_signed && b[63], b};
  assign unused_command = ^command_i;

  // Four multipliers of 17 bits take the elements of a dot product, or the halves of two factors. The only product of whole
  // words here is the one that saturates, which is signed.
  always_comb begin
    {parts, left, right} = 'x;
    if (valid_i) begin
      for (int n = 0; n < 4; n++) begin
        left = n % 2 != 0 ? x[32:16] : {1'b0, x[15:0]};
        right = n / 2 != 0 ? y[32:16] : {1'b0, y[15:0]};
        if (command_i.opcode == heddle_decoder_pkg::OpDp4a) begin
          left = {{9{command_i.is_signed && a_i[8*n+7]}}, a_i[8*n+:8]};
        end else if (dots) begin
          left = (n / 2 != 0) != command_i.hi ? '0 : {command_i.is_signed && a_i[16*(n%2)+15], a_i[16*(n%2)+:16]};
        end
        if (dots) right = {{9{command_i.source_is_signed && b_i[8*n+7]}}, b_i[8*n+:8]};
        parts[34*n+:34] = 34'(left) * 34'(right);
      end
    end
  end

  logic [64:0] difference_q;
  logic [63:0] outer, middle, top;
  logic [31:0] picked;
  logic dots_q;

  assign outer = 64'($signed(parts_q[33:0]));
  assign middle = 64'($signed(parts_q[67:34])) + 64'($signed(parts_q[101:68]));
  assign top = 64'($signed(parts_q[135:102]));
  assign product = outer + (dots_q ? middle : middle << 16) + (dots_q ? top : top << 32);
  assign picked = dots_q || !high_q ? product[31:0] : opcode_q == heddle_decoder_pkg::OpMad ? product[63:32] : product[47:16];
  assign total = term_q + late_addend_q;

  heddle_extender u_result (.value_i(total), .width_i(late_width_q), .is_signed_i(late_signed_q), .value_o(result));

  always_ff @(posedge clk_i) begin
    valid_q <= {valid_q[0], valid_i};
    if (valid_i) begin
      {opcode_q, dots_q, high_q, sat_q, signed_q, width_q} <= {command_i.opcode, dots, command_i.hi, command_i.sat, command_i.is_signed, command_i.width};
      {parts_q, difference_q} <= {parts, command_i.opcode == heddle_decoder_pkg::OpAdd ? {1'b0, a} : difference};
      addend_q <= command_i.opcode == heddle_decoder_pkg::OpAdd ? b : c;
    end
    if (valid_q[0]) begin
      {late_addend_q, late_sat_q, late_signed_q, late_width_q} <= {addend_q, sat_q, signed_q, width_q};
      case (opcode_q)
        heddle_decoder_pkg::OpAdd, heddle_decoder_pkg::OpSub: term_q <= difference_q[63:0];
        heddle_decoder_pkg::OpSad: term_q <= difference_q[64] ? -difference_q[63:0] : difference_q[63:0];
        default: term_q <= {{32{signed_q && picked[31]}}, picked};
      endcase
    end
    // PTX saturates only signed words.
    if (valid_q[1]) result_o <= late_sat_q && total[33:31] != {3{total[33]}} ? {{33{total[33]}}, {31{!total[33]}}} : result;
  end
endmodule
