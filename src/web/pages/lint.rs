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
/// With no extension, the linter tells Markdown from YAML by the text.
const FILE_NAME: &str = "template";

#[derive(Template)]
#[template(path = "lint.html")]
struct Linter<'a> {
    /// The author's own text as HTML, with nothing masked or marked: it is what they will publish.
    editable: String,
    report: Option<Report<'a>>,
}

struct Report<'a> {
    heading: String,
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
        Self { heading, lines }
    }
}

fn page(source: &str) -> Result<Page, ErrorPage> {
    // A browser posts every line end as CRLF.
    let source = source.replace("\r\n", "\n").replace('\r', "\n");
    let checked = (!source.trim().is_empty()).then(|| check_bytes(FILE_NAME, source.as_bytes()));
    let masked = masked_file(FILE_NAME, &source);
    let Ok(editable) = escape(&source, Html);
    let report = checked.as_ref().map(|checked| Report::new(&masked, &checked.findings));
    Ok(Page::new("Lint a template", &Linter { editable: editable.to_string(), report })?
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
