// From a column's bin powers to its values: bands, pixels or the bins themselves. The host sets, with -D:
//
//   POWERS_IN                        where the powers lie: local or global
//   ROW_SUM, ROW_MAX, ROW_BETWEEN    the codes for the kinds of row

#define SILENT_POWER REAL(1e-30)
#define SILENT_LEVEL REAL(-300.0)
#define DECIBELS_PER_DOUBLING REAL(3.01029995663981195214)

// One row, as `Row` in src/dsp/rows.rs defines it. Ranges include both ends.
typedef struct {
    real kind, first, last;                 // Whole numbers, so that the table has one type.
    real first_weight, weight, last_weight; // ROW_BETWEEN has its fraction in `weight`.
} Row;

// How a launch finishes its columns, and where it puts them.
typedef struct {
    uint count;
    uint divisor, last_divisor; // Of the pooled powers. The last column may have fewer windows.
    global const Row *rows;
    uint row_count; // With 0, every bin is kept.
    uint lanes;     // The work-items that share each row.
    bool decibels;
    global real *out;
} Columns;

#define COLUMN_ARGUMENTS                                                                 \
    uint column_count, uint divisor, uint last_divisor, global const Row *restrict rows, \
    uint row_count, uint lanes, uint decibels, global real *restrict out, ulong out_start
#define COLUMNS \
    (Columns){column_count, divisor, last_divisor, rows, row_count, lanes, decibels, out + out_start}

INLINE real share(Columns columns, uint column) {
    return 1 / (real)(column + 1 == columns.count ? columns.last_divisor : columns.divisor);
}

INLINE real pool(bool summing, real a, real b) { return summing ? a + b : fmax(a, b); }

INLINE real in_unit(real power, bool decibels) {
    if (!decibels) return fmax(power, 0);
#if IS_DOUBLE
    real doublings = log2(power);
#else
    // The device's self-check covers the accuracy of native_log2, which OpenCL leaves open.
    real doublings = native_log2(power);
#endif
    return fmax(DECIBELS_PER_DOUBLING * doublings, SILENT_LEVEL);
}

// Pools one lane's part of the bins between a row's ends. Eight at a time, the loads overlap and a long sum
// is rounded less often.
INLINE real pool_lane(POWERS_IN const real *powers, Row row, uint lane, uint lanes) {
    bool summing = row.kind == ROW_SUM;
    uint bin = (uint)row.first + 1 + lane, end = (uint)row.last;
    real pooled = 0;
    for (; bin + 7 * lanes < end; bin += 8 * lanes) {
        real sum = powers[bin], peak = sum;
        UNROLLED for (uint n = 1; n < 8; n++) {
            sum += powers[bin + n * lanes];
            peak = fmax(peak, powers[bin + n * lanes]);
        }
        pooled = summing ? pooled + sum : fmax(pooled, peak);
    }
    for (; bin < end; bin += lanes) pooled = pool(summing, pooled, powers[bin]);
    return pooled;
}

INLINE real join_lanes(local const real *parts, Row row, uint lanes) {
    real sum = 0, peak = 0;
    for (uint lane = 0; lane < lanes; lane++) {
        sum += parts[lane];
        peak = fmax(peak, parts[lane]);
    }
    return row.kind == ROW_SUM ? sum : peak;
}

// The power `fraction` of the way, in dB, from `low` to `high`. Starting at the greater can't overflow.
INLINE real interpolate(real low, real high, real fraction) {
    low = fmax(low, SILENT_POWER);
    high = fmax(high, SILENT_POWER);
    return fmax(low, high) * exp2((low > high ? fraction : fraction - 1) * (log2(high) - log2(low)));
}

// The row's power, given the pooled bins between its ends. Every power counts `scale` times.
INLINE real row_power(POWERS_IN const real *powers, Row row, real inner, real scale) {
    real first = scale * powers[(uint)row.first], last = scale * powers[(uint)row.last];
    if (row.kind == ROW_BETWEEN) return interpolate(first, last, row.weight);
    if (row.kind == ROW_MAX) return fmax(fmax(first, last), scale * inner);
    if (row.first == row.last) return row.first_weight * first;
    return row.first_weight * first + row.weight * scale * inner + row.last_weight * last;
}
