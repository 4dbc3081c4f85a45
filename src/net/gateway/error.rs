//! Why a request gave nothing. No variant holds a gateway's own words, since these reach pages.

use std::{error::Error, time::Duration};

/// The gRPC codes that Seed puts in brackets in a 500 when asking again will not help.
const FINAL_CODES: [&str; 5] =
    ["not_found", "invalid_argument", "permission_denied", "failed_precondition", "unimplemented"];

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum GatewayError {
    #[error("the gateway is unreachable: {0}")]
    Unreachable(String),
    #[error("the gateway did not answer in time")]
    TimedOut,
    #[error("the gateway does not have it")]
    NotFound,
    #[error("the gateway asked for fewer requests")]
    Throttled { retry_after: Option<Duration> },
    #[error("the gateway answered with status {0}")]
    Status(u16),
    #[error("the gateway refused the request ({0})")]
    Refused(&'static str),
    #[error("the gateway redirects elsewhere; pass its final address as --gateway")]
    Redirected,
    #[error("the reply is larger than {} MiB", .0 >> 20)]
    TooLarge(usize),
    #[error("the reply is not what a Seed gateway sends")]
    Malformed,
    #[error("the gateway's pages never end")]
    EndlessPages,
}

impl GatewayError {
    pub(super) fn from_reply(status: u16, body: &[u8], retry_after: Option<Duration>) -> Self {
        let body = String::from_utf8_lossy(body);
        let code = FINAL_CODES.into_iter().find(|code| body.contains(&format!("[{code}]")));
        match (status, code) {
            (300..400, _) => Self::Redirected,
            (404, _) | (_, Some("not_found")) => Self::NotFound,
            (408, _) => Self::TimedOut,
            (429, _) => Self::Throttled { retry_after },
            _ if retry_after.is_some() => Self::Throttled { retry_after },
            (_, Some(code)) => Self::Refused(code),
            _ if body.contains("signature verification failed") => Self::Refused("bad signature"),
            _ => Self::Status(status),
        }
    }
}

impl From<reqwest::Error> for GatewayError {
    fn from(error: reqwest::Error) -> Self {
        if error.is_timeout() && !error.is_connect() {
            return Self::TimedOut;
        }
        let error = error.without_url();
        let causes = std::iter::successors(Some(&error as &dyn Error), |cause| (*cause).source());
        Self::Unreachable(causes.last().map(ToString::to_string).unwrap_or_default())
    }
}
