//! Sorting on a device beside the CPU, from host memory to host memory.

use std::time::Instant;

use serde_json::json;

use super::common::percentile_ms;
use crate::backend::{Compute, Runs};
use crate::dsp::test_signals::noise;
use crate::settings::DeviceChoice;

#[derive(clap::Args)]
pub(super) struct Options {
    #[arg(long, default_value = "opencl")]
    device: DeviceChoice,
}

pub(super) fn run(options: &Options) -> anyhow::Result<()> {
    let (device, cpu, mut out) = (Compute::open(&options.device)?, Compute::cpu(), Vec::new());
    // One run ranks peaks, and many short ones give the percentiles of each bin.
    for (count, length) in (9..=22).flat_map(|power| [(1, 1 << power), (1 << (power - 7), 128)]) {
        let runs = Runs { values: &noise(count * length), length };
        let repeats = ((1 << 22) / runs.values.len()).clamp(7, 201);
        let mut median_ms = |sort: &mut dyn FnMut(&mut Vec<_>) -> anyhow::Result<()>| {
            let time = |_| {
                let start = Instant::now();
                sort(&mut out).map(|()| start.elapsed())
            };
            anyhow::Ok(percentile_ms(&mut (0..repeats).map(time).collect::<Result<Vec<_>, _>>()?, 50))
        };
        let on_device = median_ms(&mut |out| Ok(device.sort_on_device(runs, out)?))?;
        let on_cpu = median_ms(&mut |out| {
            cpu.sort(runs, out);
            Ok(())
        })?;
        let name = &device.chosen().name;
        println!(
            "{}",
            json!({"device": name, "runs": count, "length": length, "device_ms": on_device, "cpu_ms": on_cpu})
        );
    }
    Ok(())
}
