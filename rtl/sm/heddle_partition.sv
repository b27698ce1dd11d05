// What each scheduler has to itself: registers, operand collectors and an SP pipe, whose beats go straight into the banks.
// An instruction for any other unit waits on `operation_o` until it is taken.
(* keep_hierarchy *)
module heddle_partition #(
  parameter  int unsigned Slots      = 24,
  parameter  int unsigned SlotShift  = 0,    // A warp's slot is its number without this many low bits.
  parameter  int unsigned Rows       = 256,
  parameter  int unsigned Banks      = 4,
  parameter  int unsigned Collectors = 2,
  parameter  int unsigned IssueWidth = 1,
  parameter  int unsigned SpLanes    = 8,
  parameter  int unsigned SpLatency  = 15,
  localparam int unsigned SlotBits   = heddle_pkg::index_bits(Slots)
) (
  input  logic                                       clk_i,
  input  logic                                       rst_ni,
  input  logic [8:0]                                 registers_i,  // Of each thread.

  input  logic                                       path_valid_i,
  input  logic [SlotBits-1:0]                        path_slot_i,
  output logic                                       steer_valid_o,  // After a branch on which all lanes agree.
  output logic [SlotBits-1:0]                        steer_slot_o,
  output logic [19:0]                                steer_pc_o,
  output logic                                       steer_jumps_o,
  output logic [21:0]                                skipped_o,      // {warp, entries} of an access that no lane makes.

  input  logic [1:0]                                 issues_i,
  output logic                                       full_o,
  input  logic                                       issued_valid_i,
  input  logic [5:0]                                 issued_warp_i,
  input  heddle_sm_pkg::decoded_t                    issued_i,
  input  logic [15:0]                                issued_entries_i,
  output logic [31:0]                                issued_lanes_o,
  output logic [19:0]                                issued_pc_o,

  output logic                                       constant_valid_o,
  output logic [heddle_sm_pkg::ConstantBits-1:0]     constant_address_o,
  output logic [5:0]                                 constant_warp_o,
  input  logic                                       constant_grant_i,
  input  logic                                       constant_hit_i,
  input  logic [1023:0]                              constant_i,

  output logic                                       valid_o,
  output logic                                       ahead_o,       // The rows are an mma's c, and it will come again.
  output heddle_sm_pkg::operation_t                  operation_o,
  output logic [heddle_sm_pkg::OperandRows*1024-1:0] rows_o,
  input  logic                                       taken_i,
  output logic                                       dispatched_o,  // To the SP or any other.

  input  logic                                       write_valid_i,
  output logic                                       write_ready_o,
  input  heddle_sm_pkg::write_t                      write_i,
  input  logic [1023:0]                              write_data_i,

  output logic                                       sp_valid_o,
  output logic [21:0]                                sp_release_o,  // {warp, entries}, with none while it is not valid.
  output heddle_sm_pkg::write_t                      sp_low_o,
  output heddle_sm_pkg::write_t                      sp_high_o,
  output logic [2047:0]                              sp_data_o
);
  localparam int unsigned Beats = 32 / SpLanes;
  localparam int unsigned RowBits = heddle_pkg::index_bits((Rows + Banks - 1) / Banks);

  function automatic logic [SlotBits-1:0] slot_of(input logic [5:0] warp);
    slot_of = SlotBits'(warp >> SlotShift);
  endfunction

  logic [11:0] bases_q[Slots];  // Where each warp's registers start.
  logic [127:0] word;
  logic [19:0] next_pc, target;
  logic steers, has_lanes, skips, goes, unused_word;

  always_ff @(posedge clk_i) if (path_valid_i) bases_q[path_slot_i] <= 12'(path_slot_i) * 12'(registers_i);
  assign {issued_pc_o, issued_lanes_o, word} = {issued_i.pc, issued_i.lanes, issued_i.word};
  assign {next_pc, target, unused_word} = {issued_i.pc + 20'd1, word[115:96], ^word};
  assign skips = issued_valid_i && issued_i.target == heddle_sm_pkg::ToMemory && !has_lanes;

  always_ff @(posedge clk_i) begin
    skipped_o <= {issued_warp_i, rst_ni && skips ? issued_entries_i : 16'b0};
    steer_valid_o <= rst_ni && steers;
    if (issued_valid_i) begin
      {steer_slot_o, steer_pc_o} <= {slot_of(issued_warp_i), has_lanes ? target : next_pc};
      steer_jumps_o <= has_lanes && target != next_pc;
    end
  end

  logic [Banks-1:0] read;
  logic [Banks*RowBits-1:0] read_rows;
  logic [Banks*1024-1:0] banks;
  logic [32*heddle_sm_pkg::Predicates-1:0] predicates;
  logic collected, sp_ready, to_sp;

  heddle_operand_stage #(.Collectors(Collectors), .IssueWidth(IssueWidth), .Banks(Banks), .RowBits(RowBits)) u_operands (
    .clk_i, .rst_ni, .issues_i, .full_o, .valid_i(issued_valid_i), .decoded_i(issued_i), .warp_i(issued_warp_i),
    .entries_i(skips ? 16'b0 : issued_entries_i), .base_i(bases_q[slot_of(issued_warp_i)]), .predicates_i(predicates),
    .steers_o(steers), .has_lanes_o(has_lanes),
    .read_o(read), .read_rows_o(read_rows), .banks_i(banks),
    .constant_valid_o, .constant_address_o, .constant_warp_o, .constant_grant_i, .constant_hit_i, .constant_i,
    .valid_o(collected), .ahead_o, .operation_o, .rows_o, .taken_i(goes)
  );

  assign to_sp = collected && operation_o.target == heddle_sm_pkg::ToSp && sp_ready;
  assign valid_o = collected && operation_o.target > heddle_sm_pkg::ToSp;
  assign goes = to_sp || taken_i || (collected && operation_o.target == heddle_sm_pkg::ToNowhere);
  assign dispatched_o = goes && !ahead_o;

  heddle_register_file #(.Rows(Rows), .Banks(Banks), .Slots(Slots)) u_registers (
    .clk_i, .read_i(read), .read_rows_i(read_rows), .banks_o(banks),
    .predicate_slot_i(slot_of(issued_warp_i)), .predicates_o(predicates),
    .sp_valid_i(sp_valid_o), .sp_slot_i(slot_of(sp_low_o.warp)), .low_i(sp_low_o), .high_i(sp_high_o),
    .other_valid_i(write_valid_i), .other_ready_o(write_ready_o), .other_slot_i(slot_of(write_i.warp)), .other_i(write_i),
    .data_i({write_data_i, sp_data_o})
  );

  heddle_sp_pkg::command_t command;
  logic [127:0] truths;
  logic [SpLanes*32-1:0] low, high, low_q, high_q;
  logic [2*SpLanes-1:0] flags;
  logic [SpLanes-1:0] lanes;
  logic [15:0] unused_tag;
  logic beat, last, unused_idle, unused_full, unused_empty, unused_truths;

  assign {command, truths} = {operation_o.command, operation_o.predicates};
  assign unused_truths = ^truths[127:96];

  heddle_sp_pipeline #(.Lanes(SpLanes), .Latency(SpLatency)) u_sp (
    .clk_i, .rst_ni, .issue_valid_i(to_sp), .issue_ready_o(sp_ready), .tag_i(16'b0), .lanes_i(operation_o.lanes),
    .op_i(command.op), .mode_i(command.mode), .width_i(command.width), .signed_i(command.is_signed), .flush_i(command.flush),
    .complement_i(command.complement), .negate_i(command.negate), .absolute_i(command.absolute), .predicates_i(truths[95:0]),
    .a_i(rows_o[0+:1024]), .a_high_i(rows_o[1024+:1024]), .b_i(rows_o[2048+:1024]), .b_high_i(rows_o[3072+:1024]),
    .c_i(rows_o[4096+:1024]), .c_high_i(rows_o[5120+:1024]),
    .result_valid_o(beat), .result_last_o(last), .result_tag_o(unused_tag), .result_lanes_o(lanes),
    .result_o(low), .result_high_o(high), .result_flags_o(flags), .idle_o(unused_idle)
  );

  heddle_sm_pkg::destination_t destination;
  logic [4:0] first_lane_q;
  logic [31:0] beat_lanes;

  heddle_fifo #(.Width(heddle_sm_pkg::DestinationBits), .Depth(SpLatency / Beats + 2)) u_destinations (
    .clk_i, .rst_ni, .push_i(to_sp), .data_i(operation_o.destination), .full_o(unused_full),
    .pop_i(beat && last), .data_o(destination), .empty_o(unused_empty)
  );

  assign beat_lanes = 32'(lanes) << first_lane_q;
  assign sp_release_o = {sp_low_o.warp, sp_valid_o ? sp_low_o.entries : 16'b0};
  assign sp_data_o = {{Beats{high_q}}, {Beats{low_q}}};

  always_ff @(posedge clk_i) begin
    sp_valid_o <= beat;
    if (beat) begin
      first_lane_q <= first_lane_q + 5'(SpLanes);
      low_q <= low;
      high_q <= high;
      sp_low_o <= {destination.warp, last ? destination.entries : 16'b0, destination.words != '0, destination.address,
                   destination.first, {Beats{flags[0+:SpLanes]}}, beat_lanes};
      sp_high_o <= {destination.warp, 16'b0, destination.words > 3'd1, destination.address + 12'd1,
                    destination.second, {Beats{flags[SpLanes+:SpLanes]}}, beat_lanes};
    end
    if (!rst_ni) {sp_valid_o, first_lane_q} <= '0;
  end
endmodule
