// The first of two launches for a window that is too long for one team.
//
// The window's samples are laid out in lines, as a grid that is SIZE high. Each team transforms two
// neighbouring strips down the grid, one as the real parts and one as the imaginary. split_along.cl goes on.

#define WIDTH (LENGTH / SIZE)
#define PAIRS ((WIDTH + 1) / 2)

// Neighbouring work-items read neighbouring pairs of samples, and change seats to write neighbouring points.
TEAM_KERNEL void transform_down(WINDOW_ARGUMENTS) {
    SHARED(shared);
    Seat reader = seat_across(), writer = seat_along();
    uint index = min(global_team(reader) / PAIRS, window_count - 1), pair = global_team(reader) % PAIRS;

    real2 points[POINTS] = {0};
    load_points(points, reader, WINDOWS, index, 2 * pair, WIDTH, true);
    fft(points, reader, writer, twiddles, shared);

    if (global_team(writer) >= window_count * PAIRS) return;
    global real2 *out = halfway + (size_t)global_team(writer) * SIZE + writer.member;
    UNROLLED for (uint n = 0; n < LAST_POINTS; n++) {
        const uint turn = n / LAST_RADIX, r = n % LAST_RADIX;
        if (has_turn(writer, LAST_RADIX, turn)) out[turn * TEAM_SIZE + r * (SIZE / LAST_RADIX)] = points[n];
    }
}
