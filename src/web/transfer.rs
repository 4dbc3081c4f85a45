//! Bodies on their way in and out. Those held in memory count against their client's quota.

use std::{sync::Arc, time::Duration};

use axum::{
    body::{Body, Bytes, HttpBody, to_bytes},
    http::{
        HeaderValue, StatusCode,
        header::{CONTENT_ENCODING, CONTENT_LENGTH, CONTENT_TYPE, VARY},
    },
    response::Response,
};
use futures_util::StreamExt;
use tokio::time::{Instant, timeout_at};

use super::{
    api::Problem,
    client::{Client, Quota, Share},
    connections::STALL_TIMEOUT,
    gzip,
};
use crate::lint::MAX_FILE_BYTES;

/// A form spends up to three bytes on each of a file's. No route takes more.
pub(super) const MAX_UPLOAD_BYTES: usize = 3 * MAX_FILE_BYTES;
const UPLOAD_TIMEOUT: Duration = Duration::from_secs(60);
/// The socket takes a reply up to this size at once, and compressing one holds up no other.
pub(super) const SMALL_BYTES: usize = 64 << 10;
const MIN_COMPRESSED_BYTES: usize = 1 << 10;

/// Gives its share back when the last of its bytes is dropped.
struct Counted<T> {
    bytes: T,
    _share: Share,
}

impl<T: AsRef<[u8]>> AsRef<[u8]> for Counted<T> {
    fn as_ref(&self) -> &[u8] {
        self.bytes.as_ref()
    }
}

/// Reads a whole body, or just enough of a longer one for its route to refuse it.
pub(super) async fn receive(
    body: Body,
    quota: &Arc<Quota>,
    client: Client,
) -> Result<Body, Problem> {
    let (mut chunks, deadline) = (body.into_data_stream(), Instant::now() + UPLOAD_TIMEOUT);
    let too_slow = |_| {
        let detail = "a request's body must come within a minute, with no pause of 20 seconds";
        Problem::new(StatusCode::REQUEST_TIMEOUT, detail)
    };
    let mut upload = quota.take(client, 0).map(|_share| Counted { bytes: Vec::new(), _share });
    let mut size = 0;
    // A refused body is read to its end, or the sender would see a reset in place of the refusal.
    while size <= MAX_UPLOAD_BYTES
        && let Some(chunk) = timeout_at(deadline.min(Instant::now() + STALL_TIMEOUT), chunks.next())
            .await
            .map_err(too_slow)?
    {
        let chunk = chunk.map_err(Problem::bad_request)?;
        size += chunk.len();
        upload = upload.and_then(|mut upload| {
            upload._share.grow(chunk.len())?;
            upload.bytes.extend_from_slice(&chunk);
            Ok(upload)
        });
    }
    Ok(Bytes::from_owner(upload?).into())
}

/// Compresses a reply if `may_compress`, and counts a large one until it is sent.
pub(super) async fn send(
    response: Response,
    may_compress: bool,
    quota: &Arc<Quota>,
    client: Client,
) -> Result<Response, Problem> {
    let (mut head, body) = response.into_parts();
    let size = body.size_hint().lower() as usize;
    let kind =
        head.headers.get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok()).unwrap_or_default();
    let is_text = || kind.starts_with("text/") || kind.contains("json") || kind.contains("xml");
    let is_compressible = size >= MIN_COMPRESSED_BYTES && is_text();
    let compresses =
        is_compressible && may_compress && !head.headers.contains_key(CONTENT_ENCODING);
    if is_compressible || head.headers.contains_key(CONTENT_ENCODING) {
        head.headers.append(VARY, HeaderValue::from_static("accept-encoding"));
    }
    if size <= SMALL_BYTES && !compresses {
        return Ok(Response::from_parts(head, body));
    }
    let _share = quota.take(client, size)?;
    let mut bytes = to_bytes(body, usize::MAX).await.map_err(|error| Problem::internal(&error))?;
    if compresses {
        bytes = match size {
            ..=SMALL_BYTES => gzip::compress(&bytes),
            _ => tokio::task::spawn_blocking(move || gzip::compress(&bytes)).await?,
        };
        head.headers.insert(CONTENT_ENCODING, HeaderValue::from_static("gzip"));
        head.headers.remove(CONTENT_LENGTH);
    }
    Ok(Response::from_parts(head, Bytes::from_owner(Counted { bytes, _share }).into()))
}
