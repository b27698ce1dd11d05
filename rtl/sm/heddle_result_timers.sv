// Frees an entry of one scheduler's scoreboards when its result has been written and its latency is over. The units are
// as quick as their logic allows, and this is where the rest of each latency passes.
module heddle_result_timers #(
  parameter  int unsigned Slots       = 24,
  parameter  int unsigned Entries     = 6,
  parameter  int unsigned Bits        = 6,
  parameter  int unsigned Timings     = 3,
  localparam int unsigned LatencyBits = heddle_sm_pkg::LatencyBits
) (
  input  logic                           clk_i,
  input  logic                           rst_ni,
  // Each names some entries of one slot, or of none. An entry may be free from `cycles` + 1 after its last timing.
  input  logic [Timings*Slots-1:0]       timed_slots_i,
  input  logic [Timings*Entries-1:0]     timed_entries_i,
  input  logic [Timings*LatencyBits-1:0] cycles_i,
  input  logic [3*Slots-1:0]             written_slots_i,
  input  logic [3*Entries-1:0]           written_entries_i,
  output logic [Entries*Slots-1:0]       freed_o  // By entry, and then by slot.
);
  logic [Timings*Bits-1:0] values;
  logic unused_cycles;

  for (genvar port = 0; port < Timings; port++) begin : gen_value
    assign values[Bits*port+:Bits] = cycles_i[LatencyBits*port+:Bits];
  end
  assign unused_cycles = ^cycles_i;

  for (genvar entry = 0; entry < Entries; entry++) begin : gen_entry
    logic [Timings*Slots-1:0] loads;
    logic [Slots-1:0] running, written, written_q;

    for (genvar port = 0; port < Timings; port++) begin : gen_port
      assign loads[Slots*port+:Slots] = timed_entries_i[Entries*port+entry] ? timed_slots_i[Slots*port+:Slots] : '0;
    end

    heddle_countdowns #(.Count(Slots), .Bits(Bits), .Ports(Timings)) u_left (.clk_i, .loads_i(loads), .values_i(values), .running_o(running));

    always_comb begin
      written = written_q;
      for (int port = 0; port < 3; port++) written = written | (written_entries_i[Entries*port+entry] ? written_slots_i[Slots*port+:Slots] : '0);
    end

    assign freed_o[Slots*entry+:Slots] = written & ~running;

    always_ff @(posedge clk_i) written_q <= rst_ni ? written & running : '0;
  end
endmodule
