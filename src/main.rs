//! The `hertzfall` program.

fn main() -> std::process::ExitCode {
    hertzfall::run(std::env::args_os().collect())
}
