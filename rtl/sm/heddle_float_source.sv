// An FP32 source after its modifiers.
module heddle_float_source (
  input  logic [31:0] value_i,
  input  logic        flush_i,
  input  logic        absolute_i,
  input  logic        negate_i,
  output logic [31:0] value_o
);
  assign value_o = {(value_i[31] && !absolute_i) ^ negate_i, flush_i && value_i[30:23] == '0 ? 31'b0 : value_i[30:0]};
endmodule
