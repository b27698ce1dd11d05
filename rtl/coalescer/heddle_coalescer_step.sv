// Finds the transaction of an access's lowest waiting lane, and the lanes that still wait after it. Combinational.
module heddle_coalescer_step #(
  parameter int unsigned Rule = heddle_coalescer_pkg::Sector
) (
  input  logic [32*heddle_coalescer_pkg::AddressBits-1:0] address_i,
  input  logic [31:0]                                     active_i,
  input  logic [2:0]                                      size_i,
  input  logic                                            cached_i,
  input  logic [31:0]                                     waiting_i,
  input  logic                                            second_line_i,  // Of a strict run of 16-byte words.
  output logic [31:0]                                     waiting_o,
  output logic                                            second_line_o,
  output logic [heddle_coalescer_pkg::LineBits-1:0]       line_o,
  output logic [31:0]                                     lanes_o,
  output logic [3:0]                                      sectors_o,
  output logic [2:0]                                      pieces_o
);
  localparam int unsigned AddressBits = heddle_coalescer_pkg::AddressBits;
  localparam logic Strict = Rule == heddle_coalescer_pkg::StrictHalfWarp;
  localparam logic Segmented = Rule == heddle_coalescer_pkg::SegmentHalfWarp;
  localparam logic Split = Rule == heddle_coalescer_pkg::WholeLine || Rule == heddle_coalescer_pkg::SplitSector;

  // The smallest aligned 32, 64 or 128 bytes that hold these sectors.
  function automatic logic [3:0] enclosing(input logic [3:0] used);
    enclosing = used[1:0] != '0 && used[3:2] != '0 ? 4'b1111 : used;
  endfunction

  logic [31:0] leader, group, same_segment, in_place, joined;
  logic [4*32-1:0] in_sector;
  logic [AddressBits-1:0] leading, address, segment_mask;
  logic [3:0] used;
  logic in_order;

  heddle_lowest_set #(.Count(32)) u_leader (.bits_i(waiting_i), .lowest_o(leader));
  heddle_coalescer_leader u_leading (.waiting_i, .address_i, .address_o(leading));

  // The lanes that may share a transaction with the leader.
  always_comb begin
    group = waiting_i[15:0] != '0 ? 32'h0000_ffff : 32'hffff_0000;
    if (Split && size_i > 3'd3) group = group & ((waiting_i & group & 32'h00ff_00ff) != '0 ? 32'h00ff_00ff : 32'hff00_ff00);
    else if (!Strict && !Segmented && (!Split || size_i < 3'd3)) group = '1;
  end

  // A strict run is 16 words; a segment is 32, and at most a line.
  assign segment_mask =
      {AddressBits{1'b1}} << (Strict ? size_i + 4'd4 : Segmented && size_i < 3'd2 ? size_i + 4'd5 : 4'd7) | ~AddressBits'(255);

  // Whether a half-warp is a strict run does not depend on its leader: no bit of its segments is both set and clear.
  logic [2*AddressBits-1:0] ones, zeros;
  logic [1:0] is_run;

  always_comb begin
    {same_segment, in_place, in_sector, address} = 'x;
    {ones, zeros} = '0;
    if (waiting_i != '0) begin
      for (int lane = 0; lane < 32; lane++) begin
        address = address_i[AddressBits*lane+:AddressBits];
        same_segment[lane] = Strict || ((address ^ leading) & segment_mask) == '0;
        in_place[lane] = 4'(address[7:0] >> size_i) == lane[3:0];
        for (int sector = 0; sector < 4; sector++) in_sector[32*sector+lane] = address[6:5] == sector[1:0];
        if (Strict) begin
          ones[AddressBits*(lane/16)+:AddressBits] = ones[AddressBits*(lane/16)+:AddressBits] | (active_i[lane] ? address : '0);
          zeros[AddressBits*(lane/16)+:AddressBits] = zeros[AddressBits*(lane/16)+:AddressBits] | (active_i[lane] ? ~address : '0);
        end
      end
    end
  end

  for (genvar half = 0; half < 2; half++) begin : gen_half
    assign is_run[half] = (active_i[16*half+:16] & ~in_place[16*half+:16]) == '0 &&
        (ones[AddressBits*half+:AddressBits] & zeros[AddressBits*half+:AddressBits] & segment_mask) == '0;
  end

  assign joined = waiting_i != '0 ? group & active_i & same_segment : '0;
  assign in_order = waiting_i != '0 && size_i >= 3'd2 && is_run[!group[0]];
  for (genvar sector = 0; sector < 4; sector++) begin : gen_sector
    assign used[sector] = (joined & in_sector[32*sector+:32]) != '0;
  end

  always_comb begin
    line_o = leading[AddressBits-1:7];
    lanes_o = joined;
    sectors_o = used;
    second_line_o = 1'b0;
    waiting_o = waiting_i & ~lanes_o;
    pieces_o  = 3'd1;
    if (Segmented) begin
      sectors_o = enclosing(sectors_o);
    end else if (Rule == heddle_coalescer_pkg::WholeLine && cached_i) begin
      sectors_o = 4'b1111;
    end else if (!Strict) begin
      pieces_o = 3'($countones(sectors_o));
    end else if (!in_order) begin
      lanes_o   = leader;
      sectors_o = 4'b0001 << leading[6:5];
      waiting_o = waiting_i & ~lanes_o;
    end else if (size_i == 3'd4) begin
      // The run is two lines, and both are fetched whichever lanes are active.
      line_o[0] = second_line_i;
      lanes_o = lanes_o & (second_line_i ? 32'hff00_ff00 : 32'h00ff_00ff);
      sectors_o = 4'b1111;
      second_line_o = !second_line_i;
      if (!second_line_i) waiting_o = waiting_i;
    end else begin
      sectors_o = size_i == 3'd3 ? 4'b1111 : 4'b0011 << {leading[6], 1'b0};
    end
  end
endmodule
