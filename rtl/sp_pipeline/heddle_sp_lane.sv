// One lane of an SP pipe, with its own copy of the command, so that no register drives more than a lane. Synthesis maps
// it once for all lanes.
(* keep_hierarchy *)
module heddle_sp_lane #(
  parameter  int unsigned Beats      = 4,
  parameter  int unsigned Registers  = 7,
  localparam int unsigned ThreadBits = heddle_sp_pkg::ThreadBits
) (
  input  logic                        clk_i,
  input  logic                        rst_ni,
  input  logic                        issue_valid_i,
  input  heddle_sp_pkg::command_t     command_i,
  input  logic [Beats-1:0]            active_i,
  input  logic [Beats*ThreadBits-1:0] threads_i,
  output logic [63:0]                 result_o,
  output logic [1:0]                  flags_o
);
  localparam logic [31:0] Cuts = heddle_pkg::cuts(heddle_sp_pkg::Stages, Registers);
  localparam int unsigned PreparedBits = heddle_sp_pkg::CommandBits + heddle_sp_pkg::FinishBits + ThreadBits + 28;

  heddle_sp_pkg::command_t issued_q, command;
  logic [2:0] raw_predicates, predicates;
  logic [63:0] raw_a, raw_b, raw_c;
  logic active;

  always_ff @(posedge clk_i) begin
    if (issue_valid_i) issued_q <= command_i;
  end

  heddle_operand_queue #(.Width(ThreadBits), .Beats(Beats)) u_operands (
    .clk_i, .rst_ni, .load_i(issue_valid_i), .active_i, .operands_i(threads_i),
    .active_o(active), .operands_o({raw_predicates, raw_c, raw_b, raw_a})
  );

  heddle_sp_pkg::finish_t finish_d, finish_q, terms_finish;
  logic [63:0] a_d, b_d, c_d, a_q, b_q, c_q;
  logic [6:0] count_d, count_q;
  logic [9:0] product_top_d, addend_top_d, product_top_q, addend_top_q;
  logic subtracts_d, subtracts_q, prepared;

  heddle_sp_prepare u_prepare (
    .command_i(issued_q), .a_i(raw_a), .b_i(raw_b), .c_i(raw_c), .a_o(a_d), .b_o(b_d), .c_o(c_d), .count_o(count_d),
    .product_top_o(product_top_d), .addend_top_o(addend_top_d), .subtracts_o(subtracts_d), .finish_o(finish_d)
  );

  heddle_stage_register #(.Width(PreparedBits), .Present(Cuts[0])) u_prepared (
    .clk_i, .valid_i(active), .valid_o(prepared),
    .data_i({issued_q, finish_d, raw_predicates, a_d, b_d, c_d, count_d, product_top_d, addend_top_d, subtracts_d}),
    .data_o({command, finish_q, predicates, a_q, b_q, c_q, count_q, product_top_q, addend_top_q, subtracts_q})
  );

  logic [63:0] first;
  logic [heddle_sp_pkg::Window:0] second;
  logic [31:0] third;
  logic [2:0] ones;
  logic has_terms;

  heddle_sp_terms #(.Cuts(Cuts[2:1])) u_terms (
    .clk_i, .valid_i(prepared), .command_i(command), .finish_i(finish_q), .predicates_i(predicates),
    .a_i(a_q), .b_i(b_q), .c_i(c_q), .count_i(count_q),
    .product_top_i(product_top_q), .addend_top_i(addend_top_q), .subtracts_i(subtracts_q),
    .valid_o(has_terms), .finish_o(terms_finish), .first_o(first), .second_o(second), .third_o(third), .ones_o(ones)
  );

  heddle_sp_sum #(.Cuts(Cuts[6:3])) u_sum (
    .clk_i, .valid_i(has_terms), .finish_i(terms_finish),
    .first_i(first), .second_i(second), .third_i(third), .ones_i(ones), .result_o, .flags_o
  );
endmodule
