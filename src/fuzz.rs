//! Damaged inputs for the parsers' tests. `HERTZFALL_CASES=100000` makes a fuzzer of each such test.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Once, mpsc};
use std::time::Duration;
use std::{env, fs, thread};

use fastrand::Rng;

/// Only a hang takes this long over one small input.
const TIMEOUT: Duration = Duration::from_secs(20);
/// No small input is a reason to hold more memory than this.
const MOST_BYTES: u64 = 64 << 20;

/// What people type by mistake, and numbers at the ends of their types.
pub(crate) const ODD_WORDS: &str = "0 -0 -1 1 2 3 16 65 100 0.5 1e-9 5e-324 1e9 1e308 -1e308 1e999 nan inf -inf \
    99.999 4294967295 4294967296 9223372036854775807 18446744073709551615 −6 1,5 1:30 20k 2h 1ms . , : / % \" \
    [ ] = İ ß 🎵 \u{202e} \u{feff} \0 \t \n";

thread_local! {
    /// The place and the message of this thread's first panic in the present case.
    static FAULT: RefCell<Option<(String, String)>> = const { RefCell::new(None) };
}

pub(crate) fn odd_word(random: &mut Rng) -> &'static str {
    random.choice(ODD_WORDS.split(' ').collect::<Vec<_>>()).unwrap()
}

/// The seeds of a test that has `usual` cases, unless `variable` gives a count or a range such as `7..8`.
pub(crate) fn seeds(variable: &str, usual: u64) -> std::ops::Range<u64> {
    let Ok(text) = env::var(variable) else { return 0..usual };
    let (first, end) = text.split_once("..").unwrap_or(("0", &text));
    first.parse().unwrap()..end.parse().unwrap()
}

/// Gives `property` damaged copies of `originals`. None may make it panic, hang or take much memory.
///
/// The first input with each fault is kept in the temporary folder.
pub(crate) fn check(
    originals: &[impl AsRef<[u8]>],
    usual_cases: u64,
    mut property: impl FnMut(&[u8]) + Send + 'static,
) {
    let ((inputs, received), (outcomes, faults)) = (mpsc::channel::<Vec<u8>>(), mpsc::channel());
    thread::spawn(move || received.iter().try_for_each(|input| outcomes.send(fault_in(|| property(&input)))));
    let mut found = BTreeMap::new();
    for seed in seeds("HERTZFALL_CASES", usual_cases) {
        let input = damaged(originals, &mut Rng::with_seed(seed));
        let report = |message: &str| {
            let test = thread::current().name().unwrap_or_default().replace("::", "-");
            let path = env::temp_dir().join(format!("hertzfall-{seed}-{test:.60}"));
            fs::write(&path, &input).unwrap();
            format!("{}: {message}", path.display())
        };
        inputs.send(input.clone()).unwrap();
        match faults.recv_timeout(TIMEOUT) {
            Ok(None) => {}
            Ok(Some((place, message))) => _ = found.entry(place).or_insert_with(|| report(&message)),
            Err(_) => panic!("{}\n{found:#?}", report("it hangs")),
        }
    }
    assert!(found.is_empty(), "{found:#?}");
}

/// The same, for a parser of text.
pub(crate) fn check_text(
    originals: &[&str],
    usual_cases: u64,
    mut property: impl FnMut(&str) + Send + 'static,
) {
    check(originals, usual_cases, move |bytes| property(&String::from_utf8_lossy(bytes)));
}

/// A panic counts even if it is caught, unless it is symphonia's: the file reader makes errors of those.
pub(crate) fn fault_in(case: impl FnOnce()) -> Option<(String, String)> {
    static WATCH: Once = Once::new();
    WATCH.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            let place = panic.location().map(ToString::to_string).unwrap_or_default();
            if !place.contains("symphonia") {
                let message = panic.payload_as_str().unwrap_or_default().to_owned();
                FAULT.with_borrow_mut(|fault| _ = fault.get_or_insert((place, message)));
            }
            usual(panic);
        }));
    });
    let mut has_ended = false;
    let memory =
        allocation_counter::measure(|| has_ended = panic::catch_unwind(AssertUnwindSafe(case)).is_ok());
    let bytes = memory.bytes_max;
    (FAULT.take())
        .or((!has_ended).then(|| ("symphonia".to_owned(), "its panic was not caught".to_owned())))
        .or((bytes > MOST_BYTES).then(|| ("memory".to_owned(), format!("it takes {bytes} bytes"))))
}

fn damaged(originals: &[impl AsRef<[u8]>], random: &mut Rng) -> Vec<u8> {
    let [own, other] = [(); 2].map(|()| originals[random.usize(..originals.len())].as_ref());
    let (mut bytes, is_text) = (own.to_vec(), str::from_utf8(own).is_ok());
    for _ in 0..random.choice([1, 1, 2, 3, 8]).unwrap() {
        // Headers come first, and decide the most.
        let reach = if !is_text && random.bool() { bytes.len().min(128) } else { bytes.len() };
        let at = random.usize(..=reach);
        let up_to = |length: usize| at..bytes.len().min(at + length);
        let some = 1 << random.u32(..10);
        let (place, new) = match random.u8(..12) {
            0 => (at..bytes.len(), Vec::new()),
            1 => (up_to(some), Vec::new()),
            2 => (at..at, bytes[up_to(some)].to_vec()),
            3 => (bytes.len()..bytes.len(), random.choice([own, other]).unwrap().to_vec()),
            4 => (up_to(1), vec![random.u8(..)]),
            5 => (at..at, odd_word(random).into()),
            _ if is_text => (number_from(&bytes, at), odd_word(random).into()),
            6 | 7 => (up_to(1), vec![bytes.get(at).unwrap_or(&0) ^ 1 << random.u8(..8)]),
            _ => {
                let number = extreme_number(random);
                (up_to(number.len()), number)
            }
        };
        bytes.splice(place, new);
    }
    bytes
}

/// The place of the first number in `text` from `at` on.
fn number_from(text: &[u8], at: usize) -> std::ops::Range<usize> {
    let start = at + text[at..].iter().take_while(|byte| !byte.is_ascii_digit()).count();
    start..start + text[start..].iter().take_while(|&&byte| byte.is_ascii_digit() || byte == b'.').count()
}

/// An integer of 1, 2, 4 or 8 bytes in either order, at or near an end of its range.
fn extreme_number(random: &mut Rng) -> Vec<u8> {
    let width = 1 << random.usize(..4);
    let most = u64::MAX >> (64 - 8 * width);
    let number = random.choice([0, 1, 2, 65, most / 4, most / 2, most / 2 + 1, most - 1, most]).unwrap();
    let mut bytes = number.to_le_bytes()[..width].to_vec();
    if random.bool() {
        bytes.reverse();
    }
    bytes
}
