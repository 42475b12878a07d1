//! `hertzfall-window`: the same program for Windows' Explorer and Start menu, where it opens no console.

#![windows_subsystem = "windows"]

fn main() -> std::process::ExitCode {
    let mut words = std::env::args_os();
    let start = words.next().into_iter().chain(["--from-desktop".into()]);
    hertzfall::run(start.chain(words).collect())
}
