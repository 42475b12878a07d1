//! What scripts may rely on. Each list here is the least that there must be: add to it, and take nothing out.

use std::fs;
use std::path::Path;
use std::process::Stdio;

use serde_json::Value;

use crate::rig::{Folder, Printed, noise, tone};

/// A folder with `in.wav`, four seconds of a tone and some noise in two channels at 4 kHz, and `gap.wav`.
fn folder() -> Folder {
    let (folder, frames) = (Folder::new(), 16_000);
    let mono =
        tone(3000.0, 0.1, frames).into_iter().zip(noise(frames)).map(|(tone, noise)| tone + noise / 100.0);
    folder.wav("in.wav", 4000, 2, &mono.flat_map(|sample| [sample; 2]).collect::<Vec<_>>());
    folder.write("gap.wav", include_bytes!("../fixtures/recording-v1.wav"));
    folder
}

/// Each way of giving the flag on a line of `commands.txt`.
fn spellings(line: &str) -> Vec<String> {
    let (names, values) = line.split_once(' ').unwrap_or((line, ""));
    let with_values = |name: &str| match name.starts_with('-') {
        true if values.is_empty() => vec![name.to_owned()],
        true => values.split(' ').map(|value| format!("{name}={value}")).collect(),
        false => values.split(' ').map(str::to_owned).collect(),
    };
    names.split(',').flat_map(with_values).collect()
}

/// Runs `call`, which must succeed or else fail for the cause after its `!`. There is no display and no sound server.
fn assert_runs(folder: &Folder, call: &str, flags: &str) {
    let (call, cause) = call.split_once('!').map_or((call, None), |(call, cause)| (call, Some(cause.trim())));
    let mut command = folder.command(&format!("{call} {flags}"));
    command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").stdin(Stdio::null());
    #[cfg(target_os = "linux")]
    command.envs(crate::sound_server::environment(&folder.path(""))).env("ALSA_CONFIG_PATH", "/dev/null");
    let output = command.output().unwrap();
    let (status, said) = (output.status.code(), String::from_utf8_lossy(&output.stderr));
    let is_excused = status == Some(1) && cause.is_some_and(|cause| said.contains(cause));
    assert!(status == Some(0) || is_excused, "{call} {flags}: {said}");
}

#[test]
fn every_command_runs_with_its_flags_and_their_values() {
    let folder = folder();
    folder.write("in.raw", [0; 38_400]);
    folder.write("mic.txt", include_bytes!("../fixtures/responses/quoted.txt"));
    folder.wav("long.wav", 10, 1, &noise(73_000));
    for (name, source) in
        [("kernels", Path::new(env!("CARGO_MANIFEST_DIR")).join("kernels")), ("music", folder.path(""))]
    {
        fs::create_dir(folder.path(name)).unwrap();
        for entry in fs::read_dir(source).unwrap().map(Result::unwrap) {
            if name == "kernels" || entry.file_name() == "in.wav" {
                fs::copy(entry.path(), folder.path(name).join(entry.file_name())).unwrap();
            }
        }
    }
    for section in include_str!("../fixtures/commands.txt").split("\n\n").skip(1) {
        let (calls, lines): (Vec<_>, Vec<_>) = section.lines().partition(|line| line.starts_with('['));
        let flags: Vec<_> = lines.into_iter().map(spellings).collect();
        for turn in 0..flags.iter().map(Vec::len).max().unwrap() {
            let given: Vec<_> = flags.iter().filter_map(|spellings| spellings.get(turn).cloned()).collect();
            for call in &calls {
                assert_runs(&folder, call.trim_matches(['[', ']']), &given.join(" "));
            }
        }
    }
    assert!(folder.run("--version", 0).out.starts_with("hertzfall "));
}

/// `promised` has the shape of `found`, with the names of types in place of values.
fn assert_has_fields(found: Option<&Value>, promised: &Value, path: &str) {
    let found = found.unwrap_or_else(|| panic!("{path} is missing"));
    match promised {
        Value::Object(fields) => fields.iter().for_each(|(name, field)| {
            assert_has_fields(found.get(name), field, &format!("{path}.{name}"));
        }),
        Value::Array(shape) => {
            let items = found.as_array().filter(|items| !items.is_empty());
            let items = items.unwrap_or_else(|| panic!("{path} is {found}"));
            items.iter().for_each(|item| assert_has_fields(Some(item), &shape[0], &format!("{path}[]")));
        }
        types => {
            let fits = |name| match name {
                "integer" => found.is_i64(),
                "number" => found.is_number(),
                "string" => found.is_string(),
                "boolean" => found.is_boolean(),
                "list" => found.is_array(),
                "null" => found.is_null(),
                _ => panic!("{name} is no type"),
            };
            assert!(types.as_str().unwrap().split(" or ").any(fits), "{path} is {found}, not {types}");
        }
    }
}

fn promised_fields() -> serde_json::Map<String, Value> {
    serde_json::from_str(include_str!("../fixtures/json-fields.json")).unwrap()
}

#[test]
fn json_has_its_fields_and_their_types() {
    let folder = folder();
    for (call, promised) in promised_fields().iter().filter(|(call, _)| *call != "devices") {
        let lines = folder.run(&format!("{call} --json --device cpu"), 0).json_lines();
        assert_has_fields(lines.first(), promised, call);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn the_list_of_devices_has_its_fields_and_their_types() {
    let (server, folder) = (crate::sound_server::SoundServer::start(), Folder::new());
    server.add_sink("speaker", 8000, 2);
    let mut command = folder.command("devices --json");
    command.envs(server.env());
    assert_has_fields(Some(&Printed::by(command, 0).json()), &promised_fields()["devices"], "devices");
}

#[test]
fn tables_start_with_their_columns_and_arrays_keep_their_shapes_and_types() {
    let bins = "seconds,0,250,500,750,1000,1250,1500,1750,2000";
    // The rows are 1 + frames / hop windows, M / 2 + 1 bins, or else as many as the CSV has.
    let tables = [
        ("spectrogram", bins, Some(11), 9, "<f4"),
        ("spectrogram --precision f64", bins, Some(11), 9, "<f8"),
        ("bands", "seconds,low_dbfs,mid_dbfs,high_dbfs", Some(11), 4, "<f8"),
        (
            "bands --spl-offset 100",
            "seconds,low_dbfs,mid_dbfs,high_dbfs,low_db_spl,mid_db_spl,high_db_spl",
            Some(11),
            7,
            "<f8",
        ),
        ("spectrum", "hz,dbfs", Some(9), 2, "<f8"),
        ("spectrum --density", "hz,dbfs_per_hz", Some(9), 2, "<f8"),
        ("spectrum --spl-offset 100", "hz,dbfs,db_spl", Some(9), 3, "<f8"),
        ("octaves", "hz,dbfs", None, 2, "<f8"),
        ("octaves --spl-offset 100", "hz,dbfs,db_spl", None, 3, "<f8"),
        ("pitch", "seconds,hz,note,cents,confidence", None, 5, "<f8"),
        ("transfer", "hz,magnitude_db,phase_deg,coherence", None, 4, "<f8"),
    ];
    let folder = folder();
    for (kind, header, rows, columns, dtype) in tables {
        let call = format!("export {kind} in.wav --device cpu --duration 1 --fft 16 --hop 400 --force -o");
        let csv = folder.run(&format!("{call} -"), 0).out;
        let first = csv.lines().next().unwrap();
        assert!(format!("{first},").starts_with(&format!("{header},")), "{kind}: {first}");

        folder.run(&format!("{call} out.npy"), 0);
        let bytes = folder.read("out.npy");
        let array = npyz::NpyFile::new(&bytes[..]).unwrap();
        let added = (first.split(',').count() - header.split(',').count()) as u64;
        assert_eq!(
            array.shape(),
            [rows.unwrap_or(csv.lines().count() as u64 - 1), columns + added],
            "{kind}"
        );
        assert_eq!((array.dtype().descr(), array.order()), (format!("'{dtype}'"), npyz::Order::C), "{kind}");
    }
}

#[test]
fn the_status_is_0_for_success_1_for_a_failure_and_2_for_a_wrong_call() {
    let folder = folder();
    folder.write("text.wav", "%PDF-1.4 is not audio");
    folder.write("joined.wav", [folder.read("gap.wav"), folder.read("in.wav")].concat());
    let calls = [
        ("analyze gap.wav", 0),
        ("generate sine -o new.wav --duration 0.1", 0),
        ("generate sine -o new.wav --duration 0.1", 1),
        ("generate sine -o new.wav --duration 0.1 --force", 0),
        ("analyze missing.wav", 1),
        ("analyze text.wav gap.wav", 1),
        ("analyze joined.wav", 1),
        ("analyze gap.wav --device abacus", 1),
        ("analyze", 2),
        ("analyze gap.wav --no-such-flag", 2),
        ("analyze gap.wav --fft 17", 2),
        ("render gap.wav -o out.txt", 2),
    ];
    for (call, status) in calls {
        let Printed { err, .. } = folder.run(call, status);
        assert!(status == 0 || err.contains("error"), "{call}: {err}");
    }
}
