// One lane's end of the crossbar: the register in which its result builds up, and what its port stores. Synthesis maps
// it once for all lanes.
(* keep_hierarchy *)
module heddle_shared_lane #(
  parameter int unsigned PortWords    = 1,
  parameter int unsigned OperandWords = 2,
  parameter int unsigned Crossbars    = 1
) (
  input  logic                       clk_i,
  // In the cycle in which a pass opens its rows.
  input  logic                       open_i,
  input  logic [3:0]                 op_i,
  input  logic [2:0]                 size_i,
  input  logic                       signed_i,
  input  logic [3:0]                 shares_i,    // Those of this lane's access that the pass moves.
  input  logic [3:0]                 offset_i,    // The low bits of its port's address.
  input  logic [OperandWords*32-1:0] operands_i,
  // Later.
  input  logic [127:0]               loaded_i,    // From the ports of its shares, in their order.
  output logic [PortWords*32-1:0]    stored_o,
  output logic [127:0]               result_o
);
  localparam int unsigned PortBits = 32 * PortWords;

  logic [3:0] shares_q, offset_q, op_q, store_op;
  logic [2:0] size_q, store_size;
  logic signed_q, store_signed;
  logic [OperandWords*32-1:0] operands_q, operands;

  always_ff @(posedge clk_i) begin
    shares_q <= open_i ? shares_i : '0;
    if (open_i) {op_q, size_q, signed_q, offset_q, operands_q} <= {op_i, size_i, signed_i, offset_i, operands_i};
  end

  // ---- Loading. What is narrower than the port moves down to its start: by words now, and by bytes on the way out.

  logic [PortBits-1:0] aligned;
  logic [127:0] found_q;
  logic [1:0] found_offset_q;
  logic [2:0] found_size_q;
  logic found_signed_q;

  assign aligned = loaded_i[PortBits-1:0] >> {offset_q[3:2] & 2'(PortWords - 1), 5'b0};

  for (genvar word = 0; word < 4; word++) begin : gen_found
    always_ff @(posedge clk_i) begin
      if (shares_q[word/PortWords]) found_q[32*word+:32] <= word < PortWords ? aligned[32*(word%PortWords)+:32] : loaded_i[32*word+:32];
    end
  end

  always_ff @(posedge clk_i) begin
    if (shares_q[0]) {found_offset_q, found_size_q, found_signed_q} <= {offset_q[1:0], size_q, signed_q};
  end

  always_comb begin
    result_o = found_q;
    if (found_offset_q[1]) result_o[15:0] = found_q[31:16];
    if (found_offset_q[0]) result_o[7:0] = result_o[15:8];
    if (found_size_q == 3'd0) result_o[31:8] = {24{found_signed_q && result_o[7]}};
    if (found_size_q == 3'd1) result_o[31:16] = {16{found_signed_q && result_o[15]}};
  end

  // ---- Storing. What is narrower than the port is repeated across it.

  if (Crossbars == 1) begin : gen_same_cycle
    assign {store_op, store_size, store_signed, operands} = {op_q, size_q, signed_q, operands_q};
  end else begin : gen_next_cycle
    always_ff @(posedge clk_i) {store_op, store_size, store_signed, operands} <= {op_q, size_q, signed_q, operands_q};
  end

  logic [31:0] combined, first;

  heddle_shared_atomic u_atomic (
    .op_i(store_op), .signed_i(store_signed), .found_i(found_q[31:0]), .operand_i(operands[31:0]),
    .expected_i(operands[63:32]), .stored_o(combined)
  );

  assign first = store_size == 3'd0 ? {4{operands[7:0]}} : store_size == 3'd1 ? {2{operands[15:0]}} : combined;

  for (genvar word = 0; word < PortWords; word++) begin : gen_stored
    logic [1:0] source;
    assign source = 2'(word) & heddle_shared_pkg::word_span(store_size);
    assign stored_o[32*word+:32] = source == '0 ? first : source == 2'(word) ? operands[32*word+:32] : operands[63:32];
  end

  logic unused_shares;
  assign unused_shares = ^shares_q;
endmodule
