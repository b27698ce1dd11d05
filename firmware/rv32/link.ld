/* The addresses of firmware/interface/controller.h. */
ENTRY(_start)
MEMORY { ram (rwx) : ORIGIN = 0x80000000, LENGTH = 256M }
own_registers = 0x10000000;
gpu_registers = 0x40000000;

SECTIONS {
  .text : { KEEP(*(.text.start)) *(.text*) } > ram
  .rodata : { *(.rodata* .srodata*) } > ram
  .data : { *(.data* .sdata*) } > ram
  .bss : ALIGN(8) { *(.bss* .sbss*) . = ALIGN(8); } > ram
  heap_start = ALIGN(8);
  stack_top = ORIGIN(ram) + LENGTH(ram);
  heap_end = stack_top - 16K;
  /DISCARD/ : { *(.eh_frame*) }
}
