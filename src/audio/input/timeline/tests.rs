use super::*;

/// A mono input at 1 kHz, so that a frame lasts a millisecond.
struct Rig {
    timeline: Timeline,
    origin: Instant,
}

impl Rig {
    /// An input that has delivered punctually for a second.
    fn running() -> Self {
        let origin = Instant::now();
        let mut rig =
            Self { timeline: Timeline::new("Mic".to_owned(), Format::float(1000, 1), origin), origin };
        rig.deliver((10..=1000).step_by(10));
        assert_eq!(rig.story(), ["1 kHz · 1 ch · float", "frames 1000"]);
        rig
    }

    fn at(&self, ms: u64) -> Instant {
        self.origin + Duration::from_millis(ms)
    }

    fn block(&self, ms: u64) -> Block {
        Block::new(vec![0.5; 10], self.at(ms))
    }

    /// Delivers ten frames at each of these times.
    fn deliver(&mut self, times: impl IntoIterator<Item = u64>) {
        times.into_iter().for_each(|ms| self.timeline.receive(self.block(ms)));
    }

    fn tick(&mut self, times: impl IntoIterator<Item = u64>) {
        times.into_iter().for_each(|ms| self.timeline.tick(self.at(ms)));
    }

    /// The events since the last call, with runs of frames or gaps added up.
    fn story(&mut self) -> Vec<String> {
        let mut runs: Vec<(String, i64)> = Vec::new();
        while let Some(entry) = self.timeline.pop() {
            let (label, count) = match entry {
                Entry::Frames { samples, .. } => ("frames".to_owned(), samples.len() as i64),
                Entry::Other(Event::Gap { lost, cause }) => (cause.to_string(), lost.0),
                Entry::Other(Event::Format(format)) => (format.to_string(), 0),
                Entry::Other(Event::Waiting(text) | Event::Warning(text)) => (text, 0),
                Entry::Other(event) => panic!("unexpected {event:?}"),
            };
            match runs.last_mut() {
                Some((last, total)) if *last == label && count > 0 => *total += count,
                _ => runs.push((label, count)),
            }
        }
        runs.into_iter().map(|(label, n)| if n > 0 { format!("{label} {n}") } else { label }).collect()
    }
}

#[test]
fn a_backlog_that_arrives_whole_leaves_no_gap() {
    let mut rig = Rig::running();
    rig.tick([4000]);
    // It drains at only four times the input's pace.
    rig.deliver((1..=400).map(|block| 4000 + block * 5 / 2));
    assert_eq!(rig.story(), ["frames 4000"]);
}

#[test]
fn frames_that_never_arrive_become_a_gap_where_the_input_paused() {
    let mut rig = Rig::running();
    rig.deliver((1210..=2200).step_by(10));
    assert_eq!(rig.story(), ["stalled 200", "frames 1000"]);
}

#[test]
fn a_backlog_with_a_hole_in_it_is_all_marked_as_lost() {
    let mut rig = Rig::running();
    rig.deliver([4000; 100]);
    rig.deliver((4010..=5000).step_by(10));
    assert_eq!(rig.story(), ["overrun 3400", "frames 600"]);
}

#[test]
fn a_slow_clock_is_not_mistaken_for_a_loss() {
    let mut rig = Rig::running();
    rig.deliver((1..=100_000).map(|block| 1000 + block * 10_050 / 1000));
    assert_eq!(rig.story(), ["frames 1000000"]);
}

#[test]
fn a_stall_is_announced_once_and_its_gap_grows_with_the_clock() {
    let mut rig = Rig::running();
    rig.tick((1050..=1500).step_by(50));
    assert_eq!(rig.story(), ["Mic has stopped delivering audio", "stalled 500"]);
    rig.tick([1550]);
    assert_eq!(rig.story(), ["stalled 50"]);
    rig.deliver([1580]);
    assert_eq!(rig.story(), ["stalled 20", "frames 10"]);
}

#[test]
fn an_input_that_returns_starts_a_new_take_only_in_another_format() {
    let mut rig = Rig::running();
    rig.timeline.interrupt(GapCause::Disconnected, "gone".to_owned());
    rig.timeline.interrupt(GapCause::Disconnected, "gone".to_owned());
    rig.timeline.reopen(Format::float(1000, 1), rig.at(1200));
    rig.deliver([1310]);
    assert_eq!(rig.story(), ["gone", "disconnected 300", "frames 10"]);
    rig.timeline.interrupt(GapCause::Disconnected, "gone".to_owned());
    rig.timeline.reopen(Format::float(2000, 1), rig.at(1400));
    rig.deliver([1500]);
    assert_eq!(rig.story(), ["gone", "2 kHz · 1 ch · float", "frames 10"]);
}

#[test]
fn a_ring_overrun_keeps_its_exact_length_and_a_drivers_takes_it_from_the_clock() {
    let mut rig = Rig::running();
    rig.timeline.receive(Block { overrun: Frames(777), ..rig.block(1787) });
    rig.timeline.receive(Block { interruption: Some(GapCause::Overrun), ..rig.block(1827) });
    assert_eq!(rig.story(), ["overrun 777", "frames 10", "overrun 30", "frames 10"]);
}

#[test]
fn samples_that_are_not_finite_become_zero_with_one_warning() {
    let mut rig = Rig::running();
    rig.timeline.receive(Block::new(vec![f32::NAN, 0.5, f32::INFINITY], rig.at(1003)));
    assert!(matches!(rig.timeline.pop(), Some(Entry::Other(Event::Warning(_)))));
    assert!(matches!(rig.timeline.pop(), Some(Entry::Frames { samples, .. }) if samples == [0.0, 0.5, 0.0]));
    rig.timeline.receive(Block::new(vec![f32::NAN], rig.at(1004)));
    assert_eq!(rig.story(), ["frames 1"]);
}
