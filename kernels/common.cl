// Types and sizes for every other file. The host joins the files in this order:
// common, butterflies, fft, spectrum, rows, stft.
//
// A *team* of work-items transforms one window. The host sets, with -D:
//
//   LENGTH    the transform's length in real samples, padding included
//   POINTS    the complex points that each work-item holds in registers
//   TEAMS     the teams in a work-group
//   PASSES    the transform's radices, as in PASS(16)PASS(16)PASS(8)
//   SLOTS     the complex points of local memory that each team has
//   ROW_SUM, ROW_MAX, ROW_BETWEEN    the codes for the kinds of row

typedef float real;
typedef float2 real2; // A complex number.

// Pairs of real samples are transformed as half as many complex points.
#define HALF (LENGTH / 2)
#define BINS (HALF + 1)
#define TEAM_SIZE (HALF / POINTS)

// Arrays stay in registers only when every function is inlined and every loop over them unrolled.
#define INLINE static inline __attribute__((always_inline))
#define TEAM_KERNEL kernel __attribute__((reqd_work_group_size(TEAMS * TEAM_SIZE, 1, 1)))

// This work-item's place in its team.
INLINE uint member(void) { return (uint)get_local_id(0) % TEAM_SIZE; }

// This team's place in its work-group.
INLINE uint local_team(void) { return TEAMS == 1 ? 0 : (uint)get_local_id(0) / TEAM_SIZE; }

// This team's place in the launch.
INLINE uint global_team(void) { return (uint)get_group_id(0) * TEAMS + local_team(); }

INLINE real2 times(real2 a, real2 b) { return (real2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }

INLINE real2 times_minus_i(real2 a) { return (real2)(a.y, -a.x); }

INLINE real2 conjugate(real2 a) { return (real2)(a.x, -a.y); }

INLINE real squared_magnitude(real2 a) { return a.x * a.x + a.y * a.y; }
