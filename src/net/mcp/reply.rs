//! Reads a JSON-RPC reply, sent as JSON or as an event stream, within a limit on its bytes.

use std::{future::ready, pin::pin};

use bytes::Bytes;
use futures_util::{Stream, TryStreamExt, stream};
use reqwest::{Response, header};
use serde::{Deserialize, de::DeserializeOwned};
use sse_stream::{Sse, SseStream};

#[derive(Deserialize)]
pub(super) struct Reply<T> {
    pub(super) result: Option<T>,
    error: Option<RpcError>,
}

#[derive(Deserialize)]
struct RpcError {
    code: i64,
}

impl<T: DeserializeOwned> Reply<T> {
    /// What it reads is taken from `room`, which is 0 afterwards if the reply did not fit.
    pub(super) async fn read(response: Response, room: &mut usize) -> Option<Self> {
        let kind = response.headers().get(header::CONTENT_TYPE)?.to_str().ok()?;
        if kind.to_ascii_lowercase().starts_with("text/event-stream") {
            return read_events(response, room, |sse| Self::parse(sse.data?.as_bytes())).await;
        }
        Self::parse(&chunks(response, room).map_ok(Vec::from).try_concat().await.ok()?)
    }

    /// `None` for a notification or a request too.
    fn parse(bytes: &[u8]) -> Option<Self> {
        let reply: Self = serde_json::from_slice(bytes).ok()?;
        (reply.result.is_some() || reply.error.is_some()).then_some(reply)
    }

    pub(super) fn error_code(&self) -> Option<i64> {
        self.error.as_ref().map(|error| error.code)
    }
}

/// Gives each event to `pick` until it picks one, since the stream may stay open.
pub(super) async fn read_events<T>(
    response: Response,
    room: &mut usize,
    pick: impl Fn(Sse) -> Option<T>,
) -> Option<T> {
    let events = SseStream::from_bytes_stream(chunks(response, room));
    let events = events.try_filter(|sse| ready(sse.data.is_some()));
    pin!(events.try_filter_map(|sse| ready(Ok(pick(sse))))).try_next().await.ok()?
}

fn chunks(response: Response, room: &mut usize) -> impl Stream<Item = reqwest::Result<Bytes>> {
    stream::try_unfold((response, room), |(mut response, room)| async move {
        let chunk = response.chunk().await?;
        let fits = chunk.as_ref().is_some_and(|chunk| chunk.len() <= *room);
        *room = room.saturating_sub(chunk.as_ref().map_or(0, Bytes::len));
        Ok(chunk.filter(|_| fits).map(|chunk| (chunk, (response, room))))
    })
}
