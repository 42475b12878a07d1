// The kernels that finish columns whose powers lie in device memory. One program serves every length.
//
// The host sets WORK_GROUP, the size of a work-group, with -D.

#define COLUMN_KERNEL kernel __attribute__((reqd_work_group_size(WORK_GROUP, 1, 1)))

// Pools the first `count` slices of each column into `parts`, with a work-item for each bin of each part.
// A column has room for `slices` in `sliced`, and for `merged_slices` in `merged`, which may be the same
// buffer. With `resume`, what `merged` holds is pooled too.
COLUMN_KERNEL void merge_slices(global const real *sliced, global real *merged, uint bins, uint column_count,
                                uint slices, uint merged_slices, uint count, uint parts, uint summing,
                                uint resume) {
    uint item = get_global_id(0), bin = item % bins, part = item / bins % parts, column = item / bins / parts;
    if (column >= column_count) return;
    sliced += (size_t)column * slices * bins + bin;
    merged += ((size_t)column * merged_slices + part) * bins + bin;
    real pooled = 0;
    for (uint slice = part; slice < count; slice += parts) {
        pooled = pool(summing, pooled, sliced[(size_t)slice * bins]);
    }
    *merged = resume ? pool(summing, *merged, pooled) : pooled;
}

// A work-item for each bin of each column, or `lanes` of them for each row. `lanes` divides WORK_GROUP.
COLUMN_KERNEL void finish_columns(global const real *restrict merged, uint bins, COLUMN_ARGUMENTS) {
    local real parts[WORK_GROUP];
    Columns columns = COLUMNS;
    uint value = (uint)get_global_id(0) / lanes, lane = (uint)get_global_id(0) % lanes;
    uint height = row_count > 0 ? row_count : bins, column = value / height, n = value % height;
    bool is_wanted = column < column_count;
    merged += (size_t)column * bins;

    if (is_wanted && row_count > 0) parts[get_local_id(0)] = pool_lane(merged, rows[n], lane, lanes);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (!is_wanted || lane > 0) return;
    real scale = share(columns, column), power;
    if (row_count > 0) {
        power = row_power(merged, rows[n], join_lanes(parts + get_local_id(0), rows[n], lanes), scale);
    } else {
        power = scale * merged[n];
    }
    columns.out[value] = in_unit(power, decibels);
}
