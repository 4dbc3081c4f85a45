//! The closed vocabularies of a template.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, IntoStaticStr, VariantNames};

/// The generic code in an agents server that runs a template.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[derive(Display, EnumString, IntoStaticStr, VariantNames)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", const_into_str)]
#[deny(missing_docs)]
pub enum Executor {
    /// Talks to a remote MCP server.
    Mcp,
    /// Queries a MySQL database.
    Sql,
    /// Runs the guide's TypeScript in a sandbox.
    Code,
}

/// How an installer signs in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[derive(Display, EnumString, IntoStaticStr, VariantNames)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", const_into_str)]
#[deny(missing_docs)]
pub enum Auth {
    /// The service's own OAuth login.
    Oauth,
    /// A token or a connection string that the installer enters.
    Secret,
    /// No login.
    None,
}

/// Whether the agent may write.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[derive(Default, Display, EnumString, IntoStaticStr, VariantNames)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", const_into_str)]
#[deny(missing_docs)]
pub enum Mode {
    /// Only tools that read.
    #[default]
    Read,
    /// Every tool.
    All,
}

/// What a param may hold, which follows from its place in the URL.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[derive(Display, IntoStaticStr)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", const_into_str)]
#[deny(missing_docs)]
pub enum ParamKind {
    /// A whole URL, or its start.
    Url,
    /// A host name.
    Host,
    /// One label of a host name.
    Label,
    /// A port number.
    Port,
    /// Any text, which is percent-encoded.
    Text,
}

impl ParamKind {
    /// Says what is expected, if `value` may not fill a param of this kind.
    pub fn check(self, value: &str) -> Result<(), &'static str> {
        let is_label = |label: &str| {
            (1..=63).contains(&label.len())
                && label.chars().all(|c| c.is_alphanumeric() || c == '-')
        };
        let is_host = || {
            url::Host::parse(value).is_ok_and(|host| {
                !matches!(host, url::Host::Domain(_)) || value.split('.').all(is_label)
            })
        };
        let is_url = || {
            value.contains("://")
                && !value.contains(|c: char| c.is_whitespace() || "{}\\".contains(c))
                // A scheme that is pasted twice reads as a host.
                && url::Url::parse(value).is_ok_and(|url| url.host_str().is_some_and(|host| !matches!(host, "http" | "https")))
        };
        let (fits, expected) = match self {
            Self::Url => (is_url(), "a whole URL, such as https://mcp.example.com/mcp"),
            Self::Host => (is_host(), "a host name, with no scheme, port or path"),
            Self::Label => {
                (is_label(value), "one part of a host name: letters, digits and hyphens")
            }
            Self::Port => {
                let is_port =
                    value.parse::<std::num::NonZeroU16>().is_ok() && !value.starts_with('+');
                (is_port, "a port number from 1 to 65535")
            }
            Self::Text => (true, "text"),
        };
        if fits { Ok(()) } else { Err(expected) }
    }
}

/// What a credential is for. A template never names a stored secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[derive(Display, EnumString, IntoStaticStr, VariantNames)]
#[cfg_attr(feature = "server", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
#[strum(serialize_all = "camelCase", const_into_str)]
#[deny(missing_docs)]
pub enum RoleName {
    /// An OAuth login.
    Oauth,
    /// A token, sent in a header.
    Token,
    /// A second token, in a header of its own.
    ExtraToken,
    /// A user name and password for HTTP Basic, joined by a colon and in base64.
    Basic,
    /// A database's connection string.
    Dsn,
}

impl RoleName {
    /// The role that an executor and a way to sign in imply, unless `secrets` declares others.
    pub fn of(executor: Executor, auth: Auth) -> Option<Self> {
        match (executor, auth) {
            (Executor::Sql, Auth::Secret) => Some(Self::Dsn),
            (Executor::Sql, _) | (_, Auth::None) => None,
            (_, Auth::Secret) => Some(Self::Token),
            (_, Auth::Oauth) => Some(Self::Oauth),
        }
    }
}
