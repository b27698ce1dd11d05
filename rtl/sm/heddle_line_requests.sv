// Turns the global or local lanes of one access into requests to L1, by way of the coalescer. Its inputs stay as they are
// until done_o. A store or an atomic takes a cycle for each word of its operands. Lanes of an atomic that share a word go
// in separate requests, the lowest first.
module heddle_line_requests #(
  parameter int unsigned Rule = heddle_coalescer_pkg::StrictHalfWarp
) (
  input  logic                        clk_i,
  input  logic                        rst_ni,

  input  logic                        early_i,     // It has its lanes, addresses, size and cached_i, and will be valid.
  input  logic                        valid_i,
  output logic                        done_o,
  input  heddle_sm_pkg::request_t     request_i,   // But for its line and sectors. A fence has no lanes.
  input  logic [31:0]                 lanes_i,
  input  logic [32*48-1:0]            addresses_i,
  input  logic [4095:0]               data_i,      // A compare-and-swap expects words 2 and 3.
  input  logic                        compares_i,
  input  logic                        cached_i,
  input  logic                        is_signed_i,
  input  heddle_sm_pkg::destination_t destination_i,

  output logic                        valid_o,
  input  logic                        ready_i,
  output heddle_sm_pkg::request_t     request_o,
  output logic                        cached_o,
  output logic [2:0]                  pieces_o,
  output heddle_sm_pkg::gather_t      gather_o,
  output logic [127:0]                bytes_o,
  output logic [2047:0]               data_o       // {expected, stored}
);
  localparam int unsigned LineBits = heddle_sm_pkg::LineBits;

  logic [LineBits-1:0] line, line_q;
  logic [31:0] lanes, waiting_q, round_q, first_on_words;
  logic [3:0] sectors, sectors_q;
  logic [2:0] pieces, pieces_q;
  logic [1:0] step_q, last_word;
  logic offers, offered_q, access_ready, transaction, last, last_q, held_q, chosen_q, fences, atomic, takes;
  logic unused_cached, unused_local, unused_idle, unused_request;

  assign fences = request_i.kind == heddle_sm_pkg::Fence;
  assign atomic = request_i.kind == heddle_sm_pkg::Atomic;
  assign offers = early_i || (valid_i && !offered_q && !fences);
  assign unused_request = ^{request_i.line, request_i.sectors};

  heddle_coalescer #(.Rule(Rule), .Width(1)) u_coalescer (
    .clk_i, .rst_ni, .access_valid_i(offers), .access_ready_o(access_ready), .access_lanes_i(lanes_i),
    .access_address_i(addresses_i), .access_size_i(request_i.size), .access_cached_i(cached_i), .access_local_i(1'b0),
    .valid_o(transaction), .last_o(last), .line_o(line), .lanes_o(lanes), .sectors_o(sectors), .pieces_o(pieces),
    .cached_o(unused_cached), .local_o(unused_local), .taken_i({2'b0, takes}), .idle_o(unused_idle)
  );

  logic [223:0] offsets;

  always_comb begin
    offsets = 'x;
    if (held_q) for (int lane = 0; lane < 32; lane++) offsets[7*lane+:7] = addresses_i[48*lane+:7];
  end

  always_comb begin
    first_on_words = waiting_q;
    if (held_q && !chosen_q) begin
      for (int lane = 1; lane < 32; lane++) begin
        for (int lower = 0; lower < lane; lower++) begin
          first_on_words[lane] = first_on_words[lane] && !(waiting_q[lower] && offsets[7*lower+2+:5] == offsets[7*lane+2+:5]);
        end
      end
    end
  end

  logic [1023:0] scattered;
  logic [127:0] written;
  logic [2047:0] merged;
  logic steps, expects, round_ends, transaction_ends;

  assign last_word = request_i.kind == heddle_sm_pkg::Read ? 2'd0 : heddle_shared_pkg::word_span(request_i.size);
  assign expects = compares_i && step_q[1];
  assign steps = valid_i && held_q && chosen_q && (!valid_o || ready_i);
  assign round_ends = steps && step_q == (compares_i ? last_word | 2'b10 : last_word);
  assign transaction_ends = round_ends && round_q == waiting_q;
  assign takes = transaction && (!held_q || transaction_ends);
  assign done_o = fences ? valid_i && (!valid_o || ready_i) : transaction_ends && last_q;

  heddle_scatter u_scatter (
    .lanes_i(held_q && request_i.kind != heddle_sm_pkg::Read ? round_q : '0), .offsets_i(offsets), .size_i(request_i.size),
    .word_i(step_q & last_word), .data_i(data_i[1024*step_q+:1024]), .bytes_o(written), .line_o(scattered)
  );

  always_comb begin
    merged = data_o;
    if (written != '0) begin
      for (int word = 0; word < 32; word++) begin
        if (written[4*word+:4] != '0 && expects) merged[1024+32*word+:32] = scattered[32*word+:32];
        if (written[4*word+:4] != '0 && !expects) merged[32*word+:32] = scattered[32*word+:32];
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (offers && access_ready) offered_q <= 1'b1;
    if (done_o) offered_q <= 1'b0;

    if (held_q && !chosen_q) {round_q, chosen_q} <= {first_on_words, 1'b1};
    if (steps) begin
      step_q <= round_ends ? 2'd0 : step_q == last_word ? 2'd2 : step_q + 2'd1;
      bytes_o <= step_q == 2'd0 ? written : bytes_o | written;
      data_o <= merged;
    end
    if (round_ends) {waiting_q, chosen_q} <= {waiting_q & ~round_q, 1'b0};
    if (transaction_ends) held_q <= 1'b0;
    if (takes) {held_q, chosen_q, waiting_q, round_q, line_q, sectors_q, pieces_q, last_q} <= {1'b1, !atomic, lanes, lanes, line, sectors, pieces, last};

    if (ready_i) valid_o <= 1'b0;
    if (round_ends || done_o) begin
      {valid_o, cached_o, pieces_o} <= {1'b1, cached_i && !fences, pieces_q};
      request_o <= {request_i.kind, line_q, sectors_q, request_i.ordered, request_i.returns, request_i.atomic_op,
                    request_i.atomic_type, request_i.size};
      gather_o <= {destination_i.warp, done_o ? destination_i.entries : 16'b0, destination_i.address, destination_i.words,
                   destination_i.first, destination_i.second, request_i.size, is_signed_i, round_q, offsets};
    end
    if (!rst_ni) {offered_q, held_q, step_q, valid_o} <= '0;
  end
endmodule
