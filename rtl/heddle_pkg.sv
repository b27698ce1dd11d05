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
endpackage
