//! `/lint`: paste a template, and see its findings on their lines.

use std::collections::HashSet;

use askama::{
    Template,
    filters::{Html, escape},
};
use axum::http::Uri;

use super::{error::ErrorPage, fields::Fields, page::Page, parts::FindingNote, wording::counted};
use crate::{
    lint::{Excerpt, Finding, RuleId, Severity, check_bytes, masked_file},
    template::starters,
};

const CONTEXT_LINES: usize = 5;
const CONTEXT_BYTES: usize = 400;

#[derive(Template)]
#[template(path = "lint.html")]
struct Linter<'a> {
    /// The author's own text as HTML, with nothing masked or marked: it is what they will publish.
    editable: String,
    was_indented: bool,
    report: Option<Report<'a>>,
}

struct Report<'a> {
    heading: String,
    has_errors: bool,
    lines: Vec<Line<'a>>,
}

struct Line<'a> {
    number: usize,
    follows_gap: bool,
    /// Before, in and after the first finding.
    parts: [&'a str; 3],
    findings: &'a [Finding],
}

impl Line<'_> {
    fn tone(&self) -> &'static str {
        self.findings.iter().map(|finding| finding.severity).min().map_or("", |it| it.into_str())
    }
}

impl<'a> Report<'a> {
    fn new(masked: &'a str, findings: &'a [Finding]) -> Self {
        let number_of = |finding: &Finding| finding.line.unwrap_or(1);
        let around = |number: usize| number.saturating_sub(CONTEXT_LINES)..=number + CONTEXT_LINES;
        let wanted: HashSet<usize> = findings.iter().map(number_of).flat_map(around).collect();
        let (mut lines, mut rest) = (Vec::<Line>::new(), findings);
        for (number, text) in
            (1..).zip(masked.split('\n')).filter(|(number, _)| wanted.contains(number))
        {
            let own;
            (own, rest) =
                rest.split_at(rest.partition_point(|finding| number_of(finding) <= number));
            let parts = match own.first().and_then(|finding| finding.excerpt.as_ref()) {
                Some(Excerpt { text, underline }) => {
                    [&text[..underline.start], &text[underline.clone()], &text[underline.end..]]
                }
                None => [&text[..text.floor_char_boundary(CONTEXT_BYTES)], "", ""],
            };
            let follows_gap = lines.last().is_some_and(|last| last.number + 1 < number);
            lines.push(Line { number, follows_gap, parts, findings: own });
        }
        let errors = findings.iter().filter(|finding| finding.severity == Severity::Error).count();
        let heading = match findings.len() {
            0 => "No findings".to_owned(),
            all => format!("{} and {}", counted(errors, "error"), counted(all - errors, "warning")),
        };
        Self { heading, has_errors: errors > 0, lines }
    }
}

/// Text that was copied from an indented block, without the indent. Its first line may have lost it already.
fn dedented(source: &str) -> Option<String> {
    let mut lines = source.lines().filter(|line| !line.trim().is_empty());
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let first = lines.next()?;
    let least = lines
        .map(indent)
        .chain((first.trim() != "---").then(|| indent(first)))
        .min()
        .filter(|least| *least > 0)?;
    Some(source.split_inclusive('\n').map(|line| &line[indent(line).min(least)..]).collect())
}

/// A paste has no name to say that it is YAML, so its first line does.
fn file_name(source: &str) -> &'static str {
    let first = source.lines().find(|line| !line.trim().is_empty() && !line.starts_with('#'));
    let key = first.and_then(|line| line.split_once(':')).map(|(key, _)| key);
    let is_key = key.is_some_and(|key| key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_'));
    if is_key && !source.contains("\n---") { "template.yaml" } else { "template" }
}

fn page(source: &str) -> Result<Page, ErrorPage> {
    // A browser posts every line end as CRLF.
    let source = source.replace("\r\n", "\n").replace('\r', "\n");
    let dedented = dedented(&source);
    let text = dedented.as_deref().unwrap_or(&source);
    let checked = (!text.trim().is_empty()).then(|| check_bytes(file_name(text), text.as_bytes()));
    let masked = masked_file(file_name(text), text);
    let Ok(editable) = escape(&source, Html);
    let report = checked.as_ref().map(|checked| Report::new(&masked, &checked.findings));
    Ok(Page::new(
        "Lint a template",
        &Linter { editable: editable.to_string(), was_indented: dedented.is_some(), report },
    )?
    .at("/lint"))
}

pub(super) async fn form(uri: Uri) -> Result<Page, ErrorPage> {
    let fields = Fields::of(&uri);
    let rule = fields.get("rule").and_then(|id| id.parse::<RuleId>().ok()).map(|id| id.rule().bad);
    let starter = starters().iter().find(|starter| Some(starter.name) == fields.get("starter"));
    page(rule.or(starter.map(|starter| starter.text)).unwrap_or_default())
}

pub(super) async fn check(form: Fields) -> Result<Page, ErrorPage> {
    page(form.get("source").unwrap_or_default())
}
