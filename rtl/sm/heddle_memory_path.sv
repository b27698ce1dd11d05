// From the head of the load/store queue to results: shared memory, the constant cache and L1. Results leave in three streams:
// of shared memory; of hits, constants and shuffles; and of responses.
module heddle_memory_path #(
  parameter  int unsigned Warps              = 24,
  parameter  int unsigned Entries            = 6,
  parameter  int unsigned AccessCycles       = 4,
  parameter  int unsigned CoalescingRule     = 0,
  parameter  int unsigned HitCycles          = 27,
  parameter  int unsigned ConstantCycles     = 46,
  parameter  int unsigned ShuffleCycles      = 31,
  parameter  int unsigned FillCycles         = 12,
  parameter  int unsigned SharedCycles       = 26,
  parameter  int unsigned ReplayCycles       = 0,
  parameter  int unsigned SharedBanks        = 16,
  parameter  int unsigned SharedBytes        = 16384,
  parameter  int unsigned SharedRule         = 0,
  parameter  int unsigned SharedPassCycles   = 2,
  parameter  int unsigned SharedAtomicCycles = 2,
  parameter  int unsigned ConstantLines      = 32,
  parameter  int unsigned ConstantInterval   = 2,
  parameter  int unsigned L1Lines            = 128,
  parameter  int unsigned L1Ways             = 4,
  parameter  int unsigned L1Misses           = 128,
  localparam int unsigned WriteBits          = heddle_sm_pkg::WriteBits
) (
  input  logic                                   clk_i,
  input  logic                                   rst_ni,
  input  logic                                   launch_i,
  input  logic                                   invalidates_i,
  input  logic [17:0]                            shared_bytes_i,
  input  logic [Warps*5-1:0]                     warp_blocks_i,

  // As on heddle_load_store.
  input  logic                                   valid_i,
  output logic                                   taken_o,
  input  heddle_sm_pkg::access_t                 access_i,
  input  logic [2047:0]                          addresses_i,
  output logic                                   held_o,
  input  logic [4095:0]                          data_i,
  output logic                                   starts_o,
  output logic                                   finishes_o,
  output heddle_sm_pkg::access_t                 access_o,
  output logic [31:0]                            lanes_o,
  output logic [2047:0]                          addresses_o,
  output logic [4095:0]                          data_o,
  output logic                                   fault_valid_o,
  output heddle_sm_pkg::fault_t                  fault_o,

  // As on heddle_issue_stage.
  output logic [2*heddle_sm_pkg::TimingBits-1:0] timings_o,
  output logic [21:0]                            loaded_o,
  output logic [1:0]                             sent_o,
  output logic                                   sent_loads_o,
  output logic                                   answered_o,
  output logic                                   answered_load_o,
  output logic [5:0]                             answered_warp_o,

  // {gathered, shared, returned}, as on heddle_result_queue.
  output logic [2:0]                             results_valid_o,
  output logic [3*WriteBits-1:0]                 writes_o,
  output logic [4095:0]                          returned_o,
  output logic [4095:0]                          shared_o,
  output logic [4095:0]                          gathered_o,
  input  logic [2:0]                             results_taken_i,
  input  logic [14:0]                            results_written_i,
  output logic                                   late_o,

  // As on heddle_sm.
  output logic                                   constant_miss_o,
  output logic [11:0]                            constant_line_o,
  input  logic                                   constant_valid_i,
  input  logic [511:0]                           constant_i,
  input  logic                                   request_room_i,
  output logic                                   request_valid_o,
  output heddle_sm_pkg::request_t                request_o,
  output heddle_sm_pkg::gather_t                 request_lanes_o,
  output heddle_sm_pkg::tag_t                    request_tag_o,
  output logic [4095:0]                          request_data_o,
  output logic                                   eviction_valid_o,
  output logic [40:0]                            eviction_line_o,
  output heddle_sm_pkg::tag_t                    eviction_tag_o,
  output logic [1023:0]                          eviction_data_o,
  input  logic                                   response_valid_i,
  output logic                                   response_ready_o,
  input  heddle_sm_pkg::tag_t                    response_tag_i,
  input  logic [1023:0]                          response_data_i,
  output logic                                   passes_valid_o,
  output logic [7:0]                             passes_o,
  output logic                                   transaction_valid_o,
  output logic [19:0]                            transaction_pc_o,
  output logic [2:0]                             transaction_pieces_o,
  output logic                                   transaction_cached_o,
  output logic                                   transaction_hit_o,
  output logic                                   constant_read_o,
  output logic                                   constant_hit_o,
  output logic                                   access_busy_o,
  output logic                                   idle_o
);
  localparam int unsigned Soonest = L1Lines != 0 && HitCycles < ConstantCycles ? HitCycles : ConstantCycles;

  heddle_sm_pkg::destination_t shared_destination, destination;
  heddle_sm_pkg::request_t l1_request;
  heddle_sm_pkg::gather_t gather, returning;
  heddle_sm_pkg::write_t shared_write, gathered_write, returned_write;
  logic [4095:0] shared_rows, gathered_rows, returned_rows;
  logic [1023:0] shared_addresses, shuffled, returned_line;
  logic [575:0] constant_addresses;
  logic [511:0] constant_line;
  logic [31:0] shared_lanes, constant_lanes, constant_group, truths;
  logic [15:0] completed;
  logic [13:0] latency;
  logic [6:0] constant_offset;
  logic [3:0] shared_op;
  logic [2:0] pieces, room, late;
  logic [1:0] shared_layout, word;
  logic shared_valid, shared_ready, shared_free, shared_serial, is_signed, constant_valid, constant_ends, constant_busy, l1_valid, l1_ready;
  logic l1_cached, gather_last, shuffles, hit, waits, returns, shared_idle, l1_idle;
  logic pushes_shared, pushes_gathered, pushes_returned;

  heddle_load_store #(
    .Warps(Warps), .Rule(CoalescingRule), .CachesLocal(L1Lines), .LeastCycles(AccessCycles), .HitCycles(HitCycles),
    .ConstantCycles(ConstantCycles), .ShuffleCycles(ShuffleCycles)
  ) u_load_store (
    .clk_i, .rst_ni, .shared_bytes_i, .warp_blocks_i, .valid_i, .taken_o, .access_i, .addresses_i, .held_o, .data_i, .room_i(room[2:1] == '1),
    .starts_o, .finishes_o, .access_o, .lanes_o, .addresses_o, .data_o, .latency_o(latency), .shared_valid_o(shared_valid),
    .shared_ready_i(shared_ready), .shared_free_i(shared_free), .shared_op_o(shared_op), .shared_serial_o(shared_serial),
    .shared_layout_o(shared_layout), .shared_lanes_o(shared_lanes), .shared_addresses_o(shared_addresses),
    .shared_destination_o(shared_destination), .is_signed_o(is_signed), .constant_valid_o(constant_valid), .constant_lanes_o(constant_lanes),
    .constant_addresses_o(constant_addresses), .constant_ends_i(constant_ends), .constant_group_i(constant_group),
    .constant_offset_i(constant_offset), .constant_busy_i(constant_busy), .l1_valid_o(l1_valid), .l1_ready_i(l1_ready),
    .l1_request_o(l1_request), .l1_cached_o(l1_cached), .l1_pieces_o(pieces), .l1_word_o(word), .gather_o(gather),
    .gather_last_o(gather_last), .shuffles_o(shuffles), .shuffled_o(shuffled), .truths_o(truths), .busy_o(access_busy_o), .fault_valid_o, .fault_o
  );

  heddle_shared_path #(
    .Banks(SharedBanks), .Bytes(SharedBytes), .Rule(SharedRule), .PassCycles(SharedPassCycles), .AtomicCycles(SharedAtomicCycles),
    .Latency(SharedCycles), .ReplayCycles(ReplayCycles)
  ) u_shared (
    .clk_i, .rst_ni, .valid_i(shared_valid), .ready_o(shared_ready), .room_i(room[1]), .op_i(shared_op), .size_i(access_o.size),
    .is_signed_i(is_signed), .serial_i(shared_serial), .layout_i(shared_layout), .lanes_i(shared_lanes), .addresses_i(shared_addresses),
    .data_i(data_o), .destination_i(shared_destination), .write_valid_o(pushes_shared), .write_o(shared_write), .write_data_o(shared_rows),
    .timing_o(timings_o[0+:heddle_sm_pkg::TimingBits]), .passes_valid_o, .passes_o, .free_o(shared_free), .idle_o(shared_idle)
  );

  heddle_constant_cache #(.Lines(ConstantLines), .Interval(ConstantInterval)) u_constants (
    .clk_i, .rst_ni, .flush_i(launch_i), .valid_i(constant_valid), .lanes_i(constant_lanes), .addresses_i(constant_addresses),
    .ends_o(constant_ends), .group_o(constant_group), .offset_o(constant_offset), .busy_o(constant_busy), .line_o(constant_line),
    .miss_valid_o(constant_miss_o), .miss_line_o(constant_line_o), .fill_valid_i(constant_valid_i), .fill_i(constant_i),
    .looks_o(constant_read_o), .found_o(constant_hit_o)
  );

  heddle_l1 #(.Warps(Warps), .Entries(Entries), .Lines(L1Lines), .Ways(L1Ways), .Misses(L1Misses)) u_l1 (
    .clk_i, .rst_ni, .flush_i(launch_i), .invalidates_i, .valid_i(l1_valid), .ready_o(l1_ready), .request_i(l1_request), .cached_i(l1_cached),
    .closes_i(finishes_o), .gather_i(gather), .data_i(data_o), .word_i(word), .looked_up_o(transaction_valid_o),
    .cached_o(transaction_cached_o), .hit_o(hit), .found_o(transaction_hit_o), .parts_o(sent_o), .has_entry_o(sent_loads_o),
    .looked_up_i(request_lanes_o), .line_o(eviction_data_o), .waits_o(waits), .room_i(request_room_i), .request_valid_o, .request_o,
    .request_tag_o, .request_data_o, .eviction_valid_o, .eviction_line_o, .eviction_tag_o, .response_valid_i, .response_ready_o,
    .response_tag_i, .response_data_i, .results_room_i(room[0]), .answered_o, .answered_load_o, .answered_warp_o, .completed_o(completed),
    .returned_o(returns), .gather_o(returning), .returned_line_o(returned_line), .idle_o(l1_idle)
  );

  // ---- The cycle after a look-up, a constant or a shuffle, in which its line is read.

  logic [1023:0] shuffled_q, line;
  logic [31:0] truths_q;
  logic [21:0] timed_q[2];
  logic [13:0] latency_q[2];
  logic [1:0] arms_q, off_chip_q;
  logic constant_q, shuffles_q, last_q, gathers, unused_bits;

  assign destination = access_o.destination;
  assign gathers = constant_q || shuffles_q || (transaction_valid_o && transaction_cached_o);
  assign timings_o[heddle_sm_pkg::TimingBits+:heddle_sm_pkg::TimingBits] = {timed_q[1], arms_q[1], arms_q[1] && off_chip_q[1] && waits, latency_q[1]};
  assign {late_o, idle_o, unused_bits} = {late != '0, !valid_i && !held_o && shared_idle && l1_idle, ^destination};

  always_comb begin
    line = 'x;
    if (gathers) line = shuffles_q ? shuffled_q : constant_q ? 1024'(constant_line) : eviction_data_o;
  end

  always_ff @(posedge clk_i) begin
    {constant_q, shuffles_q} <= rst_ni ? {constant_ends, shuffles} : '0;
    if (held_o) {request_lanes_o, last_q, transaction_pc_o, transaction_pieces_o} <= {gather, gather_last, access_o.pc, pieces};
    if (shuffles) begin
      shuffled_q <= shuffled;
      truths_q <= truths;
    end
    // A timer counts from three cycles on, and frees its entry in the cycle before the use.
    {arms_q, off_chip_q} <= {arms_q[0] && rst_ni, finishes_o && latency != '0 && rst_ni, off_chip_q[0], l1_valid};
    {timed_q[0], latency_q[0]} <= {destination.warp, destination.entries, latency - 14'd4};
    {timed_q[1], latency_q[1]} <= {timed_q[0], latency_q[0]};
  end

  heddle_gather u_gather (
    .clk_i, .rst_ni, .valid_i(gathers), .last_i(last_q), .truths_i(truths_q), .line_i(line),
    .gather_i({request_lanes_o.destination, request_lanes_o.size, request_lanes_o.is_signed,
               transaction_valid_o && !hit ? 32'b0 : request_lanes_o.lanes, request_lanes_o.offsets}),
    .valid_o(pushes_gathered), .write_o(gathered_write), .data_o(gathered_rows)
  );
  heddle_gather u_returns (
    .clk_i, .rst_ni, .valid_i(returns), .last_i(1'b1), .gather_i(returning), .truths_i(32'b0), .line_i(returned_line),
    .valid_o(pushes_returned), .write_o(returned_write), .data_o(returned_rows)
  );

  logic [21:0] loaded;
  logic is_loaded, unused_idle;

  heddle_delay_line #(.Width(22), .Cycles(FillCycles - 2)) u_filling (
    .clk_i, .rst_ni, .valid_i(completed != '0), .data_i({answered_warp_o, completed}), .valid_o(is_loaded), .data_o(loaded), .idle_o(unused_idle)
  );
  assign loaded_o = is_loaded ? loaded : '0;

  heddle_result_queue #(.Slack(FillCycles - 3)) u_returned (
    .clk_i, .rst_ni, .push_i(pushes_returned), .write_i(returned_write), .data_i(returned_rows), .room_o(room[0]), .valid_o(results_valid_o[0]),
    .write_o(writes_o[0+:WriteBits]), .data_o(returned_o), .taken_i(results_taken_i[0]), .written_i(results_written_i[4:0]), .late_o(late[0])
  );
  heddle_result_queue #(.Slack(SharedCycles - 5)) u_from_shared (
    .clk_i, .rst_ni, .push_i(pushes_shared), .write_i(shared_write), .data_i(shared_rows), .room_o(room[1]), .valid_o(results_valid_o[1]),
    .write_o(writes_o[WriteBits+:WriteBits]), .data_o(shared_o), .taken_i(results_taken_i[1]), .written_i(results_written_i[9:5]), .late_o(late[1])
  );
  heddle_result_queue #(.Slack((Soonest < ShuffleCycles ? Soonest : ShuffleCycles) - 4)) u_gathered (
    .clk_i, .rst_ni, .push_i(pushes_gathered), .write_i(gathered_write), .data_i(gathered_rows), .room_o(room[2]), .valid_o(results_valid_o[2]),
    .write_o(writes_o[2*WriteBits+:WriteBits]), .data_o(gathered_o), .taken_i(results_taken_i[2]), .written_i(results_written_i[14:10]),
    .late_o(late[2])
  );
endmodule
