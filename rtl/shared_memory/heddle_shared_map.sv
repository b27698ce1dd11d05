// Where an address lies in the banks: as it stands, where it says. Replace this file to try a map of your own, which
// must keep each word in its row, and the words of a wide access in order. Combinational.
module heddle_shared_map #(
  parameter int unsigned AddressBits = 16,
  /* verilator lint_off UNUSEDPARAM */
  parameter int unsigned Columns     = 32  // Words in a row.
  /* verilator lint_on UNUSEDPARAM */
) (
  input  logic [AddressBits-1:0] address_i,
  output logic [AddressBits-1:0] address_o
);
  assign address_o = address_i;
endmodule
