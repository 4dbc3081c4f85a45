//! Tells which kind of JSON a file is, and reads the servers in it.

use anyhow::{Context, anyhow, ensure};
use serde::Deserialize;
use serde_json::Value;

use super::{Candidate, client_config};
use crate::{mcp::ServerJson, text::Encoding};

pub(crate) const MAX_SOURCE_BYTES: usize = 64 << 20;
const OFFICIAL: &str = "io.modelcontextprotocol.registry/official";

/// A `server.json`, a registry's item or list reply, or a client's config.
pub(crate) fn read_source(bytes: &[u8]) -> anyhow::Result<Vec<Candidate>> {
    ensure!(bytes.len() <= MAX_SOURCE_BYTES, "it is larger than 64 MiB");
    let (text, encoding) = Encoding::decode(bytes);
    ensure!(encoding != Encoding::Legacy, "it is neither UTF-8 nor UTF-16 text; save it as UTF-8");
    let json = without_comments(text.trim_start_matches('\u{feff}'));
    let json: Value = serde_json::from_slice(&json).context("it is not JSON")?;
    if let Some(items) = json["servers"].as_array().or(json.as_array()) {
        return Ok(items.iter().map(listed).collect());
    }
    if let Some(candidates) = client_config::read(&json) {
        return Ok(candidates);
    }
    ensure!(
        json["name"].is_string() || json["server"].is_object(),
        "it is no server.json, registry reply or client's config: it has no `name`, `servers` or `mcpServers`"
    );
    Ok(vec![item(&json)?])
}

/// One bad item of a list fails no other.
pub(super) fn listed(json: &Value) -> Candidate {
    let name = json.get("server").unwrap_or(json)["name"].as_str().unwrap_or("(no name)");
    let candidate = item(json).unwrap_or_else(|why| Candidate::refused(name, why));
    Candidate {
        is_mirror: true,
        is_latest: json["_meta"][OFFICIAL]["isLatest"] == true,
        ..candidate
    }
}

fn item(json: &Value) -> anyhow::Result<Candidate> {
    let (own, official) = (json.get("server").unwrap_or(json), &json["_meta"][OFFICIAL]);
    // Serde quotes a value of the wrong type, which may be a secret.
    let mut server = ServerJson::deserialize(own).map_err(|error| {
        match error.to_string().rsplit_once(", expected ") {
            Some((_, expected)) => anyhow!("one of its values should be {expected}"),
            None => error.into(),
        }
    })?;
    server.others.retain(|key, _| key != "icons" && key != "_meta");
    let message =
        official["statusMessage"].as_str().unwrap_or("Its registry marks it as deprecated.");
    Ok(Candidate {
        server,
        is_mirror: json.get("server").is_some(),
        refusal: (official["status"] == "deleted")
            .then(|| "its registry has deleted it".to_owned()),
        deprecated: (official["status"] == "deprecated").then(|| message.to_owned()),
        icon: own["icons"][0]["src"].as_str().map(str::to_owned),
        ..Candidate::default()
    })
}

/// Blanks out comments and trailing commas, as editors allow them, so that an error keeps its line.
fn without_comments(text: &str) -> Vec<u8> {
    let (mut json, mut at, mut comma) = (text.as_bytes().to_vec(), 0, None);
    while let Some(rest) = text.get(at..).filter(|rest| !rest.is_empty()) {
        let comment = match rest.as_bytes() {
            [b'/', b'/', ..] => Some(rest.find(['\n', '\r']).unwrap_or(rest.len())),
            [b'/', b'*', ..] => rest[2..].find("*/").map(|end| end + 4).or(Some(rest.len())),
            _ => None,
        };
        let mut length = comment.unwrap_or(rest.ceil_char_boundary(1));
        match json[at] {
            _ if comment.is_some() => json[at..at + length]
                .iter_mut()
                .filter(|it| **it != b'\n')
                .for_each(|it| *it = b' '),
            b',' => comma = Some(at),
            b'}' | b']' if let Some(trailing) = comma.take() => json[trailing] = b' ',
            b'"' => {
                let mut is_escaped = true;
                let closes = |byte| {
                    !std::mem::replace(&mut is_escaped, false) && {
                        is_escaped = byte == b'\\';
                        byte == b'"'
                    }
                };
                (length, comma) =
                    (rest.bytes().position(closes).map_or(rest.len(), |end| end + 1), None);
            }
            byte if !byte.is_ascii_whitespace() => comma = None,
            _ => {}
        }
        at += length;
    }
    json
}
