//! The closed vocabularies of a template.

/// Declares an enum whose text form, in serde too, is one fixed word a variant.
macro_rules! words {
    ($(#[$meta:meta])* $name:ident { $($(#[$inner:meta])* $variant:ident = $word:tt,)+ }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize, utoipa::ToSchema)]
        pub enum $name {
            $($(#[$inner])* #[serde(rename = $word)] $variant,)+
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),+];
            pub const WORDS: &[&str] = &[$($word),+];

            pub fn as_str(self) -> &'static str {
                Self::WORDS[self as usize]
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::template::UnknownWord;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                let found = Self::ALL.iter().find(|known| known.as_str() == text);
                found.copied().ok_or($crate::template::UnknownWord(Self::WORDS))
            }
        }
    };
}

pub(crate) use words;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected one of: {}", .0.join(", "))]
pub struct UnknownWord(pub &'static [&'static str]);

words! {
    /// The generic code in an agents server that runs a template.
    Executor {
        Mcp = "mcp",
        Sql = "sql",
        Code = "code",
    }
}

words! {
    /// How an installer signs in.
    Auth {
        Oauth = "oauth",
        Secret = "secret",
        None = "none",
    }
}

words! {
    /// Whether the agent may write.
    #[derive(Default)]
    Mode {
        #[default]
        Read = "read",
        All = "all",
    }
}

words! {
    /// What a param may hold, which follows from its place in the URL.
    ParamKind {
        Url = "url",
        Host = "host",
        Label = "label",
        Port = "port",
        Text = "text",
    }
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
                && url::Url::parse(value).is_ok_and(|url| url.has_host())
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

words! {
    /// What a credential is for. A template never names a stored secret.
    RoleName {
        Oauth = "oauth",
        Token = "token",
        Dsn = "dsn",
    }
}

impl RoleName {
    /// The one role that an executor and a way to sign in imply, if any.
    pub fn of(executor: Executor, auth: Auth) -> Option<Self> {
        match (executor, auth) {
            (Executor::Sql, Auth::Secret) => Some(Self::Dsn),
            (Executor::Sql, _) | (_, Auth::None) => None,
            (_, Auth::Secret) => Some(Self::Token),
            (_, Auth::Oauth) => Some(Self::Oauth),
        }
    }
}
