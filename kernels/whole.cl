// The bins of a window that one team can hold, without leaving registers and local memory.
//
// An even LENGTH is transformed as half as many complex points, and an odd one with no imaginary parts.

#define TEAMS_PER_WINDOW 1
#define IS_PAIRED (LENGTH % 2 == 0)
#define HELD_BINS (2 * POINTS)

INLINE Seat spectrum_seat(void) { return seat_along(); }

// The team's local memory. Once a transform is done, it serves for other types.
INLINE local Piece *team_memory(local Piece *shared) { return shared + seat_along().team * SLOTS; }

// Whether the member has a points[n] after the last pass, and its index is below `end`. The bounds that
// need no member settle most cases at compile time.
INLINE bool lies_below(uint n, uint end) {
    const uint turn = n / LAST_RADIX, butterflies = SIZE / LAST_RADIX, base = n % LAST_RADIX * butterflies;
    if (n >= LAST_POINTS || base + turn * TEAM_SIZE >= end) return false;
    if (!has_turn(seat_along(), LAST_RADIX, turn)) return false;
    return base + butterflies <= end || base + turn * TEAM_SIZE + seat_along().member < end;
}

// The points of the lower half give two bins each: an even one that is their own, and an odd one that is its
// mirror image.
INLINE bool holds_bin(uint n) {
    return n % 2 == 0 ? lies_below(n / 2, SIZE / 2 + 1) : IS_PAIRED && lies_below(n / 2, (SIZE + 1) / 2);
}

INLINE int held_bin(uint n) {
    const int turn = n / 2 / LAST_RADIX, base = n / 2 % LAST_RADIX * (SIZE / LAST_RADIX);
    int k = (int)seat_along().member + turn * TEAM_SIZE + base;
    return n % 2 == 0 ? k : SIZE - k;
}

// Turns the transform Z of the paired samples into the bins of the real transform X. With
// S = Z[k] + Z*[SIZE − k] and D = (Z[k] − Z*[SIZE − k]) · spins[k], 2·X[k] is S + D, and 2·X*[SIZE − k]
// is S − D. spins[k] is −i · exp(−2πi · k / LENGTH).
INLINE void untangle(Bin *bins, const real2 *points, global const real2 *spins, local real2 *mirrors) {
    // mirrors[k] becomes Z[SIZE − k], where Z[SIZE] is Z[0].
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLLED for (uint n = 0; n < LAST_POINTS; n++) {
        if (lies_below(n, SIZE) && !holds_bin(2 * n + 1)) mirrors[held_bin(2 * n + 1)] = points[n];
    }
    if (seat_along().member == 0) mirrors[0] = points[0];
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLLED for (uint n = 0; n < LAST_POINTS; n++) {
        if (!holds_bin(2 * n)) continue;
        if (2 * (n % LAST_RADIX) == LAST_RADIX) {
            // The middle bin is its own mirror image.
            bins[2 * n] = bin_from(conjugate(points[n]), 1, false);
            continue;
        }
        int k = held_bin(2 * n);
        real2 mirror = conjugate(mirrors[k]);
        real2 lower, upper;
        plus_and_minus(points[n] + mirror, points[n] - mirror, spins[k], &lower, &upper);
        bool at_end = n == 0 && is_end(k);
        bins[2 * n] = bin_from(lower, REAL(0.5), at_end);
        bins[2 * n + 1] = bin_from(conjugate(upper), REAL(0.5), at_end);
    }
}

// Sets the bins that this member holds of window `index`.
INLINE void spectrum(Bin *bins, Windows windows, uint index, local Piece *shared) {
    real2 points[POINTS] = {0};
    load_points(points, seat_along(), windows, index, 0, IS_PAIRED ? 2 : 1, IS_PAIRED);
    fft(points, seat_along(), seat_along(), windows.twiddles, shared);
#if IS_PAIRED
    untangle(bins, points, windows.twiddles + SIZE, (local real2 *)team_memory(shared));
#else
    UNROLLED for (uint n = 0; n < LAST_POINTS; n++) {
        bins[2 * n] = bin_from(points[n], 1, n == 0 && is_end(held_bin(0)));
    }
#endif
}
