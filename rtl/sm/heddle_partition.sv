// What each scheduler has to itself: registers, special registers and operand collectors. Every instruction shows on
// `operation_o` for one cycle, and its unit must take it then.
(* keep_hierarchy *)
module heddle_partition #(
  parameter  int unsigned Warps      = 24,
  parameter  int unsigned Schedulers = 1,
  parameter  int unsigned Blocks     = 8,
  parameter  int unsigned BlockWarps = 16,
  parameter  int unsigned Rows       = 256,
  parameter  int unsigned Banks      = 4,
  parameter  int unsigned Collectors = 3,
  parameter  int unsigned IssueWidth = 1,
  parameter  int unsigned SpLanes    = 8,
  parameter  int unsigned PipeBits   = 2,
  localparam int unsigned Slots      = Warps / Schedulers,
  localparam int unsigned SlotBits   = heddle_pkg::index_bits(Slots),
  localparam int unsigned DelayBits  = heddle_sm_pkg::DelayBits
) (
  input  logic                                       clk_i,
  input  logic                                       rst_ni,

  // As on heddle_special_registers.
  input  logic                                       launch_i,
  input  logic [21:0]                                shape_i,
  output logic [5:0]                                 index_rows_o,
  input  logic [15:0]                                sm_i,
  input  logic [63:0]                                cycle_i,
  input  logic                                       block_valid_i,
  input  logic [4:0]                                 block_slot_i,
  input  logic [95:0]                                block_position_i,
  input  logic [Warps*5-1:0]                         warp_blocks_i,
  input  logic [Warps*5-1:0]                         warp_indices_i,

  input  logic [8:0]                                 registers_i,  // Of each thread.
  input  logic                                       path_valid_i,
  input  logic [SlotBits-1:0]                        path_slot_i,

  // As on heddle_operand_stage.
  input  logic [1:0]                                 issues_i,
  output logic                                       full_o,
  input  logic                                       issued_valid_i,
  input  logic [5:0]                                 issued_warp_i,
  input  heddle_sm_pkg::decoded_t                    issued_i,
  input  logic [31:0]                                issued_lanes_i,
  input  logic [15:0]                                issued_entries_i,
  input  logic [PipeBits-1:0]                        issued_pipe_i,
  output logic [31:0]                                guarded_o,
  output logic                                       takes_pipe_o,
  output logic [PipeBits-1:0]                        pipe_o,
  output logic [11:0]                                interval_o,
  output logic [DelayBits-1:0]                       delay_o,
  input  logic [DelayBits-1:0]                       pipe_delay_i,
  output logic                                       valid_o,
  output heddle_sm_pkg::operation_t                  operation_o,
  output heddle_decoder_pkg::fields_t                fields_o,
  output logic [heddle_sm_pkg::OperandRows*1024-1:0] rows_o,
  output logic [5:0]                                 reads_o,  // Of registers, in this cycle.
  output logic [DelayBits-1:0]                       conflicts_o,

  // As on heddle_register_file.
  input  logic [31:0]                                sp_beat_i,
  input  heddle_sm_pkg::write_t                      sp_i,
  input  logic [2047:0]                              sp_data_i,
  input  heddle_sm_pkg::write_t                      bus_i,
  input  logic [4095:0]                              bus_data_i,
  output logic [31:0]                                bus_lanes_o
);
  localparam int unsigned SlotShift = $clog2(Schedulers);
  localparam int unsigned Arrays = Banks < 4 ? 4 : Banks;
  localparam int unsigned RowBits = heddle_pkg::index_bits((Rows + Arrays - 1) / Arrays);

  logic [11:0] bases_q[Slots];  // Where each warp's registers start.
  logic [SlotBits-1:0] issued_slot;
  logic [Arrays-1:0] read;
  logic [Arrays*RowBits-1:0] read_rows;
  logic [Arrays*1024-1:0] banks;
  logic [32*heddle_sm_pkg::Predicates-1:0] predicates;
  logic [1023:0] lane_values;
  logic [63:0] uniform;
  logic [5:0] second_warp, next_warp;
  logic [4:0] second_name, name;
  logic by_lane, unused_legal;

  always_ff @(posedge clk_i) if (path_valid_i) bases_q[path_slot_i] <= 12'(path_slot_i) * 12'(registers_i);
  assign reads_o = 6'($countones(read));
  assign issued_slot = SlotBits'(issued_warp_i >> SlotShift);

  heddle_operand_stage #(
    .Collectors(Collectors), .IssueWidth(IssueWidth), .Banks(Banks), .Arrays(Arrays), .RowBits(RowBits), .Beats(32 / SpLanes), .PipeBits(PipeBits)
  ) u_operands (
    .clk_i, .rst_ni, .issues_i, .full_o, .valid_i(issued_valid_i), .decoded_i(issued_i), .warp_i(issued_warp_i), .lanes_i(issued_lanes_i),
    .entries_i(issued_entries_i), .pipe_i(issued_pipe_i), .base_i(bases_q[issued_slot]), .predicates_i(predicates), .guarded_o,
    .second_warp_o(second_warp), .second_name_o(second_name), .uniform_i(uniform), .by_lane_o(by_lane), .name_o(name),
    .next_warp_o(next_warp), .lane_values_i(lane_values), .takes_pipe_o, .pipe_o, .interval_o, .delay_o, .pipe_delay_i,
    .read_o(read), .read_rows_o(read_rows), .banks_i(banks), .conflicts_o, .valid_o, .operation_o, .rows_o
  );

  heddle_decoder u_fields (.word_i(operation_o.word), .fields_o, .legal_o(unused_legal));

  heddle_special_registers #(.Warps(Warps), .Blocks(Blocks), .BlockWarps(BlockWarps)) u_special (
    .clk_i, .rst_ni, .launch_i, .shape_i, .index_rows_o, .sm_i, .cycle_i, .block_valid_i, .block_slot_i, .block_position_i, .warp_blocks_i,
    .warp_indices_i, .issued_warp_i, .uniform_warp_i(second_warp), .uniform_name_i(second_name), .uniform_o(uniform),
    .next_warp_i(next_warp), .by_lane_i(by_lane), .name_i(name), .lane_values_o(lane_values)
  );

  heddle_register_file #(.Rows(Rows), .Arrays(Arrays), .Slots(Slots), .SlotShift(SlotShift), .SpLanes(SpLanes)) u_registers (
    .clk_i, .read_i(read), .read_rows_i(read_rows), .banks_o(banks), .predicates_i(issued_valid_i), .predicate_slot_i(issued_slot),
    .predicates_o(predicates), .sp_beat_i, .sp_i, .sp_data_i, .bus_i, .bus_data_i, .bus_lanes_o
  );
endmodule
