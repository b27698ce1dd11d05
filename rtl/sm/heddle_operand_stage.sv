// One scheduler's operand collectors. Instructions take them in turn and leave in the same order, so none can overwrite
// a register that an earlier one has yet to read. Where two want one bank or the constant path, the lower goes first.
// An mma has more sources than a collector has rows, so its c leaves first and the collector then starts again.
module heddle_operand_stage #(
  parameter  int unsigned Collectors = 2,
  parameter  int unsigned IssueWidth = 1,
  parameter  int unsigned Banks      = 4,
  parameter  int unsigned RowBits    = 6,  // Of a row within its bank.
  localparam int unsigned Rows       = heddle_sm_pkg::OperandRows
) (
  input  logic                                    clk_i,
  input  logic                                    rst_ni,

  input  logic [1:0]                              issues_i,    // A cycle before the first of them comes.
  output logic                                    full_o,      // None may issue in the next cycle.
  input  logic                                    valid_i,
  input  heddle_sm_pkg::decoded_t                 decoded_i,
  input  logic [5:0]                              warp_i,
  input  logic [15:0]                             entries_i,
  input  logic [11:0]                             base_i,      // The address of the warp's register 0.
  input  logic [32*heddle_sm_pkg::Predicates-1:0] predicates_i,
  output logic                                    steers_o,    // It is a branch on which all lanes agree.
  output logic                                    has_lanes_o, // For which its guard holds.

  output logic [Banks-1:0]                        read_o,
  output logic [Banks*RowBits-1:0]                read_rows_o,
  input  logic [Banks*1024-1:0]                   banks_i,
  output logic                                    constant_valid_o,
  output logic [heddle_sm_pkg::ConstantBits-1:0]  constant_address_o,
  output logic [5:0]                              constant_warp_o,
  input  logic                                    constant_grant_i,
  input  logic                                    constant_hit_i,
  input  logic [1023:0]                           constant_i,

  output logic                                    valid_o,
  output logic                                    ahead_o,     // The rows are an mma's c.
  output heddle_sm_pkg::operation_t               operation_o,
  output logic [Rows*1024-1:0]                    rows_o,
  input  logic                                    taken_i
);
  localparam int unsigned FetchBits = heddle_sm_pkg::FetchBits;
  localparam int unsigned IndexBits = heddle_pkg::index_bits(Collectors);
  localparam int unsigned CountBits = heddle_pkg::value_bits(Collectors);

  function automatic logic [FetchBits-1:0] fetch_of(input logic [11:0] source, input logic [31:0] immediate, input logic [11:0] base);
    logic [1:0] word;
    logic [9:0] code;
    {word, code} = source;
    if (code[9]) fetch_of = {heddle_sm_pkg::FetchRegister, 20'b0, base + 12'(code[8:0]) + 12'(word)};
    else if (code[8]) fetch_of = word == '0 && code[7:0] != '0 ? {heddle_sm_pkg::FetchLiteral, 24'b0, code[7:0]} : '0;
    else if (code[7]) fetch_of = {heddle_sm_pkg::FetchConstant, 5'b0, heddle_sm_pkg::InParameters, 22'(code[6:0]) + 22'(word), 2'b0};
    else if (code[5]) fetch_of = {heddle_sm_pkg::FetchConstant, 5'b0, heddle_sm_pkg::InLaunch, 22'(code[4:0]) + 22'(word), 2'b0};
    else if (code[4:3] != '0) fetch_of = {heddle_sm_pkg::FetchConstant, 5'b0, heddle_sm_pkg::InSpecial, 15'b0, code[4:0] - 5'd8, word, 2'b0};
    else begin
      case (code)
        heddle_decoder_pkg::CodeAllOnes: fetch_of = {heddle_sm_pkg::FetchLiteral, 32'hffff_ffff};
        heddle_decoder_pkg::CodeImmediate: fetch_of = word == '0 ? {heddle_sm_pkg::FetchLiteral, immediate} : '0;
        heddle_decoder_pkg::CodeImmediateSigned: fetch_of = {heddle_sm_pkg::FetchLiteral, word == '0 ? immediate : {32{immediate[31]}}};
        heddle_decoder_pkg::CodeImmediateHigh: fetch_of = word != '0 ? {heddle_sm_pkg::FetchLiteral, immediate} : '0;
        heddle_decoder_pkg::CodeParameterAtImmediate, heddle_decoder_pkg::CodeConstantAtImmediate: begin
          fetch_of = {heddle_sm_pkg::FetchConstant, 5'b0, code[0] ? heddle_sm_pkg::InParameters : heddle_sm_pkg::InConstants,
                      7'b0, immediate[16:2] + 15'(word), 2'b0};
        end
        default: fetch_of = '0;
      endcase
    end
  endfunction

  logic [Rows*FetchBits-1:0] fetches;
  logic [4*FetchBits-1:0] addend_fetches;
  logic [159:0] truths;  // Of the guard, and then the four sources.
  logic [127:0] word;
  logic [83:0] sources;
  logic [47:0] addend;
  logic [31:0] guarded;
  logic [24:0] predicates;
  logic [1:0] steers;
  logic twice;

  assign {word, sources, addend, steers} = {decoded_i.word, decoded_i.sources, decoded_i.addend, decoded_i.steers};
  assign predicates = {decoded_i.predicates, decoded_i.guard};
  assign twice = addend != '0;

  always_comb begin
    fetches = 'x;
    addend_fetches = 'x;
    truths = 'x;
    if (valid_i) begin
      for (int row = 0; row < Rows; row++) fetches[FetchBits*row+:FetchBits] = fetch_of(sources[12*row+:12], word[127:96], base_i);
      for (int n = 0; n < 5; n++) truths[32*n+:32] = predicates_i[32*predicates[5*n+:4]+:32] ^ {32{predicates[5*n+4]}};
      if (twice) for (int row = 0; row < 4; row++) addend_fetches[FetchBits*row+:FetchBits] = fetch_of(addend[12*row+:12], '0, base_i);
    end
  end

  assign guarded = decoded_i.lanes & truths[31:0];
  assign has_lanes_o = guarded != '0;
  assign steers_o = valid_i && (has_lanes_o ? steers[1] && guarded == decoded_i.lanes : steers[0]);

  logic [IndexBits-1:0] head_q, tail_q;
  logic [CountBits-1:0] promised_q, promised;
  logic [Collectors-1:0] held_q, entered_q, young_q, ahead_q, steered_q, complete, asking, granted;
  (* ram_style = "registers" *) logic [heddle_sm_pkg::OperationBits-1:0] operations_q[Collectors];
  logic leaves, unused_decoded;

  heddle_lowest_set #(.Count(Collectors)) u_asking (.bits_i(asking), .lowest_o(granted));

  // Each adds to what those before it read and give.
  for (genvar c = 0; c < Collectors; c++) begin : gen_collector
    logic [Rows*FetchBits-1:0] later_q, loaded;
    logic [Rows*1024-1:0] own_rows, rows;
    logic [Banks*RowBits-1:0] own_addresses, addresses;
    logic [Banks-1:0] busy_before, wanted, busy;
    logic [heddle_sm_pkg::ConstantBits-1:0] constant_address;
    logic [heddle_sm_pkg::ConstantBits+5:0] own_constant, constant;
    logic [5:0] warp_q;
    logic enters, again;

    assign enters = valid_i && tail_q == c;
    assign again = taken_i && ahead_o && head_q == c;

    always_comb begin
      loaded = 'x;
      if (enters || held_q[c] && ahead_q[c]) loaded = held_q[c] ? later_q : twice ? (Rows * FetchBits)'(addend_fetches) : fetches;
    end

    always_ff @(posedge clk_i) begin
      if (enters) warp_q <= warp_i;
      if (enters && twice) later_q <= fetches;
    end

    heddle_operand_collector #(.Banks(Banks), .RowBits(RowBits)) u_collector (
      .clk_i, .rst_ni, .load_i(enters || again), .fetches_i(loaded), .busy_i(busy_before), .wanted_o(wanted), .addresses_o(own_addresses),
      .banks_i, .constant_valid_o(asking[c]), .constant_address_o(constant_address), .constant_grant_i(constant_grant_i && granted[c]),
      .constant_hit_i, .constant_i, .complete_o(complete[c]), .rows_o(own_rows)
    );

    assign busy = busy_before | wanted;
    assign own_constant = granted[c] ? {warp_q, constant_address} : '0;

    if (c == 0) begin : gen_first
      assign busy_before = '0;
      assign {addresses, constant} = {own_addresses, own_constant};
      assign rows = own_rows;
    end else begin : gen_later
      assign busy_before = gen_collector[c-1].busy;
      assign addresses = gen_collector[c-1].addresses | own_addresses;
      assign constant = gen_collector[c-1].constant | own_constant;
      assign rows = head_q == c ? own_rows : gen_collector[c-1].rows;
    end
  end

  assign {read_o, read_rows_o} = {gen_collector[Collectors-1].busy, gen_collector[Collectors-1].addresses};
  assign {constant_valid_o, constant_warp_o, constant_address_o} = {asking != '0, gen_collector[Collectors-1].constant};
  assign rows_o = gen_collector[Collectors-1].rows;
  assign unused_decoded = ^{word, decoded_i.entries, decoded_i.wait_cycles};
  assign valid_o = held_q[head_q] && complete[head_q] && !young_q[head_q];
  assign ahead_o = ahead_q[head_q];
  assign leaves = taken_i && !ahead_o;
  assign promised = promised_q - CountBits'(leaves);
  assign full_o = issues_i[1] ? 32'(promised) + 2 + IssueWidth > Collectors
                : issues_i[0] ? 32'(promised) + 1 + IssueWidth > Collectors : 32'(promised) + IssueWidth > Collectors;

  always_comb begin
    operation_o = operations_q[head_q];
    if (steered_q[head_q]) operation_o.target = heddle_sm_pkg::ToNowhere;
  end

  always_ff @(posedge clk_i) begin
    promised_q <= issues_i[1] ? promised + CountBits'(2) : issues_i[0] ? promised + 1'b1 : promised;
    held_q <= held_q & ~(Collectors'(leaves) << head_q) | Collectors'(valid_i) << tail_q;
    // One that reads no register takes as long as one that does, so that the units keep time. A branch is in a hurry.
    entered_q <= Collectors'(valid_i && decoded_i.target != heddle_sm_pkg::ToBranch) << tail_q;
    young_q <= Collectors'(valid_i && decoded_i.target != heddle_sm_pkg::ToBranch) << tail_q | entered_q;
    if (leaves) head_q <= head_q == IndexBits'(Collectors - 1) ? '0 : head_q + 1'b1;
    if (taken_i) ahead_q[head_q] <= 1'b0;
    if (valid_i) begin
      tail_q <= tail_q == IndexBits'(Collectors - 1) ? '0 : tail_q + 1'b1;
      ahead_q[tail_q] <= twice;
      steered_q[tail_q] <= steers_o;
      operations_q[tail_q] <= {
        decoded_i.target, decoded_i.pc, warp_i, entries_i, base_i + 12'(decoded_i.result), decoded_i.words, decoded_i.first,
        decoded_i.second, decoded_i.command, guarded, truths[159:32], word
      };
    end
    if (!rst_ni) {promised_q, held_q, head_q, tail_q} <= '0;
  end

`ifndef SYNTHESIS
  CollectorIsFree: assert property (@(posedge clk_i) disable iff (!rst_ni) valid_i |-> !held_q[tail_q])
    else $error("an instruction issued with no collector free");
  OnlyCompleteOnesLeave: assert property (@(posedge clk_i) disable iff (!rst_ni) taken_i |-> valid_o)
    else $error("an instruction left without its sources");
`endif
endmodule
