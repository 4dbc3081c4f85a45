//! How long requests take, by the part of the site that answers them.

use std::time::Duration;

use axum::http::StatusCode;
use prometheus_client::{
    encoding::{EncodeLabelSet, EncodeLabelValue},
    metrics::family::Family,
    metrics::histogram::{Histogram, exponential_buckets},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EncodeLabelValue)]
pub(super) enum Area {
    Page,
    Api,
    Search,
    Updates,
    Changes,
    Registry,
    Mcp,
    Feed,
    Health,
}

impl Area {
    pub(super) fn of(path: &str) -> Self {
        match path {
            "/api/v1/templates" => Self::Search,
            "/api/v1/updates" => Self::Updates,
            "/api/v1/changes" => Self::Changes,
            "/mcp" => Self::Mcp,
            "/healthz" | "/readyz" | "/metrics" => Self::Health,
            _ if path.starts_with("/api/") => Self::Api,
            _ if path.starts_with("/v0.1/") => Self::Registry,
            _ if path.starts_with("/feeds/") => Self::Feed,
            _ => Self::Page,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, EncodeLabelSet)]
pub(super) struct Labels {
    area: Area,
    status: u16,
}

pub(crate) struct Metrics(pub(super) Family<Labels, Histogram>);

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
