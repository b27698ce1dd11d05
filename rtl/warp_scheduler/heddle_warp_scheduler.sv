// An SM's warp schedulers, their scoreboards and their view of the pipes. Model twin: heddle::model::WarpScheduler.
//
// Warp w belongs to scheduler w % Schedulers, as its slot w / Schedulers. Every input takes effect in the next cycle,
// and every output depends only on registers. The schedulers choose at the same time. Of those that want one shared
// pipe, the first from first_scheduler_o gets it.
module heddle_warp_scheduler #(
  parameter  int unsigned Warps          = 8,
  parameter  int unsigned Schedulers     = 2,
  parameter  int unsigned Entries         = 6,  // Of each warp's scoreboard; at least 2.
  parameter  int unsigned IssueWidth     = 2,  // 1 or 2.
  parameter  int unsigned IssueInterval  = 1,
  parameter  int unsigned Policy         = 1,  // See heddle_scheduler_pkg.
  parameter  int unsigned GroupSize      = 2,
  parameter  int unsigned QueuePlaces    = 4,
  parameter  int unsigned MultiplyPasses = 2,
  // Pipes of a kind are dealt out to the schedulers evenly, and the schedulers in turn to those left over.
  parameter  int unsigned SpPipes        = 3,
  parameter  int unsigned IntPipes       = 0,
  parameter  int unsigned SfuPipes       = 1,
  parameter  int unsigned Fp64Pipes      = 1,
  parameter  int unsigned TensorPipes    = 2,
  parameter  int unsigned UniformPipes   = 0,
  // An offer may stand for one that is not known yet. In a cycle without an issue the lowest that is awake seems to issue,
  // and so gets its next offer, but counts for neither the policy nor the interval.
  parameter  logic        Placeholders    = 1'b0,

  localparam int unsigned Pipes          = SpPipes + IntPipes + SfuPipes + Fp64Pipes + TensorPipes + UniformPipes,
  localparam int unsigned PipeBits       = heddle_pkg::index_bits(Pipes),
  localparam int unsigned Slots          = (Warps + Schedulers - 1) / Schedulers,
  localparam int unsigned SlotBits       = heddle_pkg::index_bits(Slots),
  localparam int unsigned EntryBits      = heddle_pkg::index_bits(Entries),
  localparam int unsigned NumberBits     = heddle_pkg::index_bits(Schedulers),
  localparam int unsigned PlaceBits      = heddle_pkg::value_bits(QueuePlaces),
  localparam int unsigned PauseBits      = heddle_scheduler_pkg::PauseBits,
  localparam int unsigned DelayBits      = heddle_scheduler_pkg::DelayBits,
  localparam int unsigned ResourceBits   = heddle_scheduler_pkg::ResourceBits,
  localparam int unsigned IntervalBits   = heddle_scheduler_pkg::IntervalBits,
  localparam int unsigned KeepBits       = heddle_scheduler_pkg::KeepBits,
  localparam int unsigned WriteBits      = heddle_scheduler_pkg::WriteBits,
  localparam int unsigned ReadBits       = heddle_scheduler_pkg::Reads * heddle_scheduler_pkg::RunBits
) (
  input  logic                                          clk_i,
  input  logic                                          rst_ni,

  // By warp. Those admitted together start with one instruction, which waits for wake_i.
  input  logic [Warps-1:0]                              admit_i,
  input  logic [ResourceBits-1:0]                       first_resource_i,
  input  logic [IntervalBits-1:0]                       first_interval_i,
  input  logic [KeepBits-1:0]                           first_keep_i,
  input  logic [WriteBits-1:0]                          first_writes_i,
  input  logic [Warps-1:0]                              wake_i,
  input  logic [Warps*Entries-1:0]                      write_back_i,
  output logic [Warps-1:0]                              retired_o,

  // By scheduler.
  input  logic [Schedulers*PlaceBits-1:0]               queue_credits_i,
  input  logic [Schedulers*PauseBits-1:0]               pause_i,  // Cycles, from the next, without a free collector.
  output logic [Schedulers*2-1:0]                       issue_count_o,
  output logic [Schedulers*SlotBits-1:0]                issue_slot_o,
  output logic [Schedulers*IssueWidth*PipeBits-1:0]     issue_pipe_o,
  output logic [Schedulers*2*EntryBits-1:0]             issue_entry_o,  // That each of the writes takes.
  // What the warp that issues in this cycle does next. Two instructions are independent, and at most one is for memory.
  input  logic [Schedulers*2-1:0]                       next_count_i,  // 0 once it has exited.
  input  logic [Schedulers*DelayBits-1:0]               next_delay_i,  // Cycles until it may; 0 to wait for wake_i.
  input  logic [Schedulers*IssueWidth*ResourceBits-1:0] next_resource_i,
  input  logic [Schedulers*IssueWidth*IntervalBits-1:0] next_interval_i,
  input  logic [Schedulers*IssueWidth*KeepBits-1:0]     next_keep_i,
  input  logic [Schedulers*WriteBits-1:0]               next_writes_i,
  input  logic [Schedulers*IssueWidth*ReadBits-1:0]     next_reads_i,

  output logic [NumberBits-1:0]                         first_scheduler_o,
  output logic                                          idle_o
);
  localparam int unsigned Kinds = heddle_scheduler_pkg::PipeKinds;

  // ---- Which pipes there are, and whose. These functions run only at elaboration, where coverage cannot see them.
  /* verilator coverage_off */

  function automatic int unsigned first_pipe(input int unsigned kind);
    first_pipe = (kind > 0 ? SpPipes : 0) + (kind > 1 ? IntPipes : 0) + (kind > 2 ? SfuPipes : 0) +
                 (kind > 3 ? Fp64Pipes : 0) + (kind > 4 ? TensorPipes : 0) + (kind > 5 ? UniformPipes : 0);
  endfunction

  function automatic logic [Pipes-1:0] pipe_range(input int unsigned first, input int unsigned beyond);
    pipe_range = ({Pipes{1'b1}} << first) & ~({Pipes{1'b1}} << beyond);
  endfunction

  // The pipes that a scheduler is wired to; for the number after the last, all that are shared.
  function automatic logic [Pipes-1:0] pipes_of(input int unsigned number);
    int unsigned own, spare, first, first_spare;
    pipes_of = '0;
    for (int unsigned kind = 0; kind < Kinds; kind++) begin
      own = (first_pipe(kind + 1) - first_pipe(kind)) / Schedulers;
      spare = (first_pipe(kind + 1) - first_pipe(kind)) % Schedulers;
      first = first_pipe(kind) + number * own;
      first_spare = first_pipe(kind + 1) - spare;
      if (number == Schedulers) begin
        pipes_of = pipes_of | pipe_range(first_spare, first_spare + spare);
      end else begin
        pipes_of = pipes_of | pipe_range(first, first + own);
        if (spare != 0) pipes_of = pipes_of | pipe_range(first_spare + number % spare, first_spare + number % spare + 1);
      end
    end
  endfunction
  /* verilator coverage_on */

  localparam logic [Pipes-1:0] SharedPipes = pipes_of(Schedulers);

  logic [Kinds*Pipes-1:0] kinds;
  for (genvar kind = 0; kind < Kinds; kind++) begin : gen_kind
    localparam logic [Pipes-1:0] Members = pipe_range(first_pipe(kind), first_pipe(kind + 1));
    assign kinds[kind*Pipes+:Pipes] = Members;
  end

  // ---- The schedulers.

  logic [Pipes-1:0] pipe_free;
  logic [SpPipes-1:0] multiplier_free;
  logic [Schedulers*Pipes-1:0] wired, wanted, second, multiplies, taken;
  logic [Schedulers*IssueWidth*IntervalBits-1:0] intervals;
  logic [Schedulers-1:0] beaten, wins, idle;
  logic [NumberBits-1:0] first_d, first_q;

  for (genvar s = 0; s < Schedulers; s++) begin : gen_scheduler
    localparam logic [Pipes-1:0] Wired = pipes_of(s);
    localparam int unsigned Own = (Warps + Schedulers - 1 - s) / Schedulers;

    logic [Slots-1:0] admit, wake, retired;
    logic [Slots*Entries-1:0] write_back;

    assign wired[Pipes*s+:Pipes] = Wired;

    for (genvar i = 0; i < Slots; i++) begin : gen_slot
      if (i < Own) begin : gen_warp
        localparam int unsigned W = i * Schedulers + s;
        assign {admit[i], wake[i], write_back[Entries*i+:Entries]} = {admit_i[W], wake_i[W], write_back_i[Entries*W+:Entries]};
        assign retired_o[W] = retired[i];
      end else begin : gen_no_warp
        logic unused_retired;
        assign {admit[i], wake[i], write_back[Entries*i+:Entries]} = '0;
        assign unused_retired = retired[i];
      end
    end

    heddle_scheduler #(
      .Slots(Slots), .Warps(Own), .Entries(Entries), .IssueWidth(IssueWidth), .IssueInterval(IssueInterval),
      .Policy(Policy), .GroupSize(GroupSize), .QueuePlaces(QueuePlaces), .Pipes(Pipes), .SpPipes(SpPipes), .Placeholders(Placeholders)
    ) u_scheduler (
      .clk_i, .rst_ni, .admit_i(admit), .first_resource_i, .first_interval_i, .first_keep_i, .first_writes_i,
      .wake_i(wake), .write_back_i(write_back), .retired_o(retired),
      .queue_credits_i(queue_credits_i[PlaceBits*s+:PlaceBits]),
      .pause_i        (pause_i[PauseBits*s+:PauseBits]),
      .issue_count_o  (issue_count_o[2*s+:2]),
      .issue_slot_o   (issue_slot_o[SlotBits*s+:SlotBits]),
      .issue_pipe_o   (issue_pipe_o[IssueWidth*PipeBits*s+:IssueWidth*PipeBits]),
      .issue_entry_o  (issue_entry_o[2*EntryBits*s+:2*EntryBits]),
      .next_count_i   (next_count_i[2*s+:2]),
      .next_delay_i   (next_delay_i[DelayBits*s+:DelayBits]),
      .next_resource_i(next_resource_i[IssueWidth*ResourceBits*s+:IssueWidth*ResourceBits]),
      .next_interval_i    (next_interval_i[IssueWidth*IntervalBits*s+:IssueWidth*IntervalBits]),
      .next_keep_i    (next_keep_i[IssueWidth*KeepBits*s+:IssueWidth*KeepBits]),
      .next_writes_i  (next_writes_i[WriteBits*s+:WriteBits]),
      .next_reads_i   (next_reads_i[IssueWidth*ReadBits*s+:IssueWidth*ReadBits]),
      .kinds_i(kinds), .shared_i(SharedPipes), .free_i(pipe_free & Wired), .multiplier_free_i(multiplier_free),
      .wanted_o(wanted[Pipes*s+:Pipes]), .second_o(second[Pipes*s+:Pipes]), .multiplies_o(multiplies[Pipes*s+:Pipes]),
      .taken_o(taken[Pipes*s+:Pipes]), .intervals_o(intervals[IssueWidth*IntervalBits*s+:IssueWidth*IntervalBits]),
      .beaten_i(beaten[s]), .idle_o(idle[s])
    );
  end

  // ---- The shared pipes. Whoever took one last goes to the back. With none to share, this costs no logic.

  function automatic logic comes_before(input int unsigned a, input int unsigned b);
    if (a < b) comes_before = 32'(first_q) <= a || 32'(first_q) > b;
    else comes_before = 32'(first_q) <= a && 32'(first_q) > b;
  endfunction

  always_comb begin
    beaten = '0;
    for (int unsigned s = 0; s < Schedulers; s++) begin
      for (int unsigned rival = 0; rival < Schedulers; rival++) begin
        beaten[s] = beaten[s] ||
            (comes_before(rival, s) && (wanted[Pipes*rival+:Pipes] & wanted[Pipes*s+:Pipes] & SharedPipes) != '0);
      end
      wins[s] = !beaten[s] && (wanted[Pipes*s+:Pipes] & SharedPipes) != '0;
    end
  end

  logic goes_last;

  always_comb begin
    first_d = wins == '0 ? first_q : '0;
    for (int unsigned s = 0; s < Schedulers; s++) begin
      goes_last = wins[s];
      for (int unsigned other = 0; other < Schedulers; other++) goes_last = goes_last && !(wins[other] && comes_before(s, other));
      first_d = first_d | (goes_last ? NumberBits'((s + 1) % Schedulers) : '0);
    end
  end

  always_ff @(posedge clk_i) first_q <= rst_ni ? first_d : '0;
  assign first_scheduler_o = first_q;

  // ---- How long each pipe stays taken.

  for (genvar p = 0; p < Pipes; p++) begin : gen_pipe
    logic [IntervalBits-1:0] interval;
    logic take, multiply, has_it;

    always_comb begin
      {interval, take, multiply} = '0;
      for (int unsigned s = 0; s < Schedulers; s++) begin
        has_it = wired[Pipes*s+p] && (!SharedPipes[p] || (wanted[Pipes*s+p] && !beaten[s]));
        take = take || (SharedPipes[p] ? wanted[Pipes*s+p] : taken[Pipes*s+p]);
        multiply = multiply || (has_it && multiplies[Pipes*s+p]);
        interval = interval | (!has_it ? '0 : second[Pipes*s+p] ? intervals[IntervalBits*(IssueWidth*(s+1)-1)+:IntervalBits]
                                                        : intervals[IntervalBits*IssueWidth*s+:IntervalBits]);
      end
    end

    heddle_pipe_timer u_pipe (.clk_i, .rst_ni, .take_i(take), .interval_i(interval), .free_o(pipe_free[p]));

    if (p < SpPipes) begin : gen_multiplier
      heddle_pipe_timer #(.Passes(MultiplyPasses)) u_multiplier (
        .clk_i, .rst_ni, .take_i(take && multiply), .interval_i(interval), .free_o(multiplier_free[p])
      );
    end else begin : gen_no_multiplier
      logic unused_multiply;
      assign unused_multiply = multiply;
    end
  end

  assign idle_o = &idle && &pipe_free && &multiplier_free;

`ifdef FORMAL
  // In any state: only a free pipe is taken, and by one scheduler.
  always_comb begin
    for (int unsigned a = 0; a < Schedulers; a++) begin
      assert ((taken[Pipes*a+:Pipes] & ~pipe_free) == '0);
      for (int unsigned b = 0; b < a; b++) assert ((taken[Pipes*a+:Pipes] & taken[Pipes*b+:Pipes]) == '0);
    end
  end
`endif
endmodule
