// A whole SM. It holds its own registers, shared memory and L1, and runs the words that it fetches. docs/rtl/sm.md has
// its ports and what it does not run. Every output depends on registers only.
module heddle_sm #(
  parameter  int unsigned Warps              = 24,
  parameter  int unsigned Blocks             = 8,
  parameter  int unsigned BlockWarps         = 16,
  parameter  int unsigned StartCycles        = 15,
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
  parameter  int unsigned ConstantInterval   = 2,
  // These are for the schedulers: the pipes that they see, and for how long a warp keeps one.
  parameter  int unsigned SpPipes            = 1,
  parameter  int unsigned SpBeats            = 4,
  parameter  int unsigned SfuBeats           = 16,
  parameter  int unsigned Fp64Pipes          = 1,
  parameter  int unsigned Fp64Beats          = 32,
  parameter  int unsigned TensorBeats        = 32,
  // These are from an instruction's issue to that of the next, or of its result's user.
  parameter  int unsigned FallCycles         = 12,
  parameter  int unsigned JumpCycles         = 24,
  parameter  int unsigned BlockFence         = 10,
  parameter  int unsigned DeviceFence        = 340,
  parameter  int unsigned SystemFence        = 880,
  parameter  int unsigned SpCycles           = 20,
  parameter  int unsigned HalfCycles         = 20,
  parameter  int unsigned IndexCycles        = 20,
  parameter  int unsigned SfuCycles          = 32,
  parameter  int unsigned Fp64Cycles         = 48,
  parameter  int unsigned TensorCycles       = 16,
  // These are to the use of a result: from a last pass, a look-up, a last address, a shuffle's start, and a response.
  parameter  int unsigned SharedCycles       = 26,
  parameter  int unsigned ReplayCycles       = 0,
  parameter  int unsigned HitCycles          = 27,
  parameter  int unsigned ConstantCycles     = 46,
  parameter  int unsigned ShuffleCycles      = 31,
  parameter  int unsigned FillCycles         = 12,
  parameter  int unsigned TimerBits          = 9,
  // These are of each scheduler.
  parameter  int unsigned RegisterRows       = 256,
  parameter  int unsigned RegisterBanks      = 4,
  parameter  int unsigned Collectors         = 3,
  parameter  int unsigned SpLanes            = 8,
  // These are of the units that the schedulers share.
  parameter  int unsigned SfuLanes           = 4,
  parameter  int unsigned SfuLatency         = 20,
  parameter  int unsigned ArrivalCycles      = 4,
  parameter  int unsigned BarrierLatency     = 9,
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
  parameter  int unsigned L1Misses           = 128,
  localparam int unsigned Rows               = heddle_sm_pkg::OperandRows,
  localparam int unsigned WriteBits          = heddle_sm_pkg::WriteBits,
  localparam int unsigned NumberBits         = heddle_pkg::index_bits(Schedulers)
) (
  input  logic                            clk_i,
  input  logic                            rst_ni,
  input  logic [15:0]                     sm_i,
  input  logic [63:0]                     cycle_i,

  input  logic                            launch_start_i,  // While it has no block. The rest stay until the next.
  input  logic [21:0]                     launch_shape_i,
  input  logic [10:0]                     launch_threads_i,
  input  logic [8:0]                      launch_registers_i,
  input  logic [17:0]                     launch_shared_bytes_i,
  input  logic [16:0]                     launch_last_line_i,

  input  logic                            block_valid_i,
  output logic                            block_ready_o,
  output logic [4:0]                      block_slot_o,
  input  logic [95:0]                     block_position_i,
  output logic [Blocks-1:0]               block_done_o,

  output logic                            code_miss_o,
  output logic [16:0]                     code_line_o,
  input  logic                            code_valid_i,
  input  logic [127:0]                    code_i,
  input  logic [255:0]                    code_constants_i,
  output logic [Schedulers-1:0]           table_valid_o,
  output logic [Schedulers*23-1:0]        table_address_o,
  input  logic [Schedulers-1:0]           table_valid_i,
  input  logic [Schedulers*24-1:0]        table_entry_i,
  output logic                            constant_miss_o,
  output logic [11:0]                     constant_line_o,
  input  logic                            constant_valid_i,
  input  logic [511:0]                    constant_i,

  input  logic                            request_room_i,  // For a request and an eviction in the next cycle.
  output logic                            request_valid_o,
  output logic [1:0]                      request_kind_o,
  output logic [40:0]                     request_line_o,
  output logic [3:0]                      request_sectors_o,
  output logic                            request_ordered_o,
  output logic                            request_returns_o,
  output logic                            request_one_address_o,
  output logic [3:0]                      request_atomic_op_o,
  output logic [4:0]                      request_atomic_type_o,
  output logic [2:0]                      request_size_o,
  output logic [31:0]                     request_lanes_o,
  output logic [223:0]                    request_offsets_o,
  output logic [39:0]                     request_tag_o,
  output logic [4095:0]                   request_data_o,
  output logic                            eviction_valid_o,
  output logic [40:0]                     eviction_line_o,
  output logic [39:0]                     eviction_tag_o,
  output logic [1023:0]                   eviction_data_o,
  input  logic                            response_valid_i,
  output logic                            response_ready_o,
  input  logic [39:0]                     response_tag_i,
  input  logic [1023:0]                   response_data_i,

  // By scheduler.
  output logic [Schedulers-1:0]           coprocessor_valid_o,
  output logic [Schedulers*128-1:0]       coprocessor_word_o,
  output logic [Schedulers*20-1:0]        coprocessor_pc_o,
  output logic [Schedulers*45-1:0]        coprocessor_tag_o,
  output logic [Schedulers*32-1:0]        coprocessor_lanes_o,
  output logic [Schedulers*128-1:0]       coprocessor_truths_o,
  output logic [Schedulers*Rows*1024-1:0] coprocessor_rows_o,
  input  logic [Schedulers-1:0]           result_valid_i,
  output logic [Schedulers-1:0]           result_ready_o,
  input  logic [Schedulers*45-1:0]        result_tag_i,
  input  logic [Schedulers*32-1:0]        result_lanes_i,
  input  logic [Schedulers*64-1:0]        result_truths_i,
  input  logic [Schedulers*4096-1:0]      result_rows_i,
  output logic [Schedulers-1:0]           texels_ready_o,
  input  logic                            texels_valid_i,
  input  logic [2047:0]                   texels_i,

  output logic                            fault_valid_o,
  output logic [2:0]                      fault_kind_o,
  output logic [5:0]                      fault_warp_o,
  output logic [19:0]                     fault_pc_o,
  output logic [31:0]                     fault_lanes_o,

  // The trace, on which nothing inside depends.
  output logic [Warps-1:0]                waiting_o,
  output logic [Warps-1:0]                retired_o,
  output logic [Warps*Entries-1:0]        released_o,
  output logic                            late_o,
  output logic [Schedulers-1:0]           paused_o,
  output logic [NumberBits-1:0]           issued_first_o,
  output logic [Schedulers-1:0]           issued_valid_o,
  output logic [Schedulers-1:0]           issued_pair_o,
  output logic [Schedulers*6-1:0]         issued_warp_o,
  output logic [Schedulers*20-1:0]        issued_pc_o,
  output logic [Schedulers*32-1:0]        issued_lanes_o,
  output logic [Schedulers*16-1:0]        issued_entries_o,
  output logic [Schedulers*6-1:0]         register_reads_o,
  output logic [Schedulers*8-1:0]         register_conflicts_o,
  // The writers are each scheduler's lanes and its result bus.
  output logic [2*Schedulers*32-1:0]      write_lanes_o,
  output logic [2*Schedulers*45-1:0]      write_destination_o,
  output logic [2*Schedulers*64-1:0]      write_truths_o,
  output logic [Schedulers*6*1024-1:0]    write_rows_o,
  output logic                            access_busy_o,  // In the last cycle.
  output logic                            access_valid_o,
  output logic [5:0]                      access_warp_o,
  output logic [19:0]                     access_pc_o,
  output logic [31:0]                     access_lanes_o,
  output logic [2047:0]                   access_addresses_o,
  output logic [4095:0]                   access_data_o,
  output logic                            passes_valid_o,
  output logic [7:0]                      passes_o,
  output logic                            constant_read_o,
  output logic                            constant_hit_o,
  output logic                            transaction_valid_o,  // The rest is as for a request.
  output logic [19:0]                     transaction_pc_o,
  output logic [2:0]                      transaction_pieces_o,
  output logic                            transaction_cached_o,
  output logic                            transaction_hit_o,

  output logic                            idle_o
);
  localparam int unsigned Slots = Warps / Schedulers;
  localparam int unsigned SlotBits = heddle_pkg::index_bits(Slots);
  localparam int unsigned Pipes = SpPipes + 1 + Fp64Pipes + Schedulers;
  localparam int unsigned PipeBits = heddle_pkg::index_bits(Pipes);
  localparam int unsigned DecodedBits = heddle_sm_pkg::DecodedBits;
  localparam int unsigned BundleBits = heddle_sm_pkg::bundle_bits(IssueWidth);
  localparam int unsigned RestartBits = heddle_sm_pkg::RestartBits;
  localparam int unsigned ArrivalBits = heddle_sm_pkg::ArrivalBits;
  localparam int unsigned AccessBits = heddle_sm_pkg::AccessBits;
  localparam int unsigned TimingBits = heddle_sm_pkg::TimingBits;
  localparam int unsigned DelayBits = heddle_sm_pkg::DelayBits;
  localparam int unsigned FaultBits = 61;
  localparam int unsigned LongestStall = SystemFence + BlockFence + JumpCycles + FallCycles;
  localparam int unsigned BarrierSlack = 8, CoprocessorSlack = 9;
  // The sources of each result bus. Only the coprocessor has a queue for each scheduler.
  localparam int unsigned FromSfu = 0, FromBarrier = 1, FromCoprocessor = 2, FromMemory = 3, Sources = 6;

  // ---- Blocks, and their code.

  logic [Warps*5-1:0] warp_blocks, warp_indices;
  logic [Warps-1:0] admit, past_barrier;
  logic [Schedulers*6-1:0] index_rows;
  logic [Schedulers-1:0] start_ready;
  logic [31:0] start_lanes;
  logic [5:0] block_warps, start_warp;
  logic [4:0] open_block;
  logic open_valid, start_valid, blocks_idle;

  heddle_block_slots #(.Warps(Warps), .Blocks(Blocks), .StartCycles(StartCycles)) u_blocks (
    .clk_i, .rst_ni, .launch_threads_i, .warps_o(block_warps), .block_valid_i, .block_ready_o, .block_slot_o, .block_done_o,
    .open_valid_o(open_valid), .open_block_o(open_block), .admit_o(admit), .start_valid_o(start_valid),
    .start_ready_i(start_ready[32'(start_warp)%Schedulers]), .start_warp_o(start_warp), .start_lanes_o(start_lanes), .retired_i(retired_o),
    .warp_blocks_o(warp_blocks), .warp_indices_o(warp_indices), .idle_o(blocks_idle)
  );

  logic [Schedulers*BundleBits-1:0] bundles;
  logic [BundleBits-1:0] fill;
  logic [Schedulers*20-1:0] pcs;
  logic [Schedulers-1:0] reads, demands, hits;
  logic [19:0] word_pc, fill_pc;
  logic fill_valid, code_idle;

  heddle_instruction_cache #(.Ports(Schedulers), .Width(IssueWidth), .Lines(InstructionLines), .Ahead(LinesAhead)) u_code (
    .clk_i, .rst_ni, .flush_i(launch_start_i), .may_fill_i(!blocks_idle && index_rows[5:0] >= block_warps), .last_line_i(launch_last_line_i),
    .read_i(reads), .demands_i(demands), .pcs_i(pcs), .hit_o(hits), .bundles_o(bundles), .miss_valid_o(code_miss_o),
    .miss_line_o(code_line_o), .word_valid_i(code_valid_i), .word_pc_o(word_pc), .fill_valid_i(fill_valid), .fill_pc_i(fill_pc),
    .fill_i(fill), .idle_o(code_idle)
  );

  heddle_decode_stage #(
    .Width(IssueWidth), .Banks(RegisterBanks), .SpBeats(SpBeats), .SfuBeats(SfuBeats), .Fp64Beats(Fp64Beats), .TensorBeats(TensorBeats),
    .SpCycles(SpCycles), .HalfCycles(HalfCycles), .IndexCycles(IndexCycles), .SfuCycles(SfuCycles), .Fp64Cycles(Fp64Cycles),
    .TensorCycles(TensorCycles), .FallCycles(FallCycles), .JumpCycles(JumpCycles), .BlockFence(BlockFence), .DeviceFence(DeviceFence),
    .SystemFence(SystemFence)
  ) u_decode (
    .clk_i, .flush_i(launch_start_i || !rst_ni), .valid_i(code_valid_i), .pc_i(word_pc), .word_i(code_i), .constants_i(code_constants_i),
    .valid_o(fill_valid), .pc_o(fill_pc), .bundle_o(fill)
  );

  // ---- Issue.

  heddle_sm_pkg::access_t head;
  heddle_sm_pkg::destination_t head_destination;
  logic [Schedulers*DecodedBits-1:0] issued;
  logic [Schedulers*RestartBits-1:0] restarts;
  logic [Schedulers*TimingBits-1:0] collected;
  logic [Schedulers*SlotBits-1:0] restart_slots;
  logic [Schedulers*PipeBits-1:0] issued_pipes, pipes;
  logic [Schedulers*DelayBits-1:0] delays, pipe_delays;
  logic [Schedulers*32-1:0] path_lanes, guarded;
  logic [Schedulers*22-1:0] coprocessed;
  logic [Schedulers*20-1:0] path_pcs, path_joins;
  logic [Schedulers*12-1:0] intervals;
  logic [Schedulers*2-1:0] issues;
  logic [Schedulers-1:0] restart_valid, path_valid, path_jumps, exits, fetch_valid, fetch_exits, fetched, full, issued_queues, collect, takes_pipe;
  logic [2*TimingBits-1:0] timings;
  logic [21:0] loaded;
  logic [5:0] answered_warp;
  logic [1:0] sent;
  logic finishes, sent_loads, answered, answered_load, invalidates;

  assign head_destination = head.destination;

  heddle_issue_stage #(
    .Warps(Warps), .Schedulers(Schedulers), .Entries(Entries), .IssueWidth(IssueWidth), .IssueInterval(IssueInterval), .Policy(Policy),
    .GroupSize(GroupSize), .QueuePlaces(QueuePlaces), .MultiplyPasses(MultiplyPasses), .SpPipes(SpPipes), .Fp64Pipes(Fp64Pipes),
    .JumpCycles(JumpCycles), .TimerBits(TimerBits), .StallBits(heddle_pkg::value_bits(LongestStall))
  ) u_issue (
    .clk_i, .rst_ni, .admit_i(admit), .released_i(past_barrier), .waiting_o, .retired_o, .freed_o(released_o), .restart_valid_o(restart_valid),
    .restarts_o(restarts), .restart_slots_i(restart_slots), .path_valid_i(path_valid), .path_pcs_i(path_pcs), .path_joins_i(path_joins),
    .path_lanes_i(path_lanes), .path_jumps_i(path_jumps), .exits_i(exits), .fetch_valid_i(fetch_valid), .fetch_exits_i(fetch_exits),
    .fetched_o(fetched), .read_o(reads), .demands_o(demands), .pcs_o(pcs), .hits_i(hits), .bundles_i(bundles), .issues_o(issues),
    .full_i(full), .late_i(late_o), .issued_first_o, .issued_valid_o, .issued_pair_o, .issued_queues_o(issued_queues),
    .collect_o(collect), .issued_warps_o(issued_warp_o), .issued_lanes_o, .issued_entries_o, .issued_pipes_o(issued_pipes), .issued_pcs_o(issued_pc_o), .issued_o(issued),
    .guarded_i(guarded), .collected_i(collected), .coprocessed_i(coprocessed), .timings_i(timings), .loaded_i(loaded), .credit_i(finishes),
    .credit_warp_i(head_destination.warp), .sent_i(sent), .sent_loads_i(sent_loads), .answered_i(answered), .answered_load_i(answered_load),
    .answered_warp_i(answered_warp), .invalidates_o(invalidates)
  );

  always_ff @(posedge clk_i) paused_o <= late_o ? '1 : full;

  heddle_pipe_delays #(.Schedulers(Schedulers), .Pipes(Pipes)) u_pipes (
    .clk_i, .rst_ni, .pipes_i(pipes), .least_o(pipe_delays), .takes_i(takes_pipe), .delays_i(delays), .intervals_i(intervals)
  );

  // ---- What each scheduler has to itself.

  localparam int unsigned SfuBits = 7 + 3 + 45 + 32 + 1024;

  logic [Sources*WriteBits-1:0] source_writes;
  logic [Sources-1:0] source_valid;
  logic [Schedulers*Sources-1:0] taken, written;
  logic [Schedulers*ArrivalBits-1:0] arrivals;
  logic [Schedulers*AccessBits-1:0] accesses;
  logic [Schedulers*FaultBits-1:0] branch_faults;
  logic [Schedulers*32-1:0] offsets;
  logic [Schedulers-1:0] arrival_valid, arrival_ready, queued, to_sfu, branch_faulted, results_late;
  logic [SfuBits-1:0] sfu_operands[Schedulers];
  logic [Schedulers*6144-1:0] operand_rows;
  logic [4095:0] returned_rows, shared_rows, gathered_rows;
  logic [1023:0] sfu_row;
  logic [10:0] barrier_count;

  assign {source_valid[FromCoprocessor], source_writes[WriteBits*FromCoprocessor+:WriteBits]} = '0;

  for (genvar s = 0; s < Schedulers; s++) begin : gen_scheduler
    // Yosys cannot select a member of a struct in a generate block.
    heddle_sm_pkg::operation_t operation;
    heddle_decoder_pkg::fields_t fields;
    logic [ArrivalBits-1:0] arrival;
    logic [WriteBits-1:0] sp_write, bus_write;
    logic [44:0] destination;
    logic [9:0] sfu_command;
    logic [Rows*1024-1:0] rows;
    logic [Sources*WriteBits-1:0] writes;
    logic [Sources-1:0] wanting;
    logic [WriteBits-1:0] result;
    logic [4095:0] bus_data, result_rows;
    logic [2047:0] sp_data;
    logic [31:0] lanes, sp_beat, sp_lanes, bus_lanes, unused_lanes;
    logic [21:0] finished;
    logic leaves, to_sp, to_utility, to_restart, has_result, takes_result, is_finished, unused_idle, unused_bits;

    heddle_partition #(
      .Warps(Warps), .Schedulers(Schedulers), .Blocks(Blocks), .BlockWarps(BlockWarps), .Rows(RegisterRows), .Banks(RegisterBanks),
      .Collectors(Collectors), .IssueWidth(IssueWidth), .SpLanes(SpLanes), .PipeBits(PipeBits)
    ) u_partition (
      .clk_i, .rst_ni, .launch_i(launch_start_i), .shape_i(launch_shape_i), .index_rows_o(index_rows[6*s+:6]), .sm_i, .cycle_i,
      .block_valid_i(block_valid_i && block_ready_o), .block_slot_i(block_slot_o), .block_position_i, .warp_blocks_i(warp_blocks),
      .warp_indices_i(warp_indices), .registers_i(launch_registers_i), .path_valid_i(path_valid[s]),
      .path_slot_i(restart_slots[SlotBits*s+:SlotBits]), .issues_i(issues[2*s+:2]), .full_o(full[s]), .issued_valid_i(collect[s]),
      .issued_warp_i(issued_warp_o[6*s+:6]), .issued_i(issued[DecodedBits*s+:DecodedBits]), .issued_lanes_i(issued_lanes_o[32*s+:32]),
      .issued_entries_i(issued_entries_o[16*s+:16]), .issued_pipe_i(issued_pipes[PipeBits*s+:PipeBits]), .guarded_o(guarded[32*s+:32]),
      .takes_pipe_o(takes_pipe[s]), .pipe_o(pipes[PipeBits*s+:PipeBits]), .interval_o(intervals[12*s+:12]), .delay_o(delays[DelayBits*s+:DelayBits]),
      .pipe_delay_i(pipe_delays[DelayBits*s+:DelayBits]), .valid_o(leaves), .operation_o(operation), .fields_o(fields), .rows_o(rows),
      .reads_o(register_reads_o[6*s+:6]), .conflicts_o(register_conflicts_o[8*s+:8]), .sp_beat_i(sp_beat), .sp_i(sp_write),
      .sp_data_i(sp_data), .bus_i(bus_write), .bus_data_i(bus_data), .bus_lanes_o(bus_lanes)
    );

    heddle_router u_router (
      .valid_i(leaves), .operation_i(operation), .fields_i(fields), .to_sp_o(to_sp), .to_utility_o(to_utility), .to_sfu_o(to_sfu[s]),
      .to_queue_o(queued[s]), .to_restart_o(to_restart), .to_coprocessor_o(coprocessor_valid_o[s]), .timing_o(collected[TimingBits*s+:TimingBits]),
      .sfu_command_o(sfu_command), .offset_o(offsets[32*s+:32]), .word_o(coprocessor_word_o[128*s+:128]), .pc_o(coprocessor_pc_o[20*s+:20]),
      .destination_o(destination), .lanes_o(lanes), .predicates_o(coprocessor_truths_o[128*s+:128])
    );

    assign sfu_operands[s] = {sfu_command, destination, lanes, rows[1023:0]};
    assign operand_rows[6144*s+:6144] = rows[6*1024-1:0];

    heddle_access_decoder #(.CachesGlobal(L1Lines != 0 ? L1CachesGlobal : 0)) u_access (
      .operation_i(operation), .fields_i(fields), .access_o(accesses[AccessBits*s+:AccessBits])
    );

    heddle_lanes #(.Lanes(SpLanes)) u_lanes (
      .clk_i, .rst_ni, .to_sp_i(to_sp), .to_utility_i(to_utility), .operation_i(operation), .fields_i(fields),
      .rows_i(rows[6*1024-1:0]), .beat_o(sp_beat), .write_o(sp_write), .data_o(sp_data)
    );

    heddle_reconvergence #(.Slots(Slots), .SlotShift($clog2(Schedulers))) u_reconvergence (
      .clk_i, .rst_ni, .start_valid_i(start_valid && 32'(start_warp) % Schedulers == s), .start_ready_o(start_ready[s]),
      .start_warp_i(start_warp), .start_lanes_i(start_lanes), .restart_valid_i(restart_valid[s]), .restart_i(restarts[RestartBits*s+:RestartBits]),
      .operands_valid_i(to_restart), .operation_i(operation), .fields_i(fields), .rows_i(rows[3071:0]), .slot_o(restart_slots[SlotBits*s+:SlotBits]),
      .path_valid_o(path_valid[s]), .path_pc_o(path_pcs[20*s+:20]), .path_join_o(path_joins[20*s+:20]), .path_lanes_o(path_lanes[32*s+:32]),
      .path_jumps_o(path_jumps[s]), .fetch_valid_o(fetch_valid[s]), .fetch_exits_o(fetch_exits[s]), .fetched_i(fetched[s]),
      .arrival_valid_o(arrival_valid[s]), .arrival_ready_i(arrival_ready[s]), .arrival_o(arrival), .table_valid_o(table_valid_o[s]),
      .table_address_o(table_address_o[23*s+:23]), .table_valid_i(table_valid_i[s]), .table_entry_i(table_entry_i[24*s+:24]),
      .fault_valid_o(branch_faulted[s]), .fault_o(branch_faults[FaultBits*s+:FaultBits])
    );

    assign {arrivals[ArrivalBits*s+:ArrivalBits], exits[s]} = {arrival, arrival_ready[s] && arrival[ArrivalBits-1]};

    // The coprocessor's port.
    assign {coprocessor_tag_o[45*s+:45], coprocessor_lanes_o[32*s+:32]} = {destination, lanes};
    assign coprocessor_rows_o[Rows*1024*s+:Rows*1024] = rows;
    assign takes_result = result_valid_i[s] && result_ready_o[s];
    assign coprocessed[22*s+:22] = is_finished ? finished : '0;

    heddle_result_queue #(.Slack(CoprocessorSlack)) u_results (
      .clk_i, .rst_ni, .push_i(takes_result), .write_i({result_tag_i[45*s+:45], result_truths_i[64*s+:64], result_lanes_i[32*s+:32]}),
      .data_i(result_rows_i[4096*s+:4096]), .room_o(result_ready_o[s]), .valid_o(has_result), .write_o(result), .data_o(result_rows),
      .taken_i(taken[Sources*s+FromCoprocessor]), .written_i(5'(written[Sources*s+FromCoprocessor])), .late_o(results_late[s])
    );
    heddle_delay_line #(.Width(22), .Cycles(CoprocessorSlack - 1)) u_finishing (
      .clk_i, .rst_ni, .valid_i(takes_result), .data_i(result_tag_i[45*s+23+:22]), .valid_o(is_finished), .data_o(finished), .idle_o(unused_idle)
    );

    always_comb begin
      writes = source_writes;
      writes[WriteBits*FromCoprocessor+:WriteBits] = result;
      for (int source = 0; source < Sources; source++) begin
        wanting[source] = source == FromCoprocessor ? has_result : source_valid[source] && 32'(source_writes[WriteBits*(source+1)-1-:6]) % Schedulers == s;
      end
    end

    heddle_result_bus #(.Sources(Sources)) u_bus (
      .clk_i, .rst_ni, .valid_i(wanting), .taken_o(taken[Sources*s+:Sources]), .written_o(written[Sources*s+:Sources]), .writes_i(writes),
      .sfu_i(sfu_row), .count_i(barrier_count), .coprocessed_i(result_rows), .returned_i(returned_rows), .shared_i(shared_rows),
      .gathered_i(gathered_rows), .write_o(bus_write), .data_o(bus_data), .lanes_i(bus_lanes)
    );

    assign {write_destination_o[90*s+:45], write_truths_o[128*s+:64], sp_lanes} = sp_write;
    assign {write_destination_o[90*s+45+:45], write_truths_o[128*s+64+:64], unused_lanes} = bus_write;
    assign write_lanes_o[64*s+:64] = {bus_lanes, sp_lanes & sp_beat};
    assign write_rows_o[6144*s+:2048] = sp_data;
    assign write_rows_o[6144*s+2048+:4096] = bus_data;
    assign unused_bits = ^index_rows[6*s+:6];
  end

  logic [Sources-1:0] source_taken;
  logic [Sources*5-1:0] source_written;

  always_comb begin
    {source_taken, source_written} = '0;
    for (int s = 0; s < Schedulers; s++) begin
      source_taken = source_taken | taken[Sources*s+:Sources];
      for (int source = 0; source < Sources; source++) source_written[5*source+:5] = source_written[5*source+:5] + 5'(written[Sources*s+source]);
    end
  end

  // ---- What they share. The schedulers see to it that only one has an instruction for the SFU.

  heddle_sm_pkg::write_t sfu_write, barrier_write;
  heddle_sm_pkg::fault_t barrier_fault, memory_fault;
  logic [SfuBits-1:0] sfu_operand;
  logic [1023:0] interpolated, counts;
  logic [10:0] count;
  logic interpolates, counted, barrier_room, barrier_faulted, memory_faulted, sfu_late, barrier_late, memory_late, unused_room;

  always_comb begin
    sfu_operand = 'x;
    for (int s = 0; s < Schedulers; s++) if (to_sfu[s]) sfu_operand = sfu_operands[s];
  end

  heddle_special_unit #(.Lanes(SfuLanes), .Latency(SfuLatency)) u_special (
    .clk_i, .rst_ni, .valid_i(to_sfu != '0), .opcode_i(sfu_operand[1104+:7]), .modifiers_i(sfu_operand[1101+:3]),
    .destination_i(sfu_operand[1056+:45]), .lanes_i(sfu_operand[1024+:32]), .row_i(sfu_operand[1023:0]), .valid_o(interpolates),
    .write_o(sfu_write), .data_o(interpolated)
  );
  heddle_result_queue #(.Rows(1), .Slack(SfuCycles - SfuLatency - 7)) u_from_sfu (
    .clk_i, .rst_ni, .push_i(interpolates), .write_i(sfu_write), .data_i(interpolated), .room_o(unused_room), .valid_o(source_valid[FromSfu]),
    .write_o(source_writes[WriteBits*FromSfu+:WriteBits]), .data_o(sfu_row), .taken_i(source_taken[FromSfu]),
    .written_i(source_written[5*FromSfu+:5]), .late_o(sfu_late)
  );

  heddle_warp_barriers #(
    .Warps(Warps), .Schedulers(Schedulers), .Blocks(Blocks), .BlockWarps(BlockWarps), .ArrivalCycles(ArrivalCycles), .Latency(BarrierLatency),
    .Slack(BarrierSlack)
  ) u_barriers (
    .clk_i, .rst_ni, .warp_blocks_i(warp_blocks), .warp_indices_i(warp_indices), .open_valid_i(open_valid), .open_block_i(open_block),
    .open_warps_i(block_warps), .valid_i(arrival_valid), .ready_o(arrival_ready), .arrivals_i(arrivals), .released_o(past_barrier),
    .room_i(barrier_room), .write_valid_o(counted), .write_o(barrier_write), .count_o(count), .fault_valid_o(barrier_faulted),
    .fault_o(barrier_fault)
  );
  heddle_result_queue #(.Rows(1), .Slack(BarrierSlack)) u_from_barriers (
    .clk_i, .rst_ni, .push_i(counted), .write_i(barrier_write), .data_i(1024'(count)), .room_o(barrier_room), .valid_o(source_valid[FromBarrier]),
    .write_o(source_writes[WriteBits*FromBarrier+:WriteBits]), .data_o(counts), .taken_i(source_taken[FromBarrier]),
    .written_i(source_written[5*FromBarrier+:5]), .late_o(barrier_late)
  );
  assign barrier_count = counts[10:0];

  heddle_sm_pkg::access_t access;
  heddle_sm_pkg::gather_t request_lanes;
  logic [4095:0] access_data;
  logic [2047:0] addresses;
  logic access_valid, access_taken, has_head, memory_idle, unused_bits;

  heddle_access_queue #(.Schedulers(Schedulers), .Places(QueuePlaces)) u_queue (
    .clk_i, .rst_ni, .issued_i(issued_valid_o & issued_queues), .first_i(issued_first_o), .push_i(queued), .accesses_i(accesses),
    .offsets_i(offsets), .rows_i(operand_rows), .texels_ready_o, .texels_valid_i, .texels_i, .valid_o(access_valid), .taken_i(access_taken),
    .access_o(access), .addresses_o(addresses), .reads_i(has_head), .done_i(finishes), .data_o(access_data)
  );

  heddle_memory_path #(
    .Warps(Warps), .Entries(Entries), .AccessCycles(AccessCycles), .CoalescingRule(CoalescingRule), .HitCycles(HitCycles),
    .ConstantCycles(ConstantCycles), .ShuffleCycles(ShuffleCycles), .FillCycles(FillCycles), .SharedCycles(SharedCycles),
    .ReplayCycles(ReplayCycles), .SharedBanks(SharedBanks), .SharedBytes(SharedBytes), .SharedRule(SharedRule),
    .SharedPassCycles(SharedPassCycles), .SharedAtomicCycles(SharedAtomicCycles), .ConstantLines(ConstantLines),
    .ConstantInterval(ConstantInterval), .L1Lines(L1Lines), .L1Ways(L1Ways), .L1Misses(L1Misses)
  ) u_memory (
    .clk_i, .rst_ni, .launch_i(launch_start_i), .invalidates_i(invalidates), .shared_bytes_i(launch_shared_bytes_i), .warp_blocks_i(warp_blocks),
    .valid_i(access_valid), .taken_o(access_taken), .access_i(access), .addresses_i(addresses), .held_o(has_head), .data_i(access_data),
    .starts_o(access_valid_o), .finishes_o(finishes), .access_o(head), .lanes_o(access_lanes_o), .addresses_o(access_addresses_o),
    .data_o(access_data_o), .fault_valid_o(memory_faulted), .fault_o(memory_fault), .timings_o(timings), .loaded_o(loaded), .sent_o(sent),
    .sent_loads_o(sent_loads), .answered_o(answered), .answered_load_o(answered_load), .answered_warp_o(answered_warp),
    .results_valid_o(source_valid[FromMemory+:3]), .writes_o(source_writes[WriteBits*FromMemory+:3*WriteBits]), .returned_o(returned_rows),
    .shared_o(shared_rows), .gathered_o(gathered_rows), .results_taken_i(source_taken[FromMemory+:3]),
    .results_written_i(source_written[5*FromMemory+:15]), .late_o(memory_late), .constant_miss_o, .constant_line_o, .constant_valid_i,
    .constant_i, .request_room_i, .request_valid_o,
    .request_o({request_kind_o, request_line_o, request_sectors_o, request_ordered_o, request_returns_o, request_one_address_o,
                request_atomic_op_o, request_atomic_type_o}),
    .request_lanes_o(request_lanes), .request_tag_o, .request_data_o, .eviction_valid_o, .eviction_line_o, .eviction_tag_o, .eviction_data_o,
    .response_valid_i, .response_ready_o, .response_tag_i, .response_data_i, .passes_valid_o, .passes_o, .transaction_valid_o,
    .transaction_pc_o, .transaction_pieces_o, .transaction_cached_o, .transaction_hit_o, .constant_read_o, .constant_hit_o, .access_busy_o,
    .idle_o(memory_idle)
  );

  assign {request_size_o, request_lanes_o, request_offsets_o} = {request_lanes.size, request_lanes.lanes, request_lanes.offsets};
  assign {access_warp_o, access_pc_o} = {head_destination.warp, head.pc};
  assign late_o = results_late != '0 || sfu_late || barrier_late || memory_late;
  assign fault_valid_o = branch_faulted != '0 || barrier_faulted || memory_faulted;
  assign idle_o = blocks_idle && code_idle && memory_idle;
  assign unused_bits = ^{head, head_destination, request_lanes, counts, source_taken, source_written, source_valid};

  always_comb begin
    {fault_kind_o, fault_warp_o, fault_pc_o, fault_lanes_o} = barrier_faulted ? barrier_fault : memory_fault;
    for (int s = 0; s < Schedulers; s++) begin
      if (branch_faulted[s]) {fault_kind_o, fault_warp_o, fault_pc_o, fault_lanes_o} = branch_faults[FaultBits*s+:FaultBits];
    end
  end
endmodule
