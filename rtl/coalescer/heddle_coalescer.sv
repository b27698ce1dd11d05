// Turns each warp's addresses into transactions, in the order of their lowest lanes.
// Model twin: heddle::model::CoalescerUnit. Every output depends on registers only.
//
// It holds two accesses, so that one can come in and one go out in every cycle. From the cycle after the older came
// in, it shows that access's next Width transactions, and the load/store unit says how many of them it takes.
module heddle_coalescer #(
  parameter int unsigned Rule  = heddle_coalescer_pkg::Sector,
  parameter int unsigned Width = 4  // Up to 4.
) (
  input  logic                                            clk_i,
  input  logic                                            rst_ni,
  input  logic                                            access_valid_i,
  output logic                                            access_ready_o,
  input  logic [31:0]                                     access_lanes_i,
  input  logic [32*heddle_coalescer_pkg::AddressBits-1:0] access_address_i,  // Aligned to the size.
  input  logic [2:0]                                      access_size_i,     // Each lane moves 2^access_size_i bytes.
  input  logic                                            access_cached_i,   // A load that L1 will keep.
  input  logic                                            access_local_i,
  output logic [Width-1:0]                                valid_o,           // From bit 0 up, without gaps.
  output logic [Width-1:0]                                last_o,            // Of its access.
  output logic [Width*heddle_coalescer_pkg::LineBits-1:0] line_o,
  output logic [Width*32-1:0]                             lanes_o,
  output logic [Width*4-1:0]                              sectors_o,
  output logic [Width*3-1:0]                              pieces_o,          // How many the generation counts it as.
  output logic                                            cached_o,
  output logic                                            local_o,
  input  logic [2:0]                                      taken_i,
  output logic                                            idle_o
);
  localparam int unsigned LineBits = heddle_coalescer_pkg::LineBits;

  // The two accesses take the two places by turns.
  localparam int unsigned AccessBits = 32 * heddle_coalescer_pkg::AddressBits + 32 + 3 + 2;

  logic [AccessBits-1:0] even_q, odd_q;
  logic [32*heddle_coalescer_pkg::AddressBits-1:0] address;
  logic [31:0] active, spare_lanes, waiting_d, waiting_q;
  logic [2:0] size;
  logic serves_odd_q, fills_odd_q, spare_valid_q, second_line_d, second_line_q;

  assign {address, size, cached_o, local_o, active} = serves_odd_q ? odd_q : even_q;
  assign spare_lanes = serves_odd_q ? even_q[31:0] : odd_q[31:0];

  // Element n is {second_line, waiting} once n transactions have gone.
  logic [(Width+1)*33-1:0] progress;
  assign progress[32:0] = {second_line_q, waiting_q};

  for (genvar step = 0; step < Width; step++) begin : gen_step
    logic [32:0] entering, leaving;
    if (step == 0) begin : gen_first
      assign entering = {second_line_q, waiting_q};
    end else begin : gen_next
      assign entering = gen_step[step-1].leaving;
    end

    heddle_coalescer_step #(.Rule(Rule)) u_step (
      .address_i(address), .active_i(active), .size_i(size), .cached_i(cached_o),
      .waiting_i(entering[31:0]), .second_line_i(entering[32]), .waiting_o(leaving[31:0]), .second_line_o(leaving[32]),
      .line_o(line_o[LineBits*step+:LineBits]), .lanes_o(lanes_o[32*step+:32]),
      .sectors_o(sectors_o[4*step+:4]), .pieces_o(pieces_o[3*step+:3])
    );
    assign valid_o[step] = entering[31:0] != '0;
    assign last_o[step] = leaving[31:0] == '0;
    assign progress[33*(step+1)+:33] = leaving;
  end

  heddle_multiplexer #(.Count(Width + 1), .Width(33)) u_taken (
    .index_i(taken_i[heddle_pkg::value_bits(Width)-1:0]), .data_i(progress), .data_o({second_line_d, waiting_d})
  );

  assign access_ready_o = !spare_valid_q;
  assign idle_o = waiting_q == '0;

  logic accept, vacated, unused_taken;
  assign accept = access_valid_i && access_ready_o;
  assign vacated = waiting_d == '0;
  assign unused_taken = ^taken_i;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      {waiting_q, second_line_q, spare_valid_q, serves_odd_q, fills_odd_q} <= '0;
    end else begin
      waiting_q <= !vacated ? waiting_d : spare_valid_q ? spare_lanes : accept ? access_lanes_i : '0;
      second_line_q <= second_line_d;
      spare_valid_q <= !vacated && (spare_valid_q || accept);
      serves_odd_q <= serves_odd_q ^ (vacated && !idle_o);
      fills_odd_q <= fills_odd_q ^ accept;
    end

    if (accept && fills_odd_q) odd_q <= {access_address_i, access_size_i, access_cached_i, access_local_i, access_lanes_i};
    if (accept && !fills_odd_q) even_q <= {access_address_i, access_size_i, access_cached_i, access_local_i, access_lanes_i};
  end

`ifndef SYNTHESIS
  AccessIsWellFormed: assert property (@(posedge clk_i) disable iff (!rst_ni)
      access_valid_i |-> access_lanes_i != '0 && access_size_i <= 3'd4)
    else $error("an access has no lanes, or an unknown size");
  AccessHeldUntilTaken: assert property (@(posedge clk_i) disable iff (!rst_ni)
      access_valid_i && !access_ready_o |=> access_valid_i && $stable(access_lanes_i))
    else $error("an access changed or was withdrawn while it waited");
  OnlyValidOnesAreTaken: assert property (@(posedge clk_i) disable iff (!rst_ni) taken_i <= 3'($countones(valid_o)))
    else $error("more transactions were taken than were shown");
`endif
endmodule
