// The warp schedulers, with their instruction buffers, what wakes their warps, and the timers of their scoreboards. Warp w is
// slot w / Schedulers of scheduler w % Schedulers.
(* keep_hierarchy *)
module heddle_issue_stage #(
  parameter  int unsigned Warps          = 24,  // A multiple of Schedulers.
  parameter  int unsigned Schedulers     = 1,   // A power of two.
  parameter  int unsigned Entries        = 6,
  parameter  int unsigned IssueWidth     = 1,
  parameter  int unsigned IssueInterval  = 4,   // At least IssueWidth.
  parameter  int unsigned Policy         = 0,
  parameter  int unsigned GroupSize      = 8,
  parameter  int unsigned QueuePlaces    = 8,
  parameter  int unsigned MultiplyPasses = 4,
  parameter  int unsigned SpPipes        = 1,
  parameter  int unsigned Fp64Pipes      = 1,
  parameter  int unsigned JumpCycles     = 24,
  parameter  int unsigned TimerBits      = 6,
  parameter  int unsigned StallBits      = 10,
  localparam int unsigned Slots          = Warps / Schedulers,
  localparam int unsigned SlotBits       = heddle_pkg::index_bits(Slots),
  localparam int unsigned NumberBits     = heddle_pkg::index_bits(Schedulers),
  localparam int unsigned PipeBits       = heddle_pkg::index_bits(SpPipes + 1 + Fp64Pipes + Schedulers),
  localparam int unsigned DecodedBits    = heddle_sm_pkg::DecodedBits,
  localparam int unsigned BundleBits     = heddle_sm_pkg::bundle_bits(IssueWidth),
  localparam int unsigned RestartBits    = heddle_sm_pkg::RestartBits,
  localparam int unsigned TimingBits     = heddle_sm_pkg::TimingBits
) (
  input  logic                              clk_i,
  input  logic                              rst_ni,

  // By warp.
  input  logic [Warps-1:0]                  admit_i,
  input  logic [Warps-1:0]                  released_i,  // From a barrier.
  output logic [Warps-1:0]                  waiting_o,
  output logic [Warps-1:0]                  retired_o,
  output logic [Warps*Entries-1:0]          freed_o,

  // By scheduler: as on heddle_reconvergence and heddle_instruction_buffers.
  output logic [Schedulers-1:0]             restart_valid_o,
  output logic [Schedulers*RestartBits-1:0] restarts_o,
  input  logic [Schedulers*SlotBits-1:0]    restart_slots_i,
  input  logic [Schedulers-1:0]             path_valid_i,
  input  logic [Schedulers*20-1:0]          path_pcs_i,
  input  logic [Schedulers*20-1:0]          path_joins_i,
  input  logic [Schedulers*32-1:0]          path_lanes_i,
  input  logic [Schedulers-1:0]             path_jumps_i,
  input  logic [Schedulers-1:0]             exits_i,
  input  logic [Schedulers-1:0]             fetch_valid_i,
  input  logic [Schedulers-1:0]             fetch_exits_i,
  output logic [Schedulers-1:0]             fetched_o,
  output logic [Schedulers-1:0]             read_o,
  output logic [Schedulers-1:0]             demands_o,
  output logic [Schedulers*20-1:0]          pcs_o,
  input  logic [Schedulers-1:0]             hits_i,
  input  logic [Schedulers*BundleBits-1:0]  bundles_i,

  output logic [Schedulers*2-1:0]           issues_o,
  input  logic [Schedulers-1:0]             full_i,
  input  logic                              late_i,
  output logic [NumberBits-1:0]             issued_first_o,    // From here on, a cycle after the issue.
  output logic [Schedulers-1:0]             issued_valid_o,
  output logic [Schedulers-1:0]             issued_pair_o,
  output logic [Schedulers-1:0]             issued_queues_o,
  output logic [Schedulers-1:0]             collect_o,         // From here on, also for a pair's second in the next.
  output logic [Schedulers*6-1:0]           issued_warps_o,
  output logic [Schedulers*20-1:0]          issued_pcs_o,
  output logic [Schedulers*32-1:0]          issued_lanes_o,
  output logic [Schedulers*16-1:0]          issued_entries_o,
  output logic [Schedulers*PipeBits-1:0]    issued_pipes_o,
  output logic [Schedulers*DecodedBits-1:0] issued_o,
  input  logic [Schedulers*32-1:0]          guarded_i,         // The lanes for which its guard holds.
  input  logic [Schedulers*TimingBits-1:0]  collected_i,
  input  logic [Schedulers*22-1:0]          coprocessed_i,     // {warp, entries}, like `loaded_i`.

  // From the load/store unit and L1.
  input  logic [2*TimingBits-1:0]           timings_i,
  input  logic [21:0]                       loaded_i,
  input  logic                              credit_i,
  input  logic [5:0]                        credit_warp_i,     // Also of the look-up, which the next two follow by a cycle.
  input  logic [1:0]                        sent_i,
  input  logic                              sent_loads_i,
  input  logic                              answered_i,
  input  logic                              answered_load_i,
  input  logic [5:0]                        answered_warp_i,
  output logic                              invalidates_o
);
  localparam int unsigned EntryBits = heddle_pkg::index_bits(Entries);
  localparam int unsigned PlaceBits = heddle_pkg::value_bits(QueuePlaces);
  localparam int unsigned Shift = $clog2(Schedulers);
  localparam int unsigned Offers = Schedulers * IssueWidth;

  logic [Warps-1:0] wake;
  logic [Schedulers*2-1:0] issue_count, next_count;
  logic [Schedulers*SlotBits-1:0] issue_slot;
  logic [Schedulers*2*EntryBits-1:0] issue_entry;
  logic [Schedulers*PlaceBits-1:0] credits;
  logic [Schedulers*10-1:0] pause;
  logic [Schedulers*4-1:0] next_delay;
  logic [Offers*4-1:0] next_resource;
  logic [Offers*16-1:0] next_interval;
  logic [Schedulers*36-1:0] next_writes;
  logic [Offers*90-1:0] next_reads;
  logic [Offers*PipeBits-1:0] pipes;
  logic [Schedulers-1:0] invalidates;
  logic [NumberBits-1:0] first;
  logic [5:0] sender_q;
  logic left_q, unused_idle;

  heddle_warp_scheduler #(
    .Warps(Warps), .Schedulers(Schedulers), .Entries(Entries), .IssueWidth(IssueWidth), .IssueInterval(IssueInterval), .Policy(Policy),
    .GroupSize(GroupSize), .QueuePlaces(QueuePlaces), .MultiplyPasses(MultiplyPasses), .SpPipes(SpPipes), .IntPipes(0),
    .SfuPipes(1), .Fp64Pipes(Fp64Pipes), .TensorPipes(Schedulers), .UniformPipes(0), .Placeholders(1'b1)
  ) u_schedulers (
    .clk_i, .rst_ni, .admit_i, .first_resource_i(heddle_scheduler_pkg::ResourcePlaceholder), .first_interval_i(16'd1), .first_keep_i(3'd0),
    .first_writes_i(36'b0), .wake_i(wake), .write_back_i(freed_o), .retired_o, .queue_credits_i(credits), .pause_i(pause),
    .issue_count_o(issue_count), .issue_slot_o(issue_slot), .issue_pipe_o(pipes), .issue_entry_o(issue_entry),
    .next_count_i(next_count), .next_delay_i(next_delay), .next_resource_i(next_resource), .next_interval_i(next_interval),
    .next_keep_i((3 * Offers)'(0)), .next_writes_i(next_writes), .next_reads_i(next_reads), .first_scheduler_o(first),
    .idle_o(unused_idle)
  );

  always_ff @(posedge clk_i) {issued_first_o, left_q, sender_q} <= {first, credit_i && rst_ni, credit_warp_i};
  assign invalidates_o = invalidates != '0;

  for (genvar s = 0; s < Schedulers; s++) begin : gen_scheduler
    logic [DecodedBits-1:0] issued;
    logic [13:0] stall_count;
    logic [Slots*Entries-1:0] freed;
    logic [Slots-1:0] released, asleep, own_wake;
    logic [SlotBits-1:0] issued_slot, restart_slot;
    logic [2*EntryBits-1:0] entries_q;
    logic [EntryBits-1:0] second_entry_q;
    logic [IssueWidth*PipeBits-1:0] pipes_q;
    logic [PipeBits-1:0] second_pipe_q;
    logic [3:0] awaits;
    logic [1:0] results;
    logic stands, exchanges, sleeps, restarts, is_second, arrives, stalls, sent_here, unused_stall_count;

    assign restart_slot = restart_slots_i[SlotBits*s+:SlotBits];

    for (genvar slot = 0; slot < Slots; slot++) begin : gen_slot
      localparam int unsigned W = slot * Schedulers + s;
      assign released[slot] = released_i[W];
      assign {waiting_o[W], wake[W]} = {asleep[slot], own_wake[slot] || (fetched_o[s] && restart_slot == slot)};
      assign freed_o[Entries*W+:Entries] = freed[Entries*slot+:Entries];
    end

    heddle_instruction_buffers #(.Slots(Slots), .Width(IssueWidth), .Interval(IssueInterval)) u_buffers (
      .clk_i, .rst_ni, .restart_slot_i(restart_slot), .path_valid_i(path_valid_i[s]), .path_pc_i(path_pcs_i[20*s+:20]),
      .path_join_i(path_joins_i[20*s+:20]), .path_lanes_i(path_lanes_i[32*s+:32]), .fetch_valid_i(fetch_valid_i[s]),
      .fetch_exits_i(fetch_exits_i[s]), .fetched_o(fetched_o[s]), .pause_o(exchanges), .read_o(read_o[s]), .demands_o(demands_o[s]),
      .pc_o(pcs_o[20*s+:20]), .hit_i(hits_i[s]), .bundle_i(bundles_i[BundleBits*s+:BundleBits]), .count_i(issue_count[2*s+:2]),
      .slot_i(issue_slot[SlotBits*s+:SlotBits]), .issues_o(issues_o[2*s+:2]), .next_count_o(next_count[2*s+:2]), .next_stands_o(stands),
      .next_resources_o(next_resource[4*IssueWidth*s+:4*IssueWidth]), .next_intervals_o(next_interval[16*IssueWidth*s+:16*IssueWidth]),
      .next_writes_o(next_writes[36*s+:36]), .next_reads_o(next_reads[90*IssueWidth*s+:90*IssueWidth]),
      .issued_valid_o(issued_valid_o[s]), .issued_pair_o(issued_pair_o[s]), .issued_queues_o(issued_queues_o[s]), .issued_sleeps_o(sleeps),
      .issued_restarts_o(restarts), .issued_slot_o(issued_slot), .issued_lanes_o(issued_lanes_o[32*s+:32]), .issued_o(issued),
      .issued_second_o(is_second)
    );

    assign next_delay[4*s+:4] = {2'b0, stands, 1'b0};
    assign credits[PlaceBits*s+:PlaceBits] = PlaceBits'(credit_i && 32'(credit_warp_i) % Schedulers == s);
    assign pause[10*s+:10] = 10'(full_i[s] || late_i || exchanges);

    // A pair has one result each, and the second's is the offer's second.
    always_ff @(posedge clk_i) begin
      if (issues_o[2*s+:2] != '0) {entries_q, pipes_q} <= {issue_entry[2*EntryBits*s+:2*EntryBits], pipes[IssueWidth*PipeBits*s+:IssueWidth*PipeBits]};
      {second_entry_q, second_pipe_q} <= {entries_q[EntryBits+:EntryBits], pipes_q[(IssueWidth-1)*PipeBits+:PipeBits]};
    end

    assign {collect_o[s], issued_warps_o[6*s+:6]} = {issued_valid_o[s] || is_second, 6'(issued_slot) << Shift | 6'(s)};
    assign issued_o[DecodedBits*s+:DecodedBits] = issued;
    assign issued_pipes_o[PipeBits*s+:PipeBits] = is_second ? second_pipe_q : pipes_q[PipeBits-1:0];
    assign issued_entries_o[16*s+:16] = 16'(results[0]) << (is_second ? second_entry_q : entries_q[0+:EntryBits]) |
                                        16'(results[1]) << entries_q[EntryBits+:EntryBits];

    heddle_restart_decoder u_restart (
      .decoded_i(issued), .pair_i(issued_pair_o[s]), .warp_i(issued_warps_o[6*s+:6]), .lanes_i(issued_lanes_o[32*s+:32]),
      .guarded_i(guarded_i[32*s+:32]), .restart_o(restarts_o[RestartBits*s+:RestartBits]), .arrives_o(arrives), .stalls_o(stalls),
      .awaits_o(awaits), .stall_count_o(stall_count), .results_o(results), .pc_o(issued_pcs_o[20*s+:20])
    );

    assign restart_valid_o[s] = issued_valid_o[s] && restarts;
    assign unused_stall_count = ^stall_count;
    assign sent_here = 32'(sender_q) % Schedulers == s;

    heddle_warp_gates #(.Slots(Slots), .Places(QueuePlaces), .JumpCycles(JumpCycles), .StallBits(StallBits)) u_gates (
      .clk_i, .rst_ni, .issued_slot_i(issued_slot), .queues_i(issued_valid_o[s] && issued_queues_o[s]), .sleeps_i(issued_valid_o[s] && sleeps),
      .restarts_i(restarts), .arrives_i(arrives), .awaits_i(awaits), .stalls_i(stalls), .stall_count_i(StallBits'(stall_count)),
      .restart_slot_i(restart_slot), .path_valid_i(path_valid_i[s]), .path_jumps_i(path_jumps_i[s]), .exits_i(exits_i[s]),
      .fetched_i(fetched_o[s]), .released_i(released), .left_i(left_q && sent_here), .sent_i(sent_here ? sent_i : '0), .sent_loads_i,
      .sender_i(SlotBits'(sender_q >> Shift)), .answered_i(answered_i && 32'(answered_warp_i) % Schedulers == s), .answered_load_i,
      .answered_slot_i(SlotBits'(answered_warp_i >> Shift)), .wake_o(own_wake), .asleep_o(asleep), .invalidates_o(invalidates[s])
    );

    heddle_result_timers #(.Slots(Slots), .Schedulers(Schedulers), .Number(s), .Entries(Entries), .Bits(TimerBits)) u_timers (
      .clk_i, .rst_ni, .timings_i({timings_i, collected_i[TimingBits*s+:TimingBits]}), .arrivals_i({loaded_i, coprocessed_i[22*s+:22]}),
      .late_i, .freed_o(freed)
    );
  end
endmodule
