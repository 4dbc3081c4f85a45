//! The HTML pages, and the files that go with them. Each works without JavaScript.

mod assets;
mod badge;
mod browse;
mod cache;
mod card;
mod error;
mod fields;
mod frame;
mod guide;
mod icon;
mod lint;
mod monogram;
mod page;
mod pager;
mod parts;
mod publisher;
mod rules;
mod sitemap;
mod status;
mod submit;
mod template;
pub(crate) mod text;
mod updates;
mod wording;

use axum::{Router, extract::DefaultBodyLimit, middleware, routing::get};

pub(crate) use self::cache::PageCache;
use super::{AppState, transfer::MAX_UPLOAD_BYTES};

/// Every page, and the fallback for paths that nothing else answers.
pub(super) fn router(state: &AppState) -> Router<AppState> {
    Router::new()
        .route("/", get(browse::show))
        .route("/hm/{*address}", get(template::show).post(template::set_up))
        .route(
            "/lint",
            get(lint::form).post(lint::check).layer(DefaultBodyLimit::max(MAX_UPLOAD_BYTES)),
        )
        .route("/rules", get(rules::list))
        .route("/rules/{id}", get(rules::show))
        .route("/submit", get(submit::form).post(submit::submit))
        .route("/updates", get(updates::form).post(updates::check))
        .route("/status", get(status::show))
        .route("/sitemap.xml", get(sitemap::sitemap))
        .route("/robots.txt", get(sitemap::robots))
        .route("/icon/{*address}", get(icon::show))
        .route("/badge/{*address}", get(badge::show))
        .route("/static/{name}", get(assets::serve))
        .route("/site/{name}", get(assets::of_site))
        .fallback(error::not_found)
        .layer(middleware::from_fn_with_state(state.clone(), frame::around))
}
