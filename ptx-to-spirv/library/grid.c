// The calls of CUDA's device runtime through which numba, and cooperative groups before CUDA 11, sync a grid.

typedef unsigned u32;
typedef unsigned long long u64;

#define TOP_BIT 0x80000000u
#define SPECIAL(name) ({ u32 value; __asm__("mov.u32 %0, %%" name ";" : "=r"(value)); value; })

// The handle of the grid is its workspace, which only a cooperative launch has.
u64 cudaCGGetIntrinsicHandle(u32 scope) {
    (void)scope;
    return (u64)SPECIAL("envreg1") << 32 | SPECIAL("envreg2");
}

// Each barrier adds 2^31 to the word in all, so its top bit flips when the last block arrives.
u32 cudaCGSynchronize(u64 workspace, u32 flags) {
    (void)flags;
    if (workspace == 0) __asm__ volatile("trap;");
    __asm__ volatile("bar.sync 0;" ::: "memory");
    if ((SPECIAL("tid.x") | SPECIAL("tid.y") | SPECIAL("tid.z")) == 0) {
        u32 blocks = SPECIAL("nctaid.x") * SPECIAL("nctaid.y") * SPECIAL("nctaid.z"), before, now;
        bool is_first = (SPECIAL("ctaid.x") | SPECIAL("ctaid.y") | SPECIAL("ctaid.z")) == 0;
        __asm__ volatile("fence.acq_rel.gpu; atom.global.add.u32 %0, [%1], %2;"
                         : "=r"(before)
                         : "l"(workspace), "r"(is_first ? TOP_BIT - (blocks - 1) : 1)
                         : "memory");
        do {
            __asm__ volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(now) : "l"(workspace) : "memory");
        } while (((before ^ now) & TOP_BIT) == 0);
    }
    __asm__ volatile("bar.sync 0;" ::: "memory");
    return 0;
}
