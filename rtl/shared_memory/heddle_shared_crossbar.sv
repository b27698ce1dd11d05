// One slice of a crossbar. Each output takes the highest of the enabled inputs that are routed to it. Combinational.
// Synthesis maps it once for all slices.
(* keep_hierarchy *)
module heddle_shared_crossbar #(
  parameter int unsigned Inputs  = 32,  // A multiple of 16.
  parameter int unsigned Outputs = 32,
  parameter int unsigned Width   = 8
) (
  input  logic [Outputs*Inputs-1:0] routes_i,  // For each output, a bit for each input.
  input  logic [Inputs-1:0]         enables_i,
  input  logic [Inputs*Width-1:0]   data_i,
  output logic [Outputs-1:0]        reached_o,
  output logic [Outputs*Width-1:0]  data_o     // Means nothing where no input reaches.
);
  // A tree of multiplexers, each of which asks only whether its upper half has a hit.
  function automatic logic [Width-1:0] of_4(input logic [3:1] hits, input logic [4*Width-1:0] data);
    if (hits[3:2] != '0) of_4 = hits[3] ? data[3*Width+:Width] : data[2*Width+:Width];
    else of_4 = hits[1] ? data[Width+:Width] : data[0+:Width];
  endfunction

  function automatic logic [Width-1:0] of_16(input logic [15:1] hits, input logic [16*Width-1:0] data);
    if (hits[15:8] != '0) begin
      if (hits[15:12] != '0) of_16 = of_4(hits[15:13], data[12*Width+:4*Width]);
      else of_16 = of_4(hits[11:9], data[8*Width+:4*Width]);
    end else begin
      if (hits[7:4] != '0) of_16 = of_4(hits[7:5], data[4*Width+:4*Width]);
      else of_16 = of_4(hits[3:1], data[0+:4*Width]);
    end
  endfunction

  logic [15:0] arriving;

  always_comb begin
    reached_o = '0;
    data_o = 'x;
    arriving = 'x;
    if (enables_i != '0) begin
      for (int o = 0; o < Outputs; o++) begin
        for (int first = 0; first < Inputs; first += 16) begin
          arriving = routes_i[o*Inputs+first+:16] & enables_i[first+:16];
          if (arriving != '0) begin
            reached_o[o] = 1'b1;
            data_o[o*Width+:Width] = of_16(arriving[15:1], data_i[first*Width+:16*Width]);
          end
        end
      end
    end
  end
endmodule
