// What a warp waits for after an instruction, and what the reconvergence unit is to do should it be restarted. Combinational.
module heddle_restart_decoder (
  input  heddle_sm_pkg::decoded_t decoded_i,
  input  logic                    pair_i,
  input  logic [5:0]              warp_i,
  input  logic [31:0]             lanes_i,
  input  logic [31:0]             guarded_i,
  output heddle_sm_pkg::restart_t restart_o,
  output logic                    arrives_o,  // At a barrier.
  output logic                    stalls_o,   // Its stall count holds.
  output logic [3:0]              awaits_o,   // From here on, as in decoded_t.
  output logic [13:0]             stall_count_o,
  output logic [1:0]              results_o,
  output logic [19:0]             pc_o
);
  logic [127:0] word;
  logic [19:0] next_pc, target;
  logic [6:0] opcode;
  logic runs, is_plain_branch, works, unused_inputs;

  // The fields of the control format.
  assign word = decoded_i.word;
  assign {opcode, target, unused_inputs} = {word[6:0], word[115:96], ^{decoded_i, word}};
  assign next_pc = decoded_i.pc + (pair_i ? 20'd2 : 20'd1);
  assign runs = guarded_i != '0;
  assign is_plain_branch = opcode == heddle_decoder_pkg::OpBra && guarded_i == lanes_i;
  assign works = !decoded_i.legal || (runs && heddle_sm_pkg::is_branch(opcode) && !is_plain_branch);
  assign arrives_o = runs && opcode == heddle_decoder_pkg::OpBar && decoded_i.legal;
  assign stalls_o = runs || opcode != heddle_decoder_pkg::OpFence;
  assign awaits_o = stalls_o ? decoded_i.awaits : '0;
  assign {stall_count_o, results_o, pc_o} = {decoded_i.stall_count, decoded_i.entries, decoded_i.pc};
  assign restart_o = {
    warp_i, works, arrives_o, runs && decoded_i.legal && heddle_sm_pkg::restart_reads(opcode), decoded_i.legal, opcode, guarded_i, next_pc,
    runs && heddle_sm_pkg::is_branch(opcode) ? target : next_pc, word[59:40] - 20'd1, word[91:68]
  };
endmodule
