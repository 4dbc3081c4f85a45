//! Maps a server to a template, and keeps note of what that loses.

mod headers;

use std::collections::BTreeMap;

use anyhow::{anyhow, bail, ensure};
use itertools::Itertools;

use self::NoteKind::{Dropped, Guessed, Warning};
use super::{Candidate, names};
use crate::{
    lint::{self, Severity, quote},
    mcp::{Input, Remote},
    seed::{Attributes, Block, Document, Value, markdown},
    template::{
        ParamKind, UrlPattern, is_https_url,
        limits::{MAX_NAME_CHARS, MAX_TEXT_CHARS, MAX_URL_BYTES},
        one_line, placeholders_in,
    },
};

/// Every remote is tried in turn, up to this many.
const MAX_ATTEMPTS: usize = 32;

#[derive(PartialEq, strum::Display)]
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
pub(crate) fn import(candidate: &Candidate, chosen: Option<usize>) -> anyhow::Result<Imported> {
    convert(candidate, chosen).map_err(|refusal| anyhow!(candidate.printable(&refusal.to_string())))
}

fn convert(candidate: &Candidate, chosen: Option<usize>) -> anyhow::Result<Imported> {
    if let Some(refusal) = &candidate.refusal {
        bail!("{refusal}");
    }
    let server = &candidate.server;
    let count = server.remotes.len();
    ensure!(
        count > 0,
        "it has no remote, and a local stdio server has no URL for the `mcp` executor"
    );
    let mut remotes: Vec<_> = (1..)
        .zip(&server.remotes)
        .filter(|(number, _)| chosen.is_none_or(|chosen| chosen == *number))
        .collect();
    remotes.sort_by_key(|(_, remote)| remote.transport == "sse");

    let mut refusals = Vec::new();
    for (number, remote) in remotes.into_iter().take(MAX_ATTEMPTS) {
        let mut converter = Converter {
            candidate,
            remote,
            keys: Attributes::new(),
            params: Attributes::new(),
            notes: Vec::new(),
        };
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
    candidate: &'a Candidate,
    remote: &'a Remote,
    keys: Attributes,
    params: Attributes,
    notes: Vec<(NoteKind, String)>,
}

fn map<const N: usize>(entries: [(&str, Option<Value>); N]) -> Value {
    Value::Map(
        entries.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))).collect(),
    )
}

impl Converter<'_> {
    fn note(&mut self, kind: NoteKind, text: impl AsRef<str>) {
        self.notes.push((kind, self.candidate.printable(text.as_ref())));
    }

    fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.keys.insert(key.to_owned(), value.into());
    }

    /// Text from the source, on one line and without secrets.
    fn prose(&self, text: Option<&String>) -> Option<String> {
        let text = self.candidate.without_secrets(text?).replace(char::is_control, " ");
        Some(one_line(&text, MAX_TEXT_CHARS - 1)).filter(|line| !line.is_empty())
    }

    fn run(mut self) -> anyhow::Result<Imported> {
        let (candidate, server) = (self.candidate, &self.candidate.server);
        match self.remote.transport.as_str() {
            "stdio" => bail!("a local stdio server has no URL for the `mcp` executor"),
            "sse" => self.note(Warning, "the remote uses MCP's deprecated SSE transport"),
            _ => {}
        }
        let url = self.url()?;
        let headers = self.headers()?;
        let title = self.prose(server.title.as_ref()).filter(|title| names::is_telling(title));
        let name = title.unwrap_or_else(|| {
            let name =
                names::display_name(&candidate.label(), &UrlPattern::new(&url).display_host());
            self.note(Guessed, format!("the name {}", quote(&name)));
            name
        });
        self.set("name", &*one_line(&name, MAX_NAME_CHARS - 1));
        self.set("executor", "mcp");
        self.set("mode", "read");
        self.set("service", map([("url", Some(Value::Text(url))), ("headers", headers)]));
        if !self.params.is_empty() {
            self.set("params", Value::Map(self.params.clone()));
        }
        self.note(Guessed, "`mode: read`; set `mode: all` if the agent should write");
        let others = server.others.keys().map(|key| quote(key)).join(", ");
        if !others.is_empty() {
            self.note(Dropped, format!("{others}, which a template has no place for"));
        }
        let content = self.describe(&name);

        let text =
            markdown::render(&Document { metadata: std::mem::take(&mut self.keys), content });
        for finding in lint::check_source("server.md", &text).findings {
            let sentence = format!("{} ({})", finding.message, finding.rule);
            ensure!(finding.severity == Severity::Warning, sentence);
            self.note(Warning, sentence);
        }
        Ok(Imported { text, notes: self.notes })
    }

    fn url(&mut self) -> anyhow::Result<String> {
        const IN_HEADER: &str = "and a template can only send one in a header";
        let (url, variables) = (self.remote.url.trim(), &self.remote.variables);
        ensure!(
            self.candidate.without_own_secrets(url) == url,
            "its URL holds a secret, {IN_HEADER}"
        );
        let is_in = |text: &str, name: &str| text.contains(&format!("{{{name}}}"));
        for (name, variable) in variables {
            ensure!(
                !variable.is_secret || !is_in(url, name),
                "its URL holds the secret {}, {IN_HEADER}",
                quote(name)
            );
            let mut texts = self.remote.headers.iter().filter_map(|header| header.value.as_deref());
            if !is_in(url, name) && !texts.any(|text| is_in(text, name)) {
                self.note(
                    Dropped,
                    format!("the variable {}, which is not in the URL", quote(name)),
                );
            }
        }
        let (url, inputs) = with_params(url, variables.iter())?;
        for placeholder in UrlPattern::new(&url).placeholders {
            self.param(placeholder.name, placeholder.kind, inputs.get(placeholder.name).copied());
        }
        Ok(url)
    }

    /// Declares the params of a header's value.
    fn params_of(&mut self, value: &str, inputs: &BTreeMap<String, &Input>) {
        placeholders_in(value)
            .for_each(|(name, _)| self.param(name, ParamKind::Text, inputs.get(name).copied()));
    }

    fn param(&mut self, name: &str, kind: ParamKind, input: Option<&Input>) {
        if self.params.contains_key(name) {
            return;
        }
        let undeclared = Input::default();
        let input = input.unwrap_or(&undeclared);
        let description = self.prose(input.description.as_ref()).unwrap_or_else(|| {
            self.note(Guessed, format!("the description of the param {}", quote(name)));
            format!("The value for {name}")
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
        let choices = Vec::from_iter(choices.into_iter().map(|choice| choice.as_str().into()));
        let entry = match default.is_none() && choices.is_empty() {
            true => Value::Text(description),
            false => map([
                ("description", Some(Value::Text(description))),
                ("default", default.map(|default| default.as_str().into())),
                ("choices", (!choices.is_empty()).then_some(Value::List(choices))),
            ]),
        };
        self.params.insert(name.to_owned(), entry);
    }

    /// Sets the keys that only describe the service, and gives the guide.
    fn describe(&mut self, name: &str) -> Vec<Block> {
        let Candidate { server, icon, deprecated, is_mirror, .. } = self.candidate;
        let repository = server.repository.as_ref().and_then(|it| it.url.as_ref());
        for (key, address) in [
            ("homepage", server.website.as_ref()),
            ("repository", repository),
            ("icon", icon.as_ref()),
        ] {
            match self.prose(address) {
                Some(url) if is_https_url(&url) => self.set(key, &*url),
                Some(_) => self.note(Dropped, format!("the {key}, which is no https URL")),
                None => {}
            }
        }
        let mirrored = is_mirror.then_some(&server.name);
        for (key, text) in [
            ("summary", server.description.as_ref()),
            ("deprecated", deprecated.as_ref()),
            ("mirroredFrom", mirrored),
        ] {
            self.prose(text).into_iter().for_each(|text| self.set(key, &*text));
        }
        let text = self.prose(server.description.as_ref());
        let text =
            text.unwrap_or_else(|| format!("Use this connector when a request concerns {name}."));
        vec![Block { kind: "Paragraph".into(), text, ..Block::default() }]
    }
}

/// Fills in the variables that have a fixed value, and gives the others names that a param may have.
fn with_params<'a>(
    text: &str,
    variables: impl Iterator<Item = (&'a String, &'a Input)>,
) -> anyhow::Result<(String, BTreeMap<String, &'a Input>)> {
    let (mut text, mut inputs) = (text.to_owned(), BTreeMap::new());
    for (name, variable) in variables {
        let (placeholder, param) = (format!("{{{name}}}"), param_name(name));
        let fixed = variable.value.clone().filter(|_| lint::SecretKind::named(name).is_none());
        let filling = fixed.unwrap_or_else(|| format!("{{{param}}}"));
        let growth = text.matches(&placeholder).count() * filling.len();
        ensure!(
            text.len().max(growth) <= MAX_URL_BYTES,
            "its URL or a header is longer than 2,048 bytes"
        );
        text = text.replace(&placeholder, &filling);
        inputs.insert(param, variable);
    }
    Ok((text, inputs))
}

fn param_name(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-")
}
