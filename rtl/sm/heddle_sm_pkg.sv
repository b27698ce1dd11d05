// What the parts of the SM hand each other. Rows of 32 words always travel beside these, never in them.
package heddle_sm_pkg;
  localparam int unsigned PcBits = 20;
  localparam logic [PcBits-1:0] NoJoin = '1;
  localparam int unsigned Predicates = 16;  // Of a thread. Number 0 is always true.
  // a, b and c have two rows each from row 0, and e two from row 5. An mma has a from row 0, b from 4 and c from 6.
  localparam int unsigned OperandRows = 10;

  // The unit that takes an instruction from its collector. One that `queues` goes to the load/store unit as well.
  localparam logic [2:0] ToNowhere = 0, ToSp = 1, ToUtility = 2, ToSfu = 3, ToRestart = 4, ToCoprocessor = 5;

  // A word of a source has 12 bits: {which word, operand code}. The SM's own codes are a call's link, and special
  // registers from CodeSpecial.
  localparam logic [9:0] CodeLink = 7, CodeSpecial = 8;
  // One predicate source: {negated, number}.
  localparam logic [4:0] AlwaysTrue = 5'h00, AlwaysFalse = 5'h10;

  // Where a row comes from: {kind, value}. The value of a register is {it is its bank's last, how many that bank reads
  // before it, its number}, and that of a special register {its number, which word}.
  localparam int unsigned FetchBits = 34;
  localparam logic [1:0] FetchLiteral = 0, FetchRegister = 1, FetchSpecial = 2;

  localparam int unsigned LatencyBits = 14;
  localparam int unsigned DelayBits = 8;  // Of the cycles by which an instruction is late.

  // An instruction as the cache keeps it.
  typedef struct packed {
    logic [2:0]   target;
    logic         queues, uses_lanes, has_pipe;
    logic [11:0]  interval;
    logic [1:0]   entries;       // Whether it has a second result, and a first.
    logic [13:0]  wait_cycles;   // For heddle_result_timers.
    logic [13:0]  stall_count;   // For heddle_warp_gates, like the next.
    logic [3:0]   awaits;        // {L1 is then invalidated, all its warp's accesses, its loads, the queue}
    logic         legal;
    logic [4:0]   guard;
    logic [19:0]  predicates;
    logic [339:0] fetches;
    logic [8:0]   result;        // Its first register.
    logic [2:0]   words;
    logic [3:0]   first;         // The predicates that it writes; 0 for none.
    logic [3:0]   second;
    logic [19:0]  pc;
    logic [31:0]  command;       // For the SP.
    logic [127:0] word;
  } decoded_t;
  localparam int unsigned DecodedBits = 618;

  // The same for the scheduler.
  typedef struct packed {
    logic        sleeps;  // Its warp then waits to be woken.
    logic        ends;    // Or to be restarted.
    logic [3:0]  resource;
    logic [11:0] interval;
    logic [35:0] writes;
    logic [89:0] reads;
  } offer_t;
  localparam int unsigned OfferBits = 144;

  // Of an entry of the instruction cache: {its two instructions may issue together, their offers, themselves}.
  function automatic int unsigned bundle_bits(input int unsigned width);
    bundle_bits = 1 + width * (OfferBits + DecodedBits);
  endfunction

  // Where an issued instruction's results go.
  typedef struct packed {
    logic [5:0]  warp;
    logic [15:0] entries;  // Of the warp's scoreboard.
    logic [11:0] address;  // Of the first row, in the registers of the warp's scheduler.
    logic [2:0]  words;
    logic [3:0]  first;
    logic [3:0]  second;
  } destination_t;
  localparam int unsigned DestinationBits = 45;

  // An instruction that has its sources.
  typedef struct packed {
    logic [2:0]   target;
    logic         queues;
    logic [13:0]  wait_cycles;
    logic [19:0]  pc;
    logic [44:0]  destination;
    logic [31:0]  command;
    logic [31:0]  lanes;       // Those for which its guard holds.
    logic [127:0] predicates;
    logic [127:0] word;
  } operation_t;
  localparam int unsigned OperationBits = 403;

  // A write of some lanes of up to four neighbouring registers and two predicates. It starts as a destination_t does.
  typedef struct packed {
    logic [5:0]  warp;
    logic [15:0] entries;
    logic [11:0] address;
    logic [2:0]  words;
    logic [3:0]  first;
    logic [3:0]  second;
    logic [63:0] truths;  // {the second's, the first's}
    logic [31:0] lanes;
  } write_t;
  localparam int unsigned WriteBits = 141;

  // What a unit tells heddle_result_timers of some entries of a warp.
  typedef struct packed {
    logic [5:0]  warp;
    logic [15:0] entries;
    logic        arms;    // They are free `cycles` + 1 from now,
    logic        awaits;  // unless they still wait for the news that a result has come.
    logic [13:0] cycles;
  } timing_t;
  localparam int unsigned TimingBits = 38;

  // What a warp does between one instruction and the next, when that is not simply to go on.
  typedef struct packed {
    logic [5:0]  warp;
    logic        works;    // On the warp's paths. Otherwise it just goes on at `target`.
    logic        arrives;  // At a barrier.
    logic        reads;    // Its operands.
    logic        legal;
    logic [6:0]  opcode;
    logic [31:0] lanes;
    logic [19:0] next_pc;
    logic [19:0] target;
    logic [19:0] join_at;
    logic [23:0] count;
  } restart_t;
  localparam int unsigned RestartBits = 133;

  // A warp that comes to a barrier, or exits.
  typedef struct packed {
    logic        exits;
    logic [3:0]  barrier;
    logic [7:0]  expected;
    logic        waits, counts, wants_all;
    logic [31:0] lanes;
    logic [31:0] votes;
    logic [44:0] destination;
  } arrival_t;
  localparam int unsigned ArrivalBits = 125;

  // How a shared load's words become the lanes' results: as they are, or as the rows or the columns of matrices.
  localparam logic [1:0] ByLane = 0, ByRow = 1, ByColumn = 2;

  // How a line becomes the lanes' results.
  typedef struct packed {
    logic [44:0]  destination;
    logic [2:0]   size;
    logic         is_signed;
    logic [31:0]  lanes;
    logic [223:0] offsets;  // Of each lane's first byte.
  } gather_t;
  localparam int unsigned GatherBits = 305;

  // An instruction in the load/store queue.
  typedef struct packed {
    logic [44:0] destination;
    logic [19:0] pc;
    logic [31:0] lanes;
    logic [6:0]  opcode;
    logic [3:0]  mode;
    logic [4:0]  data_type;
    logic [2:0]  size;
    logic [2:0]  space;
    logic        ordered, cached, adds_one, transposes;
  } access_t;
  localparam int unsigned AccessBits = 123;

  localparam logic [1:0] Read = 0, Write = 1, Atomic = 2;
  localparam int unsigned LineBits = 41;  // The highest says that it is of local memory.

  typedef struct packed {
    logic [1:0]  kind;
    logic [40:0] line;
    logic [3:0]  sectors;
    logic        ordered;      // It takes effect in L2.
    logic        returns;      // Data.
    logic        one_address;  // All the lanes of its instruction write the same place.
    logic [3:0]  atomic_op;
    logic [4:0]  atomic_type;
  } request_t;

  // What comes back with a response.
  typedef struct packed {
    logic [5:0]  warp;
    logic        has_entry;  // Its instruction has a result.
    logic [3:0]  entry;
    logic        returns;    // This is a part of that, and has a place.
    logic [12:0] place;
    logic        fills;
    logic [13:0] line;       // Of L1.
  } tag_t;

  // What the utility lanes know of an instruction. A width is 8 << its number bits.
  typedef struct packed {
    logic [6:0] opcode;
    logic [3:0] mode;
    logic [1:0] rounding;
    logic [1:0] combine;
    logic [1:0] width;
    logic       is_signed;
    logic       is_float;
    logic [1:0] source_width;
    logic       source_is_signed;
    logic       source_is_float;
    logic [1:0] negate;    // {b, a}, like the next.
    logic [1:0] absolute;
    logic       ftz, sat, hi, wrap, shiftamt, nan, xorsign, integral;
  } utility_t;
  localparam int unsigned UtilityBits = 35;

  // By comparison, from the last: the relations for which it holds, {unordered, greater, equal, less}.
  localparam logic [63:0] Relations = 64'h0087_ecb9_da64_3152;

  localparam logic [2:0] FaultTrap = 0, FaultInvalidPc = 1, FaultIllegalWord = 2, FaultBadBarrier = 3, FaultDeadlock = 4,
                         FaultAtomic = 5;
  typedef struct packed {
    logic [2:0]  kind;
    logic [5:0]  warp;  // Of a deadlock, the block's slot.
    logic [19:0] pc;
    logic [31:0] lanes;
  } fault_t;

  function automatic logic is_branch(input logic [6:0] opcode);
    is_branch = (opcode >= heddle_decoder_pkg::OpBra && opcode <= heddle_decoder_pkg::OpExit) || opcode == heddle_decoder_pkg::OpTrap;
  endfunction

  // Those whose restart needs their operands.
  function automatic logic restart_reads(input logic [6:0] opcode);
    restart_reads = opcode == heddle_decoder_pkg::OpBrx || opcode == heddle_decoder_pkg::OpCallx || opcode == heddle_decoder_pkg::OpRet ||
                    opcode == heddle_decoder_pkg::OpBar;
  endfunction

  // Of a special register: whether each lane has its own.
  function automatic logic is_by_lane(input logic [4:0] name);
    is_by_lane = 8'(name) <= heddle_decoder_pkg::SpecialTidZ || 8'(name) == heddle_decoder_pkg::SpecialLaneid ||
                 (8'(name) >= heddle_decoder_pkg::SpecialLanemaskEq && 8'(name) <= heddle_decoder_pkg::SpecialLanemaskGe);
  endfunction

  // The lowest bit that is set, alone.
  function automatic logic [31:0] lowest_lane(input logic [31:0] lanes);
    logic [31:0] above;
    above = lanes << 1;
    above = above | above << 1;
    above = above | above << 2;
    above = above | above << 4;
    above = above | above << 8;
    lowest_lane = lanes & ~(above | above << 16);
  endfunction

  function automatic logic [4:0] lane_number(input logic [31:0] one_hot);
    lane_number = {|(one_hot & 32'hffff_0000), |(one_hot & 32'hff00_ff00), |(one_hot & 32'hf0f0_f0f0),
                   |(one_hot & 32'hcccc_cccc), |(one_hot & 32'haaaa_aaaa)};
  endfunction
endpackage
