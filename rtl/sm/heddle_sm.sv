// A whole SM. It holds its own registers, shared memory and L1, and runs the words that it fetches. docs/rtl/sm.md has
// its ports and what it does not run. Every output depends on registers only.
module heddle_sm #(
  parameter  int unsigned Warps              = 24,
  parameter  int unsigned Blocks             = 8,
  parameter  int unsigned BlockWarps         = 16,
  parameter  int unsigned StartWait          = 10,
  parameter  int unsigned Schedulers         = 1,
  parameter  int unsigned Entries            = 6,
  parameter  int unsigned IssueWidth         = 1,
  parameter  int unsigned IssueInterval      = 4,
  parameter  int unsigned Policy             = 0,
  parameter  int unsigned GroupSize          = 8,
  parameter  int unsigned QueuePlaces        = 8,
  parameter  int unsigned MultiplyPasses     = 4,
  parameter  int unsigned InstructionLines   = 64,
  parameter  int unsigned LinesAhead         = 12,
  parameter  int unsigned ConstantLines      = 32,
  // These are for the schedulers: the pipes that they see, and for how long a warp keeps one.
  parameter  int unsigned SpPipes            = 1,
  parameter  int unsigned SpBeats            = 4,
  parameter  int unsigned Fp64Pipes          = 1,
  parameter  int unsigned Fp64Beats          = 32,
  parameter  int unsigned TensorBeats        = 32,
  // These are from an instruction's issue to that of the next, or of its result's user.
  parameter  int unsigned FallCycles         = 12,
  parameter  int unsigned JumpCycles         = 24,
  parameter  int unsigned SpCycles           = 20,
  parameter  int unsigned HalfCycles         = 20,
  parameter  int unsigned IndexCycles        = 20,
  parameter  int unsigned SfuCycles          = 32,
  parameter  int unsigned Fp64Cycles         = 48,
  parameter  int unsigned TensorCycles       = 16,
  // These are what is left of a latency once the unit has done its part.
  parameter  int unsigned SharedWait         = 24,
  parameter  int unsigned ReplayCycles       = 0,
  parameter  int unsigned ConstantWait       = 40,
  parameter  int unsigned ShuffleWait        = 30,
  parameter  int unsigned TimerBits          = 9,
  // These are of each scheduler.
  parameter  int unsigned RegisterRows       = 256,
  parameter  int unsigned RegisterBanks      = 4,
  parameter  int unsigned Collectors         = 2,
  parameter  int unsigned SpLanes            = 8,
  parameter  int unsigned SpLatency          = 12,
  // These are of the units that the schedulers share.
  parameter  int unsigned SfuLanes           = 2,
  parameter  int unsigned SfuLatency         = 28,
  parameter  int unsigned ArrivalCycles      = 4,
  parameter  int unsigned BarrierLatency     = 13,
  parameter  int unsigned AccessCycles       = 4,
  parameter  int unsigned SharedBanks        = 16,
  parameter  int unsigned SharedBytes        = 16384,
  parameter  int unsigned SharedRule         = 0,
  parameter  int unsigned SharedPassCycles   = 2,
  parameter  int unsigned SharedAtomicCycles = 2,
  parameter  int unsigned CoalescingRule     = 0,
  parameter  int unsigned L1Lines            = 128,
  parameter  int unsigned L1Ways             = 4,
  parameter  int unsigned L1CachesGlobal     = 2,
  parameter  int unsigned L1Tags             = 128,
  parameter  int unsigned L1Transit          = 20,
  localparam int unsigned Writers            = 2 * Schedulers + 1
) (
  input  logic                                       clk_i,
  input  logic                                       rst_ni,
  input  logic [15:0]                                sm_i,
  input  logic [63:0]                                cycle_i,

  input  logic                                       launch_start_i,  // While it is idle. The rest stay until the next.
  input  logic [16*32-1:0]                           launch_values_i,
  input  logic [10:0]                                launch_threads_i,
  input  logic [5:0]                                 launch_blocks_i,
  input  logic [8:0]                                 launch_registers_i,
  input  logic [17:0]                                launch_shared_bytes_i,
  input  logic [16:0]                                launch_last_line_i,
  input  logic [9:0]                                 launch_parameter_lines_i,

  input  logic                                       block_valid_i,
  output logic                                       block_ready_o,
  output logic [4:0]                                 block_slot_o,
  input  logic [95:0]                                block_position_i,
  output logic [Blocks-1:0]                          block_done_o,

  output logic                                       code_miss_o,
  output logic [16:0]                                code_line_o,
  input  logic                                       code_valid_i,
  input  logic [1023:0]                              code_i,
  output logic                                       constant_miss_o,
  output logic [19:0]                                constant_line_o,
  input  logic                                       constant_valid_i,
  input  logic [511:0]                               constant_i,

  output logic                                       request_valid_o,
  input  logic                                       request_ready_i,
  output logic [1:0]                                 request_kind_o,
  output logic [40:0]                                request_line_o,
  output logic [3:0]                                 request_sectors_o,
  output logic                                       request_ordered_o,
  output logic                                       request_returns_o,
  output logic [3:0]                                 request_atomic_op_o,
  output logic [4:0]                                 request_atomic_type_o,
  output logic [2:0]                                 request_size_o,
  output logic [15:0]                                request_tag_o,
  output logic [127:0]                               request_bytes_o,
  output logic [2047:0]                              request_data_o,
  input  logic                                       response_valid_i,
  input  logic [15:0]                                response_tag_i,
  input  logic [1023:0]                              response_data_i,
  input  logic [7:0]                                 acknowledged_i,

  input  logic                                       coprocessor_room_i,  // For an instruction in the next cycle.
  output logic                                       coprocessor_valid_o,
  output logic                                       coprocessor_ahead_o,
  output logic [127:0]                               coprocessor_word_o,
  output logic [19:0]                                coprocessor_pc_o,
  output logic [44:0]                                coprocessor_tag_o,
  output logic [31:0]                                coprocessor_lanes_o,
  output logic [127:0]                               coprocessor_truths_o,
  output logic [heddle_sm_pkg::OperandRows*1024-1:0] coprocessor_rows_o,
  input  logic                                       result_valid_i,
  output logic                                       result_ready_o,
  input  logic [44:0]                                result_tag_i,
  input  logic [1:0]                                 result_step_i,
  input  logic [31:0]                                result_lanes_i,
  input  logic [31:0]                                result_truths_i,
  input  logic [1023:0]                              result_row_i,

  output logic                                       fault_valid_o,
  output logic [2:0]                                 fault_kind_o,
  output logic [5:0]                                 fault_warp_o,
  output logic [19:0]                                fault_pc_o,
  output logic [31:0]                                fault_lanes_o,

  // The trace, on which nothing inside depends.
  output logic [Warps-1:0]                           waiting_o,
  output logic [Warps-1:0]                           retired_o,
  output logic [Warps*Entries-1:0]                   released_o,
  output logic [Schedulers-1:0]                      issued_valid_o,
  output logic [Schedulers-1:0]                      issued_second_o,
  output logic [Schedulers*6-1:0]                    issued_warp_o,
  output logic [Schedulers*20-1:0]                   issued_pc_o,
  output logic [Schedulers*32-1:0]                   issued_lanes_o,
  output logic [Schedulers*16-1:0]                   issued_entries_o,
  output logic [Schedulers-1:0]                      dispatched_o,
  output logic [Writers-1:0]                         write_valid_o,
  output logic [Writers*6-1:0]                       write_warp_o,
  output logic [Writers*13-1:0]                      write_register_o,  // {it writes one, its address}
  output logic [Writers*4-1:0]                       write_predicate_o,
  output logic [Writers*32-1:0]                      write_lanes_o,
  output logic [Writers*32-1:0]                      write_truths_o,
  output logic [Writers*1024-1:0]                    write_row_o,
  output logic                                       access_valid_o,
  output logic [5:0]                                 access_warp_o,
  output logic [19:0]                                access_pc_o,
  output logic [31:0]                                access_lanes_o,
  output logic [2047:0]                              access_addresses_o,
  output logic [4095:0]                              access_data_o,
  output logic                                       passes_valid_o,
  output logic [7:0]                                 passes_o,
  output logic                                       transaction_valid_o,
  output logic [19:0]                                transaction_pc_o,
  output logic [1:0]                                 transaction_kind_o,
  output logic [3:0]                                 transaction_sectors_o,
  output logic [2:0]                                 transaction_pieces_o,
  output logic                                       transaction_local_o,
  output logic                                       transaction_cached_o,
  output logic                                       transaction_hit_o,

  output logic                                       idle_o
);
  localparam int unsigned WarpBits = heddle_pkg::index_bits(Warps);
  localparam int unsigned Slots = Warps / Schedulers;
  localparam int unsigned SlotBits = heddle_pkg::index_bits(Slots);
  localparam int unsigned DecodedBits = heddle_sm_pkg::DecodedBits;
  localparam int unsigned OfferBits = heddle_sm_pkg::OfferBits;
  localparam int unsigned Shift = $clog2(Schedulers);
  localparam int unsigned Rows = heddle_sm_pkg::OperandRows;
  localparam int unsigned WriteBits = heddle_sm_pkg::WriteBits;
  localparam int unsigned ConstantBits = heddle_sm_pkg::ConstantBits;
  // The sources of the result bus, and the clients of the constant path after the schedulers.
  localparam int unsigned FromShared = 0, FromGather = 1, FromSpecial = 2, FromCoprocessor = 3, FromCall = 4, FromBarrier = 5;
  localparam int unsigned ForLoads = Schedulers, ForBranches = Schedulers + 1;

  function automatic logic [Warps-1:0] only(input logic valid, input logic [WarpBits-1:0] warp);
    only = valid ? Warps'(1) << warp : '0;
  endfunction

  logic [5:0] source_valid, source_ready;
  logic [6*WriteBits-1:0] source_writes;
  logic [6*1024-1:0] source_rows;
  logic [Schedulers+1:0] client_valid, client_grant;
  logic [(Schedulers+2)*ConstantBits-1:0] client_addresses;
  logic [(Schedulers+2)*6-1:0] client_warps;
  logic [1023:0] constant_row;
  logic constant_hit;

  // The instruction that goes to a unit which the schedulers share, and whether it does so in this cycle.
  heddle_sm_pkg::operation_t operation;
  heddle_sm_pkg::destination_t destination;
  heddle_decoder_pkg::fields_t fields;
  logic [7:0] unit_ready, to_unit;
  logic legal;

  // ---- Blocks and warps.

  logic [Warps*5-1:0] warp_blocks, warp_indices;
  logic [31:0] admit_lanes, path_lanes;
  logic [19:0] path_pc, path_join;
  logic [WarpBits-1:0] join_warp, path_warp;
  logic [5:0] index_rows, open_warps, admit_warp, credit_warp;
  logic [4:0] open_block, operation_block, started_block;
  logic open_valid, open_ready, admit_valid, admit_ready, join_valid, join_ready, path_valid, path_taken, exit_valid, exit_ready;
  logic started, credit, blocks_idle;

  assign join_ready = unit_ready[heddle_sm_pkg::ToBranch] && !to_unit[heddle_sm_pkg::ToBranch];
  assign admit_ready = join_ready && !join_valid;
  assign operation_block = warp_blocks[5*destination.warp+:5];

  heddle_block_slots #(.Warps(Warps), .Blocks(Blocks), .StartWait(StartWait)) u_blocks (
    .clk_i, .rst_ni, .launch_blocks_i, .launch_threads_i, .index_rows_i(index_rows), .block_valid_i, .block_ready_o,
    .block_slot_o, .block_done_o, .open_valid_o(open_valid), .open_ready_i(open_ready), .open_block_o(open_block),
    .open_warps_o(open_warps), .admit_valid_o(admit_valid), .admit_ready_i(admit_ready), .admit_warp_o(admit_warp),
    .admit_lanes_o(admit_lanes), .retired_i(retired_o), .warp_blocks_o(warp_blocks), .warp_indices_o(warp_indices),
    .queued_i(to_unit[heddle_sm_pkg::ToMemory]), .queued_block_i(operation_block), .started_i(started),
    .started_block_i(started_block), .idle_o(blocks_idle)
  );

  heddle_sm_pkg::fault_t branch_fault, barrier_fault, memory_fault;
  logic [Warps-1:0] past_barrier;
  logic branch_faults, barrier_faults, memory_faults;

  heddle_reconvergence #(.Warps(Warps)) u_reconvergence (
    .clk_i, .rst_ni, .ready_o(unit_ready[heddle_sm_pkg::ToBranch]), .branch_valid_i(to_unit[heddle_sm_pkg::ToBranch]),
    .branch_i(operation), .fields_i(fields), .legal_i(legal), .rows_i(coprocessor_rows_o[2047:0]), .join_valid_i(join_valid),
    .join_warp_i(join_warp), .admit_valid_i(admit_valid), .admit_warp_i(WarpBits'(admit_warp)), .admit_lanes_i(admit_lanes),
    .warp_o(path_warp), .path_valid_o(path_valid), .path_pc_o(path_pc), .path_join_o(path_join), .path_lanes_o(path_lanes),
    .path_taken_o(path_taken), .exit_valid_o(exit_valid), .exit_ready_i(exit_ready),
    .table_valid_o(client_valid[ForBranches]), .table_address_o(client_addresses[ConstantBits*ForBranches+:ConstantBits]),
    .table_grant_i(client_grant[ForBranches]), .table_hit_i(constant_hit), .table_entry_i(constant_row[23:0]),
    .link_valid_o(source_valid[FromCall]), .link_ready_i(source_ready[FromCall]),
    .link_o(source_writes[WriteBits*FromCall+:WriteBits]), .link_data_o(source_rows[1024*FromCall+:1024]),
    .fault_valid_o(branch_faults), .fault_o(branch_fault)
  );

  heddle_warp_barriers #(
    .Warps(Warps), .Blocks(Blocks), .BlockWarps(BlockWarps), .ArrivalCycles(ArrivalCycles), .Latency(BarrierLatency)
  ) u_barriers (
    .clk_i, .rst_ni, .warp_blocks_i(warp_blocks), .warp_indices_i(warp_indices), .open_valid_i(open_valid),
    .open_ready_o(open_ready), .open_block_i(open_block), .open_warps_i(open_warps), .exit_valid_i(exit_valid),
    .exit_ready_o(exit_ready), .exit_warp_i(path_warp), .valid_i(to_unit[heddle_sm_pkg::ToBarrier]),
    .ready_o(unit_ready[heddle_sm_pkg::ToBarrier]), .operation_i(operation), .fields_i(fields),
    .barriers_i(coprocessor_rows_o[0+:1024]), .threads_i(coprocessor_rows_o[2048+:1024]), .resume_o(past_barrier),
    .write_valid_o(source_valid[FromBarrier]), .write_ready_i(source_ready[FromBarrier]),
    .write_o(source_writes[WriteBits*FromBarrier+:WriteBits]), .write_data_o(source_rows[1024*FromBarrier+:1024]),
    .fault_valid_o(barrier_faults), .fault_o(barrier_fault)
  );

  assign fault_valid_o = branch_faults || barrier_faults || memory_faults;
  assign {fault_kind_o, fault_warp_o, fault_pc_o, fault_lanes_o} = branch_faults ? branch_fault : barrier_faults ? barrier_fault : memory_fault;

  // ---- Fetch and issue.

  logic [Schedulers*DecodedBits-1:0] push_decoded, issued;
  logic [Schedulers*OfferBits-1:0] push_offers;
  logic [Schedulers*SlotBits-1:0] push_slots, steer_slots;
  logic [Schedulers*128-1:0] words;
  logic [Schedulers*22-1:0] sp_written, skipped;
  logic [Schedulers*20-1:0] pcs, steer_pcs;
  logic [Schedulers*2-1:0] issues;
  logic [Schedulers-1:0] reads, hits, push_valid, push_branches, steer_valid, steer_jumps, has_path, full;
  logic [heddle_sm_pkg::TimingBits-1:0] shared_timing, direct_timing;
  logic [heddle_pkg::index_bits(Schedulers)-1:0] first_scheduler;
  logic [Warps-1:0] room, hungry, at_join, join_taken;
  logic [5:0] fenced_warp;
  logic [21:0] bus_written;
  logic retry, fenced;

  heddle_instruction_cache #(.Ports(Schedulers), .Lines(InstructionLines), .Ahead(LinesAhead)) u_code (
    .clk_i, .rst_ni, .flush_i(launch_start_i), .last_line_i(launch_last_line_i), .read_i(reads), .pcs_i(pcs), .hit_o(hits), .words_o(words),
    .retry_o(retry), .miss_valid_o(code_miss_o), .miss_line_o(code_line_o), .fill_valid_i(code_valid_i), .fill_i(code_i)
  );

  heddle_join_queue #(.Warps(Warps), .Schedulers(Schedulers)) u_joins (
    .clk_i, .rst_ni, .at_join_i(at_join), .taken_o(join_taken), .valid_o(join_valid), .ready_i(join_ready), .warp_o(join_warp)
  );

  for (genvar s = 0; s < Schedulers; s++) begin : gen_fetch
    assign has_path[s] = path_valid && 32'(path_warp) % Schedulers == s;

    heddle_fetch #(
      .Slots(Slots), .SpBeats(SpBeats), .SfuBeats(32 / SfuLanes), .Fp64Beats(Fp64Beats), .TensorBeats(TensorBeats), .SpCycles(SpCycles),
      .HalfCycles(HalfCycles), .IndexCycles(IndexCycles), .SfuCycles(SfuCycles), .Fp64Cycles(Fp64Cycles), .TensorCycles(TensorCycles)
    ) u_fetch (
      .clk_i, .rst_ni, .path_valid_i(has_path[s]), .path_slot_i(SlotBits'(path_warp >> Shift)), .path_pc_i(path_pc), .path_join_i(path_join),
      .path_lanes_i(path_lanes), .path_jumps_i(path_taken), .steer_valid_i(steer_valid[s]), .steer_slot_i(steer_slots[SlotBits*s+:SlotBits]),
      .steer_pc_i(steer_pcs[20*s+:20]), .steer_jumps_i(steer_jumps[s]), .at_join_o(at_join[Slots*s+:Slots]),
      .join_taken_i(join_taken[Slots*s+:Slots]), .read_o(reads[s]), .pc_o(pcs[20*s+:20]), .hit_i(hits[s]), .word_i(words[128*s+:128]),
      .retry_i(retry), .room_i(room[Slots*s+:Slots]), .hungry_i(hungry[Slots*s+:Slots]), .push_valid_o(push_valid[s]),
      .push_slot_o(push_slots[SlotBits*s+:SlotBits]), .push_branches_o(push_branches[s]),
      .push_decoded_o(push_decoded[DecodedBits*s+:DecodedBits]), .push_offer_o(push_offers[OfferBits*s+:OfferBits])
    );
  end

  heddle_issue_stage #(
    .Warps(Warps), .Schedulers(Schedulers), .Entries(Entries), .IssueWidth(IssueWidth), .IssueInterval(IssueInterval), .Policy(Policy),
    .GroupSize(GroupSize), .QueuePlaces(QueuePlaces), .MultiplyPasses(MultiplyPasses), .SpPipes(SpPipes), .Fp64Pipes(Fp64Pipes),
    .FallCycles(FallCycles), .JumpCycles(JumpCycles), .TimerBits(TimerBits)
  ) u_issue (
    .clk_i, .rst_ni, .room_o(room), .hungry_o(hungry), .push_valid_i(push_valid), .push_slots_i(push_slots), .push_branches_i(push_branches),
    .push_decoded_i(push_decoded), .push_offers_i(push_offers), .admit_i(only(admit_valid && admit_ready, WarpBits'(admit_warp))),
    .exit_i(only(exit_valid && exit_ready, path_warp)), .resume_i(past_barrier | only(fenced, WarpBits'(fenced_warp))), .waiting_o, .retired_o,
    .released_o, .sp_written_i(sp_written), .skipped_i(skipped), .bus_written_i(bus_written),
    .timings_i({direct_timing, shared_timing}), .credit_i(credit),
    .credit_warp_i(credit_warp), .first_o(first_scheduler), .issues_o(issues), .full_i(full), .issued_valid_o, .issued_second_o,
    .issued_warps_o(issued_warp_o), .issued_entries_o, .issued_o(issued)
  );

  // ---- Operands, the SP pipes and results.

  heddle_constant_path #(
    .Clients(Schedulers + 2), .Warps(Warps), .Blocks(Blocks), .BlockWarps(BlockWarps), .Lines(ConstantLines)
  ) u_constants (
    .clk_i, .rst_ni, .launch_i(launch_start_i), .launch_values_i, .parameter_lines_i(launch_parameter_lines_i),
    .sm_i, .cycle_i, .index_rows_o(index_rows),
    .block_valid_i(block_valid_i && block_ready_o), .block_slot_i(block_slot_o), .block_position_i, .warp_blocks_i(warp_blocks),
    .warp_indices_i(warp_indices), .valid_i(client_valid), .addresses_i(client_addresses), .warps_i(client_warps),
    .grant_o(client_grant), .hit_o(constant_hit), .row_o(constant_row), .miss_valid_o(constant_miss_o),
    .miss_line_o(constant_line_o), .fill_valid_i(constant_valid_i), .fill_i(constant_i)
  );
  assign client_warps[6*Schedulers+:12] = '0;

  heddle_sm_pkg::write_t bus_write;
  logic [Writers*WriteBits-1:0] writes;
  logic [Schedulers*heddle_sm_pkg::OperationBits-1:0] operations;
  logic [Schedulers*Rows*1024-1:0] operand_rows;
  logic [Schedulers-1:0] collected, ahead, taken, takes_write;
  logic [5:0] bus_warp;
  logic bus_valid, drained;

  heddle_result_bus #(.Sources(6)) u_results (
    .clk_i, .rst_ni, .valid_i(source_valid), .ready_o(source_ready), .writes_i(source_writes), .data_i(source_rows),
    .valid_o(bus_valid), .ready_i(takes_write != '0), .write_o(bus_write), .data_o(write_row_o[2048*Schedulers+:1024]),
    .written_o(bus_written)
  );
  assign bus_warp = bus_write.warp;
  assign {write_valid_o[2*Schedulers], writes[2*WriteBits*Schedulers+:WriteBits]} = {takes_write != '0, bus_write};

  for (genvar s = 0; s < Schedulers; s++) begin : gen_partition
    logic written_here, write_ready, sp_valid;

    assign written_here = bus_valid && 32'(bus_warp) % Schedulers == s;
    assign takes_write[s] = written_here && write_ready;

    heddle_partition #(
      .Slots(Slots), .SlotShift(Shift), .Rows(RegisterRows), .Banks(RegisterBanks), .Collectors(Collectors), .SpLanes(SpLanes),
      .SpLatency(SpLatency), .IssueWidth(IssueWidth)
    ) u_partition (
      .clk_i, .rst_ni, .registers_i(launch_registers_i), .path_valid_i(has_path[s]), .path_slot_i(SlotBits'(path_warp >> Shift)),
      .steer_valid_o(steer_valid[s]), .steer_slot_o(steer_slots[SlotBits*s+:SlotBits]), .steer_pc_o(steer_pcs[20*s+:20]),
      .steer_jumps_o(steer_jumps[s]), .skipped_o(skipped[22*s+:22]), .issues_i(issues[2*s+:2]), .full_o(full[s]),
      .issued_valid_i(issued_valid_o[s]), .issued_warp_i(issued_warp_o[6*s+:6]), .issued_pc_o(issued_pc_o[20*s+:20]),
      .issued_i(issued[DecodedBits*s+:DecodedBits]),
      .issued_entries_i(issued_entries_o[16*s+:16]), .issued_lanes_o(issued_lanes_o[32*s+:32]),
      .constant_valid_o(client_valid[s]), .constant_address_o(client_addresses[ConstantBits*s+:ConstantBits]),
      .constant_warp_o(client_warps[6*s+:6]), .constant_grant_i(client_grant[s]), .constant_hit_i(constant_hit), .constant_i(constant_row),
      .valid_o(collected[s]), .ahead_o(ahead[s]), .operation_o(operations[heddle_sm_pkg::OperationBits*s+:heddle_sm_pkg::OperationBits]),
      .rows_o(operand_rows[Rows*1024*s+:Rows*1024]), .taken_i(taken[s]), .dispatched_o(dispatched_o[s]),
      .write_valid_i(written_here), .write_ready_o(write_ready), .write_i(bus_write), .write_data_i(write_row_o[2048*Schedulers+:1024]),
      .sp_valid_o(sp_valid), .sp_release_o(sp_written[22*s+:22]), .sp_low_o(writes[2*WriteBits*s+:WriteBits]),
      .sp_high_o(writes[WriteBits*(2*s+1)+:WriteBits]), .sp_data_o(write_row_o[2048*s+:2048])
    );

    assign write_valid_o[2*s+:2] = {2{sp_valid}};
  end

  for (genvar w = 0; w < Writers; w++) begin : gen_trace
    logic [15:0] unused_entries;
    assign {write_warp_o[6*w+:6], unused_entries, write_register_o[13*w+:13], write_predicate_o[4*w+:4], write_truths_o[32*w+:32],
            write_lanes_o[32*w+:32]} = writes[WriteBits*w+:WriteBits];
  end

  heddle_dispatch #(.Schedulers(Schedulers)) u_dispatch (
    .first_i(first_scheduler), .valid_i(collected), .operations_i(operations), .rows_i(operand_rows), .taken_o(taken), .ready_i(unit_ready),
    .drained_i(drained), .to_unit_o(to_unit), .operation_o(operation), .fields_o(fields), .legal_o(legal), .rows_o(coprocessor_rows_o)
  );
  assign destination = operation.destination;
  assign {unit_ready[7], unit_ready[heddle_sm_pkg::ToMemory], unit_ready[1:0]} = 4'b0100;  // The schedulers count its places.

  heddle_special_unit #(.Lanes(SfuLanes), .Latency(SfuLatency)) u_special (
    .clk_i, .rst_ni, .valid_i(to_unit[heddle_sm_pkg::ToSpecial]), .ready_o(unit_ready[heddle_sm_pkg::ToSpecial]),
    .operation_i(operation), .fields_i(fields), .rows_i(coprocessor_rows_o[6*1024-1:0]),
    .write_valid_o(source_valid[FromSpecial]), .write_ready_i(source_ready[FromSpecial]),
    .write_o(source_writes[WriteBits*FromSpecial+:WriteBits]), .write_data_o(source_rows[1024*FromSpecial+:1024])
  );

  // ---- The coprocessor's port.

  logic [WriteBits-1:0] result, result_q;
  logic [1023:0] result_row_q;
  logic has_room_q, has_result_q, unused_last, unused_bits;

  heddle_write_step u_result (
    .destination_i(result_tag_i), .step_i(result_step_i), .lanes_i(result_lanes_i), .truths_i(result_truths_i), .write_o(result),
    .last_o(unused_last)
  );

  always_ff @(posedge clk_i) begin
    has_room_q <= coprocessor_room_i;
    has_result_q <= rst_ni && (has_result_q ? !source_ready[FromCoprocessor] : result_valid_i);
    if (result_valid_i && result_ready_o) begin
      result_q <= result;
      result_row_q <= result_row_i;
    end
  end

  assign unit_ready[heddle_sm_pkg::ToCoprocessor] = has_room_q;
  assign result_ready_o = !has_result_q;
  assign {source_valid[FromCoprocessor], source_writes[WriteBits*FromCoprocessor+:WriteBits]} = {has_result_q, result_q};
  assign source_rows[1024*FromCoprocessor+:1024] = result_row_q;
  assign {coprocessor_valid_o, coprocessor_word_o, coprocessor_pc_o} = {to_unit[heddle_sm_pkg::ToCoprocessor], operation.word, operation.pc};
  assign coprocessor_ahead_o = (taken & ahead) != '0;
  assign {coprocessor_tag_o, coprocessor_lanes_o, coprocessor_truths_o} = {operation.destination, operation.lanes, operation.predicates};

  // ---- Memory.

  heddle_sm_pkg::destination_t shared_destination;
  heddle_sm_pkg::gather_t direct_gather, l1_gather, loaded_gather;
  heddle_sm_pkg::request_t l1_request;
  logic [4095:0] shared_data;
  logic [2047:0] l1_data;
  logic [1023:0] shared_addresses, direct_line, loaded_line;
  logic [127:0] l1_bytes;
  logic [40:0] l1_line;
  logic [31:0] shared_lanes, direct_truths;
  logic [3:0] shared_op;
  logic [2:0] shared_size;
  logic [1:0] shared_layout;
  logic shared_valid, shared_ready, shared_signed, shared_serial, shared_free, shared_drained, shared_idle, direct_valid, loaded_valid, gather_ready;
  logic l1_valid, l1_ready, l1_invalidates, l1_drained, l1_idle, queue_idle;

  heddle_load_store #(
    .Places(QueuePlaces * Schedulers), .Rule(CoalescingRule), .CachesLocal(L1Lines), .CachesGlobal(L1Lines != 0 ? L1CachesGlobal : 0),
    .LeastCycles(AccessCycles), .ConstantWait(ConstantWait), .ShuffleWait(ShuffleWait)
  ) u_load_store (
    .clk_i, .rst_ni, .shared_bytes_i(launch_shared_bytes_i), .valid_i(to_unit[heddle_sm_pkg::ToMemory]), .operation_i(operation),
    .fields_i(fields), .block_i(operation_block), .rows_i(coprocessor_rows_o[6*1024-1:0]), .credit_o(credit),
    .credit_warp_o(credit_warp), .started_o(started), .started_block_o(started_block),
    .shared_valid_o(shared_valid), .shared_ready_i(shared_ready), .shared_free_i(shared_free), .shared_drained_i(shared_drained), .shared_op_o(shared_op),
    .shared_size_o(shared_size), .shared_signed_o(shared_signed), .shared_serial_o(shared_serial), .shared_layout_o(shared_layout),
    .shared_lanes_o(shared_lanes),
    .shared_addresses_o(shared_addresses), .shared_data_o(shared_data), .shared_destination_o(shared_destination),
    .constant_valid_o(client_valid[ForLoads]), .constant_address_o(client_addresses[ConstantBits*ForLoads+:ConstantBits]),
    .constant_grant_i(client_grant[ForLoads]), .constant_hit_i(constant_hit), .constant_i(constant_row),
    .gather_valid_o(direct_valid), .gather_ready_i(gather_ready), .gather_o(direct_gather), .gather_truths_o(direct_truths),
    .gather_line_o(direct_line), .timing_o(direct_timing), .l1_valid_o(l1_valid), .l1_ready_i(l1_ready), .l1_request_o(l1_request),
    .l1_cached_o(transaction_cached_o), .l1_invalidates_o(l1_invalidates), .l1_pieces_o(transaction_pieces_o),
    .l1_pc_o(transaction_pc_o), .l1_gather_o(l1_gather), .l1_bytes_o(l1_bytes), .l1_data_o(l1_data),
    .access_valid_o, .access_warp_o, .access_pc_o, .access_lanes_o, .access_addresses_o, .access_data_o,
    .fault_valid_o(memory_faults), .fault_o(memory_fault), .idle_o(queue_idle)
  );

  heddle_shared_path #(
    .Banks(SharedBanks), .Bytes(SharedBytes), .Rule(SharedRule), .PassCycles(SharedPassCycles), .AtomicCycles(SharedAtomicCycles),
    .Wait(SharedWait), .ReplayCycles(ReplayCycles)
  ) u_shared (
    .clk_i, .rst_ni, .valid_i(shared_valid), .ready_o(shared_ready), .op_i(shared_op), .size_i(shared_size),
    .is_signed_i(shared_signed), .serial_i(shared_serial), .layout_i(shared_layout),
    .lanes_i(shared_lanes), .addresses_i(shared_addresses), .data_i(shared_data),
    .destination_i(shared_destination), .write_valid_o(source_valid[FromShared]), .write_ready_i(source_ready[FromShared]),
    .write_o(source_writes[WriteBits*FromShared+:WriteBits]), .write_data_o(source_rows[1024*FromShared+:1024]),
    .timing_o(shared_timing), .passes_valid_o, .passes_o, .free_o(shared_free), .drained_o(shared_drained), .idle_o(shared_idle)
  );

  heddle_l1 #(.Lines(L1Lines), .Ways(L1Ways), .Tags(L1Tags), .Transit(L1Transit)) u_l1 (
    .clk_i, .rst_ni, .flush_i(launch_start_i), .valid_i(l1_valid), .ready_o(l1_ready), .hit_o(transaction_hit_o),
    .request_i(l1_request), .cached_i(transaction_cached_o), .invalidates_i(l1_invalidates), .gather_i(l1_gather),
    .bytes_i(l1_bytes), .data_i(l1_data), .request_valid_o, .request_ready_i,
    .request_o({request_kind_o, request_line_o, request_sectors_o, request_ordered_o, request_returns_o, request_atomic_op_o,
                request_atomic_type_o, request_size_o}),
    .request_tag_o, .request_bytes_o, .request_data_o, .response_valid_i, .response_tag_i, .response_data_i, .acknowledged_i,
    .valid_o(loaded_valid), .ready_i(gather_ready && !direct_valid), .gather_o(loaded_gather), .line_o(loaded_line),
    .fenced_o(fenced), .fenced_warp_o(fenced_warp), .drained_o(l1_drained), .idle_o(l1_idle)
  );

  heddle_gather u_gather (
    .clk_i, .rst_ni, .valid_i(direct_valid || loaded_valid), .ready_o(gather_ready),
    .gather_i(direct_valid ? direct_gather : loaded_gather), .truths_i(direct_truths), .line_i(direct_valid ? direct_line : loaded_line),
    .write_valid_o(source_valid[FromGather]), .write_ready_i(source_ready[FromGather]),
    .write_o(source_writes[WriteBits*FromGather+:WriteBits]), .write_data_o(source_rows[1024*FromGather+:1024])
  );

  assign l1_line = l1_request.line;
  assign {transaction_valid_o, transaction_kind_o} = {l1_valid && l1_ready, l1_request.kind};
  assign {transaction_sectors_o, transaction_local_o} = {l1_request.sectors, l1_line[40]};
  assign drained = queue_idle && l1_drained;
  assign idle_o = blocks_idle && queue_idle && shared_idle && l1_idle;
  assign unused_bits = ^{fenced_warp, destination, l1_line, admit_warp, to_unit};
endmodule
