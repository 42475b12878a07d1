//! `hertzfall devices`: what `--input` and `--device` can choose from.

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Args;
use serde_json::{Value, json};

use super::terminal;
use crate::audio::host::{self, InputInfo, OutputInfo};
use crate::backend::{self, DeviceInfo};
use crate::table::TextTable;

#[derive(Args)]
#[command(after_help = "Examples:\n  hertzfall devices\n  hertzfall devices --json")]
pub(super) struct Devices {
    /// Print one JSON object, in place of tables
    #[arg(long)]
    json: bool,
}

impl Devices {
    pub(super) fn run(&self) -> anyhow::Result<ExitCode> {
        let (audio, compute) = (host::list(), backend::list_devices());
        if self.json {
            let inputs: Vec<_> = audio.inputs.iter().map(input_json).collect();
            let outputs: Vec<_> = audio.outputs.iter().map(output_json).collect();
            let applications: Vec<_> = audio.applications.iter().map(application_json).collect();
            terminal::print_json(&json!({
                "inputs": inputs,
                "applications": applications,
                "outputs": outputs,
                "compute": compute,
            }))?;
        } else {
            print_section(["Audio input", "Id", "Format", "Role"], &audio.inputs, input_row)?;
            if !audio.applications.is_empty() {
                print_section(["Application", "Id", "Format"], &audio.applications, application_row)?;
            }
            print_section(["Audio output", "Id", "Role"], &audio.outputs, output_row)?;
            let headings = ["Compute device", "Id", "Platform", "Version", "Driver", "Memory"];
            print_section(headings, &compute, compute_row)?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn print_section<T, const N: usize>(
    headings: [&str; N],
    items: &[T],
    row: fn(&T) -> [String; N],
) -> io::Result<()> {
    match items {
        [] => writeln!(io::stdout(), " No {} was found.\n", headings[0].to_lowercase()),
        _ => terminal::print_table(&TextTable {
            numbers_from: N,
            ..TextTable::new(&headings, items.iter().map(row))
        }),
    }
}

fn input_json(input: &InputInfo) -> Value {
    json!({
        "id": input.id,
        "name": input.name,
        "default": input.is_default,
        "system_audio": input.is_system_audio(),
        "sample_rate": input.format.map(|format| format.rate),
        "channels": input.format.map(|format| format.channels),
        "sample_rates": input.rates,
        "channel_counts": input.channel_counts,
    })
}

fn application_json(application: &InputInfo) -> Value {
    json!({
        "id": application.id,
        "name": application.name,
        "sample_rate": application.format.map(|format| format.rate),
        "channels": application.format.map(|format| format.channels),
    })
}

fn output_json(output: &OutputInfo) -> Value {
    json!({ "id": output.id, "name": output.name, "default": output.is_default })
}

fn input_row(input: &InputInfo) -> [String; 4] {
    let roles = [input.is_default.then_some("default"), input.is_system_audio().then_some("system audio")];
    [
        input.name.clone(),
        input.id.clone(),
        input.format.map(|format| format.to_string()).unwrap_or_default(),
        roles.into_iter().flatten().collect::<Vec<_>>().join(", "),
    ]
}

fn application_row(application: &InputInfo) -> [String; 3] {
    let [name, id, format, _] = input_row(application);
    [name, id, format]
}

fn output_row(output: &OutputInfo) -> [String; 3] {
    [output.name.clone(), output.id.clone(), if output.is_default { "default" } else { "" }.to_owned()]
}

fn compute_row(device: &DeviceInfo) -> [String; 6] {
    let gibibytes = |bytes: u64| format!("{:.1} GiB", bytes as f64 / f64::from(1 << 30));
    [
        device.name.clone(),
        device.id.clone(),
        device.platform.clone(),
        device.version.clone().unwrap_or_default(),
        device.driver.clone().unwrap_or_default(),
        device.memory_bytes.map(gibibytes).unwrap_or_default(),
    ]
}
