//! A template as a `server.json`. It never mentions `mode`, which other clients do not enforce.

use std::collections::BTreeMap;

use serde::Serialize;

use super::name;
use crate::{
    mcp::{SecretHeader, is_literal},
    seed::{DocId, Version},
    store::Entry,
    template::{Param, Template, one_line},
    web::PublicUrl,
};

const SCHEMA: &str = "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json";
/// With room for an ellipsis.
const MAX_TEXT_CHARS: usize = 99;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Server {
    #[serde(rename = "$schema")]
    schema: &'static str,
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    title: Option<String>,
    description: String,
    version: String,
    website_url: String,
    remotes: Vec<Remote>,
}

#[derive(Serialize)]
struct Remote {
    r#type: &'static str,
    url: String,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    variables: BTreeMap<String, Input>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    headers: Vec<Header>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Input {
    description: String,
    is_required: bool,
    is_secret: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    default: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    choices: Vec<String>,
}

#[derive(Serialize)]
struct Header {
    name: String,
    #[serde(flatten)]
    input: Input,
    value: String,
    variables: BTreeMap<String, Input>,
}

impl Server {
    /// With no `template`, only enough to say which version is gone.
    pub(super) fn new(
        site: &PublicUrl,
        entry: &Entry,
        version: &Version,
        template: Option<Template>,
    ) -> Self {
        let texts = template.iter().flat_map(|template| [&template.summary, &template.name]);
        let description = texts.map(String::as_str).find(|text| !text.is_empty());
        Self {
            schema: SCHEMA,
            name: name::of(entry),
            title: template.as_ref().map(|template| one_line(&template.name, MAX_TEXT_CHARS)),
            description: one_line(description.unwrap_or("Removed."), MAX_TEXT_CHARS),
            version: name::of_version(version),
            website_url: format!("{site}{}?v={version}", entry.id.web_path()),
            remotes: template
                .and_then(|template| Remote::new(&entry.id, template))
                .into_iter()
                .collect(),
        }
    }
}

impl Remote {
    fn new(id: &DocId, mut template: Template) -> Option<Self> {
        let url = template.service.take()?.url;
        let header = SecretHeader::new(id, &template, &url);
        if header.as_ref().is_some_and(|header| !is_literal(&header.prefix)) {
            return None;
        }
        let description = template.roles.pop().and_then(|role| role.description);
        let is_used = |param: &Param| url.contains(&format!("{{{}}}", param.name));
        let variable = |Param { name, description, default, mut choices, .. }| {
            // Some clients expand `${…}` from the environment, which no author may ask for.
            let default = Option::filter(default, |text: &String| !text.contains('{'));
            Vec::retain(&mut choices, |text: &String| !text.contains('{'));
            (name, Input { description, is_required: true, is_secret: false, default, choices })
        };
        Some(Self {
            r#type: if crate::template::is_sse_endpoint(&url) { "sse" } else { "streamable-http" },
            variables: template.params.into_iter().filter(is_used).map(variable).collect(),
            headers: header
                .into_iter()
                .map(|header| Header::new(header, description.as_deref()))
                .collect(),
            url,
        })
    }
}

impl Header {
    fn new(SecretHeader { name, prefix, variable }: SecretHeader, about: Option<&str>) -> Self {
        let secret = || Input {
            description: about.unwrap_or("Your token").to_owned(),
            is_required: true,
            is_secret: true,
            default: None,
            choices: Vec::new(),
        };
        let value = format!("{prefix}{{{variable}}}");
        Self { name, input: secret(), value, variables: [(variable, secret())].into() }
    }
}
