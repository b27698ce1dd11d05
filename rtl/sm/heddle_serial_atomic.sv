// The shared atomics that the banks lack, on FP32 and 64-bit integers. Each lane in turn loads its word, has one SP lane
// work out the new one, and exchanges them. Its inputs stay as they are until done_o.
module heddle_serial_atomic (
  input  logic          clk_i,
  input  logic          rst_ni,
  input  logic          valid_i,
  output logic          done_o,
  input  logic [3:0]    op_i,
  input  logic          is_float_i,
  input  logic          is_signed_i,
  input  logic [31:0]   lanes_i,
  input  logic [4095:0] data_i,        // A compare-and-swap expects words 2 and 3.

  output logic          request_o,
  input  logic          taken_i,
  output logic          exchanges_o,   // Otherwise it loads.
  output logic          is_last_o,
  output logic [31:0]   lane_o,
  output logic [63:0]   stored_o,
  input  logic          loaded_i,
  input  logic [2047:0] response_i
);
  localparam logic [3:0] Idle = 0, Choose = 1, Load = 2, Await = 3, Compute = 4, Computed = Compute + 4'(heddle_sp_pkg::Stages) + 4'd1,
                         Exchange = Computed + 4'd1;

  logic [63:0] found_q, operand_q, expected_q, result;
  logic [31:0] left_q;
  logic [15:0] mode;
  logic [4:0] lane, op;
  logic [3:0] state_q;
  logic [1:0] unused_flags;
  logic clock;

  heddle_clock_gate u_gate (.clk_i, .enable_i(valid_i || !rst_ni), .clk_o(clock));

  assign lane = heddle_sm_pkg::lane_number(lane_o);
  assign request_o = state_q == Load || state_q == Exchange;
  assign exchanges_o = state_q == Exchange;
  assign is_last_o = exchanges_o && left_q == '0;
  assign done_o = is_last_o && taken_i;

  always_comb begin
    case (op_i)
      heddle_shared_pkg::OpMinimum, heddle_shared_pkg::OpMaximum: {op, mode} = {heddle_sp_pkg::OpExtreme, 16'h0};
      heddle_shared_pkg::OpAnd: {op, mode} = {heddle_sp_pkg::OpLogic, 16'hc0};
      heddle_shared_pkg::OpOr: {op, mode} = {heddle_sp_pkg::OpLogic, 16'hfc};
      heddle_shared_pkg::OpXor: {op, mode} = {heddle_sp_pkg::OpLogic, 16'h3c};
      default: {op, mode} = {is_float_i ? heddle_sp_pkg::OpFloatAdd : heddle_sp_pkg::OpAdd, 16'h0};
    endcase
  end

  heddle_sp_lane #(.Beats(1), .Registers(heddle_sp_pkg::Stages)) u_lane (
    .clk_i(clock), .rst_ni, .issue_valid_i(state_q == Compute), .active_i(1'b1),
    .command_i({op, mode, is_float_i ? heddle_sp_pkg::Bits32 : heddle_sp_pkg::Bits64, is_signed_i, 8'b0}),
    .threads_i({2'b0, op_i == heddle_shared_pkg::OpMinimum, 64'b0, operand_q, found_q}), .result_o(result), .flags_o(unused_flags)
  );

  always_ff @(posedge clock) begin
    case (state_q)
      Idle: if (valid_i) {left_q, state_q} <= {lanes_i, Choose};
      Choose: {lane_o, left_q, state_q} <= {heddle_sm_pkg::lowest_lane(left_q), left_q & ~heddle_sm_pkg::lowest_lane(left_q), Load};
      Load: if (taken_i) state_q <= Await;
      Await: begin
        found_q <= {response_i[1024+32*lane+:32], response_i[32*lane+:32]};
        operand_q <= {data_i[1024+32*lane+:32], data_i[32*lane+:32]};
        expected_q <= {data_i[3072+32*lane+:32], data_i[2048+32*lane+:32]};
        if (loaded_i) state_q <= Compute;
      end
      Computed: {stored_o, state_q} <= {op_i != heddle_shared_pkg::OpCompareSwap ? result : found_q == expected_q ? operand_q : found_q, Exchange};
      Exchange: if (taken_i) state_q <= is_last_o ? Idle : Choose;
      default: state_q <= state_q + 4'd1;
    endcase
    if (!rst_ni) state_q <= Idle;
  end
endmodule
