//! `/submit`: how to publish, and a form that has one document crawled now.

use askama::Template;
use axum::{
    extract::State,
    http::StatusCode,
    response::{IntoResponse, Redirect, Response},
};

use super::{fields::Fields, frame::Page, links, problem::Problem, text::clip};
use crate::{
    seed::DocUrl,
    web::{AppState, api},
};

#[derive(Template)]
#[template(path = "submit.html")]
struct Form<'a> {
    state: &'a AppState,
    url: &'a str,
    fault: Option<String>,
}

impl Form<'_> {
    fn publish_command(&self) -> String {
        let gateway = self.state.gateways.first().map(ToString::to_string).unwrap_or_default();
        let words =
            ["seedrack", "publish", "acme.md", "--path", "/connectors/acme", "--gateway", &gateway];
        shlex::try_join(words).unwrap_or_default()
    }

    fn page(&self) -> Result<Page, Problem> {
        Ok(Page::new("Publish a connector", self)?.at("/submit"))
    }
}

pub(super) async fn form(State(state): State<AppState>) -> Result<Page, Problem> {
    Form { state: &state, url: "", fault: None }.page()
}

pub(super) async fn submit(
    State(state): State<AppState>,
    form: Fields,
) -> Result<Response, Problem> {
    let url = form.get("url").unwrap_or_default();
    let outcome = match url.parse::<DocUrl>() {
        Ok(url) => state.submit(&url).await.map_err(api::Problem::from),
        Err(error) => Err(api::Problem::new(StatusCode::BAD_REQUEST, error)),
    };
    match outcome {
        Ok(entry) => Ok(Redirect::to(&links::template(&entry.id)).into_response()),
        Err(api::Problem { code, detail, .. }) => {
            let mut page =
                Form { state: &state, url: &clip(url, 2000), fault: Some(detail) }.page()?;
            page.status = code;
            Ok(page.into_response())
        }
    }
}
