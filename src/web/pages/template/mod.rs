//! `/hm/<space>/<path>`: a template, and the views of it that follow `/:`.

mod diff;
mod lines;
mod notices;
mod overview;
mod request;
mod reviews;
mod setup;
mod source;
mod tools;
mod versions;

use axum::{extract::State, http::Uri};
use percent_encoding::percent_decode_str;

use self::request::TemplateRequest;
use super::{error::ErrorPage, fields::Fields, page::Page, publisher};
use crate::{
    seed::{DocId, DocUrl},
    web::{AppState, links},
};

/// The document that a path names, and the view of it.
fn address(uri: &Uri) -> Result<(DocId, Option<String>), ErrorPage> {
    let DocUrl { id, .. } = uri.path().parse().map_err(|error| {
        ErrorPage::not_found(
            "This is no Seed address",
            format!("The link may be mistyped or cut short: {error}."),
        )
    })?;
    let path = percent_decode_str(uri.path()).decode_utf8_lossy();
    Ok((id, path.split_once("/:").map(|(_, tab)| tab.trim_end_matches('/').to_owned())))
}

pub(super) async fn show(State(state): State<AppState>, uri: Uri) -> Result<Page, ErrorPage> {
    let ((id, tab), fields) = (address(&uri)?, Fields::of(&uri));
    if id.path.is_home()
        && fields.get("v").is_none()
        && matches!(tab.as_deref(), None | Some("profile"))
    {
        return publisher::show(&*state.whole_view()?, id.space, &fields);
    }
    let view = state.view_of([&id]).await?;
    let request = TemplateRequest::find(&state, &view, &id, &fields)?;
    let page = match tab.as_deref() {
        None | Some("overview") => overview::show(&request).await,
        Some("versions" | "activity") => versions::show(&request),
        Some("tools") => tools::show(&request).await,
        Some("diff") => diff::show(&request).await,
        Some("reviews" | "comments") => reviews::show(&request).await,
        Some("source" | "attributes") => source::show(&request).await,
        Some("setup") => setup::show(&request, None).await,
        Some(_) => Err(ErrorPage::no_page().linking(links::template(&id), "Open the connector")),
    };
    Ok(page?.with_feed(links::template_feed(&id)).cacheable(request.topics.into_inner()))
}

/// Params are posted, so that they stay out of logs and the browser's history.
pub(super) async fn set_up(
    State(state): State<AppState>,
    uri: Uri,
    form: Fields,
) -> Result<Page, ErrorPage> {
    let ((id, _), fields) = (address(&uri)?, Fields::of(&uri));
    let view = state.view_of([&id]).await?;
    setup::show(&TemplateRequest::find(&state, &view, &id, &fields)?, Some(&form)).await
}
