// The kernel that makes floats of samples that were sent as integers. It follows columns.cl.

// Each sample has `width` bytes, 2 or 3, with the lowest first.
COLUMN_KERNEL void widen_samples(global const uchar *restrict packed, uint width, uint count,
                                 global float *restrict samples, uint first) {
    uint index = get_global_id(0);
    if (index >= count) return;
    packed += (size_t)index * width;
    uint bits = (uint)packed[width - 1] << 24 | (uint)packed[width - 2] << 16 | (width == 3 ? (uint)packed[0] << 8 : 0);
    samples[first + index] = as_int(bits) * 0x1p-31f;
}
