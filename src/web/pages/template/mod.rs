//! `/hm/<space>/<path>`: a template, and the views of it that follow `/:`.

mod diff;
mod notices;
mod overview;
mod reviews;
mod setup;
mod source;
mod subject;
mod versions;

use axum::{extract::State, http::Uri};
use percent_encoding::percent_decode_str;

use self::subject::Subject;
use super::{fields::Fields, frame::Page, links, problem::Problem, publisher};
use crate::{
    seed::{DocId, DocUrl},
    web::AppState,
};

/// The document that a path names, and the view of it.
fn address(uri: &Uri) -> Result<(DocId, Option<String>), Problem> {
    let DocUrl { id, .. } = uri.path().parse().map_err(|error| {
        Problem::not_found(
            "This is no Seed address",
            format!("The link may be mistyped or cut short: {error}."),
        )
    })?;
    let path = percent_decode_str(uri.path()).decode_utf8_lossy();
    Ok((id, path.split_once("/:").map(|(_, tab)| tab.trim_end_matches('/').to_owned())))
}

pub(super) async fn show(State(state): State<AppState>, uri: Uri) -> Result<Page, Problem> {
    let ((id, tab), fields, view) = (address(&uri)?, Fields::of(&uri), state.view());
    if id.path.is_home()
        && fields.get("v").is_none()
        && matches!(tab.as_deref(), None | Some("profile"))
    {
        return publisher::show(&view, id.space, &fields);
    }
    let subject = Subject::find(&state, &view, &id, &fields)?;
    let page = match tab.as_deref() {
        None | Some("overview") => overview::show(&subject).await,
        Some("versions" | "activity") => versions::show(&subject),
        Some("diff") => diff::show(&subject).await,
        Some("reviews" | "comments") => reviews::show(&subject).await,
        Some("source" | "attributes") => source::show(&subject).await,
        Some("setup") => setup::show(&subject, None).await,
        Some(_) => Err(Problem::no_page().linking(links::template(&id), "Open the connector")),
    };
    Ok(page?.with_feed(links::template_feed(&id)).cacheable())
}

/// Params are posted, so that they stay out of logs and the browser's history.
pub(super) async fn set_up(
    State(state): State<AppState>,
    uri: Uri,
    form: Fields,
) -> Result<Page, Problem> {
    let ((id, _), fields, view) = (address(&uri)?, Fields::of(&uri), state.view());
    setup::show(&Subject::find(&state, &view, &id, &fields)?, Some(&form)).await
}
