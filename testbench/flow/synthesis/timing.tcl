# With a period of 0, the worst slack is the least period. Inputs come, and outputs are needed, at the clock's edge.
read_liberty cells.lib
read_liberty macros.lib
read_verilog netlist.v
link_design top
set_cmd_units -time ns
create_clock -name clock -period 0 [get_ports clk_i]
set_input_delay 0 -clock clock [all_inputs]
set_output_delay 0 -clock clock [all_outputs]
report_checks -digits 3

# Each instance that was kept apart in the top module, with the worst slack of the paths that end in it.
foreach cell [get_cells *] {
  if {![$cell is_leaf]} { set module([get_full_name $cell]) [get_property $cell ref_name] }
}
foreach end [find_timing_paths -group_count 100000000] {
  set instance [lindex [split [get_full_name [[$end path] pin]] /] 0]
  if {[info exists module($instance)]} {
    puts "Part: $module($instance) [format %.3f [expr {-1e9 * [$end slack]}]]"
    unset module($instance)
  }
}
foreach instance [array names module] { puts "Part: $module($instance) 0" }
