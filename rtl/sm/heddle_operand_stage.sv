// One scheduler's operand collectors. Model twin: heddle::model::RegisterFile. Instructions take them in turn, and leave in
// the same order, seven cycles after their issue unless they are late:
//
//   1  Its predicates are read.                  4  It learns how late it is, for its banks, its pipe and those before it.
//   2  It reserves cycles of the banks.          5  Once that time has passed, its collector is promised to another.
//   3  The first of them can be read.            6  It is made ready to leave.
module heddle_operand_stage #(
  parameter  int unsigned Collectors = 3,
  parameter  int unsigned IssueWidth = 1,
  parameter  int unsigned Banks      = 4,  // That each read a register a cycle.
  parameter  int unsigned Arrays     = 4,  // The RAMs that they are made of.
  parameter  int unsigned RowBits    = 6,  // Of a row within one of those.
  parameter  int unsigned Beats      = 4,  // That the lanes take for a warp.
  parameter  int unsigned PipeBits   = 2,
  localparam int unsigned Rows       = heddle_sm_pkg::OperandRows,
  localparam int unsigned FetchBits  = heddle_sm_pkg::FetchBits,
  localparam int unsigned DelayBits  = heddle_sm_pkg::DelayBits
) (
  input  logic                                    clk_i,
  input  logic                                    rst_ni,

  input  logic [1:0]                              issues_i,   // A cycle before the first of them comes.
  output logic                                    full_o,     // None may issue in the next cycle.
  input  logic                                    valid_i,
  input  heddle_sm_pkg::decoded_t                 decoded_i,
  input  logic [5:0]                              warp_i,
  input  logic [31:0]                             lanes_i,
  input  logic [15:0]                             entries_i,
  input  logic [PipeBits-1:0]                     pipe_i,
  input  logic [11:0]                             base_i,     // The address of the warp's register 0.
  input  logic [32*heddle_sm_pkg::Predicates-1:0] predicates_i,
  output logic [31:0]                             guarded_o,

  // To heddle_special_registers: in the second cycle, and as it leaves.
  output logic [5:0]                              second_warp_o,
  output logic [4:0]                              second_name_o,
  input  logic [63:0]                             uniform_i,
  output logic                                    by_lane_o,
  output logic [4:0]                              name_o,
  output logic [5:0]                              next_warp_o,  // In the cycle before.
  input  logic [1023:0]                           lane_values_i,

  // To heddle_pipe_delays, in the fourth.
  output logic                                    takes_pipe_o,
  output logic [PipeBits-1:0]                     pipe_o,
  output logic [11:0]                             interval_o,
  output logic [DelayBits-1:0]                    delay_o,
  input  logic [DelayBits-1:0]                    pipe_delay_i,

  output logic [Arrays-1:0]                       read_o,
  output logic [Arrays*RowBits-1:0]               read_rows_o,
  input  logic [Arrays*1024-1:0]                  banks_i,
  output logic [DelayBits-1:0]                    conflicts_o,  // In the third cycle: those beyond the first that its reads take.

  output logic                                    valid_o,
  output heddle_sm_pkg::operation_t               operation_o,
  output logic [Rows*1024-1:0]                    rows_o
);
  localparam int unsigned OperationBits = heddle_sm_pkg::OperationBits;
  localparam int unsigned IndexBits = heddle_pkg::index_bits(Collectors);
  localparam int unsigned CountBits = heddle_pkg::value_bits(Collectors);
  localparam int unsigned NeedBits = 2 + PipeBits + 12;  // {it uses the lanes, it has a pipe, which, for how long}

  function automatic logic [IndexBits-1:0] after(input logic [IndexBits-1:0] index);
    after = index == IndexBits'(Collectors - 1) ? '0 : index + 1'b1;
  endfunction

  function automatic logic [DelayBits-1:0] later(input logic [DelayBits-1:0] a, input logic [DelayBits-1:0] b);
    later = a > b ? a : b;
  endfunction

  function automatic logic [DelayBits-1:0] less_one(input logic [DelayBits-1:0] cycles);
    less_one = cycles == '0 ? '0 : cycles - 1'b1;
  endfunction

  // ---- 1.

  heddle_sm_pkg::operation_t operation_q;
  heddle_sm_pkg::destination_t destination;
  logic [Rows*FetchBits-1:0] fetches_q;
  logic [159:0] truths;  // Of the guard, and then the four sources.
  logic [24:0] predicates;
  logic [11:0] base_q;
  logic [3*NeedBits-1:0] needs_q;
  logic [4:2] valid_q;
  logic unused_decoded;

  assign predicates = {decoded_i.predicates, decoded_i.guard};
  assign guarded_o = lanes_i & truths[31:0];
  assign unused_decoded = ^{decoded_i, destination};

  always_comb begin
    truths = 'x;
    if (valid_i) for (int n = 0; n < 5; n++) truths[32*n+:32] = predicates_i[32*predicates[5*n+:4]+:32] ^ {32{predicates[5*n+4]}};
  end

  always_ff @(posedge clk_i) begin
    valid_q <= rst_ni ? {valid_q[3:2], valid_i} : '0;
    needs_q[NeedBits+:2*NeedBits] <= needs_q[0+:2*NeedBits];
    if (valid_i) begin
      needs_q[0+:NeedBits] <= {decoded_i.uses_lanes, decoded_i.has_pipe, pipe_i, decoded_i.interval};
      {fetches_q, base_q} <= {decoded_i.fetches, base_i};
      operation_q <= {
        decoded_i.target, decoded_i.queues, decoded_i.wait_cycles, decoded_i.pc, warp_i, entries_i, base_i + 12'(decoded_i.result),
        decoded_i.words, decoded_i.first, decoded_i.second, decoded_i.command, guarded_o, truths[159:32], decoded_i.word
      };
    end
  end

  // ---- 2. A bank's backlog is the cycles from this one that are spoken for.

  logic [Rows*FetchBits-1:0] fetches;
  logic [Rows*12-1:0] addresses;
  logic [Rows*DelayBits-1:0] waits;
  logic [Banks*DelayBits-1:0] backlogs_q, backlogs, reserved;
  logic [Banks-1:0] touched, touched_q;
  logic [Rows-1:0] reads;
  int unsigned bank;

  assign destination = operation_q.destination;
  assign {second_warp_o, second_name_o} = {destination.warp, fetches_q[5:1]};

  always_comb begin
    fetches = 'x;
    addresses = 'x;
    waits = 'x;
    {reads, touched, reserved, bank} = '0;
    if (valid_q[2]) begin
      fetches = fetches_q;
      for (int row = 0; row < Rows; row++) begin
        reads[row] = fetches_q[FetchBits*row+32+:2] == heddle_sm_pkg::FetchRegister;
        if (reads[row]) begin
          addresses[12*row+:12] = base_q + 12'(fetches_q[FetchBits*row+:9]);
          bank = 32'(addresses[12*row+:12]) % Banks;
          waits[DelayBits*row+:DelayBits] = backlogs_q[DelayBits*bank+:DelayBits] + DelayBits'(fetches_q[FetchBits*row+9+:4]);
          for (int each = 0; each < Banks; each++) begin
            if (fetches_q[FetchBits*row+13] && bank == each) begin
              touched[each] = 1'b1;
              reserved[DelayBits*each+:DelayBits] = reserved[DelayBits*each+:DelayBits] | waits[DelayBits*row+:DelayBits];
            end
          end
        end
      end
      // The lanes' own special registers keep their name, and the others are known now.
      for (int row = 0; row < 2; row++) begin
        if (fetches_q[FetchBits*row+32+:2] == heddle_sm_pkg::FetchSpecial && !heddle_sm_pkg::is_by_lane(second_name_o))
          fetches[FetchBits*row+:FetchBits] = {heddle_sm_pkg::FetchLiteral, fetches_q[FetchBits*row] ? uniform_i[63:32] : uniform_i[31:0]};
      end
    end
    for (int each = 0; each < Banks; each++) begin
      backlogs[DelayBits*each+:DelayBits] = touched[each] ? reserved[DelayBits*each+:DelayBits] : less_one(backlogs_q[DelayBits*each+:DelayBits]);
    end
  end

  logic [OperationBits+Rows*FetchBits-1:0] operations_q[Collectors];
  logic [IndexBits-1:0] tail_q;

  always_ff @(posedge clk_i) if (valid_q[2]) operations_q[tail_q] <= {operation_q, fetches};

  always_ff @(posedge clk_i) begin
    {backlogs_q, touched_q} <= {backlogs, touched};
    if (valid_q[2]) tail_q <= after(tail_q);
    if (!rst_ni) {backlogs_q, tail_q} <= '0;
  end

  // ---- 3 and 4. Three cycles of reading make it no later.

  logic [2*Banks*DelayBits-1:0] longest;  // A tree, whose root is element 1.
  logic [DelayBits-1:0] for_banks_q, for_order_q, for_lanes_q;
  logic [IndexBits-1:0] timed_q;
  logic uses_lanes, has_pipe, unused_root;

  always_comb begin
    longest = '0;
    if (valid_q[3]) begin
      for (int each = 0; each < Banks; each++) if (touched_q[each]) longest[DelayBits*(Banks+each)+:DelayBits] = backlogs_q[DelayBits*each+:DelayBits];
      for (int node = Banks - 1; node > 0; node--) begin
        longest[DelayBits*node+:DelayBits] = later(longest[DelayBits*2*node+:DelayBits], longest[DelayBits*(2*node+1)+:DelayBits]);
      end
    end
  end

  assign {uses_lanes, has_pipe, pipe_o, interval_o} = needs_q[2*NeedBits+:NeedBits];
  assign takes_pipe_o = valid_q[4] && has_pipe;
  assign delay_o = later(later(for_banks_q, for_order_q), later(uses_lanes ? for_lanes_q : '0, has_pipe ? pipe_delay_i : '0));
  assign {conflicts_o, unused_root} = {longest[DelayBits+:DelayBits], ^longest};

  always_ff @(posedge clk_i) begin
    for_banks_q <= conflicts_o > DelayBits'(2) ? conflicts_o - DelayBits'(2) : '0;
    for_order_q <= valid_q[4] ? delay_o : less_one(for_order_q);
    for_lanes_q <= valid_q[4] && uses_lanes ? delay_o + DelayBits'(Beats - 1) : less_one(for_lanes_q);
    if (valid_q[4]) timed_q <= after(timed_q);
    if (!rst_ni) {for_order_q, for_lanes_q, timed_q} <= '0;
  end

  // ---- 5 to 7. Each collector adds to what those before it read and give.

  logic [Collectors-1:0] ripe, ripe_q, leaving_q;
  logic [IndexBits-1:0] head_q;
  logic [CountBits-1:0] promised_q, promised;
  logic [Rows*FetchBits-1:0] leaving_fetches_q;
  logic [Rows*1024-1:0] collected[Collectors];

  for (genvar c = 0; c < Collectors; c++) begin : gen_collector
    logic [Arrays*RowBits-1:0] own_rows, read_rows;
    logic [Arrays-1:0] own_read, read;
    logic [DelayBits-1:0] left_q;
    logic counting_q;

    heddle_operand_collector #(.Banks(Arrays), .RowBits(RowBits)) u_collector (
      .clk_i, .rst_ni, .load_i(valid_q[2] && tail_q == c), .reads_i(reads), .addresses_i(addresses), .waits_i(waits), .read_o(own_read),
      .read_rows_o(own_rows), .banks_i, .rows_o(collected[c])
    );

    assign ripe[c] = counting_q && left_q == '0;

    always_ff @(posedge clk_i) begin
      if (counting_q) {counting_q, left_q} <= {!ripe[c], left_q - 1'b1};
      if (valid_q[4] && timed_q == c) {counting_q, left_q} <= {1'b1, delay_o};
      if (!rst_ni) counting_q <= 1'b0;
    end

    if (c == 0) begin : gen_first
      assign {read, read_rows} = {own_read, own_rows};
    end else begin : gen_later
      assign {read, read_rows} = {gen_collector[c-1].read | own_read, gen_collector[c-1].read_rows | own_rows};
    end
  end

  heddle_sm_pkg::operation_t next;
  heddle_sm_pkg::destination_t next_destination;
  logic [Rows*FetchBits-1:0] next_fetches;
  logic [IndexBits-1:0] leaver_q;
  logic unused_next;

  always_comb begin
    {next, next_fetches} = 'x;
    if (ripe_q != '0) {next, next_fetches} = operations_q[head_q];
  end

  assign {read_o, read_rows_o} = {gen_collector[Collectors-1].read, gen_collector[Collectors-1].read_rows};
  assign next_destination = next.destination;
  assign {next_warp_o, unused_next} = {next_destination.warp, ^next_destination};
  assign valid_o = leaving_q != '0;
  assign {by_lane_o, name_o} = {valid_o && leaving_fetches_q[33:32] == heddle_sm_pkg::FetchSpecial, leaving_fetches_q[5:1]};
  assign promised = promised_q - CountBits'(ripe != '0);
  assign full_o = issues_i[1] ? 32'(promised) + 2 + IssueWidth > Collectors
                : issues_i[0] ? 32'(promised) + 1 + IssueWidth > Collectors : 32'(promised) + IssueWidth > Collectors;

  always_comb begin
    {rows_o[1024*Rows-1:512*Rows], rows_o[512*Rows-1:0]} = {{512 * Rows{1'bx}}, {512 * Rows{1'bx}}};
    if (valid_o) begin
      for (int row = 0; row < Rows; row++) begin
        if (leaving_fetches_q[FetchBits*row+32]) rows_o[1024*row+:1024] = collected[leaver_q][1024*row+:1024];
        else rows_o[1024*row+:1024] = {32{leaving_fetches_q[FetchBits*row+:32]}};
      end
      if (by_lane_o) rows_o[1023:0] = lane_values_i;
    end
  end

  always_ff @(posedge clk_i) begin
    promised_q <= issues_i[1] ? promised + CountBits'(2) : issues_i[0] ? promised + 1'b1 : promised;
    {leaving_q, ripe_q} <= {ripe_q, ripe};
    if (ripe_q != '0) begin
      {operation_o, leaving_fetches_q} <= {next, next_fetches};
      {leaver_q, head_q} <= {head_q, after(head_q)};
    end
    if (!rst_ni) {promised_q, leaving_q, ripe_q, head_q} <= '0;
  end

`ifndef SYNTHESIS
  TheyLeaveInOrder: assert property (@(posedge clk_i) disable iff (!rst_ni) ripe_q != '0 |-> ripe_q == Collectors'(1) << head_q)
    else $error("an instruction left its collector before an earlier one");
  CollectorIsFree: assert property (@(posedge clk_i) disable iff (!rst_ni) 32'(promised_q) <= Collectors)
    else $error("an instruction issued with no collector free");
`endif
endmodule
