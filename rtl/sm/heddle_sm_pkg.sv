// What the parts of the SM hand each other. Rows of 32 words always travel beside these, never in them.
package heddle_sm_pkg;
  localparam int unsigned PcBits = 20;
  localparam logic [PcBits-1:0] NoJoin = '1;
  localparam int unsigned Predicates = 16;  // Of a thread. Number 0 is always true.
  localparam int unsigned OperandRows = 7;  // a, b and c have two each from row 0, and e two from row 5.

  // The unit that runs an instruction.
  localparam logic [2:0] ToNowhere = 0, ToSp = 1, ToSpecial = 2, ToMemory = 3, ToBranch = 4, ToBarrier = 5, ToCoprocessor = 6;

  // A word of a source has 12 bits: {which word, operand code}. The SM's own codes for special registers start at CodeSpecial.
  localparam logic [9:0] CodeSpecial = 8;
  // One predicate source: {negated, number}.
  localparam logic [4:0] AlwaysTrue = 5'h00, AlwaysFalse = 5'h10;

  localparam int unsigned LatencyBits = 14;
  localparam int unsigned TimingBits = 22 + LatencyBits;  // {warp, entries, the cycles for heddle_result_timers}

  function automatic logic is_branch(input logic [6:0] opcode);
    is_branch = (opcode >= heddle_decoder_pkg::OpBra && opcode <= heddle_decoder_pkg::OpExit) || opcode == heddle_decoder_pkg::OpTrap;
  endfunction

  // An instruction in a warp's buffer.
  typedef struct packed {
    logic [2:0]   target;
    logic [1:0]   entries;      // Whether it has a second result, and a first.
    logic [13:0]  wait_cycles;  // For heddle_result_timers.
    logic [1:0]   steers;       // {if all lanes take it, if none does}, it needs no more than a new address.
    logic [31:0]  lanes;        // Of its path.
    logic [4:0]   guard;
    logic [19:0]  predicates;
    logic [47:0]  addend;       // The words of an mma's c, which leave ahead of the rest.
    logic [83:0]  sources;
    logic [8:0]   result;       // Its first register.
    logic [2:0]   words;
    logic [3:0]   first;        // The predicates that it writes; 0 for none.
    logic [3:0]   second;
    logic [19:0]  pc;
    logic [31:0]  command;      // For the SP.
    logic [127:0] word;
  } decoded_t;
  localparam int unsigned DecodedBits = 410;

  // The same for the scheduler.
  typedef struct packed {
    logic        blocks;          // Its warp waits until it is told to resume.
    logic        falls, jumps;    // It comes after a branch; it does not come after the instruction before it.
    logic        leads, follows;  // It can be the first of a pair; the second.
    logic [3:0]  resource;
    logic [11:0] hold;
    logic [35:0] writes;
    logic [89:0] reads;
  } offer_t;
  localparam int unsigned OfferBits = 147;

  // Where an issued instruction's results go.
  typedef struct packed {
    logic [5:0]  warp;
    logic [15:0] entries;  // Of the warp's scoreboard, which the last write frees.
    logic [11:0] address;  // Of the first row, in the registers of the warp's scheduler.
    logic [2:0]  words;
    logic [3:0]  first;
    logic [3:0]  second;
  } destination_t;
  localparam int unsigned DestinationBits = 45;

  // An instruction that has its sources.
  typedef struct packed {
    logic [2:0]   target;
    logic [19:0]  pc;
    logic [44:0]  destination;
    logic [31:0]  command;
    logic [31:0]  lanes;       // Those for which its guard holds.
    logic [127:0] predicates;
    logic [127:0] word;
  } operation_t;
  localparam int unsigned OperationBits = 388;

  // A write of some lanes of one register, one predicate, both or neither.
  typedef struct packed {
    logic [5:0]  warp;
    logic [15:0] entries;
    logic        to_register;
    logic [11:0] address;
    logic [3:0]  predicate;
    logic [31:0] truths;
    logic [31:0] lanes;
  } write_t;
  localparam int unsigned WriteBits = 103;

  // The constant path's addresses are {space, byte}. The first four spaces lie behind its cache.
  localparam int unsigned ConstantBits = 27;
  localparam logic [2:0] InConstants = 0, InJumpTables = 1, InParameters = 2, InFunctions = 3, InLaunch = 4, InSpecial = 5;

  // What a collector does for one row: {kind, register address, number or constant address}.
  localparam int unsigned FetchBits = 34;
  localparam logic [1:0] FetchLiteral = 0, FetchRegister = 1, FetchConstant = 2;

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

  // The kinds of request to L1; the first three also go on to memory.
  localparam logic [1:0] Read = 0, Write = 1, Atomic = 2, Fence = 3;
  localparam int unsigned LineBits = 41;  // The highest says that it is of local memory.

  typedef struct packed {
    logic [1:0]  kind;
    logic [40:0] line;
    logic [3:0]  sectors;
    logic        ordered;      // It takes effect in L2. Of a fence: it waits for the stores before it.
    logic        returns;      // Data.
    logic [3:0]  atomic_op;
    logic [4:0]  atomic_type;
    logic [2:0]  size;
  } request_t;
  localparam int unsigned RequestBits = 61;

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

  // An integer of that width, in 64 bits.
  function automatic logic [63:0] extended(input logic [63:0] value, input logic [1:0] width, input logic is_signed);
    case (width)
      2'd0: extended = {{56{is_signed && value[7]}}, value[7:0]};
      2'd1: extended = {{48{is_signed && value[15]}}, value[15:0]};
      2'd2: extended = {{32{is_signed && value[31]}}, value[31:0]};
      default: extended = value;
    endcase
  endfunction

  function automatic logic [31:0] float_source(input logic [31:0] value, input logic flush, input logic absolute, input logic negate);
    float_source = {(value[31] && !absolute) ^ negate, flush && value[30:23] == '0 ? 31'b0 : value[30:0]};
  endfunction

  localparam logic [2:0] FaultTrap = 0, FaultInvalidPc = 1, FaultIllegalWord = 2, FaultBadBarrier = 3, FaultDeadlock = 4,
                         FaultSharedAtomic = 5;
  typedef struct packed {
    logic [2:0]  kind;
    logic [5:0]  warp;  // Of a deadlock, the block's slot.
    logic [19:0] pc;
    logic [31:0] lanes;
  } fault_t;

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
