// A counter for each of Count things, which runs down to 0. A register holds one bit of all of them.
module heddle_countdowns #(
  parameter int unsigned Count = 24,
  parameter int unsigned Bits  = 5,
  parameter int unsigned Ports = 1   // The highest wins.
) (
  input  logic                   clk_i,
  input  logic [Ports*Count-1:0] loads_i,
  input  logic [Ports*Bits-1:0]  values_i,
  output logic [Count-1:0]       running_o  // Means nothing before a counter's first load.
);
  logic [Count-1:0] loaded;

  always_comb begin
    loaded = '0;
    for (int port = 0; port < Ports; port++) loaded = loaded | loads_i[Count*port+:Count];
  end

  for (genvar b = 0; b < Bits; b++) begin : gen_bit
    logic [Count-1:0] borrows, any, ones, bits_q;

    if (b == 0) begin : gen_lowest
      assign {borrows, any} = {running_o, bits_q};
    end else begin : gen_higher
      assign borrows = gen_bit[b-1].borrows & ~gen_bit[b-1].bits_q;
      assign any = gen_bit[b-1].any | bits_q;
    end

    always_comb begin
      ones = bits_q ^ borrows;
      if (loaded != '0) begin
        for (int port = 0; port < Ports; port++) begin
          ones = ones & ~loads_i[Count*port+:Count] | (values_i[Bits*port+b] ? loads_i[Count*port+:Count] : '0);
        end
      end
    end

    always_ff @(posedge clk_i) bits_q <= ones;
  end

  assign running_o = gen_bit[Bits-1].any;
endmodule
