// A bitonic sort of values with their indices, in runs of any length that are each sorted on their own.
//
// Every comparison puts the smaller key first. So a run can be padded to a power of two with keys that are
// greater than any other and never move, and that padding needs no memory. A *place* counts the padding too.
//
// The host sets, with -D:
//
//   WORK_GROUP   the size of a work-group
//   BLOCK        the places that a work-group holds in local memory: a power of two, at least 2 * WORK_GROUP

#define SORT_KERNEL kernel __attribute__((reqd_work_group_size(WORK_GROUP, 1, 1)))
#define PADDING ULONG_MAX

// Each of `count` runs has `length` keys, in 2^`bits` places.
typedef struct {
    uint count, length, bits;
} Runs;

#define RUN_ARGUMENTS uint run_count, uint run_length, uint run_bits
#define RUNS ((Runs){run_count, run_length, run_bits})

INLINE uint index_in_run(Runs runs, uint place) { return place & ((1u << runs.bits) - 1); }

INLINE bool has_key(Runs runs, uint place) {
    return place >> runs.bits < runs.count && index_in_run(runs, place) < runs.length;
}

INLINE uint address(Runs runs, uint place) { return (place >> runs.bits) * runs.length + index_in_run(runs, place); }

// `Ranked` in src/backend/order.rs. A float is taken by its bits, so no device flushes or reorders any.
INLINE ulong key_of(uint bits, uint index) { return upsample(bits ^ (-(bits >> 31) | 0x80000000u), index); }

// The two places that `pair` compares, in groups of 2 * `distance`. A merge starts with a mirrored step,
// which compares a group's ends inwards. Its other steps compare places `distance` apart.
INLINE uint2 places_of(uint pair, uint distance, bool is_mirrored) {
    uint low = 2 * pair - (pair & (distance - 1));
    return (uint2)(low, is_mirrored ? low ^ (2 * distance - 1) : low + distance);
}

// The steps from `distance` down to 1, within one block.
INLINE void merge_block(local ulong *block, uint distance, bool is_mirrored) {
    for (; distance > 0; distance /= 2, is_mirrored = false) {
        for (uint pair = get_local_id(0); pair < BLOCK / 2; pair += WORK_GROUP) {
            uint2 at = places_of(pair, distance, is_mirrored);
            ulong low = block[at.x], high = block[at.y];
            block[at.x] = min(low, high);
            block[at.y] = max(low, high);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

INLINE void store_block(Runs runs, local const ulong *block, global ulong *keys) {
    for (uint n = get_local_id(0); n < BLOCK; n += WORK_GROUP) {
        uint place = get_group_id(0) * BLOCK + n;
        if (has_key(runs, place)) keys[address(runs, place)] = block[n];
    }
}

// Makes the keys, and sorts each block or, if they are shorter, each run.
SORT_KERNEL void sort_blocks(RUN_ARGUMENTS, global ulong *restrict keys, global const uint *restrict values) {
    local ulong block[BLOCK];
    Runs runs = RUNS;
    for (uint n = get_local_id(0); n < BLOCK; n += WORK_GROUP) {
        uint place = get_group_id(0) * BLOCK + n;
        block[n] = has_key(runs, place) ? key_of(values[address(runs, place)], index_in_run(runs, place)) : PADDING;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint distance = 1; distance < min((uint)BLOCK, 1u << runs.bits); distance *= 2) {
        merge_block(block, distance, true);
    }
    store_block(runs, block, keys);
}

// One step whose places lie in different blocks, with a work-item for each pair.
SORT_KERNEL void compare_far(RUN_ARGUMENTS, global ulong *keys, uint distance, uint is_mirrored) {
    Runs runs = RUNS;
    uint2 at = places_of(get_global_id(0), distance, is_mirrored);
    if (!has_key(runs, at.y)) return;
    ulong low = keys[address(runs, at.x)], high = keys[address(runs, at.y)];
    if (low < high) return;
    keys[address(runs, at.x)] = high;
    keys[address(runs, at.y)] = low;
}

// The steps that end a merge, whose places lie in one block.
SORT_KERNEL void merge_blocks(RUN_ARGUMENTS, global ulong *keys) {
    local ulong block[BLOCK];
    Runs runs = RUNS;
    for (uint n = get_local_id(0); n < BLOCK; n += WORK_GROUP) {
        uint place = get_group_id(0) * BLOCK + n;
        block[n] = has_key(runs, place) ? keys[address(runs, place)] : PADDING;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    merge_block(block, BLOCK / 2, false);
    store_block(runs, block, keys);
}
