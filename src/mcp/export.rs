//! A template as a `server.json`. It never mentions `mode`, which other clients do not enforce.

use super::{Input, Remote, SecretHeader, ServerJson, is_literal};
use crate::{
    seed::DocId,
    template::{Param, Template, is_sse_endpoint, one_line},
};

const SCHEMA: &str = "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json";
/// The schema's limit, less one for an ellipsis.
const MAX_TEXT_CHARS: usize = 99;

impl ServerJson {
    /// All but the name, version and website, which a registry gives. With no `template`, it only
    /// says that the server is gone.
    pub(crate) fn export(id: &DocId, template: Option<Template>) -> Self {
        let texts = template.iter().flat_map(|template| [&template.summary, &template.name]);
        let description = texts.map(String::as_str).find(|text| !text.is_empty());
        Self {
            schema: Some(SCHEMA.to_owned()),
            title: template.as_ref().map(|template| one_line(&template.name, MAX_TEXT_CHARS)),
            description: Some(one_line(description.unwrap_or("Removed."), MAX_TEXT_CHARS)),
            remotes: template.and_then(|template| remote(id, template)).into_iter().collect(),
            ..Self::default()
        }
    }
}

fn required(description: String, is_secret: bool) -> Input {
    Input { description: Some(description), is_required: true, is_secret, ..Input::default() }
}

/// Some clients expand `${…}` from the environment, so no brace that an author wrote is passed on.
fn remote(id: &DocId, mut template: Template) -> Option<Remote> {
    let url = template.service.take()?.url;
    let mut headers = Vec::new();
    if let Some(SecretHeader { name, prefix, variable }) = SecretHeader::new(id, &template, &url) {
        let description = template.roles.pop()?.description.unwrap_or_else(|| "Your token".into());
        let value = Some(is_literal(&prefix).then(|| format!("{prefix}{{{variable}}}"))?);
        let variables = [(variable, required(description.clone(), true))].into();
        headers.push(Input { name, value, variables, ..required(description, true) });
    }
    let is_used = |param: &Param| url.contains(&format!("{{{}}}", param.name));
    let variable = |Param { name, description, default, mut choices, .. }| {
        let default = Option::filter(default, |text: &String| !text.contains('{'));
        Vec::retain(&mut choices, |text: &String| !text.contains('{'));
        (name, Input { default, choices, ..required(description, false) })
    };
    let variables = template.params.into_iter().filter(is_used).map(variable).collect();
    let transport = if is_sse_endpoint(&url) { "sse" } else { "streamable-http" };
    Some(Remote { transport: transport.to_owned(), url, variables, headers })
}
