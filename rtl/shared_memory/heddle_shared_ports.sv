// Puts the lanes of a pass on the crossbar's ports. See heddle_shared_pkg::lender. Combinational.
module heddle_shared_ports #(
  parameter int unsigned AddressBits  = 16,
  parameter int unsigned PortWords    = 1,
  parameter int unsigned PassWords    = 4,  // Of one lane, that a pass can move.
  parameter int unsigned OperandWords = 2   // PortWords, but at least what compare-and-swap needs.
) (
  input  logic [31:0]                   contenders_i,
  input  logic [31:0]                   served_i,
  input  logic [2:0]                    size_i,
  input  logic [1:0]                    first_word_i,  // Of each lane's access, in this pass.
  input  logic [32*AddressBits-1:0]     address_i,
  input  logic [4095:0]                 data_i,
  input  logic                          counts_i,      // These take the place of the data.
  input  logic [32*6-1:0]               lane_counts_i,
  output logic [127:0]                  shares_o,      // For each share of an access, the lanes that move it.
  output logic [32*AddressBits-1:0]     address_o,     // By port, like the next.
  output logic [32*OperandWords*32-1:0] operands_o,
  output logic [4*PortWords*32-1:0]     bytes_o        // For each byte of a port, the ports that move it.
);
  localparam int unsigned Shares = 4 / PortWords;

  logic [3:0] moves;  // By share.
  logic [1:0] span;

  assign span = heddle_shared_pkg::word_span(size_i);

  for (genvar share = 0; share < 4; share++) begin : gen_share
    localparam logic [1:0] Word = 2'(share * PortWords);
    assign moves[share] = share < Shares && (Word & ~span) == '0 && (Word & ~2'(PassWords - 1)) == first_word_i;
    assign shares_o[32*share+:32] = moves[share] ? served_i : '0;
  end

  logic [AddressBits-1:0] address;
  logic [4:0] lane;
  logic used;

  always_comb begin
    address_o = 'x;
    operands_o = 'x;
    bytes_o = '0;
    {address, lane, used} = 'x;
    if (contenders_i != '0) begin
      for (int port = 0; port < 32; port++) begin
        address = address_i[AddressBits*port+:AddressBits];
        used = shares_o[port];
        for (int word = 0; word < OperandWords; word++) begin
          operands_o[32*(OperandWords*port+word)+:32] = data_i[32*(32*word+port)+:32];
        end
        if (counts_i) operands_o[32*OperandWords*port+:32] = 32'(lane_counts_i[6*port+:6]);

        for (int share = 1; share < Shares; share++) begin
          lane = 5'(port ^ heddle_shared_pkg::lender(share % (PassWords / PortWords)));
          if (moves[share] && contenders_i[lane]) begin
            address = address_i[AddressBits*lane+:AddressBits] | AddressBits'(4 * PortWords * share);
            used = served_i[lane];
            for (int word = 0; word < PortWords; word++) begin
              operands_o[32*(OperandWords*port+word)+:32] = data_i[32*(32*(PortWords*share+word)+32'(lane))+:32];
            end
          end
        end

        address_o[AddressBits*port+:AddressBits] = address;
        for (int b = 0; b < 4 * PortWords; b++) begin
          bytes_o[32*b+port] = used && ((address[3:0] ^ b[3:0]) & 4'(4 * PortWords - 1) & 4'hf << size_i) == '0;
        end
      end
    end
  end
endmodule
