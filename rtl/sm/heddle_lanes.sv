// One scheduler's SP pipe, and beside it as many lanes for conversions, bit fields, votes and the like. Both have one
// latency and take turns, so their beats never meet.
(* keep_hierarchy *)
module heddle_lanes #(
  parameter int unsigned Lanes = 8
) (
  input  logic                        clk_i,
  input  logic                        rst_ni,
  input  logic                        to_sp_i,
  input  logic                        to_utility_i,
  input  heddle_sm_pkg::operation_t   operation_i,
  input  heddle_decoder_pkg::fields_t fields_i,
  input  logic [6*1024-1:0]           rows_i,

  output logic [31:0]                 beat_o,  // The lanes that it has results for, active or not.
  output heddle_sm_pkg::write_t       write_o,
  output logic [2047:0]               data_o
);
  localparam int unsigned Beats = 32 / Lanes;
  localparam int unsigned Latency = Beats + 1 + heddle_sp_pkg::Stages;

  heddle_sp_pkg::command_t command;
  logic [127:0] truths;
  logic [Lanes*32-1:0] low, high, other_low, other_high, low_q, high_q;
  logic [2*Lanes-1:0] flags;
  logic [Lanes-1:0] lanes, other_lanes, other_flags;
  logic [15:0] unused_tag;
  logic beat, other_beat, unused_last, unused_ready, unused_full, unused_empty, unused_inputs;

  assign {command, truths} = {operation_i.command, operation_i.predicates};
  assign unused_inputs = ^{operation_i, truths};

  logic sp_clock, sp_idle, utility_clock, utility_idle;

  heddle_clock_gate u_sp_gate (.clk_i, .enable_i(to_sp_i || !sp_idle || !rst_ni), .clk_o(sp_clock));
  heddle_clock_gate u_utility_gate (.clk_i, .enable_i(to_utility_i || !utility_idle || !rst_ni), .clk_o(utility_clock));

  heddle_sp_pipeline #(.Lanes(Lanes), .Latency(Latency)) u_sp (
    .clk_i(sp_clock), .rst_ni, .issue_valid_i(to_sp_i), .issue_ready_o(unused_ready), .tag_i(16'b0), .lanes_i(operation_i.lanes),
    .op_i(command.op), .mode_i(command.mode), .width_i(command.width), .signed_i(command.is_signed), .flush_i(command.flush),
    .complement_i(command.complement), .negate_i(command.negate), .absolute_i(command.absolute), .predicates_i(truths[95:0]),
    .a_i(rows_i[0+:1024]), .a_high_i(rows_i[1024+:1024]), .b_i(rows_i[2048+:1024]), .b_high_i(rows_i[3072+:1024]),
    .c_i(rows_i[4096+:1024]), .c_high_i(rows_i[5120+:1024]),
    .result_valid_o(beat), .result_last_o(unused_last), .result_tag_o(unused_tag), .result_lanes_o(lanes),
    .result_o(low), .result_high_o(high), .result_flags_o(flags), .idle_o(sp_idle)
  );

  heddle_utility_pipeline #(.Lanes(Lanes), .Latency(Latency)) u_utility (
    .clk_i(utility_clock), .rst_ni, .issue_valid_i(to_utility_i), .lanes_i(operation_i.lanes), .fields_i, .rows_i, .truths_i(truths[95:64]),
    .votes_i(truths[31:0]), .result_valid_o(other_beat), .result_lanes_o(other_lanes), .result_o(other_low), .result_high_o(other_high),
    .result_flags_o(other_flags), .idle_o(utility_idle)
  );

  logic [heddle_sm_pkg::DestinationBits-1:0] destination;
  logic [4:0] first_lane_q;

  heddle_fifo #(.Width(heddle_sm_pkg::DestinationBits), .Depth(Latency / Beats + 2)) u_destinations (
    .clk_i, .rst_ni, .push_i(to_sp_i || to_utility_i), .data_i(operation_i.destination), .full_o(unused_full),
    .pop_i((beat || other_beat) && first_lane_q == 5'(32 - Lanes)), .data_o(destination), .empty_o(unused_empty)
  );

  assign data_o = {{Beats{high_q}}, {Beats{low_q}}};

  always_ff @(posedge clk_i) begin
    beat_o <= beat || other_beat ? 32'({Lanes{1'b1}}) << first_lane_q : '0;
    if (beat || other_beat) begin
      first_lane_q <= first_lane_q + 5'(Lanes);
      low_q <= beat ? low : other_low;
      high_q <= beat ? high : other_high;
      write_o <= {destination, {Beats{flags[Lanes+:Lanes]}}, {Beats{beat ? flags[0+:Lanes] : other_flags}}, {Beats{beat ? lanes : other_lanes}}};
    end
    if (!rst_ni) {beat_o, first_lane_q} <= '0;
  end
endmodule
