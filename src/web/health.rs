//! `/healthz`, `/readyz` and Prometheus `/metrics`.

use std::time::Duration;

use axum::{
    Router,
    extract::{RawQuery, State},
    http::{StatusCode, header},
    response::IntoResponse,
    routing::get,
};
use prometheus_client::{
    encoding::text::encode,
    metrics::{
        counter::Counter,
        family::Family,
        gauge::{ConstGauge, Gauge},
    },
    registry::Registry,
};

use super::{AppState, api::Problem};
use crate::crawl::Freshness;

const DATABASE_PATIENCE: Duration = Duration::from_secs(2);

pub(super) fn router() -> Router<AppState> {
    Router::new()
        .route("/healthz", get(async || "ok\n"))
        .route("/readyz", get(ready))
        .route("/metrics", get(metrics))
}

/// A gateway's fault is the same for every replica, so it takes none out of service unless the
/// caller asks for `?fresh`.
async fn ready(
    State(state): State<AppState>,
    RawQuery(query): RawQuery,
) -> (StatusCode, &'static str) {
    let unready = |why| (StatusCode::SERVICE_UNAVAILABLE, why);
    let database = tokio::time::timeout(DATABASE_PATIENCE, state.store.clock()).await;
    match (state.crawler.freshness().is_stale, query.as_deref()) {
        _ if state.stopping.is_cancelled() => unready("shutting down\n"),
        _ if !matches!(database, Ok(Ok(_))) => unready("the database does not answer\n"),
        _ if state.crawler.states().any(|(_, gateway)| gateway.cannot_write()) => {
            unready("the database cannot be written\n")
        }
        (true, Some("fresh")) => unready("stale\n"),
        (true, _) => (StatusCode::OK, "stale\n"),
        (false, _) => (StatusCode::OK, "ok\n"),
    }
}

type By<Metric> = Family<[(&'static str, String); 1], Metric>;

async fn metrics(State(state): State<AppState>) -> Result<impl IntoResponse, Problem> {
    let mut registry = Registry::with_prefix("seedrack");
    registry.register("http_request_duration_seconds", "Time to answer", state.metrics.0.clone());

    let (view, templates) = (state.view(), By::<Gauge>::default());
    for (status, count) in view.catalogue.status_counts() {
        let count = count.try_into().unwrap_or(i64::MAX);
        templates.get_or_create(&[("status", status.to_string())]).set(count);
    }
    registry.register("templates", "Templates in the catalogue", templates);
    registry.register(
        "log_seq",
        "The last log entry served",
        ConstGauge::new(view.catalogue.seq().0),
    );

    let revision = ConstGauge::new(view.catalogue.revision().0);
    registry.register("revision", "The store's revision that is served", revision);

    let is_whole = ConstGauge::new(i64::from(view.catalogue.is_whole()));
    registry.register(
        "catalogue_whole",
        "Whether all that is stored is read and checked",
        is_whole,
    );

    let indexed = ConstGauge::new(view.indexed.unwrap_or_default().0);
    registry.register("indexed_revision", "The store's revision that is searched", indexed);

    let [requests, blobs, refusals] = [(); 3].map(|()| By::<Counter>::default());
    let [up, swept, retrying] = [(); 3].map(|()| By::<Gauge>::default());
    for (url, counts) in state.crawler.counts() {
        let label = [("gateway", url.to_string())];
        requests.get_or_create(&label).inc_by(counts.requests);
        blobs.get_or_create(&label).inc_by(counts.blobs);
        refusals.get_or_create(&label).inc_by(counts.refusals);
    }
    for (url, gateway) in state.crawler.states() {
        let label = [("gateway", url.to_string())];
        up.get_or_create(&label).set(i64::from(gateway.is_up()));
        swept.get_or_create(&label).set(gateway.swept.unwrap_or_default().0 / 1_000);
        retrying.get_or_create(&label).set(gateway.retrying.try_into().unwrap_or(i64::MAX));
    }
    let Freshness { as_of, is_stale } = state.crawler.freshness();
    let (as_of, stale) = (as_of.unwrap_or_default().0 / 1_000, i64::from(is_stale));
    registry.register(
        "stale",
        "Whether crawling is failing or has stopped",
        ConstGauge::new(stale),
    );
    registry.register(
        "as_of_timestamp_seconds",
        "Up to when releases are known",
        ConstGauge::new(as_of),
    );
    registry.register("gateway_requests", "Requests that this process sent", requests);
    registry.register("blobs_fetched", "Blobs that this process downloaded", blobs);
    registry.register("blobs_refused", "Corrupt, invalid and unauthorised blobs", refusals);
    registry.register("gateway_up", "Whether it answers, and serves the Refs that it names", up);
    registry.register("gateway_swept_timestamp_seconds", "When the last full sweep ended", swept);
    registry.register("documents_retrying", "Documents not yet fetched whole", retrying);

    let mut text = String::new();
    encode(&mut text, &registry).map_err(|error| Problem::internal(&error))?;
    Ok((
        [(header::CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")],
        text,
    ))
}
