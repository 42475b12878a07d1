//! `hertzfall completions` and `hertzfall man`: what shells and `man` know about the command line.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use clap::{Args, Command};
use clap_complete::Shell;

const COMPLETIONS_EXAMPLES: &str = "The folders must exist.

Examples:
  hertzfall completions bash > ~/.local/share/bash-completion/completions/hertzfall
  hertzfall completions zsh > ~/.zfunc/_hertzfall
  hertzfall completions fish > ~/.config/fish/completions/hertzfall.fish";

const MAN_EXAMPLES: &str = "Examples:
  hertzfall man | man -l -
  hertzfall man --out-dir ~/.local/share/man/man1";

#[derive(Args)]
#[command(after_help = COMPLETIONS_EXAMPLES)]
pub(super) struct Completions {
    /// The shell to print a script for
    #[arg(ignore_case = true)]
    shell: Shell,
}

impl Completions {
    pub(super) fn run(&self, mut command: Command) -> anyhow::Result<ExitCode> {
        // The generator panics when a write fails, as one to a closed pipe does.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command, "hertzfall", &mut script);
        io::stdout().write_all(&script)?;
        Ok(ExitCode::SUCCESS)
    }
}

#[derive(Args)]
#[command(after_help = MAN_EXAMPLES)]
pub(super) struct Man {
    /// Write hertzfall.1 and a page for each command into this folder, replacing older ones
    #[arg(long, value_name = "FOLDER")]
    out_dir: Option<PathBuf>,
}

impl Man {
    pub(super) fn run(&self, command: Command) -> anyhow::Result<ExitCode> {
        match &self.out_dir {
            Some(folder) => std::fs::create_dir_all(folder)
                .and_then(|()| clap_mangen::generate_to(command, folder))
                .with_context(|| format!("can't write to {}", folder.display()))?,
            None => clap_mangen::Man::new(command).render(&mut io::stdout())?,
        }
        Ok(ExitCode::SUCCESS)
    }
}
