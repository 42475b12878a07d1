// The kernels. A job takes one of three routes:
//
//   window_bins                                       every bin of every window
//   pool_windows                                      a team for each column
//   pool_windows, merge_slices, finish_columns        several teams for each column, when columns are few
//
// A launch is a whole number of work-groups. Teams with nothing to do still pass every barrier.

// The arguments that both transforming kernels start with.
#define WINDOW_ARGUMENTS                                                                            \
    global const float *restrict samples, long start, long hop, long valid_from, long valid_to,     \
    int size, uint window_count, global const real2 *restrict taper,                                \
    global const real2 *restrict twiddles

// The arguments that say how columns are finished. Pooled powers are multiplied by `share`, or in the
// last column, which may have fewer windows, by `last_share`.
#define COLUMN_ARGUMENTS                                                                            \
    uint column_count, real share, real last_share, global const Row *restrict rows, uint row_count, \
    uint decibels, global real *restrict out

// A team's local memory serves first its transforms and then its column.
typedef union {
    real2 points[SLOTS];
    Column column;
} Shared;

// One team for each window.
TEAM_KERNEL void window_bins(WINDOW_ARGUMENTS, uint decibels, global real *restrict out) {
    local real2 shared[TEAMS][SLOTS];
    Windows windows = {start, hop, valid_from, valid_to, size};
    bool wanted = global_team() < window_count;

    real2 points[POINTS];
    real powers[POWERS];
    load_window(points, samples, windows, global_team(), wanted);
    power_spectrum(powers, points, taper, twiddles, shared[local_team()]);

    if (!wanted) return;
    out += (size_t)global_team() * BINS;
#pragma unroll
    for (uint n = 0; n < POWERS; n++) {
        if (holds_power(n)) out[bin_of_power(n)] = in_unit(powers[n], decibels);
    }
}

// Each `group` of windows is cut into `slices`. One team pools each slice, and writes it as a column.
TEAM_KERNEL void pool_windows(WINDOW_ARGUMENTS, uint group, uint slices, uint summing, COLUMN_ARGUMENTS) {
    local Shared all_shared[TEAMS];
    local Shared *shared = &all_shared[local_team()];
    Windows windows = {start, hop, valid_from, valid_to, size};
    uint slice_length = (group + slices - 1) / slices;
    uint group_start = global_team() / slices * group;
    uint first = group_start + global_team() % slices * slice_length;
    uint end = min(group_start + group, window_count);

    real pooled[POWERS] = {0};
    for (uint step = 0; step < slice_length; step++) {
        real2 points[POINTS];
        real powers[POWERS];
        load_window(points, samples, windows, first + step, first + step < end);
        power_spectrum(powers, points, taper, twiddles, shared->points);
#pragma unroll
        for (uint n = 0; n < POWERS; n++) pooled[n] = pool(summing, pooled[n], powers[n]);
    }

    barrier(CLK_LOCAL_MEM_FENCE);
    real scale = global_team() + 1 == column_count ? last_share : share;
#pragma unroll
    for (uint n = 0; n < POWERS; n++) {
        if (holds_power(n)) shared->column.powers[bin_of_power(n)] = scale * pooled[n];
    }
    write_column(&shared->column, rows, row_count, decibels, out, column_count);
}

// One work-item pools the slices of each bin of each column. With `resume`, it adds to earlier slices.
TEAM_KERNEL void merge_slices(global const real *restrict sliced, uint slices, uint summing, uint resume,
                              uint column_count, global real *restrict merged) {
    size_t index = get_global_id(0), column = index / BINS;
    if (column >= column_count) return;
    sliced += column * slices * BINS + index % BINS;
    real pooled = 0;
    for (size_t slice = 0; slice < slices; slice++) pooled = pool(summing, pooled, sliced[slice * BINS]);
    merged[index] = resume ? pool(summing, merged[index], pooled) : pooled;
}

// One team for each column of merged powers.
TEAM_KERNEL void finish_columns(global const real *restrict merged, COLUMN_ARGUMENTS) {
    local Column columns[TEAMS];
    local Column *column = &columns[local_team()];
    merged += (size_t)min(global_team(), column_count - 1) * BINS;
    real scale = global_team() + 1 == column_count ? last_share : share;
    for (uint bin = member(); bin < BINS; bin += TEAM_SIZE) column->powers[bin] = scale * merged[bin];
    write_column(column, rows, row_count, decibels, out, column_count);
}
