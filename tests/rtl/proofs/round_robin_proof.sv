// The arbiter grants one request whenever there is any, and passes over none on its way from the last grant.
module round_robin_proof (
  input logic [5:0] requests_i,
  input logic [2:0] last_i,
  input logic [2:0] other_i
);
  logic [5:0] grant;
  logic [2:0] index;

  heddle_round_robin #(.Count(6)) u_arbiter (.requests_i, .last_i, .grant_o(grant), .index_o(index));

  function automatic logic [3:0] steps(input logic [2:0] from, input logic [2:0] to);
    steps = to > from ? 4'(to) - 4'(from) : 4'(to) + 4'd6 - 4'(from);
  endfunction

  always_comb begin
    assume (last_i < 6 && other_i < 6);
    assert ((grant & ~requests_i) == '0);
    assert (grant == (requests_i != '0 ? 6'd1 << index : 6'd0));
    if (requests_i[other_i]) assert (steps(last_i, index) <= steps(last_i, other_i));
  end
endmodule
