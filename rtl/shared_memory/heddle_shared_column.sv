// One word-wide RAM of shared memory, with a synchronous read port and a write port that has byte enables. Its
// contents are not reset. A read shows what is written at the same edge, by a bypass outside the RAM.
module heddle_shared_column #(
  parameter int unsigned Rows = 512,
  parameter int unsigned RowBits = 9
) (
  input  logic               clk_i,
  input  logic               read_i,
  input  logic [RowBits-1:0] read_row_i,
  output logic [31:0]        data_o,
  input  logic [3:0]         write_i,
  input  logic [RowBits-1:0] write_row_i,
  input  logic [31:0]        data_i
);
  logic [31:0] words_q[Rows];
  logic [31:0] read_q, written_q;
  logic [3:0] bypass_q;

  always_ff @(posedge clk_i) begin
    if (write_i[0]) words_q[write_row_i][7:0] <= data_i[7:0];
    if (write_i[1]) words_q[write_row_i][15:8] <= data_i[15:8];
    if (write_i[2]) words_q[write_row_i][23:16] <= data_i[23:16];
    if (write_i[3]) words_q[write_row_i][31:24] <= data_i[31:24];
    if (read_i) begin
      read_q <= words_q[read_row_i];
      written_q <= data_i;
      bypass_q <= read_row_i == write_row_i ? write_i : '0;
    end
  end

  for (genvar b = 0; b < 4; b++) begin : gen_byte
    assign data_o[8*b+:8] = bypass_q[b] ? written_q[8*b+:8] : read_q[8*b+:8];
  end
endmodule
