// The queue that every memory instruction, fence and exchange passes in order. At its head an instruction has a cycle in
// which its lanes are sorted by space, and then starts its parts: shared, constant, global, local, and a fence.
(* keep_hierarchy *)
module heddle_load_store #(
  parameter  int unsigned Places       = 8,
  parameter  int unsigned Rule         = heddle_coalescer_pkg::StrictHalfWarp,
  parameter  int unsigned CachesLocal  = 0,
  parameter  int unsigned CachesGlobal = 0,  // 1 for read-only loads, 2 for all.
  parameter  int unsigned LeastCycles  = 4,  // Between the starts of two instructions.
  parameter  int unsigned ConstantWait = 40, // For heddle_result_timers, from a constant's last word, like the next.
  parameter  int unsigned ShuffleWait  = 30,
  localparam int unsigned ConstantBits = heddle_sm_pkg::ConstantBits
) (
  input  logic                        clk_i,
  input  logic                        rst_ni,
  input  logic [17:0]                 shared_bytes_i,  // Of each block.

  input  logic                        valid_i,
  input  heddle_sm_pkg::operation_t   operation_i,
  input  heddle_decoder_pkg::fields_t fields_i,
  input  logic [4:0]                  block_i,
  input  logic [6*1024-1:0]           rows_i,
  output logic                        credit_o,
  output logic [5:0]                  credit_warp_o,
  output logic                        started_o,  // All of an instruction's parts.
  output logic [4:0]                  started_block_o,

  output logic                        shared_valid_o,
  input  logic                        shared_ready_i,
  input  logic                        shared_free_i,  // The banks have made their passes.
  input  logic                        shared_drained_i,
  output logic [3:0]                  shared_op_o,
  output logic [2:0]                  shared_size_o,
  output logic                        shared_signed_o,
  output logic                        shared_serial_o,  // An atomic that the banks lack.
  output logic [1:0]                  shared_layout_o,
  output logic [31:0]                 shared_lanes_o,
  output logic [1023:0]               shared_addresses_o,
  output logic [4095:0]               shared_data_o,
  output heddle_sm_pkg::destination_t shared_destination_o,

  output logic                        constant_valid_o,
  output logic [ConstantBits-1:0]     constant_address_o,
  input  logic                        constant_grant_i,
  input  logic                        constant_hit_i,
  input  logic [1023:0]               constant_i,

  output logic                        gather_valid_o,
  input  logic                        gather_ready_i,
  output heddle_sm_pkg::gather_t      gather_o,
  output logic [31:0]                 gather_truths_o,
  output logic [1023:0]               gather_line_o,
  output logic [heddle_sm_pkg::TimingBits-1:0] timing_o,

  output logic                        l1_valid_o,
  input  logic                        l1_ready_i,
  output heddle_sm_pkg::request_t     l1_request_o,
  output logic                        l1_cached_o,
  output logic                        l1_invalidates_o,
  output logic [2:0]                  l1_pieces_o,
  output logic [19:0]                 l1_pc_o,
  output heddle_sm_pkg::gather_t      l1_gather_o,
  output logic [127:0]                l1_bytes_o,
  output logic [2047:0]               l1_data_o,

  output logic                        access_valid_o,  // Each load, store and atomic, for a monitor.
  output logic [5:0]                  access_warp_o,
  output logic [19:0]                 access_pc_o,
  output logic [31:0]                 access_lanes_o,
  output logic [2047:0]               access_addresses_o,
  output logic [4095:0]               access_data_o,   // A compare-and-swap expects words 2 and 3.

  output logic                        fault_valid_o,
  output heddle_sm_pkg::fault_t       fault_o,
  output logic                        idle_o
);
  localparam logic [2:0] Generic = 0, Global = 1, Shared = 2, Local = 3, Constant = 4, Parameter = 5;
  localparam logic [1:0] BlockScope = 2;
  localparam logic [29:0] Windows = 30'h400;  // Shared, local, constant and parameter, in steps of 4 GiB.

  // ---- The queue.

  typedef struct packed {
    logic [44:0] destination;
    logic [19:0] pc;
    logic [4:0]  block;
    logic [31:0] lanes;
    logic [31:0] votes;
    logic [31:0] offset;
    logic [6:0]  opcode;
    logic [3:0]  mode;
    logic [4:0]  data_type;
    logic [2:0]  size;
    logic [2:0]  space;
    logic        ordered, cached, acquires, beyond_block, has_b, adds_one, transposes;
  } access_t;
  localparam int unsigned AccessBits = 195;

  access_t waiting, head_q;
  heddle_sm_pkg::destination_t waiting_destination, destination;
  logic [6*1024-1:0] rows;
  logic [127:0] predicates;
  logic [2:0] size;
  logic [1:0] unused_rows;
  logic empty, held_q, sorted_q, finishes, cached, unused_full, unused_inputs;

  always_comb begin
    case (fields_i.data_type)
      heddle_decoder_pkg::TypeB8, heddle_decoder_pkg::TypeU8, heddle_decoder_pkg::TypeS8: size = 3'd0;
      heddle_decoder_pkg::TypeB16, heddle_decoder_pkg::TypeU16, heddle_decoder_pkg::TypeS16, heddle_decoder_pkg::TypeF16,
      heddle_decoder_pkg::TypeBf16: size = 3'd1;
      heddle_decoder_pkg::TypeB64, heddle_decoder_pkg::TypeU64, heddle_decoder_pkg::TypeS64, heddle_decoder_pkg::TypeF64: size = 3'd3;
      heddle_decoder_pkg::TypeB128: size = 3'd4;
      default: size = 3'd2;
    endcase
    if (fields_i.opcode == heddle_decoder_pkg::OpAtom && fields_i.size_b != '0) size = fields_i.size_b == 2'd1 ? 3'd3 : 3'd4;
    if (fields_i.opcode == heddle_decoder_pkg::OpLdmatrix) size = 3'd4;
  end

  assign predicates = operation_i.predicates;
  assign cached = !fields_i.ordered && !fields_i.cg && (fields_i.nc ? CachesGlobal != 0 : CachesGlobal == 2);
  assign unused_inputs = ^{operation_i, fields_i, predicates, waiting_destination, destination, head_q.offset};

  heddle_fifo #(.Width(6 * 1024), .Depth(Places)) u_rows (
    .clk_i, .rst_ni, .push_i(valid_i), .data_i(rows_i), .full_o(unused_rows[0]), .pop_i(credit_o), .data_o(rows), .empty_o(unused_rows[1])
  );
  heddle_fifo #(.Width(AccessBits), .Depth(Places)) u_queue (
    .clk_i, .rst_ni, .push_i(valid_i), .full_o(unused_full), .pop_i(credit_o), .data_o(waiting), .empty_o(empty),
    .data_i({operation_i.destination, operation_i.pc, block_i, operation_i.lanes, predicates[31:0], fields_i.offset, fields_i.opcode,
             4'(fields_i.mode), fields_i.data_type, size, fields_i.space, fields_i.ordered, cached, fields_i.acquire,
             fields_i.scope != BlockScope, fields_i.b != '0, fields_i.b == heddle_decoder_pkg::CodeFirstSmallLiteral + 10'd1, fields_i.trans})
  );

  assign {waiting_destination, destination} = {waiting.destination, head_q.destination};
  assign credit_o = !empty && (!held_q || finishes);
  assign credit_warp_o = waiting_destination.warp;

  logic [2047:0] sums;

  always_comb begin
    sums = 'x;
    if (!empty) begin
      for (int lane = 0; lane < 32; lane++) sums[64*lane+:64] = {rows[1024+32*lane+:32], rows[32*lane+:32]} + 64'($signed(waiting.offset));
    end
  end

  logic [17:0] shared_base_q;

  always_ff @(posedge clk_i) begin
    if (credit_o) begin
      head_q <= waiting;
      shared_base_q <= 18'(waiting.block) * shared_bytes_i;
      access_addresses_o <= sums;
      if (waiting.opcode == heddle_decoder_pkg::OpAtom && 8'(waiting.mode) == heddle_decoder_pkg::AtomCas) begin
        access_data_o <= {rows[2048+:2048], rows[4096+:2048]};
      end else begin
        access_data_o <= rows[2048+:4096];
      end
    end
  end

  // ---- Sorting the lanes.

  logic [31:0] lanes, in_shared, in_local, in_constant, in_parameter, shared_q, constant_q, parameter_q, global_q, local_q;
  logic [1023:0] shared_addresses;
  logic [2:0] space;
  logic [heddle_pkg::index_bits(LeastCycles)-1:0] rest_q;
  logic matrices, loads, stores, atomic, swaps, accesses, sorts, exchange_q, fence_q;

  // Eight lanes give the rows of each matrix.
  assign matrices = head_q.opcode == heddle_decoder_pkg::OpLdmatrix;
  assign lanes = matrices ? head_q.lanes & ~(32'hffff_ffff << {destination.words, 3'b0}) : head_q.lanes;
  assign loads = head_q.opcode == heddle_decoder_pkg::OpLd || matrices;
  assign stores = head_q.opcode == heddle_decoder_pkg::OpSt;
  assign atomic = head_q.opcode == heddle_decoder_pkg::OpAtom;
  assign swaps = atomic && 8'(head_q.mode) == heddle_decoder_pkg::AtomCas;
  assign accesses = loads || stores || atomic;
  assign sorts = held_q && !sorted_q && rest_q == '0;
  assign {access_valid_o, access_warp_o, access_pc_o, access_lanes_o} = {sorts && accesses, destination.warp, head_q.pc, lanes};

  always_comb begin
    {in_shared, in_local, in_constant, in_parameter, space} = '0;
    shared_addresses = 'x;
    if (sorts && accesses) begin
      for (int lane = 0; lane < 32; lane++) begin
        space = head_q.space == Generic ? Global : head_q.space;
        // Constants and parameters can be read as global memory too.
        if (access_addresses_o[64*lane+34+:30] == Windows &&
            (head_q.space == Generic || (head_q.space == Global && loads && access_addresses_o[64*lane+33]))) begin
          space = Shared + {1'b0, access_addresses_o[64*lane+32+:2]};
        end
        {in_shared[lane], in_local[lane]} = {lanes[lane] && space == Shared, lanes[lane] && space == Local};
        {in_constant[lane], in_parameter[lane]} = {lanes[lane] && space >= Constant, space == Parameter};
        shared_addresses[32*lane+:32] = {14'b0, access_addresses_o[64*lane+:18] + shared_base_q};
      end
    end
  end

  // ---- The parts. Only the last frees the scoreboard's entry, so none may overtake another.

  logic [1:0] word_q;  // Of a constant or a local access, which go a word at a time.
  logic on_shared, may_go_on, on_constant, on_global, on_local, on_fence, word_is_last;
  logic shared_ends, group_ends, lines_done, off_chip_left, is_signed, is_single, unsupported;

  assign on_shared = sorted_q && shared_q != '0;
  assign may_go_on = sorted_q && !on_shared && shared_free_i && (shared_lanes_o == '0 || shared_drained_i);
  assign on_constant = may_go_on && constant_q != '0;
  assign on_global = may_go_on && constant_q == '0 && global_q != '0;
  assign on_local = may_go_on && constant_q == '0 && global_q == '0 && local_q != '0;
  assign off_chip_left = (global_q | local_q) != '0;
  assign on_fence = may_go_on && constant_q == '0 && !off_chip_left && !exchange_q && fence_q;
  assign word_is_last = word_q == heddle_shared_pkg::word_span(head_q.size);
  assign is_signed = head_q.data_type >= heddle_decoder_pkg::TypeS8 && head_q.data_type <= heddle_decoder_pkg::TypeS64;

  function automatic logic [44:0] narrowed(input logic [44:0] whole, input logic is_last, input logic by_word, input logic [1:0] word);
    narrowed = {whole[44:39], is_last ? whole[38:23] : 16'b0, whole[22:11] + (by_word ? 12'(word) : 12'd0),
                by_word && whole[10:8] != '0 ? 3'd1 : whole[10:8], whole[7:0]};
  endfunction

  always_comb begin
    case (8'(head_q.mode))
      heddle_decoder_pkg::AtomAdd: shared_op_o = head_q.adds_one && destination.words == '0 && !shared_serial_o
          ? heddle_shared_pkg::OpCount : heddle_shared_pkg::OpAdd;
      heddle_decoder_pkg::AtomExch: shared_op_o = heddle_shared_pkg::OpExchange;
      heddle_decoder_pkg::AtomCas: shared_op_o = heddle_shared_pkg::OpCompareSwap;
      default: shared_op_o = heddle_shared_pkg::OpAdd + head_q.mode;  // These two lists have one order.
    endcase
    if (!atomic) shared_op_o = loads ? heddle_shared_pkg::OpLoad : heddle_shared_pkg::OpStore;
  end

  assign shared_serial_o = atomic && 8'(head_q.mode) != heddle_decoder_pkg::AtomExch && (head_q.size == 3'd3 || is_single);
  assign shared_layout_o = !matrices ? heddle_sm_pkg::ByLane : head_q.transposes ? heddle_sm_pkg::ByColumn : heddle_sm_pkg::ByRow;
  assign is_single = head_q.data_type == heddle_decoder_pkg::TypeF32 && head_q.size == 3'd2;
  assign unsupported = atomic && shared_op_o != heddle_shared_pkg::OpExchange && !is_single &&
      (head_q.size < 3'd2 || head_q.size > 3'd3 || head_q.data_type >= heddle_decoder_pkg::TypeF16);
  assign shared_valid_o = on_shared && !unsupported;
  assign shared_ends = shared_valid_o && shared_ready_i;
  assign {shared_size_o, shared_signed_o} = {head_q.size, is_signed};
  assign shared_data_o = {access_data_o[4095:2048],
                          swaps && !shared_serial_o ? access_data_o[2048+:1024] : access_data_o[1024+:1024], access_data_o[1023:0]};
  assign shared_destination_o = narrowed(head_q.destination, constant_q == '0 && !off_chip_left, 1'b0, 2'd0);
  assign fault_valid_o = on_shared && unsupported;
  assign fault_o = {heddle_sm_pkg::FaultSharedAtomic, destination.warp, head_q.pc, shared_q};

  // A constant load asks for its lowest lane's address, and gives the answer to all lanes that have the same.
  logic [4:0] leader;
  logic [31:0] group;
  logic [17:0] asked_q;  // {is a parameter, address}
  logic chosen_q, answered_q;

  assign leader = heddle_sm_pkg::lane_number(heddle_sm_pkg::lowest_lane(constant_q));
  assign constant_valid_o = on_constant && chosen_q && !answered_q;
  assign constant_address_o = {asked_q[17] ? heddle_sm_pkg::InParameters : heddle_sm_pkg::InConstants, 7'b0, asked_q[16:2] | 15'(word_q), 2'b0};

  always_comb begin
    group = '0;
    if (answered_q) begin
      for (int lane = 0; lane < 32; lane++) group[lane] = constant_q[lane] && {parameter_q[lane], access_addresses_o[64*lane+:17]} == asked_q;
    end
  end

  logic [1023:0] exchanged;
  logic [223:0] offsets;
  logic word_ends;

  heddle_exchange u_exchange (
    .valid_i(exchange_q), .opcode_i(head_q.opcode), .mode_i(2'(head_q.mode)), .lanes_i(lanes), .votes_i(head_q.votes),
    .has_members_i(head_q.has_b), .a_i(access_addresses_o), .b_i(access_data_o[0+:1024]), .c_i(access_data_o[2048+:1024]),
    .line_o(exchanged), .offsets_o(offsets), .truths_o(gather_truths_o)
  );

  assign gather_valid_o = exchange_q || (answered_q && constant_hit_i);
  assign gather_line_o = exchange_q ? exchanged : constant_i;

  always_comb begin
    gather_o = 'x;
    if (exchange_q) gather_o = {head_q.destination, 3'd2, 1'b0, lanes, offsets};
    else if (answered_q) begin
      gather_o = {narrowed(head_q.destination, word_is_last && group == constant_q && !off_chip_left, 1'b1, word_q), head_q.size, is_signed,
                  group, {32{5'b0, asked_q[1:0]}}};
    end
  end

  assign word_ends = answered_q && constant_hit_i && gather_ready_i;
  assign group_ends = word_ends && word_is_last;

  // Local memory has a line for each word of a warp, with the lanes side by side.
  logic [32*48-1:0] line_addresses;
  logic [31:0] in_global;
  logic [1:0] kind;
  logic to_global;

  // The coalescer starts on the global lanes while they are sorted.
  assign in_global = accesses ? lanes & ~(in_shared | in_local | in_constant) : '0;
  assign to_global = !sorted_q || global_q != '0;

  always_comb begin
    line_addresses = 'x;
    if (off_chip_left || sorts && accesses) begin
      for (int lane = 0; lane < 32; lane++) begin
        line_addresses[48*lane+:48] = to_global ? {1'b0, access_addresses_o[64*lane+:47]}
            : {1'b1, 12'b0, destination.warp, access_addresses_o[64*lane+2+:22] | 22'(word_q), lane[4:0], access_addresses_o[64*lane+:2]};
      end
    end
  end

  assign kind = !off_chip_left ? heddle_sm_pkg::Fence : loads ? heddle_sm_pkg::Read : stores ? heddle_sm_pkg::Write : heddle_sm_pkg::Atomic;

  heddle_line_requests #(.Rule(Rule)) u_lines (
    .clk_i, .rst_ni, .early_i(sorts && in_global != '0), .valid_i(on_global || on_local || on_fence), .done_o(lines_done),
    .request_i({kind, 45'b0, on_fence ? head_q.beyond_block && !head_q.acquires : head_q.ordered && on_global,
                !on_fence && (loads || destination.words != '0), head_q.mode, head_q.data_type, !to_global && head_q.size > 3'd2 ? 3'd2 : head_q.size}),
    .lanes_i(!sorted_q ? in_global : to_global ? global_q : local_q), .addresses_i(line_addresses),
    .data_i({access_data_o[4095:1024], access_data_o[{global_q == '0 ? word_q : 2'd0, 10'b0}+:1024]}), .compares_i(swaps),
    .cached_i(loads && (to_global ? head_q.cached : CachesLocal != 0)), .is_signed_i(is_signed),
    .destination_i(narrowed(head_q.destination, on_local ? word_is_last : local_q == '0, on_local, word_q)),
    .valid_o(l1_valid_o), .ready_i(l1_ready_i), .request_o(l1_request_o), .cached_o(l1_cached_o), .pieces_o(l1_pieces_o),
    .gather_o(l1_gather_o), .bytes_o(l1_bytes_o), .data_o(l1_data_o)
  );

  logic [31:0] shared_d, constant_d, global_d, local_d;
  logic exchange_d, fence_d;

  assign shared_d = shared_ends ? '0 : shared_q;
  assign constant_d = group_ends ? constant_q & ~group : constant_q;
  assign global_d = on_global && lines_done ? '0 : global_q;
  assign local_d = on_local && lines_done && word_is_last ? '0 : local_q;
  assign exchange_d = exchange_q && !gather_ready_i;
  assign fence_d = fence_q && !(on_fence && lines_done);
  assign finishes = sorted_q && (shared_d | constant_d | global_d | local_d) == '0 && !exchange_d && !fence_d;
  assign {started_o, started_block_o} = {finishes, head_q.block};
  assign idle_o = empty && !held_q && !l1_valid_o;

  always_ff @(posedge clk_i) begin
    {shared_q, constant_q, global_q, local_q, exchange_q, fence_q} <= {shared_d, constant_d, global_d, local_d, exchange_d, fence_d};
    if (word_ends || (on_local && lines_done)) word_q <= word_is_last ? 2'd0 : word_q + 2'd1;
    answered_q <= constant_valid_o && constant_grant_i;
    chosen_q <= on_constant && !group_ends;
    if (on_constant && !chosen_q) asked_q <= {parameter_q[leader], access_addresses_o[64*leader+:17]};
    if (!l1_valid_o || l1_ready_i) {l1_pc_o, l1_invalidates_o} <= {head_q.pc, head_q.beyond_block};

    if (rest_q != '0) rest_q <= rest_q - 1'b1;
    timing_o <= {destination.warp,
                 group_ends && finishes || exchange_q && head_q.opcode == heddle_decoder_pkg::OpShfl ? destination.entries : 16'b0,
                 heddle_sm_pkg::LatencyBits'(exchange_q ? ShuffleWait : ConstantWait)};

    if (sorts) begin
      rest_q <= heddle_pkg::index_bits(LeastCycles)'(LeastCycles - 1);
      {sorted_q, shared_q, shared_lanes_o, constant_q, parameter_q, local_q} <= {1'b1, in_shared, in_shared, in_constant, in_parameter, in_local};
      global_q <= in_global;
      shared_addresses_o <= shared_addresses;
      exchange_q <= !accesses && head_q.opcode != heddle_decoder_pkg::OpFence;
      fence_q <= head_q.acquires || head_q.opcode == heddle_decoder_pkg::OpFence;
    end
    if (finishes) {held_q, sorted_q} <= '0;
    if (credit_o) held_q <= 1'b1;
    if (!rst_ni) {held_q, sorted_q, rest_q, shared_q, constant_q, global_q, local_q, exchange_q, fence_q, word_q, chosen_q, answered_q} <= '0;
  end
endmodule
