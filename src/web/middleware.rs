//! What happens around every request. No query or body is ever logged: either can hold a space's pins.

use std::time::{Duration, Instant};

use axum::{
    extract::{Request, State},
    http::{HeaderName, HeaderValue, Method, StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Response},
};

use super::{AppState, api::Problem, health::Area};

/// Bounds a slow upload, and a submission whose gateway is slow.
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
    } else if request.method() == Method::POST {
        let too_slow =
            |_| Problem::new(StatusCode::REQUEST_TIMEOUT, "it took over a minute").into_response();
        tokio::time::timeout(POST_TIMEOUT, next.run(request)).await.unwrap_or_else(too_slow)
    } else {
        next.run(request).await
    };
    for (name, value) in SECURITY_HEADERS {
        response.headers_mut().entry(name).or_insert(value);
    }
    state.metrics.record(area, response.status(), started.elapsed());
    response
}
