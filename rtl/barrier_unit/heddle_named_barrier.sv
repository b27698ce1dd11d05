// One of the 16 barriers, for every block of an SM. It reads and writes one block's state in a cycle.
module heddle_named_barrier #(
  parameter  int unsigned Blocks     = 8,
  parameter  int unsigned BlockWarps = 32,
  localparam int unsigned BlockBits  = heddle_pkg::index_bits(Blocks),
  localparam int unsigned WarpBits   = heddle_pkg::value_bits(BlockWarps)
) (
  input  logic                  clk_i,
  input  logic [BlockBits-1:0]  block_i,
  input  logic                  clear_i,   // The block starts.
  input  logic                  exit_i,    // One of its warps exits.
  input  logic                  arrive_i,  // At this barrier.
  input  logic                  waits_i,
  input  logic [BlockWarps-1:0] waiter_i,  // The arriving warp, if it waits.
  input  logic [7:0]            expected_i,
  input  logic [5:0]            yes_i,
  input  logic [5:0]            no_i,
  input  logic [WarpBits-1:0]   live_i,    // Both count this cycle's exit.
  input  logic [WarpBits-1:0]   exited_i,

  output logic                  opens_o,
  output logic [BlockWarps-1:0] waiting_o,  // These three count this cycle's arrival.
  output logic [15:0]           yes_o,
  output logic [15:0]           no_o
);
  // `waiters` is the number of warps in `waiting`.
  typedef struct packed {
    logic [BlockWarps-1:0] waiting;
    logic [WarpBits-1:0]   waiters;
    logic [7:0]            arrived, expected;
    logic [15:0]           yes, no;
  } state_t;
  state_t known, updated;

  logic [$bits(known)-1:0] state_q[2**BlockBits];
  logic [2**BlockBits-1:0] in_use_q;  // Where it is low, the state is stale.
  logic in_use;

  assign in_use = in_use_q[block_i];
  assign known = in_use ? state_q[block_i] : '0;

  assign updated.waiting = known.waiting | (arrive_i ? waiter_i : '0);
  assign updated.waiters = known.waiters + WarpBits'(waits_i);
  assign updated.arrived = known.arrived + 8'd1;
  assign updated.expected = expected_i;
  assign updated.yes = known.yes + (arrive_i ? 16'(yes_i) : '0);
  assign updated.no = known.no + (arrive_i ? 16'(no_i) : '0);

  // A count may be meant for any warps, so exited ones stand in only when no other can come. An arrival's own share is
  // taken off the other side of each comparison, which is known sooner.
  logic [7:0] needed;
  logic by_arrival, by_exit;

  assign needed = (expected_i == '0 ? 8'(live_i) : expected_i) - 8'd1;
  assign by_arrival = known.arrived >= needed || (expected_i != '0 && known.waiters == live_i - WarpBits'(waits_i) &&
      (needed < 8'(exited_i) || known.arrived >= needed - 8'(exited_i)));
  assign by_exit = known.expected == '0 ? known.arrived >= 8'(live_i)
                                        : known.waiters == live_i && 9'(known.arrived) + 9'(exited_i) >= 9'(known.expected);

  assign opens_o = arrive_i ? by_arrival : exit_i && in_use && by_exit;
  assign {waiting_o, yes_o, no_o} = {updated.waiting, updated.yes, updated.no};

  always_ff @(posedge clk_i) begin
    if (arrive_i) state_q[block_i] <= updated;
    if (clear_i || exit_i || arrive_i) in_use_q[block_i] <= !clear_i && !opens_o && (in_use || arrive_i);
  end
endmodule
