// Numbers, for every program. `Program::build` in src/backend/opencl/program.rs lists each program's files.
//
// The host sets, with -D:
//
//   IS_DOUBLE    1 for double precision, or 0
//   IS_CPU       1 on a driver that runs kernels on the CPU, or 0

#if IS_DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double real;
typedef double2 real2; // A complex number.
#define REAL(digits) digits
#else
typedef float real;
typedef float2 real2;
#define REAL(digits) digits##f
#endif

// Arrays stay in registers only when every function is inlined and every loop over them unrolled. PoCL needs
// the inlining too: in a function that it calls, all work-groups may share one `local` array.
#define INLINE static inline __attribute__((always_inline))
#if IS_CPU
#define UNROLLED _Pragma("nounroll") // Unrolling gains nothing there, and doubles the time to build.
#else
#define UNROLLED _Pragma("unroll")
#endif

INLINE real2 times(real2 a, real2 b) { return (real2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }

INLINE real2 times_minus_i(real2 a) { return (real2)(a.y, -a.x); }

INLINE real2 conjugate(real2 a) { return (real2)(a.x, -a.y); }

// a + factor · b, and a − factor · b, in six operations where a product and two sums take eight.
INLINE void plus_and_minus(real2 a, real2 b, real2 factor, real2 *plus, real2 *minus) {
    *plus = (real2)(a.x + factor.x * b.x - factor.y * b.y, a.y + factor.x * b.y + factor.y * b.x);
    *minus = 2 * a - *plus;
}

INLINE real squared_magnitude(real2 a) { return a.x * a.x + a.y * a.y; }
