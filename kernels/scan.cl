// Searches of a job's columns, which lie one after another. `src/backend/scan.rs` says what each finds, and is their twin.
//
// The host sets, with -D, WORK_GROUP and the constants of that file. Candidates come in any order.

#define SCAN_KERNEL kernel __attribute__((reqd_work_group_size(WORK_GROUP, 1, 1)))

// The first slot of the list has the count in its x, and there is a slot for everything that may be found.
INLINE void report(global uint4 *list, uint column, uint row, float value, float power) {
    list[1 + atomic_inc((volatile global uint *)list)] = (uint4)(column, row, as_uint(value), as_uint(power));
}

SCAN_KERNEL void clear_list(global uint4 *list) {
    if (get_global_id(0) == 0) list[0] = (uint4)(0);
}

SCAN_KERNEL void find_excess(global uint4 *list, global const float *powers, uint columns, uint height, global const float *limits) {
    uint index = get_global_id(0) + height, column = index / height, row = index % height;
    if (column + 1 >= columns) return;
    float value = 0.25f * (powers[index - height] + powers[index + height]) + 0.5f * powers[index];
    if (value > limits[row]) report(list, column, row, value, value);
}

SCAN_KERNEL void find_tones(global uint4 *list, global const float *powers, uint columns, uint height, float least) {
    uint column = get_global_id(0) / height * TONE_STRIDE, row = get_global_id(0) % height;
    if (column + TONE_RUN > columns || row < TONE_FAR || row + TONE_FAR >= height) return;
    float ratios = 0, sum = 0;
    for (uint step = 0; step < TONE_RUN; step++) {
        global const float *own = powers + (column + step) * height + row;
        float below = 0, above = 0;
        for (int away = TONE_NEAR; away <= TONE_FAR; away++) {
            below += own[-away];
            above += own[away];
        }
        ratios += fmin(*own / (fmax(below, above) / (TONE_FAR - TONE_NEAR + 1) + TONE_FLOOR), TONE_CEILING);
        sum += *own;
    }
    if (ratios / TONE_RUN > least) report(list, column, row, ratios / TONE_RUN, sum / TONE_RUN);
}

INLINE float greatest(float8 values) {
    float4 four = fmax(values.lo, values.hi);
    return fmax(fmax(four.x, four.y), fmax(four.z, four.w));
}

// An odd width lets neighbours write the tile's rows without a conflict.
#define TILE (WORK_GROUP + SIDE + 1)

// A work-item scores one place. Its group shares a transposed copy of their columns.
SCAN_KERNEL void score_places(global float2 *scores, global const float *levels, uint columns, int first, uint count,
                              global const float8 *weights, uint banks, uint wanted_count) {
    local float tile[SIDE * TILE], tops[TILE];
    int own = get_local_id(0), start = first + (int)get_group_id(0) * WORK_GROUP;
    for (int index = own; index < SIDE * TILE; index += WORK_GROUP) {
        int place = index / SIDE, row = index % SIDE;
        tile[row * TILE + place] = levels[clamp(start + place, 0, (int)columns - 1) * SIDE + row];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int place = own; place < TILE; place += WORK_GROUP) {
        float top = tile[place];
        for (int row = 1; row < SIDE; row++) top = fmax(top, tile[row * TILE + place]);
        tops[place] = top;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    float peak = tops[own];
    for (int column = 1; column < SIDE; column++) peak = fmax(peak, tops[own + column]);

    float wanted = -MAXFLOAT, unwanted = 0, energy = 0;
    for (uint bank = 0; bank < banks; bank++) {
        float8 products = 0;
        float squares = 0, total = 0, row_squares = 0;
        for (int row = 0; row < SIDE; row++) {
            float sum = 0;
            for (int column = 0; column < SIDE; column++) {
                float cut = fmax(tile[row * TILE + own + column] - peak, -DEPTH);
                sum += cut;
                squares += cut * cut;
                products += cut * weights[(bank * SIDE + row) * SIDE + column];
            }
            total += sum;
            row_squares += sum * sum / SIDE;
        }
        energy = squares - row_squares + STEADY_SHARE * STEADY_SHARE * (row_squares - total * total / (SIDE * SIDE));
        int8 is_wanted = (int8)(0, 1, 2, 3, 4, 5, 6, 7) < (int)wanted_count - 8 * (int)bank;
        wanted = fmax(wanted, greatest(select((float8)(-MAXFLOAT), products, is_wanted)));
        unwanted = fmax(unwanted, greatest(select(products, (float8)(0), is_wanted)));
    }
    float length = sqrt(fmax(energy, 0.0f) + LEAST_ENERGY);
    if (get_global_id(0) < count) scores[get_global_id(0)] = (float2)(wanted, unwanted) / length;
}

SCAN_KERNEL void find_best_places(global uint4 *list, global const float2 *scores, uint count, float least) {
    uint place = get_global_id(0) + REACH;
    if (place + REACH >= count || scores[place].x < least) return;
    float own = scores[place].x, unwanted = scores[place].y;
    for (uint away = 1; away <= REACH; away++) {
        float2 before = scores[place - away], after = scores[place + away];
        if (before.x >= own || after.x > own) return;
        if (away <= SLIP) unwanted = fmax(unwanted, fmax(before.y, after.y));
    }
    float value = own - COST * fmax(unwanted - own + MARGIN, 0.0f);
    if (value >= least) report(list, place, 0, value, 0);
}
