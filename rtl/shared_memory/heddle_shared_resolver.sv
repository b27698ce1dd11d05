// Chooses the lanes of each pass, in two stages. As an access comes in, every pair of its lanes is compared. A pass then
// gives each bank to its lowest contender, and others join that lane if the rule lets them.
//
// An aligned access that spans several banks meets the same lanes in each, so its first word stands for it.
module heddle_shared_resolver #(
  parameter int unsigned Banks       = 32,
  parameter int unsigned Columns     = 32,  // Of one word each: one or two to a bank.
  parameter int unsigned AddressBits = 16,
  parameter int unsigned Rule        = heddle_shared_pkg::PairedMulticast
) (
  input  logic                      clk_i,
  input  logic                      load_i,
  input  logic [32*AddressBits-1:0] address_i,
  input  logic                      eight_byte_i,  // A wide bank holds adjacent columns, not ones Banks apart.

  input  logic [31:0]               contenders_i,
  input  logic                      atomic_i,
  input  logic                      counts_i,
  output logic [31:0]               served_o,
  output logic [32*6-1:0]           counts_o  // For each lane, the served ones up to it that name its word.
);
  localparam int unsigned WordBits = AddressBits - 2;
  localparam int unsigned BankBits = $clog2(Banks);
  localparam int unsigned ColumnShift = $clog2(Columns);

  // Bit j of element i is about the lanes i and j < i.
  logic [32*32-1:0] same_bank_d, same_bank_q, same_row_d, same_row_q;
  logic [31:0] halves_d, halves_q;  // Which of a wide bank's two words each lane wants.
  logic [WordBits*32-1:0] planes;  // For each bit of {row, bank}, the lanes that have it.
  logic [WordBits-1:0] word, place;
  logic [31:0] same_bank, same_row;
  logic paired;

  assign paired = Columns > Banks && eight_byte_i;

  always_comb begin
    same_bank_d = 'x;
    same_row_d = 'x;
    planes = 'x;
    {halves_d, word, place, same_bank, same_row} = 'x;
    if (load_i) begin
      for (int i = 0; i < 32; i++) begin
        word = address_i[AddressBits*i+2+:WordBits];
        place = word >> ColumnShift << BankBits | word >> paired & WordBits'(Banks - 1);
        halves_d[i] = Columns > Banks && (paired ? word[0] : word[BankBits]);
        same_bank = ~(32'hffff_ffff << i);
        for (int b = 0; b < BankBits; b++) begin
          planes[32*b+i] = place[b];
          same_bank = same_bank & (planes[32*b+:32] ^ {32{!place[b]}});
        end
        same_row = same_bank;
        for (int b = BankBits; b < WordBits; b++) begin
          planes[32*b+i] = place[b];
          same_row = same_row & (planes[32*b+:32] ^ {32{!place[b]}});
        end
        same_bank_d[32*i+:32] = same_bank;
        same_row_d[32*i+:32] = same_row;
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (load_i) begin
      same_bank_q <= same_bank_d;
      same_row_q <= same_row_d;
      halves_q <= halves_d;
    end
  end

  logic [31:0] leaders, sponsors, same_word;

  always_comb begin
    {leaders, sponsors, served_o} = '0;
    if (contenders_i != '0) begin
      for (int i = 0; i < 32; i++) leaders[i] = contenders_i[i] && (contenders_i & same_bank_q[32*i+:32]) == '0;
      // The first rule broadcasts one word in a pass; the others let any bank's row go to any number of lanes.
      if (atomic_i) sponsors = '0;
      else sponsors = Rule == heddle_shared_pkg::HalfWarpBroadcast ? contenders_i & -contenders_i : leaders;
      for (int i = 0; i < 32; i++) served_o[i] = leaders[i] || (contenders_i[i] && (sponsors & same_row_q[32*i+:32]) != '0);
    end
  end

  // Whoever shares a served lane's word, in a pass that broadcasts it, is served too.
  always_comb begin
    counts_o  = 'x;
    same_word = 'x;
    if (counts_i) begin
      for (int i = 0; i < 32; i++) begin
        same_word = contenders_i & same_row_q[32*i+:32] & (halves_q[i] ? halves_q : ~halves_q);
        counts_o[6*i+:6] = 6'd1 + 6'($countones(same_word));
      end
    end
  end
endmodule
