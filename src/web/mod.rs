//! The site: pages, the JSON API and feeds, all answered from the latest view of the catalogue.

mod api;
mod etag;
mod feeds;
mod health;
mod middleware;
pub(crate) mod pages;
mod public_url;
mod rate_limit;
mod server;
mod state;
mod updates;

use axum::Router;
use tower_http::{
    catch_panic::CatchPanicLayer,
    cors::{Any, CorsLayer},
};

pub use public_url::PublicUrl;
pub use server::{Config, Server, ServerError};
use state::AppState;

fn router(state: AppState) -> Router {
    // Nothing here depends on who asks, so any site may read it.
    let cors = CorsLayer::new()
        .allow_origin(Any)
        .allow_methods(Any)
        .allow_headers(Any)
        .expose_headers(Any);
    Router::new()
        .merge(api::router().merge(feeds::router()).layer(cors))
        .merge(health::router())
        .merge(pages::router(&state))
        .layer(axum::middleware::from_fn_with_state(state.clone(), middleware::around))
        .layer(CatchPanicLayer::new())
        .with_state(state)
}
