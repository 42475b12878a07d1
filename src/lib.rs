//! A real-time audio analyzer that keeps every sample and runs its transforms on the GPU.

// A module imports only from those listed above it. `docs/architecture.md` gives the reasons.
mod units;

mod dsp;

mod settings;

mod tape;

mod audio;

mod backend;

mod analysis;

mod plot;

mod engine;

mod export;

mod cli;

mod ui;

#[cfg(feature = "benchmarks")]
#[doc(hidden)]
pub mod benchmarks;

/// Runs the `hertzfall` program on this process's arguments.
#[doc(hidden)]
pub fn run() -> std::process::ExitCode {
    cli::run(ui::run)
}
