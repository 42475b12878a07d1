// The kernels that sum each bin's power into the cell where it really lies, and pool the cells into columns.
// src/dsp/cells.rs has the mathematics. One program serves every length. The host sets, with -D:
//
//   WORK_GROUP    the size of a work-group
//   RUN           the neighbouring bins that a work-item places
//   ROW_NUDGE     what is added to each position, in rows
//
// Cells are `float` in either precision, because OpenCL 1.2 has no atomic operation on anything wider.

#define CELL_KERNEL kernel __attribute__((reqd_work_group_size(WORK_GROUP, 1, 1)))
#define OFF_AXIS (-1)

// `Cells` in src/dsp/cells.rs.
typedef struct {
    int height, origin;
    float origin_fraction, bend, scale, nyquist;
} Axis;

// The row of `bin`, if it is off by so many bins.
INLINE int row_of(Axis axis, int bin, float bins_off) {
    bins_off = fmin(fmax(bins_off, (float)-bin), axis.nyquist - bin);
    float distance = (bin - axis.origin) + (bins_off - axis.origin_fraction);
    float position = axis.scale * (axis.bend > 0 ? log1p(axis.bend * distance) : distance) + ROW_NUDGE;
    bool is_on_axis = position >= 0 && position < axis.height + 2 * ROW_NUDGE;
    return is_on_axis ? min((int)position, axis.height - 1) : OFF_AXIS;
}

// One window's X and Xd, with Xt as far again beyond them.
typedef struct {
    global const real2 *plain;
    size_t apart;
    int count;
} Spectra;

// Xd/X or Xt/X at `place`.
INLINE float2 ratio(Spectra spectra, int place, int which) {
    real2 plain = spectra.plain[place], other = spectra.plain[which * spectra.apart + place];
    return convert_float2(times(other, conjugate(plain)) * (1 / (squared_magnitude(plain) + REAL(1e-30))));
}

// The stronger of the two bins on either side of where `place` lies.
INLINE int leader_of(Spectra spectra, int place, float bins_off) {
    int below = (int)fmin(fmax(place + bins_off, 0.0f), spectra.count - 2.0f);
    return below + (squared_magnitude(spectra.plain[below + 1]) > squared_magnitude(spectra.plain[below]));
}

// There is no atomic addition of floats. This takes the sum out, and puts it back with `power` added. What
// others have left meanwhile comes out in turn.
INLINE void add_power(volatile global float *cell, float power) {
    while (power > 0) power = atomic_xchg(cell, atomic_xchg(cell, 0.0f) + power);
}

CELL_KERNEL void clear_cells(global float *cells, uint count) {
    if (get_global_id(0) < count) cells[get_global_id(0)] = 0;
}

// `all_spectra` has X, Xd and Xt one after another, each with `bin_count` bins of `window_count` windows. The
// first window is centred on `first_cell`, which may lie outside the `cell_count` that are wanted.
CELL_KERNEL void place_bins(global const real2 *restrict all_spectra, volatile global float *cells, uint window_count,
                            uint first_bin, uint bin_count, uint cell_count, int first_cell, int reach, int height,
                            int origin, float origin_fraction, float bend, float scale, float nyquist,
                            float weight, float agreement, float cells_per_window, float cell_nudge) {
    const Axis axis = {height, origin, origin_fraction, bend, scale, nyquist};
    uint runs = (bin_count + RUN - 1) / RUN, item = get_global_id(0), index = item / runs;
    if (index >= window_count) return;
    const Spectra spectra = {all_spectra + (size_t)index * bin_count, (size_t)window_count * bin_count, bin_count};

    // Neighbouring bins often share a cell, and then share an addition.
    uint slot = 0, first = item % runs * RUN;
    float sum = 0;
    UNROLLED for (uint n = 0; n < RUN; n++) {
        if (first + n >= bin_count) break;
        int place = first + n, bin = first_bin + place;
        real power = squared_magnitude(spectra.plain[place]);
        float bins_off = -ratio(spectra, place, 1).y;
        int leader = leader_of(spectra, place, bins_off);
        float leaders_off = -ratio(spectra, leader, 1).y;
        if (fabs((leader - place) + leaders_off - bins_off) < agreement) {
            place = leader;
            bins_off = leaders_off;
        }
        int row = row_of(axis, first_bin + place, bins_off);
        float shift = ratio(spectra, place, 2).x * cells_per_window + cell_nudge;
        uint cell = first_cell + index + (int)rint(fmin(fmax(shift, (float)-reach), (float)reach));
        if (row == OFF_AXIS || cell >= cell_count) continue;
        if (cell * height + row != slot) {
            add_power(cells + slot, sum);
            slot = cell * height + row;
            sum = 0;
        }
        // DC and Nyquist have no negative frequency to stand for.
        sum += power * (bin == 0 || bin == nyquist ? 0.5f * weight : weight);
    }
    add_power(cells + slot, sum);
}

// Pools each `group` of cells into a column of `merged`, with what that holds if `resume`.
CELL_KERNEL void pool_cells(global const float *restrict cells, global real *restrict merged, uint height,
                            uint cell_count, uint group, uint summing, uint resume) {
    uint item = get_global_id(0), row = item % height, first = item / height * group;
    if (first >= cell_count) return;
    real pooled = 0;
    for (uint cell = first; cell < min(first + group, cell_count); cell++) {
        pooled = pool(summing, pooled, cells[(size_t)cell * height + row]);
    }
    merged[item] = resume ? pool(summing, merged[item], pooled) : pooled;
}
