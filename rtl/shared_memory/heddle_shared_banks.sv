// The RAMs of shared memory, and the crossbar between them and 32 ports of PortWords words.
//
// A pass opens its rows in one cycle, and loads in the next. It stores in that same cycle, or if it is atomic in the one
// after. With one crossbar, a load and a store never meet. With two, every store comes in the cycle after, and the load
// beside it gets what it writes.
module heddle_shared_banks #(
  parameter  int unsigned Columns     = 32,
  parameter  int unsigned Rows        = 512,
  parameter  int unsigned PortWords   = 1,  // At most Columns.
  parameter  int unsigned Crossbars   = 1,
  localparam int unsigned PortBytes   = 4 * PortWords,
  localparam int unsigned AddressBits = $clog2(Rows) + $clog2(Columns) + 2
) (
  input  logic                      clk_i,
  input  logic                      open_i,
  input  logic [32*AddressBits-1:0] address_i,  // By port.
  input  logic [PortBytes*32-1:0]   bytes_i,    // For each byte of a port, the ports that move it.
  output logic [32*PortBytes*8-1:0] loaded_o,   // By port, like the next.
  input  logic                      store_i,    // In the next cycle.
  input  logic [32*PortBytes*8-1:0] stored_i
);
  localparam int unsigned RowBits = $clog2(Rows);
  localparam int unsigned Slots = Columns / PortWords;  // The places in a row that a port can reach.
  localparam int unsigned Ways = Slots > 32 ? Slots : 32;
  localparam int unsigned PortShift = $clog2(PortBytes);

  // ---- Opening: each column gets its row from a port that wants it.

  localparam int unsigned SlotBits = heddle_pkg::index_bits(Slots);

  logic [SlotBits*32-1:0] slot_bits;  // For each bit of a slot's number, the ports that have it.
  logic [32*RowBits-1:0] port_rows;
  logic [Ways*Ways-1:0] slot_routes, port_routes;  // For each slot the ports that want it, and the other way round.
  logic [Slots*32-1:0] row_routes;
  logic [31:0] wanting;
  logic [SlotBits-1:0] wanted;

  always_comb begin
    {slot_bits, wanting, wanted} = 'x;
    port_rows = 'x;
    slot_routes = 'x;
    port_routes = 'x;
    row_routes = 'x;
    if (open_i) begin
      slot_routes = '0;
      port_routes = '0;
      for (int port = 0; port < 32; port++) begin
        port_rows[RowBits*port+:RowBits] = address_i[AddressBits*(port+1)-1-:RowBits];
        wanted = address_i[AddressBits*port+PortShift+:SlotBits] & SlotBits'(Slots - 1);
        port_routes[Ways*port+:Ways] = Ways'(1) << wanted;
        for (int b = 0; b < SlotBits; b++) slot_bits[32*b+port] = wanted[b];
      end
      for (int slot = 0; slot < Slots; slot++) begin
        wanting = '1;
        for (int b = 0; b < SlotBits; b++) wanting = wanting & (slot_bits[32*b+:32] ^ {32{!slot[b]}});
        slot_routes[Ways*slot+:32] = wanting;
        row_routes[32*slot+:32] = wanting;
      end
    end
  end

  logic [Columns-1:0] opens;  // By word of a port, then by slot; like the next.
  logic [Columns*RowBits-1:0] rows_d, rows_q, store_rows;

  for (genvar word = 0; word < PortWords; word++) begin : gen_rows
    heddle_shared_crossbar #(.Inputs(32), .Outputs(Slots), .Width(RowBits)) u_rows (
      .routes_i(row_routes), .data_i(port_rows),
      .enables_i(open_i ? bytes_i[128*word+:32] | bytes_i[128*word+32+:32] | bytes_i[128*word+64+:32] |
                          bytes_i[128*word+96+:32] : '0),
      .reached_o(opens[Slots*word+:Slots]), .data_o(rows_d[Slots*RowBits*word+:Slots*RowBits])
    );
  end

  // The crossbar's routes come straight from registers. With one crossbar, both names are of the same.
  logic [Ways*Ways-1:0] slot_routes_q, load_routes, store_routes;
  logic [PortBytes*32-1:0] bytes_q, store_bytes;  // The second is 0 in a cycle with no store.
  logic loads_q, stores_q;

  always_ff @(posedge clk_i) begin
    {loads_q, stores_q} <= {open_i && (Crossbars == 2 || !store_i), store_i};
    if (open_i) begin
      slot_routes_q <= slot_routes;
      bytes_q <= bytes_i;
      rows_q <= rows_d;
    end
  end

  if (Crossbars == 1) begin : gen_same_cycle
    always_ff @(posedge clk_i) begin
      if (open_i) load_routes <= store_i ? slot_routes : port_routes;
      else if (store_i) load_routes <= slot_routes_q;
      store_bytes <= !store_i ? '0 : open_i ? bytes_i : bytes_q;
    end
    assign store_routes = load_routes;
    assign store_rows = rows_q;
  end else begin : gen_next_cycle
    always_ff @(posedge clk_i) begin
      if (open_i) load_routes <= port_routes;
      if (store_i) {store_routes, store_rows} <= {slot_routes_q, rows_q};
      store_bytes <= store_i ? bytes_q : '0;
    end
  end

  // ---- The crossbar, in a slice for each byte of a port.

  logic [PortBytes*Slots*8-1:0] found, written;  // By byte of a port, then by slot; like the next.
  logic [PortBytes*Slots-1:0] writes;
  logic [PortBytes*256-1:0] delivered;  // By byte of a port, then by port.

  always_comb begin
    loaded_o = 'x;
    if (loads_q) begin
      for (int port = 0; port < 32; port++) begin
        for (int word = 0; word < PortWords; word++) begin
          loaded_o[32*(PortWords*port+word)+:32] = {delivered[1024*word+768+8*port+:8], delivered[1024*word+512+8*port+:8],
                                                    delivered[1024*word+256+8*port+:8], delivered[1024*word+8*port+:8]};
        end
      end
    end
  end

  for (genvar b = 0; b < PortBytes; b++) begin : gen_byte
    logic [Ways*8-1:0] from_ports, from_slots, at_ports, at_slots;
    logic [Ways-1:0] storing, reached;
    logic unused_ways;

    always_comb begin
      from_ports = '0;
      if (stores_q) for (int port = 0; port < 32; port++) from_ports[8*port+:8] = stored_i[8*(PortBytes*port+b)+:8];
    end
    assign delivered[256*b+:256] = at_ports[255:0];
    assign from_slots = (Ways * 8)'(found[Slots*8*b+:Slots*8]);
    assign storing = Ways'(store_bytes[32*b+:32]);
    assign written[Slots*8*b+:Slots*8] = at_slots[Slots*8-1:0];
    assign writes[Slots*b+:Slots] = stores_q ? reached[Slots-1:0] : '0;
    assign unused_ways = ^{at_ports, at_slots, reached};

    if (Crossbars == 1) begin : gen_both_ways
      heddle_shared_crossbar #(.Inputs(Ways), .Outputs(Ways), .Width(8)) u_crossbar (
        .routes_i(store_routes), .enables_i(storing | {Ways{loads_q}}),
        .data_i(stores_q ? from_ports : from_slots),
        .reached_o(reached), .data_o(at_slots)
      );
      assign at_ports = at_slots;
    end else begin : gen_each_way
      logic [Ways-1:0] unused_reached;
      heddle_shared_crossbar #(.Inputs(Ways), .Outputs(Ways), .Width(8)) u_stores (
        .routes_i(store_routes), .enables_i(storing), .data_i(from_ports), .reached_o(reached), .data_o(at_slots)
      );
      heddle_shared_crossbar #(.Inputs(Ways), .Outputs(Ways), .Width(8)) u_loads (
        .routes_i(load_routes), .enables_i({Ways{loads_q}}), .data_i(from_slots), .reached_o(unused_reached), .data_o(at_ports)
      );
    end
  end

  // ---- The columns.

  for (genvar column = 0; column < Columns; column++) begin : gen_column
    localparam int unsigned Word = column % PortWords, Slot = column / PortWords, Index = Slots * Word + Slot;

    logic [31:0] read, write;
    logic [3:0] write_bytes;
    logic meets_store;

    assign meets_store = Crossbars == 2 && rows_q[RowBits*Index+:RowBits] == store_rows[RowBits*Index+:RowBits];

    for (genvar b = 0; b < 4; b++) begin : gen_byte
      localparam int unsigned At = Slots * (4 * Word + b) + Slot;
      assign write[8*b+:8] = written[8*At+:8];
      assign write_bytes[b] = writes[At];
      if (Crossbars == 1) begin : gen_read
        assign found[8*At+:8] = read[8*b+:8];
      end else begin : gen_forwarded
        assign found[8*At+:8] = meets_store && write_bytes[b] ? write[8*b+:8] : read[8*b+:8];
      end
    end

    heddle_shared_column #(.Rows(Rows), .RowBits(RowBits)) u_column (
      .clk_i, .read_i(opens[Index]), .read_row_i(rows_d[RowBits*Index+:RowBits]), .data_o(read),
      .write_i(write_bytes), .write_row_i(store_rows[RowBits*Index+:RowBits]), .data_i(write)
    );

    logic unused_meeting;
    assign unused_meeting = meets_store;
  end
endmodule
