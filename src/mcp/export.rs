//! A template as a `server.json`. It never mentions `mode`, which other clients do not enforce.

use super::{Input, Remote, SecretHeader, ServerJson, is_literal};
use crate::{
    seed::DocId,
    template::{Param, RoleName, Template, is_sse_endpoint, one_line},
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
    let service = template.service.take()?;
    let mut headers = Vec::new();
    for secret in SecretHeader::all(id, &template, &service.url) {
        let role = template.roles.iter().find(|role| role.name == secret.role)?;
        let description = match (&role.description, secret.role) {
            (Some(own), RoleName::Basic) => format!("{own}. Enter your {}", secret.label()),
            (Some(own), _) => own.clone(),
            (None, _) => format!("Your {}", secret.label()),
        };
        let SecretHeader { name, prefix, variable, .. } = secret;
        let value = Some(is_literal(&prefix).then(|| format!("{prefix}{{{variable}}}"))?);
        let variables = [(variable, required(description.clone(), true))].into();
        headers.push(Input { name, value, variables, ..required(description, true) });
    }
    let variable = |Param { name, description, default, mut choices, .. }| {
        let default = Option::filter(default, |text: &String| !text.contains('{'));
        Vec::retain(&mut choices, |text: &String| !text.contains('{'));
        (name, Input { default, choices, ..required(description, false) })
    };
    let variables_in = |text: &str| {
        let is_used = |param: &&Param| text.contains(&format!("{{{}}}", param.name));
        template.params.iter().filter(is_used).cloned().map(variable).collect()
    };
    headers.extend(service.headers.into_iter().map(|(name, value)| Input {
        variables: variables_in(&value),
        value: Some(value),
        ..Input { name, ..required("A setting of the service".to_owned(), false) }
    }));
    let (variables, url) = (variables_in(&service.url), service.url);
    let transport = if is_sse_endpoint(&url) { "sse" } else { "streamable-http" };
    Some(Remote { transport: transport.to_owned(), url, variables, headers })
}
