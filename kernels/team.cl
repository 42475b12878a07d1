// A *team* of work-items, its *members*, shares one complex transform. The host sets, with -D:
//
//   LENGTH       the window's length in real samples, padding included
//   SIZE         the complex points that a team transforms
//   PASSES       their radices, as in PASS(16)PASS(15)PASS(10), with FIRST_RADIX and LAST_RADIX
//   TEAM_SIZE    the members of a team
//   TEAMS        the teams in a work-group
//   POINTS       the most points that a member holds in registers
//   PIECES       1, 2 or 4: a point goes through local memory in this many pieces, one after another
//   SLOTS        the pieces of local memory that each team has

#define BINS (LENGTH / 2 + 1)
#define TEAM_KERNEL kernel __attribute__((reqd_work_group_size(TEAMS * TEAM_SIZE, 1, 1)))

#if PIECES == 1
typedef real2 Piece;
#elif PIECES == 2
typedef real Piece;
#else
typedef uint Piece;
#endif

typedef union {
    real2 whole;
    Piece pieces[PIECES];
} Point;

// Declares the work-group's local memory.
#define SHARED(name) local Piece name[TEAMS * SLOTS] __attribute__((aligned(16)))

// A work-item's team within its work-group, and its place in that team.
typedef struct {
    uint team, member;
} Seat;

// Neighbouring work-items are members of one team, and so hold neighbouring points.
INLINE Seat seat_along(void) {
    uint item = get_local_id(0);
    return (Seat){TEAMS == 1 ? 0 : item / TEAM_SIZE, item % TEAM_SIZE};
}

// Neighbouring work-items hold the same point of neighbouring teams.
INLINE Seat seat_across(void) {
    uint item = get_local_id(0);
    return (Seat){item % TEAMS, item / TEAMS % TEAM_SIZE};
}

// The team's place in the launch.
INLINE uint global_team(Seat seat) { return (uint)get_group_id(0) * TEAMS + seat.team; }

// In a pass, the members take the SIZE / radix butterflies in turn, so each has at most this many.
INLINE uint turns(uint radix) { return (SIZE / radix + TEAM_SIZE - 1) / TEAM_SIZE; }

INLINE bool has_turn(Seat seat, uint radix, uint turn) {
    return (turn + 1) * TEAM_SIZE <= SIZE / radix || seat.member + turn * TEAM_SIZE < SIZE / radix;
}

// A member with none left repeats the last butterfly, and must not store the result.
INLINE uint butterfly(Seat seat, uint radix, uint turn) {
    return has_turn(seat, radix, turn) ? seat.member + turn * TEAM_SIZE : SIZE / radix - 1;
}

// Which of the team's points a member holds as points[n], going into a pass or coming out of the last.
INLINE uint point_index(Seat seat, uint radix, uint n) {
    return butterfly(seat, radix, n / radix) + n % radix * (SIZE / radix);
}

#define FIRST_POINTS (turns(FIRST_RADIX) * FIRST_RADIX)
#define LAST_POINTS (turns(LAST_RADIX) * LAST_RADIX)
