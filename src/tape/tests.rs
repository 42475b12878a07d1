use super::*;
use crate::settings::Channel;

fn read(tape: &Tape, channel: Channel, start: i64, count: usize) -> Vec<f32> {
    let mut out = vec![f32::NAN; count];
    Signal::from_tape(tape, channel).read(Frame(start), &mut out);
    out
}

#[test]
fn samples_read_back_the_same_however_they_were_cut() {
    let samples: Vec<f32> = (0..3 * 150_000).map(|n| n as f32).collect();
    let tape = Tape::new(Format::float(48_000, 3));
    let (mut random, mut rest) = (fastrand::Rng::with_seed(1), samples.as_slice());
    while !rest.is_empty() {
        let (block, later) = rest.split_at((3 * random.usize(0..80_000)).min(rest.len()));
        tape.append(block, Instant::now());
        rest = later;
    }
    let third: Vec<f32> = samples.iter().skip(2).step_by(3).copied().collect();
    assert_eq!(read(&tape, Channel::Index(2), 0, 150_000), third);
}

#[test]
fn mix_is_the_mean_and_side_half_the_difference_with_zeros_beyond() {
    let tape = Tape::of(48_000, 2, &[1.0, 0.5, -1.0, 1.0]);
    assert_eq!(read(&tape, Channel::Mix, -1, 4), [0.0, 0.75, 0.0, 0.0]);
    assert_eq!(read(&tape, Channel::Side, 0, 2), [0.25, -1.0]);
    assert_eq!(read(&tape, Channel::Index(2), 0, 2), [0.0, 0.0]);
}

#[test]
fn a_gap_keeps_its_length_even_beyond_32_bits() {
    let tape = Tape::new(Format::float(48_000, 1));
    tape.append(&[1.0, 2.0], Instant::now());
    tape.append_gap(Frames(1 << 32), GapCause::Stalled);
    tape.append_gap(Frames(5), GapCause::Stalled);
    tape.append(&[3.0], Instant::now());
    let lost_frames = Frames((1 << 32) + 5);
    assert_eq!(tape.gaps(), [Gap { frame: Frame(2), lost_frames, cause: GapCause::Stalled }]);
    assert_eq!(read(&tape, Channel::Mix, 1, 2), [2.0, 0.0]);
    assert_eq!(read(&tape, Channel::Mix, (1 << 32) + 6, 3), [0.0, 3.0, 0.0]);
}

#[test]
fn forgotten_frames_free_their_chunks() {
    let tape = Tape::of(48_000, 1, &vec![1.0; 5 * CHUNK + 9]);
    tape.forget_before(Frame(4 * CHUNK as i64 + 1));
    assert_eq!(tape.state.read().chunks.len(), 1);
    assert_eq!(read(&tape, Channel::Mix, 4 * CHUNK as i64, 2), [0.0, 1.0]);
}

#[test]
fn the_time_stays_right_through_a_night_on_a_card_that_runs_200_ppm_fast() {
    let (tape, start) = (Tape::new(Format::float(5000, 1)), jiff::Timestamp::constant(1_800_000_000, 0));
    let time_at = |second: i64| start + jiff::SignedDuration::from_secs(second);
    for second in 0..10 * 3600 {
        tape.set_time(time_at(second).try_into().unwrap());
        tape.append_gap(Frames(5001), GapCause::Idle);
        tape.forget_before(tape.span().end);
    }
    let clock = tape.clock().unwrap();
    assert!(
        (0..10 * 3600)
            .step_by(97)
            .all(|second| clock.error(Frame(5001 * second), time_at(second)).abs() < 0.021)
    );
}
