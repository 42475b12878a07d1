//! Kernels from a folder, and compiled programs on disk.

use std::fs;
use std::path::Path;

use crate::rig::{Folder, Printed, assert_near, band_total, tone};

/// A full-scale sine, and in `mine` a copy of the kernels with `extra` at the top of `common.cl`.
fn with_kernels(extra: &str) -> Folder {
    let folder = Folder::with(&tone(1000.0, 1.0, 9600));
    fs::create_dir(folder.path("mine")).unwrap();
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("kernels")).unwrap().flatten() {
        fs::copy(entry.path(), folder.path("mine").join(entry.file_name())).unwrap();
    }
    folder.write("mine/common.cl", [extra.as_bytes(), &folder.read("mine/common.cl")].concat());
    folder
}

#[test]
fn kernels_from_a_folder_run_on_opencl_even_as_windows_editors_save_them() {
    let report = with_kernels("\u{feff}// Mine.\r\n").analyze("in.wav --fft 256 --kernel-dir mine");
    assert!(report["device"]["id"].as_str().unwrap().starts_with("opencl:"));
    assert_near(&band_total(&report), 0.0, 0.01);
}

#[test]
fn kernels_that_do_not_build_end_the_run_with_the_compilers_log() {
    let folder = with_kernels("\n#error left unfinished\n");
    for command in ["analyze in.wav", "export bands in.wav -o out.csv", "--input demo"] {
        let Printed { out, err } = folder.run(&format!("{command} --kernel-dir mine"), 1);
        let names_the_place = |line: &str| line.starts_with("  ") && line.contains("common.cl:2");
        assert!(
            out.is_empty() && err.contains("left unfinished") && err.lines().any(names_the_place),
            "{err}"
        );
    }
    assert_eq!(folder.names(), ["in.wav", "mine"]);
    folder.assert_refuses("analyze in.wav --kernel-dir absent", 1, "can't read absent");
    folder.assert_refuses("analyze in.wav --kernel-dir mine --device cpu", 2, "needs an OpenCL device");
}

#[test]
fn a_compiled_program_is_kept_and_a_damaged_one_is_replaced() {
    let folder = Folder::with(&tone(1000.0, 1.0, 9600));
    let analyze = || {
        let mut command = folder.command("analyze in.wav --json --fft 256 --device opencl");
        command.env("HERTZFALL_CACHE_DIR", folder.path("cache"));
        let printed = Printed::by(command, 0);
        assert!(printed.json()["device"]["id"] != "cpu" && printed.err.is_empty(), "{}", printed.err);
        assert_near(&band_total(&printed.json()), 0.0, 0.01);
    };
    analyze();
    let entry = fs::read_dir(folder.path("cache/programs")).unwrap().next().unwrap().unwrap().path();
    let half = fs::read(&entry).map(|whole| whole[..whole.len() / 2].to_vec()).unwrap();
    analyze();
    fs::write(&entry, &half).unwrap();
    analyze();
    assert!(fs::read(&entry).unwrap().len() > half.len());
}
