// Counts the zeros above the highest one, by a tree. With no one, the count is all ones.
module heddle_leading_zeros #(
  parameter  int unsigned Width     = 32,
  localparam int unsigned CountBits = $clog2(Width)
) (
  input  logic [Width-1:0]     bits_i,
  output logic [CountBits-1:0] count_o
);
  localparam int unsigned Padded = 2 ** CountBits;

  // The positions whose index has the bit `half`.
  /* verilator coverage_off */
  function automatic logic [Padded-1:0] upper_halves(input int unsigned half);
    for (int unsigned i = 0; i < Padded; i++) upper_halves[i] = (i & half) != 0;
  endfunction
  /* verilator coverage_on */

  logic [Padded-1:0] padded, below_a_one, highest;

  always_comb begin
    padded = Padded'(bits_i) << (Padded - Width);
    below_a_one = padded >> 1;
    for (int level = 0; level < CountBits; level++) below_a_one = below_a_one | below_a_one >> (1 << level);
    highest = padded & ~below_a_one;
  end

  for (genvar b = 0; b < CountBits; b++) begin : gen_count
    localparam logic [Padded-1:0] Upper = upper_halves(2 ** b);
    assign count_o[b] = (highest & Upper) == '0;
  end
endmodule
