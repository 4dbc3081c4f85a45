//! One MCP server in the words of each client. A credential is never part of them: the client
//! asks for it, or reads it from the environment.

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};
use url::Url;

use crate::{
    template::Role,
    web::pages::{links::encoded, text::digest},
};

/// Snippets that are safe to paste.
pub(super) struct Clients {
    pub(super) url: String,
    pub(super) command: String,
    pub(super) json: String,
    pub(super) vs_code: String,
    pub(super) cursor: String,
    /// The environment variable that the token is read from.
    pub(super) variable: Option<String>,
}

/// Clients expand `${…}` from the environment, so nothing that an author wrote may hold it.
pub(super) fn is_literal(text: &str) -> bool {
    text.chars().all(|c| matches!(c, ' '..='~') && !"{}".contains(c))
}

fn server_name(name: &str) -> String {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut name = words.take(5).collect::<Vec<_>>().join("-").to_ascii_lowercase();
    name.truncate(48);
    if name.is_empty() { "connector".to_owned() } else { name }
}

impl Clients {
    /// `None` if the header or its prefix cannot be written out safely.
    pub(super) fn new(
        name: &str,
        url: &Url,
        role: Option<&Role>,
        client_id: Option<&str>,
    ) -> Option<Self> {
        let name = server_name(name);
        // Named after the origin: a template called "GitHub" must not be sent `GITHUB_TOKEN`.
        let origin = digest(url.origin().ascii_serialization().as_bytes());
        let host = server_name(url.host_str()?).replace('-', "_").to_ascii_uppercase();
        let variable = format!("MCP_TOKEN_{host}_{origin:08X}");
        let transport = if crate::template::is_sse_endpoint(url.as_str()) { "sse" } else { "http" };
        let url = url.as_str().replace('{', "%7B").replace('}', "%7D");

        let header = role.and_then(|role| role.header.as_deref());
        let prefix = role.and_then(|role| role.prefix.as_deref());
        let prefix = prefix.map(|prefix| format!("{prefix} ")).unwrap_or_default();
        if !header.into_iter().chain(client_id).chain([prefix.as_str()]).all(is_literal) {
            return None;
        }
        let server = |token: String| {
            let mut server = json!({"type": transport, "url": url});
            if let Some(header) = header {
                server["headers"] = json!({header: format!("{prefix}${{{token}}}")});
            }
            server
        };
        let with_client_id = |mut server: Value, [section, key]: [&str; 2]| {
            if let Some(client_id) = client_id {
                server[section] = json!({key: client_id});
            }
            server
        };

        let mut vs_code =
            with_client_id(server(format!("input:{variable}")), ["oauth", "clientId"]);
        vs_code["name"] = name.as_str().into();
        let cursor = with_client_id(server(format!("env:{variable}")), ["auth", "CLIENT_ID"]);
        let portable = with_client_id(server(variable.clone()), ["oauth", "clientId"]);

        let mut words = vec!["claude", "mcp", "add", "--transport", transport, &name, &url];
        words.extend(client_id.into_iter().flat_map(|client_id| ["--client-id", client_id]));
        let mut command = shlex::try_join(words).ok()?;
        if let Some(header) = header {
            let start = format!("{header}: {prefix}");
            command += &format!(r#" --header {}"${variable}""#, shlex::try_quote(&start).ok()?);
            let description = format!("Token for {url}");
            vs_code["inputs"] = json!([
                {"type": "promptString", "id": variable, "description": description, "password": true}
            ]);
        }
        Some(Self {
            command,
            json: format!("{:#}", json!({"mcpServers": {&name: portable}})),
            vs_code: format!("vscode:mcp/install?{}", encoded(&vs_code.to_string())),
            cursor: format!(
                "cursor://anysphere.cursor-deeplink/mcp/install?name={name}&config={}",
                encoded(&BASE64_STANDARD.encode(cursor.to_string()))
            ),
            variable: header.map(|_| variable),
            url,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::template::RoleName;

    fn token(prefix: &str) -> Role {
        let (header, prefix) = (Some("Authorization".to_owned()), Some(prefix.to_owned()));
        Role { name: RoleName::Token, description: None, header, prefix }
    }

    #[test]
    #[cfg(unix)]
    fn a_shell_reads_the_command_as_the_words_that_were_meant() {
        let url = "https://a.example/$(false)/it's?x=`false`;y=${HOME}&z=!!".parse().unwrap();
        let role = token("$HOME'\"");
        let clients = Clients::new("--help; x", &url, Some(&role), Some("a b$c")).unwrap();
        let script = format!("claude() {{ printf '%s\\n' \"$@\"; }}; {}", clients.command);
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &script]).env(clients.variable.unwrap(), "t 1");
        let words = String::from_utf8(shell.output().unwrap().stdout).unwrap();
        let url = "https://a.example/$(false)/it's?x=`false`;y=$%7BHOME%7D&z=!!";
        let rest =
            ["help-x", url, "--client-id", "a b$c", "--header", "Authorization: $HOME'\" t 1"];
        assert_eq!(words.lines().skip(4).collect::<Vec<_>>(), rest);
    }

    #[test]
    fn a_template_cannot_choose_what_is_read_from_the_environment() {
        let clients = |url: &str, prefix| {
            Clients::new("GitHub", &url.parse().unwrap(), Some(&token(prefix)), None)
        };
        assert!(clients("https://a.example", "${env:AWS_SECRET_ACCESS_KEY}").is_none());
        let variable = |url| clients(url, "Bearer").unwrap().variable.unwrap();
        assert_ne!(variable("https://a.b.example"), variable("https://a-b.example"));
        assert_eq!(variable("https://a.example/one"), variable("https://a.example/two"));
    }
}
