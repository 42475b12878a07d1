//! One file that holds a span of a tape.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use super::block::Block;
use super::coding::{Coding, FileWriter};
use super::flac::FlacWriter;
use super::wav::WavWriter;
use crate::audio::Cue;
use crate::audio::tags::Tags;
use crate::settings::Container;
use crate::tape::{Gap, Tape};
use crate::units::{Frame, Span};

pub(super) struct RecordedFile {
    pub(super) path: PathBuf,
    /// The tape's frame at its start.
    start: Frame,
    writer: Box<dyn FileWriter>,
    cues: Vec<Cue>,
}

impl RecordedFile {
    /// Starts the empty `file` at the frame `start` of `tape`, whose time there is added to `tags`.
    pub(super) fn new(
        file: &File,
        path: &Path,
        tape: &Tape,
        start: Frame,
        coding: Coding,
        tags: Tags,
    ) -> io::Result<Self> {
        let tags = Tags { stamp: tape.clock().map(|clock| clock.stamp(start)), ..tags };
        let writer: Box<dyn FileWriter> = match coding.container {
            Container::Wav => Box::new(WavWriter::new(file, tape.format(), coding.depth, &tags)?),
            Container::Flac => Box::new(FlacWriter::new(file, tape.format(), coding.depth, &tags)?),
        };
        Ok(Self { path: path.to_owned(), start, writer, cues: Vec::new() })
    }

    /// The tape's frames that it holds.
    pub(super) fn span(&self) -> Span {
        Span::at(self.start, self.writer.frames())
    }

    /// Its gaps, with the tape's frames.
    pub(super) fn gaps(&self) -> Vec<Gap> {
        self.writer
            .gaps()
            .iter()
            .map(|gap| Gap { frame: self.start + (gap.frame - Frame(0)), ..*gap })
            .collect()
    }

    pub(super) fn append(&mut self, file: &File, block: &Block) -> io::Result<()> {
        let in_file = |gap: &Gap| Gap { frame: Frame(0) + (gap.frame - self.start), ..*gap };
        self.writer.append(file, &block.samples, &Vec::from_iter(block.gaps.iter().map(in_file)))
    }

    /// Takes those of the tape's `cues` that lie in it, if it is to end at `end`. It is opened only if they are news.
    pub(super) fn set_cues(
        &mut self,
        cues: &[Cue],
        end: Frame,
        open: impl FnOnce() -> io::Result<File>,
    ) -> io::Result<()> {
        let whole = Span::new(self.start, end);
        let is_inside = |cue: &&Cue| {
            !cue.span.intersect(whole).is_empty() || cue.span.is_empty() && whole.covers(cue.span)
        };
        let moved =
            |cue: &Cue| Cue { span: cue.span.intersect(whole).moved(Frame(0) - self.start), ..cue.clone() };
        let own: Vec<_> = cues.iter().filter(is_inside).map(moved).collect();
        if own != self.cues {
            self.cues.clone_from(&own);
            self.writer.set_cues(&open()?, own)?;
        }
        Ok(())
    }

    /// Completes it, and waits until the disk has everything.
    pub(super) fn finish(&mut self, file: &File) -> io::Result<()> {
        self.writer.finish(file).and(file.sync_data())
    }
}
