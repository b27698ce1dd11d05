// Whether rounding adds one to a magnitude.
module heddle_round_up (
  input  logic [1:0] rounding_i,
  input  logic       negative_i,
  input  logic       odd_i,
  input  logic [1:0] lost_i,  // {the half, anything below it}
  output logic       up_o
);
  always_comb begin
    case (rounding_i)
      heddle_sp_pkg::RoundNearestEven: up_o = lost_i[1] && (lost_i[0] || odd_i);
      heddle_sp_pkg::RoundZero: up_o = 1'b0;
      default: up_o = lost_i != '0 && negative_i == (rounding_i == heddle_sp_pkg::RoundDown);
    endcase
  end
endmodule
