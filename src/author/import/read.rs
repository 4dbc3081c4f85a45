//! Reads a `server.json`, and finds the secrets in it.

use anyhow::{Context, anyhow, ensure};
use serde::Deserialize;
use serde_json::Value;

use crate::{
    lint::{MAX_FILE_BYTES, SecretKind},
    mcp::{Input, Remote, ServerJson},
};

impl ServerJson {
    /// Also reads one item of the registry's API, which wraps it in `server`.
    pub(crate) fn read(bytes: &[u8]) -> anyhow::Result<Self> {
        #[derive(Deserialize)]
        struct Item {
            server: ServerJson,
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
    pub(crate) fn without_secrets(&self, text: &str) -> String {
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
    pub(crate) fn is_marked_secret(&self, remote: &Remote) -> bool {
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
    pub(crate) fn is_credential(&self, remote: &Remote) -> bool {
        self.is_marked_secret(remote) || SecretKind::named(&self.name).is_some()
    }
}
