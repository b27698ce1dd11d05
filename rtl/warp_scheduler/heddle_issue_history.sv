// What one scheduler remembers: its warps' ages, its last issue, and its places in the load/store queue.
module heddle_issue_history #(
  parameter  int unsigned Slots         = 16,
  parameter  int unsigned FirstLast     = Slots - 1,  // `last_o` after reset.
  parameter  int unsigned IssueInterval = 1,
  parameter  int unsigned QueuePlaces   = 8,
  parameter  logic        EqualAges     = 1'b0,  // Of warps admitted together; otherwise the lowest is the oldest.
  localparam int unsigned SlotBits      = heddle_pkg::index_bits(Slots),
  localparam int unsigned PlaceBits     = heddle_pkg::value_bits(QueuePlaces),
  localparam int unsigned KeepBits      = heddle_scheduler_pkg::KeepBits,
  localparam int unsigned PauseBits     = heddle_scheduler_pkg::PauseBits
) (
  input  logic                   clk_i,
  input  logic                   rst_ni,
  input  logic [Slots-1:0]       admit_i,
  input  logic                   issued_i,
  input  logic [SlotBits-1:0]    issued_slot_i,
  input  logic [KeepBits-1:0]    keep_i,    // Further cycles for which that issue keeps the scheduler.
  input  logic                   queued_i,  // A memory instruction issued.
  input  logic [PlaceBits-1:0]   credits_i,
  input  logic [PauseBits-1:0]   pause_i,
  output logic                   may_issue_o,
  output logic                   queue_room_o,
  output logic [SlotBits-1:0]    last_o,
  output logic [Slots*Slots-1:0] older_o
);
  localparam int unsigned CooldownBits = heddle_pkg::index_bits(IssueInterval > 8 ? IssueInterval : 8);

  logic [CooldownBits-1:0] cooldown_d, cooldown_q;
  logic [PlaceBits-1:0] returned, places_q;
  logic [PauseBits-1:0] pause_left, pause_d, pause_q;

  assign pause_left = pause_q - PauseBits'(pause_q != '0);
  assign pause_d = pause_i > pause_left ? pause_i : pause_left;
  assign returned = places_q + credits_i;

  always_comb begin
    if (!issued_i) cooldown_d = cooldown_q - CooldownBits'(cooldown_q != '0);
    else cooldown_d = 32'(keep_i) >= IssueInterval ? CooldownBits'(keep_i) : CooldownBits'(IssueInterval - 1);
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      cooldown_q <= '0;
      pause_q <= '0;
      places_q <= PlaceBits'(QueuePlaces);
      last_o <= SlotBits'(FirstLast);
      {may_issue_o, queue_room_o} <= '1;
    end else begin
      cooldown_q <= cooldown_d;
      pause_q <= pause_d;
      may_issue_o <= pause_d == '0 && (issued_i ? IssueInterval == 1 && keep_i == '0 : cooldown_q >> 1 == '0);
      places_q <= queued_i ? returned - 1'b1 : returned;
      queue_room_o <= returned != PlaceBits'(queued_i);
      if (issued_i) last_o <= issued_slot_i;
    end
  end

  // Needs no reset: admitting a warp writes its whole row and column.
  always_ff @(posedge clk_i) begin
    if (admit_i != '0) begin
      for (int unsigned w = 0; w < Slots; w++) begin
        if (admit_i[w]) older_o[w*Slots+:Slots] <= ~(admit_i & ({Slots{1'b1}} << (EqualAges ? 0 : w)));
        else older_o[w*Slots+:Slots] <= older_o[w*Slots+:Slots] & ~admit_i;
      end
    end
  end

`ifndef SYNTHESIS
  NoCreditOutOfThinAir : assert property (@(posedge clk_i) disable iff (!rst_ni)
      32'(places_q) + 32'(credits_i) <= QueuePlaces + 32'(queued_i))
    else $error("more queue places came back than were taken");
  QueueNeverOverflows : assert property (@(posedge clk_i) disable iff (!rst_ni) queued_i |-> queue_room_o)
    else $error("a memory instruction issued with no place in the queue");
`endif
endmodule
