// The functions of the SFU pipeline, and what its stages hand each other.
package heddle_sfu_pkg;
  typedef enum logic [2:0] {OpRcp, OpRsqrt, OpEx2, OpLg2, OpSin, OpCos} op_e;

  // A result that the table has no part in.
  typedef enum logic [2:0] {Interpolated, Zero, One, Infinite, NotANumber} outcome_e;

  localparam int unsigned Stages = 11;
  localparam logic [30:0] Infinity = 31'h7f80_0000;

  // How the table's value becomes a result.
  typedef struct packed {
    logic [2:0] op;
    logic       flush;
    logic [2:0] outcome;
    logic       sign;
    logic [9:0] scale;  // Signed: the power of two that multiplies the value, or for lg2 is added to it.
  } finish_t;
  localparam int unsigned FinishBits = 18;
endpackage
