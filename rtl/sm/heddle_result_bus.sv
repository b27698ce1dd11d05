// Brings one write a cycle from the units that all schedulers share to the registers; the lowest source goes first.
(* keep_hierarchy *)
module heddle_result_bus #(
  parameter  int unsigned Sources   = 6,
  localparam int unsigned WriteBits = heddle_sm_pkg::WriteBits
) (
  input  logic                         clk_i,
  input  logic                         rst_ni,
  input  logic [Sources-1:0]           valid_i,
  output logic [Sources-1:0]           ready_o,
  input  logic [Sources*WriteBits-1:0] writes_i,
  input  logic [Sources*1024-1:0]      data_i,

  output logic                         valid_o,
  input  logic                         ready_i,
  output heddle_sm_pkg::write_t        write_o,
  output logic [1023:0]                data_o,
  output logic [21:0]                  written_o  // {warp, entries}
);
  logic [Sources-1:0] first;
  logic [WriteBits-1:0] write;
  logic [1023:0] data;
  logic free;

  heddle_lowest_set #(.Count(Sources)) u_first (.bits_i(valid_i), .lowest_o(first));

  assign free = !valid_o || ready_i;
  assign ready_o = free ? first : '0;

  always_comb begin
    write = writes_i[0+:WriteBits];
    data = data_i[0+:1024];
    for (int source = 1; source < Sources; source++) begin
      if (first[source]) begin
        write = writes_i[WriteBits*source+:WriteBits];
        data = data_i[1024*source+:1024];
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (free) valid_o <= valid_i != '0;
    if (free && valid_i != '0) begin
      write_o <= write;
      data_o <= data;
    end
    if (!rst_ni) valid_o <= 1'b0;
  end

  assign written_o = {write_o.warp, valid_o && ready_i ? write_o.entries : 16'b0};
endmodule
