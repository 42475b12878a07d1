//! Reads tables as Raven, BirdNET, Audacity, Hertzfall and spreadsheets save them.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::invalid::Invalid;
use crate::measure::events::EventKind;
use crate::settings::parse_seconds;
use crate::table::as_spreadsheet_text;
use crate::units::Hz;
use crate::workspace::Annotation;
const MOST_BYTES: u64 = 256 << 20;

/// The lines among which the header is looked for.
const MOST_TITLES: usize = 100;

const SEPARATORS: [u8; 4] = [b'\t', b';', b',', b'|'];

/// A row, with times in seconds.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct TableRow {
    pub(crate) file: Option<String>,
    pub(super) start: f64,
    pub(super) end: f64,
    /// Its start within its file, where that has a column of its own.
    pub(super) offset: Option<f64>,
    /// Whether its times may run along several files, though it names its own.
    pub(super) may_be_along: bool,
    pub(super) band: Option<[Hz; 2]>,
    /// From 1.
    pub(super) channel: Option<usize>,
    pub(super) label: String,
    pub(super) note: String,
    pub(super) kind: EventKind,
    pub(super) score: Option<f32>,
}

#[derive(Clone, Copy)]
enum Field {
    Start,
    End,
    Length,
    Low,
    High,
    File,
    Offset,
    Channel,
    Label,
    Note,
    Kind,
    Score,
    Selection,
}

/// The headings that each field may have, the most likely first, with only their letters.
const HEADINGS: [&[&str]; 13] = [
    &[
        "begintimes",
        "starts",
        "begins",
        "starttimes",
        "onsets",
        "begintime",
        "starttime",
        "start",
        "begin",
        "onset",
    ],
    &["endtimes", "ends", "offsets", "endtime", "end", "stop", "offset"],
    &["deltatimes", "durations", "duration", "lengths", "length"],
    &["lowfreqhz", "lowhz", "lowfrequencyhz", "lowfreq", "low"],
    &["highfreqhz", "highhz", "highfrequencyhz", "highfreq", "high"],
    &["beginpath", "beginfile", "file", "filepath", "filename", "path"],
    &["fileoffsets"],
    &["channel"],
    &["annotation", "label", "species", "commonname", "scientificname", "speciescode", "class", "name"],
    &["note", "notes", "comment", "comments"],
    &["kind"],
    &["score", "confidence"],
    &["selection"],
];

/// A line's number, and its cells.
type Line = (u64, Vec<String>);

pub(crate) fn read_table(path: &Path) -> Result<Vec<TableRow>, Invalid> {
    let failure = |reason: &dyn std::fmt::Display| Invalid(format!("{}: {reason}", path.display()));
    let too_large = || failure(&"it is larger than a table's limit of 256 MiB");
    let (file, mut bytes) = (File::open(path).map_err(|error| failure(&error))?, Vec::new());
    if file.metadata().is_ok_and(|file| file.len() > MOST_BYTES) {
        return Err(too_large());
    }
    file.take(MOST_BYTES + 1).read_to_end(&mut bytes).map_err(|error| failure(&error))?;
    if bytes.len() as u64 > MOST_BYTES {
        return Err(too_large());
    }
    parse(&bytes).map_err(|reason| failure(&reason))
}

pub(super) fn parse(bytes: &[u8]) -> Result<Vec<TableRow>, Invalid> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    if let Some(index) =
        text.lines().position(|line| is_malformed && line.contains(char::REPLACEMENT_CHARACTER))
    {
        return Err(bad(index as u64 + 1, "it isn't UTF-8; save the table as that"));
    }
    let top = |separator| lines(&text, separator).take(MOST_TITLES);
    let is_label =
        |(_, cells): &Line| cells.len() >= 2 && cells[..2].iter().all(|cell| number(cell).is_some());
    // A label's text may look like a header.
    let header = SEPARATORS
        .into_iter()
        .filter(|_| !top(b'\t').next().is_some_and(|line| is_label(&line)))
        .find_map(|separator| {
            Some((separator, top(separator).find_map(|(line, cells)| Some((line, Columns::of(&cells)?)))?))
        });
    if let Some((separator, (header, columns))) = header {
        let is_cut = |(_, cells): &Line| cells.iter().any(|cell| cell.contains('\n'));
        if text.matches('"').count() % 2 == 1
            && let Some((line, _)) = lines(&text, separator).filter(is_cut).last()
        {
            return Err(bad(line, "a quotation mark isn't closed"));
        }
        let cells_of_header =
            top(separator).find(|line| line.0 == header).map(|line| line.1).unwrap_or_default();
        if let Some(cell) = cells_of_header
            .iter()
            .find(|cell| !columns.has(Field::Low) && cell.to_lowercase().contains("khz"))
        {
            return Err(bad(header, format!("{cell:?} must be in Hz")));
        }
        return columns.rows(
            lines(&text, separator).filter(|(line, cells)| *line > header && *cells != cells_of_header),
            cells_of_header.len(),
        );
    }
    // Numbers under a header that isn't understood may be anything.
    let is_header = |(_, cells): &Line| cells.iter().take(2).filter(|cell| !cell.is_empty()).count() == 2;
    let first_label =
        |separator| top(separator).find(is_header).filter(is_label).map(|line| (separator, line.0));
    match SEPARATORS.into_iter().find_map(first_label) {
  Some((separator, first)) => labels(lines(&text, separator).filter(|line| line.0 >= first || number(&line.1[0]).is_some())),
  None if text.trim().is_empty() => Ok(Vec::new()),
  None => Err(Invalid("it has no columns for a start and an end in seconds, such as Begin Time (s) and End Time (s), and no labels".to_owned())),
 }
}

/// Those with any text. Between tabs, a quotation mark that isn't closed ends with its line.
fn lines(text: &str, separator: u8) -> impl Iterator<Item = Line> {
    let unquoted = move |cell: &str| match cell
        .strip_prefix('"')
        .and_then(|cell| cell.strip_suffix('"'))
        .filter(|_| separator == b'\t')
    {
        Some(inner) => inner.replace("\"\"", "\""),
        None => cell.to_owned(),
    };
    let reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(separator)
        .quoting(separator != b'\t')
        .trim(csv::Trim::All)
        .from_reader(text.as_bytes());
    let line = move |record: csv::StringRecord| {
        // A record's position is before the empty lines that lead up to it.
        let skipped = |at: &csv::Position| {
            text.as_bytes()[at.byte() as usize..].iter().take_while(|&&byte| byte == b'\n').count() as u64
        };
        (
            record.position().map_or(0, |at| at.line() + skipped(at)),
            record.iter().map(unquoted).collect::<Vec<_>>(),
        )
    };
    reader
        .into_records()
        .map_while(Result::ok)
        .map(line)
        .filter(|(_, cells)| cells.iter().any(|cell| !cell.is_empty()))
}

/// Reads `1234.5`, `1234,5`, `1,234.5` or `1.234,5`.
fn number(cell: &str) -> Option<f64> {
    let mut text = cell.replace([' ', '\u{a0}', '\u{202f}', '\''], "").replace('−', "-");
    if let (Some(point), Some(comma)) = (text.rfind('.'), text.rfind(',')) {
        text = text.replace(if point < comma { '.' } else { ',' }, "");
    }
    text.replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite())
}

fn seconds(cell: &str) -> Option<f64> {
    number(cell)
        .or_else(|| parse_seconds(&cell.replace(',', ".")).ok())
        .filter(|seconds| (0.0..1e9).contains(seconds))
}

fn bad(line: u64, reason: impl std::fmt::Display) -> Invalid {
    Invalid(format!("line {line}: {reason}"))
}

fn checked(row: TableRow, line: u64, count: usize) -> Result<TableRow, Invalid> {
    match row.band {
        _ if count >= Annotation::MAX_COUNT => {
            Err(Invalid("it has more rows than the limit of 1,000,000".to_owned()))
        }
        _ if [&row.label, &row.note]
            .iter()
            .any(|text| text.chars().nth(Annotation::LONGEST_NOTE).is_some()) =>
        {
            Err(bad(line, "a text is longer than the limit of 10,000 characters"))
        }
        _ if row.end < row.start => Err(bad(line, "it ends before it starts")),
        Some([low, high]) if high < low => Err(bad(line, "its high frequency is below its low one")),
        _ => Ok(row),
    }
}

/// Audacity's lines: a start, an end and a text, each perhaps followed by a backslash and two frequencies.
fn labels(lines: impl Iterator<Item = Line>) -> Result<Vec<TableRow>, Invalid> {
    let mut rows: Vec<TableRow> = Vec::new();
    for (line, cells) in lines {
        let cell = |index: usize| cells.get(index).map_or("", String::as_str);
        let row = if cell(0) == "\\"
            && let Some(row) = rows.pop()
        {
            let [low, high] = [1, 2].map(|index| {
                number(cell(index)).ok_or_else(|| bad(line, format!("{:?} is no frequency", cell(index))))
            });
            // An edge that isn't set is −1.
            let band = Some([low?, high?]).filter(|band| band.iter().any(|&hz| hz >= 0.0));
            TableRow {
                band: band
                    .map(|[low, high]| [Hz(low.max(0.0)), Hz(if high < 0.0 { f64::MAX } else { high })]),
                ..row
            }
        } else {
            let [start, end] = [0, 1].map(|index| {
                seconds(cell(index))
                    .ok_or_else(|| bad(line, format!("{:?} is no time in seconds", cell(index))))
            });
            TableRow { start: start?, end: end?, label: cell(2).to_owned(), ..TableRow::default() }
        };
        rows.push(checked(row, line, rows.len())?);
    }
    Ok(rows)
}

/// The columns that each field has, the most likely first.
struct Columns([Vec<usize>; HEADINGS.len()]);

impl Columns {
    fn of(cells: &[String]) -> Option<Self> {
        let names: Vec<String> = cells
            .iter()
            .map(|cell| cell.to_lowercase().replace(|letter: char| !letter.is_alphabetic(), ""))
            .collect();
        let columns = Self(HEADINGS.map(|headings| {
            headings.iter().filter_map(|heading| names.iter().position(|name| name == heading)).collect()
        }));
        (columns.has(Field::Start) && (columns.has(Field::End) || columns.has(Field::Length)))
            .then_some(columns)
    }

    fn has(&self, field: Field) -> bool {
        !self.0[field as usize].is_empty()
    }

    /// The header has `width` cells.
    fn rows(&self, lines: impl Iterator<Item = Line>, width: usize) -> Result<Vec<TableRow>, Invalid> {
        let (mut rows, mut last_selection, mut has_points) = (Vec::<TableRow>::new(), None, false);
        for (line, cells) in lines {
            if cells.iter().skip(width).any(|cell| !cell.is_empty()) {
                return Err(bad(line, "it has more cells than the header"));
            }
            let cell = |field: Field| {
                self.0[field as usize]
                    .iter()
                    .filter_map(|&index| cells.get(index))
                    .find(|cell| !cell.is_empty())
            };
            let numbers = [Field::Start, Field::End, Field::Low, Field::High].map(cell);
            has_points |= numbers.iter().flatten().any(|cell| cell.rfind('.') > cell.rfind(','));
            if let Some(cell) =
                numbers.iter().flatten().find(|cell| has_points && cell.contains(',') && !cell.contains('.'))
            {
                return Err(bad(
                    line,
                    format!("the comma in {cell:?} is ambiguous, since other numbers have decimal points"),
                ));
            }
            let read = |field: Field, what: &str, read: fn(&str) -> Option<f64>| {
                cell(field)
                    .map(|cell| read(cell).ok_or_else(|| bad(line, format!("{cell:?} is no {what}"))))
                    .transpose()
            };
            let time = |field| read(field, "time in seconds", seconds);
            let hz = |field| {
                read(field, "frequency", |cell| number(cell).filter(|&hz| hz >= 0.0)).map(|hz| hz.map(Hz))
            };
            let text = |field| cell(field).map(|cell| without_guard(cell).to_owned());
            let start = time(Field::Start)?.ok_or_else(|| bad(line, "it has no start"))?;
            let row = TableRow {
                file: text(Field::File),
                start,
                end: time(Field::End)?
                    .or(time(Field::Length)?.map(|length| start + length))
                    .ok_or_else(|| bad(line, "it has no end"))?,
                offset: time(Field::Offset)?,
                may_be_along: self.has(Field::Selection),
                band: hz(Field::Low)?.zip(hz(Field::High)?).map(Into::into),
                channel: cell(Field::Channel)
                    .and_then(|cell| number(cell))
                    .map(|number| number as usize)
                    .filter(|&number| number > 0),
                label: text(Field::Label).unwrap_or_default(),
                note: text(Field::Note).unwrap_or_default(),
                kind: cell(Field::Kind).and_then(|cell| cell.parse().ok()).unwrap_or_default(),
                score: cell(Field::Score).and_then(|cell| number(cell)).map(|score| score as f32),
            };
            let row = checked(row, line, rows.len())?;
            // Raven has a row for each view of a selection.
            let selection = cell(Field::Selection).cloned();
            let is_again =
                std::mem::replace(&mut last_selection, selection.clone()) == selection && selection.is_some();
            match rows
                .last_mut()
                .filter(|last| is_again && (last.start, &last.file) == (row.start, &row.file))
            {
                Some(last) => {
                    *last = TableRow {
                        band: row.band.or(last.band),
                        label: row.label.clone().max(last.label.clone()),
                        ..row
                    }
                }
                None => rows.push(row),
            }
        }
        Ok(rows)
    }
}

/// A cell without the apostrophe that kept a spreadsheet from running it.
fn without_guard(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| as_spreadsheet_text(text) == cell).unwrap_or(cell)
}
