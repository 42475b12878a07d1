// The kernel that keeps complex bins, for reassign.cl and cross.cl. `spectrum` comes from whole.cl or split_along.cl.

// Writes `bin_count` bins of each window, from `first_bin` on.
TEAM_KERNEL void complex_windows(WINDOW_ARGUMENTS, uint first_bin, uint bin_count, global real2 *restrict out,
                                 ulong out_start) {
    SHARED(shared);
    uint index = global_team(spectrum_seat()) / TEAMS_PER_WINDOW;
    Bin bins[HELD_BINS] = {0};
    spectrum(bins, WINDOWS, min(index, window_count - 1), shared);
    if (index >= window_count) return;
    out += out_start + (size_t)index * bin_count;
    UNROLLED for (uint n = 0; n < HELD_BINS; n++) {
        uint place = held_bin(n) - first_bin;
        if (holds_bin(n) && place < bin_count) out[place] = bins[n];
    }
}
