//! The `hertzfall` program.

fn main() -> std::process::ExitCode {
    hertzfall::run()
}
