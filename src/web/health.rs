//! `/healthz`, `/readyz` and Prometheus `/metrics`.

use std::time::Duration;

use axum::{
    Router,
    extract::State,
    http::{StatusCode, header},
    response::IntoResponse,
    routing::get,
};
use prometheus_client::{
    encoding::{EncodeLabelSet, EncodeLabelValue, text::encode},
    metrics::{
        counter::Counter,
        family::Family,
        gauge::{ConstGauge, Gauge},
        histogram::{Histogram, exponential_buckets},
    },
    registry::Registry,
};

use super::{AppState, api::Problem};

const DATABASE_PATIENCE: Duration = Duration::from_secs(2);

pub(super) fn router() -> Router<AppState> {
    Router::new()
        .route("/healthz", get(async || "ok\n"))
        .route("/readyz", get(ready))
        .route("/metrics", get(metrics))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EncodeLabelValue)]
pub(super) enum Area {
    Page,
    Api,
    Search,
    Updates,
    Changes,
    Registry,
    Feed,
}

impl Area {
    pub(super) fn of(path: &str) -> Self {
        match path {
            "/api/v1/templates" => Self::Search,
            "/api/v1/updates" => Self::Updates,
            "/api/v1/changes" => Self::Changes,
            _ if path.starts_with("/api/") => Self::Api,
            _ if path.starts_with("/v0.1/") => Self::Registry,
            _ if path.starts_with("/feeds/") => Self::Feed,
            _ => Self::Page,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
struct Labels {
    area: Area,
    status: u16,
}

pub(super) struct Metrics(Family<Labels, Histogram>);

impl Default for Metrics {
    fn default() -> Self {
        Self(Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.000_25, 4.0, 9))))
    }
}

impl Metrics {
    pub(super) fn record(&self, area: Area, status: StatusCode, took: Duration) {
        self.0.get_or_create(&Labels { area, status: status.as_u16() }).observe(took.as_secs_f64());
    }
}

async fn ready(State(state): State<AppState>) -> (StatusCode, &'static str) {
    match tokio::time::timeout(DATABASE_PATIENCE, state.store.clock()).await {
        _ if state.stopping.is_cancelled() => (StatusCode::SERVICE_UNAVAILABLE, "shutting down\n"),
        Ok(Ok(_)) => (StatusCode::OK, "ok\n"),
        _ => (StatusCode::SERVICE_UNAVAILABLE, "the database does not answer\n"),
    }
}

type By<Metric> = Family<[(&'static str, String); 1], Metric>;

async fn metrics(State(state): State<AppState>) -> Result<impl IntoResponse, Problem> {
    let mut registry = Registry::with_prefix("seedrack");
    registry.register("http_request_duration_seconds", "Time to answer", state.metrics.0.clone());

    let (view, templates) = (state.view(), By::<Gauge>::default());
    for (status, count) in view.catalogue.status_counts() {
        let count = count.try_into().unwrap_or(i64::MAX);
        templates.get_or_create(&[("status", status.as_str().to_owned())]).set(count);
    }
    registry.register("templates", "Templates in the catalogue", templates);
    registry.register(
        "log_seq",
        "The last log entry served",
        ConstGauge::new(view.catalogue.seq()),
    );

    let revision = ConstGauge::new(view.catalogue.revision());
    registry.register("revision", "The store's revision that is served", revision);

    let [requests, blobs, refusals] = [(); 3].map(|()| By::<Counter>::default());
    let [up, swept, retrying] = [(); 3].map(|()| By::<Gauge>::default());
    for (url, counts) in state.crawler.counts() {
        let label = [("gateway", url.to_string())];
        requests.get_or_create(&label).inc_by(counts.requests);
        blobs.get_or_create(&label).inc_by(counts.blobs);
        refusals.get_or_create(&label).inc_by(counts.refusals);
        // The other metrics are most wanted while the database is down.
        let report =
            tokio::time::timeout(DATABASE_PATIENCE, state.store.gateway_report(&label[0].1)).await;
        if let Some(gateway) = report.ok().and_then(|report| report.ok()?.state) {
            up.get_or_create(&label).set(i64::from(gateway.error.is_none()));
            swept.get_or_create(&label).set(gateway.swept.unwrap_or_default().0 / 1_000);
            retrying.get_or_create(&label).set(gateway.retrying.try_into().unwrap_or(i64::MAX));
        }
    }
    registry.register("gateway_requests", "Requests that this process sent", requests);
    registry.register("blobs_fetched", "Blobs that this process downloaded", blobs);
    registry.register("blobs_refused", "Corrupt, invalid and unauthorised blobs", refusals);
    registry.register("gateway_up", "Whether the last poll or listing was answered", up);
    registry.register("gateway_swept_timestamp_seconds", "When the last full sweep ended", swept);
    registry.register("documents_retrying", "Documents not yet fetched whole", retrying);

    let mut text = String::new();
    encode(&mut text, &registry).map_err(|error| Problem::internal(&error))?;
    Ok((
        [(header::CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")],
        text,
    ))
}
