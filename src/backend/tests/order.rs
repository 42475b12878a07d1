//! The device's sort against the CPU's, and the CPU's against the standard library's order of floats.

use super::{open_within, test_device};
use crate::backend::opencl::{Limits, OpenCl};
use crate::backend::order::sort_on_cpu;
use crate::backend::{Backend, Compute, Runs};
use crate::settings::DeviceChoice;

/// Half of them are ties, infinities and other awkward values.
fn values(random: &mut fastrand::Rng, count: usize) -> Vec<f32> {
    let awkward = [f32::INFINITY, f32::NEG_INFINITY, 0.0, -0.0, 1.0, -1.0, 1e-42, f32::MAX, f32::NAN];
    let value = |_| if random.bool() { awkward[random.usize(..awkward.len())] } else { random.f32() - 0.5 };
    (0..count).map(value).collect()
}

fn assert_equals_the_cpus(device: &mut OpenCl, shapes: impl Iterator<Item = (usize, usize)>) {
    let (mut random, mut expected, mut actual) = (fastrand::Rng::with_seed(3), Vec::new(), Vec::new());
    for (count, length) in shapes {
        let runs = Runs { values: &values(&mut random, count * length), length };
        sort_on_cpu(runs, &mut expected);
        device.sort(runs, &mut actual).unwrap();
        assert!(actual == expected, "{count} runs of {length}");
    }
}

#[test]
fn the_cpu_orders_each_run_by_value_and_ties_by_index() {
    let (values, mut sorted) = (values(&mut fastrand::Rng::with_seed(2), 40_000), Vec::new());
    sort_on_cpu(Runs { values: &values, length: 100 }, &mut sorted);
    for (run, sorted) in values.chunks(100).zip(sorted.chunks(100)) {
        let mut expected: Vec<_> = run.iter().enumerate().collect();
        expected.sort_by(|a, b| a.1.total_cmp(b.1));
        let expected = expected.iter().map(|(index, value)| (*index, value.to_bits()));
        assert!(expected.eq(sorted.iter().map(|ranked| (ranked.index(), ranked.value().to_bits()))));
    }
}

#[test]
fn the_device_agrees_on_random_counts_ties_and_infinities() {
    let mut random = fastrand::Rng::with_seed(4);
    let edges = [(0, 5), (1, 1), (3, 2), (2049, 64), (2, 2048), (3, 2049), (1, 100_003)];
    let others = (0..30).map(|_| (random.usize(1..5), 1 + (random.usize(..20_000) >> random.u32(..12))));
    assert_equals_the_cpus(&mut open_within(|limits| limits), edges.into_iter().chain(others));
}

#[test]
fn a_tiny_device_agrees_in_several_batches() {
    let tiny = |limits| Limits { local_bytes: 512, work_items: 8, buffer_bytes: 2048, ..limits };
    assert_equals_the_cpus(&mut open_within(tiny), [(40, 7), (3, 33), (2, 131), (1, 256)].into_iter());
}

#[test]
fn only_many_values_go_to_the_device_and_the_cpu_takes_over_if_it_fails() {
    let mut device = test_device();
    device.limits = Limits { fewest_sorted: 100, ..device.limits };
    let mut backend = OpenCl::open(&device).unwrap();
    let values = values(&mut fastrand::Rng::with_seed(5), 100);
    let (few, many) = (Runs { values: &values[..99], length: 9 }, Runs { values: &values, length: 10 });
    assert_eq!([few, many].map(|runs| backend.wins_at_sorting(runs)), [false, true]);

    backend.sort(many, &mut Vec::new()).unwrap();
    backend.lose_queue(&device);
    let backend = std::cell::Cell::new(Some(Box::new(backend) as Box<dyn Backend>));
    let compute =
        Compute::open_among(&DeviceChoice::OpenCl, vec![device], |_| Ok(backend.take().unwrap())).unwrap();
    let (mut expected, mut actual) = (Vec::new(), Vec::new());
    sort_on_cpu(many, &mut expected);
    compute.sort(many, &mut actual);
    assert_eq!(actual, expected);
    assert!(compute.new_notices()[0].contains("the CPU has taken over"));
}
