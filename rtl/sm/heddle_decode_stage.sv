// Turns the words that fill the instruction cache into its bundles, in two cycles.
(* keep_hierarchy *)
module heddle_decode_stage #(
  parameter  int unsigned Width        = 1,
  parameter  int unsigned Banks        = 4,
  // These are as on heddle_sm_decoder.
  parameter  int unsigned SpBeats      = 4,
  parameter  int unsigned SfuBeats     = 16,
  parameter  int unsigned Fp64Beats    = 32,
  parameter  int unsigned TensorBeats  = 32,
  parameter  int unsigned SpCycles     = 20,
  parameter  int unsigned HalfCycles   = 20,
  parameter  int unsigned IndexCycles  = 20,
  parameter  int unsigned SfuCycles    = 32,
  parameter  int unsigned Fp64Cycles   = 48,
  parameter  int unsigned TensorCycles = 16,
  parameter  int unsigned FallCycles   = 12,
  parameter  int unsigned JumpCycles   = 24,
  parameter  int unsigned BlockFence   = 10,
  parameter  int unsigned DeviceFence  = 340,
  parameter  int unsigned SystemFence  = 880,
  localparam int unsigned BundleBits   = heddle_sm_pkg::bundle_bits(Width)
) (
  input  logic                  clk_i,
  input  logic                  flush_i,
  input  logic                  valid_i,
  input  logic [19:0]           pc_i,
  input  logic [127:0]          word_i,
  input  logic [255:0]          constants_i,
  output logic                  valid_o,
  output logic [19:0]           pc_o,  // Of its last instruction.
  output logic [BundleBits-1:0] bundle_o
);
  heddle_sm_pkg::decoded_t decoded, decoded_q;
  heddle_sm_pkg::offer_t offer, offer_q;
  logic [255:0] constants_q;
  logic [127:0] word_q;
  logic [19:0] pc_q;
  logic [1:0] pairs, pairs_q, valid_q;
  logic clock;

  heddle_clock_gate u_gate (.clk_i, .enable_i(valid_i || valid_q != '0 || flush_i), .clk_o(clock));

  heddle_sm_decoder #(
    .SpBeats(SpBeats), .SfuBeats(SfuBeats), .Fp64Beats(Fp64Beats), .TensorBeats(TensorBeats), .SpCycles(SpCycles), .HalfCycles(HalfCycles),
    .IndexCycles(IndexCycles), .SfuCycles(SfuCycles), .Fp64Cycles(Fp64Cycles), .TensorCycles(TensorCycles), .FallCycles(FallCycles),
    .JumpCycles(JumpCycles), .BlockFence(BlockFence), .DeviceFence(DeviceFence), .SystemFence(SystemFence)
  ) u_decoder (
    .valid_i(valid_q[0]), .word_i(word_q), .constants_i(constants_q), .pc_i(pc_q), .decoded_o(decoded), .offer_o(offer), .pairs_o(pairs)
  );

  heddle_bundler #(.Width(Width), .Banks(Banks)) u_bundler (
    .clk_i(clock), .valid_i(valid_q[1]), .decoded_i(decoded_q), .offer_i(offer_q), .pairs_i(pairs_q), .valid_o, .bundle_o
  );

  assign pc_o = decoded_q.pc;

  always_ff @(posedge clock) begin
    valid_q <= flush_i ? '0 : {valid_q[0], valid_i};
    if (valid_i) {pc_q, word_q, constants_q} <= {pc_i, word_i, constants_i};
    if (valid_q[0]) {decoded_q, offer_q, pairs_q} <= {decoded, offer, pairs};
  end
endmodule
