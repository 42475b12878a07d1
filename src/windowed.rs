//! `hertzfall-window`: the same program for Windows' Explorer and Start menu, where it opens no console.

#![windows_subsystem = "windows"]

fn main() -> std::process::ExitCode {
    hertzfall::run()
}
