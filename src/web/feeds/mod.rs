//! Atom feeds. An entry leads with what an installer most needs to know.

mod atom;
mod observed;
mod pins;
mod releases;

use axum::{Router, routing::get};

pub(super) use releases::departure;

use super::{AppState, links};

pub(super) fn router() -> Router<AppState> {
    Router::new()
        .route(links::NEW_TEMPLATES_FEED, get(releases::new_templates))
        .route("/feeds/template.atom", get(releases::of_template))
        .route("/feeds/publisher/{file}", get(releases::of_publisher))
        .route("/feeds/pins.atom", get(pins::feed))
}
