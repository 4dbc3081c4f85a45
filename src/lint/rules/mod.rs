//! The rules, each with its documentation. Errors come first.

/// A whole template for a rule's documentation: the keys after `executor`, and perhaps a guide.
macro_rules! example {
    (url $url:literal $(, $keys:literal)?) => {
        example!("mcp", concat!("service:\n  url: ", $url, "\nauth: oauth\n" $(, $keys)?))
    };
    (keys $keys:literal) => {
        example!("mcp", concat!("service:\n  url: https://mcp.acme.example/mcp\n", $keys))
    };
    (guide $guide:literal) => {
        example!("mcp", "service:\n  url: https://mcp.acme.example/mcp\nauth: oauth\n", $guide)
    };
    ($executor:literal, $keys:expr) => {
        example!($executor, $keys, "Look a customer up before you quote their orders.\n")
    };
    ($executor:literal, $keys:expr, $guide:expr) => {
        concat!("---\nname: Acme\nexecutor: ", $executor, "\n", $keys, "---\n", $guide)
    };
}

mod keys;
mod leaks;

pub(super) use keys::BUILT_IN_KEYS;

use super::Rule;

macro_rules! rules {
    ($($id:ident = $word:literal => $rule:path,)+) => {
        crate::template::words! {
            /// A lint rule's public name.
            RuleId { $($id = $word,)+ }
        }

        impl RuleId {
            pub fn rule(self) -> &'static Rule {
                match self {
                    $(Self::$id => &$rule,)+
                }
            }
        }
    };
}

rules! {
    InvalidYaml = "invalid-yaml" => keys::INVALID_YAML,
    MissingKey = "missing-key" => keys::MISSING_KEY,
    SecretInUrl = "secret-in-url" => leaks::SECRET_IN_URL,
    OauthEndpoint = "oauth-endpoint" => leaks::OAUTH_ENDPOINT,
    LeakedSecret = "leaked-secret" => leaks::LEAKED_SECRET,
    UnknownKey = "unknown-key" => keys::UNKNOWN_KEY,
    ListedTools = "listed-tools" => keys::LISTED_TOOLS,
}
