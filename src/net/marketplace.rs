//! The client for another Seedrack's update check and log.

use reqwest::Client;
use serde::Deserialize;
use url::Url;

use super::http::{self, HttpError};
use crate::{
    catalogue::{Install, UpdateReply, UpdateRequest, UpdateResult, UpdateStatus},
    seed::DocId,
};

/// Even with the longest paths and versions, a request stays below the server's limit.
const INSTALLS_PER_REQUEST: usize = 1000;
const WAIT_SECONDS: &str = "30";

pub(crate) struct Marketplace {
    url: Url,
    client: Client,
}

#[derive(Deserialize)]
pub(crate) struct LogPage {
    pub items: Vec<LogItem>,
    pub cursor: String,
}

#[derive(Deserialize)]
pub(crate) struct LogItem {
    pub id: DocId,
}

impl Marketplace {
    pub(crate) fn new(url: Url) -> Result<Self, HttpError> {
        Ok(Self { client: http::client(&url)?, url })
    }

    pub(crate) fn origin(&self) -> String {
        self.url.origin().ascii_serialization()
    }

    /// What the server put off or abridged is asked for again, as long as that gets further.
    pub(crate) async fn check(&self, installs: &[Install]) -> Result<UpdateReply, HttpError> {
        let mut reply = self.ask(installs).await?;
        let mut before = usize::MAX;
        loop {
            let results = reply.results.iter().zip(installs).enumerate();
            let (places, again): (Vec<_>, Vec<_>) = results
                .filter(|(_, (result, _))| is_partial(result))
                .map(|(place, (_, install))| (place, install.clone()))
                .unzip();
            if places.is_empty() || places.len() >= std::mem::replace(&mut before, places.len()) {
                return Ok(reply);
            }
            for (place, result) in places.into_iter().zip(self.ask(&again).await?.results) {
                reply.results[place] = result;
            }
        }
    }

    async fn ask(&self, installs: &[Install]) -> Result<UpdateReply, HttpError> {
        let url = http::below(&self.url, "/api/v1/updates");
        let mut all = UpdateReply { as_of: None, stale: false, results: Vec::new() };
        for some in installs.chunks(INSTALLS_PER_REQUEST) {
            let request = UpdateRequest { installs: some.to_vec() };
            let reply: UpdateReply =
                http::json(|| self.client.post(url.clone()).json(&request)).await?;
            if reply.results.len() != some.len() {
                return Err(HttpError::Malformed);
            }
            (all.as_of, all.stale) = (all.as_of.or(reply.as_of), all.stale || reply.stale);
            all.results.extend(reply.results);
        }
        Ok(all)
    }

    /// Waits a while for entries after `cursor`. With none, it only finds the log's end.
    pub(crate) async fn changes(&self, cursor: Option<&str>) -> Result<LogPage, HttpError> {
        let query =
            [("cursor", cursor.unwrap_or("now")), ("wait", cursor.map_or("0", |_| WAIT_SECONDS))];
        let url = http::below(&self.url, "/api/v1/changes");
        http::json(|| self.client.get(url.clone()).query(&query)).await
    }
}

/// Whether the server had no time to look this pin up.
pub(crate) fn is_deferred(result: &UpdateResult) -> bool {
    result.status == UpdateStatus::UnknownVersion && result.reason.is_some()
}

fn is_partial(result: &UpdateResult) -> bool {
    is_deferred(result)
        || result.tools.abridged
        || result.update.as_ref().is_some_and(|it| it.abridged)
}
