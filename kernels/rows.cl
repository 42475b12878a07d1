// From a column's bin powers in local memory to its values: bands, pixels or the bins themselves.

#define SILENT_POWER 1e-30f
#define SILENT_LEVEL -300.0f
#define DECIBELS_PER_DOUBLING 3.01029995663981195214f

// The team first reduces every block of this many bins, in parallel. A wide row then takes whole blocks.
#define BLOCK 32
#define BLOCKS (HALF / BLOCK)

// One row, as `Row` in src/dsp/rows.rs defines it. Ranges include both ends.
typedef struct {
    uint kind, first, last;
    real first_weight, weight, last_weight; // ROW_BETWEEN has its fraction in `weight`.
} Row;

// What a team keeps in local memory once its transforms are done.
typedef struct {
    real powers[BINS];
    real block_sums[BLOCKS];
    real block_peaks[BLOCKS];
} Column;

INLINE real pool(bool summing, real a, real b) { return summing ? a + b : fmax(a, b); }

// The device's self-check covers the accuracy of native_log2, which OpenCL leaves open.
INLINE real in_unit(real power, bool decibels) {
    if (!decibels) return fmax(power, 0);
    return power > SILENT_POWER ? DECIBELS_PER_DOUBLING * native_log2(power) : SILENT_LEVEL;
}

INLINE void reduce_blocks(local Column *column) {
    for (uint block = member(); block < BLOCKS; block += TEAM_SIZE) {
        real sum = 0, peak = 0;
        for (uint n = 0; n < BLOCK; n++) {
            // Each member starts at another place in its block, and so in another memory bank.
            real power = column->powers[block * BLOCK + (block + n) % BLOCK];
            sum += power;
            peak = fmax(peak, power);
        }
        column->block_sums[block] = sum;
        column->block_peaks[block] = peak;
    }
}

// The sum or the greatest of the bins from `bin` up to, and not including, `end`.
INLINE real pool_bins(local const Column *column, bool summing, uint bin, uint end) {
    local const real *blocks = summing ? column->block_sums : column->block_peaks;
    real pooled = 0;
    for (; bin < end && bin % BLOCK != 0; bin++) pooled = pool(summing, pooled, column->powers[bin]);
    for (; bin + BLOCK <= end; bin += BLOCK) pooled = pool(summing, pooled, blocks[bin / BLOCK]);
    for (; bin < end; bin++) pooled = pool(summing, pooled, column->powers[bin]);
    return pooled;
}

// The power `fraction` of the way, in dB, from `low` to `high`. Starting at the greater can't overflow.
INLINE real interpolate(real low, real high, real fraction) {
    low = fmax(low, SILENT_POWER);
    high = fmax(high, SILENT_POWER);
    return fmax(low, high) * exp2((low > high ? fraction : fraction - 1) * (log2(high) - log2(low)));
}

INLINE real row_power(local const Column *column, Row row) {
    real first = column->powers[row.first], last = column->powers[row.last];
    if (row.kind == ROW_BETWEEN) return interpolate(first, last, row.weight);
    real inner = pool_bins(column, row.kind == ROW_SUM, row.first + 1, row.last);
    if (row.kind == ROW_MAX) return fmax(fmax(first, last), inner);
    if (row.first == row.last) return row.first_weight * first;
    return row.first_weight * first + row.weight * inner + row.last_weight * last;
}

// Writes this team's column to `out`: its rows, or its bins when `row_count` is 0. The team has just
// filled `column->powers`. Teams past `column_count` come here too, for the barriers.
INLINE void write_column(local Column *column, global const Row *rows, uint row_count,
                         bool decibels, global real *out, uint column_count) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (row_count > 0) reduce_blocks(column);
    barrier(CLK_LOCAL_MEM_FENCE);
    uint height = row_count > 0 ? row_count : BINS;
    uint wanted = global_team() < column_count ? height : 0;
    for (uint n = member(); n < wanted; n += TEAM_SIZE) {
        real power = row_count > 0 ? row_power(column, rows[n]) : column->powers[n];
        out[(size_t)global_team() * height + n] = in_unit(power, decibels);
    }
}
