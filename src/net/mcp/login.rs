//! How a server wants its users to sign in. No client is ever registered.

use reqwest::{
    Response, StatusCode,
    header::{HeaderMap, WWW_AUTHENTICATE},
};
use serde::Deserialize;
use url::Url;

use crate::catalogue::ProbeOutcome;
use crate::net::guard::Guarded;

#[derive(Deserialize)]
struct Resource {
    authorization_servers: Vec<Url>,
    resource_name: Option<String>,
}

#[derive(Deserialize)]
struct AuthorizationServer {
    issuer: Url,
    registration_endpoint: Option<String>,
    #[serde(default)]
    client_id_metadata_document_supported: bool,
}

pub(super) fn is_demanded(response: &Response) -> bool {
    let has_challenge = response.headers().contains_key(WWW_AUTHENTICATE);
    response.status() == StatusCode::UNAUTHORIZED
        || (response.status() == StatusCode::FORBIDDEN && has_challenge)
}

pub(super) struct OAuthLogin {
    pub(super) outcome: ProbeOutcome,
    /// What the service calls itself.
    pub(super) name: Option<String>,
}

/// With no metadata to be had, the server probably takes an API key.
pub(super) async fn discover(
    client: &Guarded,
    url: &Url,
    headers: &HeaderMap,
) -> Option<OAuthLogin> {
    let named = headers.get_all(WWW_AUTHENTICATE).iter().find_map(|challenge| {
        let (_, rest) = challenge.to_str().ok()?.split_once("resource_metadata=")?;
        rest.trim_start_matches('"').split(['"', ',', ' ']).next()?.parse::<Url>().ok()
    });
    let well_known = [path_of(url), ""]
        .map(|path| at(url, &format!("/.well-known/oauth-protected-resource{path}")));
    let (mut issuer, mut name) = (None, None);
    for place in named.map_or(well_known.to_vec(), |named| vec![named]) {
        if let Some((_, resource)) = client.json::<Resource>(place).await {
            (issuer, name) =
                (resource.authorization_servers.into_iter().next(), resource.resource_name);
            break;
        }
    }
    // Under the 2025-03-26 revision, a server has no resource metadata and is its own issuer.
    let issuer = issuer.unwrap_or_else(|| at(url, "/"));
    let path = path_of(&issuer);
    let mut places = vec![
        format!("/.well-known/oauth-authorization-server{path}"),
        format!("/.well-known/openid-configuration{path}"),
        format!("{path}/.well-known/openid-configuration"),
    ];
    places.dedup();
    for place in places {
        if let Some((_, server)) = client.json::<AuthorizationServer>(at(&issuer, &place)).await {
            let registers = server.registration_endpoint.is_some()
                || server.client_id_metadata_document_supported;
            let outcome =
                if registers { ProbeOutcome::NeedsSignIn } else { ProbeOutcome::NeedsClientId };
            return (server.issuer == issuer).then_some(OAuthLogin { outcome, name });
        }
    }
    None
}

fn path_of(url: &Url) -> &str {
    url.path().trim_end_matches('/')
}

fn at(origin: &Url, path: &str) -> Url {
    let mut url = origin.clone();
    url.set_path(path);
    url.set_query(None);
    url.set_fragment(None);
    url
}
