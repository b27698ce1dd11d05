// Finds the pipe for one instruction, or whether what it needs instead is free. The SM's pipes are numbered kind after
// kind, and within a kind the schedulers' own come before the shared ones. Combinational.
module heddle_resource_finder #(
  parameter  int unsigned Pipes        = 8,
  parameter  int unsigned SpPipes      = 4,
  localparam int unsigned Kinds        = heddle_scheduler_pkg::PipeKinds,
  localparam int unsigned ResourceBits = heddle_scheduler_pkg::ResourceBits
) (
  input  logic [Kinds*Pipes-1:0]  kinds_i,  // The pipes of each kind; constant.
  input  logic [Pipes-1:0]        free_i,
  input  logic [SpPipes-1:0]      multiplier_free_i,
  input  logic                    queue_room_i,
  input  logic [ResourceBits-1:0] resource_i,
  output logic                    available_o,
  output logic [Pipes-1:0]        pipe_o    // One-hot, or 0 if the instruction needs none.
);
  logic [Pipes-1:0] suitable;

  always_comb begin
    suitable = resource_i == heddle_scheduler_pkg::ResourceMultiplier ? free_i & Pipes'(multiplier_free_i) : '0;
    for (int unsigned kind = 0; kind < Kinds; kind++) begin
      suitable = suitable | (resource_i == ResourceBits'(kind) ? free_i & kinds_i[kind*Pipes+:Pipes] : '0);
    end
  end

  heddle_lowest_set #(.Count(Pipes)) u_lowest (.bits_i(suitable), .lowest_o(pipe_o));

  assign available_o = suitable != '0 || resource_i == heddle_scheduler_pkg::ResourceNone ||
      (resource_i == heddle_scheduler_pkg::ResourceMemory && queue_room_i);
endmodule
