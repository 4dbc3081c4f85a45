//! Finds the front matter and the body.

use std::ops::Range;

use super::{Form, SyntaxError};

pub(super) fn split(text: &str, form: Form) -> Result<(Range<usize>, Range<usize>), SyntaxError> {
    let start = text.len() - text.trim_start_matches('\u{feff}').len();
    if form == Form::Yaml {
        return Ok((start..text.len(), text.len()..text.len()));
    }
    let mut lines = text[start..].split_inclusive('\n').scan(start, |at, line| {
        let start = std::mem::replace(at, *at + line.len());
        Some((start..*at, line.trim_end()))
    });
    let (opening, first) = lines.find(|(_, line)| !line.is_empty()).unwrap_or((start..start, ""));
    let first_line = opening.start..opening.start + first.len();
    if first.trim_start() != "---" {
        let help = match first.chars().next() {
            Some('—' | '–') => "an editor turned `---` into a dash: type three hyphens",
            _ => {
                "start the file with a `---` line, the template's keys, and another `---` line; \
                  a file of keys alone is named `.yaml`"
            }
        };
        return Err(SyntaxError::new(first_line, "the file has no front matter", help));
    }
    match lines.find(|(_, line)| matches!(*line, "---" | "...")) {
        Some((closing, _)) => Ok((opening.end..closing.start, closing.end..text.len())),
        None => Err(SyntaxError::new(
            first_line,
            "the front matter is never closed",
            "put a `---` line between the keys and the guide",
        )),
    }
}
