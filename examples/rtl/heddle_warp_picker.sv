// An issue policy of your own: the eligible warp in the highest slot goes first.
//   heddle run --config g80 --rtl warp_scheduler --rtl-dir examples/rtl examples/matmul.cu
module heddle_warp_picker #(
  parameter  int unsigned Slots     = 16,
  parameter  int unsigned Policy    = 0,
  parameter  int unsigned GroupSize = 8,
  localparam int unsigned SlotBits  = heddle_pkg::index_bits(Slots)
) (
  input  logic [Slots-1:0]       eligible_i,
  input  logic [SlotBits-1:0]    last_i,
  input  logic [Slots*Slots-1:0] older_i,
  output logic [SlotBits-1:0]    slot_o
);
  always_comb begin
    slot_o = '0;
    for (int unsigned slot = 0; slot < Slots; slot++) begin
      if (eligible_i[slot]) slot_o = SlotBits'(slot);
    end
  end
endmodule
