//! A remote's headers become roles and `service.headers`.

use anyhow::{Context, ensure};

use super::{
    Converter,
    NoteKind::{Dropped, Guessed},
    map, param_name, with_params,
};
use crate::{
    lint::quote,
    mcp::Input,
    seed::{Attributes, Value},
    template::{Auth, CLIENT_ID, ParamKind, RoleName},
};

impl Converter<'_> {
    /// Sets `auth` and `secrets`, and gives the headers that are no secret.
    pub(super) fn headers(&mut self) -> anyhow::Result<Option<Value>> {
        let remote = self.remote;
        let (credentials, others) =
            remote.headers.iter().partition(|header| header.is_credential(remote));
        self.auth(credentials)?;
        let mut plain = Attributes::new();
        for header in Vec::into_iter(others) {
            let is_implied = ["accept", "content-type", "mcp-protocol-version"]
                .contains(&&*header.name.to_ascii_lowercase());
            let value = match &header.value {
                Some(value) if !is_implied => {
                    let (value, inputs) =
                        with_params(value, remote.variables.iter().chain(&header.variables))?;
                    self.params_of(&value, &inputs);
                    value
                }
                None if !is_implied && (header.is_required || header.default.is_some()) => {
                    let name =
                        param_name(header.name.to_ascii_lowercase().trim_start_matches("x-"));
                    self.param(&name, ParamKind::Text, Some(header));
                    format!("{{{name}}}")
                }
                _ => {
                    self.note(Dropped, format!("the header {}", quote(&header.name)));
                    continue;
                }
            };
            plain.insert(header.name.clone(), Value::Text(self.candidate.without_secrets(&value)));
        }
        Ok((!plain.is_empty()).then_some(Value::Map(plain)))
    }

    fn auth(&mut self, mut credentials: Vec<&Input>) -> anyhow::Result<()> {
        credentials.sort_by_key(|header| {
            (!header.is_required, !header.name.eq_ignore_ascii_case("authorization"))
        });
        let required = credentials.iter().filter(|header| header.is_required).count();
        ensure!(
            required <= 2,
            "it requires {required} credentials, and a template has at most two"
        );
        for header in credentials.split_off(required.max(1).min(credentials.len())) {
            self.note(Dropped, format!("the optional header {}", quote(&header.name)));
        }
        let mut secrets = Attributes::new();
        for (header, role) in credentials.into_iter().zip([RoleName::Token, RoleName::ExtraToken]) {
            if !header.is_marked_secret(self.remote) {
                self.note(Guessed, format!("that the header {} is a secret", quote(&header.name)));
            }
            if !header.is_required {
                self.note(Guessed, "`auth: secret`, though the header is optional; the service may also take `oauth` or `none`");
            }
            let (role, details) = self.role(role, header)?;
            secrets.insert(role.to_string(), details);
        }
        let auth = if secrets.is_empty() { self.candidate.auth } else { Some(Auth::Secret) };
        if auth.is_none() {
            self.note(
                Guessed,
                "`auth: oauth`, since no secret is named; set `auth: none` if there is no login",
            );
        }
        self.set("auth", auth.unwrap_or(Auth::Oauth).into_str());
        match &self.candidate.client_id {
            Some(_) if auth == Some(Auth::Secret) => {
                self.note(Dropped, "the OAuth client's id, since a header signs in")
            }
            Some(id) => {
                let description =
                    Some("The id of the OAuth app that is registered for you".to_owned());
                let input = Input {
                    description,
                    default: (!id.is_empty()).then(|| id.clone()),
                    ..Input::default()
                };
                self.param(CLIENT_ID, ParamKind::Text, Some(&input));
            }
            None => {}
        }
        if !secrets.is_empty() {
            self.set("secrets", Value::Map(secrets));
        }
        Ok(())
    }

    fn role(&mut self, role: RoleName, header: &Input) -> anyhow::Result<(RoleName, Value)> {
        let is_authorization = header.name.eq_ignore_ascii_case("authorization");
        let is_literal = |value: &String| !value.contains('{');
        let mut inputs = header.variables.values().chain([header]);
        if inputs
            .any(|input| input.default.is_some() || input.value.as_ref().is_some_and(is_literal))
        {
            let what = format!("the secret's own value in {}", quote(&header.name));
            self.note(Dropped, what + "; revoke it if this source is public");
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
        let description = described.filter(|text| text.contains(' '));
        if is_authorization && prefix == "Basic" && role == RoleName::Token {
            return Ok((
                RoleName::Basic,
                description.as_deref().unwrap_or("Your user name and password").into(),
            ));
        }
        let is_default_prefix = prefix == if is_authorization { "Bearer" } else { "" };
        let details = map([
            (
                "description",
                Some(
                    description.as_deref().unwrap_or("An API key or token for the service").into(),
                ),
            ),
            ("header", Some(header.name.as_str().into())),
            ("prefix", (!is_default_prefix).then(|| prefix.into())),
        ]);
        Ok((role, details))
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
