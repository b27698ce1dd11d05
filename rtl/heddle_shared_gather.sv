// The crossbar from the columns to the lanes of one pass, and the register in which an access's result builds up.
module heddle_shared_gather #(
  parameter int unsigned Columns = 32,
  parameter int unsigned PassWords = 4  // Of one lane, that a pass can move.
) (
  input  logic                  clk_i,
  input  logic [31:0]           served_i,
  input  logic [2:0]            size_i,
  input  logic                  signed_i,
  input  logic [1:0]            first_word_i,
  input  logic [1023:0]         address_i,
  input  logic [Columns*32-1:0] found_i,
  output logic [4095:0]         result_o
);
  localparam int unsigned ColumnBits = heddle_pkg::index_bits(Columns);

  function automatic logic [31:0] word_for(input logic [4:0] lane, input logic [1:0] word);
    logic [ColumnBits-1:0] column;
    column   = (address_i[32*lane+2+:ColumnBits] | ColumnBits'(word)) & ColumnBits'(Columns - 1);
    word_for = found_i[32*column+:32];
  endfunction

  function automatic logic [31:0] extended(input logic [31:0] word, input logic [1:0] place);
    logic [15:0] part;
    part = 16'(word >> {place, 3'b0});
    if (size_i == 3'd0) extended = {{24{signed_i && part[7]}}, part[7:0]};
    else if (size_i == 3'd1) extended = {{16{signed_i && part[15]}}, part};
    else extended = word;
  endfunction

  for (genvar word = 0; word < 4; word++) begin : gen_word
    localparam logic [1:0] Word = 2'(word);
    logic moves;
    logic [1023:0] row_q;

    assign moves = (Word & ~heddle_shared_pkg::word_span(size_i)) == '0 && (Word & ~2'(PassWords - 1)) == first_word_i;
    assign result_o[1024*word+:1024] = row_q;

    always_ff @(posedge clk_i) begin
      if (moves && served_i != '0) begin
        for (int lane = 0; lane < 32; lane++) begin
          if (served_i[lane]) begin
            row_q[32*lane+:32] <=
                word == 0 ? extended(word_for(lane[4:0], Word), address_i[32*lane+:2]) : word_for(lane[4:0], Word);
          end
        end
      end
    end
  end
endmodule
