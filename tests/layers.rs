//! The directions in which modules may import each other, and where the large dependencies stay.

// A helper's panic fails its test, which is what it is for.
#![allow(clippy::unwrap_used)]

use std::fs;
use std::path::Path;

use walkdir::WalkDir;

/// Each file under `src/` but the crate's roots: its top module, its path and its code without comments.
fn sources() -> Vec<(String, String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files =
        WalkDir::new(&root).into_iter().map(Result::unwrap).filter(|entry| entry.file_type().is_file());
    let source = |path: &Path| {
        let (inner, text) = (path.strip_prefix(&root).unwrap(), fs::read_to_string(path).unwrap());
        let module =
            Path::new(inner.iter().next().unwrap()).file_stem().unwrap().to_string_lossy().into_owned();
        let code: Vec<_> = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
        (module, inner.to_string_lossy().replace('\\', "/"), code.join("\n"))
    };
    let is_root = |module: &str| ["lib", "main", "windowed"].contains(&module);
    files.map(|entry| source(entry.path())).filter(|(module, ..)| !is_root(module)).collect()
}

fn is_in_a_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// What follows each path in `code` that starts with `root::`.
fn named_after<'a>(root: &str, code: &'a str) -> Vec<&'a str> {
    let prefix = format!("{root}::");
    let starts = code.match_indices(&prefix).map(|(at, _)| at);
    let whole = starts.filter(|&at| !code[..at].ends_with(|letter| is_in_a_name(letter) || letter == ':'));
    whole.map(|at| code[at + prefix.len()..].split(|letter| !is_in_a_name(letter)).next().unwrap()).collect()
}

#[test]
fn a_module_imports_only_from_those_listed_above_it() {
    let declared =
        include_str!("../src/lib.rs").lines().filter_map(|line| line.split_once("mod ")?.1.strip_suffix(';'));
    let order: Vec<_> = declared.collect();
    let rank = |module: &str| order.iter().position(|name| *name == module).unwrap_or(usize::MAX);
    let mut imports = 0;
    for (module, path, code) in sources() {
        for imported in named_after("crate", &code) {
            let is_allowed = rank(imported) <= rank(&module) && (module.as_str(), imported) != ("ui", "cli");
            assert!(is_allowed, "{path} names `crate::{imported}`");
            imports += 1;
        }
    }
    assert!(imports > 500, "only {imports} imports were found");
}

#[test]
fn each_large_dependency_stays_in_its_own_module() {
    let homes = [
        ("cpal", "audio/"),
        ("symphonia", "audio/file/"),
        ("ocl", "backend/opencl/"),
        ("egui", "ui/"),
        ("eframe", "ui/"),
    ];
    for (_, path, code) in sources().iter().filter(|(module, ..)| module != "benchmarks") {
        for (name, home) in homes {
            assert!(path.starts_with(home) || named_after(name, code).is_empty(), "{path} uses {name}");
        }
        let may_be_unsafe = ["backend/opencl/", "audio/host/pulse/stream.rs", "cli/interrupt.rs"];
        let is_allowed = may_be_unsafe.iter().any(|place| path.starts_with(place));
        assert!(is_allowed || !code.contains("unsafe"), "{path} is unsafe");
    }
}
