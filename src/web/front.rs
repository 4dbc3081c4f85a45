//! What happens around every request. No query or body is ever logged: either can hold a space's pins.

use std::{sync::atomic::Ordering::Relaxed, time::Instant};

use axum::{
    Router,
    extract::Request,
    http::{HeaderName, HeaderValue, Method, header},
    response::{IntoResponse, Response},
};
use futures_util::FutureExt;
use hyper::service::Service;
use hyper_util::service::TowerToHyperService;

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

/// It stands before the router, since routing would cost a cached page more than all else.
pub(super) struct Front {
    pub(super) state: AppState,
    pub(super) router: TowerToHyperService<Router>,
}

impl Front {
    pub(super) async fn answer(&self, peer: &Peer, request: Request) -> Response {
        let (started, area) = (Instant::now(), Area::of(request.uri().path()));
        let mut response = match self.within_limits(peer, area, request).await {
            Ok(response) => response,
            Err(refusal) if matches!(area, Area::Page | Area::Health) => refusal.as_text(),
            Err(refusal) => ([(header::ACCESS_CONTROL_ALLOW_ORIGIN, "*")], refusal).into_response(),
        };
        for (name, value) in SECURITY_HEADERS {
            response.headers_mut().entry(name).or_insert(value);
        }
        self.state.metrics.record(area, response.status(), started.elapsed());
        response
    }

    async fn within_limits(
        &self,
        peer: &Peer,
        area: Area,
        request: Request,
    ) -> Result<Response, Problem> {
        let state = &self.state;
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
        // What answers a POST is private and used once, and an update check takes less time than gzip.
        let may_compress = request.method() != Method::POST && gzip::is_accepted(request.headers());
        let cached =
            (area == Area::Page).then(|| state.pages.answer(&request, &state.view().topics));
        let response = match cached.flatten() {
            Some(page) => page,
            // Boxed, so that a cached page moves no large future about.
            None => Box::pin(self.route(peer, client, area, request)).await?,
        };
        transfer::send(response, may_compress, &state.limits.transfers, client).await
    }

    async fn route(
        &self,
        peer: &Peer,
        client: Client,
        area: Area,
        mut request: Request,
    ) -> Result<Response, Problem> {
        let state = &self.state;
        if request.method() == Method::POST {
            let body = std::mem::take(request.body_mut());
            *request.body_mut() = transfer::receive(body, &state.limits.transfers, client).await?;
        }
        request.extensions_mut().insert(client);

        peer.is_busy.store(true, Relaxed);
        if matches!(area, Area::Page | Area::Search | Area::Registry | Area::Mcp | Area::Feed) {
            state.until_searchable().await;
        }
        let route = |request| self.router.call(request).map(|Ok(response)| response);
        let response = match area {
            // A page's frame gives a refusal as a page.
            Area::Page | Area::Health => Ok(route(request).await),
            _ => work::answer(state, request, route).await,
        };
        peer.is_busy.store(false, Relaxed);
        response
    }
}
