// A swizzle: the bank is XORed with the row, so that a column of a square tile lies in every bank. It is for accesses
// of up to 4 bytes, since it does not keep the words of a wider one in order.
module heddle_shared_map #(
  parameter int unsigned AddressBits = 16,
  parameter int unsigned Columns     = 32
) (
  input  logic [AddressBits-1:0] address_i,
  output logic [AddressBits-1:0] address_o
);
  assign address_o = address_i ^ ((address_i >> $clog2(Columns)) & AddressBits'(4 * (Columns - 1)));
endmodule
