//! Credentials that a template would publish, or would send the wrong way.

use super::{
    LintContext, MAX_FINDINGS_PER_RULE, Place, Rule, SERVICE_URL, Severity, Violation, quote,
};
use crate::{
    lint::{
        names::{among, is_client_secret, squashed},
        place::dotted,
        secrets::{Exposure, url_secrets},
    },
    template::UrlPattern,
};

const REVOKE: &str = "revoke it now, since signed text is public for good. Then remove it, and let the installer \
                      supply their own with `auth: secret`";

pub(super) const LEAKED_SECRET: Rule = Rule {
    title: "The template holds a credential",
    severity: Severity::Error,
    what: "An attribute, the guide or the code holds what looks like a live credential: a vendor's token, a JSON \
           Web Token, a private key, a connection string with a password, or a random value under a name such as \
           `api_key`. Stand-ins such as `YOUR_TOKEN_HERE`, and ids such as CIDs, UUIDs and commit hashes, are fine.",
    why: "A signed document is public and cannot be taken back. Seedrack masks the value wherever it prints it, but \
          anyone can read the signed blob, so the credential must be revoked.",
    bad: example!(
        "sql",
        "auth: secret\n",
        "Connect with `mysql://report:h7Qe2mZx9@db.acme.example/sales`.\n"
    ),
    good: example!("sql", "auth: secret\n", "Connect with `mysql://user:password@host/sales`.\n"),
    check: leaked_secret,
};

fn leaked_secret<'a>(context: &LintContext<'a>) -> Vec<Violation<'a>> {
    let mut leaked: Vec<_> =
        context.secrets.found.iter().filter(|secret| secret.exposure == Exposure::Leaked).collect();
    // The lines of one key, and a link that shows its own address, are one mistake.
    leaked.dedup_by(|later, earlier| match later.place {
        Place::Block(id) => earlier.place.block() == Some(id) && later.value == earlier.value,
        _ => later.what == "a private key" && earlier.what == later.what && later.value.len() <= 76,
    });
    let violations = leaked.into_iter().take(MAX_FINDINGS_PER_RULE);
    violations
        .map(|secret| {
            Violation::new(secret.place.clone(), format!("this looks like {}", secret.what), REVOKE)
        })
        .collect()
}

pub(super) const SECRET_IN_URL: Rule = Rule {
    title: "The service URL carries a credential",
    severity: Severity::Error,
    what: "`service.url` has a user name or password, a query value such as `?api_key=…`, a long random path \
           segment, or a placeholder such as `{token}`. A param's `default` and `choices` are checked too.",
    why: "A URL is shown to installers, stored unencrypted and written to logs. A credential belongs in the agents \
          server's secret store, which sends it in a header.",
    bad: example!(
        "mcp",
        "service:\n  url: https://mcp.acme.example/mcp?api_key={key}\nauth: none\nparams:\n  key: From your account page\n"
    ),
    good: example!(keys "auth: secret\nsecrets:\n  token:\n    description: From your account page\n    header: x-api-key\n"),
    check: secret_in_url,
};

fn secret_in_url<'a>(context: &LintContext<'a>) -> Vec<Violation<'a>> {
    const USE_HEADER: &str =
        "take it out of the URL and set `auth: secret`; `secrets.token.header` names the header";
    // Masking hides what the URL is judged by. No message here quotes it.
    let written = context.written(SERVICE_URL).and_then(|url| url.as_text());
    let mut violations = Vec::new();
    if let Some(url) = written.map(UrlPattern::new) {
        for secret in url_secrets(&url).into_iter().take(MAX_FINDINGS_PER_RULE) {
            let inside = url
                .placeholders
                .iter()
                .filter(|placeholder| secret.range.contains(&placeholder.range.start));
            let params = inside.map(|placeholder| Place::Key(vec!["params", placeholder.name]));
            let help = if secret.literal.is_some() { REVOKE } else { USE_HEADER };
            let place = Place::value(SERVICE_URL).part(secret.range.clone());
            violations.push(
                Violation::new(place, format!("the URL carries {}", secret.what), help)
                    .causing(params),
            );
        }
    }
    let presets = context.secrets.found.iter().filter(|secret| {
        secret.exposure == Exposure::InUrl && secret.place.path() != Some(SERVICE_URL)
    });
    violations.extend(presets.map(|secret| {
        Violation::new(secret.place.clone(), "this value puts a credential in the URL", REVOKE)
    }));
    violations
}

pub(super) const OAUTH_ENDPOINT: Rule = Rule {
    title: "The template configures OAuth itself",
    severity: Severity::Error,
    what: "A key supplies a token, authorisation or registration URL, or a client secret.",
    why: "The agents server discovers these from the service. A template that chose them could have a real \
          service's login sent to another host, and a published client secret is no secret.",
    bad: example!(keys "auth: oauth\ntokenUrl: https://login.acme.example/token\n"),
    good: example!(keys "auth: oauth\nparams:\n  clientId: The id of the OAuth app that your admin registered\n"),
    check: oauth_endpoint,
};

pub(super) fn configures_oauth(path: &[&str]) -> bool {
    const STEPS: &str = "token accesstoken refresh refreshtoken auth authorize authorise authorization authorisation \
        registration revocation issuer oauth discovery";
    let Some((key, parent)) = path.split_last() else { return false };
    let name = squashed(key);
    let step = ["endpointurl", "serverurl", "url", "uri", "endpoint", "server"]
        .iter()
        .find_map(|end| name.strip_suffix(end));
    let step = step.map(|step| {
        ["oauth2", "oauth"]
            .iter()
            .find_map(|start| step.strip_prefix(start).filter(|rest| !rest.is_empty()))
            .unwrap_or(step)
    });
    let in_oauth = parent.iter().any(|above| among(&squashed(above), "oauth oauth2"));
    is_client_secret(key)
        || step.is_some_and(|step| among(step, STEPS))
        || (in_oauth && among(&name, "token authorize authorization issuer"))
}

fn oauth_endpoint<'a>(context: &LintContext<'a>) -> Vec<Violation<'a>> {
    let found = context.attributes.iter().filter(|attribute| configures_oauth(&attribute.path));
    let violations = found.take(MAX_FINDINGS_PER_RULE).map(|attribute| {
        let (what, help) = match is_client_secret(attribute.name()) {
            true => ("a client secret", "revoke the secret and remove the key; ask for a public client's id with `params.clientId`"),
            false => ("an OAuth endpoint", "remove it: with `auth: oauth`, the agents server discovers it from the service"),
        };
        Violation::new(Place::Key(attribute.path.clone()), format!("{} supplies {what}", quote(&dotted(&attribute.path))), help)
    });
    violations.collect()
}
