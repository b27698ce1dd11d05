// Orders two unsigned numbers by a tree, in half the gates of the subtraction that `<` would be.
module heddle_comparator #(
  parameter int unsigned Width = 32  // A power of two.
) (
  input  logic [Width-1:0] a_i,
  input  logic [Width-1:0] b_i,
  output logic             less_o,
  output logic             equal_o
);
  // Each level puts the verdict on two neighbouring runs of bits in the place of the lower.
  logic [Width-1:0] differ, less;

  always_comb begin
    differ = a_i ^ b_i;
    less   = b_i & differ;
    for (int level = 0; level < $clog2(Width); level++) begin
      less   = less >> (1 << level) | less & ~(differ >> (1 << level));
      differ = differ >> (1 << level) | differ;
    end
  end

  assign less_o  = less[0];
  assign equal_o = !differ[0];
endmodule
