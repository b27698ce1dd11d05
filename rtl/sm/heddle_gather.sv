// Gives each lane its bytes of a line, a line a cycle. The lines of one instruction add up here, and are then written
// together, a word a cycle. Shuffles, votes and constants come this way too.
(* keep_hierarchy *)
module heddle_gather (
  input  logic                   clk_i,
  input  logic                   rst_ni,
  input  logic                   valid_i,
  output logic                   ready_o,
  input  heddle_sm_pkg::gather_t gather_i,
  input  logic [31:0]            truths_i,
  input  logic [1023:0]          line_i,

  output logic                   write_valid_o,
  input  logic                   write_ready_i,
  output heddle_sm_pkg::write_t  write_o,
  output logic [1023:0]          write_data_o
);
  heddle_sm_pkg::gather_t gather_q;
  heddle_sm_pkg::destination_t destination, destination_q;
  logic [4095:0] rows_q, rows;
  logic [1023:0] line_q;
  logic [223:0] offsets;
  logic [127:0] quad;
  logic [31:0] line_truths_q, truths_q, lanes, lanes_q, word;
  logic [15:0] half;
  logic [7:0] part;
  logic [1:0] step_q;
  logic held_q, open_q, last, written, belongs, adds, completes;

  heddle_write_step u_step (.destination_i(destination_q), .step_i(step_q), .lanes_i(lanes_q), .truths_i(truths_q), .write_o, .last_o(last));

  assign {destination, lanes, offsets} = {gather_q.destination, gather_q.lanes, gather_q.offsets};
  assign write_data_o = rows_q[1024*step_q+:1024];
  assign written = write_valid_o && write_ready_i && last;
  assign belongs = {destination.warp, destination.address, destination.words} == {destination_q.warp, destination_q.address, destination_q.words};
  assign adds = held_q && (write_valid_o ? written : !open_q || belongs);
  assign completes = destination.entries != '0 || destination.words == '0;
  assign ready_o = !held_q || adds;

  always_comb begin
    rows = 'x;
    quad = 'x;
    {word, half, part} = 'x;
    if (held_q) begin
      rows = rows_q;
      for (int lane = 0; lane < 32; lane++) begin
        if (lanes[lane]) begin
          quad = line_q[{offsets[7*lane+4+:3], 7'b0}+:128];
          word = quad[{offsets[7*lane+2+:2], 5'b0}+:32];
          half = offsets[7*lane+1] ? word[31:16] : word[15:0];
          part = offsets[7*lane] ? half[15:8] : half[7:0];
          rows[32*lane+:32] = gather_q.size == 3'd0 ? {{24{gather_q.is_signed && part[7]}}, part}
                            : gather_q.size == 3'd1 ? {{16{gather_q.is_signed && half[15]}}, half} : word;
          rows[1024+32*lane+:32] = offsets[7*lane+3] ? quad[127:96] : quad[63:32];
          rows[2048+32*lane+:32] = quad[95:64];
          rows[3072+32*lane+:32] = quad[127:96];
        end
      end
    end
  end

  always_ff @(posedge clk_i) if (adds) rows_q <= rows;

  always_ff @(posedge clk_i) begin
    if (ready_o) held_q <= valid_i;
    if (ready_o && valid_i) begin
      line_truths_q <= truths_i;
      gather_q <= gather_i;
      line_q <= line_i;
    end

    if (write_valid_o && write_ready_i) {write_valid_o, step_q} <= last ? '0 : {1'b1, step_q + 2'd1};
    // Another instruction's line has come between.
    if (held_q && open_q && !belongs) {write_valid_o, open_q} <= 2'b10;
    if (adds) begin
      {write_valid_o, open_q} <= {completes, !completes};
      {destination_q, truths_q, lanes_q} <= {destination, line_truths_q, open_q ? lanes_q | lanes : lanes};
    end
    if (!rst_ni) {held_q, open_q, write_valid_o, step_q} <= '0;
  end
endmodule
