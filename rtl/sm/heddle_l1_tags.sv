// L1's tags. A new line takes an empty way, or else the least recently used. The set is a hash of the whole line.
module heddle_l1_tags #(
  parameter  int unsigned Sets      = 32,
  parameter  int unsigned Ways      = 4,
  localparam int unsigned LineBits  = heddle_sm_pkg::LineBits,
  localparam int unsigned PlaceBits = heddle_pkg::index_bits(Sets * Ways)
) (
  input  logic                 clk_i,
  input  logic                 flush_i,
  input  logic [LineBits-1:0]  line_i,
  input  logic                 takes_i,
  input  logic                 drops_i,
  input  logic                 commit_i,
  output logic                 found_o,
  output logic [PlaceBits-1:0] place_o
);
  localparam int unsigned SetBits = $clog2(Sets);
  localparam int unsigned TagBits = LineBits - SetBits;

  logic [Sets*Ways-1:0] held_q;
  logic [Ways*Ways-1:0] orders_q[Sets], order, newer;  // Bit w * Ways + v: way w was used after way v.
  logic [SetBits-1:0] set;
  logic [Ways-1:0] held, holds_it, oldest, victim, way;
  logic [heddle_pkg::index_bits(Ways)-1:0] number;

  always_comb begin
    set = '0;
    for (int low = 0; low < LineBits; low += SetBits) set = set ^ SetBits'(line_i >> low);
  end

  assign held = held_q[Ways*set+:Ways];
  assign order = orders_q[set];

  for (genvar w = 0; w < Ways; w++) begin : gen_way
    logic [TagBits-1:0] tags_q[Sets];

    assign holds_it[w] = held[w] && tags_q[set] == line_i[LineBits-1:SetBits];
    assign oldest[w] = order[Ways*w+:Ways] == '0;
    assign newer[Ways*w+:Ways] = (order[Ways*w+:Ways] | {Ways{way[w]}}) & ~way;
    always_ff @(posedge clk_i) if (commit_i && takes_i && way[w]) tags_q[set] <= line_i[LineBits-1:SetBits];
  end

  heddle_lowest_set #(.Count(Ways)) u_victim (.bits_i(held != '1 ? ~held : oldest), .lowest_o(victim));
  heddle_encoder #(.Count(Ways)) u_number (.one_hot_i(way), .index_o(number));

  assign way = holds_it != '0 ? holds_it : victim;
  assign found_o = holds_it != '0;
  assign place_o = PlaceBits'(set) * PlaceBits'(Ways) + PlaceBits'(number);

  always_ff @(posedge clk_i) begin
    if (commit_i && takes_i) orders_q[set] <= newer;
    if (commit_i && (takes_i || drops_i)) held_q[Ways*set+:Ways] <= takes_i ? held | way : held & ~holds_it;
    if (flush_i) held_q <= '0;
  end
endmodule
