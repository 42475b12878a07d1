//! Files of a timeline that can't be read in place. They are decoded once, into a temporary file that they share.

use std::fs::{self, File};
use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};

use bytesize::ByteSize;
use parking_lot::Mutex;

use crate::audio::{AudioError, Event, Source};
use crate::positioned::FileExt;
use crate::settings::cache_folder;
use crate::tape::{Faults, Format, Gap, GapCause, History, Splice, Store, StoredTake};
use crate::units::{Frame, Frames, Span};

/// The samples that are written at once.
const RUN_SAMPLES: usize = 1 << 20;

/// It has no name, and goes when its last file is closed.
#[derive(Debug)]
struct SharedFile {
    file: File,
    length: AtomicU64,
}

impl SharedFile {
    fn get() -> io::Result<Arc<Self>> {
        static IN_USE: Mutex<Weak<SharedFile>> = Mutex::new(Weak::new());
        let mut in_use = IN_USE.lock();
        if let Some(file) = in_use.upgrade() {
            return Ok(file);
        }
        let folder = cache_folder().unwrap_or_else(std::env::temp_dir);
        fs::create_dir_all(&folder)?;
        let file = Arc::new(Self { file: tempfile::tempfile_in(folder)?, length: AtomicU64::new(0) });
        *in_use = Arc::downgrade(&file);
        Ok(file)
    }
}

/// Interleaved samples in the shared file.
#[derive(Debug)]
struct SampleRun {
    file: Arc<SharedFile>,
    offset: u64,
    channels: usize,
}

impl SampleRun {
    fn write(samples: &[f32], channels: usize) -> io::Result<Self> {
        let (file, bytes) = (SharedFile::get()?, size_of_val(samples) as u64);
        let offset = file.length.fetch_add(bytes, Ordering::Relaxed);
        if offset + bytes > History::FILE_SPOOL_LIMIT {
            let limit = ByteSize(History::FILE_SPOOL_LIMIT);
            return Err(io::Error::other(format!(
                "that has reached its limit of {limit}. WAV and FLAC have no such limit"
            )));
        }
        file.file.write_all_at(bytemuck::cast_slice(samples), offset)?;
        Ok(Self { file, offset, channels })
    }
}

impl Store for SampleRun {
    fn is_costly(&self) -> bool {
        self.channels > 2
    }

    fn read(&self, span: Span, channels: Range<usize>, out: &mut [f32]) -> Faults {
        let mut samples = vec![0.0_f32; span.length().count() * self.channels];
        let offset = self.offset + span.start.0 as u64 * (self.channels * size_of::<f32>()) as u64;
        let is_lost = self.file.file.read_exact_at(bytemuck::cast_slice_mut(&mut samples), offset).is_err();
        for (channel, plane) in channels.zip(out.chunks_exact_mut(span.length().count().max(1))) {
            plane
                .iter_mut()
                .zip(samples.chunks_exact(self.channels))
                .for_each(|(slot, frame)| *slot = frame[channel]);
        }
        Faults {
            gaps: Vec::from_iter(is_lost.then(|| Gap::of(span, GapCause::Damaged))),
            warnings: Vec::new(),
        }
    }
}

/// The rest of `source`'s take, whose `format` it has just given.
pub(super) fn decode(source: &mut dyn Source, format: Format) -> Result<StoredTake, AudioError> {
    let (mut splices, mut faults, mut samples, mut end) =
        (Vec::new(), Faults::default(), Vec::new(), Frame(0));
    loop {
        let event = source.next()?;
        let is_last = matches!(event, Event::End | Event::Format(_));
        if !samples.is_empty()
            && (is_last || samples.len() >= RUN_SAMPLES || matches!(event, Event::Gap { .. }))
        {
            let run = SampleRun::write(&samples, format.channels)
                .map_err(|error| AudioError::Failed(format!("its decoded audio can't be kept: {error}")))?;
            let span = Span::at(end, Frames::of(samples.len() / format.channels));
            splices.push(Splice { span, store: Arc::new(run), from: Frame(0) });
            end = span.end;
            samples.clear();
        }
        match event {
            Event::Frames { samples: new, .. } => samples.extend_from_slice(new),
            Event::Gap { lost, cause } => {
                faults.gaps.push(Gap::of(Span::at(end, lost), cause));
                end += lost;
            }
            Event::Warning(warning) => faults.warnings.push(warning),
            Event::Format(_) => {
                faults.warnings.push("its format changes on the way, and the rest is left out".to_owned())
            }
            _ => {}
        }
        if is_last {
            // Every hole is one of these gaps, and none is unrecorded time.
            return Ok(StoredTake {
                faults,
                ..StoredTake::spliced(splices, end - Frame(0), Faults::default())
            });
        }
    }
}
