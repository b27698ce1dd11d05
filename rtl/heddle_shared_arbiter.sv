// Chooses the lanes of one pass, and the row that each column of the memory opens for them. Combinational.
//
// Each bank goes to its lowest waiting lane, and others join that lane if the rule lets them. An aligned access that
// spans several banks meets the same lanes in each, so its first word stands for it.
module heddle_shared_arbiter #(
  parameter int unsigned Banks = 32,
  parameter int unsigned Columns = 32,  // Of one word each: one or two to a bank.
  parameter int unsigned RowBits = 9,
  parameter int unsigned Rule = heddle_shared_pkg::PairedMulticast
) (
  input  logic [31:0]                contenders_i,
  input  logic [1023:0]              address_i,
  input  logic [2:0]                 size_i,
  input  logic                       atomic_i,
  input  logic                       eight_byte_i,  // A wide bank holds adjacent columns, not ones Banks apart.
  input  logic [1:0]                 first_word_i,  // Of each lane's access, in this pass.
  output logic [31:0]                served_o,
  output logic [Columns-1:0]         open_o,
  output logic [Columns*RowBits-1:0] rows_o
);
  localparam int unsigned ColumnShift = $clog2(Columns);
  localparam int unsigned WordBits = RowBits + ColumnShift;
  localparam int unsigned BankBits = heddle_pkg::index_bits(Banks);

  function automatic logic [WordBits-1:0] word_of(input logic [4:0] lane);
    word_of = address_i[32*lane+2+:WordBits];
  endfunction

  function automatic logic [BankBits-1:0] bank_of(input logic [WordBits-1:0] word);
    bank_of = BankBits'(Columns > Banks && eight_byte_i ? word >> 1 : word) & BankBits'(Banks - 1);
  endfunction

  function automatic logic [RowBits-1:0] row_of(input logic [WordBits-1:0] word);
    row_of = RowBits'(word >> ColumnShift);
  endfunction

  logic [1:0] word_span;
  logic [WordBits-1:0] span, sweep;
  assign word_span = heddle_shared_pkg::word_span(size_i);
  assign span = WordBits'(word_span);
  assign sweep = WordBits'(first_word_i);

  logic [2**BankBits-1:0] wanted;
  logic [2**BankBits*8-1:0] winners;  // A lane's number in a byte for each bank.
  logic [4:0] lowest, winner;
  logic [BankBits-1:0] bank;
  logic may_join;

  always_comb begin
    served_o = '0;
    open_o = '0;
    rows_o = '0;
    wanted = '0;
    winners = '0;
    lowest = '0;
    winner = '0;
    bank = '0;
    may_join = 1'b0;
    if (contenders_i != '0) begin
      for (int lane = 31; lane >= 0; lane--) begin
        if (contenders_i[lane]) begin
          bank = bank_of(word_of(lane[4:0]));
          wanted[bank] = 1'b1;
          winners[{bank, 3'b0}+:5] = lane[4:0];
          lowest = lane[4:0];
        end
      end

      for (int lane = 0; lane < 32; lane++) begin
        if (contenders_i[lane]) begin
          winner = winners[{bank_of(word_of(lane[4:0])), 3'b0}+:5];
          // The first rule broadcasts one word in a pass; the others let any bank's row go to any number of lanes.
          if (Rule == heddle_shared_pkg::HalfWarpBroadcast) may_join = word_of(lane[4:0]) == word_of(lowest);
          else may_join = row_of(word_of(lane[4:0])) == row_of(word_of(winner));
          served_o[lane] = winner == lane[4:0] || (may_join && !atomic_i);
        end
      end

      for (int column = 0; column < Columns; column++) begin
        bank = bank_of(column[WordBits-1:0] & ~span);
        open_o[column] = wanted[bank];
        rows_o[RowBits*column+:RowBits] = row_of(word_of(winners[{bank, 3'b0}+:5]) | sweep);
      end
    end
  end
endmodule
