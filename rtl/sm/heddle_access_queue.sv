// The queue that every memory instruction, shuffle and service passes, in the order of issue. Each scheduler has its own
// places, which an instruction reaches when it leaves its collector. It then has a cycle in which its offset is added.
// A texture gets its addresses from the coprocessor instead.
(* keep_hierarchy *)
module heddle_access_queue #(
  parameter  int unsigned Schedulers = 1,
  parameter  int unsigned Places     = 8,
  localparam int unsigned NumberBits = heddle_pkg::index_bits(Schedulers),
  localparam int unsigned AccessBits = heddle_sm_pkg::AccessBits
) (
  input  logic                             clk_i,
  input  logic                             rst_ni,
  input  logic [Schedulers-1:0]            issued_i,
  input  logic [NumberBits-1:0]            first_i,  // Of those that issued together.
  input  logic [Schedulers-1:0]            push_i,
  input  logic [Schedulers*AccessBits-1:0] accesses_i,
  input  logic [Schedulers*32-1:0]         offsets_i,
  input  logic [Schedulers*6144-1:0]       rows_i,
  output logic [Schedulers-1:0]            texels_ready_o,
  input  logic                             texels_valid_i,
  input  logic [2047:0]                    texels_i,

  output logic                             valid_o,
  input  logic                             taken_i,
  output heddle_sm_pkg::access_t           access_o,
  output logic [2047:0]                    addresses_o,

  input  logic                             reads_i,   // The data of the one that was taken last, until it is done.
  input  logic                             done_i,
  output logic [4095:0]                    data_o
);
  logic [Schedulers-1:0] together, served_q, next, empty;
  logic [NumberBits-1:0] first, number, number_q, head_q;
  logic [AccessBits+32+2047:0] entries[Schedulers];
  logic [4095:0] data[Schedulers];
  logic none, has_next, is_texture, adds, is_last, unused_order;

  heddle_fifo #(.Width(Schedulers + NumberBits), .Depth(Schedulers * Places)) u_order (
    .clk_i, .rst_ni, .push_i(issued_i != '0), .data_i({issued_i, first_i}), .full_o(unused_order), .pop_i(adds && is_last),
    .data_o({together, first}), .empty_o(none)
  );

  if (Schedulers == 1) begin : gen_alone
    logic unused_turns;
    assign {next, number, is_last, unused_turns} = {3'b101, ^{together, first, served_q}};
  end else begin : gen_turns
    heddle_round_robin #(.Count(Schedulers)) u_turns (.requests_i(together & ~served_q), .last_i(first - 1'b1), .grant_o(next), .index_o(number));
    assign is_last = (served_q | next) == together;
  end

  for (genvar s = 0; s < Schedulers; s++) begin : gen_scheduler
    logic [2:0] unused_flags;

    heddle_fifo #(.Width(AccessBits + 32 + 2048), .Depth(Places)) u_accesses (
      .clk_i, .rst_ni, .push_i(push_i[s]), .data_i({accesses_i[AccessBits*s+:AccessBits], offsets_i[32*s+:32], rows_i[6144*s+:2048]}),
      .full_o(unused_flags[0]), .pop_i(adds && next[s]), .data_o(entries[s]), .empty_o(empty[s])
    );
    heddle_fifo #(.Width(4096), .Depth(Places)) u_data (
      .clk_i, .rst_ni, .push_i(push_i[s]), .data_i(rows_i[6144*s+2048+:4096]), .full_o(unused_flags[1]), .pop_i(done_i && head_q == s),
      .data_o(data[s]), .empty_o(unused_flags[2])
    );
  end

  heddle_sm_pkg::access_t access;
  logic [2047:0] bases, sums;
  logic [31:0] offset;

  assign has_next = !valid_o && !none && (next & ~empty) != '0;
  assign is_texture = has_next && access.opcode == heddle_decoder_pkg::OpTex;
  assign texels_ready_o = is_texture ? next : '0;
  assign adds = has_next && (!is_texture || texels_valid_i);

  always_comb begin
    {access, offset, bases} = 'x;
    sums = 'x;
    if (has_next) begin
      {access, offset, bases} = entries[number];
      for (int lane = 0; lane < 32; lane++) sums[64*lane+:64] = {bases[1024+32*lane+:32], bases[32*lane+:32]} + 64'($signed(offset));
    end
  end

  always_comb begin
    data_o = 'x;
    if (reads_i) data_o = data[head_q];
  end

  always_ff @(posedge clk_i) begin
    if (taken_i) {valid_o, head_q} <= {1'b0, number_q};
    if (adds) begin
      {valid_o, number_q, access_o, served_q} <= {1'b1, number, access, is_last ? Schedulers'(0) : served_q | next};
      addresses_o <= is_texture ? texels_i : sums;
    end
    if (!rst_ni) {valid_o, served_q} <= '0;
  end
endmodule
