// Auto and cross powers of two signals, from the complex bins that spectra.cl leaves.
//
// The host sets WORK_GROUP, the size of a work-group, with -D.

// A work-item for each bin of each column. `spectra` has every window of the signal, and then every window of its
// partner. `sums` carries a long column from one launch to the next, and the launch that `is_last` writes its mean.
kernel __attribute__((reqd_work_group_size(WORK_GROUP, 1, 1)))
void sum_cross_powers(global const real2 *restrict spectra, global real *restrict sums, uint length,
                      uint window_count, uint group, uint resume, uint is_last, COLUMN_ARGUMENTS) {
    Columns columns = COLUMNS;
    uint bins = length / 2 + 1, item = get_global_id(0), bin = item % bins, column = item / bins;
    if (column >= column_count) return;

    // The powers of the signal and the partner, and the cross power.
    real2 powers = resume ? vload2(2 * item, sums) : 0, cross = resume ? vload2(2 * item + 1, sums) : 0;
    for (uint window = column * group; window < min((column + 1) * group, window_count); window++) {
        real2 x = spectra[(size_t)window * bins + bin], y = spectra[(size_t)(window_count + window) * bins + bin];
        powers += (real2)(squared_magnitude(x), squared_magnitude(y));
        cross += times(conjugate(x), y);
    }

    real scale = is_last ? share(columns, column) * (bin == 0 || 2 * bin == length ? REAL(0.25) : 1) : 1;
    global real *result = is_last ? columns.out : sums;
    vstore2(scale * powers, 2 * item, result);
    vstore2(scale * cross, 2 * item + 1, result);
}
