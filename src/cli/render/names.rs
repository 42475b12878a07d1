//! A name for each source's picture, which no other picture in the batch has.

use std::collections::{HashMap, HashSet};
use std::ffi::{OsStr, OsString};
use std::path::{self, Path, PathBuf};

use crate::cli::sources::Origin;

/// The file names for `origins`, in order.
///
/// `a/x.wav` gives `x.png`. Sources that would share a name take their ending, as in `x.wav.png`, then their
/// folder, as in `a-x.wav.png`, and then a number.
pub(super) fn picture_names(origins: &[&Origin]) -> Vec<PathBuf> {
    let choices: Vec<_> = origins.iter().map(|origin| choices(origin)).collect();
    let mut uses = HashMap::<_, usize>::new();
    for names in &choices {
        for name in names.iter().map(|name| folded(name)).collect::<HashSet<_>>() {
            *uses.entry(name).or_default() += 1;
        }
    }
    let mut taken = HashSet::new();
    let choose = |names: &[OsString; 3]| {
        let name = names.iter().find(|name| uses[&folded(name)] == 1).unwrap_or(&names[2]);
        let mut endings = [".png".to_owned()].into_iter().chain((2..).map(|number| format!("-{number}.png")));
        let free = |ending: String| {
            let name = OsString::from_iter([name.as_os_str(), ending.as_ref()]);
            taken.insert(folded(&name)).then_some(name)
        };
        PathBuf::from(endings.find_map(free).unwrap_or_default())
    };
    choices.iter().map(choose).collect()
}

/// Ever longer names, without `.png`.
fn choices(origin: &Origin) -> [OsString; 3] {
    let path = match origin {
        Origin::File(location, _) if location.is_standard_input() => return ["stdin"; 3].map(OsString::from),
        Origin::File(location, _) => &location.path,
        Origin::Timeline(..) => return [(); 3].map(|()| origin.short_name().unwrap_or_default().into()),
        Origin::Input(..) => return ["input"; 3].map(OsString::from),
    };
    let [stem, name] = [path.file_stem(), path.file_name()].map(|name| name.unwrap_or("audio".as_ref()));
    let whole = path::absolute(path).unwrap_or_default();
    let folder = whole.parent().and_then(Path::file_name);
    let longest = folder.map_or(name.into(), |folder| OsString::from_iter([folder, "-".as_ref(), name]));
    [stem.into(), name.into(), longest]
}

/// Many disks take names that differ only in letter case for the same.
fn folded(name: &OsStr) -> String {
    name.to_string_lossy().to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(paths: &str) -> String {
        let origins: Vec<_> = paths
            .split(' ')
            .map(|path| Origin::File(PathBuf::from(path).into(), Default::default()))
            .collect();
        let names = picture_names(&origins.iter().collect::<Vec<_>>());
        names.iter().map(|name| name.display().to_string()).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn names_grow_only_as_far_as_it_takes_to_tell_them_apart() {
        assert_eq!(names("a/x.wav take.2.wav - plain"), "x.png take.2.png stdin.png plain.png");
        assert_eq!(names("a/x.wav b/x.wav b/x.flac y.wav"), "a-x.wav.png b-x.wav.png x.flac.png y.png");
        assert_eq!(names("a/x.wav a/X.wav"), "a-x.wav.png a-X.wav-2.png");
        assert_eq!(names("a/x.wav a/x.flac b/x.wav.gz"), "a-x.wav.png x.flac.png x.wav.gz.png");
    }
}
