// Takes the next instructions of the warp that is chosen, with its scoreboard as that will be after the issue, and
// compares them in the following cycle. A scheduler has one, whatever its number of warps.
module heddle_hazard_check #(
  parameter  int unsigned IssueWidth = 1,
  parameter  int unsigned Entries    = 6,
  localparam int unsigned RunBits    = heddle_scheduler_pkg::RunBits,
  localparam int unsigned WriteBits  = heddle_scheduler_pkg::WriteBits,
  localparam int unsigned ReadBits   = heddle_scheduler_pkg::Reads * RunBits
) (
  input  logic                           clk_i,
  input  logic                           chosen_i,
  input  logic [Entries*RunBits-1:0]     runs_i,
  input  logic [WriteBits-1:0]           issuing_writes_i,
  input  logic [2*Entries-1:0]           issuing_places_i,
  input  logic                           pair_i,  // These three are about the next instructions.
  input  logic [IssueWidth*ReadBits-1:0] reads_i,
  input  logic [WriteBits-1:0]           writes_i,

  input  logic [Entries-1:0]             pending_i,  // This and the rest are of the following cycle.
  output logic [IssueWidth-1:0]          clear_o,
  output logic [WriteBits-1:0]           writes_o,
  output logic [Entries*RunBits-1:0]     runs_o,
  output logic [IssueWidth*Entries-1:0]  meets_o  // By instruction. Means nothing for an entry that stays free.
);
  localparam int unsigned NumberBits = heddle_scheduler_pkg::NumberBits;

  // The highest bit that differs decides. That is half the gates of the subtraction that `<=` would be.
  function automatic logic at_most(input logic [NumberBits-1:0] a, input logic [NumberBits-1:0] b);
    logic [NumberBits-1:1] differ;
    differ = a[NumberBits-1:1] ^ b[NumberBits-1:1];
    at_most = differ[8] ? b[8] : differ[7] ? b[7] : differ[6] ? b[6] : differ[5] ? b[5] : differ[4] ? b[4]
            : differ[3] ? b[3] : differ[2] ? b[2] : differ[1] ? b[1] : !a[0] || b[0];
  endfunction

  function automatic logic overlap(input logic [RunBits-1:0] a, input logic [RunBits-1:0] b);
    overlap = at_most(a[NumberBits-1:0], b[RunBits-1:NumberBits]) && at_most(b[NumberBits-1:0], a[RunBits-1:NumberBits]);
  endfunction

  logic [IssueWidth*ReadBits-1:0] reads_q;
  logic [Entries*RunBits-1:0] earlier_q;
  logic [WriteBits-1:0] issued_q;
  logic [2*Entries-1:0] places_q;
  logic valid_q, pair_q;

  always_ff @(posedge clk_i) begin
    valid_q <= chosen_i;
    {pair_q, reads_q, writes_o} <= {pair_i, reads_i, writes_i};
    {earlier_q, issued_q, places_q} <= {runs_i, issuing_writes_i, issuing_places_i};
  end

  for (genvar e = 0; e < Entries; e++) begin : gen_entry
    assign runs_o[RunBits*e+:RunBits] = places_q[e] ? issued_q[RunBits-1:0]
                                      : places_q[Entries+e] ? issued_q[RunBits+:RunBits] : earlier_q[RunBits*e+:RunBits];
  end

  // The new runs are compared on their own, as they would be late through the multiplexers above.
  logic [(Entries+2)*RunBits-1:0] runs;
  logic [IssueWidth*(Entries+2)-1:0] meets;
  logic [RunBits-1:0] run;
  logic met, second_write;

  assign runs = {issued_q, earlier_q};

  always_comb begin
    {meets, met, run, second_write} = 'x;
    if (valid_q) begin
      for (int e = 0; e < Entries + 2; e++) begin
        run = runs[RunBits*e+:RunBits];
        second_write = overlap(run, writes_o[RunBits+:RunBits]);
        for (int k = 0; k < IssueWidth; k++) begin
          met = (k == 0 && overlap(run, writes_o[RunBits-1:0])) || ((k == 1) == pair_q && second_write);
          for (int i = 0; i < ReadBits; i += RunBits) met = met || overlap(run, reads_q[ReadBits*k+i+:RunBits]);
          meets[(Entries+2)*k+e] = met;
        end
      end
    end
  end

  for (genvar k = 0; k < IssueWidth; k++) begin : gen_instruction
    logic [Entries-1:0] earlier, first_place, second_place;
    logic first, second;

    assign {second, first, earlier} = meets[(Entries+2)*k+:Entries+2];
    assign {second_place, first_place} = places_q;
    assign meets_o[Entries*k+:Entries] =
        earlier & ~(first_place | second_place) | (first ? first_place : '0) | (second ? second_place : '0);
    assign clear_o[k] = (meets_o[Entries*k+:Entries] & pending_i) == '0;
  end
endmodule
