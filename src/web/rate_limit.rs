//! A bound on each client's costly requests.

use std::{
    net::{IpAddr, Ipv6Addr, SocketAddr},
    num::NonZeroU32,
    sync::atomic::{AtomicU32, Ordering::Relaxed},
    time::Duration,
};

use axum::{
    extract::{ConnectInfo, Request},
    http::{HeaderName, Method},
};
use governor::{DefaultKeyedRateLimiter, Quota, clock::Clock};

const BURST_SECONDS: NonZeroU32 = NonZeroU32::new(2).unwrap();
const REQUESTS_BETWEEN_CLEARINGS: u32 = 4_096;

pub(crate) struct RateLimit {
    limiter: DefaultKeyedRateLimiter<IpAddr>,
    client_header: Option<HeaderName>,
    requests: AtomicU32,
}

impl RateLimit {
    pub(crate) fn new(per_second: u32, client_header: Option<HeaderName>) -> Option<Self> {
        let rate = NonZeroU32::new(per_second.min(1_000_000))?;
        let quota = Quota::per_second(rate).allow_burst(rate.saturating_mul(BURST_SECONDS));
        Some(Self {
            limiter: DefaultKeyedRateLimiter::keyed(quota),
            client_header,
            requests: 0.into(),
        })
    }

    /// How long the client must wait, if this request is one too many.
    pub(super) fn wait_for(&self, request: &Request) -> Option<Duration> {
        if !is_costly(request) {
            return None;
        }
        if self.requests.fetch_add(1, Relaxed).is_multiple_of(REQUESTS_BETWEEN_CLEARINGS) {
            self.limiter.retain_recent();
        }
        let refusal = self.limiter.check_key(&self.client(request)?).err()?;
        Some(refusal.wait_time_from(self.limiter.clock().now()))
    }

    fn client(&self, request: &Request) -> Option<IpAddr> {
        // The last address is the one that the proxy added. The client may have sent the others.
        let forwarded = self.client_header.as_ref().and_then(|name| {
            let last = request.headers().get_all(name).iter().next_back()?.to_str().ok()?;
            let last = last.rsplit(',').next()?.trim();
            last.parse().ok().or_else(|| last.parse().ok().map(|socket: SocketAddr| socket.ip()))
        });
        let peer = || request.extensions().get::<ConnectInfo<SocketAddr>>().map(|peer| peer.ip());
        Some(match forwarded.or_else(peer)?.to_canonical() {
            // One subscriber has a whole /64.
            IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
            address => address,
        })
    }
}

fn is_costly(request: &Request) -> bool {
    let path = request.uri().path();
    let is_diff_page =
        || percent_encoding::percent_decode_str(path).decode_utf8_lossy().contains("/:diff");
    request.method() == Method::POST
        || path.starts_with("/feeds/")
        || matches!(path, "/api/v1/diff" | "/api/v1/proof")
        || is_diff_page()
}
