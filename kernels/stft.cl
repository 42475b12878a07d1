// The kernels that make columns of windows. `spectrum` comes from whole.cl or split_along.cl.
//
// A launch is a whole number of work-groups. Teams with nothing to do still pass every barrier.

INLINE uint team_column(void) { return global_team(spectrum_seat()) / TEAMS_PER_WINDOW; }

INLINE void store_bins(const real *powers, bool decibels, global real *out) {
    UNROLLED for (uint n = 0; n < HELD_BINS; n++) {
        if (holds_bin(n)) out[held_bin(n)] = in_unit(powers[n], decibels);
    }
}

// Writes the bins straight from registers. The unit is settled once, rather than for each bin.
INLINE void write_bins(const real *powers, Columns columns) {
    if (team_column() >= columns.count) return;
    global real *out = columns.out + (size_t)team_column() * BINS;
    if (columns.decibels) store_bins(powers, true, out);
    else store_bins(powers, false, out);
}

#if IS_WHOLE

// Writes the bins of all the work-group's columns as one run. Small teams would each write scraps.
INLINE void write_gathered_bins(local const Piece *shared, Columns columns) {
    uint first = get_group_id(0) * TEAMS, end = min(columns.count - first, (uint)TEAMS) * BINS;
    global real *out = columns.out + (size_t)first * BINS;
    UNROLLED for (uint n = 0; n < (BINS + TEAM_SIZE - 1) / TEAM_SIZE; n++) {
        uint at = get_local_id(0) + n * TEAMS * TEAM_SIZE;
        local const real *bins = (local const real *)(shared + at / BINS * SLOTS);
        if (at < end) out[at] = in_unit(bins[at % BINS], columns.decibels);
    }
}

// Reduces the team's `bins` to rows. With several lanes, there is a member for each lane of each row.
INLINE void write_rows(local real *bins, Columns columns) {
    local real *parts = bins + BINS;
    uint member = seat_along().member, lanes = columns.lanes;
    if (lanes > 1 && member < columns.row_count * lanes) {
        parts[member] = pool_lane(bins, columns.rows[member / lanes], member % lanes, lanes);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    uint wanted = team_column() < columns.count ? columns.row_count : 0;
    global real *out = columns.out + (size_t)team_column() * columns.row_count;
    for (uint n = member; n < wanted; n += TEAM_SIZE) {
        Row row = columns.rows[n];
        real inner = lanes > 1 ? join_lanes(parts + n * lanes, row, lanes) : pool_lane(bins, row, 0, 1);
        out[n] = in_unit(row_power(bins, row, inner, 1), columns.decibels);
    }
}

INLINE void write_column(const real *powers, Columns columns, local Piece *shared) {
    const bool keeps_bins = columns.row_count == 0, is_small_team = TEAM_SIZE < 16;
    local real *bins = (local real *)team_memory(shared);
    if (keeps_bins && !is_small_team) {
        write_bins(powers, columns);
        // Drivers for CPUs copy the code around a barrier that may be skipped, which takes seconds.
        if (!IS_CPU) return;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (!keeps_bins || is_small_team) {
        UNROLLED for (uint n = 0; n < HELD_BINS; n++) {
            if (holds_bin(n)) bins[held_bin(n)] = powers[n];
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (keeps_bins && is_small_team) write_gathered_bins(shared, columns);
    write_rows(bins, columns);
}

#else

// No team has a whole column, so rows are left to columns.cl.
INLINE void write_column(const real *powers, Columns columns, local Piece *shared) {
    write_bins(powers, columns);
}

#endif

// A column for each window.
TEAM_KERNEL void single_windows(WINDOW_ARGUMENTS, COLUMN_ARGUMENTS) {
    SHARED(shared);
    real powers[HELD_BINS] = {0};
    spectrum(powers, WINDOWS, min(team_column(), window_count - 1), shared);
    write_column(powers, COLUMNS, shared);
}

// Each `group` of windows is cut into `slices`, and each slice is pooled into a column.
TEAM_KERNEL void pool_windows(WINDOW_ARGUMENTS, uint group, uint slices, uint summing, COLUMN_ARGUMENTS) {
    SHARED(shared);
    uint slice_length = (group + slices - 1) / slices;
    uint group_start = team_column() / slices * group;
    uint first = group_start + team_column() % slices * slice_length;
    uint end = min(group_start + group, window_count);

    real pooled[HELD_BINS] = {0};
    uint index = first;
    for (uint left = slice_length; left > 0; left--, index++) {
        real powers[HELD_BINS] = {0};
        spectrum(powers, WINDOWS, min(index, window_count - 1), shared);
        UNROLLED for (uint n = 0; n < HELD_BINS; n++) {
            if (index < end) pooled[n] = pool(summing, pooled[n], powers[n]);
        }
    }

    real scale = share(COLUMNS, team_column());
    UNROLLED for (uint n = 0; n < HELD_BINS; n++) pooled[n] *= scale;
    write_column(pooled, COLUMNS, shared);
}
