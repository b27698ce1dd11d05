// The instruction cache, with a port for each scheduler. Code that fits streams in from the start of its launch. Of any
// other, it fetches a few lines ahead of the last that was read.
(* keep_hierarchy *)
module heddle_instruction_cache #(
  parameter  int unsigned Ports  = 1,
  parameter  int unsigned Lines  = 64,  // Of eight instructions.
  parameter  int unsigned Ahead  = 12,
  localparam int unsigned PcBits = heddle_sm_pkg::PcBits
) (
  input  logic                    clk_i,
  input  logic                    rst_ni,
  input  logic                    flush_i,
  input  logic [PcBits-4:0]       last_line_i,  // Of the kernel.
  input  logic [Ports-1:0]        read_i,
  input  logic [Ports*PcBits-1:0] pcs_i,
  output logic [Ports-1:0]        hit_o,
  output logic [Ports*128-1:0]    words_o,
  output logic                    retry_o,
  output logic                    miss_valid_o,
  output logic [PcBits-4:0]       miss_line_o,
  input  logic                    fill_valid_i,
  input  logic [1023:0]           fill_i
);
  logic [PcBits-4:0] next, read_q, read;
  logic launched_q, ahead_q;

  always_comb begin
    read = read_q;
    for (int port = 0; port < Ports; port++) if (read_i[port]) read = pcs_i[PcBits*port+3+:PcBits-3];
  end

  // `next` moves at most every other cycle, so this may be a cycle old.
  always_ff @(posedge clk_i) begin
    read_q <= flush_i ? '0 : read;
    launched_q <= rst_ni && (launched_q || flush_i);
    ahead_q <= launched_q && !flush_i && !ahead_q && next <= last_line_i && (32'(last_line_i) < Lines || next - read_q <= (PcBits - 3)'(Ahead));
  end

  heddle_line_cache #(.Lines(Lines), .LineWords(8), .WordBits(128), .AddressBits(PcBits), .Ports(Ports)) u_lines (
    .clk_i, .rst_ni, .flush_i, .read_i, .address_i(pcs_i), .hit_o, .word_o(words_o), .retry_o, .next_o(next), .ahead_i(ahead_q),
    .miss_valid_o, .miss_line_o, .fill_valid_i, .fill_i
  );
endmodule
