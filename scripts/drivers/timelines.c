// Mesa's shims end every wait at once, yet say ever after that the timeline is at zero, so the validation layers take
// all work to be still running. Preloaded over libdrm, this has a timeline stand where it was last waited for.
#include <stdint.h>

enum { HANDLES = 1 << 16 };
static _Atomic uint64_t reached[HANDLES];

int drmSyncobjTimelineWait(int fd, uint32_t* handles, uint64_t* points, unsigned count, int64_t timeout, unsigned flags,
                           uint32_t* first_signaled) {
    (void)fd, (void)timeout, (void)flags;
    for (unsigned i = 0; i < count; i++)
        if (reached[handles[i] % HANDLES] < points[i]) reached[handles[i] % HANDLES] = points[i];
    if (first_signaled) *first_signaled = 0;
    return 0;
}

int drmSyncobjQuery2(int fd, uint32_t* handles, uint64_t* points, uint32_t count, uint32_t flags) {
    (void)fd, (void)flags;
    for (unsigned i = 0; i < count; i++) points[i] = reached[handles[i] % HANDLES];
    return 0;
}

// The shims give every timeline the same handle.
int drmSyncobjCreate(int fd, uint32_t flags, uint32_t* handle) {
    (void)fd, (void)flags;
    static _Atomic uint32_t created;
    *handle = ++created;
    reached[*handle % HANDLES] = 0;
    return 0;
}
