# Reset, and the two things that C++ cannot say. a0 holds the address of a Job.
    .section .text.start, "ax"
    .globl _start
_start:
    la   sp, stack_top
    la   t0, bss_start
    la   t1, bss_end
1:  bgeu t0, t1, 2f
    sw   zero, 0(t0)
    addi t0, t0, 4
    j    1b
2:  call run_job
3:  wfi
    j    3b

    .text
    .globl external_interrupt_pending
external_interrupt_pending:
    csrr a0, mip
    srli a0, a0, 11
    andi a0, a0, 1
    ret

    .globl memory_fence
memory_fence:
    fence
    ret
