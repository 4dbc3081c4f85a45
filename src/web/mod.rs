//! The site: pages, the JSON API and feeds, all answered from the latest view of the catalogue.

mod api;
mod etag;
mod feeds;
mod health;
mod links;
mod metrics;
mod middleware;
pub(crate) mod pages;
mod public_url;
mod rate_limit;
mod state;
mod updates;

use std::net::SocketAddr;

use axum::{Router, serve::ListenerExt};
use tokio::net::TcpListener;
use tower_http::{
    catch_panic::CatchPanicLayer,
    cors::{Any, CorsLayer},
};

pub use public_url::PublicUrl;
pub(crate) use rate_limit::RateLimit;
pub(crate) use state::{AppState, Services};

/// Answers requests until `state.stopping` is cancelled and the open ones have finished.
pub(crate) async fn serve(listener: TcpListener, state: AppState) {
    let listener = listener.tap_io(|socket| drop(socket.set_nodelay(true)));
    let stopping = state.stopping.clone().cancelled_owned();
    let app = router(state).into_make_service_with_connect_info::<SocketAddr>();
    let _ = axum::serve(listener, app).with_graceful_shutdown(stopping).await;
}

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
