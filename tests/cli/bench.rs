use serde_json::Value;

use crate::rig::Folder;

#[test]
fn every_device_is_timed_and_verified_at_each_length() {
    let printed = Folder::new().run("bench --verify --json --fft 256,480", 0);
    let lines: Vec<Value> = printed.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let tried: Vec<_> = lines
        .iter()
        .map(|line| format!("{} {}", line["device"]["id"].as_str().unwrap(), line["fft"]))
        .collect();
    assert_eq!(tried[..4], ["cpu 256", "cpu 480", "opencl:0:0 256", "opencl:0:0 480"]);
    for line in lines {
        let number = |key: &str| line[key].as_f64().unwrap();
        assert!(line["verified"] == true && (1e-9..2e-6).contains(&number("relative_error")), "{line}");
        // At 75% overlap, a window moves on by a quarter of its length.
        let expected = number("windows_per_second") * number("fft") / 4.0 / 48_000.0;
        assert!((number("times_real_time") / expected - 1.0).abs() < 1e-9 && number("round_trip_ms") > 0.0);
    }
}

#[test]
fn the_table_names_the_device_and_its_columns() {
    let out = Folder::new().run("bench --device cpu --fft 1000 --precision f64 --verify", 0).out;
    let lines: Vec<_> = out.lines().collect();
    assert!(lines[0].ends_with("(cpu)") && lines[1].contains("Windows/s"), "{out}");
    assert!(lines[2].trim().starts_with("1000") && lines[2].ends_with("e-16 ok"), "{out}");
}

#[test]
fn a_missing_device_fails_and_an_unsupported_length_is_a_wrong_call() {
    Folder::new().assert_refuses("bench --device Voodoo", 1, "Voodoo");
    Folder::new().assert_refuses("bench --fft 256,4097", 2, "4096 and 4116");
}

#[test]
fn kernels_that_compute_wrongly_fail_the_check() {
    let folder = Folder::new();
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/kernels")).unwrap().flatten() {
        let source = std::fs::read_to_string(entry.path()).unwrap();
        folder.write(entry.file_name().to_str().unwrap(), source.replace("0.70710", "0.60710"));
    }
    let printed = folder.run("bench --verify --device opencl --fft 256 --kernel-dir .", 1);
    assert!(printed.err.contains("self-check"), "{}", printed.err);
}
