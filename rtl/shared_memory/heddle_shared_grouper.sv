// How many consecutive lanes of an access a bank rule lets compete for the banks at once. Combinational.
module heddle_shared_grouper #(
  parameter int unsigned Banks = 32,
  parameter int unsigned Rule = heddle_shared_pkg::PairedMulticast,
  parameter int unsigned AddressBits = 16
) (
  input  logic [31:0]               lanes_i,
  input  logic [32*AddressBits-1:0] address_i,
  input  logic [2:0]                size_i,
  input  logic                      atomic_i,
  output logic [1:0]                splits_o  // A group has 32 >> splits_o lanes.
);
  // The greatest size at which a row feeds a whole warp. Fewer than 32 banks keep the groups that 32 have.
  localparam int unsigned BankSize = Rule == heddle_shared_pkg::WideMulticast ? 3 : 2;
  localparam int unsigned WholeWarpSize = $clog2(Banks < 32 ? 32 : Banks) + BankSize - 5;

  // Whether every lane has the address of its neighbour, lane ^ flip, if that is active.
  function automatic logic in_pairs(input logic [4:0] flip);
    logic [4:0] other;
    in_pairs = 1'b1;
    for (int lane = 0; lane < 32; lane++) begin
      other = lane[4:0] ^ flip;
      if (lanes_i[lane] && lanes_i[other] &&
          address_i[AddressBits*lane+:AddressBits] != address_i[AddressBits*other+:AddressBits]) begin
        in_pairs = 1'b0;
      end
    end
  endfunction

  always_comb begin
    splits_o = 2'd0;
    if (Rule == heddle_shared_pkg::HalfWarpBroadcast) begin
      splits_o = 2'd1;
    end else if (size_i > 3'(WholeWarpSize)) begin
      splits_o = 2'(size_i - 3'(WholeWarpSize));
      if (Rule == heddle_shared_pkg::PairedMulticast && !atomic_i) begin
        if (in_pairs(5'd1) || in_pairs(5'd2)) splits_o = splits_o - 2'd1;
      end
    end
  end
endmodule
