// The address of the lowest waiting lane, by a tree whose every choice is known at once. Combinational.
module heddle_coalescer_leader #(
  localparam int unsigned AddressBits = heddle_coalescer_pkg::AddressBits
) (
  input  logic [31:0]               waiting_i,
  input  logic [32*AddressBits-1:0] address_i,
  output logic [AddressBits-1:0]    address_o
);
  // Each level puts the better of two neighbouring runs of lanes in the place of the lower.
  logic [32*AddressBits-1:0] best;
  logic [31:0] any;

  always_comb begin
    best = 'x;
    any  = waiting_i;
    if (waiting_i != '0) begin
      best = address_i;
      for (int level = 0; level < 5; level++) begin
        for (int lane = 0; lane < 32; lane += 2 << level) begin
          if (!any[lane]) best[AddressBits*lane+:AddressBits] = best[AddressBits*(lane+(1<<level))+:AddressBits];
          any[lane] = any[lane] || any[lane+(1<<level)];
        end
      end
    end
  end
  assign address_o = best[AddressBits-1:0];
endmodule
