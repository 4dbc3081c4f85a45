//! The configs of VS Code, Cursor and Claude. They are private, so any value may be a secret.

use std::collections::BTreeMap;

use serde_json::Value;

use super::Candidate;
use crate::{
    lint::{SecretKind, mask_text},
    mcp::{Input, Remote},
    template::Auth,
};

/// `None` if it is no client's config.
pub(super) fn read(json: &Value) -> Option<Vec<Candidate>> {
    let projects = json["projects"].as_object().into_iter().flat_map(|projects| projects.values());
    let scopes = projects.chain([&json["mcp"], &json["customizations"]["vscode"]["mcp"], json]);
    let lists =
        scopes.flat_map(|scope| [(scope, &scope["servers"]), (scope, &scope["mcpServers"])]);
    let lists: Vec<_> =
        lists.filter_map(|(scope, list)| Some((&scope["inputs"], list.as_object()?))).collect();
    let servers = lists
        .iter()
        .flat_map(|(inputs, list)| list.iter().map(|(name, entry)| server(name, entry, inputs)));
    (!lists.is_empty()).then(|| servers.collect())
}

fn server(name: &str, entry: &Value, inputs: &Value) -> Candidate {
    let mut headers = Vec::from_iter(
        entry["headers"]
            .as_object()
            .into_iter()
            .flatten()
            .filter_map(|(name, value)| Some((name.as_str(), value.as_str()?))),
    );
    let mut url = ["url", "serverUrl", "httpUrl"].iter().find_map(|key| entry[key].as_str());
    // Claude Desktop reaches a remote server through this local bridge.
    let arguments = entry["args"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let bridged: Vec<_> = arguments.skip_while(|word| !word.starts_with("mcp-remote")).collect();
    url = url
        .or(bridged.iter().copied().find(|word| word.starts_with("http") && word.contains("://")));
    let flagged = bridged.array_windows().filter(|[flag, _]| *flag == "--header");
    headers.extend(flagged.filter_map(|[_, header]| header.split_once(':')));

    let Some(url) = url else { return Candidate::named(name) };
    let (url, variables) = with_placeholders(url, inputs);
    let headers = headers
        .into_iter()
        .map(|(name, value)| header(name.trim(), value.trim(), entry, inputs))
        .collect();
    let transport =
        entry["type"].as_str().filter(|kind| *kind == "sse").unwrap_or("streamable-http");
    let client_id = entry["oauth"]["clientId"].as_str().or(entry["auth"]["CLIENT_ID"].as_str());
    let mut candidate = Candidate::named(name);
    candidate.server.description = entry["description"].as_str().map(str::to_owned);
    candidate.server.remotes =
        vec![Remote { transport: transport.to_owned(), url, variables, headers }];
    candidate.auth = client_id.map(|_| Auth::Oauth);
    candidate.client_id = client_id.map(|id| if id.contains("${") { "" } else { id }.to_owned());
    candidate
}

fn header(name: &str, value: &str, entry: &Value, inputs: &Value) -> Input {
    const HINTS: [&str; 8] =
        ["auth", "key", "token", "secret", "pass", "session", "cookie", "sign"];
    // The bridge's documentation keeps `Bearer …` in a variable, because of its space.
    let variable = value.strip_prefix("${").and_then(|rest| rest.strip_suffix('}'));
    let value = variable
        .and_then(|name| entry["env"][name].as_str())
        .filter(|it| it.contains(' '))
        .unwrap_or(value);
    let (mut value, variables) = with_placeholders(value, inputs);
    let is_secret = HINTS.iter().any(|hint| name.to_ascii_lowercase().contains(hint))
        || value.starts_with("Bearer ");
    // Clients send no scheme of their own, so none is to be guessed.
    if is_secret && !value.contains([' ', '{']) {
        value = "{token}".to_owned();
    }
    let value = Some(value).filter(|value| is_secret || !is_opaque(value));
    Input {
        name: name.to_owned(),
        value,
        variables,
        is_secret,
        is_required: true,
        ..Input::default()
    }
}

/// An id or a key, which is its owner's and no part of a template.
fn is_opaque(value: &str) -> bool {
    let mut words = value.split(|c: char| !c.is_ascii_alphanumeric());
    mask_text(value) != value
        || words.any(|word| word.len() >= 12 && word.contains(|c: char| c.is_ascii_digit()))
}

/// Rewrites `${input:x}`, `${env:X}`, `${X}` and `${X:-default}` as `{x}`, and describes each.
fn with_placeholders(text: &str, inputs: &Value) -> (String, BTreeMap<String, Input>) {
    let (mut pieces, mut variables) = (text.split("${"), BTreeMap::new());
    let mut rewritten = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (inner, rest) = piece.split_once('}').unwrap_or((piece, ""));
        let (source, default) = inner.split_once(":-").unwrap_or((inner, ""));
        let name = source.rsplit(':').next().unwrap_or_default();
        let input = inputs
            .as_array()
            .into_iter()
            .flatten()
            .find(|input| input["id"] == name)
            .unwrap_or(&Value::Null);
        let is_secret = input["password"] == true || SecretKind::named(name).is_some();
        let default = input["default"].as_str().unwrap_or(default);
        let options = input["options"].as_array().into_iter().flatten();
        let variable = Input {
            description: input["description"].as_str().map(str::to_owned),
            default: (!default.is_empty() && (is_secret || !is_opaque(default)))
                .then(|| default.to_owned()),
            choices: options
                .filter_map(|it| it.get("value").unwrap_or(it).as_str())
                .map(str::to_owned)
                .collect(),
            is_secret,
            ..Input::default()
        };
        variables.insert(name.to_owned(), variable);
        rewritten += &format!("{{{name}}}{rest}");
    }
    (rewritten, variables)
}
