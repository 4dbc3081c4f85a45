//! A version as a file, with the keys that no other view shows.

use askama::Template;

use super::subject::{Subject, Tab};
use crate::{
    seed::{Version, markdown},
    web::pages::{frame::Page, guide::Renderer, problem::Problem},
};

#[derive(Template)]
#[template(path = "template/source.html")]
struct Source<'a> {
    version: &'a Version,
    html: String,
}

pub(super) async fn show(subject: &Subject<'_>) -> Result<Page, Problem> {
    let found = subject.asked("v").await?;
    let detail = subject.detail(&found).await?;
    let template = detail.template.clone();
    let html = tokio::task::spawn_blocking(move || {
        Renderer::default().file(&markdown::render(&detail.document))
    })
    .await??;
    let pin = found.pin(subject.entry);
    let source = Source { version: pin.version, html };
    subject.page(Tab::Source, "Source of ", Some((&pin, &template)), &source)
}
