//! Accepts connections, and bounds how many there are and how long one may stall.

use std::{
    collections::HashMap,
    convert::Infallible,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use axum::{body::Body, extract::Request};
use hyper::{server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::{
    net::{TcpListener, TcpStream},
    task::{AbortHandle, JoinSet},
};
use tokio_io_timeout::TimeoutWriter;
use tokio_util::sync::CancellationToken;

use super::{Front, client::Client};

/// The longest wait for a request's headers, for more of its body, or for a client to read on.
pub(super) const STALL_TIMEOUT: Duration = Duration::from_secs(20);
const MAX_CONNECTIONS: usize = 2048;
const MAX_PER_CLIENT: usize = 512;
/// The longest URL that can be parsed is 64 KiB.
const MAX_HEAD_BYTES: usize = 80 << 10;
const ACCEPT_RETRY: Duration = Duration::from_millis(100);

const REFUSAL: &[u8] = b"HTTP/1.1 429 Too Many Requests\r\nRetry-After: 5\r\nConnection: close\r\n\
    Content-Type: text/plain\r\n\r\nThe limit on open connections is reached.\n";

/// The other end of a connection.
pub(super) struct Peer {
    pub(super) client: Client,
    /// Set while the server works on a whole request, and clear while it waits for the peer.
    pub(super) is_busy: AtomicBool,
}

struct Connections {
    max: usize,
    max_per_client: usize,
    count: usize,
    /// Oldest first.
    by_client: HashMap<Client, Vec<(Arc<Peer>, AbortHandle)>>,
}

impl Connections {
    /// At a limit it closes a waiting connection of whoever has too many, so that half-sent
    /// requests keep nobody out. Says whether there is room.
    fn make_room(&mut self, client: Client) -> bool {
        let own = self.by_client.get(&client).filter(|own| own.len() >= self.max_per_client);
        let waiting = |open: &[(Arc<Peer>, AbortHandle)]| {
            open.iter().find(|(peer, _)| !peer.is_busy.load(Relaxed)).cloned()
        };
        let victim = match own {
            Some(own) => waiting(own),
            None if self.count < self.max => return true,
            None => {
                let all =
                    self.by_client.values().filter_map(|open| Some((open.len(), waiting(open)?)));
                all.max_by_key(|(count, _)| *count).map(|(_, victim)| victim)
            }
        };
        let Some((peer, task)) = victim else { return false };
        task.abort();
        self.remove(&peer);
        true
    }

    fn remove(&mut self, peer: &Arc<Peer>) {
        let mut open = self.by_client.remove(&peer.client).unwrap_or_default();
        self.count -= open.extract_if(.., |(other, _)| Arc::ptr_eq(other, peer)).count();
        self.by_client.extend((!open.is_empty()).then_some((peer.client, open)));
    }
}

/// Returns once `stopping` is cancelled and the open requests are answered. Behind a proxy all
/// connections come from one address, which then has no limit of its own.
pub(super) async fn serve(
    listener: TcpListener,
    front: Arc<Front>,
    is_behind_proxy: bool,
    stopping: CancellationToken,
) {
    // The other half is for the database, the index and the gateways.
    let wanted = 4 * MAX_CONNECTIONS as u64;
    let files = rlimit::increase_nofile_limit(wanted).unwrap_or(wanted).min(wanted);
    let max = MAX_CONNECTIONS.min(files as usize / 2);
    let max_per_client = if is_behind_proxy { max } else { MAX_PER_CLIENT };
    let mut open = Connections { max, max_per_client, count: 0, by_client: HashMap::new() };
    let mut tasks = JoinSet::new();
    loop {
        let accepted = tokio::select! {
            biased;
            () = stopping.cancelled() => break,
            Some(ended) = tasks.join_next() => {
                ended.iter().for_each(|peer| open.remove(peer));
                continue;
            }
            accepted = listener.accept() => accepted,
        };
        let Ok((socket, address)) = accepted else {
            tokio::time::sleep(ACCEPT_RETRY).await;
            continue;
        };
        let client = Client::at(address.ip());
        if open.make_room(client) {
            let peer = Arc::new(Peer { client, is_busy: false.into() });
            let task = tasks.spawn(converse(
                socket,
                Arc::clone(&peer),
                Arc::clone(&front),
                stopping.child_token(),
            ));
            open.by_client.entry(client).or_default().push((peer, task));
            open.count += 1;
        } else if let Ok(mut socket) = socket.into_std() {
            drop(std::io::Write::write(&mut socket, REFUSAL));
        }
    }
    drop(listener);
    while tasks.join_next().await.is_some() {}
}

async fn converse(
    socket: TcpStream,
    peer: Arc<Peer>,
    front: Arc<Front>,
    stopping: CancellationToken,
) -> Arc<Peer> {
    drop(socket.set_nodelay(true));
    let mut socket = TimeoutWriter::new(socket);
    socket.set_timeout(Some(STALL_TIMEOUT));
    let (front, own) = (&*front, Arc::clone(&peer));
    let own = &*own;
    let service = service_fn(move |request: Request<_>| async move {
        Ok::<_, Infallible>(front.answer(own, request.map(Body::new)).await)
    });
    let mut http = http1::Builder::new();
    // The wait for headers starts when the last reply ends, so it also closes an idle connection.
    http.timer(TokioTimer::new()).header_read_timeout(STALL_TIMEOUT).max_buf_size(MAX_HEAD_BYTES);
    let mut connection =
        std::pin::pin!(http.serve_connection(TokioIo::new(Box::pin(socket)), service));
    if stopping.run_until_cancelled(connection.as_mut()).await.is_none() {
        connection.as_mut().graceful_shutdown();
        drop(connection.await);
    }
    peer
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_full_server_closes_a_waiting_connection_of_the_client_with_most() {
        let [few, many, new] = [1, 2, 3].map(|last| Client::at([192, 0, 2, last].into()));
        let mut open =
            Connections { max: 4, max_per_client: 3, count: 4, by_client: HashMap::new() };
        for (client, is_busy) in [(few, false), (many, true), (many, true), (many, false)] {
            let peer = Arc::new(Peer { client, is_busy: is_busy.into() });
            let task = tokio::spawn(std::future::pending::<()>()).abort_handle();
            open.by_client.entry(client).or_default().push((peer, task));
        }
        assert!(open.make_room(new));
        assert_eq!(
            (open.count, open.by_client[&few].len(), open.by_client[&many].len()),
            (3, 1, 2)
        );
        open.max_per_client = 2;
        assert!(!open.make_room(many));
    }
}
