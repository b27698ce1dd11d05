// The warp schedulers, with their instruction buffers and the timers of their scoreboards. Warp w is slot w / Schedulers
// of scheduler w % Schedulers.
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
  parameter  int unsigned FallCycles     = 12,
  parameter  int unsigned JumpCycles     = 24,
  parameter  int unsigned TimerBits      = 6,
  localparam int unsigned Slots          = Warps / Schedulers,
  localparam int unsigned SlotBits       = heddle_pkg::index_bits(Slots),
  localparam int unsigned DecodedBits    = heddle_sm_pkg::DecodedBits,
  localparam int unsigned OfferBits      = heddle_sm_pkg::OfferBits,
  localparam int unsigned TimingBits     = heddle_sm_pkg::TimingBits
) (
  input  logic                                          clk_i,
  input  logic                                          rst_ni,

  // By scheduler, and then by slot.
  output logic [Warps-1:0]                              room_o,
  output logic [Warps-1:0]                              hungry_o,
  input  logic [Schedulers-1:0]                         push_valid_i,
  input  logic [Schedulers*SlotBits-1:0]                push_slots_i,
  input  logic [Schedulers-1:0]                         push_branches_i,
  input  logic [Schedulers*DecodedBits-1:0]             push_decoded_i,
  input  logic [Schedulers*OfferBits-1:0]               push_offers_i,

  // By warp.
  input  logic [Warps-1:0]                              admit_i,
  input  logic [Warps-1:0]                              exit_i,
  input  logic [Warps-1:0]                              resume_i,
  output logic [Warps-1:0]                              waiting_o,
  output logic [Warps-1:0]                              retired_o,
  output logic [Warps*Entries-1:0]                      released_o,

  // These are {warp, entries}, and have no entries when nothing happens.
  input  logic [Schedulers*22-1:0]                      sp_written_i,
  input  logic [Schedulers*22-1:0]                      skipped_i,
  input  logic [21:0]                                   bus_written_i,
  input  logic [2*TimingBits-1:0]                       timings_i,  // Of accesses, once they are known.
  input  logic                                          credit_i,
  input  logic [5:0]                                    credit_warp_i,

  output logic [heddle_pkg::index_bits(Schedulers)-1:0] first_o,
  output logic [Schedulers*2-1:0]                       issues_o,
  input  logic [Schedulers-1:0]                         full_i,
  output logic [Schedulers-1:0]                         issued_valid_o,  // These come a cycle later; a pair's second two.
  output logic [Schedulers-1:0]                         issued_second_o,
  output logic [Schedulers*6-1:0]                       issued_warps_o,
  output logic [Schedulers*16-1:0]                      issued_entries_o,
  output logic [Schedulers*DecodedBits-1:0]             issued_o
);
  localparam int unsigned EntryBits = heddle_pkg::index_bits(Entries);
  localparam int unsigned PlaceBits = heddle_pkg::value_bits(QueuePlaces);
  localparam int unsigned LatencyBits = heddle_sm_pkg::LatencyBits;
  localparam int unsigned Shift = $clog2(Schedulers);
  localparam int unsigned Offers = Schedulers * IssueWidth;

  function automatic logic [Slots-1:0] slot_of(input logic [5:0] warp, input int unsigned scheduler);
    slot_of = 32'(warp) % Schedulers == scheduler ? Slots'(1) << (warp >> Shift) : '0;
  endfunction

  logic [Warps-1:0] wake;
  logic [Schedulers*2-1:0] issue_count, next_count;
  logic [Schedulers*SlotBits-1:0] issue_slot;
  logic [Schedulers*2*EntryBits-1:0] issue_entry;
  logic [Schedulers*PlaceBits-1:0] credits;
  logic [Schedulers*10-1:0] pause;
  logic [Schedulers*4-1:0] next_delay;
  logic [Offers*4-1:0] next_resource;
  logic [Offers*16-1:0] next_hold;
  logic [Schedulers*36-1:0] next_writes;
  logic [Offers*90-1:0] next_reads;
  logic [Offers*heddle_pkg::index_bits(SpPipes+1+Fp64Pipes+Schedulers)-1:0] unused_pipes;
  logic unused_idle, unused_bits;

  assign unused_bits = ^{sp_written_i, skipped_i, bus_written_i, timings_i};

  heddle_warp_scheduler #(
    .Warps(Warps), .Schedulers(Schedulers), .Entries(Entries), .IssueWidth(IssueWidth), .IssueInterval(IssueInterval), .Policy(Policy),
    .GroupSize(GroupSize), .QueuePlaces(QueuePlaces), .MultiplyPasses(MultiplyPasses), .SpPipes(SpPipes), .IntPipes(0),
    .SfuPipes(1), .Fp64Pipes(Fp64Pipes), .TensorPipes(Schedulers), .UniformPipes(0), .Placeholders(1'b1)
  ) u_schedulers (
    .clk_i, .rst_ni, .admit_i, .first_resource_i(heddle_scheduler_pkg::ResourcePlaceholder), .first_hold_i(16'd1), .first_keep_i(3'd0),
    .first_writes_i(36'b0), .wake_i(wake), .write_back_i(released_o), .retired_o, .queue_credits_i(credits), .pause_i(pause),
    .issue_count_o(issue_count), .issue_slot_o(issue_slot), .issue_pipe_o(unused_pipes), .issue_entry_o(issue_entry),
    .next_count_i(next_count), .next_delay_i(next_delay), .next_resource_i(next_resource), .next_hold_i(next_hold),
    .next_keep_i((3 * Offers)'(0)), .next_writes_i(next_writes), .next_reads_i(next_reads), .first_scheduler_o(first_o),
    .idle_o(unused_idle)
  );

  for (genvar s = 0; s < Schedulers; s++) begin : gen_scheduler
    logic [LatencyBits-1:0] wait_cycles;
    logic [Slots-1:0] admit, exit, resume, waiting, own_wake;
    logic [Entries*Slots-1:0] freed;
    logic [SlotBits-1:0] issued_slot;
    logic [2*EntryBits-1:0] entries_q;
    logic [EntryBits-1:0] second_entry_q;
    logic stands, has_first, has_second;

    for (genvar slot = 0; slot < Slots; slot++) begin : gen_slot
      localparam int unsigned W = slot * Schedulers + s;
      assign {admit[slot], exit[slot], resume[slot]} = {admit_i[W], exit_i[W], resume_i[W]};
      assign {waiting_o[W], wake[W]} = {waiting[slot], own_wake[slot]};
    end

    heddle_instruction_buffers #(.Slots(Slots), .Width(IssueWidth), .FallCycles(FallCycles), .JumpCycles(JumpCycles)) u_buffers (
      .clk_i, .rst_ni, .room_o(room_o[Slots*s+:Slots]), .hungry_o(hungry_o[Slots*s+:Slots]), .push_valid_i(push_valid_i[s]),
      .push_slot_i(push_slots_i[SlotBits*s+:SlotBits]), .push_branches_i(push_branches_i[s]),
      .push_decoded_i(push_decoded_i[DecodedBits*s+:DecodedBits]), .push_offer_i(push_offers_i[OfferBits*s+:OfferBits]),
      .admit_i(admit), .exit_i(exit), .resume_i(resume), .waiting_o(waiting), .wake_o(own_wake), .count_i(issue_count[2*s+:2]),
      .slot_i(issue_slot[SlotBits*s+:SlotBits]), .issues_o(issues_o[2*s+:2]), .next_count_o(next_count[2*s+:2]), .next_stands_o(stands),
      .next_resources_o(next_resource[4*IssueWidth*s+:4*IssueWidth]), .next_holds_o(next_hold[16*IssueWidth*s+:16*IssueWidth]),
      .next_writes_o(next_writes[36*s+:36]), .next_reads_o(next_reads[90*IssueWidth*s+:90*IssueWidth]),
      .issued_valid_o(issued_valid_o[s]), .issued_second_o(issued_second_o[s]), .issued_slot_o(issued_slot),
      .issued_o(issued_o[DecodedBits*s+:DecodedBits]), .issued_results_o({has_second, has_first, wait_cycles})
    );

    assign next_delay[4*s+:4] = 4'(stands);
    assign credits[PlaceBits*s+:PlaceBits] = PlaceBits'(credit_i && 32'(credit_warp_i) % Schedulers == s);
    assign pause[10*s+:10] = 10'(full_i[s]);

    // A pair has one result each, and the second's is the offer's second.
    always_ff @(posedge clk_i) {second_entry_q, entries_q} <= {entries_q[EntryBits+:EntryBits], issue_entry[2*EntryBits*s+:2*EntryBits]};

    assign issued_warps_o[6*s+:6] = 6'(issued_slot) << Shift | 6'(s);
    assign issued_entries_o[16*s+:16] = 16'(has_first) << (issued_second_o[s] ? second_entry_q : entries_q[0+:EntryBits]) |
                                        16'(has_second) << entries_q[EntryBits+:EntryBits];

    heddle_result_timers #(.Slots(Slots), .Entries(Entries), .Bits(TimerBits), .Timings(3)) u_timers (
      .clk_i, .rst_ni,
      .timed_slots_i({issued_valid_o[s] ? Slots'(1) << issued_slot : Slots'(0),
                      slot_of(timings_i[2*TimingBits-1-:6], s), slot_of(timings_i[TimingBits-1-:6], s)}),
      .timed_entries_i({issued_entries_o[16*s+:Entries], timings_i[TimingBits+LatencyBits+:Entries], timings_i[LatencyBits+:Entries]}),
      .cycles_i({wait_cycles - LatencyBits'(issued_second_o[s]), timings_i[TimingBits+:LatencyBits], timings_i[0+:LatencyBits]}),
      .written_slots_i({slot_of(bus_written_i[21:16], s), slot_of(sp_written_i[22*s+16+:6], s), slot_of(skipped_i[22*s+16+:6], s)}),
      .written_entries_i({bus_written_i[0+:Entries], sp_written_i[22*s+:Entries], skipped_i[22*s+:Entries]}), .freed_o(freed)
    );

    logic [Slots*Entries-1:0] by_slot;

    always_comb begin
      by_slot = '0;
      for (int entry = 0; entry < Entries; entry++) begin
        if (freed[Slots*entry+:Slots] != '0) for (int slot = 0; slot < Slots; slot++) by_slot[Entries*slot+entry] = freed[Slots*entry+slot];
      end
    end

    for (genvar slot = 0; slot < Slots; slot++) begin : gen_released
      assign released_o[Entries*(slot*Schedulers+s)+:Entries] = by_slot[Entries*slot+:Entries];
    end
  end
endmodule
