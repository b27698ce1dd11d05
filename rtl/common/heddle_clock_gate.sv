// Passes a rising edge only if enable_i was high before it. Synthesis takes it for a library's clock-gating cell.
module heddle_clock_gate (
  input  logic clk_i,
  input  logic enable_i,
  output logic clk_o
);
  logic enabled;

  always_latch if (!clk_i) enabled = enable_i;
  assign clk_o = clk_i && enabled;
endmodule
