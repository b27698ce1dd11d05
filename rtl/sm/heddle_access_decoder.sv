// What the load/store unit keeps of an instruction that leaves its collector. Combinational.
module heddle_access_decoder #(
  parameter int unsigned CachesGlobal = 0  // 1 for read-only loads, 2 for all.
) (
  input  heddle_sm_pkg::operation_t   operation_i,
  input  heddle_decoder_pkg::fields_t fields_i,
  output heddle_sm_pkg::access_t      access_o
);
  heddle_sm_pkg::destination_t destination;
  logic [2:0] size;
  logic is_texture, unused_inputs;

  assign is_texture = fields_i.opcode == heddle_decoder_pkg::OpTex;

  // The coprocessor writes a texture's registers.
  always_comb begin
    destination = operation_i.destination;
    if (is_texture) destination.words = '0;
  end

  always_comb begin
    case (fields_i.data_type)
      heddle_decoder_pkg::TypeB8, heddle_decoder_pkg::TypeU8, heddle_decoder_pkg::TypeS8: size = 3'd0;
      heddle_decoder_pkg::TypeB16, heddle_decoder_pkg::TypeU16, heddle_decoder_pkg::TypeS16, heddle_decoder_pkg::TypeF16,
      heddle_decoder_pkg::TypeBf16: size = 3'd1;
      heddle_decoder_pkg::TypeB64, heddle_decoder_pkg::TypeU64, heddle_decoder_pkg::TypeS64, heddle_decoder_pkg::TypeF64: size = 3'd3;
      heddle_decoder_pkg::TypeB128: size = 3'd4;
      default: size = 3'd2;
    endcase
    if (fields_i.opcode == heddle_decoder_pkg::OpAtom && fields_i.size_b != '0) size = fields_i.size_b == 2'd1 ? 3'd3 : 3'd4;
    if (fields_i.opcode == heddle_decoder_pkg::OpLdmatrix) size = 3'd4;
  end

  assign unused_inputs = ^{operation_i, fields_i};
  assign access_o = {
    destination, operation_i.pc, operation_i.lanes, fields_i.opcode, 4'(fields_i.mode), fields_i.data_type, size, fields_i.space,
    fields_i.ordered, !fields_i.ordered && !fields_i.cg && (fields_i.nc || is_texture ? CachesGlobal != 0 : CachesGlobal == 2),
    fields_i.b == heddle_decoder_pkg::CodeFirstSmallLiteral + 10'd1, fields_i.trans
  };
endmodule
