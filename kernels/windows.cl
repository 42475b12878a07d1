// From samples to tapered points in registers, and what a transform leaves of a bin.
//
// The host sets KEEPS_PHASE with -D: 1 for complex bins, or 0 for their powers.

// Evenly spaced windows over a buffer of samples, and what it takes to transform them.
typedef struct {
    global const float *samples;
    long start; // Of the first window, as an index into `samples`. It may be negative.
    long hop;
    long valid_from, valid_to; // Samples outside this range count as zeros and are never read.
    int size;                  // Zeros follow, up to LENGTH.
    uint count;
    global const real *taper;     // LENGTH + 1 values.
    global const real2 *twiddles; // SIZE values for `fft`, and then those of the file that calls it.
    global real2 *halfway;        // What the first of two launches leaves for the second.
} Windows;

#define WINDOW_ARGUMENTS                                                                        \
    global const float *restrict samples, long start, long hop, long valid_from, long valid_to, \
    int size, uint window_count, global const real *restrict taper,                             \
    global const real2 *restrict twiddles, global real2 *restrict halfway
#define WINDOWS \
    (Windows){samples, start, hop, valid_from, valid_to, size, window_count, taper, twiddles, halfway}

// Reads the points for the first pass from window `index`. Point n is the sample at `first + n · stride`,
// with the next as its imaginary part if `is_paired`. `first` is even.
INLINE void load_points(real2 *points, Seat seat, Windows windows, uint index, uint first, uint stride,
                        bool is_paired) {
    long start = windows.start + index * windows.hop;
    bool is_inside = windows.size == LENGTH && start >= windows.valid_from && start + LENGTH <= windows.valid_to;
    const bool is_aligned = is_paired && stride % 2 == 0;
    const int step = SIZE / FIRST_RADIX * stride;
    UNROLLED for (uint turn = 0; turn < turns(FIRST_RADIX); turn++) {
        real2 *x = points + turn * FIRST_RADIX;
        int at = first + butterfly(seat, FIRST_RADIX, turn) * stride;
        global const float *samples = windows.samples + (start + at);
        if (is_aligned && is_inside && (start & 1) == 0) {
            UNROLLED for (int r = 0; r < FIRST_RADIX; r++) {
                float2 pair = *(global const float2 *)(samples + r * step);
                x[r] = (real2)(pair.x, pair.y);
            }
        } else {
            int from = (int)clamp(windows.valid_from - start, 0L, (long)windows.size);
            int to = (int)clamp(windows.valid_to - start, 0L, (long)windows.size);
            uint place = at - from, valid = max(to - from, 0);
            UNROLLED for (int r = 0; r < FIRST_RADIX; r++) {
                x[r].x = place + r * step < valid ? samples[r * step] : 0;
                x[r].y = is_paired && place + r * step + 1 < valid ? samples[r * step + 1] : 0;
            }
        }
        UNROLLED for (int r = 0; r < FIRST_RADIX; r++) {
            global const real *taper = windows.taper + at + r * step;
            if (is_aligned) x[r] *= *(global const real2 *)taper;
            else x[r] *= (real2)(taper[0], is_paired ? taper[1] : 0);
        }
    }
}

INLINE bool is_end(uint bin) { return bin == 0 || 2 * bin == LENGTH; }

// The bin whose value is `gain` times `z`.
#if KEEPS_PHASE
typedef real2 Bin;
INLINE Bin bin_from(real2 z, real gain, bool at_end) { return gain * z; }
#else
typedef real Bin;
// DC and Nyquist have no negative frequency to stand for, so their powers count a quarter.
INLINE Bin bin_from(real2 z, real gain, bool at_end) {
    return gain * gain * (at_end ? REAL(0.25) : 1) * squared_magnitude(z);
}
#endif
