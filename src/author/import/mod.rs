//! Maps a server to a template, and keeps note of what that loses.

mod read;

use anyhow::{Context, anyhow, bail, ensure};
use itertools::Itertools;

use self::NoteKind::{Dropped, Guessed, Warning};
use crate::{
    lint::{self, Severity, quote},
    mcp::{Input, Remote, ServerJson},
    seed::{Attributes, Block, Document, Value, markdown},
    template::{Placeholder, UrlPattern, is_https_url},
    text::visible,
};

/// Every remote is tried in turn, up to this many.
const MAX_ATTEMPTS: usize = 32;

#[derive(strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum NoteKind {
    Dropped,
    Guessed,
    Warning,
}

pub(crate) struct Imported {
    pub text: String,
    pub notes: Vec<(NoteKind, String)>,
}

/// `chosen` counts remotes from 1. The notes and the error are safe to print.
pub(crate) fn import(server: &ServerJson, chosen: Option<usize>) -> anyhow::Result<Imported> {
    convert(server, chosen).map_err(|refusal| anyhow!(printable(server, &refusal.to_string())))
}

fn printable(server: &ServerJson, text: &str) -> String {
    visible(&lint::mask_text(&server.without_secrets(text)))
}

fn convert(server: &ServerJson, chosen: Option<usize>) -> anyhow::Result<Imported> {
    let count = server.remotes.len();
    ensure!(
        count > 0,
        "it has no `remotes`, and a local stdio server has no URL for the `mcp` executor"
    );
    let mut candidates: Vec<_> = (1..)
        .zip(&server.remotes)
        .filter(|(number, _)| chosen.is_none_or(|chosen| chosen == *number))
        .collect();
    candidates.sort_by_key(|(_, remote)| remote.transport == "sse");

    let mut refusals = Vec::new();
    for (number, remote) in candidates.into_iter().take(MAX_ATTEMPTS) {
        let mut converter =
            Converter { server, remote, keys: Attributes::new(), notes: Vec::new() };
        if count > 1 {
            converter.note(
                Dropped,
                format!("every remote but number {number} of {count}; `--remote N` picks another"),
            );
        }
        for (number, refusal) in &refusals {
            converter.note(Dropped, format!("remote {number}, because {refusal}"));
        }
        match converter.run() {
            Ok(imported) => return Ok(imported),
            Err(refusal) => refusals.push((number, refusal)),
        }
    }
    Err(refusals
        .into_iter()
        .next()
        .map_or_else(|| anyhow!("`--remote` must be from 1 to {count}"), |(_, refusal)| refusal))
}

struct Converter<'a> {
    server: &'a ServerJson,
    remote: &'a Remote,
    keys: Attributes,
    notes: Vec<(NoteKind, String)>,
}

fn map<const N: usize>(entries: [(&str, Option<Value>); N]) -> Value {
    Value::Map(
        entries.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect(),
    )
}

impl Converter<'_> {
    fn note(&mut self, kind: NoteKind, text: impl AsRef<str>) {
        self.notes.push((kind, printable(self.server, text.as_ref())));
    }

    fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.keys.insert(key.to_owned(), value.into());
    }

    /// Text from the file, on one line and without secrets.
    fn prose(&self, text: Option<&String>) -> Option<String> {
        let words = text?.split(|c: char| c.is_whitespace() || c.is_control());
        let line = words.filter(|word| !word.is_empty()).join(" ");
        Some(lint::mask_text(&self.server.without_secrets(&line))).filter(|line| !line.is_empty())
    }

    fn run(mut self) -> anyhow::Result<Imported> {
        let server = self.server;
        match self.remote.transport.as_str() {
            "stdio" => bail!("a local stdio server has no URL for the `mcp` executor"),
            "sse" => self.note(Warning, "the remote uses MCP's deprecated SSE transport"),
            _ => {}
        }
        let name = self.prose(server.title.as_ref()).unwrap_or_else(|| {
            let name = server.name.rsplit('/').next().unwrap_or_default();
            self.note(Guessed, format!("the name {}, since there is no `title`", quote(name)));
            name.to_owned()
        });
        self.set("name", &*name);
        self.set("executor", "mcp");
        self.set("mode", "read");
        self.service()?;
        self.auth()?;
        self.note(Guessed, "`mode: read`; set `mode: all` if the agent should write");
        let others = server.others.keys().map(|key| quote(key)).join(", ");
        if !others.is_empty() {
            self.note(Dropped, format!("{others}, which a template has no place for"));
        }
        let content = self.guide(&name);

        let text =
            markdown::render(&Document { metadata: std::mem::take(&mut self.keys), content });
        for finding in lint::check_source("server.md", &text).findings {
            let sentence = format!("{} ({})", finding.message, finding.rule);
            ensure!(finding.severity == Severity::Warning, sentence);
            self.note(Warning, sentence);
        }
        Ok(Imported { text, notes: self.notes })
    }

    fn service(&mut self) -> anyhow::Result<()> {
        let variables = &self.remote.variables;
        let mut url = self.remote.url.trim().to_owned();
        ensure!(url.len() <= 2048, "its URL is longer than 2,048 bytes");
        ensure!(
            self.server.without_secrets(&url) == url,
            "its URL holds a secret, and a template can only send one in a header"
        );
        let mut inputs = std::collections::HashMap::new();
        for (name, variable) in variables {
            let (placeholder, quoted) = (format!("{{{name}}}"), quote(name));
            if !url.contains(&placeholder) {
                self.note(Dropped, format!("the variable {quoted}, which is not in the URL"));
                continue;
            }
            ensure!(
                !variable.is_secret,
                "its URL holds the secret {quoted}, and a template can only send one in a header"
            );
            let param = name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-");
            let is_fixed =
                variable.value.as_ref().filter(|_| lint::SecretKind::named(name).is_none());
            url = url.replace(&placeholder, is_fixed.unwrap_or(&format!("{{{param}}}")));
            ensure!(url.len() <= 2048, "its URL is longer than 2,048 bytes");
            inputs.insert(param, variable);
        }
        let pattern = UrlPattern::new(&url);
        let (mut params, undeclared) = (Attributes::new(), Input::default());
        for placeholder in &pattern.placeholders {
            if !params.contains_key(placeholder.name) {
                let input = inputs.get(placeholder.name).copied().unwrap_or(&undeclared);
                params.insert(placeholder.name.to_owned(), self.param(placeholder, input));
            }
        }
        if !params.is_empty() {
            self.set("params", Value::Map(params));
        }
        self.set("service", map([("url", Some(url.as_str().into()))]));
        Ok(())
    }

    fn param(&mut self, Placeholder { name, kind, .. }: &Placeholder, input: &Input) -> Value {
        let description = self.prose(input.description.as_ref()).unwrap_or_else(|| {
            self.note(Guessed, format!("the description of the param {}", quote(name)));
            format!("The value for {name} in the service's address")
        });
        let choices: Vec<&String> =
            input.choices.iter().filter(|choice| kind.check(choice).is_ok()).collect();
        let default = input.default.as_ref().filter(|default| {
            kind.check(default).is_ok() && (choices.is_empty() || choices.contains(default))
        });
        if choices.len() < input.choices.len() || default != input.default.as_ref() {
            let what = format!("a default or choice of {}", quote(name));
            self.note(Dropped, what + " that does not fit its place in the URL");
        }
        if default.is_none() && choices.is_empty() {
            return Value::Text(description);
        }
        let choices: Vec<Value> =
            choices.into_iter().map(|choice| choice.as_str().into()).collect();
        map([
            ("description", Some(Value::Text(description))),
            ("default", default.map(|default| default.as_str().into())),
            ("choices", (!choices.is_empty()).then_some(Value::List(choices))),
        ])
    }

    fn auth(&mut self) -> anyhow::Result<()> {
        let remote = self.remote;
        let (mut credentials, mut others): (Vec<&Input>, Vec<&Input>) =
            remote.headers.iter().partition(|header| header.is_credential(remote));
        credentials.sort_by_key(|header| {
            (!header.is_required, !header.name.eq_ignore_ascii_case("authorization"))
        });
        others.extend(credentials.iter().skip(1));
        for header in others {
            let is_implied =
                ["accept", "content-type"].contains(&&*header.name.to_ascii_lowercase());
            ensure!(
                !header.is_required || is_implied,
                "it requires the header {}, and a template sends no header but one credential's",
                quote(&header.name)
            );
            self.note(Dropped, format!("the header {}", quote(&header.name)));
        }
        let Some(header) = credentials.first() else {
            self.note(Guessed, "`auth: oauth`, since the file names no secret; set `auth: none` if there is no login");
            self.set("auth", "oauth");
            return Ok(());
        };
        if !header.is_marked_secret(remote) {
            self.note(Guessed, format!("that the header {} is a secret", quote(&header.name)));
        }
        if !header.is_required {
            self.note(Guessed, "`auth: secret`, though the header is optional; the service may also take `oauth` or `none`");
        }
        let token = self.token(header)?;
        self.set("auth", "secret");
        self.set("secrets", map([("token", Some(token))]));
        Ok(())
    }

    fn token(&mut self, header: &Input) -> anyhow::Result<Value> {
        let is_authorization = header.name.eq_ignore_ascii_case("authorization");
        let is_literal = |value: &String| !value.contains('{');
        let mut inputs = header.variables.values().chain([header]);
        if inputs
            .any(|input| input.default.is_some() || input.value.as_ref().is_some_and(is_literal))
        {
            let what = format!("the secret's own value in {}", quote(&header.name));
            self.note(Dropped, what + "; revoke it if it is a real one");
        }
        let prefix = match header.value.as_ref().filter(|value| !is_literal(value)) {
            Some(value) => prefix_of(value).with_context(|| {
                format!("the header {} holds more than a word and one secret", quote(&header.name))
            })?,
            None => {
                let samples =
                    [&header.value, &header.default, &header.placeholder].into_iter().flatten();
                let mut schemes = samples.filter_map(|sample| Some(sample.split_once(' ')?.0));
                let scheme = schemes.find(|scheme| {
                    ["Bearer", "Basic", "Token", "App", "Key", "ApiKey"].contains(scheme)
                });
                if scheme.is_none() && is_authorization {
                    self.note(
                        Guessed,
                        "that the token follows `Bearer`; `secrets.token.prefix` sets another word",
                    );
                }
                scheme.unwrap_or(if is_authorization { "Bearer" } else { "" })
            }
        };
        let described = header
            .variables
            .values()
            .chain([header])
            .find_map(|input| self.prose(input.description.as_ref()));
        let description = described
            .filter(|text| text.contains(' '))
            .unwrap_or_else(|| "An API key or token for the service".to_owned());
        let is_default_prefix = prefix == if is_authorization { "Bearer" } else { "" };
        Ok(map([
            ("description", Some(Value::Text(description))),
            ("header", Some(header.name.as_str().into())),
            ("prefix", (!is_default_prefix).then(|| prefix.into())),
        ]))
    }

    fn guide(&mut self, name: &str) -> Vec<Block> {
        let server = self.server;
        let description = self.prose(server.description.as_ref());
        let website = self.prose(server.website.as_ref());
        let repository =
            self.prose(server.repository.as_ref().and_then(|repository| repository.url.as_ref()));
        if let Some(summary) = &description {
            self.set("summary", &**summary);
        }
        if let Some(homepage) = website.as_deref().filter(|url| is_https_url(url)) {
            self.set("homepage", homepage);
        }
        let version = server.version.as_ref().map_or_default(|it| format!(", version {it}"));
        let paragraphs = [
            description
                .or_else(|| Some(format!("Use this connector when a request concerns {name}."))),
            website.map(|url| format!("Website: {url}")),
            repository.map(|url| format!("Source: {url}")),
            Some(format!("Imported from the server.json of {}{version}.", server.name)),
        ];
        paragraphs
            .into_iter()
            .flatten()
            .map(|text| Block { kind: "Paragraph".into(), text, ..Block::default() })
            .collect()
    }
}

/// The `Bearer` of `Bearer {token}`.
fn prefix_of(value: &str) -> Option<&str> {
    let (before, rest) = value.split_once('{')?;
    let (before, after) =
        (before.trim_end_matches('$'), rest.trim_start_matches('{').split_once('}')?.1);
    let word = before.trim();
    let is_word =
        word.len() <= 16 && word.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'-');
    (is_word
        && (word.is_empty() || before.ends_with(' '))
        && after.trim_matches(['}', ' ']).is_empty())
    .then_some(word)
}
