//! The rules, each with its documentation. Errors come first.

/// A whole template for a rule's documentation: the keys after `executor`, and perhaps a guide.
macro_rules! example {
    (url $url:literal $(, $keys:literal)?) => {
        example!("mcp", concat!("service:\n  url: ", $url, "\nauth: oauth\n" $(, $keys)?))
    };
    (keys $keys:literal) => {
        example!("mcp", concat!("service:\n  url: https://mcp.acme.example/mcp\n", $keys))
    };
    (code $body:literal) => {
        example!(
            "code",
            "service:\n  url: https://api.acme.example\nauth: secret\n",
            concat!("Lists open orders.\n\n```ts\n", $body, "\n```\n")
        )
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

mod code;
mod guide;
mod hidden;
mod hosts;
mod keys;
mod leaks;
mod placeholders;
mod roles;
mod samples;
mod suspicious;
mod url;
mod values;
mod writes;

pub(crate) use guide::is_unpinned;

use super::Rule;

macro_rules! rules {
    ($($id:ident = $word:tt => $rule:path,)+) => {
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
    InvalidValue = "invalid-value" => values::INVALID_VALUE,
    InvalidUrl = "invalid-url" => url::INVALID_URL,
    InsecureUrl = "insecure-url" => url::INSECURE_URL,
    OpenHost = "open-host" => hosts::OPEN_HOST,
    UndeclaredParam = "undeclared-param" => placeholders::UNDECLARED_PARAM,
    ForeignPlaceholder = "foreign-placeholder" => placeholders::FOREIGN_PLACEHOLDER,
    SecretInUrl = "secret-in-url" => leaks::SECRET_IN_URL,
    SecretAsParam = "secret-as-param" => roles::SECRET_AS_PARAM,
    SecretName = "secret-name" => roles::SECRET_NAME,
    RoleMismatch = "role-mismatch" => roles::ROLE_MISMATCH,
    OauthEndpoint = "oauth-endpoint" => leaks::OAUTH_ENDPOINT,
    LeakedSecret = "leaked-secret" => leaks::LEAKED_SECRET,
    HiddenText = "hidden-text" => hidden::HIDDEN_TEXT,
    MissingCode = "missing-code" => code::MISSING_CODE,
    InvalidCode = "invalid-code" => code::INVALID_CODE,
    CodeSecretAccess = "code-secret-access" => code::CODE_SECRET_ACCESS,
    UnknownKey = "unknown-key" => keys::UNKNOWN_KEY,
    UnusedParam = "unused-param" => placeholders::UNUSED_PARAM,
    PrivateHost = "private-host" => hosts::PRIVATE_HOST,
    LookalikeHost = "lookalike-host" => hosts::LOOKALIKE_HOST,
    SseEndpoint = "sse-endpoint" => url::SSE_ENDPOINT,
    ListedTools = "listed-tools" => keys::LISTED_TOOLS,
    MissingGuide = "missing-guide" => guide::MISSING_GUIDE,
    HiddenComment = "hidden-comment" => hidden::HIDDEN_COMMENT,
    UnpinnedContent = "unpinned-content" => guide::UNPINNED_CONTENT,
    SuspiciousInstruction = "suspicious-instruction" => suspicious::SUSPICIOUS_INSTRUCTION,
    WriteInReadMode = "write-in-read-mode" => writes::WRITE_IN_READ_MODE,
    CodeForeignHost = "code-foreign-host" => code::CODE_FOREIGN_HOST,
    UnfilledSample = "unfilled-sample" => samples::UNFILLED_SAMPLE,
    DropsCredential = "drops-credential" => roles::DROPS_CREDENTIAL,
}
