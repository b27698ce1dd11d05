// An SM's shared memory: the banks themselves, and the passes over them that one warp's access needs.
// Model twin: heddle::model::SharedMemory. Every output depends on registers only.
//
// A request is taken when req_valid_i and req_ready_o are both high. If that is in cycle t and it needs p passes of c
// cycles, the unit is ready again in cycle t + p * c, and responds in cycle t + (p - 1) * c + Latency - 1.
// A pass is resolved in its first cycle, opens its rows in the second, and crosses the crossbar in the third. An atomic
// one is a load and then a store, so it needs a second crossbar to take only one cycle.
module heddle_shared_memory #(
  parameter int unsigned Banks = 32,       // A power of two, up to 256.
  parameter int unsigned Bytes = 49152,    // Two or more whole rows.
  parameter int unsigned Rule = heddle_shared_pkg::PairedMulticast,
  parameter int unsigned PassCycles = 1,
  parameter int unsigned AtomicCycles = 1,  // Of an atomic's pass; at least PassCycles.
  parameter int unsigned Latency = 21      // At least 5.
) (
  input  logic          clk_i,
  input  logic          rst_ni,
  input  logic          req_valid_i,
  output logic          req_ready_o,
  output logic [7:0]    req_passes_o,      // What the last request has needed, once the unit is ready again.
  input  logic [15:0]   req_tag_i,
  input  logic [3:0]    req_op_i,          // A heddle_shared_pkg::op_e.
  input  logic [2:0]    req_size_i,        // Each lane moves 2^req_size_i bytes, up to 16.
  input  logic          req_signed_i,      // Of a load narrower than a word, a minimum or a maximum.
  input  logic          req_eight_byte_i,  // WideMulticast's second mode.
  input  logic [31:0]   req_lanes_i,
  input  logic [1023:0] req_address_i,     // In bytes, aligned to the size.
  input  logic [4095:0] req_data_i,        // Word w of lane l is element 32 w + l, here and in the response.
  output logic          rsp_valid_o,
  output logic [15:0]   rsp_tag_o,
  output logic [4095:0] rsp_data_o,
  output logic          idle_o
);
  // The data lies in word-wide columns, in address order. A rule only decides which columns must open the same row.
  localparam int unsigned Columns = Rule == heddle_shared_pkg::WideMulticast ? 2 * Banks : Banks;
  localparam int unsigned Rows = Bytes / 4 / Columns;
  localparam int unsigned AddressBits = $clog2(Rows) + $clog2(Columns) + 2;
  // An access that is wider than this makes several sweeps with the same lanes.
  localparam int unsigned PassWords = Rule == heddle_shared_pkg::HalfWarpBroadcast ? 1 : Columns < 4 ? Columns : 4;
  // A port is as wide as an access whose whole warp the rule serves at once.
  localparam int unsigned WarpWords = (Banks < 32 ? 1 : Banks / 32) * (Rule >= heddle_shared_pkg::WideMulticast ? 2 : 1);
  localparam int unsigned PortWords = WarpWords < PassWords ? WarpWords : PassWords;
  localparam int unsigned OperandWords = PortWords < 2 ? 2 : PortWords;
  localparam int unsigned Crossbars = AtomicCycles == 1 ? 2 : 1;
  localparam int unsigned CooldownBits = heddle_pkg::value_bits(AtomicCycles);

  // ---- The request.

  logic [32*AddressBits-1:0] address_d, address_q;
  logic [4095:0] data_q;
  logic [15:0] tag_q;
  logic [3:0] op_q;
  logic [2:0] size_q;
  logic [1:0] splits_d, splits_q;
  logic signed_q, accept, unused_address;

  for (genvar lane = 0; lane < 32; lane++) begin : gen_map
    heddle_shared_map #(.AddressBits(AddressBits), .Columns(Columns)) u_map (
      .address_i(req_address_i[32*lane+:AddressBits]), .address_o(address_d[AddressBits*lane+:AddressBits])
    );
  end
  assign unused_address = ^req_address_i;

  heddle_shared_grouper #(.Banks(Banks), .Rule(Rule), .AddressBits(AddressBits)) u_grouper (
    .lanes_i(req_lanes_i), .address_i(address_d), .size_i(req_size_i),
    .atomic_i(req_op_i >= heddle_shared_pkg::OpExchange), .splits_o(splits_d)
  );

  assign accept = req_valid_i && req_ready_o;

  always_ff @(posedge clk_i) begin
    if (accept) begin
      {tag_q, op_q, size_q, signed_q, splits_q} <= {req_tag_i, req_op_i, req_size_i, req_signed_i, splits_d};
      address_q <= address_d;
      data_q <= req_data_i;
    end
  end

  // ---- A pass's first cycle: which lanes it serves, and on which ports.

  function automatic logic [31:0] lowest_group(input logic [31:0] lanes);
    logic [31:0] half;
    half = lanes[15:0] != '0 ? lanes & 32'h0000_ffff : lanes;
    if (splits_q == 2'd0) lowest_group = lanes;
    else if (splits_q == 2'd1 || (half & 32'h00ff_00ff) == '0) lowest_group = half;
    else lowest_group = half & 32'h00ff_00ff;
  endfunction

  logic [31:0] waiting_d, waiting_q, contenders, served;
  logic [32*6-1:0] counts;
  logic [1:0] next_word_d, next_word_q;
  logic empty_pass_d, empty_pass_q;  // Multicast follows each group of a 16-byte access with one.
  logic [CooldownBits-1:0] cycles, cooldown_q;  // Of a pass, and until the next may start.
  logic [7:0] passes_q;
  logic underway_q, pass, last;

  assign pass = underway_q && cooldown_q == '0;
  assign contenders = empty_pass_q ? '0 : lowest_group(waiting_q);
  assign cycles = CooldownBits'(op_q >= heddle_shared_pkg::OpCount ? AtomicCycles : PassCycles);

  heddle_shared_resolver #(.Banks(Banks), .Columns(Columns), .AddressBits(AddressBits), .Rule(Rule)) u_resolver (
    .clk_i, .load_i(accept), .address_i(address_d), .eight_byte_i(req_eight_byte_i), .contenders_i(contenders),
    .atomic_i(op_q >= heddle_shared_pkg::OpExchange), .counts_i(op_q == heddle_shared_pkg::OpCount),
    .served_o(served), .counts_o(counts)
  );

  assign next_word_d = empty_pass_q ? 2'd0 : (next_word_q + 2'(PassWords)) & heddle_shared_pkg::word_span(size_q);
  assign waiting_d = next_word_d == 2'd0 ? waiting_q & ~served : waiting_q;
  assign empty_pass_d = Rule == heddle_shared_pkg::Multicast && size_q == 3'd4 && !empty_pass_q &&
      next_word_d == 2'd0 && served == contenders;
  assign last = waiting_d == '0 && !empty_pass_d;
  assign req_ready_o = pass ? last && cycles == CooldownBits'(1) : !underway_q && cooldown_q >> 1 == '0;
  assign req_passes_o = passes_q + 8'(pass);

  always_ff @(posedge clk_i) begin
    if (pass) begin
      {waiting_q, next_word_q, empty_pass_q, passes_q} <= {waiting_d, next_word_d, empty_pass_d, req_passes_o};
      underway_q <= !last;
      cooldown_q <= cycles - 1'b1;
    end else if (cooldown_q != '0) begin
      cooldown_q <= cooldown_q - 1'b1;
    end
    if (accept) {waiting_q, passes_q, underway_q} <= {req_lanes_i, 8'd0, 1'b1};
    if (!rst_ni) {waiting_q, next_word_q, empty_pass_q, underway_q, cooldown_q} <= '0;
  end

  logic [127:0] shares_d, shares_q;
  logic [32*AddressBits-1:0] port_address_d, port_address_q;
  logic [32*OperandWords*32-1:0] operands_d, operands_q;
  logic [4*PortWords*32-1:0] bytes_d, bytes_q;

  heddle_shared_ports #(
    .AddressBits(AddressBits), .PortWords(PortWords), .PassWords(PassWords), .OperandWords(OperandWords)
  ) u_ports (
    .contenders_i(contenders), .served_i(served), .size_i(size_q), .first_word_i(next_word_q), .address_i(address_q),
    .data_i(data_q), .counts_i(op_q == heddle_shared_pkg::OpCount), .lane_counts_i(counts),
    .shares_o(shares_d), .address_o(port_address_d), .operands_o(operands_d), .bytes_o(bytes_d)
  );

  // ---- Its way through the banks.

  heddle_shared_pkg::pass_t opening_q;
  logic [15:0] crossing_tag_q, done_tag_q;
  logic opens_q, crosses_last_q, done_q;
  logic stores, stores_late, stores_late_q;

  assign stores = opens_q && opening_q.op != heddle_shared_pkg::OpLoad;
  assign stores_late = Crossbars == 2 || opening_q.op != heddle_shared_pkg::OpStore;

  always_ff @(posedge clk_i) begin
    if (pass) begin
      opening_q <= {tag_q, op_q, size_q, signed_q, last};
      shares_q <= shares_d;
      port_address_q <= port_address_d;
      operands_q <= operands_d;
      bytes_q <= bytes_d;
    end
    {done_tag_q, crossing_tag_q} <= {crossing_tag_q, opening_q.tag};
    {done_q, crosses_last_q, opens_q} <= {crosses_last_q, opens_q && opening_q.last, pass};
    stores_late_q <= stores && stores_late;
    if (!rst_ni) {done_q, crosses_last_q, opens_q, stores_late_q} <= '0;
  end

  logic [32*PortWords*32-1:0] loaded, stored;
  logic [PortWords*32-1:0] lane_stored[32];
  logic [127:0] lane_results[32];
  logic [4095:0] results;

  always_comb for (int lane = 0; lane < 32; lane++) stored[PortWords*32*lane+:PortWords*32] = lane_stored[lane];

  always_comb begin
    results = 'x;
    if (done_q) begin
      for (int lane = 0; lane < 32; lane++) begin
        for (int word = 0; word < 4; word++) results[32*(32*word+lane)+:32] = lane_results[lane][32*word+:32];
      end
    end
  end

  heddle_shared_banks #(.Columns(Columns), .Rows(Rows), .PortWords(PortWords), .Crossbars(Crossbars)) u_banks (
    .clk_i, .open_i(opens_q), .address_i(port_address_q), .bytes_i(bytes_q), .loaded_o(loaded),
    .store_i(stores_late_q || (stores && !stores_late)), .stored_i(stored)
  );

  for (genvar lane = 0; lane < 32; lane++) begin : gen_lane
    logic [127:0] from_ports, result;
    logic [PortWords*32-1:0] own_stored;

    assign lane_results[lane] = result;
    assign lane_stored[lane] = own_stored;

    for (genvar word = 0; word < 4; word++) begin : gen_word
      localparam int unsigned Port = lane ^ heddle_shared_pkg::lender(word % PassWords / PortWords);
      assign from_ports[32*word+:32] = loaded[32*(PortWords*Port+word%PortWords)+:32];
    end

    heddle_shared_lane #(.PortWords(PortWords), .OperandWords(OperandWords), .Crossbars(Crossbars)) u_lane (
      .clk_i, .open_i(opens_q), .op_i(opening_q.op), .size_i(opening_q.size), .signed_i(opening_q.is_signed),
      .shares_i({shares_q[96+lane], shares_q[64+lane], shares_q[32+lane], shares_q[lane]}),
      .offset_i(port_address_q[AddressBits*lane+:4]), .operands_i(operands_q[OperandWords*32*lane+:OperandWords*32]),
      .loaded_i(from_ports), .stored_o(own_stored), .result_o(result)
    );
  end

  // ---- The way back to the register file.

  logic responses_idle;

  heddle_delay_line #(.Width(16 + 4096), .Cycles(Latency - 5)) u_responses (
    .clk_i, .rst_ni, .idle_o(responses_idle),
    .valid_i(done_q), .data_i({done_tag_q, results}), .valid_o(rsp_valid_o), .data_o({rsp_tag_o, rsp_data_o})
  );

  assign idle_o = !underway_q && cooldown_q == '0 && !opens_q && !crosses_last_q && !done_q && responses_idle;

`ifndef SYNTHESIS
  RequestIsWellFormed: assert property (@(posedge clk_i) disable iff (!rst_ni)
      req_valid_i |-> req_lanes_i != '0 && req_size_i <= 3'd4 && req_op_i <= heddle_shared_pkg::OpDecrement)
    else $error("a request has no lanes, or an unknown size or operation");
  RequestHeldUntilTaken: assert property (@(posedge clk_i) disable iff (!rst_ni)
      req_valid_i && !req_ready_o |=> req_valid_i && $stable(req_tag_i))
    else $error("a request changed or was withdrawn while it waited");
  EveryPassServesALane: assert property (@(posedge clk_i) disable iff (!rst_ni) contenders != '0 |-> served != '0)
    else $error("a pass served none of the waiting lanes");
`endif
endmodule
