// One of some equal fields, by a tree that takes the index from its highest bit down. An index past the last field
// gives any of them.
module heddle_multiplexer #(
  parameter  int unsigned Count     = 8,
  parameter  int unsigned Width     = 8,
  localparam int unsigned IndexBits = heddle_pkg::index_bits(Count)
) (
  input  logic [IndexBits-1:0]   index_i,
  input  logic [Count*Width-1:0] data_i,
  output logic [Width-1:0]       data_o
);
  for (genvar level = 0; level < IndexBits; level++) begin : gen_level
    localparam int unsigned Half = Width << (IndexBits - 1 - level);
    localparam int unsigned Upper = level == 0 ? Count * Width - Half : Half;  // The bits in the upper half.

    logic [Half+Upper-1:0] field;
    logic [Half-1:0] kept;

    if (level == 0) begin : gen_first
      assign field = data_i;
    end else begin : gen_later
      assign field = gen_level[level-1].kept;
    end

    if (Upper == Half) begin : gen_even
      assign kept = index_i[IndexBits-1-level] ? field[Half+:Half] : field[Half-1:0];
    end else if (Upper != 0) begin : gen_uneven
      assign kept = {field[Half-1:Upper], index_i[IndexBits-1] ? field[Half+:Upper] : field[Upper-1:0]};
    end else begin : gen_only_one
      logic unused_index;
      assign unused_index = index_i[0];
      assign kept = field;
    end
  end
  assign data_o = gen_level[IndexBits-1].kept;
endmodule
