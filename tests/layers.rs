//! The directions in which modules and files may import each other, and where dependencies and tests stay.

// A helper's panic fails its test, which is what it is for.
#![allow(clippy::unwrap_used)]

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use walkdir::WalkDir;

/// Each file under `src/` but the crate's roots: its top module, its path and its code without comments.
fn sources() -> Vec<(String, String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = WalkDir::new(&root)
        .into_iter()
        .map(Result::unwrap)
        .filter(|entry| entry.path().extension() == Some("rs".as_ref()));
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
            // The window's tests compare it with the whole program.
            let is_comparison = path.starts_with("ui/tests/") && imported == "run";
            assert!(is_allowed || is_comparison, "{path} names `crate::{imported}`");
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

/// The code of each module, by its path from the crate's root, without tests.
fn modules() -> BTreeMap<String, String> {
    let module = |(_, path, code): (String, String, String)| {
        let name = path.trim_end_matches(".rs").trim_end_matches("/mod").replace('/', "::");
        // A visibility names a module, and imports nothing.
        (name, code.split("\nmod tests {").next().unwrap().replace("pub(in crate", "pub(in "))
    };
    sources().into_iter().filter(|(_, path, _)| !path.contains("/tests")).map(module).collect()
}

/// Every path in `code`, with each name of a list in braces as a path of its own.
fn paths(code: &str) -> Vec<String> {
    let mut found = Vec::new();
    for statement in code.split(';') {
        let words = |text: &str| {
            text.split(|letter| !is_in_a_name(letter) && letter != ':').map(str::to_owned).collect::<Vec<_>>()
        };
        match statement.split_once("::{") {
            Some((before, list)) => {
                let prefix = words(before).pop().unwrap();
                found.extend(
                    words(list)
                        .iter()
                        .filter(|name| !name.is_empty())
                        .map(|name| format!("{prefix}::{name}")),
                );
            }
            None => found.extend(words(statement).into_iter().filter(|word| word.contains("::"))),
        }
    }
    found
}

/// The module that defines what `path` names in the module `from`. It follows re-exports.
fn definer(modules: &BTreeMap<String, String>, from: &str, path: &str) -> Option<String> {
    let mut module: Vec<_> = from.split("::").collect();
    for (index, name) in path.split("::").enumerate() {
        let child = [&module[..], &[name]].concat();
        match name {
            "crate" => module.clear(),
            "super" => _ = module.pop(),
            "self" => {}
            _ if modules.contains_key(&child.join("::")) => module = child,
            _ => {
                let module = module.join("::");
                let imports = modules.get(&module)?.split(';').filter(|statement| statement.contains("use "));
                let is_source =
                    |source: &String| source.trim_end_matches("::self").ends_with(&format!("::{name}"));
                return match imports.flat_map(paths).find(is_source) {
                    Some(source) if source.starts_with(&format!("{name}::")) && index == 0 => None,
                    Some(source) => {
                        let rest = path.split("::").skip(index + 1).map(|name| format!("::{name}"));
                        definer(modules, &module, &(source + &rest.collect::<String>()))
                    }
                    None => Some(module),
                };
            }
        }
    }
    Some(module.join("::"))
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let modules = modules();
    let imports = |(module, code): (&String, &String)| {
        // A re-export only passes a name on.
        let is_passed_on = |statement: &&str| statement.contains(") use ") || statement.contains("pub use ");
        let used = code.split(';').filter(|statement| !is_passed_on(statement)).flat_map(paths);
        let imported = used.filter_map(|path| definer(&modules, module, &path));
        (module.clone(), imported.filter(|other| other != module).collect())
    };
    let mut left: BTreeMap<String, BTreeSet<String>> = modules.iter().map(imports).collect();
    assert!(left["engine::worker"].contains("engine::analyzer") && left.values().flatten().count() > 1500);
    // A file that imports none of those left, or that none of them imports, is in no circle.
    while let Some(free) = left.iter().find_map(|(module, imported)| {
        let is_free = imported.iter().all(|other| !left.contains_key(other))
            || left.values().all(|imported| !imported.contains(module));
        is_free.then(|| module.clone())
    }) {
        left.remove(&free);
        left.values_mut().for_each(|imported| _ = imported.remove(&free));
    }
    assert!(left.is_empty(), "{left:#?}");
}

#[test]
fn a_modules_tests_are_at_the_end_of_its_file_or_in_its_folder() {
    for (_, path, code) in sources().iter().filter(|(_, path, _)| !path.contains("/tests")) {
        let (product, tests) = code.split_once("\nmod tests {").unwrap_or((code, ""));
        assert!(!product.contains("#[test]"), "{path} has a test outside `mod tests`");
        assert!(
            tests.split_once("\n}").is_none_or(|(_, rest)| rest.is_empty()),
            "{path} goes on after its tests"
        );
    }
}
