// A Stockham FFT of SIZE complex points, shared by a team. Points change hands through local memory.
//
// The host sets HAS_MANY_REGISTERS with -D: 1 where the faster butterflies would not spill, or 0.

// exp(−2πi · r · k / (radix · span)), which is twiddles[r · span + k] for r from 1 and k below `span`.
// Loads are dearer than arithmetic, so most are the product of two that the butterfly has loaded anyway.
INLINE real2 twiddle(global const real2 *twiddles, uint span, uint k, uint r) {
    const uint fine = r % 4, coarse = r - fine;
    if (fine == 0 || coarse == 0) return (twiddles + k)[r * span];
    return times((twiddles + k)[coarse * span], (twiddles + k)[fine * span]);
}

// The twiddles and the DFT of one butterfly, for a power of two, in stages of radix 2. Each stage's twiddles are
// part of its sums, and follow from a single load.
INLINE void join_in_stages(real2 *x, uint radix, uint span, global const real2 *twiddles) {
    UNROLLED for (uint done = 1; done < radix; done *= 2) {
        real2 base = twiddles[radix / done / 2 * span], joined[MAX_RADIX];
        UNROLLED for (uint n = 0; n < radix / 2; n++) {
            const uint k = n % done, within_quarter = done == 1 ? 0 : k % (done / 2);
            real2 factor = within_quarter == 0 ? base : times(base, root(32, within_quarter * 16 / done));
            if (k > within_quarter) factor = times_minus_i(factor);
            plus_and_minus(x[n], x[n + radix / 2], factor, joined + 2 * n - k, joined + 2 * n - k + done);
        }
        UNROLLED for (uint n = 0; n < radix; n++) x[n] = joined[n];
    }
}

// Joins transforms of length `span`, `radix` at a time.
INLINE void join(real2 *points, Seat seat, uint radix, uint span, global const real2 *twiddles) {
    UNROLLED for (uint turn = 0; turn < turns(radix); turn++) {
        real2 *x = points + turn * radix;
        uint k = butterfly(seat, radix, turn) % span;
        if (HAS_MANY_REGISTERS && span > 1 && (radix & (radix - 1)) == 0) {
            join_in_stages(x, radix, span, twiddles + k);
            continue;
        }
        UNROLLED for (uint r = 1; r < radix; r++) {
            if (span > 1) x[r] = times(x[r], twiddle(twiddles, span, k, r));
        }
        dft(radix, x);
    }
}

// The slots from one joined transform to the next. The first pass writes with this stride, so there it is
// made odd, which spreads the writes over the memory banks.
INLINE uint pitch(uint radix, uint span) { return span == 1 ? radix | 1 : radix * span; }

// Stores one piece of each result of `join`.
INLINE void hand_over(const real2 *points, uint piece, Seat seat, uint radix, uint span, local Piece *shared) {
    UNROLLED for (uint turn = 0; turn < turns(radix); turn++) {
        if (!has_turn(seat, radix, turn)) continue;
        uint at = seat.member + turn * TEAM_SIZE;
        local Piece *slots = shared + (seat.team * SLOTS + at / span * pitch(radix, span) + at % span);
        UNROLLED for (uint r = 0; r < radix; r++) {
            Point point = {points[turn * radix + r]};
            slots[r * span] = point.pieces[piece];
        }
    }
}

// Fetches one piece of each point for the next pass. Transforms of length `span` lie `apart` slots apart.
INLINE void take_over(real2 *points, uint piece, Seat seat, uint radix, uint span, uint apart,
                      local const Piece *shared) {
    UNROLLED for (uint turn = 0; turn < turns(radix); turn++) {
        uint at = butterfly(seat, radix, turn);
        local const Piece *slots = shared + (seat.team * SLOTS + at + at / span * (apart - span));
        UNROLLED for (uint r = 0; r < radix; r++) {
            Point point = {points[turn * radix + r]};
            point.pieces[piece] = slots[r * (SIZE / radix / span * apart)];
            points[turn * radix + r] = point.whole;
        }
    }
}

// Moves the points from a pass of `radix` over `span` to the pass of `next` that follows.
INLINE void exchange(real2 *points, Seat from, Seat to, uint radix, uint span, uint next, local Piece *shared) {
    // Written out, because drivers for CPUs handle a loop around barriers badly.
#define EXCHANGE(piece)                                  \
    barrier(CLK_LOCAL_MEM_FENCE);                        \
    hand_over(points, piece, from, radix, span, shared); \
    barrier(CLK_LOCAL_MEM_FENCE);                        \
    take_over(points, piece, to, next, radix * span, pitch(radix, span), shared);
    EXCHANGE(0)
#if PIECES > 1
    EXCHANGE(1)
#endif
#if PIECES > 2
    EXCHANGE(2)
    EXCHANGE(3)
#endif
#undef EXCHANGE
}

// The work-item has the seat `before` for the points that go in, and `after` for those that come out.
INLINE void fft(real2 *points, Seat before, Seat after, global const real2 *twiddles, local Piece *shared) {
    uint span = 1, previous = 1;
#define PASS(radix)                                                              \
    if (span > 1) {                                                              \
        Seat from = span == previous ? before : after;                           \
        exchange(points, from, after, previous, span / previous, radix, shared); \
    }                                                                            \
    join(points, span == 1 ? before : after, radix, span, twiddles);             \
    span *= radix;                                                               \
    previous = radix;
    PASSES
#undef PASS
}
