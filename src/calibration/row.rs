//! One line of a response file: whether it is text or numbers, and which numbers.

use crate::invalid::Invalid;

/// What may follow a number.
const UNITS: [&str; 5] = ["hz", "db", "degrees", "deg", "°"];
/// How a spreadsheet's failed formulas begin.
const ERRORS: [&str; 6] = ["#DIV/0!", "#N/A", "#NAME?", "#NUM!", "#REF!", "#VALUE!"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Empty,
    /// Text that is marked as such, which may stand anywhere.
    Comment,
    /// Other text, which may stand only above the rows.
    Title,
    Row,
}

/// Whether `c` is neither a part of a number nor a word.
pub(super) fn is_filler(c: char) -> bool {
    c.is_whitespace() || c.is_control() || ",;\"".contains(c)
}

/// `has_semicolons` says whether they part this file's cells. If not, one starts a comment.
pub(super) fn kind(line: &str, has_semicolons: bool) -> Kind {
    let (line, text) = (line.trim(), line.trim_matches(is_filler));
    let is_marked = text.starts_with(['*', '#', '%', '!', '/'])
        || line.starts_with(';') && !has_semicolons && !text.is_empty();
    let is_one_cell = ['"', ';'].into_iter().any(|mark| line.starts_with(mark) && !text.contains(mark));
    match text {
        "" => Kind::Empty,
        _ if ERRORS.iter().any(|error| text.starts_with(error)) => Kind::Row,
        _ if is_marked => Kind::Comment,
        _ if looks_like_numbers(without_comment(text)) => Kind::Row,
        _ if is_one_cell => Kind::Comment,
        _ => Kind::Title,
    }
}

/// Whether `text` starts with a number, and isn't a date or a title such as `90 degree response`.
fn looks_like_numbers(text: &str) -> bool {
    let first = text.split(is_filler).next().unwrap_or_default().trim_start_matches(['+', '-', '−', '.']);
    let is_date = first.contains([':', '/']) || first.matches('-').count() > 1;
    let is_word = |word: &&str| word.len() > 1 && !is_unit(word);
    let words = text.split(|c: char| !c.is_alphabetic()).filter(is_word).count();
    let is_phrase = words > 1
        && text.split_once(is_filler).is_none_or(|(first, rest)| {
            text[first.len()..].starts_with(' ') && !rest.trim_start().starts_with(starts_number)
        });
    first.starts_with(char::is_numeric) && !is_date && !is_phrase
}

fn starts_number(c: char) -> bool {
    c.is_ascii_digit() || "+-−.".contains(c)
}

fn is_unit(word: &str) -> bool {
    UNITS.iter().any(|unit| unit.eq_ignore_ascii_case(word))
}

fn without_comment(line: &str) -> &str {
    let mark = [" #", "\t#", " //", "\t//", " *", "\t*"].iter().filter_map(|mark| line.find(mark)).min();
    mark.map_or(line, |at| &line[..at])
}

/// A row's numbers, and how they were written.
#[derive(Debug, Default)]
pub(super) struct Row {
    pub(super) numbers: Vec<f64>,
    pub(super) is_comma_separated: bool,
    pub(super) has_decimal_point: bool,
    pub(super) has_decimal_comma: bool,
}

impl Row {
    /// Reads a line of [`Kind::Row`], or says what is wrong with it.
    pub(super) fn read(line: &str) -> Result<Self, Invalid> {
        let line = without_comment(line).trim_matches(|c| is_filler(c) && c != '"');
        // A spreadsheet quotes the whole of a row that it has taken for one cell.
        let inner = line.strip_prefix('"').and_then(|line| line.strip_suffix('"'));
        let line = inner.filter(|inner| !inner.contains('"')).unwrap_or(line);
        let mut row = Self::default();
        let words: Vec<_> = line.split_whitespace().filter(|word| !is_unit(word)).collect();
        let mut cells = if line.contains(';') {
            line.split(';').collect()
        } else if words.len() > 1 && words.iter().all(|word| word.trim_matches(',') == *word) {
            words
        } else {
            row.is_comma_separated = true;
            let mut is_quoted = false;
            let separates = |c| {
                is_quoted ^= c == '"';
                c == ',' && !is_quoted
            };
            line.split(separates).collect()
        };
        let is_remark = |cell: &&str| cell.trim_start_matches(is_filler).starts_with(char::is_alphabetic);
        cells.truncate(cells.iter().skip(2).position(is_remark).map_or(cells.len(), |after| 2 + after));
        while cells.pop_if(|cell| cell.chars().all(is_filler)).is_some() {}
        cells.into_iter().try_for_each(|cell| row.push(cell))?;
        Ok(row)
    }

    fn push(&mut self, cell: &str) -> Result<(), Invalid> {
        let cell = cell.trim_matches(|c: char| c.is_whitespace() || c == '"');
        let plain = cell.to_lowercase().replace(['−', '–'], "-");
        let plain = UNITS.iter().find_map(|unit| plain.strip_suffix(unit)).unwrap_or(&plain).trim_end();
        let number = plain.replace(',', ".").parse::<f64>().ok().filter(|number| number.is_finite());
        let is_grouped =
            || plain.split(['.', ',', '\'', '’', ' ', '\u{a0}', '\u{202f}']).skip(1).any(is_group);
        self.numbers.push(number.ok_or_else(|| {
            Invalid(match plain {
                "" => "a cell is empty".to_owned(),
                _ if is_grouped() && !plain.contains(char::is_alphabetic) => {
                    format!(
                        "{} seems to have a thousands separator; save the file without them",
                        excerpt(cell)
                    )
                }
                _ => format!("{} is not a number", excerpt(cell)),
            })
        })?);
        self.has_decimal_point |= plain.contains('.');
        self.has_decimal_comma |= plain.contains(',');
        Ok(())
    }
}

fn is_group(digits: &str) -> bool {
    digits.len() == 3 && digits.bytes().all(|byte| byte.is_ascii_digit())
}

/// The start of a user's text, on one line and with no control characters.
pub(super) fn printable(text: &str, length: usize) -> String {
    let mut letters = text.chars().map(|c| if c.is_control() { ' ' } else { c });
    let start: String = letters.by_ref().take(length).collect();
    if letters.next().is_some() { start + "…" } else { start }
}

pub(super) fn excerpt(text: &str) -> String {
    format!("“{}”", printable(text.trim(), 40))
}
