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
mod size;
mod suspicious;
mod url;
mod values;
mod writes;

pub(crate) use guide::is_unpinned;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantArray};

use super::{
    MAX_FINDINGS_PER_RULE,
    context::LintContext,
    place::{Place, SERVICE_URL},
    rule::{Rule, Severity},
    violation::{Fix, Violation},
    wording::quote,
};

macro_rules! rules {
    ($($id:ident => $rule:path,)+) => {
        /// A lint rule. Its text form is its public name, such as `open-host`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[derive(Display, EnumString, IntoStaticStr, VariantArray)]
        #[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
        #[serde(rename_all = "kebab-case")]
        #[strum(serialize_all = "kebab-case", const_into_str)]
        pub enum RuleId { $($id,)+ }

        impl RuleId {
            /// Its documentation.
            pub fn rule(self) -> &'static Rule {
                match self { $(Self::$id => &$rule,)+ }
            }
        }
    };
}

rules! {
    InvalidYaml => keys::INVALID_YAML,
    MissingKey => keys::MISSING_KEY,
    InvalidValue => values::INVALID_VALUE,
    InvalidUrl => url::INVALID_URL,
    InsecureUrl => url::INSECURE_URL,
    OpenHost => hosts::OPEN_HOST,
    UndeclaredParam => placeholders::UNDECLARED_PARAM,
    ForeignPlaceholder => placeholders::FOREIGN_PLACEHOLDER,
    SecretInUrl => leaks::SECRET_IN_URL,
    SecretAsParam => roles::SECRET_AS_PARAM,
    SecretName => roles::SECRET_NAME,
    RoleMismatch => roles::ROLE_MISMATCH,
    OauthEndpoint => leaks::OAUTH_ENDPOINT,
    LeakedSecret => leaks::LEAKED_SECRET,
    HiddenText => hidden::HIDDEN_TEXT,
    MissingCode => code::MISSING_CODE,
    InvalidCode => code::INVALID_CODE,
    CodeSecretAccess => code::CODE_SECRET_ACCESS,
    TooLarge => size::TOO_LARGE,
    UnknownKey => keys::UNKNOWN_KEY,
    UnusedParam => placeholders::UNUSED_PARAM,
    PrivateHost => hosts::PRIVATE_HOST,
    LookalikeHost => hosts::LOOKALIKE_HOST,
    SseEndpoint => url::SSE_ENDPOINT,
    ListedTools => keys::LISTED_TOOLS,
    MissingGuide => guide::MISSING_GUIDE,
    HiddenComment => hidden::HIDDEN_COMMENT,
    UnpinnedContent => guide::UNPINNED_CONTENT,
    SuspiciousInstruction => suspicious::SUSPICIOUS_INSTRUCTION,
    WriteInReadMode => writes::WRITE_IN_READ_MODE,
    CodeForeignHost => code::CODE_FOREIGN_HOST,
    UnfilledSample => samples::UNFILLED_SAMPLE,
    DropsCredential => roles::DROPS_CREDENTIAL,
}

impl RuleId {
    /// In the manual's order.
    pub const ALL: &[Self] = Self::VARIANTS;

    /// The severity of all its findings.
    pub fn severity(self) -> Severity {
        self.rule().severity
    }

    /// Whether `--fix` corrects some of its findings.
    pub fn is_fixable(self) -> bool {
        use RuleId::*;
        matches!(self, InvalidYaml | MissingKey | InvalidValue | ForeignPlaceholder)
    }

    /// The rule that `name` is probably a slip for.
    pub(crate) fn nearest(name: &str) -> Option<Self> {
        super::names::nearest(name, Self::ALL.iter().map(Self::into_str))?.parse().ok()
    }

    /// Where two rules see one mistake, the earlier reports it.
    pub(super) fn by_precedence() -> impl Iterator<Item = Self> {
        const FIRST: [RuleId; 3] =
            [RuleId::LeakedSecret, RuleId::ForeignPlaceholder, RuleId::SecretInUrl];
        let others = Self::ALL.iter().filter(|id| !FIRST.contains(id) && **id != Self::UnknownKey);
        FIRST.into_iter().chain(others.copied()).chain([Self::UnknownKey])
    }
}
