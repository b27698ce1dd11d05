// One scheduler and its warps. It chooses as if every free pipe that it is wired to were its own, and is then told
// whether another has beaten it to the one shared pipe that it may claim.
module heddle_scheduler #(
  parameter  int unsigned Slots         = 8,
  parameter  int unsigned Warps         = Slots,  // The slots that exist.
  parameter  int unsigned Entries       = 6,
  parameter  int unsigned IssueWidth    = 2,
  parameter  int unsigned IssueInterval = 1,
  parameter  int unsigned Policy        = 1,
  parameter  int unsigned GroupSize     = 2,
  parameter  int unsigned QueuePlaces   = 4,
  parameter  int unsigned Pipes         = 8,
  parameter  int unsigned SpPipes       = 4,
  parameter  logic        Placeholders    = 1'b0,
  localparam int unsigned Kinds         = heddle_scheduler_pkg::PipeKinds,
  localparam int unsigned SlotBits      = heddle_pkg::index_bits(Slots),
  localparam int unsigned EntryBits     = heddle_pkg::index_bits(Entries),
  localparam int unsigned PipeBits      = heddle_pkg::index_bits(Pipes),
  localparam int unsigned PlaceBits     = heddle_pkg::value_bits(QueuePlaces),
  localparam int unsigned PauseBits     = heddle_scheduler_pkg::PauseBits,
  localparam int unsigned DelayBits     = heddle_scheduler_pkg::DelayBits,
  localparam int unsigned ResourceBits  = heddle_scheduler_pkg::ResourceBits,
  localparam int unsigned IntervalBits  = heddle_scheduler_pkg::IntervalBits,
  localparam int unsigned KeepBits      = heddle_scheduler_pkg::KeepBits,
  localparam int unsigned WriteBits     = heddle_scheduler_pkg::WriteBits,
  localparam int unsigned ReadBits      = heddle_scheduler_pkg::Reads * heddle_scheduler_pkg::RunBits
) (
  input  logic                               clk_i,
  input  logic                               rst_ni,

  // These are as on heddle_warp_scheduler.
  input  logic [Slots-1:0]                   admit_i,
  input  logic [ResourceBits-1:0]            first_resource_i,
  input  logic [IntervalBits-1:0]            first_interval_i,
  input  logic [KeepBits-1:0]                first_keep_i,
  input  logic [WriteBits-1:0]               first_writes_i,
  input  logic [Slots-1:0]                   wake_i,
  input  logic [Slots*Entries-1:0]           write_back_i,
  output logic [Slots-1:0]                   retired_o,
  input  logic [PlaceBits-1:0]               queue_credits_i,
  input  logic [PauseBits-1:0]               pause_i,
  output logic [1:0]                         issue_count_o,
  output logic [SlotBits-1:0]                issue_slot_o,
  output logic [IssueWidth*PipeBits-1:0]     issue_pipe_o,
  output logic [2*EntryBits-1:0]             issue_entry_o,
  input  logic [1:0]                         next_count_i,
  input  logic [DelayBits-1:0]               next_delay_i,
  input  logic [IssueWidth*ResourceBits-1:0] next_resource_i,
  input  logic [IssueWidth*IntervalBits-1:0] next_interval_i,
  input  logic [IssueWidth*KeepBits-1:0]     next_keep_i,
  input  logic [WriteBits-1:0]               next_writes_i,
  input  logic [IssueWidth*ReadBits-1:0]     next_reads_i,

  // By pipe.
  input  logic [Kinds*Pipes-1:0]             kinds_i,   // Constant, like the next.
  input  logic [Pipes-1:0]                   shared_i,
  input  logic [Pipes-1:0]                   free_i,    // And wired to this scheduler.
  input  logic [SpPipes-1:0]                 multiplier_free_i,
  output logic [Pipes-1:0]                   wanted_o,  // Of the shared ones.
  output logic [Pipes-1:0]                   second_o,  // It is the second instruction that wants it.
  output logic [Pipes-1:0]                   multiplies_o,
  output logic [Pipes-1:0]                   taken_o,
  output logic [IssueWidth*IntervalBits-1:0] intervals_o,   // By instruction.
  input  logic                               beaten_i,
  output logic                               idle_o
);
  localparam int unsigned RunBits = heddle_scheduler_pkg::RunBits;
  localparam int unsigned Last = IssueWidth - 1;

  // What an offer would do, if it were chosen.
  typedef struct packed {
    logic [IssueWidth*Pipes-1:0] pipes;
    logic [Pipes-1:0]            claims;  // Of those, the shared one, unless it is the second's and that stays.
    logic [1:0]                  shares, queues, multiplies;  // {second, first}
    logic                        pairs;
  } plan_t;
  localparam int unsigned PlanBits = (IssueWidth + 1) * Pipes + 7;
  localparam int unsigned TimeBits = IssueWidth * (IntervalBits + KeepBits);  // {intervals, keeps}
  localparam int unsigned BoardBits = Entries * RunBits + WriteBits + 2 * Entries;  // {runs, writes, places}

  // ---- The warps. Each makes its plan while the policy is still choosing.

  logic [Slots-1:0] fresh, hopeful, ready, counting, placeholders, issued_unready, written_unasked;
  logic [Slots*PlanBits-1:0] plans;
  logic [Slots*TimeBits-1:0] times;
  logic [Slots*BoardBits-1:0] boards;
  logic [BoardBits-1:0] slot_boards[Slots];
  logic [Slots*2*Entries-1:0] slot_places;
  logic [Slots*Entries-1:0] slot_pending;
  logic [SlotBits-1:0] last, fresh_slot, other;
  logic may_issue, queue_room, again, another, exchanges;

  // Of the warp that issued in the last cycle, which is `fresh`.
  logic [IssueWidth*IntervalBits-1:0] fresh_intervals_q;
  logic [IssueWidth*KeepBits-1:0] fresh_keeps_q;
  logic [WriteBits-1:0] fresh_writes;
  logic [Entries*RunBits-1:0] fresh_runs;
  logic [IssueWidth*Entries-1:0] fresh_meets;
  logic [IssueWidth-1:0] fresh_is_clear;

  always_ff @(posedge clk_i) {fresh_intervals_q, fresh_keeps_q} <= {next_interval_i, next_keep_i};

  logic [3:0] first_results, next_results;

  assign first_results = heddle_scheduler_pkg::results(first_writes_i, 1'b0);
  assign next_results = heddle_scheduler_pkg::results(next_writes_i, next_count_i[1]);

  for (genvar i = 0; i < Slots; i++) begin : gen_slot
    localparam logic Exists = i < Warps;

    logic [IssueWidth-1:0] slot_ready, available;
    logic [IssueWidth*ResourceBits-1:0] resources;
    logic [IssueWidth*Pipes-1:0] pipes;
    logic [Pipes-1:0] first_pipe, claims;
    logic [2*Entries-1:0] places;
    logic [IssueWidth*IntervalBits-1:0] intervals;
    logic [IssueWidth*KeepBits-1:0] keeps;
    logic [WriteBits-1:0] writes;
    logic [Entries*RunBits-1:0] runs;
    logic [1:0] shares, queues, multiplies;
    logic pairs;

    // A slot that has no warp is never admitted or woken.
    heddle_warp_slot #(.IssueWidth(IssueWidth), .Entries(Entries)) u_warp (
      .clk_i,
      .rst_ni(rst_ni && Exists),
      .admit_i(admit_i[i]), .first_resource_i, .first_interval_i, .first_keep_i, .first_writes_i,
      .issued_i((again ? fresh[i] : (another || placeholders != '0) && other == SlotBits'(i)) && !(beaten_i && shares[0])),
      .pair_issued_i(pairs && (!fresh[i] || fresh_is_clear[Last]) && !(beaten_i && shares[1])),
      .next_count_i, .next_delay_i, .next_resource_i,
      .first_results_i(first_results), .next_results_i(next_results),
      .interval_i(fresh_intervals_q), .keep_i(fresh_keeps_q), .writes_i(fresh_writes), .meets_i(fresh_meets), .runs_i(fresh_runs),
      .wake_i(wake_i[i]), .write_back_i(write_back_i[Entries*i+:Entries]),
      .fresh_o(fresh[i]), .ready_o(slot_ready), .resource_o(resources), .places_o(places),
      .pending_o(slot_pending[Entries*i+:Entries]), .interval_o(intervals), .keep_o(keeps), .writes_o(writes), .runs_o(runs),
      .retired_o(retired_o[i]), .counting_o(counting[i]), .breaches_o({issued_unready[i], written_unasked[i]})
    );

    heddle_resource_finder #(.Pipes(Pipes), .SpPipes(SpPipes)) u_first (
      .kinds_i, .free_i, .multiplier_free_i, .queue_room_i(queue_room), .resource_i(resources[ResourceBits-1:0]),
      .available_o(available[0]), .pipe_o(first_pipe)
    );

    if (IssueWidth > 1) begin : gen_second
      logic [Pipes-1:0] pipe;

      heddle_resource_finder #(.Pipes(Pipes), .SpPipes(SpPipes)) u_second (
        .kinds_i, .free_i(free_i & ~first_pipe & ~((first_pipe & shared_i) != '0 ? shared_i : '0)), .multiplier_free_i,
        .queue_room_i(queue_room), .resource_i(resources[ResourceBits+:ResourceBits]),
        .available_o(available[1]), .pipe_o(pipe)
      );

      assign pipes = {pipe, first_pipe};
      assign pairs = slot_ready[1] && available[1];
    end else begin : gen_alone
      assign {pipes, pairs} = {first_pipe, 1'b0};
    end

    for (genvar k = 0; k < 2; k++) begin : gen_needs
      assign shares[k] = (pipes[Pipes*Last*k+:Pipes] & shared_i) != '0;
      assign queues[k] = resources[ResourceBits*Last*k+:ResourceBits] == heddle_scheduler_pkg::ResourceMemory;
      assign multiplies[k] = resources[ResourceBits*Last*k+:ResourceBits] == heddle_scheduler_pkg::ResourceMultiplier;
    end

    assign claims = (first_pipe | (pairs ? pipes[Pipes*Last+:Pipes] : '0)) & shared_i;
    assign plans[PlanBits*i+:PlanBits] = {pipes, claims, shares, queues, multiplies, pairs};
    assign times[TimeBits*i+:TimeBits] = {intervals, keeps};
    assign slot_boards[i] = {runs, writes, places};
    assign slot_places[2*Entries*i+:2*Entries] = places;
    assign ready[i] = slot_ready[0];
    assign placeholders[i] = Placeholders && slot_ready[0] && resources[ResourceBits-1:0] == heddle_scheduler_pkg::ResourcePlaceholder;
    assign hopeful[i] = may_issue && slot_ready[0] && available[0];
  end

  always_comb begin
    boards = {Slots{{BoardBits{1'bx}}}};
    if ((hopeful | placeholders) != '0) for (int i = 0; i < Slots; i++) boards[BoardBits*i+:BoardBits] = slot_boards[i];
  end

  // ---- The choice. The fresh warp's operands are still being checked, so the policy is asked whether it would go
  // again, and which other would go in its place.

  logic [SlotBits-1:0] favourite, picked;
  logic [Slots*Slots-1:0] older;

  heddle_warp_picker #(.Slots(Slots), .Policy(Policy), .GroupSize(GroupSize)) u_favourite (
    .eligible_i(hopeful), .last_i(last), .older_i(older), .slot_o(favourite)
  );
  heddle_warp_picker #(.Slots(Slots), .Policy(Policy), .GroupSize(GroupSize)) u_other (
    .eligible_i(hopeful & ~fresh), .last_i(last), .older_i(older), .slot_o(picked)
  );

  assign another = (hopeful & ~fresh) != '0;
  assign again = (hopeful & fresh) != '0 && (favourite == fresh_slot || !another) && fresh_is_clear[0];
  assign issue_slot_o = again ? fresh_slot : other;
  assign exchanges = !again && !another && placeholders != '0;

  if (Placeholders) begin : gen_placeholders
    logic [Slots-1:0] lowest;
    logic [SlotBits-1:0] lowest_slot;

    heddle_lowest_set #(.Count(Slots)) u_lowest (.bits_i(placeholders), .lowest_o(lowest));
    heddle_encoder #(.Count(Slots)) u_slot (.one_hot_i(lowest), .index_o(lowest_slot));
    assign other = another ? picked : lowest_slot;
    always_ff @(posedge clk_i) fresh_slot <= issue_slot_o;
  end else begin : gen_no_placeholders
    assign {other, fresh_slot} = {picked, last};
  end

  plan_t fresh_plan, other_plan, plan;
  logic [TimeBits-1:0] other_times;
  logic [BoardBits-1:0] other_board;
  logic [Entries*RunBits-1:0] chosen_runs;
  logic [2*Entries-1:0] fresh_places, chosen_places;
  logic [Entries-1:0] fresh_pending;
  logic [IssueWidth*KeepBits-1:0] chosen_keeps;
  logic [WriteBits-1:0] chosen_writes;

  heddle_multiplexer #(.Count(Slots), .Width(PlanBits)) u_fresh_plan (.index_i(fresh_slot), .data_i(plans), .data_o(fresh_plan));
  heddle_multiplexer #(.Count(Slots), .Width(PlanBits)) u_other_plan (.index_i(other), .data_i(plans), .data_o(other_plan));
  heddle_multiplexer #(.Count(Slots), .Width(2 * Entries)) u_places (.index_i(fresh_slot), .data_i(slot_places), .data_o(fresh_places));
  heddle_multiplexer #(.Count(Slots), .Width(Entries)) u_pending (.index_i(fresh_slot), .data_i(slot_pending), .data_o(fresh_pending));
  heddle_multiplexer #(.Count(Slots), .Width(TimeBits)) u_other_times (.index_i(other), .data_i(times), .data_o(other_times));

  // The wide choices are mapped apart, so that their buffers do not delay the news on its way back to the warps.
  (* keep_hierarchy *)
  heddle_multiplexer #(.Count(Slots), .Width(BoardBits)) u_other_board (.index_i(other), .data_i(boards), .data_o(other_board));
  (* keep_hierarchy *)
  heddle_multiplexer #(.Count(2), .Width(BoardBits)) u_board (
    .index_i(again), .data_i({fresh_runs, fresh_writes, fresh_places, other_board}),
    .data_o({chosen_runs, chosen_writes, chosen_places})
  );

  assign plan = again ? fresh_plan : other_plan;
  assign {intervals_o, chosen_keeps} = again ? {fresh_intervals_q, fresh_keeps_q} : other_times;

  heddle_hazard_check #(.IssueWidth(IssueWidth), .Entries(Entries)) u_hazards (
    .clk_i, .chosen_i((hopeful | placeholders) != '0), .runs_i(chosen_runs),
    .issuing_writes_i(chosen_writes), .issuing_places_i(chosen_places),
    .pair_i(IssueWidth > 1 && next_count_i[1]), .reads_i(next_reads_i), .writes_i(next_writes_i),
    .pending_i(fresh_pending), .clear_o(fresh_is_clear), .writes_o(fresh_writes), .runs_o(fresh_runs), .meets_o(fresh_meets)
  );

  // ---- What comes of it.

  logic [IssueWidth*Pipes-1:0] pipes;
  logic [KeepBits-1:0] second_keep;
  logic pairs, first_goes, second_goes;

  assign pipes = plan.pipes;
  assign second_keep = chosen_keeps[KeepBits*Last+:KeepBits];
  assign pairs = plan.pairs && (!again || fresh_is_clear[Last]);
  assign first_goes = (again || another) && !(beaten_i && plan.shares[0]);
  assign second_goes = first_goes && pairs && !(beaten_i && plan.shares[1]);
  assign issue_count_o = {second_goes, (first_goes && !second_goes) || exchanges};

  assign second_o = pairs ? pipes[Pipes*Last+:Pipes] : '0;
  assign wanted_o = again ? (fresh_is_clear[Last] || fresh_plan.shares[0] ? fresh_plan.claims : '0)
                  : another ? other_plan.claims : '0;
  assign taken_o = (first_goes ? pipes[Pipes-1:0] : '0) | (second_goes ? second_o : '0);
  assign multiplies_o = (plan.multiplies[0] ? pipes[Pipes-1:0] : '0) | (plan.multiplies[1] ? second_o : '0);

  for (genvar k = 0; k < IssueWidth; k++) begin : gen_instruction
    heddle_encoder #(.Count(Pipes)) u_pipe (.one_hot_i(pipes[Pipes*k+:Pipes]), .index_o(issue_pipe_o[PipeBits*k+:PipeBits]));
  end
  for (genvar w = 0; w < 2; w++) begin : gen_write
    heddle_encoder #(.Count(Entries)) u_entry (
      .one_hot_i(chosen_places[Entries*w+:Entries]), .index_o(issue_entry_o[EntryBits*w+:EntryBits])
    );
  end

  heddle_issue_history #(
    .Slots(Slots), .FirstLast(Warps > 0 ? Warps - 1 : 0), .IssueInterval(IssueInterval), .QueuePlaces(QueuePlaces),
    .EqualAges(Policy == heddle_scheduler_pkg::OldestBlockFirst)
  ) u_history (
    .clk_i, .rst_ni, .admit_i, .issued_i(first_goes), .issued_slot_i(issue_slot_o),
    .keep_i(second_goes && second_keep > chosen_keeps[KeepBits-1:0] ? second_keep : chosen_keeps[KeepBits-1:0]),
    .queued_i((first_goes && plan.queues[0]) || (second_goes && plan.queues[1])),
    .credits_i(queue_credits_i), .pause_i,
    .may_issue_o(may_issue), .queue_room_o(queue_room), .last_o(last), .older_o(older)
  );

  logic unused_claims;
  assign unused_claims = ^plan.claims;

  assign idle_o = may_issue && (ready | counting | retired_o) == '0 && fresh == '0;

`ifndef SYNTHESIS
  OnlyReadyWarpsIssue : assert property (@(posedge clk_i) disable iff (!rst_ni) issued_unready == '0)
    else $error("a warp issued that was not ready");
  OnlyPendingResultsCome : assert property (@(posedge clk_i) disable iff (!rst_ni) written_unasked == '0)
    else $error("an entry was written back that was not pending");
`endif

`ifdef FORMAL
  // The warps that could issue have been admitted, and so are in some order of age.
  for (genvar a = 0; a < Slots; a++) begin : gen_order
    always_comb begin
      for (int b = 0; b < a; b++) begin
        if (hopeful[a] && hopeful[b]) assume (older[Slots*a+b] != older[Slots*b+a]);
        for (int c = 0; c < b; c++) begin
          if (hopeful[a] && hopeful[b] && hopeful[c]) begin
            assume (older[Slots*a+b] != older[Slots*b+c] || older[Slots*a+b] == older[Slots*a+c]);
          end
        end
      end
    end
  end

  always_comb if (first_goes && !again) assert (hopeful[issue_slot_o]);
  always_comb if (second_goes) assert ((pipes[Pipes-1:0] & second_o) == '0);
`endif
endmodule
