//! What happens around every request. No query or body is ever logged: either can hold a space's pins.

use std::time::{Duration, Instant};

use axum::{
    extract::{Request, State},
    http::{HeaderName, HeaderValue, Method, StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Response},
};

use super::{AppState, api::Problem, metrics::Area};

/// Bounds a slow upload, and a long queue of submissions.
const POST_TIMEOUT: Duration = Duration::from_secs(60);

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

/// `None` if a POST takes too long.
pub(super) async fn in_time(request: Request, next: Next) -> Option<Response> {
    match *request.method() {
        Method::POST => tokio::time::timeout(POST_TIMEOUT, next.run(request)).await.ok(),
        _ => Some(next.run(request).await),
    }
}

pub(super) async fn around(
    State(state): State<AppState>,
    request: Request,
    next: Next,
) -> Response {
    let (started, area) = (Instant::now(), Area::of(request.uri().path()));
    let wait = state.rate_limit.as_ref().and_then(|limit| limit.wait_for(&request));
    let mut response = if let Some(wait) = wait.filter(|_| area == Area::Page) {
        let text = "Your address has sent too many requests. Go back, and try again in a moment.";
        let retry_after = [(header::RETRY_AFTER, wait.as_secs() + 1)];
        (StatusCode::TOO_MANY_REQUESTS, retry_after, text).into_response()
    } else if let Some(wait) = wait {
        let refusal = Problem::too_many("this address has sent too many requests", wait);
        ([(header::ACCESS_CONTROL_ALLOW_ORIGIN, "*")], refusal).into_response()
    } else if area == Area::Page {
        // A page's frame keeps the time, so that running out of it gives a page.
        next.run(request).await
    } else {
        let too_slow = || Problem::new(StatusCode::REQUEST_TIMEOUT, "it took over a minute");
        in_time(request, next).await.ok_or_else(too_slow).into_response()
    };
    for (name, value) in SECURITY_HEADERS {
        response.headers_mut().entry(name).or_insert(value);
    }
    state.metrics.record(area, response.status(), started.elapsed());
    response
}
