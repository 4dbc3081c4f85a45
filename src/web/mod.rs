//! The site: pages, the JSON API and feeds, all answered from the latest view of the catalogue.

mod accent;
mod api;
mod client;
mod connections;
mod etag;
mod feeds;
mod front;
mod gzip;
mod health;
mod icons;
pub(crate) mod links;
mod metrics;
pub(crate) mod pages;
mod public_url;
mod rate_limit;
mod search;
mod site;
mod state;
mod tools;
mod transfer;
mod updates;
mod work;

use axum::Router;
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tower_http::{
    catch_panic::CatchPanicLayer,
    cors::{Any, CorsLayer},
};

use front::Front;
pub(crate) use icons::Icons;
pub use public_url::PublicUrl;
pub(crate) use rate_limit::RateLimit;
pub use site::{Site, SiteError};
pub use state::Reach;
pub(crate) use state::{AppState, Services};

/// Answers requests until `state.stopping` is cancelled and the open ones have finished.
pub(crate) async fn serve(listener: TcpListener, state: AppState) {
    let (is_behind_proxy, stopping) = (state.client_ip_header.is_some(), state.stopping.clone());
    let front = Front { router: TowerToHyperService::new(router(state.clone())), state };
    connections::serve(listener, front.into(), is_behind_proxy, stopping).await;
}

fn router(state: AppState) -> Router {
    // Nothing here depends on who asks, so any site may read it.
    let cors = CorsLayer::new()
        .allow_origin(Any)
        .allow_methods(Any)
        .allow_headers(Any)
        .expose_headers(Any);
    Router::new()
        .merge(api::router(&state).merge(feeds::router()).layer(cors))
        .merge(health::router())
        .merge(pages::router(&state))
        .layer(CatchPanicLayer::new())
        .with_state(state)
}
