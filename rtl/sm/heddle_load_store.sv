// The head of the load/store queue. Model twin: heddle::model::LoadStoreQueue. An instruction's lanes are sorted by space as
// it comes, and it then starts its parts: shared, constant, global, and each word of the local one.
(* keep_hierarchy *)
module heddle_load_store #(
  parameter int unsigned Warps        = 24,
  parameter int unsigned Rule         = heddle_coalescer_pkg::StrictHalfWarp,
  parameter int unsigned CachesLocal  = 0,
  parameter int unsigned LeastCycles  = 4,   // Between the starts of two instructions; at least 2.
  // From an instruction's last cycle here to the use of its result.
  parameter int unsigned HitCycles    = 27,
  parameter int unsigned ConstantCycles = 46,
  parameter int unsigned ShuffleCycles  = 31
) (
  input  logic                        clk_i,
  input  logic                        rst_ni,
  input  logic [17:0]                 shared_bytes_i,  // Of each block.
  input  logic [Warps*5-1:0]          warp_blocks_i,

  input  logic                        valid_i,
  output logic                        taken_o,
  input  heddle_sm_pkg::access_t      access_i,
  input  logic [2047:0]               addresses_i,
  output logic                        held_o,
  input  logic [4095:0]               data_i,          // Of the one that it holds.
  input  logic                        room_i,          // For results.
  output logic                        starts_o,
  output logic                        finishes_o,
  output heddle_sm_pkg::access_t      access_o,
  output logic [31:0]                 lanes_o,
  output logic [2047:0]               addresses_o,
  output logic [4095:0]               data_o,          // A compare-and-swap expects words 2 and 3.
  output logic [13:0]                 latency_o,       // When it finishes, or 0 if its last part was in shared memory.

  output logic                        shared_valid_o,
  input  logic                        shared_ready_i,
  input  logic                        shared_free_i,   // The banks have made their passes.
  output logic [3:0]                  shared_op_o,
  output logic                        shared_serial_o, // An atomic that the banks lack.
  output logic [1:0]                  shared_layout_o,
  output logic [31:0]                 shared_lanes_o,
  output logic [1023:0]               shared_addresses_o,
  output heddle_sm_pkg::destination_t shared_destination_o,
  output logic                        is_signed_o,

  output logic                        constant_valid_o,
  output logic [31:0]                 constant_lanes_o,
  output logic [575:0]                constant_addresses_o,
  input  logic                        constant_ends_i,
  input  logic [31:0]                 constant_group_i,
  input  logic [6:0]                  constant_offset_i,
  input  logic                        constant_busy_i,

  output logic                        l1_valid_o,
  input  logic                        l1_ready_i,
  output heddle_sm_pkg::request_t     l1_request_o,
  output logic                        l1_cached_o,
  output logic [2:0]                  l1_pieces_o,
  output logic [1:0]                  l1_word_o,       // Of the data.

  // How the line of a look-up, a constant or a shuffle becomes results.
  output heddle_sm_pkg::gather_t      gather_o,
  output logic                        gather_last_o,   // For its registers.
  output logic                        shuffles_o,
  output logic [1023:0]               shuffled_o,
  output logic [31:0]                 truths_o,

  output logic                        busy_o,          // In the last cycle, unless it waited for L1.
  output logic                        fault_valid_o,
  output heddle_sm_pkg::fault_t       fault_o
);
  localparam logic [2:0] Generic = 0, Global = 1, Shared = 2, Local = 3, Constant = 4, Parameter = 5;
  localparam logic [29:0] Windows = 30'h400;  // Shared, local, constant and parameter, in steps of 4 GiB.
  localparam int unsigned LeastLatency = 4;

  function automatic logic is_load(input logic [6:0] opcode);
    is_load = opcode == heddle_decoder_pkg::OpLd || opcode == heddle_decoder_pkg::OpLdmatrix || opcode == heddle_decoder_pkg::OpTex;
  endfunction

  // ---- Sorting the lanes.

  heddle_sm_pkg::destination_t coming, destination;
  logic [31:0] lanes, in_shared, in_local, in_constant, in_parameter, shared_q, constant_q, parameter_q, global_q, local_q;
  logic [1023:0] shared_addresses;
  logic [17:0] shared_base_q;
  logic [2:0] space;
  logic accesses;

  assign {coming, destination} = {access_i.destination, access_o.destination};
  assign accesses = is_load(access_i.opcode) || access_i.opcode == heddle_decoder_pkg::OpSt || access_i.opcode == heddle_decoder_pkg::OpAtom;
  // Eight lanes give the rows of each matrix.
  assign lanes = access_i.opcode == heddle_decoder_pkg::OpLdmatrix ? access_i.lanes & ~(32'hffff_ffff << {coming.words, 3'b0}) : access_i.lanes;
  assign taken_o = valid_i && (!held_o || finishes_o);

  always_comb begin
    {in_shared, in_local, in_constant, in_parameter, space} = '0;
    if (valid_i && accesses) begin
      for (int lane = 0; lane < 32; lane++) begin
        space = access_i.space == Generic ? Global : access_i.space;
        // Constants and parameters can be read as global memory too.
        if (addresses_i[64*lane+34+:30] == Windows &&
            (access_i.space == Generic || (access_i.space == Global && is_load(access_i.opcode) && addresses_i[64*lane+33]))) begin
          space = Shared + {1'b0, addresses_i[64*lane+32+:2]};
        end
        {in_shared[lane], in_local[lane]} = {lanes[lane] && space == Shared, lanes[lane] && space == Local};
        {in_constant[lane], in_parameter[lane]} = {lanes[lane] && space >= Constant, space == Parameter};
      end
    end
  end

  // ---- The parts.

  logic [heddle_pkg::index_bits(LeastCycles)-1:0] cooldown_q;
  logic [1:0] word_q;  // Of a local access.
  logic started_q, offered_q, one_address_q, loads, stores, atomic, swaps, active, on_shared, on_lines, off_chip_left, is_single, unsupported;

  assign loads = is_load(access_o.opcode);
  assign stores = access_o.opcode == heddle_decoder_pkg::OpSt;
  assign atomic = access_o.opcode == heddle_decoder_pkg::OpAtom;
  assign swaps = atomic && 8'(access_o.mode) == heddle_decoder_pkg::AtomCas;
  assign is_signed_o = access_o.data_type >= heddle_decoder_pkg::TypeS8 && access_o.data_type <= heddle_decoder_pkg::TypeS64;
  assign starts_o = held_o && !started_q && cooldown_q == '0 && shared_free_i && !constant_busy_i && room_i;
  assign active = (starts_o || started_q) && shared_q == '0 && shared_free_i && room_i;
  assign on_shared = (starts_o || started_q) && shared_q != '0;
  assign off_chip_left = (global_q | local_q) != '0;
  assign on_lines = active && constant_q == '0 && !constant_busy_i && off_chip_left;

  always_comb begin
    data_o = 'x;
    if (held_o) data_o = swaps ? {data_i[0+:2048], data_i[2048+:2048]} : data_i;
  end

  always_comb begin
    case (8'(access_o.mode))
      heddle_decoder_pkg::AtomAdd: shared_op_o = access_o.adds_one && destination.words == '0 && !shared_serial_o
          ? heddle_shared_pkg::OpCount : heddle_shared_pkg::OpAdd;
      heddle_decoder_pkg::AtomExch: shared_op_o = heddle_shared_pkg::OpExchange;
      heddle_decoder_pkg::AtomCas: shared_op_o = heddle_shared_pkg::OpCompareSwap;
      default: shared_op_o = heddle_shared_pkg::OpAdd + access_o.mode;  // These two lists have one order.
    endcase
    if (!atomic) shared_op_o = loads ? heddle_shared_pkg::OpLoad : heddle_shared_pkg::OpStore;
  end

  assign is_single = access_o.data_type == heddle_decoder_pkg::TypeF32 && access_o.size == 3'd2;
  assign shared_serial_o = atomic && 8'(access_o.mode) != heddle_decoder_pkg::AtomExch && (access_o.size == 3'd3 || is_single);
  assign shared_layout_o = access_o.opcode != heddle_decoder_pkg::OpLdmatrix ? heddle_sm_pkg::ByLane
                         : access_o.transposes ? heddle_sm_pkg::ByColumn : heddle_sm_pkg::ByRow;
  assign unsupported = atomic && (local_q != '0 || (shared_q != '0 && shared_op_o != heddle_shared_pkg::OpExchange && !is_single &&
      (access_o.size < 3'd2 || access_o.size > 3'd3 || access_o.data_type >= heddle_decoder_pkg::TypeF16)));
  assign {shared_valid_o, shared_lanes_o} = {on_shared && !unsupported, shared_q};
  // Only the last part is timed.
  assign shared_destination_o = {destination.warp, constant_q == '0 && !off_chip_left ? destination.entries : 16'b0, destination.address,
                                 destination.words, destination.first, destination.second};
  assign fault_valid_o = started_q && unsupported;
  assign fault_o = {heddle_sm_pkg::FaultAtomic, destination.warp, access_o.pc, shared_q | local_q};
  assign {constant_valid_o, constant_lanes_o} = {active && constant_q != '0, constant_q};

  // Local memory has a line for each word of a warp, with the lanes side by side.
  logic [32*48-1:0] line_addresses;
  logic [223:0] offsets, shuffle_offsets;
  logic [46:0] ones, zeros;
  logic to_global;

  assign to_global = global_q != '0;

  always_comb begin
    shared_addresses = 'x;
    constant_addresses_o = 'x;
    line_addresses = 'x;
    offsets = 'x;
    {ones, zeros} = '0;
    if (shared_q != '0) for (int lane = 0; lane < 32; lane++) shared_addresses[32*lane+:32] = {14'b0, addresses_o[64*lane+:18] + shared_base_q};
    if (constant_q != '0) for (int lane = 0; lane < 32; lane++) constant_addresses_o[18*lane+:18] = {parameter_q[lane], addresses_o[64*lane+:17]};
    if (off_chip_left) begin
      for (int lane = 0; lane < 32; lane++) begin
        line_addresses[48*lane+:48] = to_global ? {1'b0, addresses_o[64*lane+:47]}
            : {1'b1, 12'b0, destination.warp, addresses_o[64*lane+2+:22] | 22'(word_q), lane[4:0], addresses_o[64*lane+:2]};
        offsets[7*lane+:7] = line_addresses[48*lane+:7];
        ones = ones | (global_q[lane] ? addresses_o[64*lane+:47] : '0);
        zeros = zeros | (global_q[lane] ? ~addresses_o[64*lane+:47] : '0);
      end
    end
  end
  assign shared_addresses_o = shared_addresses;

  logic [40:0] line;
  logic [31:0] line_lanes;
  logic [3:0] sectors;
  logic [2:0] size;
  logic offers, last_line, group_ends, word_is_last;
  logic coalescer_clock, coalescer_idle;
  logic [2:0] unused_coalescer;

  assign offers = on_lines && !offered_q && !unsupported;
  assign size = !to_global && access_o.size > 3'd2 ? 3'd2 : access_o.size;
  assign l1_cached_o = loads && (to_global ? access_o.cached : CachesLocal != 0);
  assign word_is_last = word_q == heddle_shared_pkg::word_span(access_o.size);

  heddle_clock_gate u_gate (.clk_i, .enable_i(offers || !coalescer_idle || !rst_ni), .clk_o(coalescer_clock));

  heddle_coalescer #(.Rule(Rule), .Width(1)) u_coalescer (
    .clk_i(coalescer_clock), .rst_ni, .access_valid_i(offers), .access_ready_o(unused_coalescer[0]), .access_lanes_i(to_global ? global_q : local_q),
    .access_address_i(line_addresses), .access_size_i(size), .access_cached_i(l1_cached_o), .access_local_i(1'b0), .valid_o(l1_valid_o),
    .last_o(last_line), .line_o(line), .lanes_o(line_lanes), .sectors_o(sectors), .pieces_o(l1_pieces_o), .cached_o(unused_coalescer[1]),
    .local_o(unused_coalescer[2]), .taken_i({2'b0, l1_valid_o && l1_ready_i}), .idle_o(coalescer_idle)
  );

  assign group_ends = l1_valid_o && l1_ready_i && last_line;
  assign l1_word_o = word_q;
  assign l1_request_o = {
    loads ? heddle_sm_pkg::Read : stores ? heddle_sm_pkg::Write : heddle_sm_pkg::Atomic, line, l1_cached_o ? 4'hf : sectors,
    access_o.ordered && to_global, loads || destination.words != '0, one_address_q && to_global, access_o.mode, access_o.data_type
  };

  assign shuffles_o = starts_o && access_o.opcode == heddle_decoder_pkg::OpShfl;

  heddle_exchange u_exchange (
    .valid_i(held_o && access_o.opcode == heddle_decoder_pkg::OpShfl), .mode_i(2'(access_o.mode)), .a_i(addresses_o), .b_i(data_i[0+:1024]),
    .c_i(data_i[2048+:1024]), .line_o(shuffled_o), .offsets_o(shuffle_offsets), .truths_o
  );

  always_comb begin
    {gather_o, gather_last_o} = {destination, 3'd2, 1'b0, lanes_o, shuffle_offsets, 1'b1};
    if (constant_q != '0) begin
      {gather_o, gather_last_o} = {destination, access_o.size, is_signed_o, constant_group_i, {32{constant_offset_i}}, constant_group_i == constant_q};
    end else if (off_chip_left) begin
      {gather_o, gather_last_o} = {destination.warp, destination.entries, destination.address + 12'(word_q),
                                   !to_global && destination.words != '0 ? 3'd1 : destination.words, 8'b0, size, is_signed_o, line_lanes,
                                   offsets, last_line};
    end
  end

  logic shared_ends, constants_end, lines_end;

  assign shared_ends = shared_valid_o && shared_ready_i;
  assign constants_end = constant_ends_i && constant_group_i == constant_q;
  assign lines_end = group_ends && (to_global ? local_q == '0 : word_is_last);
  assign finishes_o = off_chip_left ? lines_end : constant_q != '0 ? constants_end : shared_q != '0 ? shared_ends : starts_o;
  assign latency_o = off_chip_left ? 14'(l1_cached_o ? HitCycles : LeastLatency) : constant_q != '0 ? 14'(ConstantCycles) : shared_q != '0 ? '0
                   : loads || stores || atomic ? 14'(LeastLatency) : 14'(ShuffleCycles);

  always_ff @(posedge clk_i) begin
    busy_o <= (starts_o || started_q || cooldown_q != '0 || !shared_free_i || constant_busy_i) && (!l1_valid_o || l1_ready_i);
    if (cooldown_q != '0) cooldown_q <= cooldown_q - 1'b1;
    if (starts_o) {started_q, cooldown_q} <= {1'b1, heddle_pkg::index_bits(LeastCycles)'(LeastCycles - 1)};
    if (shared_ends) shared_q <= '0;
    if (constant_ends_i) constant_q <= constant_q & ~constant_group_i;
    if (offers) {offered_q, one_address_q} <= {1'b1, stores && (ones & zeros) == '0};
    if (group_ends) begin
      offered_q <= 1'b0;
      if (to_global) global_q <= '0;
      else {local_q, word_q} <= word_is_last ? '0 : {local_q, word_q + 2'd1};
    end
    if (finishes_o) {held_o, started_q} <= '0;
    if (taken_o) begin
      {held_o, access_o, lanes_o} <= {1'b1, access_i, lanes};
      {shared_q, constant_q, parameter_q, local_q} <= {in_shared, in_constant, in_parameter, in_local};
      global_q <= accesses ? lanes & ~(in_shared | in_local | in_constant) : '0;
      shared_base_q <= 18'(warp_blocks_i[5*coming.warp+:5]) * shared_bytes_i;
      addresses_o <= addresses_i;
    end
    if (!rst_ni) {held_o, started_q, offered_q, cooldown_q, shared_q, constant_q, global_q, local_q, word_q} <= '0;
  end

  logic unused_bits;
  assign unused_bits = ^coming;
endmodule
