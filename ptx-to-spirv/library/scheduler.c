// One round of the software scheduler: see src/passes/sync/schedule.rs.
// Every invocation of the workgroup calls one of the two `meet` routines, together.

typedef unsigned u32;
typedef unsigned long long u64;
#define SHARED __attribute__((address_space(3)))
#define INLINE static inline __attribute__((always_inline))

enum Wait { EXITED, YIELD, SHUFFLE, BALLOT, ACTIVE_MASK, BARRIER, ARRIVE };
enum Verdict { HELD, FREED, FINISHED, DEADLOCKED };

// A request is an `enum Wait`, this bit, and from bit 8 a source lane or a barrier's number.
enum { JUST_RAN = 8 };

struct Mailbox {
    u32 request;
    u32 members;  // Or a barrier's thread count, or the number of an `activemask`'s cut.
    u32 value;
};

// A flag is raised by storing the round's number, so none is ever cleared. A stale number that
// matches by chance costs one more round.
struct Board {
    u32 alive[2];
    u32 busy[2];  // Some thread can go on without the block's barrier.
    u32 last_progress;
    u32 freed_warps;
    u32 unused[2];
    u32 warp_requests[32];  // A request, with the barrier's count in warps from bit 16.
    u32 arrivals[16];
    u32 waiting_warps[16];
};
_Static_assert(sizeof(struct Mailbox) == 12 && sizeof(struct Board) == 288, "see src/passes/memory/mod.rs");

INLINE u32 thread_index(void) {
    u32 index;
    __asm__("mov.u32 %0, %%thread_index;" : "=r"(index));
    return index;
}

INLINE u32 warp_count(void) {
    u32 size;
    __asm__("mov.u32 %0, %%workgroup_size;" : "=r"(size));
    return size / 32;
}

INLINE void barrier(void) { __syncthreads(); }

// Threads race to store one value.
INLINE void raise(SHARED u32* flag, u32 round) { *(SHARED volatile u32*)flag = round; }

INLINE enum Wait wait_of(u32 request) { return request & 7; }
INLINE u32 detail_of(u32 request) { return request >> 8 & 31; }
INLINE u64 outcome(enum Verdict verdict, u32 answer) { return (u64)verdict << 32 | answer; }

INLINE void raise_flags(SHARED struct Board* board, u32 round, enum Wait wait) {
    if (wait != EXITED) raise(&board->alive[round & 1], round);
    if (wait != EXITED && wait != BARRIER) raise(&board->busy[round & 1], round);
}

// For kernels whose threads wait only for the whole block. Alternating flags save a second barrier.
u64 meet_in_block(u32 board_address, u32 round, u32 wait) {
    SHARED struct Board* board = (SHARED struct Board*)(u64)board_address;
    raise_flags(board, round, wait);
    barrier();
    if (board->alive[round & 1] != round) return outcome(FINISHED, 0);
    return outcome(wait == YIELD || (wait == BARRIER && board->busy[round & 1] != round), 0);
}

// What a thread sees of its warp: each field has a bit for each lane.
struct Survey {
    u32 exited, at_barrier, partners, votes, ahead_of_mask;
};

INLINE struct Survey survey(SHARED struct Mailbox* lanes, u32 request, u32 members) {
    struct Survey seen = {};
    for (u32 lane = 0; lane < 32; lane++) {
        struct Mailbox other = {lanes[lane].request, lanes[lane].members, lanes[lane].value};
        enum Wait wait = wait_of(other.request);
        bool same_barrier = wait < BARRIER || detail_of(other.request) == detail_of(request);
        bool may_free_lanes = (other.request & JUST_RAN) && (wait == SHUFFLE || wait == BALLOT || wait == EXITED);
        seen.exited |= (u32)(wait == EXITED) << lane;
        seen.at_barrier |= (u32)(wait == BARRIER && other.members == 0) << lane;
        seen.partners |= (u32)(wait == wait_of(request) && other.members == members && same_barrier) << lane;
        seen.votes |= (other.value & 1) << lane;
        seen.ahead_of_mask |= (u32)(may_free_lanes || (wait == ACTIVE_MASK && other.members < members)) << lane;
    }
    return seen;
}

// One thread keeps the books of the 16 barriers, a warp at a time, as the hardware does.
INLINE void count_arrivals(SHARED struct Board* board, u32 round) {
    u32 live = 0, waiting = 0, freed = 0;
    for (u32 id = 0; id < 16; id++) {
        if (round == 1) board->arrivals[id] = board->waiting_warps[id] = 0;
        waiting |= board->waiting_warps[id];
    }
    for (u32 warp = 0; warp < warp_count(); warp++) live |= (u32)(wait_of(board->warp_requests[warp]) != EXITED) << warp;
    for (u32 warp = 0; warp < warp_count(); warp++) {
        u32 request = board->warp_requests[warp], id = detail_of(request) & 15, needed = request >> 16, bit = 1u << warp;
        if (wait_of(request) < BARRIER || (freed & bit)) continue;
        if (!(waiting & bit)) {
            board->arrivals[id]++;
            if (wait_of(request) == ARRIVE) freed |= bit;
            else board->waiting_warps[id] |= bit;
        }
        if ((needed != 0 && board->arrivals[id] >= needed) || board->waiting_warps[id] == live) {
            freed |= board->waiting_warps[id];
            board->arrivals[id] = board->waiting_warps[id] = 0;
        }
    }
    board->freed_warps = freed;
}

u64 meet_in_warps(u32 board_address, u32 mailbox_address, u32 round, u32 just_ran, u32 request, u32 members, u32 value,
                  u32 counts_threads) {
    SHARED struct Board* board = (SHARED struct Board*)(u64)board_address;
    u32 warp = thread_index() / 32, lane = thread_index() % 32;
    SHARED struct Mailbox* lanes = (SHARED struct Mailbox*)(u64)mailbox_address + warp * 32;
    enum Wait wait = wait_of(request);

    lanes[lane].request = request | (just_ran ? JUST_RAN : 0);
    lanes[lane].members = members;
    lanes[lane].value = value;
    raise_flags(board, round, wait);
    if (just_ran) raise(&board->last_progress, round);
    barrier();

    bool finished = board->alive[round & 1] != round;
    // Rounds pass idle while an `activemask` holds back, or a stale flag matches, but never four.
    bool deadlocked = round - board->last_progress > 3;
    bool freed = wait == YIELD || (wait == BARRIER && board->busy[round & 1] != round);
    u32 answer = 0;
    if (counts_threads || wait == SHUFFLE || wait == BALLOT || wait == ACTIVE_MASK) {
        struct Survey seen = survey(lanes, request, members);
        if (wait == ACTIVE_MASK) {
            // Lanes that are still on their way may yet come here, as they would have on hardware.
            freed = seen.ahead_of_mask == 0;
            answer = seen.partners;
        } else if (wait == SHUFFLE || wait == BALLOT) {
            // A member at the block's barrier can't come first. Programs that name one get by on hardware.
            freed = (members & ~(seen.partners | seen.exited | seen.at_barrier)) == 0;
            answer = wait == SHUFFLE ? lanes[detail_of(request)].value : seen.votes & seen.partners & members;
        }
        u32 speaker = seen.exited == ~0u ? 0 : 31 - __builtin_clz(~seen.exited);
        if (counts_threads && lane == speaker) {
            bool all_here = (seen.partners | seen.exited) == ~0u && (wait == EXITED || wait >= BARRIER);
            board->warp_requests[warp] = all_here ? request | (members + 31) / 32 << 16 : YIELD;
        }
    }
    barrier();
    if (counts_threads) {
        if (thread_index() == 0) count_arrivals(board, round);
        barrier();
        if (wait >= BARRIER) freed = board->freed_warps >> warp & 1;
    }
    return outcome(finished ? FINISHED : deadlocked ? DEADLOCKED : freed, answer);
}
