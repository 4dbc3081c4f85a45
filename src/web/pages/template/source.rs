//! A version as a file, with the keys that no other view shows.

use askama::Template;

use super::request::{Tab, TemplateRequest};
use crate::{
    seed::{Version, markdown},
    web::pages::{error::ErrorPage, guide::Renderer, page::Page},
};

#[derive(Template)]
#[template(path = "template/source.html")]
struct SourceTab<'a> {
    version: &'a Version,
    html: String,
}

pub(super) async fn show(request: &TemplateRequest<'_>) -> Result<Page, ErrorPage> {
    let found = request.asked("v").await?;
    let detail = request.state.store.detail(request.access(&found)?).await?;
    let html = Renderer::default().file(&markdown::render(&detail.document))?;
    let pin = found.pin(request.entry);
    let source = SourceTab { version: pin.version, html };
    request.page(Tab::Source, "Source of ", Some((&pin, &detail.template)), &source)
}
