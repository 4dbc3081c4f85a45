//! `/submit`: how to publish, and a form that has one document crawled now.

use askama::Template;
use axum::{
    extract::State,
    http::StatusCode,
    response::{IntoResponse, Redirect, Response},
};

use super::{error::ErrorPage, fields::Fields, page::Page, text::clip};
use crate::{
    seed::DocUrl,
    web::{AppState, api, links},
};

#[derive(Template)]
#[template(path = "submit.html")]
struct SubmitPage<'a> {
    state: &'a AppState,
    url: &'a str,
    fault: Option<String>,
}

impl SubmitPage<'_> {
    fn publish_command(&self) -> String {
        let gateway = self.state.gateways.first().map(ToString::to_string).unwrap_or_default();
        let words =
            ["seedrack", "publish", "acme.md", "--path", "/connectors/acme", "--gateway", &gateway];
        shlex::try_join(words).unwrap_or_default()
    }

    fn page(&self) -> Result<Page, ErrorPage> {
        Ok(Page::new("Publish a connector", self)?.at("/submit"))
    }
}

pub(super) async fn form(State(state): State<AppState>) -> Result<Page, ErrorPage> {
    SubmitPage { state: &state, url: "", fault: None }.page()
}

pub(super) async fn submit(
    State(state): State<AppState>,
    form: Fields,
) -> Result<Response, ErrorPage> {
    let url = form.get("url").unwrap_or_default();
    let outcome = match url.parse::<DocUrl>() {
        Ok(url) => state.submit(&url).await.map_err(api::Problem::from),
        Err(error) => Err(api::Problem::new(StatusCode::BAD_REQUEST, error)),
    };
    match outcome {
        Ok(entry) => Ok(Redirect::to(&links::template(&entry.id)).into_response()),
        Err(api::Problem { code, detail, .. }) => {
            let mut page =
                SubmitPage { state: &state, url: &clip(url, 2000), fault: Some(detail) }.page()?;
            page.status = code;
            Ok(page.into_response())
        }
    }
}
