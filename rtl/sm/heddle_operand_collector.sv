// Gathers one instruction's sources: in a cycle, a row from each bank that is left to it and one from the constant path.
// A row comes in the cycle after it is granted; a constant that has missed is asked for again. Rows that the instruction
// lacks are zeros.
(* keep_hierarchy *)
module heddle_operand_collector #(
  parameter  int unsigned Banks     = 4,
  parameter  int unsigned RowBits   = 6,  // Of a row within its bank.
  localparam int unsigned Rows      = heddle_sm_pkg::OperandRows,
  localparam int unsigned FetchBits = heddle_sm_pkg::FetchBits
) (
  input  logic                                   clk_i,
  input  logic                                   rst_ni,
  input  logic                                   load_i,
  input  logic [Rows*FetchBits-1:0]              fetches_i,

  input  logic [Banks-1:0]                       busy_i,
  output logic [Banks-1:0]                       wanted_o,
  output logic [Banks*RowBits-1:0]               addresses_o,  // 0 for the banks that it does not read.
  input  logic [Banks*1024-1:0]                  banks_i,
  output logic                                   constant_valid_o,
  output logic [heddle_sm_pkg::ConstantBits-1:0] constant_address_o,
  input  logic                                   constant_grant_i,
  input  logic                                   constant_hit_i,
  input  logic [1023:0]                          constant_i,

  output logic                                   complete_o,
  output logic [Rows*1024-1:0]                   rows_o
);
  localparam int unsigned BankBits = $clog2(Banks);
  localparam int unsigned ConstantBits = heddle_sm_pkg::ConstantBits;

  logic [Rows*ConstantBits-1:0] places_q;
  logic [Rows-1:0] registers_q, constants_q;  // That it has yet to be granted.
  logic [Rows-1:0] reads, next_constant, reading_q, asking_q;
  logic [BankBits-1:0] bank;

  always_comb begin
    {wanted_o, addresses_o, reads, bank} = '0;
    if (registers_q != '0) begin
      for (int row = 0; row < Rows; row++) begin
        bank = places_q[ConstantBits*row+:BankBits];
        reads[row] = registers_q[row] && !busy_i[bank] && !wanted_o[bank];
        wanted_o = wanted_o | Banks'(registers_q[row]) << bank;
        if (reads[row]) begin
          for (int b = 0; b < Banks; b++) begin
            if (bank == b[BankBits-1:0]) addresses_o[RowBits*b+:RowBits] = places_q[ConstantBits*row+BankBits+:RowBits];
          end
        end
      end
    end
  end

  heddle_lowest_set #(.Count(Rows)) u_next (.bits_i(constants_q), .lowest_o(next_constant));
  assign constant_valid_o = constants_q != '0;

  always_comb begin
    constant_address_o = '0;
    if (constant_valid_o) begin
      for (int row = 0; row < Rows; row++) begin
        constant_address_o = constant_address_o | (next_constant[row] ? places_q[ConstantBits*row+:ConstantBits] : '0);
      end
    end
  end

  assign complete_o = (registers_q | constants_q | reading_q | asking_q) == '0;

  always_ff @(posedge clk_i) begin
    {reading_q, asking_q} <= {reads, constant_grant_i ? next_constant : '0};
    registers_q <= registers_q & ~reads;
    constants_q <= constants_q & ~(constant_grant_i ? next_constant : '0) | (constant_hit_i ? '0 : asking_q);
    if (load_i) begin
      for (int row = 0; row < Rows; row++) begin
        registers_q[row] <= fetches_i[FetchBits*row+32+:2] == heddle_sm_pkg::FetchRegister;
        constants_q[row] <= fetches_i[FetchBits*row+32+:2] == heddle_sm_pkg::FetchConstant;
        places_q[ConstantBits*row+:ConstantBits] <= fetches_i[FetchBits*row+:ConstantBits];
      end
    end
    if (!rst_ni) {registers_q, constants_q, reading_q, asking_q} <= '0;
  end

  for (genvar row = 0; row < Rows; row++) begin : gen_row
    always_ff @(posedge clk_i) begin
      if (load_i) rows_o[1024*row+:1024] <= {32{fetches_i[FetchBits*row+:32]}};
      else if (reading_q[row]) rows_o[1024*row+:1024] <= banks_i[1024*places_q[ConstantBits*row+:BankBits]+:1024];
      else if (asking_q[row]) rows_o[1024*row+:1024] <= constant_i;
    end
  end
endmodule
