// From an instruction's word to its unit, its operands and what the scheduler needs to know. Combinational.
module heddle_sm_decoder #(
  parameter int unsigned SpBeats      = 4,
  parameter int unsigned SfuBeats     = 16,
  parameter int unsigned Fp64Beats    = 32,
  parameter int unsigned TensorBeats  = 32,  // Of 256 multiply-adds on halves.
  // From an instruction's issue to that of its result's user.
  parameter int unsigned SpCycles     = 20,
  parameter int unsigned HalfCycles   = 20,
  parameter int unsigned IndexCycles  = 20,
  parameter int unsigned SfuCycles    = 32,
  parameter int unsigned Fp64Cycles   = 48,
  parameter int unsigned TensorCycles = 16
) (
  input  logic [127:0]                     word_i,
  input  logic [heddle_sm_pkg::PcBits-1:0] pc_i,
  input  logic [31:0]                      lanes_i,
  input  logic [2:0]                       after_i,  // {it starts a stream, after a branch, after a jump}
  output heddle_sm_pkg::decoded_t          decoded_o,
  output heddle_sm_pkg::offer_t            offer_o
);
  localparam logic [3:0] ResourceSp = 0, ResourceSfu = 2, ResourceFp64 = 3, ResourceTensor = 4;
  localparam int unsigned LatencyBits = heddle_sm_pkg::LatencyBits;

  // A timer is set in the cycle after the issue, counts from the next, and frees its entry in the cycle before the use.
  function automatic logic [LatencyBits-1:0] wait_for(input int unsigned cycles);
    wait_for = LatencyBits'(cycles > 4 ? cycles - 3 : 1);
  endfunction

  function automatic logic is_predicate(input logic [9:0] code);
    is_predicate = code >> 6 == heddle_decoder_pkg::CodeFirstPredicate >> 6;
  endfunction

  function automatic logic [11:0] source(input logic [9:0] code, input logic [1:0] size, input logic [1:0] word);
    source = is_predicate(code) || word > size || code == '0 ? '0 : {word, code};
  endfunction

  // The scheduler counts 64 predicates and then the registers.
  function automatic logic [17:0] run_of(input logic [9:0] code, input logic [1:0] size);
    if (code[9]) run_of = {code[8:0] + {7'd16, size}, code[8:0] + 9'd64};
    else run_of = is_predicate(code) ? {2{3'b0, code[5:0]}} : '0;
  endfunction

  heddle_decoder_pkg::fields_t fields;
  logic [31:0] command;
  logic [71:0] sp_sources;
  logic [14:0] sp_predicates;
  logic legal, in_sp, in_special, unused_special;

  heddle_decoder u_fields (.word_i, .fields_o(fields), .legal_o(legal));
  heddle_sp_decoder u_sp (.fields_i(fields), .known_o(in_sp), .command_o(command), .sources_o(sp_sources), .predicates_o(sp_predicates));
  heddle_special_decoder u_special (.fields_i(fields), .known_o(in_special), .interpolates_o(unused_special));

  logic [9:0] d;
  logic [2:0] target;
  logic p_is_second;

  assign d = fields.d;
  // The SP gives a comparison's complement second, even where nothing takes its first result.
  assign p_is_second = is_predicate(d) || (in_sp && (fields.opcode == heddle_decoder_pkg::OpSetp || fields.opcode == heddle_decoder_pkg::OpSetpEx));

  always_comb begin
    case (fields.opcode)
      heddle_decoder_pkg::OpNop, heddle_decoder_pkg::OpBarWarpSync, heddle_decoder_pkg::OpNanosleep,
      heddle_decoder_pkg::OpPrefetch: target = heddle_sm_pkg::ToNowhere;
      heddle_decoder_pkg::OpLd, heddle_decoder_pkg::OpSt, heddle_decoder_pkg::OpAtom, heddle_decoder_pkg::OpFence,
      heddle_decoder_pkg::OpLdmatrix, heddle_decoder_pkg::OpShfl, heddle_decoder_pkg::OpVote,
      heddle_decoder_pkg::OpActivemask: target = heddle_sm_pkg::ToMemory;
      heddle_decoder_pkg::OpBar: target = heddle_sm_pkg::ToBarrier;
      default: target = in_sp ? heddle_sm_pkg::ToSp : in_special ? heddle_sm_pkg::ToSpecial : heddle_sm_pkg::ToCoprocessor;
    endcase
    if (heddle_sm_pkg::is_branch(fields.opcode) || !legal) target = heddle_sm_pkg::ToBranch;  // Which reports a bad word.
  end

  // A source of three or four words runs on into the rows of the next.
  logic [83:0] sources;
  logic [47:0] addend;
  logic [19:0] predicates;

  always_comb begin
    sources = {
      source(fields.e, {1'b0, fields.size_e}, 2'd1),
      source(fields.b, fields.size_b, 2'd3) | source(fields.c, fields.size_c, 2'd1) | source(fields.e, 2'd0, 2'd0),
      source(fields.b, fields.size_b, 2'd2) | source(fields.c, fields.size_c, 2'd0),
      source(fields.a, fields.size_a, 2'd3) | source(fields.b, fields.size_b, 2'd1),
      source(fields.a, fields.size_a, 2'd2) | source(fields.b, fields.size_b, 2'd0),
      source(fields.a, fields.size_a, 2'd1), source(fields.a, fields.size_a, 2'd0)
    };
    predicates = {fields.negate_e, 4'(fields.e), fields.negate_c, 4'(fields.c), fields.negate_b, 4'(fields.b), fields.negate_a, 4'(fields.a)};
    if (target == heddle_sm_pkg::ToSp) {sources[71:0], predicates[14:0]} = {sp_sources, sp_predicates};
    addend = '0;
    if (fields.opcode == heddle_decoder_pkg::OpMma) begin
      for (int word = 0; word < 4; word++) begin
        sources[12*word+:12] = source(fields.a, fields.size_a, word[1:0]);
        addend[12*word+:12] = source(fields.c, fields.size_c, word[1:0]);
      end
      sources[83:48] = {12'b0, source(fields.b, fields.size_b, 2'd1), source(fields.b, fields.size_b, 2'd0)};
    end
  end

  // An mma's work, as a power of two of 128 multiply-adds on halves.
  logic [3:0] work;

  always_comb begin
    work = fields.mode == 8'd0 ? 4'd1 : fields.mode == 8'd1 ? 4'd3 : 4'(fields.mode);
    case (fields.source_type)
      heddle_decoder_pkg::TypeF64: work = work + 4'd4;
      heddle_decoder_pkg::TypeTf32: work = work + 4'd1;
      heddle_decoder_pkg::TypeF16, heddle_decoder_pkg::TypeBf16: ;
      default: work = work - 4'd1;
    endcase
  end

  logic [3:0] resource;
  logic [11:0] hold;
  logic [LatencyBits-1:0] cycles;

  always_comb begin
    {resource, hold, cycles} = {ResourceSp, 12'(SpBeats), wait_for(SpCycles)};
    case (fields.unit)
      heddle_decoder_pkg::UnitMultiply: begin
        resource = heddle_scheduler_pkg::ResourceMultiplier;
        // The high half of a product of words takes a second pass.
        if ((fields.hi || fields.wide) && command[10:9] != heddle_sp_pkg::Bits16) {hold, cycles} = {12'(2 * SpBeats), wait_for(SpCycles + SpBeats)};
      end
      heddle_decoder_pkg::UnitHalf: cycles = wait_for(HalfCycles);
      heddle_decoder_pkg::UnitIndex: cycles = wait_for(IndexCycles);
      heddle_decoder_pkg::UnitSpecial: {resource, hold, cycles} = {ResourceSfu, 12'(SfuBeats), wait_for(SfuCycles)};
      heddle_decoder_pkg::UnitDouble: {resource, hold, cycles} = {ResourceFp64, 12'(Fp64Beats), wait_for(Fp64Cycles)};
      heddle_decoder_pkg::UnitTensor: begin
        {resource, hold} = {ResourceTensor, 12'(((TensorBeats << work) + 1) >> 1)};
        cycles = LatencyBits'(hold) + wait_for(TensorCycles - 1);
      end
      heddle_decoder_pkg::UnitMemory: {resource, cycles} = {heddle_scheduler_pkg::ResourceNone, wait_for(0)};
      heddle_decoder_pkg::UnitBranch, heddle_decoder_pkg::UnitBarrier: resource = heddle_scheduler_pkg::ResourceNone;
      default: ;
    endcase
    if (target == heddle_sm_pkg::ToMemory) resource = heddle_scheduler_pkg::ResourceMemory;
    if (target == heddle_sm_pkg::ToSpecial) {resource, hold} = {ResourceSfu, 12'(SfuBeats)};
  end

  logic [35:0] writes;
  logic blocks, pairs;

  // A lone result is the first.
  assign writes = run_of(d, 2'd0) != '0 ? {{2{3'b0, fields.p}}, run_of(d, fields.size_d)} : {18'b0, {2{3'b0, fields.p}}};
  assign blocks = !legal || target == heddle_sm_pkg::ToBarrier || fields.opcode == heddle_decoder_pkg::OpFence || fields.acquire;
  assign pairs = resource != heddle_scheduler_pkg::ResourceNone && writes[35:18] == '0 && !blocks;

  assign decoded_o = {
    target, writes[35:18] != '0, writes[17:0] != '0, cycles, legal && fields.opcode == heddle_decoder_pkg::OpBra,
    legal && (fields.opcode == heddle_decoder_pkg::OpBra || fields.opcode == heddle_decoder_pkg::OpExit), lanes_i,
    fields.not_guard, 4'(fields.guard), predicates, addend, sources, d[8:0], d[9] ? {1'b0, fields.size_d} + 3'd1 : 3'd0,
    p_is_second ? {d[3:0], 4'(fields.p)} : {4'(fields.p), 4'd0}, pc_i, command, word_i
  };

  // What the whole warp takes part in does not lead.
  assign offer_o = {
    blocks, after_i[1:0], pairs && (fields.opcode < heddle_decoder_pkg::OpShfl || fields.opcode > heddle_decoder_pkg::OpMma),
    pairs && !after_i[2], resource, hold, writes,
    run_of(fields.e, {1'b0, fields.size_e}), run_of(fields.c, fields.size_c), run_of(fields.b, fields.size_b),
    run_of(fields.a, fields.size_a), {2{3'b0, fields.guard}}
  };
endmodule
