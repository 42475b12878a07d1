// Short forward DFTs in registers. Each works in place, with input and output in natural order.

#define MAX_RADIX 32

#define COS_45 REAL(0.70710678118654752440)
#define COS_22 REAL(0.92387953251128675613) // Of 22.5 degrees.
#define SIN_22 REAL(0.38268343236508977173)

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
    UNROLLED for (uint k = 0; k < 4; k++) {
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
    UNROLLED for (uint k = 0; k < 4; k++) {
        real2 row[4] = {a[k], b[k], c[k], d[k]};
        dft4(row);
        x[k] = row[0];
        x[k + 4] = row[1];
        x[k + 8] = row[2];
        x[k + 12] = row[3];
    }
}

// By the definition. Inputs n and −n share their cosines and sines, and so do outputs k and −k.
INLINE void odd_dft(uint radix, real2 *x) {
    real2 first = x[0], sums[7], differences[7];
    UNROLLED for (uint n = 1; n <= radix / 2; n++) {
        sums[n] = x[n] + x[radix - n];
        differences[n] = times_minus_i(x[radix - n] - x[n]);
        x[0] += sums[n];
    }
    UNROLLED for (uint k = 1; k <= radix / 2; k++) {
        real2 even = first + root(radix, k).x * sums[1], odd = root(radix, k).y * differences[1];
        UNROLLED for (uint n = 2; n <= radix / 2; n++) {
            even += root(radix, n * k).x * sums[n];
            odd += root(radix, n * k).y * differences[n];
        }
        x[k] = even + odd;
        x[radix - k] = even - odd;
    }
}

// For a power of two up to 16, or an odd radix up to 13.
INLINE void simple_dft(uint radix, real2 *x) {
    switch (radix) {
    case 2: dft2(x); break;
    case 4: dft4(x); break;
    case 8: dft8(x); break;
    case 16: dft16(x); break;
    default: odd_dft(radix, x);
    }
}

// DFTs along the rows of a grid, and then down its columns. When its sides have no common factor, Good and
// Thomas's order of the points needs no twiddles in between.
INLINE void grid_dft(uint height, uint width, real2 *x) {
    const uint radix = height * width;
    const bool is_coprime = width % height != 0;
    real2 grid[MAX_RADIX];
    UNROLLED for (uint row = 0; row < height; row++) {
        UNROLLED for (uint n = 0; n < width; n++) {
            grid[row * width + n] = x[(n * height + row * (is_coprime ? width : 1)) % radix];
        }
        simple_dft(width, grid + row * width);
    }
    UNROLLED for (uint k = 0; k < width; k++) {
        real2 column[16];
        UNROLLED for (uint row = 0; row < height; row++) {
            column[row] = grid[row * width + k];
            if (!is_coprime && row * k > 0) column[row] = times(column[row], root(radix, row * k));
        }
        simple_dft(height, column);
        UNROLLED for (uint n = 0; n < height; n++) x[k + n * width] = column[is_coprime ? (k + n * width) % height : n];
    }
}

// For each of `RADICES` in src/backend/opencl/team.rs.
INLINE void dft(uint radix, real2 *x) {
    const uint twos = radix & -radix;
    if (radix == 32) grid_dft(2, 16, x);
    else if (radix == 25) grid_dft(5, 5, x);
    else if (radix == 15 || radix == 21) grid_dft(3, radix / 3, x);
    else if (twos == 1 || twos == radix) simple_dft(radix, x);
    else grid_dft(twos, radix / twos, x);
}
