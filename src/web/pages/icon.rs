//! `/icon/<space>/<path>`: the icon of a template's offered version, or else its monogram.

use askama::Template;
use axum::{
    extract::State,
    http::{
        Uri,
        header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE},
    },
    response::{IntoResponse, Response},
};

use super::{error::ErrorPage, monogram::Monogram};
use crate::{
    seed::DocUrl,
    web::{AppState, icons::Icon},
};

/// An SVG file that is opened by itself can then neither run a script nor load anything.
const POLICY: &str = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:";

pub(super) async fn show(State(state): State<AppState>, uri: Uri) -> Result<Response, ErrorPage> {
    let url: DocUrl =
        uri.path().replacen("/icon/", "/hm/", 1).parse().map_err(|_| ErrorPage::no_page())?;
    let view = state.view_of([&url.id]).await?;
    let entry = view.catalogue.get(&url.id).ok_or_else(ErrorPage::no_page)?;
    let (offer, template) =
        entry.offer().zip(entry.template.as_ref()).ok_or_else(ErrorPage::no_page)?;
    let (caching, Icon { media_type, bytes }) = match state.icons.of(&state.store, offer).await? {
        Some(icon) => ("max-age=3600", icon),
        None => {
            let svg = Monogram::of_template(&template.name, &entry.address()).render()?;
            let svg = svg.replacen(
                "<svg ",
                r#"<svg xmlns="http://www.w3.org/2000/svg" font-family="sans-serif" "#,
                1,
            );
            ("max-age=60", Icon { media_type: "image/svg+xml", bytes: svg.into() })
        }
    };
    let headers =
        [(CONTENT_TYPE, media_type), (CACHE_CONTROL, caching), (CONTENT_SECURITY_POLICY, POLICY)];
    Ok((headers, bytes).into_response())
}
