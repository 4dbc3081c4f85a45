//! Sends requests within bounds: on connections, time, size and retries.

use std::{
    sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed},
    time::Duration,
};

use backon::{ExponentialBuilder, Retryable};
use bytes::{Bytes, BytesMut};
use parking_lot::Mutex;
use reqwest::{Client, ClientBuilder, RequestBuilder, Response, header};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tokio::{sync::Semaphore, time::Instant};

use super::{GatewayError, GatewayUrl};
use crate::seed::{Cid, MAX_BLOB_BYTES, Timestamp};

/// Events carry whole rendered documents.
const MAX_REPLY_BYTES: usize = 32 << 20;
const MAX_ERROR_BYTES: usize = 64 << 10;
const MAX_ATTEMPTS: u32 = 8;
const MAX_ATTEMPTS_WHEN_UNREACHABLE: u32 = 3;
const BACKOFF: ExponentialBuilder = ExponentialBuilder::new()
    .with_min_delay(Duration::from_millis(25))
    .with_jitter()
    .without_max_times();
/// A longer `Retry-After` fails the request, and all others until it has passed.
const MAX_WAIT: Duration = Duration::from_secs(60);
const MAX_PAUSE: Duration = Duration::from_secs(3600);
/// One 429 delays its own request. This many with no success between them pause all.
const THROTTLES_THAT_PAUSE: u32 = 4;
const FAILURES_WHEN_DOWN: u32 = 64;

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub connections: usize,
    /// A real gateway holds a request for a missing blob for a minute while it asks its peers.
    pub blob_timeout: Duration,
    pub api_timeout: Duration,
    pub limits: super::Limits,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            connections: 16,
            blob_timeout: Duration::from_secs(10),
            api_timeout: Duration::from_secs(30),
            limits: super::Limits::default(),
        }
    }
}

pub struct Gateway {
    url: GatewayUrl,
    options: Options,
    client: Client,
    connections: Semaphore,
    paused_until: Mutex<Instant>,
    failures_in_a_row: AtomicU32,
    throttles_in_a_row: AtomicU32,
    requests: AtomicU64,
    /// Whether it has `ListRefs`, once that is known.
    pub(super) lists_refs: Mutex<Option<bool>>,
}

/// Superjson, which wraps every GET reply.
#[derive(Deserialize)]
struct Envelope<T> {
    json: T,
}

/// An HTTP client that follows no redirect, so that it contacts only the host it is given.
pub fn client_builder() -> ClientBuilder {
    // Fails only if a provider is installed already.
    #[expect(deprecated, reason = "sqlx uses ring too, and one provider is enough")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    Client::builder()
        .user_agent(concat!("seedrack/", env!("CARGO_PKG_VERSION")))
        .redirect(reqwest::redirect::Policy::none())
        .connect_timeout(Duration::from_secs(5))
}

/// For one service. With `http`, it needs no certificates, which a small container may not have.
pub(in crate::net) fn client_builder_for(url: &url::Url) -> ClientBuilder {
    if url.scheme() == "http" { client_builder().tls_certs_only([]) } else { client_builder() }
}

/// Reads a body, and stops as soon as it passes `limit`.
pub async fn read_limited(mut response: Response, limit: usize) -> Result<Bytes, GatewayError> {
    let expected = response.content_length().map_or(Ok(0), usize::try_from).unwrap_or(usize::MAX);
    if expected > limit {
        return Err(GatewayError::TooLarge(limit));
    }
    let mut body = BytesMut::with_capacity(expected);
    while let Some(chunk) = response.chunk().await? {
        if body.len() + chunk.len() > limit {
            return Err(GatewayError::TooLarge(limit));
        }
        body.extend_from_slice(&chunk);
    }
    Ok(body.freeze())
}

impl Gateway {
    pub fn new(url: GatewayUrl, options: Options) -> Result<Self, GatewayError> {
        let client = client_builder_for(&url.join("")).build()?;
        Ok(Self {
            url,
            options,
            client,
            connections: Semaphore::new(options.connections),
            paused_until: Mutex::new(Instant::now()),
            failures_in_a_row: AtomicU32::new(0),
            throttles_in_a_row: AtomicU32::new(0),
            requests: AtomicU64::new(0),
            lists_refs: Mutex::new(None),
        })
    }

    pub fn url(&self) -> &GatewayUrl {
        &self.url
    }

    pub fn limits(&self) -> super::Limits {
        self.options.limits
    }

    pub fn connections(&self) -> usize {
        self.options.connections
    }

    /// Requests sent so far, retries included.
    pub fn requests(&self) -> u64 {
        self.requests.load(Relaxed)
    }

    /// Whether so many requests in a row have failed that more work is pointless for now.
    pub fn is_down(&self) -> bool {
        self.failures_in_a_row.load(Relaxed) >= FAILURES_WHEN_DOWN
    }

    /// The bytes that the gateway serves for a CID, not yet checked against it.
    pub async fn blob(&self, cid: Cid) -> Result<Bytes, GatewayError> {
        self.content(&cid, MAX_BLOB_BYTES).await
    }

    pub(super) async fn content(
        &self,
        cid: &(impl std::fmt::Display + Sync),
        limit: usize,
    ) -> Result<Bytes, GatewayError> {
        let url = self.url.join(&format!("/ipfs/{cid}"));
        self.send(|| self.client.get(url.clone()).timeout(self.options.blob_timeout), limit).await
    }

    pub(super) async fn get<T: DeserializeOwned>(
        &self,
        key: &str,
        query: &[(&str, &str)],
    ) -> Result<T, GatewayError> {
        let reply: Envelope<T> = self.get_plain(&format!("/api/{key}"), query).await?;
        Ok(reply.json)
    }

    pub(super) async fn get_plain<T: DeserializeOwned>(
        &self,
        path: &str,
        query: &[(&str, &str)],
    ) -> Result<T, GatewayError> {
        let url = self.url.join(path);
        self.call(|| self.client.get(url.clone()).query(query)).await
    }

    pub(super) async fn post<T: DeserializeOwned>(
        &self,
        key: &str,
        input: &(impl Serialize + Sync),
    ) -> Result<T, GatewayError> {
        let url = self.url.join(&format!("/api/{key}"));
        let body =
            Bytes::from(serde_ipld_dagcbor::to_vec(input).map_err(|_| GatewayError::Malformed)?);
        let request =
            || self.client.post(url.clone()).header(header::CONTENT_TYPE, "application/cbor");
        self.call(|| request().body(body.clone())).await
    }

    async fn call<T: DeserializeOwned>(
        &self,
        request: impl Fn() -> RequestBuilder,
    ) -> Result<T, GatewayError> {
        let reply =
            self.send(|| request().timeout(self.options.api_timeout), MAX_REPLY_BYTES).await;
        if matches!(reply, Err(GatewayError::TimedOut)) {
            self.failures_in_a_row.fetch_add(1, Relaxed);
        }
        serde_json::from_slice(&reply?).map_err(|_| GatewayError::Malformed)
    }

    async fn send(
        &self,
        request: impl Fn() -> RequestBuilder,
        limit: usize,
    ) -> Result<Bytes, GatewayError> {
        let mut attempt = 0;
        let wait = |error: &GatewayError, backoff: Option<Duration>| {
            attempt += 1;
            self.wait_before_retry(error, attempt, backoff?)
        };
        let body = (|| self.attempt(request(), limit)).retry(BACKOFF).adjust(wait).await?;
        self.failures_in_a_row.store(0, Relaxed);
        self.throttles_in_a_row.store(0, Relaxed);
        Ok(body)
    }

    async fn attempt(&self, request: RequestBuilder, limit: usize) -> Result<Bytes, GatewayError> {
        let _connection = self.connections.acquire().await;
        let pause = self.paused_until.lock().saturating_duration_since(Instant::now());
        if pause > MAX_WAIT {
            return Err(GatewayError::Throttled { retry_after: Some(pause) });
        } else if !pause.is_zero() {
            tokio::time::sleep(pause).await;
        }
        self.requests.fetch_add(1, Relaxed);
        let response = request.send().await?;
        let status = response.status();
        if status.is_success() {
            return read_limited(response, limit).await;
        }
        let retry_after = retry_after(&response);
        let body = read_limited(response, MAX_ERROR_BYTES).await.unwrap_or_default();
        Err(GatewayError::from_reply(status.as_u16(), &body, retry_after))
    }

    /// `None` to give up.
    fn wait_before_retry(
        &self,
        error: &GatewayError,
        attempt: u32,
        backoff: Duration,
    ) -> Option<Duration> {
        let (wait, attempts) = match error {
            GatewayError::Unreachable(_) => (backoff, MAX_ATTEMPTS_WHEN_UNREACHABLE),
            GatewayError::Status(500..) => (backoff, MAX_ATTEMPTS),
            GatewayError::Throttled { retry_after } => {
                let wait = retry_after.unwrap_or_default().min(MAX_PAUSE);
                if self.throttles_in_a_row.fetch_add(1, Relaxed) >= THROTTLES_THAT_PAUSE
                    || wait > MAX_WAIT
                {
                    *self.paused_until.lock() = Instant::now() + wait;
                }
                (wait + backoff, if wait > MAX_WAIT { 0 } else { MAX_ATTEMPTS })
            }
            _ => return None,
        };
        self.failures_in_a_row.fetch_add(1, Relaxed);
        (attempt < attempts && !self.is_down()).then_some(wait)
    }
}

/// The header holds seconds or an HTTP date.
pub(in crate::net) fn retry_after(response: &Response) -> Option<Duration> {
    let value = response.headers().get(header::RETRY_AFTER)?.to_str().ok()?.trim();
    value.parse().map(Duration::from_secs).ok().or_else(|| {
        let date = chrono::DateTime::parse_from_rfc2822(value).ok()?;
        (date.to_utc() - Timestamp::now().utc()).to_std().ok()
    })
}
