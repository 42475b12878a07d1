// Short forward DFTs in registers. Each works in place, with input and output in natural order.

#define MAX_RADIX 16

#define COS_45 ((real)0.70710678118654752440f)
#define COS_22 ((real)0.92387953251128675613f) // Of 22.5 degrees.
#define SIN_22 ((real)0.38268343236508977173f)

// a · exp(−iπ/4)
INLINE real2 times_eighth_turn(real2 a) { return COS_45 * (real2)(a.x + a.y, a.y - a.x); }

INLINE void dft2(real2 *x) {
    real2 difference = x[0] - x[1];
    x[0] += x[1];
    x[1] = difference;
}

INLINE void dft4(real2 *x) {
    real2 even_sum = x[0] + x[2], even_difference = x[0] - x[2];
    real2 odd_sum = x[1] + x[3], odd_difference = times_minus_i(x[1] - x[3]);
    x[0] = even_sum + odd_sum;
    x[1] = even_difference + odd_difference;
    x[2] = even_sum - odd_sum;
    x[3] = even_difference - odd_difference;
}

INLINE void dft8(real2 *x) {
    real2 even[4] = {x[0], x[2], x[4], x[6]}, odd[4] = {x[1], x[3], x[5], x[7]};
    dft4(even);
    dft4(odd);
    odd[1] = times_eighth_turn(odd[1]);
    odd[2] = times_minus_i(odd[2]);
    odd[3] = times_minus_i(times_eighth_turn(odd[3]));
#pragma unroll
    for (uint k = 0; k < 4; k++) {
        x[k] = even[k] + odd[k];
        x[k + 4] = even[k] - odd[k];
    }
}

// Four DFTs down the columns of a 4 × 4 square, twiddles, and four along its rows.
INLINE void dft16(real2 *x) {
    real2 a[4] = {x[0], x[4], x[8], x[12]}, b[4] = {x[1], x[5], x[9], x[13]};
    real2 c[4] = {x[2], x[6], x[10], x[14]}, d[4] = {x[3], x[7], x[11], x[15]};
    dft4(a);
    dft4(b);
    dft4(c);
    dft4(d);
    b[1] = times(b[1], (real2)(COS_22, -SIN_22));
    b[2] = times_eighth_turn(b[2]);
    b[3] = times(b[3], (real2)(SIN_22, -COS_22));
    c[1] = times_eighth_turn(c[1]);
    c[2] = times_minus_i(c[2]);
    c[3] = times_minus_i(times_eighth_turn(c[3]));
    d[1] = times(d[1], (real2)(SIN_22, -COS_22));
    d[2] = times_minus_i(times_eighth_turn(d[2]));
    d[3] = times(d[3], (real2)(-COS_22, SIN_22));
#pragma unroll
    for (uint k = 0; k < 4; k++) {
        real2 row[4] = {a[k], b[k], c[k], d[k]};
        dft4(row);
        x[k] = row[0];
        x[k + 4] = row[1];
        x[k + 8] = row[2];
        x[k + 12] = row[3];
    }
}

INLINE void dft(uint radix, real2 *x) {
    switch (radix) {
    case 2: dft2(x); break;
    case 4: dft4(x); break;
    case 8: dft8(x); break;
    case 16: dft16(x); break;
    }
}
