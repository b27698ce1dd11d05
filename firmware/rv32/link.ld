/* A small rv32im controller with 1 MiB of memory that the GPU can reach, and the GPU's registers beside it. */
ENTRY(_start)
MEMORY { ram (rwx) : ORIGIN = 0x80000000, LENGTH = 1M }
gpu_registers = 0x40000000;

SECTIONS {
  .text : { KEEP(*(.text.start)) *(.text*) } > ram
  .rodata : { *(.rodata* .srodata*) } > ram
  .data : { *(.data* .sdata*) } > ram
  .bss : ALIGN(8) { bss_start = .; *(.bss* .sbss*) . = ALIGN(8); bss_end = .; } > ram
  heap_start = .;
  stack_top = ORIGIN(ram) + LENGTH(ram);
  heap_end = stack_top - 16K;
  /DISCARD/ : { *(.eh_frame*) }
}
