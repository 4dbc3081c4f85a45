//! Templates' icons, fetched from the gateways so that a visitor's browser contacts no other host.

use std::time::{Duration, Instant};

use bytes::Bytes;
use futures_util::future::select_ok;
use quick_cache::{Weighter, sync::Cache};
use tokio::{sync::Semaphore, time::timeout};

use crate::{
    catalogue::Visible,
    net::gateway::{FileId, Gateway, GatewayError, GatewayUrl, Options},
    seed::Version,
    store::{Store, StoreError},
};

const CACHE_BYTES: u64 = 16 << 20;
const USUAL_BYTES: u64 = 8 << 10;
const AT_ONCE: usize = 8;
/// A gateway asks its peers for a minute for a file that it lacks.
const PATIENCE: Duration = Duration::from_secs(5);
const RETRY_AFTER: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub(super) struct Icon {
    pub(super) media_type: &'static str,
    pub(super) bytes: Bytes,
}

/// Or when it could not be had.
type Fetched = Result<Icon, Instant>;

pub(crate) struct Icons {
    /// Not the crawler's, so that a missing icon takes none of its connections.
    gateways: Vec<Gateway>,
    cache: Cache<Version, Fetched, BySize>,
    turns: Semaphore,
}

#[derive(Clone)]
struct BySize;

impl Weighter<Version, Fetched> for BySize {
    fn weight(&self, _: &Version, fetched: &Fetched) -> u64 {
        256 + fetched.as_ref().map_or(0, |icon| icon.bytes.len() as u64)
    }
}

impl Icons {
    pub(crate) fn new(urls: &[GatewayUrl], options: Options) -> Result<Self, GatewayError> {
        Ok(Self {
            gateways: urls
                .iter()
                .map(|url| Gateway::new(url.clone(), options))
                .collect::<Result<_, _>>()?,
            cache: Cache::with_weighter((CACHE_BYTES / USUAL_BYTES) as usize, CACHE_BYTES, BySize),
            turns: Semaphore::new(AT_ONCE),
        })
    }

    pub(super) async fn of(
        &self,
        store: &Store,
        version: Visible<'_>,
    ) -> Result<Option<Icon>, StoreError> {
        let key = version.pin().version;
        self.cache.remove_if(key, |fetched| {
            fetched.as_ref().is_err_and(|time| time.elapsed() > RETRY_AFTER)
        });
        let fetch = async {
            let _turn = self.turns.acquire().await;
            let file = store.detail(version).await?.document.text("icon").and_then(FileId::of_link);
            let icon = match file.filter(|_| !self.gateways.is_empty()) {
                Some(file) => self.fetch(file).await,
                None => None,
            };
            Ok::<_, StoreError>(icon.ok_or_else(Instant::now))
        };
        let fetched = timeout(2 * PATIENCE, self.cache.get_or_insert_async(key, fetch)).await;
        Ok(fetched.ok().transpose()?.and_then(Result::ok))
    }

    async fn fetch(&self, file: FileId) -> Option<Icon> {
        let first = select_ok(self.gateways.iter().map(|gateway| Box::pin(gateway.file(file))));
        let (bytes, _) = timeout(PATIENCE, first).await.ok()?.ok()?;
        Some(Icon { media_type: media_type(&bytes)?, bytes })
    }
}

/// `None` for anything but a picture.
fn media_type(bytes: &[u8]) -> Option<&'static str> {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(1024)]);
    match bytes {
        [0x89, b'P', b'N', b'G', ..] => Some("image/png"),
        [0xff, 0xd8, 0xff, ..] => Some("image/jpeg"),
        [b'G', b'I', b'F', b'8', ..] => Some("image/gif"),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some("image/webp"),
        [0, 0, 1, 0, ..] => Some("image/x-icon"),
        _ => (start.contains("<svg") && !start.contains("<html")).then_some("image/svg+xml"),
    }
}
