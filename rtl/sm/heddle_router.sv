// Tells the units which of them an instruction goes to as it leaves its collector, and gives each its fields. Combinational.
module heddle_router (
  input  logic                        valid_i,
  input  heddle_sm_pkg::operation_t   operation_i,
  input  heddle_decoder_pkg::fields_t fields_i,
  output logic                        to_sp_o,
  output logic                        to_utility_o,
  output logic                        to_sfu_o,
  output logic                        to_queue_o,
  output logic                        to_restart_o,
  output logic                        to_coprocessor_o,
  output heddle_sm_pkg::timing_t      timing_o,
  output logic [9:0]                  sfu_command_o,  // {opcode, modifiers}
  output logic [31:0]                 offset_o,
  output logic [127:0]                word_o,
  output logic [19:0]                 pc_o,
  output heddle_sm_pkg::destination_t destination_o,
  output logic [31:0]                 lanes_o,
  output logic [127:0]                predicates_o
);
  logic unused_inputs;

  assign to_sp_o = valid_i && operation_i.target == heddle_sm_pkg::ToSp;
  assign to_utility_o = valid_i && operation_i.target == heddle_sm_pkg::ToUtility;
  assign to_sfu_o = valid_i && operation_i.target == heddle_sm_pkg::ToSfu;
  assign to_coprocessor_o = valid_i && operation_i.target == heddle_sm_pkg::ToCoprocessor;
  assign to_queue_o = valid_i && operation_i.queues;
  assign to_restart_o = valid_i && operation_i.target != heddle_sm_pkg::ToNowhere && heddle_sm_pkg::restart_reads(fields_i.opcode) && lanes_o != '0;
  assign timing_o = {destination_o.warp, destination_o.entries, valid_i && !operation_i.queues, to_coprocessor_o, operation_i.wait_cycles};
  assign {sfu_command_o, offset_o} = {fields_i.opcode, fields_i.ftz, fields_i.negate_a, fields_i.absolute_a, fields_i.offset};
  assign {word_o, pc_o} = {operation_i.word, operation_i.pc};
  assign {lanes_o, predicates_o, unused_inputs} = {operation_i.lanes, operation_i.predicates, ^{operation_i, fields_i}};

  // A texture's entry of the scoreboard is freed by its load.
  always_comb begin
    destination_o = operation_i.destination;
    if (fields_i.opcode == heddle_decoder_pkg::OpTex) destination_o.entries = '0;
  end
endmodule
