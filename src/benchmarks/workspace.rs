//! The time from opening a workspace to having all of a file's annotations.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use anyhow::ensure;
use serde_json::json;

use super::common::{RATE, percentile_ms};
use crate::audio::file;
use crate::settings::Channel;
use crate::tape::{Format, Tape};
use crate::units::{Frame, Frames, Hz, Span};
use crate::workspace::{Annotation, AnnotationId, Edit, FileIdentity, Folder, Region, Workspace};

#[derive(clap::Args)]
pub(super) struct Options {
    /// Any audio file, to annotate in a workspace that is then deleted
    file: PathBuf,
    #[arg(long, default_value_t = 100_000)]
    annotations: usize,
    #[arg(long, default_value_t = 11)]
    runs: usize,
}

pub(super) fn run(options: &Options) -> anyhow::Result<()> {
    let (home, tape) = (tempfile::tempdir()?, Arc::new(Tape::new(Format::float(RATE.0, 1))));
    let location = options.file.clone().into();
    let open = || {
        let mut workspace = Workspace::open(Some(Folder::new(home.path().to_owned())), Arc::new(|| {}));
        workspace.add_take(&tape, "file", Some(&FileIdentity::of(&location, &*file::open(&location)?)?));
        anyhow::Ok(workspace)
    };
    let mut workspace = open()?;
    let take =
        workspace.work_on(tape.id()).map(|work| work.id).ok_or(anyhow::anyhow!("the file has no take"))?;
    for number in 0..options.annotations {
        let span = Span::at(Frame(4800 * number as i64), Frames(2400));
        let region = Region { span, band: Some([Hz(2000.0), Hz(4000.0)]), channel: Channel::Loudest };
        workspace.edit(Edit::Annotation(
            take,
            AnnotationId::new(),
            Some(Annotation::new(region, format!("Call {number}"))),
        ));
    }
    drop(workspace);

    let time = |_| {
        let started = Instant::now();
        let workspace = open()?;
        let took = started.elapsed();
        ensure!(
            workspace.work_on(tape.id()).is_some_and(|work| work.annotations.len() == options.annotations),
            "annotations are missing"
        );
        Ok(took)
    };
    let mut times = (0..options.runs).map(time).collect::<anyhow::Result<Vec<_>>>()?;
    println!(
        "{}",
        json!({ "annotations": options.annotations, "ms": percentile_ms(&mut times, 50), "worst_ms": percentile_ms(&mut times, 100) })
    );
    Ok(())
}
