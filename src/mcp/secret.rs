//! The header that carries a token, and the variable that a client keeps the token in.

use sha2::{Digest, Sha256};
use url::Url;

use crate::{
    seed::DocId,
    template::{Role, RoleName, Template, UrlPattern},
    text::hex,
};

/// Too many for a publisher to find a host whose variable is another's.
const DIGEST_BYTES: usize = 12;

/// Clients expand `${…}` from the environment, so nothing that an author wrote may hold it.
pub(crate) fn is_literal(text: &str) -> bool {
    text.chars().all(|c| matches!(c, ' '..='~') && !"{}".contains(c))
}

/// The first words of `text`, in lower-case ASCII.
pub(super) fn slug(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let mut slug = words.take(5).collect::<Vec<_>>().join("-").to_ascii_lowercase();
    slug.truncate(48);
    if slug.is_empty() { "connector".to_owned() } else { slug }
}

pub(crate) struct SecretHeader {
    pub(crate) name: String,
    /// What stands before the token, with its space.
    pub(crate) prefix: String,
    pub(crate) variable: String,
    pub(crate) role: RoleName,
}

impl SecretHeader {
    /// One for each credential that goes in a header. `url` is the service's, filled in or not.
    pub(crate) fn all(id: &DocId, template: &Template, url: &str) -> Vec<Self> {
        let header = |role: &Role| {
            let stem = match role.name {
                RoleName::Token => "TOKEN",
                RoleName::ExtraToken => "EXTRA_TOKEN",
                RoleName::Basic => "BASIC",
                RoleName::Oauth | RoleName::Dsn => return None,
            };
            let (name, prefix) = role.header_start()?;
            let variable = format!("MCP_{stem}_{}", variable(id, template, url));
            Some(Self { name: name.to_owned(), prefix, variable, role: role.name })
        };
        template.roles.iter().filter_map(header).collect()
    }

    /// What a client asks its user for.
    pub(crate) fn label(&self) -> &'static str {
        match self.role {
            RoleName::Basic => "user name and password, as base64 of name:password",
            RoleName::ExtraToken => "second token",
            _ => "token",
        }
    }
}

/// Clients share a variable among all servers that name it, so its name follows where the token
/// goes. While a param leaves that open, it also follows the template and what that proposes.
fn variable(id: &DocId, template: &Template, url: &str) -> String {
    let pattern = UrlPattern::new(url);
    let params =
        template.params.iter().filter(|param| pattern.in_origin().any(|at| at.name == param.name));
    let presets: Vec<_> = params.map(|param| (&param.default, &param.choices)).collect();
    let (host, destination) = match Url::parse(&url[..pattern.origin_end]) {
        Ok(url) if presets.is_empty() => {
            (url.host_str().unwrap_or_default().to_owned(), url.origin().ascii_serialization())
        }
        _ => {
            (pattern.display_host(), serde_json::json!([id, pattern.origin(), presets]).to_string())
        }
    };
    let digest = hex(&Sha256::digest(destination)[..DIGEST_BYTES]);
    format!("{}_{digest}", slug(&host).replace('-', "_")).to_ascii_uppercase()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::seed::SigningKey;

    #[test]
    fn only_one_origin_shares_a_variable() {
        let id = DocId::home(SigningKey::from_secret(&[1; 32]).principal());
        let of = |url| variable(&id, &Template::default(), url);
        assert_eq!(of("https://a.example/one"), of("HTTPS://A.example:443/two"));
        for other in ["https://a-b.example", "https://a.b.example:8443", "http://a.b.example"] {
            assert_ne!(of("https://a.b.example"), of(other));
        }
    }
}
