// Grants the first request after the last one granted, wrapping round. Its user keeps `last_i`.
module heddle_round_robin #(
  parameter  int unsigned Count     = 8,
  localparam int unsigned IndexBits = heddle_pkg::index_bits(Count)
) (
  input  logic [Count-1:0]     requests_i,
  input  logic [IndexBits-1:0] last_i,
  output logic [Count-1:0]     grant_o,  // One-hot, or 0 with no request.
  output logic [IndexBits-1:0] index_o
);
  logic [Count-1:0] after_last, next_after, first;

  assign after_last = requests_i & (({Count{1'b1}} << last_i) << 1);

  heddle_lowest_set #(.Count(Count)) u_after (.bits_i(after_last), .lowest_o(next_after));
  heddle_lowest_set #(.Count(Count)) u_first (.bits_i(requests_i), .lowest_o(first));

  // Both are encoded before it is known which counts.
  logic [IndexBits-1:0] next_index, first_index;

  heddle_encoder #(.Count(Count)) u_next_index (.one_hot_i(next_after), .index_o(next_index));
  heddle_encoder #(.Count(Count)) u_first_index (.one_hot_i(first), .index_o(first_index));

  assign {grant_o, index_o} = after_last != '0 ? {next_after, next_index} : {first, first_index};
endmodule
