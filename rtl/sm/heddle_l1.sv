// The data cache, and the SM's port to memory. Tags are looked up at the front of a ring, and lines are filled at its end,
// in order. In between, loads go as their data arrives, so a hit passes a miss. A hit on a line that is not filled yet
// takes its data from the tag that will fill it. Local stores go through to memory and stay too; any other store or
// atomic drops its line. With no Lines, it is only the ring.
(* keep_hierarchy *)
module heddle_l1 #(
  parameter  int unsigned Lines    = 128,
  parameter  int unsigned Ways     = 4,    // A power of two, like the number of sets.
  parameter  int unsigned Tags     = 128,  // The places of the ring: a power of two, at least 32.
  parameter  int unsigned Transit  = 20,   // The least cycles from the front until a load goes.
  localparam int unsigned TagBits  = $clog2(Tags)
) (
  input  logic                    clk_i,
  input  logic                    rst_ni,
  input  logic                    flush_i,

  input  logic                    valid_i,
  output logic                    ready_o,
  output logic                    hit_o,
  input  heddle_sm_pkg::request_t request_i,
  input  logic                    cached_i,
  input  logic                    invalidates_i,  // Of a fence.
  input  heddle_sm_pkg::gather_t  gather_i,
  input  logic [127:0]            bytes_i,
  input  logic [2047:0]           data_i,

  output logic                    request_valid_o,
  input  logic                    request_ready_i,
  output heddle_sm_pkg::request_t request_o,
  output logic [15:0]             request_tag_o,
  output logic [127:0]            request_bytes_o,
  output logic [2047:0]           request_data_o,
  input  logic                    response_valid_i,
  input  logic [15:0]             response_tag_i,
  input  logic [1023:0]           response_data_i,
  input  logic [7:0]              acknowledged_i,  // Requests that return nothing.

  output logic                    valid_o,
  input  logic                    ready_i,
  output heddle_sm_pkg::gather_t  gather_o,
  output logic [1023:0]           line_o,
  output logic                    fenced_o,  // That warp may resume.
  output logic [5:0]              fenced_warp_o,
  output logic                    drained_o, // Every request has left.
  output logic                    idle_o
);
  localparam int unsigned PlaceBits = heddle_pkg::index_bits(Lines);

  heddle_sm_pkg::destination_t destination;
  logic [Tags-1:0] waiting;
  logic [PlaceBits-1:0] place, end_place;
  logic [TagBits-1:0] front_q, end_q, source, going;
  logic [15:0] posted_q;
  logic fences, stays, has_data, queues, posts, sends, sent, accepts, ring_full, ring_empty, port_full, port_empty, unused_bits;
  logic end_fences, end_invalidates, end_fills, end_stores, leaves;

  assign destination = gather_i.destination;
  assign fences = request_i.kind == heddle_sm_pkg::Fence;
  assign queues = request_i.returns || fences || stays;
  assign posts = !request_i.returns && !fences;
  assign sends = !fences && !hit_o;
  assign ready_o = !ring_full && !port_full && posted_q != '1 && !(fences && request_i.ordered && posted_q != '0);
  assign accepts = valid_i && ready_o;
  assign request_valid_o = !port_empty;
  assign sent = request_valid_o && request_ready_i;
  assign drained_o = port_empty;
  assign idle_o = ring_empty && port_empty && posted_q == '0;
  assign unused_bits = ^{response_tag_i, destination};

  logic [1:0] unused_data;

  heddle_fifo #(.Width(128 + 2048), .Depth(2)) u_data (
    .clk_i, .rst_ni, .push_i(accepts && sends), .data_i({bytes_i, data_i}), .full_o(unused_data[0]), .pop_i(sent),
    .data_o({request_bytes_o, request_data_o}), .empty_o(unused_data[1])
  );
  heddle_fifo #(.Width(16 + heddle_sm_pkg::RequestBits), .Depth(2)) u_port (
    .clk_i, .rst_ni, .push_i(accepts && sends), .full_o(port_full), .pop_i(sent), .empty_o(port_empty),
    .data_i({16'(front_q), request_i.kind, request_i.line, cached_i ? 4'hf : request_i.sectors, request_i.ordered, request_i.returns,
             request_i.atomic_op, request_i.atomic_type, request_i.size}),
    .data_o({request_tag_o, request_o})
  );

  heddle_fifo #(.Width(10 + PlaceBits), .Depth(Tags)) u_ring (
    .clk_i, .rst_ni, .push_i(accepts && queues), .full_o(ring_full), .pop_i(leaves), .empty_o(ring_empty),
    .data_i({fences, invalidates_i, cached_i && !hit_o, stays, place, destination.warp}),
    .data_o({end_fences, end_invalidates, end_fills, end_stores, end_place, fenced_warp_o})
  );

  heddle_load_order #(.Tags(Tags), .Transit(Transit), .Borrows(Lines != 0)) u_order (
    .clk_i, .rst_ni, .push_i(accepts && queues), .tag_i(front_q), .loads_i(request_i.returns), .has_data_i(has_data), .source_i(source),
    .is_last_i(destination.entries != '0), .arrives_i({leaves && end_stores, response_valid_i}),
    .arrivals_i({end_q, response_tag_i[TagBits-1:0]}), .waiting_o(waiting), .valid_o, .ready_i, .tag_o(going)
  );

  logic [heddle_sm_pkg::GatherBits-1:0] gathers_q[Tags];
  logic [1023:0] responses_q[Tags];

  assign gather_o = gathers_q[going];
  assign leaves = !ring_empty && !waiting[end_q] && !(valid_o && going == end_q);
  assign fenced_o = leaves && end_fences;

  always_ff @(posedge clk_i) begin
    if (response_valid_i) responses_q[response_tag_i[TagBits-1:0]] <= response_data_i;
    if (accepts && queues) gathers_q[front_q] <= gather_i;
    if (accepts && queues) front_q <= front_q + 1'b1;
    if (leaves) end_q <= end_q + 1'b1;
    posted_q <= posted_q + 16'(accepts && posts) - 16'(acknowledged_i);
    if (!rst_ni) {front_q, end_q, posted_q} <= '0;
  end

  if (Lines == 0) begin : gen_no_cache
    logic unused_cache;
    assign {hit_o, stays, has_data, place, source} = '0;
    assign line_o = responses_q[going];
    assign unused_cache = ^{flush_i, end_invalidates, end_fills, end_place};
  end else begin : gen_cache
    logic [1023:0] lines_q[Lines], stores_q[Tags], filled;
    logic [127:0] stored_bytes_q[Tags], stored_bytes;
    logic [TagBits:0] fillers_q[Lines], filler;  // {it is a store, the last tag that will change the line}
    logic [PlaceBits+TagBits+1:0] origins_q[Tags];
    logic [Lines-1:0] unfilled_q;
    logic [PlaceBits-1:0] going_place;
    logic [TagBits-1:0] going_source;
    logic stores_local, whole, found, borrows, changes, going_borrows, from_store;

    assign stores_local = request_i.kind == heddle_sm_pkg::Write && request_i.line[heddle_sm_pkg::LineBits-1];
    assign whole = stores_local && bytes_i == '1;

    heddle_l1_tags #(.Sets(Lines / Ways), .Ways(Ways)) u_tags (
      .clk_i, .flush_i(!rst_ni || flush_i || (fenced_o && end_invalidates)), .line_i(request_i.line), .takes_i(cached_i || whole),
      .drops_i((request_i.kind == heddle_sm_pkg::Write && !stores_local) || request_i.kind == heddle_sm_pkg::Atomic), .commit_i(accepts),
      .found_o(found), .place_o(place)
    );

    // A store of part of a line has no data to lend until it leaves.
    assign hit_o = cached_i && found;
    assign stays = whole || (stores_local && found);
    assign filler = fillers_q[place];
    assign borrows = hit_o && unfilled_q[place];
    assign has_data = hit_o ? !borrows : whole;
    assign source = borrows ? filler[TagBits-1:0] : front_q;
    assign changes = accepts && (stays || (cached_i && !found));
    assign {going_borrows, from_store, going_place, going_source} = origins_q[going];
    assign stored_bytes = stored_bytes_q[end_q];

    always_comb begin
      line_o = 'x;
      if (valid_o) begin
        if (!going_borrows || going_source - end_q > going - end_q) line_o = lines_q[going_place];
        else line_o = from_store ? stores_q[going_source] : responses_q[going_source];
      end
    end

    always_comb begin
      filled = 'x;
      if (leaves && end_fills) filled = responses_q[end_q];
      if (leaves && end_stores) begin
        filled = lines_q[end_place];
        for (int at = 0; at < 128; at++) if (stored_bytes[at]) filled[8*at+:8] = stores_q[end_q][8*at+:8];
      end
    end

    always_ff @(posedge clk_i) begin
      if (accepts && queues) origins_q[front_q] <= {!hit_o || borrows, borrows && filler[TagBits], place, source};
      if (accepts && stays) begin
        stores_q[front_q] <= data_i[1023:0];
        stored_bytes_q[front_q] <= bytes_i;
      end
      if (leaves && (end_fills || end_stores)) begin
        lines_q[end_place] <= filled;
        if (TagBits'(fillers_q[end_place]) == end_q) unfilled_q[end_place] <= 1'b0;
      end
      if (changes) begin
        fillers_q[place] <= {stays, front_q};
        unfilled_q[place] <= 1'b1;
      end
    end
  end

`ifndef SYNTHESIS
  OnlyPostedRequestsAreAcknowledged: assert property (@(posedge clk_i) disable iff (!rst_ni) 16'(acknowledged_i) <= posted_q)
    else $error("more requests were acknowledged than were sent");
`endif
endmodule
