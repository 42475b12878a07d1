//! Where annotations and their labels go on a picture, so that they hide neither the sound nor each other.

use super::look::Rgb;

const COLOURS: [Rgb; 6] =
    [[90, 200, 250], [74, 222, 148], [222, 232, 110], [178, 178, 255], [64, 224, 208], [255, 196, 87]];
const UNLABELLED: Rgb = [190, 196, 208];
/// The letters of a label that its tag shows.
const LONGEST_TAG: usize = 28;

/// Labels that differ only in case or in a number at their end have one colour.
pub(crate) fn colour(label: &str) -> Rgb {
    let stem = label.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == ' ');
    let sum =
        stem.bytes().fold(0_usize, |sum, byte| (sum * 31 + usize::from(byte.to_ascii_lowercase())) % 65_521);
    if label.is_empty() { UNLABELLED } else { COLOURS[sum % COLOURS.len()] }
}

/// A label as its tag shows it.
pub(crate) fn tag_text(label: &str) -> String {
    let mut text: String = label
        .chars()
        .map(|letter| if letter.is_control() { ' ' } else { letter })
        .take(LONGEST_TAG)
        .collect();
    if label.is_empty() || label.chars().nth(LONGEST_TAG).is_some() {
        text.push('…');
    }
    text
}

/// The left, top, right and bottom edge.
pub(crate) type Area = [f32; 4];

fn overlap(a: Area, b: Area) -> bool {
    a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3]
}

/// Finds room for one tag after another.
pub(crate) struct TagPlacer {
    plot: Area,
    /// The boxes on the plot, and the tags so far.
    taken: Vec<Area>,
}

impl TagPlacer {
    pub(crate) fn new(plot: Area, taken: Vec<Area>) -> Self {
        Self { plot, taken }
    }

    /// A free place for a tag of this width and height: on top of its `mark`, or else just above the plot.
    pub(crate) fn find(&self, mark: Area, [width, height]: [f32; 2]) -> Option<Area> {
        let left = mark[0].min(self.plot[2] - width).max(self.plot[0]);
        let on_mark = Some(mark[1]).filter(|bottom| (self.plot[1] + height..self.plot[3]).contains(bottom));
        let places = on_mark
            .into_iter()
            .chain([self.plot[1]])
            .map(|bottom| [left, bottom - height, left + width, bottom]);
        places.into_iter().find(|&[left, top, right, bottom]| {
            self.taken.iter().all(|&other| !overlap([left - 2.0, top, right + 2.0, bottom], other))
        })
    }

    pub(crate) fn take(&mut self, area: Area) {
        self.taken.push(area);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tags_cover_no_box_and_no_other_tag() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut between = |least: f32, most: f32| least + random.f32() * (most - least);
        let mut any_box = |_| {
            let (left, top) = (between(0.0, 900.0), between(20.0, 400.0));
            [left, top, left + between(5.0, 100.0), top + between(5.0, 100.0)]
        };
        let boxes: Vec<Area> = (0..60).map(&mut any_box).collect();
        let mut placer = TagPlacer::new([0.0, 20.0, 1000.0, 500.0], boxes.clone());
        let tags: Vec<Area> = boxes
            .iter()
            .filter_map(|&mark| placer.find(mark, [60.0, 16.0]).inspect(|&tag| placer.take(tag)))
            .collect();
        assert!(tags.len() > 20);
        for (index, &tag) in tags.iter().enumerate() {
            assert!(boxes.iter().chain(&tags[..index]).all(|&other| !overlap(tag, other)));
        }
    }
}
