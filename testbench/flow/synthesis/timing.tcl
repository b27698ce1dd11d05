# With a period of 0, the worst slack is the least period. Inputs come, and outputs are needed, at the clock's edge.
read_liberty cells.lib
read_liberty ram.lib
read_verilog netlist.v
link_design top
set_cmd_units -time ns
create_clock -name clock -period 0 [get_ports clk_i]
set_input_delay 0 -clock clock [all_inputs]
set_output_delay 0 -clock clock [all_outputs]
report_checks -digits 3
