// Serves one request a cycle, by turns, for a row that is in no register: a constant, a parameter, a table's entry, a
// launch's value or a special register. The row comes in the next cycle, unless it has missed in the cache.
(* keep_hierarchy *)
module heddle_constant_path #(
  parameter  int unsigned Clients      = 3,
  parameter  int unsigned Warps        = 24,
  parameter  int unsigned Blocks       = 8,
  parameter  int unsigned BlockWarps   = 16,
  parameter  int unsigned Lines        = 32,  // Of 64 bytes.
  localparam int unsigned ConstantBits = heddle_sm_pkg::ConstantBits
) (
  input  logic                            clk_i,
  input  logic                            rst_ni,
  input  logic                            launch_i,
  input  logic [16*32-1:0]                launch_values_i,
  input  logic [9:0]                      parameter_lines_i,  // That it fetches at the launch.
  input  logic [15:0]                     sm_i,
  input  logic [63:0]                     cycle_i,
  output logic [5:0]                      index_rows_o,

  input  logic                            block_valid_i,
  input  logic [4:0]                      block_slot_i,
  input  logic [95:0]                     block_position_i,
  input  logic [Warps*5-1:0]              warp_blocks_i,
  input  logic [Warps*5-1:0]              warp_indices_i,

  input  logic [Clients-1:0]              valid_i,
  input  logic [Clients*ConstantBits-1:0] addresses_i,
  input  logic [Clients*6-1:0]            warps_i,
  output logic [Clients-1:0]              grant_o,
  output logic                            hit_o,
  output logic [1023:0]                   row_o,

  output logic                            miss_valid_o,
  output logic [19:0]                     miss_line_o,
  input  logic                            fill_valid_i,
  input  logic [511:0]                    fill_i
);
  localparam int unsigned ClientBits = heddle_pkg::index_bits(Clients);
  localparam int unsigned BlockBits = heddle_pkg::index_bits(Blocks);

  logic [ClientBits-1:0] client, last_q;
  logic [ConstantBits-1:0] address;
  logic [5:0] warp, warp_q;
  logic [4:0] block_q, index_q;
  logic [6:0] word_q;
  logic [63:0] cycle_q;
  logic [31:0] cached;
  logic special_q, launch_value_q, cache_hit, unused_bits;

  heddle_round_robin #(.Count(Clients)) u_turns (.requests_i(valid_i), .last_i(last_q), .grant_o, .index_o(client));

  always_comb begin
    {address, warp} = '0;
    for (int c = 0; c < Clients; c++) if (grant_o[c]) {address, warp} = {addresses_i[ConstantBits*c+:ConstantBits], warps_i[6*c+:6]};
  end

  localparam logic [19:0] Parameters = {heddle_sm_pkg::InParameters[1:0], 18'b0};

  logic [19:0] next_line;
  logic unused_retry;

  heddle_line_cache #(.Lines(Lines), .LineWords(16), .WordBits(32), .AddressBits(24), .FirstLine(32'(Parameters))) u_cache (
    .clk_i, .rst_ni, .flush_i(launch_i), .read_i(valid_i != '0 && !address[26]), .address_i(address[25:2]),
    .hit_o(cache_hit), .word_o(cached), .retry_o(unused_retry), .next_o(next_line),
    .ahead_i(next_line[19:10] == Parameters[19:10] && next_line[9:0] < parameter_lines_i), .miss_valid_o, .miss_line_o, .fill_valid_i, .fill_i
  );

  always_ff @(posedge clk_i) begin
    {special_q, launch_value_q} <= {address[26:24] == heddle_sm_pkg::InSpecial, address[26:24] == heddle_sm_pkg::InLaunch};
    if (valid_i != '0) {last_q, warp_q, word_q, cycle_q} <= {client, warp, address[8:2], cycle_i};
    if (valid_i != '0) {block_q, index_q} <= {warp_blocks_i[5*warp+:5], warp_indices_i[5*warp+:5]};
    if (!rst_ni) last_q <= '0;
  end

  logic [95:0] positions_q[Blocks], position;
  logic [32*30-1:0] indices;

  always_ff @(posedge clk_i) if (block_valid_i) positions_q[block_slot_i[BlockBits-1:0]] <= block_position_i;
  assign position = positions_q[block_q[BlockBits-1:0]];
  assign unused_bits = ^{block_q, block_slot_i, address[1:0]};

  heddle_thread_indices #(.BlockWarps(BlockWarps)) u_indices (
    .clk_i, .rst_ni, .launch_i, .width_i(launch_values_i[10:0]), .height_i(launch_values_i[42:32]), .rows_o(index_rows_o),
    .row_i(index_q), .indices_o(indices)
  );

  logic [7:0] name;
  logic [63:0] special;
  logic [31:0] uniform, own;

  assign name = {3'b0, word_q[6:2]};
  assign hit_o = cache_hit || special_q || launch_value_q;

  always_comb begin
    case (name)
      heddle_decoder_pkg::SpecialCtaidX: special = 64'(position[31:0]);
      heddle_decoder_pkg::SpecialCtaidY: special = 64'(position[63:32]);
      heddle_decoder_pkg::SpecialCtaidZ: special = 64'(position[95:64]);
      heddle_decoder_pkg::SpecialWarpid: special = 64'(warp_q);
      heddle_decoder_pkg::SpecialSmid: special = 64'(sm_i);
      heddle_decoder_pkg::SpecialClock: special = cycle_q;
      heddle_decoder_pkg::SpecialVirtid: special = 64'(warp_q) << 8;
      default: special = '0;
    endcase
    uniform = launch_value_q ? launch_values_i[32*word_q[3:0]+:32] : !special_q ? cached : word_q[0] ? special[63:32] : special[31:0];

    row_o = {32{uniform}};
    own = 'x;
    if (special_q) begin
      for (int lane = 0; lane < 32; lane++) begin
        own = 32'd1 << lane;
        case (name)
          heddle_decoder_pkg::SpecialTidX: row_o[32*lane+:32] = 32'(indices[30*lane+:10]);
          heddle_decoder_pkg::SpecialTidY: row_o[32*lane+:32] = 32'(indices[30*lane+10+:10]);
          heddle_decoder_pkg::SpecialTidZ: row_o[32*lane+:32] = 32'(indices[30*lane+20+:10]);
          heddle_decoder_pkg::SpecialLaneid: row_o[32*lane+:32] = lane;
          heddle_decoder_pkg::SpecialLanemaskEq: row_o[32*lane+:32] = own;
          heddle_decoder_pkg::SpecialLanemaskLt: row_o[32*lane+:32] = own - 1;
          heddle_decoder_pkg::SpecialLanemaskLe: row_o[32*lane+:32] = own | own - 1;
          heddle_decoder_pkg::SpecialLanemaskGt: row_o[32*lane+:32] = ~(own | own - 1);
          heddle_decoder_pkg::SpecialLanemaskGe: row_o[32*lane+:32] = ~(own - 1);
          default: ;
        endcase
      end
    end
  end
endmodule
