// Which of L1's loads goes next. Each has a tag, in a ring, and may go once its look-up is over, its data has arrived and
// the earlier lines of its instruction have gone. The data may be that of an earlier tag, its source.
module heddle_load_order #(
  parameter  int unsigned Tags    = 128,  // A power of two, at least 32.
  parameter  int unsigned Transit = 20,   // The cycles of a look-up.
  parameter  logic        Borrows = 1'b1, // Otherwise each is its own source.
  localparam int unsigned TagBits = $clog2(Tags)
) (
  input  logic                 clk_i,
  input  logic                 rst_ni,
  input  logic                 push_i,
  input  logic [TagBits-1:0]   tag_i,
  input  logic                 loads_i,     // Anything else can only be a source.
  input  logic                 has_data_i,
  input  logic [TagBits-1:0]   source_i,    // Unless it has.
  input  logic                 is_last_i,   // Of its instruction.
  input  logic [1:0]           arrives_i,
  input  logic [2*TagBits-1:0] arrivals_i,
  output logic [Tags-1:0]      waiting_o,
  output logic                 valid_o,
  input  logic                 ready_i,
  output logic [TagBits-1:0]   tag_o
);
  localparam int unsigned Groups = Tags / 32;
  localparam int unsigned GroupBits = heddle_pkg::index_bits(Groups);

  logic [Tags-1:0] ripe_q, arrived_q, chained_q, arriving, eligible;
  logic [TagBits-1:0] ripening, choice;
  logic ripens, continues_q, has_arrived, unused_idle;

  heddle_delay_line #(.Width(TagBits), .Cycles(Transit)) u_transit (
    .clk_i, .rst_ni, .valid_i(push_i), .data_i(tag_i), .valid_o(ripens), .data_o(ripening), .idle_o(unused_idle)
  );

  if (Borrows) begin : gen_sources
    logic [TagBits*Tags-1:0] sources_q;  // For each bit of a source, the tags that have it.
    logic [Tags-1:0] matching;

    always_ff @(posedge clk_i) if (push_i) for (int b = 0; b < TagBits; b++) sources_q[Tags*b+32'(tag_i)] <= source_i[b];

    always_comb begin
      arriving = '0;
      matching = 'x;
      for (int port = 0; port < 2; port++) begin
        if (arrives_i[port]) begin
          matching = '1;
          for (int b = 0; b < TagBits; b++) matching = matching & (arrivals_i[TagBits*port+b] ? sources_q[Tags*b+:Tags] : ~sources_q[Tags*b+:Tags]);
          arriving = arriving | matching;
        end
      end
    end

    assign has_arrived = source_i != tag_i && (arrived_q[source_i] || (arrives_i[0] && arrivals_i[0+:TagBits] == source_i) ||
                                               (arrives_i[1] && arrivals_i[TagBits+:TagBits] == source_i));
  end else begin : gen_own
    logic unused_sources;
    assign arriving = arrives_i[0] ? Tags'(1) << arrivals_i[0+:TagBits] : '0;
    assign {has_arrived, unused_sources} = {1'b0, ^{source_i, arrives_i, arrivals_i}};
  end

  logic [Groups-1:0] groups, lowest_group;
  logic [GroupBits-1:0] group;

  assign eligible = waiting_o & ripe_q & arrived_q & ~(chained_q & {waiting_o[Tags-2:0], waiting_o[Tags-1]});
  for (genvar g = 0; g < Groups; g++) begin : gen_group
    assign groups[g] = eligible[32*g+:32] != '0;
  end

  heddle_lowest_set #(.Count(Groups)) u_lowest (.bits_i(groups), .lowest_o(lowest_group));
  heddle_encoder #(.Count(Groups)) u_group (.one_hot_i(lowest_group), .index_o(group));

  logic [5*Groups-1:0] firsts;

  always_comb begin
    firsts = 'x;
    if (groups != '0) for (int g = 0; g < Groups; g++) firsts[5*g+:5] = heddle_sm_pkg::lane_number(heddle_sm_pkg::lowest_lane(eligible[32*g+:32]));
  end
  assign choice = TagBits'({group, firsts[5*group+:5]});

  always_ff @(posedge clk_i) begin
    if (arrives_i != '0) arrived_q <= arrived_q | arriving;
    if (push_i) begin
      waiting_o[tag_i] <= loads_i;
      arrived_q[tag_i] <= has_data_i || has_arrived;
      ripe_q[tag_i] <= 1'b0;
      chained_q[tag_i] <= continues_q;
      continues_q <= loads_i && !is_last_i;
    end
    if (ripens) ripe_q[ripening] <= 1'b1;
    if (!valid_o || ready_i) begin
      {valid_o, tag_o} <= {groups != '0, choice};
      if (groups != '0) waiting_o[choice] <= 1'b0;
    end
    if (!rst_ni) waiting_o <= '0;
    if (!rst_ni) {valid_o, continues_q} <= '0;
  end

`ifndef SYNTHESIS
  EachResponseComesOnce: assert property (@(posedge clk_i) disable iff (!rst_ni) arrives_i[0] |-> !arrived_q[arrivals_i[0+:TagBits]])
    else $error("a response came twice");
`endif
endmodule
