//! One MCP server in the words of each client. A credential is never part of them: the client
//! asks for it, or reads it from the environment.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};
use url::Url;

use super::secret::{SecretHeader, is_literal, slug};
use crate::{template::is_sse_endpoint, text::percent_encoded};

/// Without a fixed port, Claude Code's redirect URI changes at each sign-in.
const CALLBACK_PORT: u16 = 8765;
const MAX_SEED_NAME_BYTES: usize = 32;

/// What an OAuth app must allow for each client.
pub(crate) const REDIRECT_URIS: [(&str, &[&str]); 3] = [
    ("VS Code", &["http://127.0.0.1:33418", "https://vscode.dev/redirect"]),
    ("Cursor", &["http://localhost:8787/callback", "cursor://anysphere.cursor-mcp/oauth/callback"]),
    ("Claude Code", &["http://localhost:8765/callback"]),
];

/// A server with every param filled in.
pub(crate) struct Connection<'a> {
    pub(crate) name: &'a str,
    pub(crate) url: &'a Url,
    pub(crate) secrets: Vec<SecretHeader>,
    /// The headers that are no secret.
    pub(crate) headers: Vec<(String, String)>,
    pub(crate) client_id: Option<&'a str>,
}

/// Links and snippets that are safe to follow or paste.
pub(crate) struct ClientConfigs {
    pub(crate) url: String,
    /// What to call the server in Seed.
    pub(crate) name: String,
    pub(crate) secrets: Vec<SecretHeader>,
    pub(crate) headers: Vec<(String, String)>,
    pub(crate) command: String,
    pub(crate) json: String,
    pub(crate) vs_code: String,
    pub(crate) cursor: String,
}

/// JSON that survives being decoded once too often, as clients do to a link's query. It has no `%`,
/// and without `>` and `~` its base64 has no `+` to be read as a space.
fn link_json(value: &Value) -> String {
    value.to_string().replace('%', r"\u0025").replace('>', r"\u003e").replace('~', r"\u007e")
}

impl ClientConfigs {
    /// `None` if the header or the client id cannot be written out safely.
    pub(crate) fn new(
        Connection { name, url, secrets, headers, client_id }: Connection,
    ) -> Option<Self> {
        let written = secrets.iter().map(|it| [&*it.name, &*it.prefix]);
        let written = written.chain(headers.iter().map(|(name, value)| [&**name, value])).flatten();
        if !written.chain(client_id).all(is_literal) {
            return None;
        }
        let (name, url) = (slug(name), url.as_str().replace('{', "%7B").replace('}', "%7D"));
        let transport = if is_sse_endpoint(&url) { "sse" } else { "http" };
        let server = |source: &str| {
            let mut server = json!({"type": transport, "url": url});
            for SecretHeader { name, prefix, variable, .. } in &secrets {
                server["headers"][name] = format!("{prefix}${{{source}{variable}}}").into();
            }
            for (name, value) in &headers {
                server["headers"][name] = value.as_str().into();
            }
            server
        };
        let [mut vs_code, mut cursor, mut claude] = ["input:", "env:", ""].map(server);
        vs_code["name"] = name.as_str().into();

        let port = CALLBACK_PORT.to_string();
        let mut words = vec!["claude", "mcp", "add", "--transport", transport, &name, &url];
        if let Some(client_id) = client_id {
            words.extend(["--client-id", client_id, "--callback-port", &port]);
            claude["oauth"] = json!({"clientId": client_id, "callbackPort": CALLBACK_PORT});
            vs_code["oauth"] = json!({"clientId": client_id});
            cursor["auth"] = json!({"CLIENT_ID": client_id});
        }
        let mut command = shlex::try_join(words).ok()?;
        for (name, value) in &headers {
            command +=
                &format!(" --header {}", shlex::try_quote(&format!("{name}: {value}")).ok()?);
        }
        for SecretHeader { name, prefix, variable, .. } in &secrets {
            let start = format!("{name}: {prefix}");
            command += &format!(r#" --header {}"${variable}""#, shlex::try_quote(&start).ok()?);
        }
        let input = |secret: &SecretHeader| {
            let description = format!("Your {} for {url}", secret.label());
            json!({"type": "promptString", "id": secret.variable, "description": description, "password": true})
        };
        if !secrets.is_empty() {
            vs_code["inputs"] = secrets.iter().map(input).collect();
        }
        Some(Self {
            command,
            json: format!("{:#}", json!({"mcpServers": {&name: claude}})),
            vs_code: format!("vscode:mcp/install?{}", percent_encoded(&link_json(&vs_code))),
            cursor: format!(
                "cursor://anysphere.cursor-deeplink/mcp/install?name={name}&config={}",
                percent_encoded(&BASE64_STANDARD.encode(link_json(&cursor)))
            ),
            name: name[..name.len().min(MAX_SEED_NAME_BYTES)].trim_end_matches('-').to_owned(),
            secrets,
            headers,
            url,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn configs(url: &str, prefix: &str) -> Option<ClientConfigs> {
        let [name, prefix, variable] = ["Authorization", prefix, "TOKEN"].map(str::to_owned);
        let secrets = vec![SecretHeader { name, prefix, variable, role: crate::RoleName::Token }];
        let (url, headers) = (&url.parse().unwrap(), vec![("X-Org".into(), "$(a) 'b".into())]);
        ClientConfigs::new(Connection {
            name: "--help; x",
            url,
            secrets,
            headers,
            client_id: Some("a b$c"),
        })
    }

    #[test]
    #[cfg(unix)]
    fn a_shell_reads_the_command_as_the_words_that_were_meant() {
        let url = "https://a.example/$(false)/it's?x=`false`;y=${HOME}&z=!!";
        let command = configs(url, "$HOME'\" ").unwrap().command;
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &format!("claude() {{ printf '%s\\n' \"$@\"; }}; {command}")]);
        let words = String::from_utf8(shell.env("TOKEN", "t 1").output().unwrap().stdout).unwrap();
        let url = "https://a.example/$(false)/it's?x=`false`;y=$%7BHOME%7D&z=!!";
        let oauth = ["--client-id", "a b$c", "--callback-port", "8765"];
        let header = ["--header", "X-Org: $(a) 'b", "--header", "Authorization: $HOME'\" t 1"];
        let expected = [&["help-x", url][..], &oauth, &header].concat();
        assert_eq!(words.lines().skip(4).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn a_template_cannot_choose_what_is_read_from_the_environment() {
        assert!(configs("https://a.example", "${env:AWS_SECRET_ACCESS_KEY} ").is_none());
    }
}
