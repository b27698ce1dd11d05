// The register after a stage of a lane, or a wire where the latency leaves none. It loads only what is valid, so that
// its clock can be gated. It needs no reset: the frame says which results count.
module heddle_stage_register #(
  parameter int unsigned Width   = 32,
  parameter logic        Present = 1'b1
) (
  input  logic             clk_i,
  input  logic             valid_i,
  input  logic [Width-1:0] data_i,
  output logic             valid_o,
  output logic [Width-1:0] data_o
);
  if (Present) begin : gen_register
    always_ff @(posedge clk_i) begin
      valid_o <= valid_i;
      if (valid_i) data_o <= data_i;
    end
  end else begin : gen_wire
    logic unused_clock;
    assign unused_clock = clk_i;
    assign valid_o = valid_i;
    assign data_o = data_i;
  end
endmodule
