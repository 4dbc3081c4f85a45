//! Posts the news, signed as Standard Webhooks specifies.

use std::str::FromStr;

use anyhow::Context;
use base64::{Engine, prelude::BASE64_STANDARD};
use hmac::{Hmac, KeyInit, Mac};
use itertools::Itertools;
use reqwest::{Client, header};
use serde_json::json;
use sha2::{Digest, Sha256};
use url::Url;

use super::news::Checked;
use crate::{
    net::http::{self, HttpError},
    seed::Timestamp,
    text::{hex, visible},
};

/// Slack cuts a message off at 40,000 characters.
const MAX_TEXT_BYTES: usize = 30_000;

#[derive(Clone)]
pub(crate) struct WebhookSecret(Hmac<Sha256>);

impl FromStr for WebhookSecret {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        let key = BASE64_STANDARD.decode(text.trim().trim_start_matches("whsec_")).ok();
        let key = key
            .filter(|key| !key.is_empty())
            .context("a webhook's secret is `whsec_` and then base64")?;
        Ok(Self(Hmac::new_from_slice(&key)?))
    }
}

pub(crate) struct Webhook {
    url: Url,
    secret: Option<WebhookSecret>,
    client: Client,
}

impl Webhook {
    pub(crate) fn new(url: Url, secret: Option<WebhookSecret>) -> Result<Self, HttpError> {
        Ok(Self { client: http::client(&url)?, url, secret })
    }

    pub(crate) async fn post(&self, results: &[&Checked]) -> anyhow::Result<()> {
        let news = results.iter().flat_map(|checked| &checked.news);
        let identities = news.map(|news| &news.identity).sorted().dedup().join("\n");
        let id = format!("msg_{}", hex(&Sha256::digest(identities)[..16]));
        let body = json!({
            "type": "pins.outdated",
            "timestamp": Timestamp::now().to_string(),
            "text": text(results),
            "results": results,
        })
        .to_string();
        let request = || {
            let time = Timestamp::now().0 / 1000;
            let request = (self.client.post(self.url.clone()).body(body.clone()))
                .header(header::CONTENT_TYPE, "application/json")
                .header("webhook-id", &id)
                .header("webhook-timestamp", time);
            let Some(WebhookSecret(mac)) = self.secret.clone() else { return request };
            let tag = mac.chain_update(format!("{id}.{time}.{body}")).finalize().into_bytes();
            request.header("webhook-signature", format!("v1,{}", BASE64_STANDARD.encode(tag)))
        };
        http::send(request).await.map(drop).context("cannot post to the webhook")
    }
}

fn text(results: &[&Checked]) -> String {
    let mut text = match results.len() {
        1 => "Seedrack has news of 1 connector.".to_owned(),
        count => format!("Seedrack has news of {count} connectors."),
    };
    for (told, checked) in results.iter().enumerate() {
        if text.len() > MAX_TEXT_BYTES {
            return format!("{text}\n\n…and {} more.", results.len() - told);
        }
        let risk = checked.risk.map_or_default(|risk| format!(", risk: {risk}"));
        let updated = if checked.updated { ", now updated" } else { "" };
        text += &format!("\n\n{}{risk}{updated}", inert(&checked.title()));
        text.extend(checked.sentences().map(|sentence| format!("\n• {}", inert(sentence))));
    }
    text
}

/// Chat tools make links and mentions of bare hosts and `@names` too, so those are broken up.
fn inert(text: &str) -> String {
    let text = visible(text).replace("://", "[:]//").replace("hm[:]//", "hm://");
    let next = text.chars().skip(1).chain([' ']);
    let mut inert = String::new();
    for (c, next) in text.chars().zip(next) {
        match c {
            '&' => inert += "&amp;",
            '<' => inert += "&lt;",
            '>' => inert += "&gt;",
            '@' => inert += "[at]",
            '.' | '#' if next.is_alphanumeric() => inert.extend(['[', c, ']']),
            _ => inert.push(c),
        }
    }
    inert
}
