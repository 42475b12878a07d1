//! `hertzfall export annotations`: what the workspace holds for a file or a folder.

use std::sync::Arc;

use anyhow::{Context, bail};

use crate::annotation_table::{Row, rows_of};
use crate::audio::Event;
use crate::audio::file::{self, Location};
use crate::audio::timeline::{Member, arrange};
use crate::cli::searching::OpenTake;
use crate::cli::sources::Origin;
use crate::cli::terminal;
use crate::settings::Channel;
use crate::units::{Frame, Span};
use crate::workspace::{Annotation, FileIdentity, Folder, Recognised, Store, TakeWork};

/// The workspace's store, to read. One that can't be used is an error.
pub(super) fn open_store() -> anyhow::Result<Option<Store>> {
    let Some(folder) = Folder::usual() else { return Ok(None) };
    let store = Store::existing(&folder).and_then(|store| store.map(Store::checked).transpose());
    store.with_context(|| format!("the workspace {} can't be used", folder.store().display()))
}

/// A source's annotations, in order of time.
pub(super) fn rows(origin: &Origin, store: Option<&Store>) -> anyhow::Result<Vec<Row>> {
    let (timeline, works) = match origin {
        Origin::File(location, timing) if !location.is_stream() => {
            let work = work_on(location, store)?;
            if work.annotations.is_empty() {
                return Ok(Vec::new());
            }
            let (mut timelines, _) = arrange(&[Arc::new(Member::read(location.clone())?)], timing);
            (Arc::new(timelines.remove(0)), vec![work])
        }
        Origin::Timeline(_, timeline) => {
            let locations = timeline.files.iter().map(|file| &file.member.location);
            (
                Arc::clone(timeline),
                locations
                    .map(|location| work_on(location, store).context(location.clone()))
                    .collect::<Result<_, _>>()?,
            )
        }
        _ => bail!("only a file has annotations"),
    };
    let mut annotations = Vec::new();
    for (file, work) in timeline.files.iter().zip(&works) {
        for (_, annotation) in work.in_order() {
            let mut placed: Annotation = annotation.clone();
            placed.region.span = placed.region.span.moved(file.span.start - Frame(0));
            annotations.push((placed, None));
        }
    }
    let channel = if timeline.format.channels == 1 { Channel::Index(0) } else { Channel::Loudest };
    let own = works[0].calibrations.get(&channel).cloned().filter(|_| works.len() == 1);
    let take = OpenTake::new(
        origin.to_string(),
        &timeline,
        own.unwrap_or_else(|| timeline.tags().calibration(channel)),
    );
    Ok(rows_of(&take.files, &annotations, &take.calibration))
}

/// It has the annotations after any change of format too, at their times.
fn work_on(location: &Location, store: Option<&Store>) -> anyhow::Result<TakeWork> {
    let mut source = file::open(location)?;
    let identity = FileIdentity::of(location, &*source)?;
    let rate = loop {
        match source.next()? {
            Event::Format(format) => break format.rate,
            Event::End => bail!("there is no audio"),
            _ => {}
        }
    };
    let Recognised { mut work, has_changed, .. } = Store::recognise(store, &identity, rate)?;
    if has_changed {
        terminal::warn(&format!("{location}: it has changed since it was annotated"));
    }
    let mut number = 1;
    while let Some(store) = store
        && let Some(part) = store.part(&identity, number)?
    {
        let frame = |own: Frame| {
            Frame(0)
                + rate
                    .frames_from_seconds(part.seconds_before + part.rate.seconds_from_frames(own - Frame(0)))
        };
        for (&id, annotation) in &part.annotations {
            let Span { start, end } = annotation.region.span;
            work.annotations.entry(id).or_insert_with(|| annotation.clone()).region.span =
                Span::new(frame(start), frame(end));
        }
        number += 1;
    }
    Ok(work)
}
