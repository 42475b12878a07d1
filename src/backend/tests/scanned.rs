//! Searches of a job's columns.

use super::open_within;
use crate::backend::opencl::Limits;
use crate::backend::{Backend, Candidate, Compute, Job, Scan};
use crate::dsp::test_signals::noise;
use crate::dsp::{Window, Windows};
use crate::settings::Transform;
use crate::tape::Signal;
use crate::units::{Frame, Frames};

/// The device checks each kernel of a search against the CPU when it builds them.
#[test]
fn a_tiny_device_searches_as_the_cpu_does() {
    let samples = noise(400);
    let windows = Windows { start: Frame(0), hop: Frames(16), count: 20 };
    let job = Job::new(Transform::plain(32, Window::Hann), Signal::from_slice(&samples), windows);
    let scan = Scan::Excess { limits: &[0.05; 17] };
    let places = |found: Vec<Candidate>| Vec::from_iter(found.iter().map(|cell| (cell.column, cell.row)));
    let expected = places(Compute::cpu().scan(&job, scan));
    assert!(!expected.is_empty());
    assert_eq!(
        places(open_within(|limits| Limits { work_items: 8, ..limits }).scan(&job, scan).unwrap().unwrap()),
        expected
    );
}
