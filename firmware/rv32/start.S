# Reset, and the things that C++ cannot say. The core's memory starts zeroed.
    .section .text.start, "ax"
    .globl _start
    .type _start, @function
_start:
    la   sp, stack_top
    tail serve_calls

# Interrupts only wake the core: none is ever taken.
    .text
    .globl sleep_until
    .type sleep_until, @function
sleep_until:
    csrw mie, a0
1:  wfi
    csrr t0, mip
    and  t0, t0, a0
    beqz t0, 1b
    ret

    .globl memory_fence
    .type memory_fence, @function
memory_fence:
    fence
    ret

# Virtual tables name these, and nothing calls them.
    .globl __cxa_pure_virtual, _ZdlPv
    .type __cxa_pure_virtual, @function
__cxa_pure_virtual:
_ZdlPv:
    unimp
