//! `/rules` and `/rules/<id>`.

use askama::Template;
use axum::extract::Path;

use super::{error::ErrorPage, guide::Renderer, page::Page, text::Prose};
use crate::lint::{RuleId, Severity};

const SECTIONS: [(Severity, &str, &str); 2] = [
    (
        Severity::Error,
        "Errors",
        "A version with an error is never offered. They cannot be switched off.",
    ),
    (
        Severity::Warning,
        "Warnings",
        "These show on a template’s page. In CI, `--allow` silences one.",
    ),
];

#[derive(Template)]
#[template(path = "rules.html")]
struct List;

#[derive(Template)]
#[template(path = "rule.html")]
struct Explanation {
    id: RuleId,
    bad: String,
    good: String,
}

pub(super) async fn list() -> Result<Page, ErrorPage> {
    Ok(Page::new("Lint rules", &List)?.at("/rules").cacheable(Vec::new()))
}

pub(super) async fn show(Path(name): Path<String>) -> Result<Page, ErrorPage> {
    let id: RuleId = name.parse().map_err(|_| {
        let problem = ErrorPage::not_found(
            "There is no such rule",
            "Rule ids are in lower case, with hyphens.",
        );
        let near = RuleId::nearest(&name).into_iter();
        near.fold(problem, |problem, id| problem.linking(format!("/rules/{id}"), id.into_str()))
            .linking("/rules", "All rules")
    })?;
    let mut renderer = Renderer::default();
    let explanation = Explanation {
        id,
        bad: renderer.file(id.rule().bad)?,
        good: renderer.file(id.rule().good)?,
    };
    Ok(Page::new(id.into_str(), &explanation)?
        .described(id.rule().title)
        .at(format!("/rules/{id}"))
        .cacheable(Vec::new()))
}
