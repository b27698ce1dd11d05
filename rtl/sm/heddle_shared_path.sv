// Shared memory, and what turns its responses into writes and timings.
(* keep_hierarchy *)
module heddle_shared_path #(
  parameter int unsigned Banks        = 16,
  parameter int unsigned Bytes        = 16384,
  parameter int unsigned Rule         = heddle_shared_pkg::HalfWarpBroadcast,
  parameter int unsigned PassCycles   = 2,
  parameter int unsigned AtomicCycles = 2,
  parameter int unsigned Latency      = 26,  // From the start of an access's last pass to the use of its result.
  parameter int unsigned ReplayCycles = 0    // More for each conflict.
) (
  input  logic                        clk_i,
  input  logic                        rst_ni,
  input  logic                        valid_i,
  output logic                        ready_o,
  input  logic                        room_i,  // For results.
  input  logic [3:0]                  op_i,
  input  logic [2:0]                  size_i,
  input  logic                        is_signed_i,
  input  logic                        serial_i,
  input  logic [1:0]                  layout_i,
  input  logic [31:0]                 lanes_i,
  input  logic [1023:0]               addresses_i,
  input  logic [4095:0]               data_i,  // A compare-and-swap expects words 2 and 3.
  input  heddle_sm_pkg::destination_t destination_i,

  output logic                        write_valid_o,
  output heddle_sm_pkg::write_t       write_o,
  output logic [4095:0]               write_data_o,

  output heddle_sm_pkg::timing_t      timing_o,
  output logic                        passes_valid_o,  // Once for each access, when it has made them.
  output logic [7:0]                  passes_o,
  output logic                        free_o,          // The banks are.
  output logic                        idle_o
);
  heddle_sm_pkg::destination_t started;
  logic [4095:0] data, response;
  logic [63:0] serial_data;
  logic [31:0] started_lanes, serial_lane;
  logic [15:0] tag;
  logic [7:0] passes, earlier_passes_q;
  logic banks_clock, banks_ready, banks_idle, responds, underway_q, ends_q, is_atomic_q, starts, unused_full, unused_empty, unused_tag;
  logic serial_request, serial_exchanges, serial_is_last, serial_done, serial_loads;

  heddle_serial_atomic u_serial (
    .clk_i, .rst_ni, .valid_i(valid_i && serial_i), .done_o(serial_done), .op_i, .is_float_i(size_i == 3'd2), .is_signed_i, .lanes_i, .data_i,
    .request_o(serial_request), .taken_i(starts), .exchanges_o(serial_exchanges), .is_last_o(serial_is_last), .lane_o(serial_lane),
    .stored_o(serial_data), .loaded_i(responds && tag[1]), .response_i(response[2047:0])
  );

  assign serial_loads = serial_i && !serial_exchanges;
  assign started_lanes = serial_i ? serial_lane : lanes_i;

  always_comb begin
    data = 'x;
    started = destination_i;
    if (valid_i) data = data_i;
    if (valid_i && op_i == heddle_shared_pkg::OpCompareSwap) data[2047:1024] = data_i[2048+:1024];
    if (valid_i && serial_i) begin
      data[1023:0] = {32{serial_data[31:0]}};
      data[2047:1024] = {32{serial_data[63:32]}};
      if (!serial_is_last) started.entries = '0;
      if (serial_loads) started.words = '0;
    end
  end

  assign ready_o = serial_i ? serial_done : banks_ready;
  assign free_o = banks_ready;
  assign starts = valid_i && (!serial_i || serial_request && room_i) && banks_ready;
  assign passes_valid_o = underway_q && banks_ready && ends_q;
  assign passes_o = earlier_passes_q + passes;
  assign idle_o = banks_idle && !underway_q;
  assign write_valid_o = responds && tag[0];
  assign unused_tag = ^tag;

  heddle_clock_gate u_gate (.clk_i, .enable_i(valid_i || !banks_idle || !rst_ni), .clk_o(banks_clock));

  heddle_shared_memory #(
    .Banks(Banks), .Bytes(Bytes), .Rule(Rule), .PassCycles(PassCycles), .AtomicCycles(AtomicCycles),
    .Latency(5)
  ) u_memory (
    .clk_i(banks_clock), .rst_ni, .req_valid_i(starts), .req_ready_o(banks_ready), .req_passes_o(passes),
    .req_tag_i({14'b0, serial_loads, started.words != '0}),
    .req_op_i(!serial_i ? op_i : serial_exchanges ? heddle_shared_pkg::OpExchange : heddle_shared_pkg::OpLoad), .req_size_i(size_i),
    .req_signed_i(is_signed_i), .req_eight_byte_i(1'b0), .req_lanes_i(started_lanes), .req_address_i(addresses_i), .req_data_i(data),
    .rsp_valid_o(responds), .rsp_tag_o(tag), .rsp_data_o(response), .idle_o(banks_idle)
  );

  heddle_sm_pkg::destination_t destination;
  logic [31:0] lanes;
  logic [1:0] layout;

  heddle_fifo #(.Width(heddle_sm_pkg::DestinationBits + 34), .Depth(8)) u_destinations (
    .clk_i, .rst_ni, .push_i(starts && started.words != '0), .full_o(unused_full), .pop_i(write_valid_o), .empty_o(unused_empty),
    .data_i({started, layout_i, layout_i == heddle_sm_pkg::ByLane ? started_lanes : 32'hffff_ffff}), .data_o({destination, layout, lanes})
  );

  logic [1023:0] matrix;  // Word w of row r is element 8 w + r.

  assign write_o = {destination, 64'b0, lanes};

  always_comb begin
    write_data_o = 'x;
    matrix = 'x;
    if (write_valid_o) write_data_o = response;
    if (write_valid_o && layout != heddle_sm_pkg::ByLane) begin
      for (int number = 0; number < 4; number++) begin
        for (int word = 0; word < 4; word++) matrix[256*word+:256] = response[1024*word+256*number+:256];
        for (int lane = 0; lane < 32; lane++) begin
          write_data_o[1024*number+32*lane+:32] = layout == heddle_sm_pkg::ByRow ? matrix[256*(lane%4)+32*(lane/4)+:32]
              : {matrix[256*(lane/8)+64*(lane%4)+32+16*(lane/4%2)+:16], matrix[256*(lane/8)+64*(lane%4)+16*(lane/4%2)+:16]};
        end
      end
    end
  end

  // The passes that the same lanes need without a conflict: one for each group that the rule serves at once.
  localparam int unsigned HalvedSize = (Banks > 64 ? 5 : Banks > 32 ? 4 : 3) + (Rule == heddle_shared_pkg::WideMulticast ? 1 : 0);
  logic [3:0] quarters, least_q;
  logic [2:0] halves, groups;
  logic [7:0] conflicts;
  logic [21:0] timed_q;
  assign quarters = {lanes_i[31:24] != '0, lanes_i[23:16] != '0, lanes_i[15:8] != '0, lanes_i[7:0] != '0};
  assign halves = 3'(quarters[3:2] != '0) + 3'(quarters[1:0] != '0);
  assign groups = Rule == heddle_shared_pkg::HalfWarpBroadcast || size_i == 3'(HalvedSize) ? halves : size_i == 3'(HalvedSize + 1) ? 3'($countones(quarters)) : 3'd1;
  assign conflicts = passes_o > 8'(least_q) ? passes_o - 8'(least_q) : '0;

  always_ff @(posedge clk_i) begin
    if (starts) begin
      least_q <= 4'(groups) << (Rule == heddle_shared_pkg::HalfWarpBroadcast && size_i > 3'd2 ? size_i - 3'd2 : 3'd0);
      timed_q <= {destination_i.warp, destination_i.entries};
      {ends_q, is_atomic_q} <= {!serial_i || serial_is_last, op_i >= heddle_shared_pkg::OpCount};
    end
    if (underway_q && banks_ready) earlier_passes_q <= ends_q ? '0 : passes_o;
    timing_o <= {timed_q, passes_valid_o && rst_ni, 1'b0,
                 heddle_sm_pkg::LatencyBits'(Latency - 3 - (is_atomic_q ? AtomicCycles : PassCycles) + 32'(conflicts) * ReplayCycles)};
    underway_q <= starts || (underway_q && !banks_ready);
    if (!rst_ni) {underway_q, earlier_passes_q} <= '0;
  end
endmodule
