// Takes blocks in and reports their ends. All resident blocks are of one launch, so a block's slot decides its warps,
// registers and shared memory. A block has ended when its warps have retired and its accesses have started.
(* keep_hierarchy *)
module heddle_block_slots #(
  parameter int unsigned Warps     = 24,
  parameter int unsigned Blocks    = 8,
  parameter int unsigned StartWait = 10  // From taking a block to admitting its first warp.
) (
  input  logic               clk_i,
  input  logic               rst_ni,
  input  logic [5:0]         launch_blocks_i,   // That fit at once.
  input  logic [10:0]        launch_threads_i,  // Of a block.
  input  logic [5:0]         index_rows_i,

  input  logic               block_valid_i,
  output logic               block_ready_o,
  output logic [4:0]         block_slot_o,
  output logic [Blocks-1:0]  block_done_o,

  output logic               open_valid_o,      // To the barriers.
  input  logic               open_ready_i,
  output logic [4:0]         open_block_o,
  output logic [5:0]         open_warps_o,

  output logic               admit_valid_o,
  input  logic               admit_ready_i,
  output logic [5:0]         admit_warp_o,
  output logic [31:0]        admit_lanes_o,
  input  logic [Warps-1:0]   retired_i,
  output logic [Warps*5-1:0] warp_blocks_o,
  output logic [Warps*5-1:0] warp_indices_o,    // Within their blocks.

  input  logic               queued_i,
  input  logic [4:0]         queued_block_i,
  input  logic               started_i,
  input  logic [4:0]         started_block_i,
  output logic               idle_o
);
  logic [Blocks-1:0] resident_q, free_q, lowest_free, busy;
  logic [heddle_pkg::index_bits(Blocks)-1:0] slot;
  logic [heddle_pkg::value_bits(StartWait)-1:0] wait_q;
  logic [4:0] index_q, queued_block_q;
  logic queued_q, admitting_q, accepts, admits, last;

  heddle_lowest_set #(.Count(Blocks)) u_lowest (.bits_i(free_q), .lowest_o(lowest_free));
  heddle_encoder #(.Count(Blocks)) u_slot (.one_hot_i(lowest_free), .index_o(slot));

  assign block_slot_o = 5'(slot);
  assign block_ready_o = free_q != '0 && !admitting_q;
  assign accepts = block_valid_i && block_ready_o;
  assign open_warps_o = launch_threads_i[10:5] + 6'(launch_threads_i[4:0] != '0);
  assign last = {1'b0, index_q} + 6'd1 == open_warps_o;
  assign admit_valid_o = admitting_q && !open_valid_o && wait_q == '0 && {1'b0, index_q} < index_rows_i;
  assign admit_lanes_o = last && launch_threads_i[4:0] != '0 ? ~(32'hffff_ffff << launch_threads_i[4:0]) : '1;
  assign admits = admit_valid_o && admit_ready_i;
  assign idle_o = resident_q == '0 && block_done_o == '0;

  always_ff @(posedge clk_i) begin
    if (wait_q != '0) wait_q <= wait_q - 1'b1;
    if (accepts) begin
      wait_q <= heddle_pkg::value_bits(StartWait)'(StartWait);
      {admitting_q, open_valid_o, open_block_o, index_q} <= {2'b11, block_slot_o, 5'd0};
      admit_warp_o <= 6'(slot) * open_warps_o;
    end
    if (open_valid_o && open_ready_i) open_valid_o <= 1'b0;
    if (admits) begin
      {admitting_q, index_q, admit_warp_o} <= {!last, index_q + 5'd1, admit_warp_o + 6'd1};
      warp_blocks_o[5*admit_warp_o+:5] <= open_block_o;
      warp_indices_o[5*admit_warp_o+:5] <= index_q;
    end
    {queued_q, queued_block_q} <= {queued_i && rst_ni, queued_block_i};
    resident_q <= resident_q & busy | (accepts ? lowest_free : '0);
    free_q <= ~resident_q & ~({Blocks{1'b1}} << launch_blocks_i);
    block_done_o <= resident_q & ~busy;
    if (!rst_ni) {admitting_q, open_valid_o, resident_q, free_q, block_done_o} <= '0;
  end

  for (genvar block = 0; block < Blocks; block++) begin : gen_block
    logic [Warps-1:0] live_q;
    logic [8:0] accesses_q;
    logic filling;

    assign filling = admitting_q && open_block_o == block;
    assign busy[block] = filling || live_q != '0 || accesses_q != '0;

    always_ff @(posedge clk_i) begin
      live_q <= live_q & ~retired_i | (filling && admits ? Warps'(1) << admit_warp_o : '0);
      accesses_q <= accesses_q + 9'(queued_q && queued_block_q == block) - 9'(started_i && started_block_i == block);
      if (!rst_ni) {live_q, accesses_q} <= '0;
    end
  end
endmodule
