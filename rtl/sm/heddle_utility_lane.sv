// One lane of the utility pipe: five data paths side by side, of which an instruction uses one. It takes six cycles.
// Nothing in it calls a function: Verilator would then compile each lane's code anew.
(* keep_hierarchy *)
module heddle_utility_lane (
  input  logic                    clk_i,
  input  logic                    valid_i,
  input  heddle_sm_pkg::utility_t command_i,
  input  logic [63:0]             a_i,
  input  logic [63:0]             b_i,
  input  logic [63:0]             c_i,      // Its high word is e, where the instruction has that.
  input  logic                    truth_i,
  input  logic [31:0]             voters_i,
  input  logic [31:0]             votes_i,
  input  logic                    has_members_i,  // In b.
  output logic [63:0]             result_o,
  output logic                    flag_o
);
  logic [63:0] converted, field, sum, tested, early_q, later_q;
  logic [4:0] converts_q;
  logic [2:0] sums_q;
  logic [31:0] group, verdict_q;
  logic [1:0] tests_q, votes_q;
  logic converts, sums, tests, votes;

  always_comb begin
    {converts, sums, tests, votes} = '0;
    case (command_i.opcode)
      heddle_decoder_pkg::OpCvt: converts = 1'b1;
      heddle_decoder_pkg::OpAdd, heddle_decoder_pkg::OpSub, heddle_decoder_pkg::OpMad, heddle_decoder_pkg::OpSad,
      heddle_decoder_pkg::OpMul24, heddle_decoder_pkg::OpMad24, heddle_decoder_pkg::OpDp4a, heddle_decoder_pkg::OpDp2a: sums = 1'b1;
      heddle_decoder_pkg::OpSet, heddle_decoder_pkg::OpSlct, heddle_decoder_pkg::OpCopysign, heddle_decoder_pkg::OpTestp,
      heddle_decoder_pkg::OpDivCheck, heddle_decoder_pkg::OpMin, heddle_decoder_pkg::OpMax: tests = 1'b1;
      heddle_decoder_pkg::OpVote, heddle_decoder_pkg::OpActivemask: votes = 1'b1;
      default: ;
    endcase
  end

  heddle_converter u_converter (.clk_i, .valid_i(valid_i && converts), .command_i, .a_i, .result_o(converted));
  heddle_narrow_sums u_sums (.clk_i, .valid_i(valid_i && sums), .command_i, .a_i, .b_i, .c_i, .result_o(sum));
  heddle_value_tests u_tests (.clk_i, .valid_i(valid_i && tests), .command_i, .a_i, .b_i, .c_i(c_i[31:0]), .truth_i, .result_o(tested));
  heddle_bit_fields u_fields (.clk_i, .valid_i(valid_i && !converts && !sums && !tests), .command_i, .a_i, .b_i, .c_i, .result_o(field));

  assign group = has_members_i ? b_i[31:0] & voters_i : voters_i;

  always_ff @(posedge clk_i) begin
    if (valid_i && votes) begin
      case (8'(command_i.mode))
        heddle_decoder_pkg::VoteAll: verdict_q <= 32'((group & ~votes_i) == '0);
        heddle_decoder_pkg::VoteAny: verdict_q <= 32'((group & votes_i) != '0);
        heddle_decoder_pkg::VoteUni: verdict_q <= 32'((group & ~votes_i) == '0 || (group & votes_i) == '0);
        default: verdict_q <= group & votes_i;
      endcase
      if (command_i.opcode == heddle_decoder_pkg::OpActivemask) verdict_q <= voters_i;
    end
  end

  // Votes take a cycle, tests and fields two, sums three and conversions five.
  logic [63:0] latest_q;
  logic [31:0] voted_q;

  always_ff @(posedge clk_i) begin
    {votes_q, voted_q} <= {votes_q[0], votes, verdict_q};
    {converts_q, sums_q, tests_q} <= {converts_q[3:0], converts, sums_q[1:0], sums, tests_q[0], tests};
    early_q <= votes_q[1] ? 64'(voted_q) : tests_q[1] ? tested : field;
    later_q <= sums_q[2] ? sum : early_q;
    latest_q <= later_q;
    result_o <= converts_q[4] ? converted : latest_q;
  end
  assign flag_o = result_o[0];
endmodule
