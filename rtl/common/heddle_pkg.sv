// What the twins share.
package heddle_pkg;
  // The width of an index into `count` things; never 0.
  function automatic int unsigned index_bits(input int unsigned count);
    index_bits = count <= 2 ? 1 : $clog2(count);
  endfunction

  // The width of a number from 0 to `most`.
  function automatic int unsigned value_bits(input int unsigned most);
    value_bits = index_bits(most + 1);
  endfunction

  // The registers that a pipe's latency leaves for each lane, after its operands'.
  function automatic int unsigned lane_registers(input int unsigned lanes, input int unsigned latency);
    lane_registers = latency - 1 - 32 / lanes;
  endfunction

  // Spreads registers evenly over stages of logic. Bit i says that one follows stage i, as one always does the last.
  /* verilator coverage_off */
  function automatic logic [31:0] cuts(input int unsigned stages, input int unsigned registers);
    cuts = '0;
    for (int unsigned i = 0; i < stages; i++) begin
      if ((i + 1) * registers / stages != i * registers / stages) cuts = cuts | 32'b1 << i;
    end
  endfunction
  /* verilator coverage_on */
endpackage
