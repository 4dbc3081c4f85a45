//! Compiler-style text.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::Report;
use crate::{
    lint::{Finding, Severity},
    text::visible,
};

pub(super) fn render(report: &Report, colour: bool) -> String {
    let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
    let mut out = String::new();
    for (path, finding) in report.findings() {
        out += &renderer.render(&[group(path, finding)]);
        out += "\n\n";
    }
    out += &report.summary();
    let fixable = report.findings().filter(|(_, finding)| finding.fixable).count();
    if fixable > 0 {
        out += &format!("; `--fix` corrects {fixable}");
    }
    if let Some((_, finding)) = report.findings().next() {
        out += &format!(". For a rule's reasons, run `seedrack explain {}`", finding.rule);
    }
    out + ".\n"
}

fn group<'a>(path: &str, finding: &'a Finding) -> Group<'a> {
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
    };
    let mut group =
        Group::with_title(level.primary_title(&finding.message).id(finding.rule.into_str()));
    let origin = Origin::path(visible(path));
    if let (Some(line), Some(column)) = (finding.line, finding.column) {
        let snippet = finding.excerpt.as_ref().map(|excerpt| {
            let underline = AnnotationKind::Primary.span(excerpt.underline.clone());
            let snippet = Snippet::source(&excerpt.text).line_start(line).annotation(underline);
            (snippet, excerpt.text[..excerpt.underline.start].chars().count() + 1)
        });
        group = match snippet {
            Some((snippet, own_column)) if own_column == column => {
                group.element(snippet.path(visible(path)))
            }
            // A line that is cut short or spelled out would give the wrong column.
            other => group
                .element(origin.line(line).char_column(column))
                .elements(other.map(|(snippet, _)| snippet)),
        };
    } else {
        let key = finding.key.as_ref().map(|key| format!("in `{key}`"));
        let place = key.or_else(|| Some(format!("in block #{}", finding.block.as_ref()?)));
        group = group.element(origin).elements(place.map(|place| Level::NOTE.message(place)));
    }
    group.element(Level::HELP.message(&finding.help))
}
