//! One Markdown table, a row at a time.

use std::{fmt::Display, time::Duration};

pub(crate) fn header() {
    println!("| Work | Seedrack | Compared with | Ratio |\n|---|---|---|---|");
}

pub(crate) fn alone(work: impl Display, ours: impl Display) {
    println!("| {work} | {ours} | | |");
}

pub(crate) fn beside(work: impl Display, ours: impl Display, other: impl Display, ratio: f64) {
    println!("| {work} | {ours} | {other} | {ratio:.2}× |");
}

pub(crate) fn lacking(work: impl Display, ours: impl Display, peer: &str) {
    println!("| {work} | {ours} | {peer} is not installed | |");
}

pub(crate) fn time(duration: Duration) -> String {
    format!("{duration:.1?}")
}

pub(crate) fn megabytes(bytes: u64) -> String {
    format!("{:.0} MB", bytes as f64 / 1e6)
}

pub(crate) fn median(mut times: Vec<Duration>) -> Duration {
    times.sort_unstable();
    times[times.len() / 2]
}
