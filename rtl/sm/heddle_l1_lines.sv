// L1's lines. It keeps or fetches whole ones. A local store stays if it or the cache has all of its line, which then goes
// back to memory when it is replaced. Any other store, and an atomic, leaves its line's place with nothing in it.
(* keep_hierarchy *)
module heddle_l1_lines #(
  parameter  int unsigned Lines     = 128,
  parameter  int unsigned Ways      = 4,
  parameter  int unsigned PlaceBits = 8,  // Of heddle_l1's places for loads.
  localparam int unsigned LineBits  = heddle_sm_pkg::LineBits,
  localparam int unsigned SlotBits  = heddle_pkg::index_bits(Lines)
) (
  input  logic                 clk_i,
  input  logic                 rst_ni,
  input  logic                 flush_i,
  input  logic                 invalidates_i,  // The global lines.

  input  logic                 valid_i,
  input  logic [1:0]           kind_i,
  input  logic [LineBits-1:0]  line_i,
  input  logic                 cached_i,
  input  logic                 is_whole_i,     // Of a store.
  input  logic [PlaceBits-1:0] place_i,        // That a load takes, unless it hits.
  output logic                 is_there_o,
  output logic                 hit_o,
  output logic                 joins_o,        // A fill that is under way.
  output logic                 stays_o,
  output logic                 evicts_o,
  output logic [SlotBits-1:0]  slot_o,

  // In the next cycle.
  input  logic [31:0]          lanes_i,
  input  logic [223:0]         offsets_i,
  input  logic [2:0]           size_i,
  input  logic [1023:0]        stored_i,
  output logic [1023:0]        line_o,         // What was there.
  output logic [LineBits-1:0]  victim_o,
  output logic [PlaceBits-1:0] tail_o,         // The load that came last for the same fill.

  input  logic                 arrives_i,
  input  logic [SlotBits-1:0]  arrival_slot_i,
  input  logic [PlaceBits-1:0] arrival_place_i,
  input  logic [1023:0]        arrived_i       // In the next cycle.
);
  logic [Lines-1:0] valid_q, pending_q, dirty_q, stored_last_q;
  logic [PlaceBits-1:0] fillers_q[Lines], tails_q[Lines], place_q;
  logic [LineBits-1:0] victim;
  logic [SlotBits-1:0] slot_q, filling_q;
  logic found, held, stores_local, takes, misses, fills, fills_q, stays_q, waits_q, reads_q;

  assign stores_local = kind_i == heddle_sm_pkg::Write && line_i[LineBits-1];
  assign is_there_o = found && valid_q[slot_o] && !pending_q[slot_o];
  assign hit_o = cached_i && is_there_o;
  assign joins_o = cached_i && found && pending_q[slot_o];
  assign misses = cached_i && !hit_o && !joins_o;
  assign stays_o = stores_local && (is_whole_i || is_there_o);
  assign takes = cached_i || stays_o;
  assign evicts_o = takes && !found && held && dirty_q[slot_o];
  assign fills = arrives_i && pending_q[arrival_slot_i] && fillers_q[arrival_slot_i] == arrival_place_i;
  assign tail_o = tails_q[slot_q];

  heddle_cache_tags #(.Sets(Lines / Ways), .Ways(Ways), .LineBits(LineBits)) u_tags (
    .clk_i, .flush_i(!rst_ni || flush_i), .sweep_i(invalidates_i), .line_i, .takes_i(valid_i && takes), .found_o(found), .place_o(slot_o),
    .held_o(held), .victim_o(victim)
  );

  // A fill and a store may come in one cycle, so each has its own RAM.
  logic [1023:0] filled_q[Lines], stored_q[Lines], merged;
  logic [3:0] bytes;
  logic unused_offsets;

  assign unused_offsets = ^offsets_i;

  always_comb begin
    line_o = 'x;
    merged = 'x;
    bytes = 'x;
    if (reads_q) line_o = stored_last_q[slot_q] ? stored_q[slot_q] : filled_q[slot_q];
    if (stays_q) begin
      merged = line_o;
      for (int lane = 0; lane < 32; lane++) begin
        bytes = !lanes_i[lane] ? 4'b0 : (size_i == 3'd0 ? 4'b0001 : size_i == 3'd1 ? 4'b0011 : 4'b1111) << offsets_i[7*lane+:2];
        for (int at = 0; at < 4; at++) begin
          if (bytes[at]) merged[32*lane+8*at+:8] = stored_i[32*lane+8*(size_i == 3'd0 ? 0 : size_i == 3'd1 ? at % 2 : at)+:8];
        end
      end
    end
  end

  always_ff @(posedge clk_i) if (fills_q) filled_q[filling_q] <= arrived_i;
  always_ff @(posedge clk_i) if (stays_q) stored_q[slot_q] <= merged;
  always_ff @(posedge clk_i) if (valid_i && misses) fillers_q[slot_o] <= place_i;
  always_ff @(posedge clk_i) if (waits_q) tails_q[slot_q] <= place_q;

  always_ff @(posedge clk_i) begin
    {fills_q, reads_q, stays_q, waits_q} <= {fills, valid_i && takes, valid_i && stays_o, valid_i && cached_i && !hit_o};
    if (fills) filling_q <= arrival_slot_i;
    if (fills) pending_q[arrival_slot_i] <= 1'b0;
    if (fills_q) stored_last_q[filling_q] <= 1'b0;
    if (stays_q) stored_last_q[slot_q] <= 1'b1;
    if (valid_i) begin
      {slot_q, place_q, victim_o} <= {slot_o, place_i, victim};
      if (misses || stays_o) dirty_q[slot_o] <= stays_o;
      if (misses || stays_o || (found && kind_i != heddle_sm_pkg::Read)) begin
        valid_q[slot_o] <= misses || stays_o;
        pending_q[slot_o] <= misses;
      end
    end
  end
endmodule
