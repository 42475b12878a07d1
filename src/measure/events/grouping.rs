//! Makes one box of each sound, from the pieces that the tiers have of it.

use super::event::overlap_ratio;
use super::pieces::Piece;
use crate::units::{Frame, Frames, Hz, SampleRate, Span};
/// A piece whose highest cell is less than this over what proves a sound is faint, and may be a fragment: 5 dB.
const FAINT: f32 = 3.2;

/// The share of a coarse piece's energy that finer ones must have, to stand in its place.
const EXPLAINED: f64 = 0.35;

/// Ratios of power: below these, a piece is an echo of the sound before it, adds nothing to a box, and is an artefact of
/// a sound at the same time.
const ECHO: f64 = 0.03;
const NEGLIGIBLE: f64 = 1e-3;
const ARTEFACT: f64 = 1e-5;
/// The same for an echo that comes within a few milliseconds.
const REPEAT: f64 = 0.15;

/// The seconds before and after a sound in which something much weaker may belong to it.
const NEAR: f64 = 0.25;

/// `tiers` has each tier's pieces, from the finest to the coarsest.
pub(super) fn sounds(tiers: Vec<Vec<Piece>>, rate: SampleRate) -> Vec<Piece> {
    let near = rate.frames_from_seconds(NEAR);
    let mut pieces = tiers.into_iter().fold(Vec::new(), with_coarser);
    loop {
        let count = pieces.len();
        pieces.sort_by(|a, b| b.energy.total_cmp(&a.energy));
        let mut kept: Vec<Piece> = Vec::new();
        for piece in pieces {
            if !kept.iter_mut().any(|stronger| absorbs(stronger, &piece, near)) {
                kept.push(piece);
            }
        }
        pieces = kept;
        if pieces.len() == count {
            break;
        }
    }
    pieces.sort_by_key(|piece| piece.span.start);
    pieces
}

/// Each sound is taken from the finest tier that has most of it, since that has its sharpest edges.
fn with_coarser(mut finer: Vec<Piece>, coarse: Vec<Piece>) -> Vec<Piece> {
    let is_explained = |piece: &Piece| {
        let parts = || {
            finer
                .iter()
                .filter(|part| bands_meet(part, piece) && !part.extent.intersect(piece.extent).is_empty())
        };
        let energy = |part: &Piece| part.energy * share_within(part.span, piece.extent);
        let clear: f64 = parts().filter(|part| part.proof > FAINT).map(energy).sum();
        clear.max(parts().map(energy).fold(0.0, f64::max)) > EXPLAINED * piece.energy
    };
    let (explained, new): (Vec<_>, Vec<_>) = coarse.into_iter().partition(is_explained);
    for part in finer.iter_mut().filter(|part| part.is_cut_off) {
        let under = explained.iter().filter(|piece| {
            bands_meet(part, piece)
                && share_within(part.span, piece.extent) > 0.5
                && share_within(piece.span, part.extent) > 0.1
        });
        if let Some(piece) =
            under.max_by(|a, b| a.energy.total_cmp(&b.energy)).filter(|piece| piece.band[0] < part.band[0])
        {
            (part.band[0], part.spread[0], part.is_cut_off) =
                (piece.band[0], piece.spread[0], piece.is_cut_off);
        }
    }
    let is_fragment = |part: &Piece, piece: &Piece| {
        bands_meet(part, piece)
            && share_within(part.span, piece.extent) > 0.5
            && part.proof < 4.0 * piece.proof
    };
    finer.retain(|part| !new.iter().any(|piece| is_fragment(part, piece)));
    finer.extend(new);
    finer
}

/// Whether `piece`, which has the less energy, belongs to `sound`. That then grows to cover it, where it matters.
fn absorbs(sound: &mut Piece, piece: &Piece, near: Frames) -> bool {
    let (blur, length) = (sound.blur.max(piece.blur), sound.span.length());
    let apart = (piece.span.start - sound.span.end).max(sound.span.start - piece.span.end);
    let is_brief = length < near * 4;
    // Such as the click of a beak.
    let is_tick = is_brief
        && piece.span.length() * 4 < length
        && piece.energy < ECHO * sound.energy
        && apart < near.min(length * 2)
        && bands_meet(sound, piece);
    // The echo of a call as short as a bat's comes apart from it.
    let is_repeat = piece.span.start > sound.span.start
        && piece.span.end - sound.span.start < Frames(near.0 / 8)
        && piece.power < REPEAT * sound.power
        && bands_meet(sound, piece);

    if piece.span.start > sound.extent.end + (blur * 2).max(near.min(Frames(length.0 / 3)))
        || piece.span.end + blur * 2 < sound.span.start
    {
        return is_tick || is_repeat;
    }
    let ratio = piece.power / sound.power;
    let inside = share_within(
        piece.span,
        Span::new(sound.span.start - Frames(blur.0 / 2), sound.span.end + Frames(blur.0 / 2)),
    );
    let is_at = |edge: Frame, own: Frame| (edge - own).0.abs() <= blur.0;
    let is_click = piece.span.length() <= piece.blur * 3;
    let is_edge =
        is_click && (is_at(sound.span.start, piece.span.start) || is_at(sound.span.end, piece.span.end));
    let together = overlap_ratio(sound.span, piece.span);
    // Something brief during a long sound is another sound.
    let is_comparable = together > 0.05 || is_brief;
    let is_echo = bands_meet(sound, piece)
        && piece.span.start > sound.span.start
        && ratio < ECHO
        && (is_comparable || inside < 0.5);
    // A short window can't tell a low sound from one in its lowest rows.
    let is_leak = piece.is_cut_off
        && piece.peak_hz.0 < 1.3 * piece.band[0].0
        && sound.band[0] < piece.band[0]
        && inside > 0.5
        && ratio < ECHO;
    if is_leak
        || is_edge && (ratio < ECHO || are_neighbours(sound.band, piece.band))
        || inside > 0.5 && ratio < ARTEFACT
    {
        return true;
    }
    let is_partial = are_neighbours(sound.band, piece.band)
        && (together > 0.33 || inside > 0.7 && (together > 0.2 || piece.proof < FAINT));
    let is_fringe =
        are_neighbours(sound.spread, piece.spread) && inside > 0.5 && ratio < ECHO && is_comparable;
    let is_harmonic = is_multiple(sound.peak_hz, piece.peak_hz) && together > 0.7;
    let are_fragments = bands_meet(sound, piece)
        && sound.proof.max(piece.proof) < FAINT
        && piece.span.start <= sound.extent.end + blur;
    if !(is_partial || is_fringe || is_harmonic || are_fragments) {
        return is_echo || is_tick || is_repeat;
    }
    let union = |a: Span, b: Span| Span::new(a.start.min(b.start), a.end.max(b.end));
    let joined = |a: [Hz; 2], b: [Hz; 2]| [Hz(a[0].0.min(b[0].0)), a[1].max(b[1])];
    if ratio > NEGLIGIBLE {
        sound.band = joined(sound.band, piece.band);
    }
    if ratio > ECHO && piece.blur <= sound.blur {
        sound.span = union(sound.span, piece.span);
    }
    (sound.extent, sound.spread) = (union(sound.extent, piece.extent), joined(sound.spread, piece.spread));
    sound.energy += piece.energy;
    true
}

fn share_within(span: Span, other: Span) -> f64 {
    span.intersect(other).length().0 as f64 / span.length().0.max(1) as f64
}

fn bands_meet(a: &Piece, b: &Piece) -> bool {
    a.band[0] < b.band[1] && b.band[0] < a.band[1]
}

/// Whether no more lies between two bands than between two harmonics of the lower, or than a fifth.
fn are_neighbours(a: [Hz; 2], b: [Hz; 2]) -> bool {
    let [lower, upper] = if a[0] < b[0] { [a, b] } else { [b, a] };
    upper[0].0 - lower[1].0 < (1.05 * lower[0].0).max(0.5 * lower[1].0)
}

/// Whether one is an early harmonic of the other.
pub(super) fn is_multiple(a: Hz, b: Hz) -> bool {
    let ratio = (a.0 / b.0).max(b.0 / a.0);
    ratio < 5.5 && (ratio / ratio.round() - 1.0).abs() < 0.025
}
