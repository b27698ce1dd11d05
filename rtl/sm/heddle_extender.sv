// An integer of 8 << width_i bits, as 64.
module heddle_extender (
  input  logic [63:0] value_i,
  input  logic [1:0]  width_i,
  input  logic        is_signed_i,
  output logic [63:0] value_o
);
  always_comb begin
    case (width_i)
      2'd0: value_o = {{56{is_signed_i && value_i[7]}}, value_i[7:0]};
      2'd1: value_o = {{48{is_signed_i && value_i[15]}}, value_i[15:0]};
      2'd2: value_o = {{32{is_signed_i && value_i[31]}}, value_i[31:0]};
      default: value_o = value_i;
    endcase
  end
endmodule
