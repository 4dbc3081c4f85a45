//! A template as a `server.json`. It never mentions `mode`, which other clients do not enforce.

use std::collections::BTreeMap;

use serde::Serialize;

use super::name;
use crate::{
    seed::Version,
    store::Entry,
    template::{Param, Role, Template, one_line},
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
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    variables: BTreeMap<&'static str, Input>,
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
        // The Registry allows 255 characters, which a merge of five heads passes.
        let text = Some(version.to_string()).filter(|text| text.len() <= 255);
        Self {
            schema: SCHEMA,
            name: name::of(entry),
            title: template.as_ref().map(|template| one_line(&template.name, MAX_TEXT_CHARS)),
            description: one_line(description.unwrap_or("Removed."), MAX_TEXT_CHARS),
            version: text.unwrap_or_else(|| version.short().chars().take(255).collect()),
            website_url: format!("{site}{}?v={version}", entry.id.web_path()),
            remotes: template.and_then(Remote::new).into_iter().collect(),
        }
    }
}

impl Remote {
    fn new(Template { service, params, roles, .. }: Template) -> Option<Self> {
        let url = service?.url;
        let is_used = |param: &Param| url.contains(&format!("{{{}}}", param.name));
        let variable = |Param { name, description, default, mut choices, .. }| {
            // Some clients expand `${…}` from the environment, which no author may ask for.
            let default = Option::filter(default, |text: &String| !text.contains('{'));
            Vec::retain(&mut choices, |text: &String| !text.contains('{'));
            (name, Input { description, is_required: true, is_secret: false, default, choices })
        };
        Some(Self {
            r#type: if crate::template::is_sse_endpoint(&url) { "sse" } else { "streamable-http" },
            variables: params.into_iter().filter(is_used).map(variable).collect(),
            headers: roles.into_iter().filter_map(Header::new).collect(),
            url,
        })
    }
}

impl Header {
    fn new(Role { header, prefix, description, .. }: Role) -> Option<Self> {
        let secret = || Input {
            description: description.clone().unwrap_or_else(|| "Your token".to_owned()),
            is_required: true,
            is_secret: true,
            default: None,
            choices: Vec::new(),
        };
        let value = prefix
            .filter(|prefix| !prefix.contains('{'))
            .map(|prefix| format!("{prefix} {{token}}"));
        let variables = value.iter().map(|_| ("token", secret())).collect();
        Some(Self { name: header?, input: secret(), value, variables })
    }
}
