// From the samples of one window to the powers of its bins, without leaving registers and local memory.

// Evenly spaced windows over a buffer of samples. Positions are indices into that buffer.
typedef struct {
    long start; // Of the first window, which may lie before the buffer.
    long hop;
    long valid_from, valid_to; // Samples outside this range count as zeros and are never read.
    int size;                  // Zeros follow, up to LENGTH.
} Windows;

// Each member ends with this many powers. The last is the middle bin's, and counts only in member 0.
#define POWERS (POINTS + 1)

INLINE bool holds_power(uint n) { return n < POINTS || member() == 0; }

// The bin of this member's power `n`: even ones rise from DC, and odd ones fall from Nyquist.
INLINE int bin_of_power(uint n) {
    int rising = (int)member() + (int)(n / 2 * TEAM_SIZE);
    return n % 2 == 0 ? rising : HALF - rising;
}

// Reads window `index` as complex points, or zeros if it isn't `wanted`.
INLINE void load_window(real2 *points, global const float *samples, Windows windows, uint index,
                        bool wanted) {
    long start = windows.start + index * windows.hop;
    int from = (int)clamp(windows.valid_from - start, 0L, (long)windows.size);
    int to = wanted ? (int)clamp(windows.valid_to - start, 0L, (long)windows.size) : 0;
    if (from == 0 && to == LENGTH && start % 2 == 0) {
        global const float2 *pairs = (global const float2 *)samples + start / 2 + member();
#pragma unroll
        for (uint n = 0; n < POINTS; n++) points[n] = pairs[n * TEAM_SIZE];
    } else {
#pragma unroll
        for (uint n = 0; n < POINTS; n++) {
            int at = 2 * (int)(member() + n * TEAM_SIZE);
            points[n].x = from <= at && at < to ? samples[start + at] : 0;
            points[n].y = from <= at + 1 && at + 1 < to ? samples[start + at + 1] : 0;
        }
    }
}

// Turns the transform Z of the paired samples into the powers of the real transform X. With
// S = Z[k] + Z*[HALF − k] and D = (Z[k] − Z*[HALF − k]) · turns[k], 2·X[k] is S + D, and 2·X*[HALF − k]
// is S − D. turns[k] is −i · exp(−2πi · k / LENGTH).
INLINE void untangle(real *powers, const real2 *points, global const real2 *turns,
                     local real2 *shared) {
    // shared[n] becomes Z[HALF / 2 + n], where Z[HALF] is Z[0].
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (uint n = 0; n < POINTS / 2; n++) shared[member() + n * TEAM_SIZE] = points[POINTS / 2 + n];
    if (member() == 0) shared[HALF / 2] = points[0];
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (uint n = 0; n < POINTS / 2; n++) {
        uint k = member() + n * TEAM_SIZE;
        real2 mirror = conjugate(shared[HALF / 2 - k]);
        real2 sum = points[n] + mirror;
        real2 difference = times(points[n] - mirror, (turns + member())[n * TEAM_SIZE]);
        // DC and Nyquist have no negative frequency to stand for, so they count a quarter.
        real scale = k == 0 ? 0.0625f : 0.25f;
        powers[2 * n] = scale * squared_magnitude(sum + difference);
        powers[2 * n + 1] = scale * squared_magnitude(sum - difference);
    }
    powers[POINTS] = squared_magnitude(points[POINTS / 2]);
}

// Tapers and transforms a window. `twiddles` holds HALF values for `fft`, then those for `untangle`.
INLINE void power_spectrum(real *powers, real2 *points, global const real2 *taper,
                           global const real2 *twiddles, local real2 *shared) {
#pragma unroll
    for (uint n = 0; n < POINTS; n++) points[n] *= (taper + member())[n * TEAM_SIZE];
    fft(points, twiddles, shared);
    untangle(powers, points, twiddles + HALF, shared);
}
