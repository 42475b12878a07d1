//! The `bandwidth` key.

use std::io;

use crate::analysis::bandwidth::Bandwidth;
use crate::cli::request::Request;
use crate::cli::terminal::print_table;

pub(super) fn print(bandwidth: Bandwidth, request: &Request) -> io::Result<()> {
    let rows = bandwidth.evidence().into_iter().map(|(heading, meaning)| [format!("{heading}, {meaning}")]);
    print_table([&format!("Bandwidth, channel {}", request.analysis.channel)], 1, rows)
}
