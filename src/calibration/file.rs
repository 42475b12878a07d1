//! Reads a response file as vendors ship it, or as a spreadsheet has saved it again.

use std::cmp::Ordering;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::ResponseCurve;
use super::response::{self, Curve, Point};
use super::row::{self, Kind, Row, excerpt, is_filler, printable};
use crate::invalid::Invalid;

const MAX_MIB: usize = 2;
const MAX_ROWS: usize = 40_000;
/// A file that ends below this is taken to be in the wrong unit.
const LEAST_TOP_HZ: f64 = 100.0;
/// A file that goes above this is in hertz, whatever its title says of kilohertz.
const MOST_KHZ: f64 = 200.0;
/// How far apart the levels of two rows may be whose frequencies were rounded to the same value.
const REPEAT_DB: f64 = 0.1;
/// How near the first row's level a title's number must lie, for the title to count as a damaged row.
const ALIKE_DB: f64 = 10.0;

const TITLE_HINT: &str = "; if this is a title, start it with *";

/// A row of numbers, and where it stands.
struct Line<'a> {
    number: usize,
    text: &'a str,
    row: Row,
}

impl Line<'_> {
    fn fault(&self, cause: &str) -> Invalid {
        fault(self.number, self.text, cause)
    }

    /// Whether `title` would be a row like this one, if its first cell were a number.
    fn resembles(&self, title: &str) -> bool {
        let style = |row: &Row| (row.numbers.len(), row.has_decimal_point || row.has_decimal_comma);
        let is_alike = |row: Row| {
            let levels = row.numbers.get(1).zip(self.row.numbers.get(1));
            style(&row) == style(&self.row) && levels.is_some_and(|(a, b)| (a - b).abs() <= ALIKE_DB)
        };
        let separator = ['\t', ';', ',', ' '].into_iter().find(|&mark| self.text.trim().contains(mark));
        let rest = separator.and_then(|mark| title.find(mark)).map(|at| &title[at..]);
        rest.is_some_and(|rest| Row::read(&format!("0{rest}")).is_ok_and(is_alike))
    }
}

fn fault(number: usize, text: &str, cause: &str) -> Invalid {
    Invalid(format!("line {number}, {}: {cause}", excerpt(text)))
}

impl ResponseCurve {
    /// Reads the file at `path`. The error starts with that path.
    pub(crate) fn read(path: &Path) -> Result<Self, Invalid> {
        let mut bytes = Vec::new();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        File::open(path)
            .and_then(|file| file.take((MAX_MIB << 20) as u64 + 1).read_to_end(&mut bytes))
            .map_err(|error| Invalid(error.to_string()))
            .and_then(|_| Self::parse(&name, &bytes))
            .map_err(|error| Invalid(format!("{}: {error}", path.display())))
    }

    pub(crate) fn parse(name: &str, bytes: &[u8]) -> Result<Self, Invalid> {
        if bytes.len() > MAX_MIB << 20 {
            return Err(Invalid(format!("the file is above the limit of {MAX_MIB} MiB for a response")));
        }
        // This follows a byte order mark. Other encodings differ from UTF-8 only in titles.
        let text = encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n");
        let table = Table::read(&text)?;
        table.check_heading()?;
        table.check_spelling()?;
        let (name, sensitivity) = (printable(name, 255), table.sensitivity.map(|line| printable(line, 100)));
        Curve { name, sensitivity, points: table.points()? }.try_into()
    }
}

#[derive(Default)]
struct Table<'a> {
    /// The last text above the rows, in lower case.
    header: String,
    /// The last line above the rows that isn't marked as text, and its number.
    title: Option<(usize, &'a str)>,
    sensitivity: Option<&'a str>,
    lines: Vec<Line<'a>>,
}

impl<'a> Table<'a> {
    fn read(text: &'a str) -> Result<Self, Invalid> {
        let (mut table, lines) = (Self::default(), text.split(['\n', '\r']));
        let has_semicolons = lines
            .clone()
            .any(|line| line.trim_matches(is_filler).contains(';') && row::kind(line, true) == Kind::Row);
        for (number, text) in (1..).zip(lines) {
            match (row::kind(text, has_semicolons), table.lines.is_empty()) {
                (Kind::Empty, _) => {}
                (Kind::Row, _) if table.lines.len() == MAX_ROWS => {
                    return Err(Invalid(format!("the file is above the limit of {MAX_ROWS} rows")));
                }
                (Kind::Row, _) => {
                    let hint = if table.lines.is_empty() { TITLE_HINT } else { "" };
                    let row =
                        Row::read(text).map_err(|Invalid(cause)| fault(number, text, &(cause + hint)))?;
                    table.lines.push(Line { number, text, row });
                }
                (Kind::Title, false) => {
                    return Err(fault(number, text, "this is not a row of numbers; a comment starts with *"));
                }
                (kind, is_above) => {
                    if !table.note(text, is_above) && kind == Kind::Title {
                        table.title = Some((number, text.trim()));
                    }
                }
            }
        }
        Ok(table)
    }

    /// Takes in a line of text. Returns whether it gives a sensitivity.
    fn note(&mut self, text: &'a str, is_above: bool) -> bool {
        let text = text.trim_matches(|c| is_filler(c) || "*#".contains(c));
        let lower = text.to_lowercase();
        // Dayton's line is `*1000Hz -38.5`.
        let is_sensitivity = ["sens", "v/pa"].iter().any(|word| lower.contains(word))
            || lower.starts_with("1000hz")
            || lower.starts_with("1000 hz");
        let is_sensitivity = is_sensitivity && lower.contains(|c: char| c.is_ascii_digit());
        if is_sensitivity {
            self.sensitivity.get_or_insert(text);
        } else if is_above {
            self.header = lower;
        }
        is_sensitivity
    }

    /// Refuses a damaged first row that would pass for a title, and columns in another order.
    fn check_heading(&self) -> Result<(), Invalid> {
        let place = |words: &[&str]| words.iter().filter_map(|word| self.header.find(word)).min();
        let places = [place(&["freq", "hz"]), place(&["level", "db", "mag", "spl"]), place(&["phase"])];
        let is_first_row = |&(_, title): &(usize, &str)| {
            places[0].is_none() && self.lines.first().is_some_and(|first| first.resembles(title))
        };
        if let Some((number, title)) = self.title.filter(is_first_row) {
            return Err(fault(number, title, &format!("the frequency is not a number{TITLE_HINT}")));
        }
        let has_phase = self.lines.first().is_some_and(|line| line.row.numbers.len() > 2);
        match places {
            [Some(hz), Some(level), Some(phase)] if hz < phase && phase < level && has_phase => Err(Invalid(
                "the header has the phase before the level; order the columns frequency, level, phase"
                    .to_owned(),
            )),
            _ => Ok(()),
        }
    }

    /// Refuses rows that don't match, and rows that could be read in two ways.
    fn check_spelling(&self) -> Result<(), Invalid> {
        let Some(first) = self.lines.first() else {
            return Err(Invalid("the file is not text with rows of a frequency and a level".to_owned()));
        };
        let (count, find) = (first.row.numbers.len(), |has: &dyn Fn(&Row) -> bool| {
            self.lines.iter().find(|line| has(&line.row))
        });
        let [point, comma] = [find(&|row| row.has_decimal_point), find(&|row| row.has_decimal_comma)];
        let names_columns = self.header.contains("phase") || self.header.split(',').count() == count;
        let is_unsure = point.or(comma).is_none() && !names_columns;
        if let Some(line) = find(&|row| is_unsure && row.is_comma_separated && row.numbers.len() > 2) {
            return Err(line.fault(
                "these commas could part the columns or mark decimals; part the columns with tabs or semicolons",
            ));
        }
        if let Some(line) = find(&|row| row.numbers.len() < 2) {
            let hint = if line.number == first.number { TITLE_HINT } else { "" };
            return Err(line.fault(&format!("a row has a frequency, a level and perhaps a phase{hint}")));
        }
        if let Some(line) = find(&|row| row.numbers.len() != count) {
            return Err(line.fault(&format!(
                "this has {} numbers and line {} has {count}; look for a missing cell or a thousands separator",
                line.row.numbers.len(),
                first.number
            )));
        }
        match point.zip(comma) {
            Some((a, b)) => Err(if a.number > b.number { a } else { b }.fault(
                "the file has both points and commas in its numbers; save it without thousands separators",
            )),
            None => Ok(()),
        }
    }

    /// Whether a third column is the phase. It isn't under a header that calls it something else, nor among more.
    fn has_phase(&self) -> bool {
        let count = self.lines.first().map_or(0, |line| line.row.numbers.len());
        let separator = ['\t', ';', ','].into_iter().find(|&mark| self.header.contains(mark));
        let cells: Vec<_> =
            self.header.split(separator.unwrap_or(' ')).filter(|cell| !cell.is_empty()).collect();
        let is_phase = |text: &str| ["phas", "fase", "deg", "°"].iter().any(|word| text.contains(word));
        let names_columns = cells.len() == count && ["freq", "hz"].iter().any(|word| cells[0].contains(word));
        if names_columns && count > 2 { is_phase(cells[2]) } else { count == 3 || is_phase(&self.header) }
    }

    /// The rows in ascending frequency.
    fn points(&self) -> Result<Vec<Point>, Invalid> {
        let is_in_khz = self.header.contains("khz")
            && self
                .lines
                .iter()
                .all(|line| line.row.numbers.first().is_none_or(|&number| number <= MOST_KHZ));
        let has_phase = self.has_phase();
        let point = |line: &Line<'_>| {
            let number = |column: usize| line.row.numbers.get(column).copied().unwrap_or_default();
            let hz = number(0) * if is_in_khz { 1000.0 } else { 1.0 };
            response::check([hz, number(1), if has_phase { number(2) } else { 0.0 }])
                .map_err(|Invalid(cause)| line.fault(&cause))
        };
        let mut points = self.lines.iter().map(point).collect::<Result<Vec<_>, _>>()?;
        let steps =
            |order| points.windows(2).filter(|pair| pair[1][0].total_cmp(&pair[0][0]) == order).count();
        let descends = steps(Ordering::Less) > steps(Ordering::Greater);
        for (pair, lines) in points.windows(2).zip(self.lines.windows(2)) {
            let (rise, before) = (pair[1][0] - pair[0][0], lines[0].number);
            if rise == 0.0 && (pair[1][1] - pair[0][1]).abs() > REPEAT_DB + 1e-9 {
                return Err(lines[1].fault(&format!("line {before} has another level for this frequency")));
            }
            if rise != 0.0 && (rise < 0.0) != descends {
                return Err(lines[1].fault(&format!(
                    "the frequency is out of order after line {before}; sort the rows, and use no thousands separators"
                )));
            }
        }
        if descends {
            points.reverse();
        }
        points.dedup_by(|a, b| a[0] == b[0]);
        match points[..] {
            [_, .., [top, ..]] if top < LEAST_TOP_HZ => Err(Invalid(format!(
                "the highest frequency is {top}; write frequencies in Hz, with no thousands separators"
            ))),
            _ => Ok(points),
        }
    }
}
