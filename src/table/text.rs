//! Tables for people to read.

/// Aligned columns under headings.
#[derive(Debug)]
pub(crate) struct TextTable {
    pub(crate) headings: Vec<String>,
    /// The columns from this one on are aligned to the right.
    pub(crate) numbers_from: usize,
    pub(crate) rows: Vec<Vec<String>>,
}

impl TextTable {
    /// A column of names, followed by numbers.
    pub(crate) fn new<R: Into<Vec<String>>>(headings: &[&str], rows: impl IntoIterator<Item = R>) -> Self {
        Self {
            headings: headings.iter().map(|&heading| heading.to_owned()).collect(),
            numbers_from: 1,
            rows: rows.into_iter().map(Into::into).collect(),
        }
    }

    /// One sentence under a title.
    pub(crate) fn remark(title: &str, text: impl Into<String>) -> Self {
        Self::new(&[title], [[text.into()]])
    }
}

/// A user's text for a CSV cell. An apostrophe keeps a spreadsheet from running it as a formula.
pub(crate) fn as_spreadsheet_text(text: &str) -> String {
    let is_formula = text.starts_with(['\t', '\r']) || text.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula { format!("'{text}") } else { text.to_owned() }
}
