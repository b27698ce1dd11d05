// A direct-mapped cache of what no kernel writes. It answers in the cycle after a read, and has one fill under way.
// A miss moves `next_o` to its line, and from there the cache goes on through the lines for as long as ahead_i holds.
module heddle_line_cache #(
  parameter  int unsigned Lines       = 32,  // A power of two, like the next.
  parameter  int unsigned LineWords   = 8,
  parameter  int unsigned WordBits    = 32,
  parameter  int unsigned AddressBits = 20,  // Of a word.
  parameter  int unsigned Ports       = 1,
  parameter  int unsigned FirstLine   = 0,   // `next_o` after a flush.
  localparam int unsigned OffsetBits  = $clog2(LineWords),
  localparam int unsigned LineBits    = AddressBits - OffsetBits
) (
  input  logic                          clk_i,
  input  logic                          rst_ni,
  input  logic                          flush_i,
  input  logic [Ports-1:0]              read_i,
  input  logic [Ports*AddressBits-1:0]  address_i,
  output logic [Ports-1:0]              hit_o,
  output logic [Ports*WordBits-1:0]     word_o,
  output logic                          retry_o,       // What has missed may hit now.
  output logic [LineBits-1:0]           next_o,
  input  logic                          ahead_i,
  output logic                          miss_valid_o,  // Stays high until the fill.
  output logic [LineBits-1:0]           miss_line_o,
  input  logic                          fill_valid_i,
  input  logic [LineWords*WordBits-1:0] fill_i
);
  localparam int unsigned IndexBits = $clog2(Lines);

  // The upper half of the addresses fills it from the other end, so that parameters and constants stay apart.
  function automatic logic [IndexBits-1:0] index_of(input logic top, input logic [IndexBits-1:0] low);
    index_of = low ^ {IndexBits{top}};
  endfunction

  logic [LineWords*WordBits-1:0] lines_q[Lines];
  (* ram_style = "registers" *) logic [LineBits-IndexBits-1:0] tags_q[Lines];  // A macro's hit would come too late.
  logic [Lines-1:0] held_q;
  logic [Ports*LineBits-1:0] read_lines;
  logic [Ports-1:0] misses;
  logic [IndexBits-1:0] fill_index, next_index;
  logic demanded_q, moves, has_next;

  for (genvar port = 0; port < Ports; port++) begin : gen_port
    logic [LineWords*WordBits-1:0] line_q;
    logic [LineBits-IndexBits-1:0] tag_q;
    logic [AddressBits-1:0] address, address_q;
    logic [IndexBits-1:0] index;
    logic read_q, was_held_q;

    assign address = address_i[AddressBits*port+:AddressBits];
    assign index = index_of(address[AddressBits-1], address[OffsetBits+:IndexBits]);

    always_ff @(posedge clk_i) begin
      read_q <= read_i[port] && rst_ni;
      if (read_i[port]) begin
        line_q <= lines_q[index];
        tag_q <= tags_q[index];
        {was_held_q, address_q} <= {held_q[index], address};
      end
    end

    assign hit_o[port] = read_q && was_held_q && tag_q == address_q[AddressBits-1:OffsetBits+IndexBits];
    assign word_o[WordBits*port+:WordBits] = line_q[WordBits*address_q[OffsetBits-1:0]+:WordBits];
    assign read_lines[LineBits*port+:LineBits] = address_q[AddressBits-1:OffsetBits];
    assign misses[port] = read_q && !hit_o[port] && !(miss_valid_o && miss_line_o == address_q[AddressBits-1:OffsetBits]);
  end

  logic [LineBits-1:0] missed_line;

  always_comb begin
    missed_line = read_lines[0+:LineBits];
    for (int port = 1; port < Ports; port++) if (misses[port]) missed_line = read_lines[LineBits*port+:LineBits];
  end

  assign fill_index = index_of(miss_line_o[LineBits-1], miss_line_o[IndexBits-1:0]);
  assign next_index = index_of(next_o[LineBits-1], next_o[IndexBits-1:0]);
  assign has_next = held_q[next_index] && tags_q[next_index] == next_o[LineBits-1:IndexBits];
  assign retry_o = !miss_valid_o;
  assign moves = !miss_valid_o && (demanded_q || ahead_i);

  always_ff @(posedge clk_i) begin
    if (fill_valid_i) begin
      lines_q[fill_index] <= fill_i;
      tags_q[fill_index] <= miss_line_o[LineBits-1:IndexBits];
    end
  end

  always_ff @(posedge clk_i) begin
    if (fill_valid_i) {held_q, miss_valid_o} <= {held_q | Lines'(1) << fill_index, 1'b0};
    if (moves) {miss_valid_o, miss_line_o, next_o, demanded_q} <= {!has_next, next_o, next_o + 1'b1, 1'b0};
    if (misses != '0 && !demanded_q) {next_o, demanded_q} <= {missed_line, 1'b1};
    if (!rst_ni || flush_i) {held_q, miss_valid_o, demanded_q, next_o} <= {Lines'(0), 2'b0, LineBits'(FirstLine)};
  end

`ifndef SYNTHESIS
  FilledOnlyOnAMiss: assert property (@(posedge clk_i) disable iff (!rst_ni) fill_valid_i |-> miss_valid_o)
    else $error("a line came that was not asked for");
`endif
endmodule
