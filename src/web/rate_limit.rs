//! A bound on each client's costly requests.

use std::{
    num::NonZeroU32,
    sync::atomic::{AtomicU32, Ordering::Relaxed},
    time::Duration,
};

use governor::{DefaultKeyedRateLimiter, Quota, clock::Clock};

use super::client::Client;

const BURST_SECONDS: NonZeroU32 = NonZeroU32::new(2).unwrap();
const REQUESTS_BETWEEN_CLEARINGS: u32 = 4_096;

pub(crate) struct RateLimit {
    limiter: DefaultKeyedRateLimiter<Client>,
    requests: AtomicU32,
}

impl RateLimit {
    pub(crate) fn new(per_second: u32) -> Option<Self> {
        let rate = NonZeroU32::new(per_second.min(1_000_000))?;
        let quota = Quota::per_second(rate).allow_burst(rate.saturating_mul(BURST_SECONDS));
        Some(Self { limiter: DefaultKeyedRateLimiter::keyed(quota), requests: 0.into() })
    }

    /// How long the client must wait, if this request is one too many.
    pub(super) fn wait_for(&self, client: Client) -> Option<Duration> {
        if self.requests.fetch_add(1, Relaxed).is_multiple_of(REQUESTS_BETWEEN_CLEARINGS) {
            self.limiter.retain_recent();
        }
        let refusal = self.limiter.check_key(&client).err()?;
        Some(refusal.wait_time_from(self.limiter.clock().now()))
    }
}
