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
  parameter int unsigned TensorCycles = 16,
  // The least from an instruction's issue to its warp's next.
  parameter int unsigned FallCycles   = 12,
  parameter int unsigned JumpCycles   = 24,
  parameter int unsigned BlockFence   = 10,
  parameter int unsigned DeviceFence  = 340,
  parameter int unsigned SystemFence  = 880
) (
  input  logic                             valid_i,
  input  logic [127:0]                     word_i,
  input  logic [255:0]                     constants_i,  // Two words for each of a, b, c and e, if it is in a constant bank.
  input  logic [heddle_sm_pkg::PcBits-1:0] pc_i,
  output heddle_sm_pkg::decoded_t          decoded_o,
  output heddle_sm_pkg::offer_t            offer_o,
  output logic [1:0]                       pairs_o       // It can be {the first, the second} of a pair.
);
  localparam logic [3:0] ResourceSp = 0, ResourceSfu = 2, ResourceFp64 = 3, ResourceTensor = 4;
  localparam logic [1:0] DeviceScope = 0, BlockScope = 2;
  localparam int unsigned LatencyBits = heddle_sm_pkg::LatencyBits;
  localparam int unsigned FetchBits = heddle_sm_pkg::FetchBits;

  // A timer is set as the instruction leaves its collector, counts from the next cycle, and frees its entry in the cycle
  // before the use.
  function automatic logic [LatencyBits-1:0] wait_for(input int unsigned cycles);
    wait_for = LatencyBits'(cycles - 9);
  endfunction

  // The same for a timer that is set in the cycle after the issue, and wakes its warp.
  function automatic logic [LatencyBits-1:0] stall_for(input int unsigned cycles);
    stall_for = LatencyBits'(cycles > 3 ? cycles - 3 : 0);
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
  logic legal, in_sp, in_special, interpolates;

  heddle_decoder u_fields (.word_i, .fields_o(fields), .legal_o(legal));
  heddle_sp_decoder u_sp (.fields_i(fields), .known_o(in_sp), .command_o(command), .sources_o(sp_sources), .predicates_o(sp_predicates));
  heddle_special_decoder u_special (.fields_i(fields), .known_o(in_special), .interpolates_o(interpolates));

  logic [9:0] d;
  logic [2:0] target;
  logic p_is_second, branches, queues;

  assign d = fields.d;
  // The SP gives a comparison's complement second, even where nothing takes its first result.
  assign p_is_second = is_predicate(d) || (in_sp && (fields.opcode == heddle_decoder_pkg::OpSetp || fields.opcode == heddle_decoder_pkg::OpSetpEx));

  assign branches = heddle_sm_pkg::is_branch(fields.opcode) || !legal;  // Its restart reports a bad word.

  // A service reads what its warp has stored, so it follows that through the queue. A texture loads its texels.
  always_comb begin
    queues = fields.unit == heddle_decoder_pkg::UnitShuffle || fields.opcode == heddle_decoder_pkg::OpService ||
             fields.opcode == heddle_decoder_pkg::OpTex;
    case (fields.opcode)
      heddle_decoder_pkg::OpNop, heddle_decoder_pkg::OpBarWarpSync, heddle_decoder_pkg::OpNanosleep, heddle_decoder_pkg::OpPrefetch,
      heddle_decoder_pkg::OpFence, heddle_decoder_pkg::OpShfl, heddle_decoder_pkg::OpBra, heddle_decoder_pkg::OpExit,
      heddle_decoder_pkg::OpTrap: target = heddle_sm_pkg::ToNowhere;
      heddle_decoder_pkg::OpLd, heddle_decoder_pkg::OpSt, heddle_decoder_pkg::OpAtom,
      heddle_decoder_pkg::OpLdmatrix: {target, queues} = {heddle_sm_pkg::ToNowhere, 1'b1};
      heddle_decoder_pkg::OpBrx, heddle_decoder_pkg::OpRet, heddle_decoder_pkg::OpBar: target = heddle_sm_pkg::ToRestart;
      default: begin
        target = in_sp ? heddle_sm_pkg::ToSp : !in_special ? heddle_sm_pkg::ToCoprocessor
               : interpolates ? heddle_sm_pkg::ToSfu : heddle_sm_pkg::ToUtility;
      end
    endcase
    if (!legal) {target, queues} = {heddle_sm_pkg::ToNowhere, 1'b0};
  end

  function automatic logic [FetchBits-1:0] fetch_of(input logic [1:0] word, input logic [9:0] code);
    logic [31:0] value;
    logic [2:0] constant;
    value = '0;
    constant = {code == fields.a ? 2'd0 : code == fields.b ? 2'd1 : code == fields.c ? 2'd2 : 2'd3, 1'b0} + 3'(word);
    case (code)
      heddle_decoder_pkg::CodeNone: ;
      heddle_decoder_pkg::CodeAllOnes: value = '1;
      heddle_decoder_pkg::CodeImmediate: if (word == '0) value = word_i[127:96];
      heddle_decoder_pkg::CodeImmediateSigned: value = word == '0 ? word_i[127:96] : {32{word_i[127]}};
      heddle_decoder_pkg::CodeImmediateHigh: if (word != '0) value = word_i[127:96];
      heddle_sm_pkg::CodeLink: value = 32'(pc_i) + 1;
      default: value = !code[8] ? constants_i[32*constant+:32] : word == '0 ? 32'(code[7:0]) : '0;
    endcase
    if (code[9]) fetch_of = {heddle_sm_pkg::FetchRegister, 23'b0, code[8:0] + 9'(word)};
    else if (code[8:5] == '0 && code[4:3] != '0) fetch_of = {heddle_sm_pkg::FetchSpecial, 26'b0, code[4:0] - 5'd8, word[0]};
    else fetch_of = {heddle_sm_pkg::FetchLiteral, value};
  endfunction

  // A source of three or four words runs on into the rows of the next.
  logic [heddle_sm_pkg::OperandRows*12-1:0] sources;
  logic [heddle_sm_pkg::OperandRows*FetchBits-1:0] fetches;
  logic [19:0] predicates;

  always_comb begin
    sources = 'x;
    fetches = 'x;
    predicates = {fields.negate_e, 4'(fields.e), fields.negate_c, 4'(fields.c), fields.negate_b, 4'(fields.b), fields.negate_a, 4'(fields.a)};
    if (valid_i) begin
      sources = {
        36'b0, source(fields.e, {1'b0, fields.size_e}, 2'd1),
        source(fields.b, fields.size_b, 2'd3) | source(fields.c, fields.size_c, 2'd1) | source(fields.e, 2'd0, 2'd0),
        source(fields.b, fields.size_b, 2'd2) | source(fields.c, fields.size_c, 2'd0),
        source(fields.a, fields.size_a, 2'd3) | source(fields.b, fields.size_b, 2'd1),
        source(fields.a, fields.size_a, 2'd2) | source(fields.b, fields.size_b, 2'd0),
        source(fields.a, fields.size_a, 2'd1), source(fields.a, fields.size_a, 2'd0)
      };
      if (target == heddle_sm_pkg::ToSp) {sources[71:0], predicates[14:0]} = {sp_sources, sp_predicates};
      if (fields.opcode == heddle_decoder_pkg::OpMma) begin
        for (int word = 0; word < 4; word++) begin
          sources[12*word+:12] = source(fields.a, fields.size_a, word[1:0]);
          sources[72+12*word+:12] = source(fields.c, fields.size_c, word[1:0]);
        end
        sources[71:48] = {source(fields.b, fields.size_b, 2'd1), source(fields.b, fields.size_b, 2'd0)};
      end
      for (int row = 0; row < heddle_sm_pkg::OperandRows; row++) fetches[FetchBits*row+:FetchBits] = fetch_of(sources[12*row+10+:2], sources[12*row+:10]);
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
  logic [11:0] interval;
  logic [LatencyBits-1:0] cycles;

  always_comb begin
    {resource, interval, cycles} = {ResourceSp, 12'(SpBeats), wait_for(SpCycles)};
    case (fields.unit)
      heddle_decoder_pkg::UnitMultiply: begin
        resource = heddle_scheduler_pkg::ResourceMultiplier;
        // The high half of a product of words takes a second pass.
        if ((fields.hi || fields.wide) && command[10:9] != heddle_sp_pkg::Bits16) begin
          {interval, cycles} = {12'(2 * SpBeats), wait_for(SpCycles + SpBeats)};
        end
      end
      heddle_decoder_pkg::UnitHalf: cycles = wait_for(HalfCycles);
      heddle_decoder_pkg::UnitIndex: cycles = wait_for(IndexCycles);
      heddle_decoder_pkg::UnitSpecial: {resource, interval, cycles} = {ResourceSfu, 12'(SfuBeats), wait_for(SfuCycles)};
      heddle_decoder_pkg::UnitDouble: {resource, interval, cycles} = {ResourceFp64, 12'(Fp64Beats), wait_for(Fp64Cycles)};
      heddle_decoder_pkg::UnitTensor: begin
        {resource, interval} = {ResourceTensor, 12'(((TensorBeats << work) + 1) >> 1)};
        cycles = LatencyBits'(interval) + wait_for(TensorCycles - 1);
      end
      heddle_decoder_pkg::UnitMemory, heddle_decoder_pkg::UnitBranch, heddle_decoder_pkg::UnitBarrier: resource = heddle_scheduler_pkg::ResourceNone;
      default: ;
    endcase
    if (queues) resource = heddle_scheduler_pkg::ResourceMemory;
  end

  // What its warp waits for, besides a restart.
  logic [LatencyBits-1:0] stall_count;
  logic [3:0] awaits;
  logic fences, refetches, beyond_block, ends, sleeps;

  assign fences = fields.opcode == heddle_decoder_pkg::OpFence && !fields.acquire;
  assign refetches = fields.opcode == heddle_decoder_pkg::OpNop && fields.mode != '0 && fields.unit == heddle_decoder_pkg::UnitBranch;
  assign beyond_block = fields.scope != BlockScope;
  assign awaits = fences || fields.acquire ? {beyond_block, beyond_block || fields.acquire, 2'b11} : '0;
  assign stall_count = branches ? stall_for(FallCycles) : refetches ? stall_for(JumpCycles) : !fences ? '0
              : !beyond_block ? stall_for(BlockFence) : fields.scope == DeviceScope ? stall_for(DeviceFence) : stall_for(SystemFence);
  assign ends = branches || fields.opcode == heddle_decoder_pkg::OpBar;
  assign sleeps = refetches || awaits != '0;

  logic [35:0] writes;
  logic has_pipe, uses_lanes, pairs;

  // A lone result is the first.
  assign writes = run_of(d, 2'd0) != '0 ? {{2{3'b0, fields.p}}, run_of(d, fields.size_d)} : {18'b0, {2{3'b0, fields.p}}};
  assign has_pipe = resource < heddle_scheduler_pkg::ResourceMemory;
  assign uses_lanes = target == heddle_sm_pkg::ToSp || target == heddle_sm_pkg::ToUtility ||
                      (has_pipe && resource != ResourceFp64 && resource != ResourceTensor);
  assign pairs = resource != heddle_scheduler_pkg::ResourceNone && writes[35:18] == '0 && !sleeps && !ends;
  // What the whole warp takes part in does not lead, nor does a warp's first instruction.
  assign pairs_o = {pairs && pc_i != '0 && (fields.opcode < heddle_decoder_pkg::OpShfl || fields.opcode > heddle_decoder_pkg::OpMma), pairs};

  assign decoded_o = {
    target, queues, uses_lanes, has_pipe, interval, writes[35:18] != '0, writes[17:0] != '0, cycles, stall_count, awaits, legal,
    fields.not_guard, 4'(fields.guard), predicates, fetches, d[8:0], d[9] ? {1'b0, fields.size_d} + 3'd1 : 3'd0,
    p_is_second ? {d[3:0], 4'(fields.p)} : {4'(fields.p), 4'd0}, pc_i, command, word_i
  };

  assign offer_o = {
    sleeps, ends, resource, interval, writes,
    run_of(fields.e, {1'b0, fields.size_e}), run_of(fields.c, fields.size_c), run_of(fields.b, fields.size_b),
    run_of(fields.a, fields.size_a), {2{3'b0, fields.guard}}
  };
endmodule
