// The bins of a long window, from what split_down.cl has left of it: a grid that is SIZE wide.
//
// Each team transforms one line of the grid, whose point k is then bin `line + k · HEIGHT`. The samples are
// real, so the lines past the middle mirror those before it, and need no team.

#define HEIGHT (LENGTH / SIZE)
#define PAIRS ((SIZE + 1) / 2)
#define TEAMS_PER_WINDOW (HEIGHT / 2 + 1)
#define HELD_BINS POINTS

// Neighbouring teams have neighbouring bins.
INLINE Seat spectrum_seat(void) { return seat_across(); }

INLINE uint team_line(void) { return global_team(seat_across()) % TEAMS_PER_WINDOW; }

// The bin of points[n], which may lie above Nyquist.
INLINE int unfolded_bin(uint n) { return team_line() + point_index(seat_across(), LAST_RADIX, n) * HEIGHT; }

// Whether points[n] lies above Nyquist. Only those around the middle are not known at compile time.
INLINE bool is_folded(uint n) {
    const uint r = n % LAST_RADIX;
    return r == LAST_RADIX / 2 ? 2 * unfolded_bin(n) > LENGTH : r > LAST_RADIX / 2;
}

INLINE bool holds_bin(uint n) {
    bool mirrors_itself = team_line() == 0 || 2 * team_line() == HEIGHT;
    return n < LAST_POINTS && has_turn(seat_across(), LAST_RADIX, n / LAST_RADIX) &&
           !(mirrors_itself && is_folded(n));
}

INLINE int held_bin(uint n) { return is_folded(n) ? LENGTH - unfolded_bin(n) : unfolded_bin(n); }

// Reads the team's line, at twice its size. Each pair of strips is untangled with the line's mirror image,
// and point n is multiplied by exp(−2πi · line · n / LENGTH). That comes in two factors from `spins`, which
// has a value for each line: first for each butterfly, and then for each place in a butterfly.
INLINE void load_line(real2 *points, global const real2 *grid, global const real2 *spins) {
    const uint butterflies = SIZE / FIRST_RADIX;
    uint line = team_line(), mirror_line = line == 0 ? 0 : HEIGHT - line;
    spins += line;
    UNROLLED for (uint n = 0; n < FIRST_POINTS; n++) {
        const uint r = n % FIRST_RADIX, offset = r * butterflies;
        uint first = butterfly(seat_across(), FIRST_RADIX, n / FIRST_RADIX), strip = first + offset % 2;
        global const real2 *pair = grid + strip / 2 * HEIGHT;
        real2 own = (pair + line)[offset / 2 * HEIGHT];
        real2 mirror = conjugate((pair + mirror_line)[offset / 2 * HEIGHT]);
        real2 spin = spins[first * TEAMS_PER_WINDOW];
        if (r > 0) spin = times(spin, spins[(butterflies + r) * TEAMS_PER_WINDOW]);
        points[n] = times(strip % 2 == 0 ? own + mirror : times_minus_i(own - mirror), spin);
    }
}

// Sets the bins that this member holds of window `index`.
INLINE void spectrum(Bin *bins, Windows windows, uint index, local Piece *shared) {
    real2 points[POINTS] = {0};
    load_line(points, windows.halfway + (size_t)index * (PAIRS * HEIGHT), windows.twiddles + SIZE);
    fft(points, seat_across(), seat_across(), windows.twiddles, shared);
    UNROLLED for (uint n = 0; n < LAST_POINTS; n++) {
        const bool may_be_an_end = n == 0 || n % LAST_RADIX == LAST_RADIX / 2;
        real2 point = is_folded(n) ? conjugate(points[n]) : points[n];
        bins[n] = bin_from(point, REAL(0.5), may_be_an_end && is_end(unfolded_bin(n)));
    }
}
