//! How one complex transform is laid out on a device's work-items. `kernels/team.cl` explains the terms.

use super::Limits;
use super::driver::value_bytes;
use crate::settings::Precision;

/// The DFTs of `kernels/butterflies.cl`, longest first.
const RADICES: [usize; 23] =
    [32, 28, 26, 25, 24, 22, 21, 20, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2];
const MAX_PASSES: usize = 5;
/// Small teams share a work-group until it has this many work-items.
const FULL_WORK_GROUP: usize = 128;
/// The teams whose points, side by side, fill a line of a GPU's cache.
const NEIGHBOURS: usize = 16;
/// The work-items that a GPU runs in step.
const WARP: usize = 32;
/// The bytes that local memory serves at once, from as many banks as they have words.
const BANK_BYTES: usize = 128;

/// What a team is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// A whole window, whose spectrum then needs room for this many real values in local memory.
    Whole { values: usize },
    /// One strip or line of a long window. Neighbouring teams use neighbouring addresses.
    Part,
}

/// The layout of a transform of `size` complex points.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Team {
    pub(super) size: usize,
    pub(super) radices: Vec<usize>,
    pub(super) members: usize,
    /// How many teams share a work-group.
    pub(super) teams: usize,
    pieces: usize,
    slots: usize,
    /// An estimate of the time for each point, where a plain pass takes 1.
    pub(super) cost: f64,
}

impl Team {
    /// The cheapest layout within `limits`, if there is one.
    pub(super) fn fit(size: usize, role: Role, precision: Precision, limits: Limits) -> Option<Self> {
        let wish = TeamChoice { size, role, value_bytes: value_bytes(precision), limits };
        let mut best: Option<Self> = None;
        for radices in factorings(size, &RADICES, MAX_PASSES) {
            let shares =
                radices.iter().flat_map(|radix| [1, 2, 3, 4].map(|turns| (size / radix).div_ceil(turns)));
            for members in shares.map(|members| members.min(limits.work_items)) {
                let layouts =
                    [1, 2, 4].into_iter().filter_map(|pieces| wish.lay_out(&radices, members, pieces));
                best = best.into_iter().chain(layouts).min_by(|a, b| a.cost.total_cmp(&b.cost));
            }
        }
        best
    }

    pub(super) fn work_group_size(&self) -> usize {
        self.teams * self.members
    }

    /// The most points that a member holds.
    pub(super) fn points(&self) -> usize {
        self.radices.iter().map(|&radix| held_points(self.size, radix, self.members)).max().unwrap_or(1)
    }

    /// The compiler options that `kernels/team.cl` lists, apart from the length.
    pub(super) fn options(&self) -> String {
        let Self { size, radices, members, teams, pieces, slots, .. } = self;
        let passes: String = radices.iter().map(|radix| format!("PASS({radix})")).collect();
        let (first, last, points) = (radices[0], radices[radices.len() - 1], self.points());
        format!(
            "-D SIZE={size} -D PASSES={passes} -D FIRST_RADIX={first} -D LAST_RADIX={last} \
             -D TEAM_SIZE={members} -D TEAMS={teams} -D POINTS={points} -D PIECES={pieces} -D SLOTS={slots}"
        )
    }

    #[cfg(test)]
    pub(super) fn local_bytes(&self, precision: Precision) -> usize {
        self.teams * self.slots * 2 * value_bytes(precision) / self.pieces
    }
}

/// What a layout must do, and on what.
struct TeamChoice {
    size: usize,
    role: Role,
    value_bytes: usize,
    limits: Limits,
}

impl TeamChoice {
    fn lay_out(&self, radices: &[usize], members: usize, pieces: usize) -> Option<Team> {
        let piece_bytes = 2 * self.value_bytes / pieces;
        if piece_bytes < size_of::<u32>() {
            return None;
        }
        let wanted_teams = match self.role {
            Role::Whole { .. } => (FULL_WORK_GROUP / members).max(1),
            Role::Part => (FULL_WORK_GROUP / members).max(NEIGHBOURS),
        };
        let (teams, slots) = (1..=wanted_teams.min(self.limits.work_items / members))
            .rev()
            .filter(|teams| self.role != Role::Part || teams.is_power_of_two())
            .map(|teams| (teams, self.slots(radices[0], members, teams, pieces)))
            .find(|(teams, slots)| teams * slots * piece_bytes <= self.limits.local_bytes)?;
        let team =
            Team { size: self.size, radices: radices.to_vec(), members, teams, pieces, slots, cost: 0.0 };
        Some(Team { cost: self.cost(&team), ..team })
    }

    fn slots(&self, first_radix: usize, members: usize, teams: usize, pieces: usize) -> usize {
        let banks = BANK_BYTES * pieces / (2 * self.value_bytes);
        let exchanged = self.size / first_radix * (first_radix | 1);
        // Each team starts in the bank after those that its neighbour uses at the same moment.
        let staggered = |slots: usize, step: usize| match teams {
            1 => slots,
            _ => slots + (step % banks + banks - slots % banks) % banks,
        };
        match self.role {
            Role::Whole { values } => {
                let points = (values + members).div_ceil(2);
                staggered(exchanged.max(points * pieces), members).next_multiple_of(pieces)
            }
            Role::Part => staggered(exchanged, (banks / teams).max(1)),
        }
    }

    /// The weights are fitted to timings on an H100.
    fn cost(&self, team: &Team) -> f64 {
        let held = team.radices.iter().map(|&radix| held_points(self.size, radix, team.members));
        let work = (held.sum::<usize>() * team.members) as f64 / self.size as f64;
        let idling = team.work_group_size().next_multiple_of(WARP) as f64 / team.work_group_size() as f64;
        let exchanging = 0.3 * ((team.pieces - 1) * (team.radices.len() - 1)) as f64;
        // Members with many registers leave room for few others, and beyond some number they spill.
        let words = (team.points() * self.value_bytes / 2) as f64;
        let crowding = 1.0 + 0.6 * ((words - 32.0).max(0.0) / 32.0).powi(2);
        // The fewer work-items use neighbouring addresses, the more of each access is wasted.
        let neighbours = if self.role == Role::Part { team.teams } else { team.members };
        let scattering = 8.0 / neighbours.min(WARP) as f64;
        // Among equals, the first pass needs no twiddles, and the last does least well with a small radix.
        let preference = (100 * team.radices[0] + team.radices[team.radices.len() - 1]) as f64 * 1e-6;
        (work * idling + exchanging) * crowding + scattering - preference
    }
}

fn held_points(size: usize, radix: usize, members: usize) -> usize {
    (size / radix).div_ceil(members) * radix
}

/// Every way to make `size` from at most `passes` of `radices`, in their order.
fn factorings(size: usize, radices: &[usize], passes: usize) -> Vec<Vec<usize>> {
    if size == 1 || passes == 0 {
        return Vec::from_iter((size == 1).then(Vec::new));
    }
    let firsts = radices.iter().enumerate().filter(|&(_, &radix)| size.is_multiple_of(radix));
    let with_first = |(index, &radix): (usize, &usize)| {
        let rests = factorings(size / radix, &radices[index..], passes - 1);
        rests.into_iter().map(move |rest| [vec![radix], rest].concat())
    };
    firsts.flat_map(with_first).collect()
}
