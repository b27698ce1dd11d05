// The position of the one bit that is set; 0 with none.
module heddle_encoder #(
  parameter  int unsigned Count     = 8,
  localparam int unsigned IndexBits = heddle_pkg::index_bits(Count)
) (
  input  logic [Count-1:0]     one_hot_i,
  output logic [IndexBits-1:0] index_o
);
  for (genvar b = 0; b < IndexBits; b++) begin : gen_index
    // The positions whose index has bit b.
    localparam logic [2**IndexBits-1:0] Positions = {2 ** (IndexBits - b - 1){{2 ** b{1'b1}}, {2 ** b{1'b0}}}};
    assign index_o[b] = |(one_hot_i & Positions[Count-1:0]);
  end
endmodule
