// The operations and bank rules of shared memory.
package heddle_shared_pkg;
  // From OpExchange on they are atomic: lanes take turns, lowest first, and each gets the value that it found.
  typedef enum logic [3:0] {
    OpLoad,
    OpStore,        // Where lanes overlap, the highest wins.
    OpCount,        // Adds 1 to a word for each lane that names it. Those lanes share a pass, and get no result.
    OpExchange,     // Of any size. The rest work on one word.
    OpCompareSwap,  // Stores the lane's word 0 if it finds the lane's word 1.
    OpAdd,
    OpMinimum,
    OpMaximum,
    OpAnd,
    OpOr,
    OpXor,
    OpIncrement,    // Wraps to 0 after the operand.
    OpDecrement     // Wraps to the operand after 0.
  } op_e;

  localparam int unsigned HalfWarpBroadcast = 0;  // Compute capability 1.x.
  localparam int unsigned Multicast = 1;          // 2.x.
  localparam int unsigned WideMulticast = 2;      // 3.x, whose banks are two words wide.
  localparam int unsigned PairedMulticast = 3;    // 5.x and later.

  // The bits of a word's address that differ within an access of 2^size bytes.
  function automatic logic [1:0] word_span(input logic [2:0] size);
    word_span = {size > 3'd3, size > 3'd2};
  endfunction

  // What all the lanes of a pass share, on its way down the pipeline.
  typedef struct packed {
    logic [15:0] tag;
    logic [3:0]  op;
    logic [2:0]  size;
    logic        is_signed;
    logic        last;  // Of its access.
  } pass_t;

  // The crossbar has a port for each lane, which may be narrower than an access. The rule then serves fewer lanes at
  // once, and each borrows idle ports for the pass's other shares of its data: those of the lanes
  // `lane ^ lender(share)`. That keeps the lanes of a group in their order.
  function automatic int unsigned lender(input int unsigned share);
    lender = (share % 2) * 16 + (share / 2) * 8;
  endfunction
endpackage
