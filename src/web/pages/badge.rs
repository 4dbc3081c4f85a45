//! `/badge/<space>/<path>.svg[?show=version|lint]`, for a README. It holds no text of the author's.

use askama::Template;
use axum::{
    extract::{Path, State},
    http::{
        StatusCode, Uri,
        header::{CACHE_CONTROL, CONTENT_TYPE},
    },
    response::IntoResponse,
};

use super::{error::ErrorPage, fields::Fields};
use crate::{
    catalogue::{Entry, Status},
    seed::DocId,
    web::AppState,
};

const GOOD: &str = "#1f7a4d";
const DOUBTFUL: &str = "#946200";
const BAD: &str = "#b3342a";

#[derive(Template)]
#[template(path = "parts/badge.svg")]
struct Badge {
    label: &'static str,
    message: String,
    colour: &'static str,
}

impl Badge {
    fn new(label: &'static str, message: impl Into<String>, colour: &'static str) -> Self {
        Self { label, message: message.into(), colour }
    }

    fn of(entry: &Entry, show: Option<&str>) -> Self {
        let is_here = matches!(entry.state.status, Status::Listed | Status::Invalid);
        let newest = entry.newest_visible().map(|newest| newest.pin());
        match (show, newest.filter(|_| is_here), entry.offered()) {
            (Some("lint"), Some(newest), _) if newest.verdict.errors.is_empty() => {
                Self::new("lint", "passing", GOOD)
            }
            (Some("lint"), Some(_), _) => Self::new("lint", "failing", BAD),
            (.., None) => Self::new("seedrack", <&str>::from(entry.state.status), BAD),
            (Some("version"), _, Some(offered)) => {
                Self::new("seedrack", offered.version.short(), GOOD)
            }
            (.., Some(offered)) if offered.verdict.digests.deprecated().is_some() => {
                Self::new("seedrack", "deprecated", DOUBTFUL)
            }
            _ => Self::new("seedrack", "listed", GOOD),
        }
    }

    /// In pixels, with padding. The text is stretched to fit, so an estimate will do.
    fn width(text: &str) -> usize {
        14 + text.chars().map(|c| if "fijlrt .".contains(c) { 4 } else { 7 }).sum::<usize>()
    }
}

pub(super) async fn show(
    State(state): State<AppState>,
    Path(address): Path<String>,
    uri: Uri,
) -> Result<impl IntoResponse, ErrorPage> {
    let address = address.strip_suffix(".svg").ok_or_else(ErrorPage::no_page)?;
    let id = format!("hm://{address}").parse::<DocId>().ok();
    let view = state.view_of(&id).await?;
    let (status, badge) = match id.and_then(|id| view.catalogue.get(&id).cloned()) {
        Some(entry) => (StatusCode::OK, Badge::of(&entry, Fields::of(&uri).get("show"))),
        None => (StatusCode::NOT_FOUND, Badge::new("seedrack", "not found", DOUBTFUL)),
    };
    Ok((status, [(CONTENT_TYPE, "image/svg+xml"), (CACHE_CONTROL, "no-cache")], badge.render()?))
}
