// What the warp scheduler knows of an instruction.
package heddle_scheduler_pkg;
  // An operand is a run of register numbers, {last, first}, which count a kernel's predicates and then its registers.
  // Number 0 is never written, and so stands for no operand.
  localparam int unsigned NumberBits = 9;
  localparam int unsigned RunBits = 2 * NumberBits;
  localparam int unsigned Reads = 5;  // The guard and the sources.
  localparam int unsigned WriteBits = 2 * RunBits;  // Both of one instruction, or one for each of a pair.

  // {the first instruction needs two entries, it needs any, there is a second write, there is a first}
  function automatic logic [3:0] results(input logic [WriteBits-1:0] writes, input logic pair);
    logic first, second;
    first = writes[RunBits-1:0] != '0;
    second = writes[WriteBits-1:RunBits] != '0;
    results = {first && second && !pair, first || (second && !pair), second, first};
  endfunction

  localparam int unsigned DelayBits = 4;
  localparam int unsigned IntervalBits = 16;  // Of the cycles for which it keeps its pipe.
  localparam int unsigned KeepBits = 3;  // Of those, after its own, for which it keeps its scheduler.
  localparam int unsigned PauseBits = 10;

  // What an instruction must find free. 0 to 5 are the kinds of pipe: SP, integer, SFU, FP64, tensor and uniform.
  localparam int unsigned ResourceBits = 4;
  localparam int unsigned PipeKinds = 6;
  localparam logic [ResourceBits-1:0] ResourceMultiplier = 6;  // An SP pipe whose multiplier is free too.
  localparam logic [ResourceBits-1:0] ResourceMemory = 7;  // A place in the load/store queue.
  localparam logic [ResourceBits-1:0] ResourceNone = 8;
  localparam logic [ResourceBits-1:0] ResourcePlaceholder = 9;  // See heddle_warp_scheduler.

  // The issue policies.
  localparam int unsigned LooseRoundRobin = 0;
  localparam int unsigned GreedyThenOldest = 1;
  localparam int unsigned GreedyThenYoungest = 2;
  localparam int unsigned TwoLevel = 3;
  localparam int unsigned OldestBlockFirst = 4;  // As GreedyThenOldest, but a block's warps are of one age.
endpackage
