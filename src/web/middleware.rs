//! What happens around every request. No query or body is ever logged: either can hold a space's pins.

use std::{
    sync::{Arc, atomic::Ordering::Relaxed},
    time::Instant,
};

use axum::{
    Extension,
    extract::{Request, State},
    http::{HeaderName, HeaderValue, Method, header},
    middleware::Next,
    response::{IntoResponse, Response},
};

use super::{
    AppState, api::Problem, client::Client, connections::Peer, gzip, metrics::Area, transfer, work,
};

const SECURITY_HEADERS: [(HeaderName, HeaderValue); 3] = [
    (
        header::CONTENT_SECURITY_POLICY,
        HeaderValue::from_static(
            "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
             connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
        ),
    ),
    (header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff")),
    (header::REFERRER_POLICY, HeaderValue::from_static("no-referrer")),
];

pub(super) async fn around(
    State(state): State<AppState>,
    Extension(peer): Extension<Arc<Peer>>,
    request: Request,
    next: Next,
) -> Response {
    let (started, area) = (Instant::now(), Area::of(request.uri().path()));
    let mut response = match within_limits(&state, &peer, area, request, next).await {
        Ok(response) => response,
        Err(refusal) if matches!(area, Area::Page | Area::Health) => refusal.as_text(),
        Err(refusal) => ([(header::ACCESS_CONTROL_ALLOW_ORIGIN, "*")], refusal).into_response(),
    };
    for (name, value) in SECURITY_HEADERS {
        response.headers_mut().entry(name).or_insert(value);
    }
    state.metrics.record(area, response.status(), started.elapsed());
    response
}

async fn within_limits(
    state: &AppState,
    peer: &Peer,
    area: Area,
    mut request: Request,
    next: Next,
) -> Result<Response, Problem> {
    let named = |name| Client::named_in(request.headers(), name);
    let client = state.client_ip_header.as_ref().and_then(named).unwrap_or(peer.client);
    if let Some(limit) = &state.rate_limit
        && work::is_rate_limited(state, &request)
        && let Some(wait) = limit.wait_for(client)
    {
        return Err(Problem::too_many(
            "this address has reached its limit on requests a second",
            wait,
        ));
    }
    let (is_post, quota) = (request.method() == Method::POST, &state.limits.transfers);
    if is_post {
        *request.body_mut() =
            transfer::receive(std::mem::take(request.body_mut()), quota, client).await?;
    }
    // What answers a POST is private and used once, and an update check takes less time than gzip.
    let may_compress = !is_post && gzip::is_accepted(request.headers());
    request.extensions_mut().insert(client);

    peer.is_busy.store(true, Relaxed);
    if matches!(area, Area::Page | Area::Search | Area::Registry | Area::Mcp | Area::Feed) {
        state.until_searchable().await;
    }
    let response = match area {
        // A page's frame looks in its cache first, and gives a refusal as a page.
        Area::Page | Area::Health => Ok(next.run(request).await),
        _ => work::answer(state, request, next).await,
    };
    peer.is_busy.store(false, Relaxed);
    transfer::send(response?, may_compress, quota, client).await
}
