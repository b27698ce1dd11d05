// Takes one instruction a cycle, from the schedulers in their order of issue, to a unit that they share and that is ready for it.
(* keep_hierarchy *)
module heddle_dispatch #(
  parameter  int unsigned Schedulers    = 2,
  localparam int unsigned SchedulerBits = heddle_pkg::index_bits(Schedulers),
  localparam int unsigned OperationBits = heddle_sm_pkg::OperationBits,
  localparam int unsigned RowBits       = heddle_sm_pkg::OperandRows * 1024
) (
  input  logic [SchedulerBits-1:0]            first_i,
  input  logic [Schedulers-1:0]               valid_i,
  input  logic [Schedulers*OperationBits-1:0] operations_i,
  input  logic [Schedulers*RowBits-1:0]       rows_i,
  output logic [Schedulers-1:0]               taken_o,
  input  logic [7:0]                          ready_i,    // By target, like to_unit_o.
  input  logic                                drained_i,  // Every store has left the SM. A service reads what they wrote.
  output logic [7:0]                          to_unit_o,
  output heddle_sm_pkg::operation_t           operation_o,
  output heddle_decoder_pkg::fields_t         fields_o,
  output logic                                legal_o,
  output logic [RowBits-1:0]                  rows_o
);
  logic [Schedulers-1:0] could_go;
  logic [SchedulerBits-1:0] unused_chosen;

  for (genvar s = 0; s < Schedulers; s++) begin : gen_scheduler
    logic [2:0] target;
    logic [6:0] opcode;

    assign {target, opcode} = {operations_i[OperationBits*(s+1)-1-:3], operations_i[OperationBits*s+:7]};  // Its two ends.
    assign could_go[s] = valid_i[s] && ready_i[target] && (drained_i || opcode != heddle_decoder_pkg::OpService);
  end

  heddle_round_robin #(.Count(Schedulers)) u_turns (.requests_i(could_go), .last_i(first_i - 1'b1), .grant_o(taken_o), .index_o(unused_chosen));
  heddle_decoder u_fields (.word_i(operation_o.word), .fields_o, .legal_o);

  always_comb begin
    operation_o = operations_i[0+:OperationBits];
    rows_o = rows_i[0+:RowBits];
    for (int s = 1; s < Schedulers; s++) begin
      if (taken_o[s]) begin
        operation_o = operations_i[OperationBits*s+:OperationBits];
        rows_o = rows_i[RowBits*s+:RowBits];
      end
    end
  end

  assign to_unit_o = could_go != '0 ? 8'd1 << operation_o.target : '0;
endmodule
