// Wakes one scheduler's sleeping warps, once each has been restarted, has passed its stall count, and waits for neither a
// barrier nor memory. One that is woken in a cycle can issue in the next.
module heddle_warp_gates #(
  parameter  int unsigned Slots      = 24,
  parameter  int unsigned Places     = 8,   // Of the load/store queue.
  parameter  int unsigned JumpCycles = 24,  // From an issue to the next, where the warp goes on elsewhere.
  parameter  int unsigned StallBits  = 10,
  localparam int unsigned SlotBits   = heddle_pkg::index_bits(Slots)
) (
  input  logic                 clk_i,
  input  logic                 rst_ni,

  // In the cycle after an issue.
  input  logic [SlotBits-1:0]  issued_slot_i,
  input  logic                 queues_i,
  input  logic                 sleeps_i,  // The next five mean nothing without this.
  input  logic                 restarts_i,
  input  logic                 arrives_i,
  input  logic [3:0]           awaits_i,  // As in decoded_t.
  input  logic                 stalls_i,  // It is known too late to clear the count.
  input  logic [StallBits-1:0] stall_count_i,

  input  logic [SlotBits-1:0]  restart_slot_i,
  input  logic                 path_valid_i,
  input  logic                 path_jumps_i,
  input  logic                 exits_i,
  input  logic                 fetched_i,
  input  logic [Slots-1:0]     released_i,  // From a barrier.

  // In the cycle after an instruction has left the queue, a look-up has sent requests, or one has been answered.
  input  logic                 left_i,
  input  logic [1:0]           sent_i,
  input  logic                 sent_loads_i,
  input  logic [SlotBits-1:0]  sender_i,    // Of both.
  input  logic                 answered_i,
  input  logic                 answered_load_i,
  input  logic [SlotBits-1:0]  answered_slot_i,

  output logic [Slots-1:0]     wake_o,
  output logic [Slots-1:0]     asleep_o,
  output logic                 invalidates_o
);
  localparam int unsigned JumpBits = heddle_pkg::value_bits(JumpCycles);

  function automatic logic [Slots-1:0] only(input logic valid, input logic [SlotBits-1:0] slot);
    only = valid ? Slots'(1) << slot : '0;
  endfunction

  logic [Slots-1:0] queued, loading, accessing, stalled, too_soon_to_jump;

  heddle_tallies #(.Slots(Slots), .Bits(heddle_pkg::value_bits(Places + 2))) u_queued (
    .clk_i, .rst_ni, .up_i(2'(queues_i)), .up_slot_i(issued_slot_i), .down_i(left_i), .down_slot_i(sender_i), .any_o(queued)
  );
  heddle_tallies #(.Slots(Slots), .Bits(14)) u_loads (
    .clk_i, .rst_ni, .up_i(sent_loads_i ? sent_i : '0), .up_slot_i(sender_i), .down_i(answered_i && answered_load_i),
    .down_slot_i(answered_slot_i), .any_o(loading)
  );
  heddle_tallies #(.Slots(Slots), .Bits(16)) u_accesses (
    .clk_i, .rst_ni, .up_i(sent_i), .up_slot_i(sender_i), .down_i(answered_i), .down_slot_i(answered_slot_i), .any_o(accessing)
  );

  logic [Slots-1:0] sleeper, timed_q, stalls_q, jumps_q, restarting_q, restarted_q, exited_q, at_barrier_q, served;
  logic [Slots-1:0] awaits_queue_q, awaits_loads_q, awaits_accesses_q, invalidates_q;

  assign sleeper = only(sleeps_i, issued_slot_i);

  heddle_countdowns #(.Count(Slots), .Bits(StallBits)) u_stall_counts (.clk_i, .loads_i(sleeper), .values_i(stall_count_i), .running_o(stalled));
  heddle_countdowns #(.Count(Slots), .Bits(JumpBits)) u_jump (
    .clk_i, .loads_i(restarts_i ? sleeper : '0), .values_i(JumpBits'(JumpCycles > 3 ? JumpCycles - 3 : 0)), .running_o(too_soon_to_jump)
  );

  assign served = awaits_queue_q & ~queued & ~(awaits_loads_q & loading) & ~(awaits_accesses_q & accessing);
  assign wake_o = asleep_o & ~restarting_q & ~at_barrier_q & ~awaits_queue_q & ~(timed_q & (stalls_q & stalled | jumps_q & too_soon_to_jump));

  always_ff @(posedge clk_i) begin
    {restarted_q, exited_q} <= {only(fetched_i, restart_slot_i), only(exits_i, restart_slot_i)};
    asleep_o <= asleep_o & ~wake_o | sleeper | restarted_q;
    restarting_q <= restarting_q & ~restarted_q | (restarts_i ? sleeper : '0);
    timed_q <= timed_q & ~exited_q | sleeper;
    stalls_q <= stalls_q & ~sleeper | (stalls_i ? sleeper : '0);
    jumps_q <= jumps_q & ~sleeper | only(path_valid_i && path_jumps_i, restart_slot_i);
    at_barrier_q <= at_barrier_q & ~released_i | (arrives_i ? sleeper : '0);
    awaits_queue_q <= awaits_queue_q & ~served | exited_q | (awaits_i[0] ? sleeper : '0);
    awaits_loads_q <= awaits_loads_q & ~served | (awaits_i[1] ? sleeper : '0);
    awaits_accesses_q <= awaits_accesses_q & ~served | (awaits_i[2] ? sleeper : '0);
    invalidates_q <= invalidates_q & ~served | (awaits_i[3] ? sleeper : '0);
    invalidates_o <= (invalidates_q & served) != '0;
    if (!rst_ni) begin
      {restarted_q, exited_q, asleep_o, restarting_q, timed_q, at_barrier_q} <= '0;
      {awaits_queue_q, awaits_loads_q, awaits_accesses_q, invalidates_q} <= '0;
    end
  end
endmodule
