//! The MCP Registry's `server.json`. Files from before September 2025 spell keys in snake case.

use std::collections::BTreeMap;

use anyhow::{Context, anyhow, ensure};
use serde::{Deserialize, Deserializer, de::IgnoredAny};
use serde_json::Value;

use crate::lint::{Credential, MAX_FILE_BYTES};

#[derive(Deserialize)]
pub(super) struct Server {
    pub name: String,
    pub title: Option<String>,
    pub description: Option<String>,
    #[serde(default, deserialize_with = "scalar")]
    pub version: Option<String>,
    #[serde(rename = "websiteUrl", alias = "website_url")]
    pub website: Option<String>,
    pub repository: Option<Repository>,
    #[serde(default, deserialize_with = "or_default")]
    pub remotes: Vec<Remote>,
    #[serde(flatten)]
    pub others: BTreeMap<String, IgnoredAny>,
}

#[derive(Deserialize)]
pub(super) struct Repository {
    pub url: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Remote {
    #[serde(rename = "type", alias = "transport_type", default)]
    pub transport: String,
    pub url: String,
    #[serde(default, deserialize_with = "or_default")]
    pub variables: BTreeMap<String, Input>,
    #[serde(default, deserialize_with = "or_default")]
    pub headers: Vec<Input>,
}

/// A variable or a header.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Input {
    pub name: String,
    pub description: Option<String>,
    #[serde(alias = "is_required", deserialize_with = "or_default")]
    pub is_required: bool,
    #[serde(alias = "is_secret", deserialize_with = "or_default")]
    pub is_secret: bool,
    #[serde(deserialize_with = "scalar")]
    pub value: Option<String>,
    #[serde(deserialize_with = "scalar")]
    pub default: Option<String>,
    pub placeholder: Option<String>,
    #[serde(deserialize_with = "scalars")]
    pub choices: Vec<String>,
    #[serde(deserialize_with = "or_default")]
    pub variables: BTreeMap<String, Input>,
}

fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    source: D,
) -> Result<T, D::Error> {
    Option::deserialize(source).map(Option::unwrap_or_default)
}

/// The schema says text, and people write `443` and `false`.
fn as_text(value: Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text).filter(|text| !text.is_empty()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

fn scalar<'de, D: Deserializer<'de>>(source: D) -> Result<Option<String>, D::Error> {
    Value::deserialize(source).map(as_text)
}

fn scalars<'de, D: Deserializer<'de>>(source: D) -> Result<Vec<String>, D::Error> {
    Ok(or_default::<_, Vec<Value>>(source)?.into_iter().filter_map(as_text).collect())
}

impl Server {
    /// Also reads one item of the registry's API, which wraps it in `server`.
    pub(super) fn read(bytes: &[u8]) -> anyhow::Result<Self> {
        #[derive(Deserialize)]
        struct Item {
            server: Server,
        }
        ensure!(bytes.len() <= MAX_FILE_BYTES, "it is larger than 4 MiB");
        let text = std::str::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
        let text = text
            .context("it is not UTF-8 text; save it with the encoding UTF-8")?
            .trim_start_matches('\u{feff}');
        let outline: Value = serde_json::from_str(text).context("it is not JSON")?;
        ensure!(outline.is_object(), "it is not a JSON object");
        ensure!(
            outline.get("mcpServers").or(outline.get("servers")).is_none(),
            "it lists servers, and a server.json describes one"
        );
        let server = match outline.get("server") {
            Some(_) => serde_json::from_str(text).map(|item: Item| item.server),
            None => serde_json::from_str(text),
        };
        // Serde quotes a value of the wrong type, which may be a secret.
        server.map_err(|error| match error.to_string().split_once(", expected ") {
            Some((_, expected)) => anyhow!("expected {expected}"),
            None => error.into(),
        })
    }

    /// Hides each secret's `value` and `default`, wherever else the file repeats them.
    pub(super) fn without_secrets(&self, text: &str) -> String {
        let inputs = self.remotes.iter().flat_map(|remote| {
            let headers = remote.headers.iter().filter(|header| header.is_credential(remote));
            let in_headers = headers.flat_map(|header| header.variables.values().chain([header]));
            in_headers.chain(remote.variables.values().filter(|variable| variable.is_secret))
        });
        let values = inputs.flat_map(|input| [&input.value, &input.default]).flatten();
        let secrets = values
            .filter_map(|value| value.rsplit(' ').next())
            .filter(|word| word.len() >= 6 && !word.contains('{'));
        secrets.fold(text.to_owned(), |text, secret| text.replace(secret, "…"))
    }
}

impl Input {
    pub(super) fn is_marked_secret(&self, remote: &Remote) -> bool {
        let is_in_value = |name: &str| {
            self.value.as_ref().is_some_and(|value| value.contains(&format!("{{{name}}}")))
        };
        self.is_secret
            || self.variables.values().any(|variable| variable.is_secret)
            || remote
                .variables
                .iter()
                .any(|(name, variable)| variable.is_secret && is_in_value(name))
    }

    /// Many files leave `isSecret` off a header that plainly is one.
    pub(super) fn is_credential(&self, remote: &Remote) -> bool {
        self.is_marked_secret(remote) || Credential::named(&self.name).is_some()
    }
}
