//! A table of audio that is already on a tape, saved whole or not at all.

use std::fs::File;
use std::io;
use std::path::Path;

use super::table::Columns;
use super::{Series, Table};
use crate::backend::Compute;
use crate::pending::PendingFile;
use crate::tape::{Hold, Tape};
use crate::units::{Frame, Frames};

/// The frames analysed before the hold moves on.
const BATCH: Frames = Frames(1 << 20);

/// The forms that a table's file can take.
#[derive(Clone, Copy, Debug)]
pub(crate) enum FileFormat {
    Csv,
    Npy,
}

impl FileFormat {
    /// The format that a name's ending asks for, in any letter case.
    pub(crate) fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "csv" => Some(Self::Csv),
            "npy" => Some(Self::Npy),
            _ => None,
        }
    }

    pub(crate) fn required_of(path: &Path) -> io::Result<Self> {
        Self::of(path).ok_or_else(|| io::Error::other("the name must end in .csv or .npy"))
    }

    pub(crate) fn start(self, file: File, columns: &Columns) -> io::Result<Table> {
        match self {
            Self::Csv => Table::csv(file, columns),
            Self::Npy => Table::npy(file, columns),
        }
    }
}

/// Creates or replaces `path` with the rows of `series`, which runs from the start of `hold` to `end`.
pub(crate) fn save(mut series: Series, tape: &Tape, hold: &Hold, end: Frame, path: &Path) -> io::Result<()> {
    let format = FileFormat::required_of(path)?;
    let (pending, mut compute) = (PendingFile::create(path)?, Compute::cpu());
    let mut table = format.start(pending.writer()?, &series.columns())?;
    // Frames that are gone would read as silence.
    let check_kept = || match tape.span().start <= hold.start() {
        true => Ok(()),
        false => Err(io::Error::other("some of the audio is no longer kept")),
    };
    let mut reached = hold.start() + BATCH;
    while reached < end {
        series.add(&mut compute, tape, reached, &mut table)?;
        check_kept()?;
        hold.advance(series.needed_from());
        reached += BATCH;
    }
    series.finish(&mut compute, tape, end, table)?;
    check_kept()?;
    pending.commit(true)
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::export::Quantity;
    use crate::settings::AnalysisSettings;

    #[test]
    fn audio_that_is_gone_fails_the_export_and_leaves_the_old_file() {
        let (tape, folder) = (Arc::new(Tape::of(48_000, 1, &[0.5; 9000])), tempfile::tempdir().unwrap());
        let path = folder.path().join("old.csv");
        std::fs::write(&path, "precious").unwrap();
        let series = Series::new(Quantity::Bands, &AnalysisSettings::default(), tape.format().rate, Frame(0));
        let hold = tape.hold(Frame(0));
        tape.forget_before(Frame(1));
        let error = save(series, &tape, &hold, Frame(9000), &path).unwrap_err();
        assert!(error.to_string().contains("no longer kept"));
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
        assert_eq!(std::fs::read_to_string(path).unwrap(), "precious");
    }
}
