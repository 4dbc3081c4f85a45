//! Workflow commands, which GitHub Actions shows as annotations.

use super::Report;

pub(super) fn render(report: &Report) -> String {
    let mut out = String::new();
    for (path, finding) in report.findings() {
        out += &format!("::{} ", finding.severity);
        let mut message = format!("{}\nhelp: {}", finding.message, finding.help);
        match (finding.line, finding.column, finding.end_column) {
            (Some(line), Some(column), Some(end)) => {
                out +=
                    &format!("file={},line={line},col={column},endColumn={end},", property(path));
                // The log shows the message alone.
                message = format!("{path}:{line}:{column}: {message}");
            }
            _ => message = format!("{path}: {message}"),
        }
        out += &format!("title={}::{}\n", finding.rule, data(&message));
    }
    out + &report.summary() + ".\n"
}

/// A line break would let an author's text start a command of its own.
pub(crate) fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

pub(crate) fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
