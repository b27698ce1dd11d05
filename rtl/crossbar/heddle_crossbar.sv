// One output of the crossbar, with a queue for each input. Model twin: heddle::model::CrossbarPort.
//
// A packet moves when valid and ready are both high. While the output is free, it shows the oldest packet of the first
// input after the last one granted, and keeps to it until it is taken. The packet then holds the output for its flits.
module heddle_crossbar #(
  parameter  int unsigned Inputs    = 4,
  parameter  int unsigned Depth     = 4,
  parameter  int unsigned TagBits   = 8,  // A tag stands for all that a packet carries.
  localparam int unsigned FlitBits  = 16,
  localparam int unsigned InputBits = heddle_pkg::index_bits(Inputs)
) (
  input  logic                       clk_i,
  input  logic                       rst_ni,

  input  logic [Inputs-1:0]          in_valid_i,
  output logic [Inputs-1:0]          in_ready_o,
  input  logic [Inputs*TagBits-1:0]  in_tag_i,
  input  logic [Inputs*FlitBits-1:0] in_flits_i,  // At least 1.

  output logic                       out_valid_o,
  input  logic                       out_ready_i,
  output logic [InputBits-1:0]       out_input_o,
  output logic [TagBits-1:0]         out_tag_o,

  output logic                       idle_o
);
  logic [FlitBits+TagBits-1:0] heads[Inputs];
  logic [Inputs-1:0] filled, requests, grant;
  logic [InputBits-1:0] last_q;
  logic [FlitBits-1:0] flits, busy_q;
  logic stalled_q;

  for (genvar i = 0; i < Inputs; i++) begin : gen_input
    heddle_packet_queue #(.Width(FlitBits + TagBits), .Depth(Depth)) u_queue (
      .clk_i,
      .rst_ni,
      .push_i  (in_valid_i[i] && in_ready_o[i]),
      .data_i  ({in_flits_i[i*FlitBits+:FlitBits], in_tag_i[i*TagBits+:TagBits]}),
      .room_o  (in_ready_o[i]),
      .pop_i   (grant[i] && out_ready_i),
      .head_o  (heads[i]),
      .filled_o(filled[i])
    );
  end

  always_comb begin
    if (busy_q != '0) requests = '0;
    else if (stalled_q) requests = Inputs'(1) << last_q;
    else requests = filled;
  end

  heddle_round_robin #(.Count(Inputs)) u_arbiter (
    .requests_i(requests),
    .last_i    (last_q),
    .grant_o   (grant),
    .index_o   (out_input_o)
  );

  assign out_valid_o = requests != '0;
  assign {flits, out_tag_o} = heads[out_input_o];
  assign idle_o = filled == '0 && busy_q == '0;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      last_q    <= InputBits'(Inputs - 1);
      busy_q    <= '0;
      stalled_q <= 1'b0;
    end else if (out_valid_o) begin
      last_q    <= out_input_o;
      stalled_q <= !out_ready_i;
      if (out_ready_i) busy_q <= flits - 1'b1;
    end else if (busy_q != '0) begin
      busy_q <= busy_q - 1'b1;
    end
  end

`ifndef SYNTHESIS
  OutputHeldUntilTaken : assert property (@(posedge clk_i) disable iff (!rst_ni)
      out_valid_o && !out_ready_i |=> out_valid_o && $stable(out_tag_o))
    else $error("a packet changed or was withdrawn while it was stalled");
  PacketsHaveAFlit : assert property (@(posedge clk_i) disable iff (!rst_ni) out_valid_o |-> flits != '0)
    else $error("a packet had no flits");
  OnlyQueuedPacketsGo : assert property (@(posedge clk_i) disable iff (!rst_ni) (grant & ~filled) == '0)
    else $error("an empty queue was granted");
`endif

`ifdef FORMAL
  logic was_reset_q = 1'b0;
  always_ff @(posedge clk_i) was_reset_q <= was_reset_q || !rst_ni;

  always_comb begin
    if (!was_reset_q) begin
      assume (!rst_ni);
    end else begin
      assert ($onehot0(grant));
      assert ((grant & ~filled) == '0);
      assert (out_valid_o == (filled != '0 && busy_q == '0));
      assert (32'(last_q) < Inputs);
      if (stalled_q) assert (out_valid_o && out_input_o == last_q);
    end
  end
`endif
endmodule
