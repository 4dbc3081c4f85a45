//! `/lint`: paste a template, and see its findings on their lines.

use askama::{
    Template,
    filters::{Html, escape},
};
use axum::http::Uri;

use super::{fields::Fields, frame::Page, parts::FindingNote, problem::Problem, wording::counted};
use crate::{
    lint::{Excerpt, Finding, MAX_FILE_BYTES, RuleId, Severity, check_bytes, masked_file},
    template::starters,
};

/// A form spends up to three bytes on each of the file's.
pub(super) const MAX_FORM_BYTES: usize = 3 * MAX_FILE_BYTES;

#[derive(Template)]
#[template(path = "lint.html")]
struct Linter<'a> {
    /// HTML. Invisible characters stay as they are, so that linting again finds them again.
    editable: String,
    report: Option<Report<'a>>,
}

struct Report<'a> {
    heading: String,
    lines: Vec<Line<'a>>,
}

/// Only the linter's excerpts are quoted, because it has masked their secrets.
struct Line<'a> {
    number: usize,
    follows_gap: bool,
    /// Before, in and after the first finding.
    parts: [&'a str; 3],
    findings: &'a [Finding],
}

impl Line<'_> {
    fn tone(&self) -> Severity {
        self.findings.iter().map(|finding| finding.severity).min().unwrap_or(Severity::Warning)
    }
}

impl<'a> Report<'a> {
    fn new(findings: &'a [Finding]) -> Self {
        let mut lines: Vec<Line> = Vec::new();
        for findings in findings.chunk_by(|a, b| a.line == b.line) {
            let number = findings[0].line.unwrap_or(1);
            let parts =
                findings[0].excerpt.as_ref().map_or([""; 3], |Excerpt { text, underline }| {
                    [&text[..underline.start], &text[underline.clone()], &text[underline.end..]]
                });
            let follows_gap = lines.last().is_some_and(|last| last.number + 1 < number);
            lines.push(Line { number, follows_gap, parts, findings });
        }
        let errors = findings.iter().filter(|finding| finding.severity == Severity::Error).count();
        let heading = match findings.len() {
            0 => "No findings".to_owned(),
            all => format!("{} and {}", counted(errors, "error"), counted(all - errors, "warning")),
        };
        Self { heading, lines }
    }
}

fn page(source: &str) -> Result<Page, Problem> {
    let checked = (!source.trim().is_empty()).then(|| check_bytes("template", source.as_bytes()));
    let Ok(editable) = escape(masked_file("template", source), Html);
    let report = checked.as_ref().map(|checked| Report::new(&checked.findings));
    Ok(Page::new("Lint a template", &Linter { editable: editable.to_string(), report })?
        .at("/lint"))
}

pub(super) async fn form(uri: Uri) -> Result<Page, Problem> {
    let fields = Fields::of(&uri);
    let rule = fields.get("rule").and_then(|id| id.parse::<RuleId>().ok()).map(|id| id.rule().bad);
    let starter = starters().iter().find(|starter| Some(starter.name) == fields.get("starter"));
    page(rule.or(starter.map(|starter| starter.text)).unwrap_or_default())
}

pub(super) async fn check(form: Fields) -> Result<Page, Problem> {
    tokio::task::spawn_blocking(move || page(form.get("source").unwrap_or_default())).await?
}
