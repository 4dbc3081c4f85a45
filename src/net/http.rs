//! Requests to a service that the user named, which is no Seed gateway.

use std::time::Duration;

use backon::{ExponentialBuilder, Retryable};
use bytes::Bytes;
use reqwest::{Client, RequestBuilder};
use serde::de::DeserializeOwned;
use url::Url;

use super::gateway::{GatewayError, client_builder_for, read_limited, retry_after};

const MAX_REPLY_BYTES: usize = 64 << 20;
/// Longer than a long poll.
const TIMEOUT: Duration = Duration::from_secs(60);
const MAX_WAIT: Duration = Duration::from_secs(60);
const BACKOFF: ExponentialBuilder =
    ExponentialBuilder::new().with_min_delay(Duration::from_millis(200)).with_max_times(4);

/// No variant holds the URL, which may be a secret, or the service's own words.
#[derive(Debug, thiserror::Error)]
pub(crate) enum HttpError {
    #[error("it is unreachable: {0}")]
    Unreachable(String),
    #[error("it answered with status {0}")]
    Status(u16, Option<Duration>),
    #[error("its reply is larger than 64 MiB")]
    TooLarge,
    #[error("its reply is not the JSON that was expected")]
    Malformed,
}

impl From<GatewayError> for HttpError {
    fn from(error: GatewayError) -> Self {
        match error {
            GatewayError::Unreachable(cause) => Self::Unreachable(cause),
            GatewayError::TooLarge(_) => Self::TooLarge,
            _ => Self::Unreachable("it did not answer in time".to_owned()),
        }
    }
}

pub(crate) fn client(url: &Url) -> Result<Client, HttpError> {
    Ok(client_builder_for(url).timeout(TIMEOUT).build().map_err(GatewayError::from)?)
}

/// Whether a status says only that the service cannot answer now.
pub(super) fn may_pass(status: u16) -> bool {
    matches!(status, 408 | 429 | 500..)
}

/// Tries again while the failure may pass.
pub(crate) async fn send(request: impl Fn() -> RequestBuilder) -> Result<Bytes, HttpError> {
    let attempt = || async {
        let response = request().send().await.map_err(GatewayError::from)?;
        match response.status() {
            status if status.is_success() => Ok(read_limited(response, MAX_REPLY_BYTES).await?),
            status => Err(HttpError::Status(status.as_u16(), retry_after(&response))),
        }
    };
    let wait = |error: &HttpError, backoff: Option<Duration>| match error {
        HttpError::Unreachable(_) => backoff,
        HttpError::Status(status, asked) if may_pass(*status) => {
            Some(backoff?.max(asked.unwrap_or_default().min(MAX_WAIT)))
        }
        _ => None,
    };
    attempt.retry(BACKOFF).adjust(wait).await
}

pub(crate) async fn json<T: DeserializeOwned>(
    request: impl Fn() -> RequestBuilder,
) -> Result<T, HttpError> {
    serde_json::from_slice(&send(request).await?).map_err(|_| HttpError::Malformed)
}

/// `path` below a service's URL, which may have a path of its own.
pub(crate) fn below(base: &Url, path: &str) -> Url {
    let mut url = base.clone();
    url.set_path(&format!("{}{path}", base.path().trim_end_matches('/')));
    url
}
