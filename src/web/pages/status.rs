//! `/status`: the catalogue in figures, and how each gateway is doing.

use askama::Template;
use axum::extract::State;
use strum::EnumCount;

use super::{
    error::ErrorPage,
    page::Page,
    parts::When,
    wording::{counted, number},
};
use crate::{
    catalogue::{Catalogue, Status},
    search::{ModelState, View},
    seed::{DocId, Timestamp},
    store::{GatewayReport, GatewayState},
    web::{AppState, links},
};

#[derive(Template)]
#[template(path = "status.html")]
struct StatusPage<'a> {
    catalogue: &'a Catalogue,
    counts: [(Status, usize); Status::COUNT],
    gateways: Vec<GatewayReport>,
    staleness: Option<String>,
    search: (&'static str, String),
}

impl StatusPage<'_> {
    /// A stranger's refused Ref can name any path, which is no text to repeat.
    fn may_name(&self, id: &DocId) -> bool {
        self.catalogue.get(id).is_some_and(|entry| !entry.state.is_concealed())
    }
}

pub(super) async fn reports(state: &AppState) -> Result<Vec<GatewayReport>, ErrorPage> {
    let mut reports = Vec::new();
    // This process's own state, since a store that cannot be written holds an old one.
    for (url, own) in Vec::from_iter(state.crawler.states()) {
        let report = state.store.gateway_report(&url.name()).await?;
        let is_known = own != GatewayState::default();
        reports.push(GatewayReport { state: is_known.then_some(own), ..report });
    }
    Ok(reports)
}

pub(super) fn activity(gateway: &GatewayReport) -> String {
    match &gateway.state {
        None => "No crawler has reached it yet.".to_owned(),
        Some(state) if let Some(fault) = state.fault() => {
            format!("Crawling it is failing, and will be tried again: {fault}")
        }
        Some(GatewayState { progress: Some((done, all)), .. }) => {
            format!(
                "A sweep is under way: {} of {} read.",
                number(*done),
                counted(*all, "document")
            )
        }
        Some(GatewayState { swept: None, .. }) => "The first sweep is under way.".to_owned(),
        Some(state) if state.is_stale(Timestamp::now()) => "Nothing is crawling it now.".to_owned(),
        Some(_) => "It has been swept, and the crawler watches it for new releases.".to_owned(),
    }
}

fn tone(gateway: &GatewayReport) -> &'static str {
    match &gateway.state {
        Some(state) if state.fault().is_some() => "error",
        Some(state) if !state.is_stale(Timestamp::now()) => "good",
        Some(GatewayState { swept: Some(_), progress: None, .. }) => "error",
        _ => "info",
    }
}

/// A tone and a sentence.
fn search(state: &AppState, view: &View) -> (&'static str, String) {
    let by_words = |why| format!("Search goes by words alone: {why}.");
    match (state.meaning.state(), state.meaning.pending(view)) {
        (ModelState::Ready, 0) => {
            ("good", "Search goes by words and meaning: its model is ready.".to_owned())
        }
        (ModelState::Ready, pending) => (
            "info",
            format!(
                "The model is ready. Still to embed, and found by words until then: {}.",
                counted(pending, "template")
            ),
        ),
        (ModelState::Loading, _) => ("info", by_words("its model is loading")),
        (ModelState::Failed, _) => {
            ("warning", by_words("its model failed to load, and the server’s log says why"))
        }
        (ModelState::Off, _) => ("plain", by_words("its model is off")),
    }
}

pub(super) async fn show(State(state): State<AppState>) -> Result<Page, ErrorPage> {
    let (gateways, view) = (reports(&state).await?, state.view());
    let counts = view.catalogue.status_counts();
    let staleness = state.crawler.freshness().warning();
    Ok(Page::new(
        "Status",
        &StatusPage {
            catalogue: &view.catalogue,
            counts,
            gateways,
            staleness,
            search: search(&state, &view),
        },
    )?)
}
