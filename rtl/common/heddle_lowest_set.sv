// Keeps only the lowest bit that is set, by a tree.
module heddle_lowest_set #(
  parameter int unsigned Count = 8
) (
  input  logic [Count-1:0] bits_i,
  output logic [Count-1:0] lowest_o
);
  logic [Count-1:0] above_a_one;

  always_comb begin
    above_a_one = bits_i << 1;
    for (int level = 0; level < $clog2(Count); level++) above_a_one = above_a_one | above_a_one << (1 << level);
  end
  assign lowest_o = bits_i & ~above_a_one;
endmodule
