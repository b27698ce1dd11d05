// The operations of the SP pipeline, and what its stages hand each other.
package heddle_sp_pkg;
  // p, q and r are the thread's predicates, and table(x) is mode[{1, x, p, q}]. Operations from OpFloatCompare on read
  // their operands as FP32.
  typedef enum logic [4:0] {
    OpAdd,           // a + b + c + p + q. The flags say that it carried once, and twice.
    OpSubtract,      // a - b - p. The first flag is the borrow.
    OpShiftAdd,      // What OpShiftLeft gives, + b + p.
    OpMultiplyLow,   // The low half of a * b, + c + p.
    OpMultiplyHigh,  // Its high half, likewise.
    OpMultiplyWide,  // All of it, likewise; with ModeHigh, only the high word of that sum.
    OpExtreme,       // p ? min(a, b) : max(a, b)
    OpAbsolute,
    OpLogic,         // Each bit is mode[{a, b, c}]. The first flag is table(any bit is set).
    OpShiftLeft,     // a << c. See the Mode bits below.
    OpShiftRight,
    OpPermute,       // Four bytes of {b, a}, or their signs, as the low nibbles of c say.
    OpSelect,        // p ? a : b
    OpPredicates,    // The flags are table(r) and mode[{r, p, q}].
    OpCompare,       // The flags are table(holds) and table(!holds), where `holds` is mode[relation of a to b].
    OpCompareOn,     // The same for high words: where they are equal, `holds` is r.
    OpFloatCompare,
    OpFloatExtreme,  // A NaN gives way to a number, and -0 is less than +0.
    OpFloatSelect,
    OpFloatAdd,      // a + b. For these three, mode[1:0] is a rounding_e and mode[2] saturates to [0, 1].
    OpFloatMultiply, // a * b
    OpFloatFma       // a * b + c
  } op_e;

  localparam int unsigned ModeWraps = 0;  // A shift's count wraps round at its limit, rather than stopping there.
  localparam int unsigned ModeWord = 1;  // That limit is 32 rather than 64, and the result a word.
  localparam int unsigned ModeHigh = 2;  // The result is the high word.
  localparam int unsigned ModeSaturates = 2;

  typedef enum logic [1:0] {Bits16, Bits32, Bits64} width_e;
  typedef enum logic [1:0] {RoundNearestEven, RoundZero, RoundDown, RoundUp} rounding_e;
  typedef enum logic [1:0] {Less, Equal, Greater, Unordered} relation_e;

  localparam int unsigned Stages = 7;
  localparam logic [30:0] Infinity = 31'h7f80_0000;
  localparam logic [30:0] One = 31'h3f80_0000;
  localparam logic [31:0] Nan = 32'h7fff_ffff;

  // What all the threads of an instruction share.
  typedef struct packed {
    logic [4:0]  op;
    logic [15:0] mode;
    logic [1:0]  width;
    logic        is_signed;
    logic        flush;
    logic        complement;
    logic [2:0]  negate;
    logic [2:0]  absolute;
  } command_t;
  localparam int unsigned CommandBits = 32;
  localparam int unsigned ThreadBits = 3 + 3 * 64;  // {r, q, p, c, b, a}

  // How a sum becomes a result.
  typedef struct packed {
    logic       is_float;
    logic       is_wide;     // An integer sum of 64 bits, rather than 32.
    logic       takes_high;
    logic       is_short;
    logic       is_signed;
    logic       carries;     // The flags are the sum's, rather than these.
    logic [1:0] flags;       // Otherwise they invert the sum's.
    logic       flush;
    logic       saturate;
    logic [1:0] rounding;
    logic       nan;
    logic       infinite;
    logic       sign;        // Of the product, or of an infinite result.
    logic [8:0] exponent;    // Biased, of the window's top bit.
  } finish_t;
  localparam int unsigned FinishBits = 24;

  // An FP32 product of 48 bits, at 50:3, meets its addend in a window of this many.
  localparam int unsigned Window = 77;
endpackage
