// Fetches and decodes an instruction a cycle for one scheduler's warps, in turn. Its four stages are the choice of a warp,
// the cache's address, the cache's answer and the decoder. A warp's stream ends at a branch, or at the join of its path.
// What follows a join does not depend on the instructions before it, so it is asked for while they wait to issue.
(* keep_hierarchy *)
module heddle_fetch #(
  parameter  int unsigned Slots        = 24,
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
  localparam int unsigned PcBits       = heddle_sm_pkg::PcBits,
  localparam int unsigned SlotBits     = heddle_pkg::index_bits(Slots)
) (
  input  logic                    clk_i,
  input  logic                    rst_ni,

  input  logic                    path_valid_i,  // A warp's next path.
  input  logic [SlotBits-1:0]     path_slot_i,
  input  logic [PcBits-1:0]       path_pc_i,
  input  logic [PcBits-1:0]       path_join_i,
  input  logic [31:0]             path_lanes_i,
  input  logic                    path_jumps_i,
  input  logic                    steer_valid_i,  // Its present path goes on, after a branch that all lanes agree on.
  input  logic [SlotBits-1:0]     steer_slot_i,
  input  logic [PcBits-1:0]       steer_pc_i,
  input  logic                    steer_jumps_i,
  output logic [Slots-1:0]        at_join_o,
  input  logic [Slots-1:0]        join_taken_i,

  output logic                    read_o,
  output logic [PcBits-1:0]       pc_o,
  input  logic                    hit_i,
  input  logic [127:0]            word_i,
  input  logic                    retry_i,

  input  logic [Slots-1:0]        room_i,    // For those in all four stages.
  input  logic [Slots-1:0]        hungry_i,  // These go first.
  output logic                    push_valid_o,
  output logic [SlotBits-1:0]     push_slot_o,
  output logic                    push_branches_o,
  output heddle_sm_pkg::decoded_t push_decoded_o,
  output heddle_sm_pkg::offer_t   push_offer_o
);
  function automatic logic [Slots-1:0] only(input logic valid, input logic [SlotBits-1:0] slot);
    only = valid ? Slots'(1) << slot : '0;
  endfunction

  (* ram_style = "registers" *) logic [PcBits-1:0] pcs_q[Slots], joins_q[Slots];
  logic [31:0] lanes_q[Slots];
  logic [Slots-1:0] streaming_q, missed_q, willing, unused_grant, started;
  logic [Slots-1:0] starts_q, falls_q, jumps_q;  // What came before a warp's next instruction.
  logic [SlotBits-1:0] choice, reading_q, answering_q;
  logic [PcBits-1:0] answer_pc_q, decoding_pc_q;
  logic [31:0] answer_lanes_q, decoding_lanes_q;
  logic [127:0] word_q;
  logic [2:0] after_q;
  logic reads_q, answers_q, branches, stops, reads, joins;

  assign willing = streaming_q & ~missed_q & room_i;

  heddle_round_robin #(.Count(Slots)) u_turns (
    .requests_i((willing & hungry_i) != '0 ? willing & hungry_i : willing), .last_i(reading_q), .grant_o(unused_grant), .index_o(choice)
  );

  // A warp may be in every stage at once. When its stream stops, what follows comes to nothing.
  assign branches = heddle_sm_pkg::is_branch(word_i[6:0]);
  assign stops = answers_q && (!hit_i || branches);
  assign reads = reads_q && streaming_q[reading_q] && !missed_q[reading_q] && !(stops && answering_q == reading_q);
  assign pc_o = pcs_q[reading_q];
  assign joins = pc_o == joins_q[reading_q];
  assign read_o = reads && !joins;
  assign started = only(path_valid_i, path_slot_i) | only(steer_valid_i, steer_slot_i);

  always_ff @(posedge clk_i) begin
    reads_q <= steer_valid_i || path_valid_i && room_i[path_slot_i] || willing != '0;
    if (steer_valid_i) reading_q <= steer_slot_i;
    else if (path_valid_i && room_i[path_slot_i]) reading_q <= path_slot_i;
    else if (willing != '0) reading_q <= choice;

    answers_q <= read_o;
    if (reads_q) {answering_q, answer_pc_q, answer_lanes_q} <= {reading_q, pc_o, lanes_q[reading_q]};

    push_valid_o <= hit_i;
    if (answers_q) begin
      {push_slot_o, push_branches_o, decoding_pc_q, decoding_lanes_q} <= {answering_q, branches, answer_pc_q, answer_lanes_q};
      after_q <= {starts_q[answering_q], falls_q[answering_q], jumps_q[answering_q]};
      word_q <= word_i;
    end

    // One that has stopped gets its address back, or a new one, before it is read again.
    if (reads_q && streaming_q[reading_q] && !missed_q[reading_q]) pcs_q[reading_q] <= pc_o + 1'b1;
    if (answers_q && !hit_i) pcs_q[answering_q] <= answer_pc_q;
    if (steer_valid_i) pcs_q[steer_slot_i] <= steer_pc_i;
    if (path_valid_i) begin
      pcs_q[path_slot_i] <= path_pc_i;
      joins_q[path_slot_i] <= path_join_i;
      lanes_q[path_slot_i] <= path_lanes_i;
    end

    streaming_q <= streaming_q & ~only(hit_i && branches, answering_q) & ~only(reads && joins, reading_q) | started;
    missed_q <= (retry_i ? '0 : missed_q) | only(answers_q && !hit_i, answering_q);
    at_join_o <= at_join_o & ~join_taken_i | only(reads && joins, reading_q);
    starts_q <= starts_q & ~only(hit_i, answering_q) | started;
    falls_q <= falls_q & ~only(hit_i, answering_q) | only(hit_i && branches, answering_q);
    jumps_q <= jumps_q & ~only(hit_i, answering_q) | only(path_valid_i && path_jumps_i, path_slot_i) |
               only(steer_valid_i && steer_jumps_i, steer_slot_i);
    if (!rst_ni) {push_valid_o, answers_q, reads_q, reading_q, streaming_q, missed_q, at_join_o, falls_q, jumps_q} <= '0;
  end

  heddle_sm_decoder #(
    .SpBeats(SpBeats), .SfuBeats(SfuBeats), .Fp64Beats(Fp64Beats), .TensorBeats(TensorBeats), .SpCycles(SpCycles), .HalfCycles(HalfCycles),
    .IndexCycles(IndexCycles), .SfuCycles(SfuCycles), .Fp64Cycles(Fp64Cycles), .TensorCycles(TensorCycles)
  ) u_decoder (
    .word_i(word_q), .pc_i(decoding_pc_q), .lanes_i(decoding_lanes_q), .after_i(after_q), .decoded_o(push_decoded_o), .offer_o(push_offer_o)
  );
endmodule
