// A Stockham FFT of HALF complex points, shared by a team.
//
// Before and after every pass, points[n] of member m is point m + n · TEAM_SIZE. Points change hands
// through `shared`, the team's local memory.

// Where point `base + offset` lies in local memory. Given the room, one slot in 17 stays empty, which
// spreads strided writes over the memory banks. The two parts have no bit in common, so each can be
// padded alone, and the compiler folds `offset` into the instruction.
INLINE uint slot(uint base, uint offset) {
    return SLOTS > HALF ? (base + base / 16) + (offset + offset / 16) : base + offset;
}

// Joins transforms of length `span`, `radix` at a time.
//
// twiddles[r · span + k] is exp(−2πi · r · k / (radix · span)), for r from 1 and k below `span`.
INLINE void join(real2 *points, uint radix, uint span, global const real2 *twiddles) {
    const uint butterflies = POINTS / radix;
#pragma unroll
    for (uint b = 0; b < butterflies; b++) {
        uint k = (member() + b * TEAM_SIZE) % span;
        real2 x[MAX_RADIX];
#pragma unroll
        for (uint r = 0; r < radix; r++) {
            x[r] = points[b + r * butterflies];
            if (r > 0 && span > 1) x[r] = times(x[r], (twiddles + k)[r * span]);
        }
        dft(radix, x);
#pragma unroll
        for (uint r = 0; r < radix; r++) points[b + r * butterflies] = x[r];
    }
}

// Hands the results of `join` to the members that need them next.
INLINE void exchange(real2 *points, uint radix, uint span, local real2 *shared) {
    const uint butterflies = POINTS / radix;
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (uint b = 0; b < butterflies; b++) {
        uint butterfly = member() + b * TEAM_SIZE, k = butterfly % span;
#pragma unroll
        for (uint r = 0; r < radix; r++) {
            shared[slot((butterfly - k) * radix + k, r * span)] = points[b + r * butterflies];
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (uint n = 0; n < POINTS; n++) points[n] = shared[slot(member(), n * TEAM_SIZE)];
}

INLINE void fft(real2 *points, global const real2 *twiddles, local real2 *shared) {
    uint span = 1;
    // The last pass leaves every point with the member that should hold it.
#define PASS(radix)                                                 \
    join(points, radix, span, twiddles);                            \
    if (span * radix < HALF) exchange(points, radix, span, shared); \
    span *= radix;
    PASSES
#undef PASS
}
