// For how long each pipe's first stage is still taken. The schedulers keep its instructions apart, so only one that is late
// can make the next wait. Model twin: heddle::model::Pipelines.
module heddle_pipe_delays #(
  parameter  int unsigned Schedulers = 1,
  parameter  int unsigned Pipes      = 4,
  localparam int unsigned PipeBits   = heddle_pkg::index_bits(Pipes),
  localparam int unsigned DelayBits  = heddle_sm_pkg::DelayBits
) (
  input  logic                            clk_i,
  input  logic                            rst_ni,
  input  logic [Schedulers*PipeBits-1:0]  pipes_i,
  output logic [Schedulers*DelayBits-1:0] least_o,
  input  logic [Schedulers-1:0]           takes_i,
  input  logic [Schedulers*DelayBits-1:0] delays_i,
  input  logic [Schedulers*12-1:0]        intervals_i
);
  logic [Pipes*DelayBits-1:0] late;

  for (genvar s = 0; s < Schedulers; s++) begin : gen_scheduler
    assign least_o[DelayBits*s+:DelayBits] = late[DelayBits*pipes_i[PipeBits*s+:PipeBits]+:DelayBits];
  end

  // An instruction's interval passes first, as it does for the schedulers, and then its delay.
  for (genvar pipe = 0; pipe < Pipes; pipe++) begin : gen_pipe
    logic [11:0] interval_q;
    logic [DelayBits-1:0] delay_q;

    assign late[DelayBits*pipe+:DelayBits] = delay_q + DelayBits'(interval_q > 12'd1);

    always_ff @(posedge clk_i) begin
      if (interval_q > 12'd1) interval_q <= interval_q - 1'b1;
      else if (delay_q != '0) delay_q <= delay_q - 1'b1;
      for (int s = 0; s < Schedulers; s++) begin
        if (takes_i[s] && pipes_i[PipeBits*s+:PipeBits] == pipe) {interval_q, delay_q} <= {intervals_i[12*s+:12], delays_i[DelayBits*s+:DelayBits]};
      end
      if (!rst_ni) {interval_q, delay_q} <= '0;
    end
  end
endmodule
