//! Lints a file: finds each violation's line, and the edit that corrects it.

use std::ops::Range;

use super::{
    Excerpt, FileReport, Finding, RuleId,
    context::Written,
    place::{Place, lookup},
    secrets::Secrets,
    violation::{Fix, Violation},
    wording::printable,
};
use crate::{
    seed::{
        Document, Value,
        markdown::{self, Edit, Form, Parsed, SyntaxError},
    },
    text::visible,
};

pub const MAX_FILE_BYTES: usize = 4 << 20;
/// How much of a long line is quoted on either side of a finding, and of the finding itself.
const EXCERPT_BYTES: usize = 200;
const BYTE_ORDER_MARK: char = '\u{feff}';

/// As [`check_source`]. A file that is too large, or no text, has one finding that says so.
pub fn check_bytes(path: &str, bytes: &[u8]) -> FileReport {
    check_update(path, bytes, &[])
}

/// As [`check_bytes`], with a warning for each of `changes`.
pub(crate) fn check_update(path: &str, bytes: &[u8], changes: &[Reauthorization]) -> FileReport {
    match decode(bytes) {
        Ok(text) => check_text(path, text, changes),
        Err(error) => {
            let readable = String::from_utf8_lossy(&bytes[..error.range.start]);
            let mut report = refuse(path, &readable, error);
            report.findings.iter_mut().for_each(|finding| finding.excerpt = None);
            report
        }
    }
}

fn decode(bytes: &[u8]) -> Result<&str, SyntaxError> {
    let refuse = |at: usize, message, help| Err(SyntaxError::new(at..at, message, help));
    if bytes.len() > MAX_FILE_BYTES {
        return refuse(0, "the file is larger than 4 MiB", "shorten the guide");
    }
    match (std::str::from_utf8(bytes), memchr::memchr(0, bytes)) {
        (Ok(text), None) => Ok(text),
        (_, Some(at)) => refuse(
            at,
            "the file holds a NUL byte, so it is binary or UTF-16",
            "save the template as plain text in UTF-8",
        ),
        (Err(error), None) => refuse(
            error.valid_up_to(),
            "the file is not UTF-8 text from here on",
            "save it with the encoding UTF-8",
        ),
    }
}

/// `path` names the file in the report, and its extension says whether the file is YAML alone.
pub fn check_source(path: &str, text: &str) -> FileReport {
    check_bytes(path, text.as_bytes())
}

/// What publishing the file would sign, if it can be read.
pub fn read_document(path: &str, bytes: &[u8]) -> Option<Document> {
    let text = &*markdown::without_lone_returns(decode(bytes).ok()?);
    markdown::parse(text, form_of(path, text)).ok().map(Parsed::into_document)
}

/// A whole file with its secrets masked, for showing back to its author.
pub fn masked_file(path: &str, text: &str) -> String {
    let document = read_document(path, text.as_bytes()).unwrap_or_default();
    Secrets::of(&document).masked_file(text, Vec::new())
}

/// A change since an earlier version that makes installers sign in again.
pub(crate) struct Reauthorization {
    pub key: &'static [&'static str],
    pub message: String,
}

impl Reauthorization {
    fn violation(&self) -> Violation<'static> {
        let help = "undo it if you can; if it is meant, pass `--allow drops-credential`";
        Violation::new(Place::value(self.key), &self.message, help)
    }

    pub(crate) fn finding(&self) -> Finding {
        Finding::new(RuleId::DropsCredential, &self.violation(), &Secrets::default())
    }
}

fn check_text(path: &str, text: &str, changes: &[Reauthorization]) -> FileReport {
    let text = &*markdown::without_lone_returns(text);
    let form = form_of(path, text);
    let parsed = match markdown::parse(text, form) {
        Ok(parsed) => parsed,
        Err(error) => return refuse(path, text, error),
    };
    let file = File { text, parsed: &parsed };
    let secrets = Secrets::of(&parsed.document);
    let written = Written { attributes: &parsed.written, misread: &parsed.map.misread, form };
    let mut lines = None;
    let mut edits = Vec::new();
    let mut locate = |violation: &Violation, finding: &mut Finding| {
        let lines = lines.get_or_insert_with(|| Lines::new(file.masked(&secrets)));
        lines.locate(file.range(&violation.place), finding);
        let edit = file.edit(violation);
        finding.fixable = edit.is_some();
        edits.extend(edit);
    };
    let mut findings = super::run(&parsed.document, written, &secrets, &mut locate).findings;
    for change in changes {
        locate(&change.violation(), findings.push_mut(change.finding()));
    }
    findings.sort_by_key(|finding| (finding.line, finding.column));
    FileReport { path: path.to_owned(), findings, edits }
}

/// Standard input and a request's body have no extension to go by.
fn form_of(path: &str, text: &str) -> Form {
    Form::of(path).unwrap_or_else(|| {
        let has_fence =
            text.lines().any(|line| line.trim_start_matches(BYTE_ORDER_MARK).trim() == "---");
        if !has_fence && has_top_level_key(text, "executor") { Form::Yaml } else { Form::Markdown }
    })
}

/// Goes by lines alone, so that it works on broken YAML.
pub(super) fn has_top_level_key(yaml: &str, key: &str) -> bool {
    yaml.lines().any(|line| {
        let name =
            line.trim_start_matches(BYTE_ORDER_MARK).split_once([':', '：']).map(|(name, _)| name);
        name.is_some_and(|name| name.trim_end().trim_matches(['"', '\'']).eq_ignore_ascii_case(key))
    })
}

fn refuse(path: &str, text: &str, error: SyntaxError) -> FileReport {
    let secrets = Secrets::default();
    let violation =
        Violation::new(Place::Body, printable(&error.message, EXCERPT_BYTES), error.help);
    let mut finding = Finding::new(RuleId::InvalidYaml, &violation, &secrets);
    Lines::new(secrets.masked_file(text, Vec::new())).locate(error.range, &mut finding);
    finding.fixable = error.fix.is_some();
    FileReport { path: path.to_owned(), findings: vec![finding], edits: Vec::from_iter(error.fix) }
}

struct File<'a> {
    text: &'a str,
    parsed: &'a Parsed,
}

impl File<'_> {
    fn masked(&self, secrets: &Secrets) -> String {
        let in_text =
            secrets.found.iter().filter(|secret| !matches!(secret.place, Place::Block(_)));
        secrets.masked_file(self.text, in_text.map(|secret| self.range(&secret.place)).collect())
    }

    fn range(&self, place: &Place) -> Range<usize> {
        let map = &self.parsed.map;
        let range = match place {
            Place::Key(path) => map.key(path),
            Place::Value(path, None) => map.value(path),
            Place::Value(path, Some(part)) => {
                map.value(path).map(|whole| self.part(path, whole, part))
            }
            Place::Text(id, part) => map.block(id, part.clone()),
            Place::Block(id) => map.block(id, None),
            Place::Body => Some(map.closing.clone()),
        };
        range.unwrap_or_default()
    }

    fn value(&self, path: &[&str]) -> Option<&str> {
        lookup(&self.parsed.written, path).and_then(Value::as_text)
    }

    /// Escapes and folded lines move a value's text, and the whole value stands in then.
    fn part(&self, path: &[&str], whole: Range<usize>, part: &Range<usize>) -> Range<usize> {
        let raw = &self.text[whole.clone()];
        let quote = usize::from(raw.starts_with(['"', '\'']));
        let wanted = self.value(path).and_then(|value| value.get(part.clone()));
        let moved = part.start + quote..part.end + quote;
        match raw.get(moved.clone()) {
            found if found.is_some() && found == wanted => {
                whole.start + moved.start..whole.start + moved.end
            }
            _ => whole,
        }
    }

    fn edit(&self, violation: &Violation) -> Option<Edit> {
        let (fix, map) = (violation.fix.as_ref()?, &self.parsed.map);
        let path = violation.place.path().filter(|path| map.has(path))?;
        let range = map.value(path)?;
        let raw = &self.text[range.clone()];
        match fix {
            Fix::Rename(key) => Some(Edit { range: map.key(path)?, text: (*key).to_owned() }),
            Fix::Edit(edit) => Some(edit.clone()),
            _ if raw.contains('\n') || raw.starts_with('*') => None,
            Fix::Quote => Some(Edit::quoting(range, raw)),
            Fix::Replace(text) if raw.starts_with('\'') => {
                Some(Edit { range, text: format!("'{}'", text.replace('\'', "''")) })
            }
            Fix::Replace(text) => {
                let parent = map.value(&path[..path.len() - 1]);
                let in_braces = parent.is_some_and(|parent| self.text[parent].starts_with('{'));
                let stays_plain = !raw.starts_with('"')
                    && text.starts_with(char::is_alphabetic)
                    && !(in_braces && text.contains(['{', ',']));
                Some(if stays_plain {
                    Edit { range, text: text.clone() }
                } else {
                    Edit::quoting(range, text)
                })
            }
        }
    }
}

/// A masked file, by line.
struct Lines {
    text: String,
    starts: Vec<usize>,
}

impl Lines {
    fn new(text: String) -> Self {
        let first = text.len() - text.trim_start_matches(BYTE_ORDER_MARK).len();
        let others = memchr::memchr_iter(b'\n', text.as_bytes()).map(|newline| newline + 1);
        Self { starts: std::iter::once(first).chain(others).collect(), text }
    }

    fn locate(&self, range: Range<usize>, finding: &mut Finding) {
        let number = self.starts.partition_point(|&start| start <= range.start).max(1);
        let line_start = self.starts[number - 1];
        let line_end = self.starts.get(number).copied().unwrap_or(self.text.len());
        let line = self.text[line_start..line_end].trim_end_matches(['\r', '\n']);
        let start = line.floor_char_boundary(range.start.saturating_sub(line_start));
        let end = line.ceil_char_boundary(range.end.saturating_sub(line_start)).max(start);

        let column = line[..start].chars().count() + 1;
        finding.block = None;
        finding.line = Some(number);
        finding.column = Some(column);
        finding.end_column = Some(column + line[start..end].chars().count());

        let from = line.floor_char_boundary(start.saturating_sub(EXCERPT_BYTES));
        let end = line.floor_char_boundary(end.min(start + EXCERPT_BYTES));
        let to = line.floor_char_boundary(end + EXCERPT_BYTES);
        let ellipsis = |is_cut| if is_cut { "…" } else { "" };
        let before = ellipsis(from > 0).to_owned() + &visible(&line[from..start]);
        let marked = visible(&line[start..end]);
        let underline = before.len()..before.len() + marked.len();
        let text = before + &marked + &visible(&line[end..to]) + ellipsis(to < line.len());
        finding.excerpt = Some(Excerpt { text, underline });
    }
}
