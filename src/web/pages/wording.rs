//! Plain words for the values that several pages show.

use crate::{
    catalogue::{ProbeOutcome, Risk, Status},
    search::{Ground, Shared, Standing},
    template::{Auth, Executor, Mode},
};

pub(super) trait Label: Copy {
    fn label(self) -> &'static str;
}

impl Label for Executor {
    fn label(self) -> &'static str {
        match self {
            Self::Mcp => "MCP",
            Self::Sql => "SQL",
            Self::Code => "Code",
        }
    }
}

impl Label for Auth {
    fn label(self) -> &'static str {
        match self {
            Self::Oauth => "OAuth",
            Self::Secret => "Secret",
            Self::None => "No sign-in",
        }
    }
}

impl Label for Mode {
    fn label(self) -> &'static str {
        match self {
            Self::Read => "Read only",
            Self::All => "Read and write",
        }
    }
}

impl Label for Risk {
    fn label(self) -> &'static str {
        match self {
            Self::Routine => "Routine",
            Self::Review => "Review",
            Self::Reauthorize => "Reauthorize",
        }
    }
}

impl Label for Status {
    fn label(self) -> &'static str {
        match self {
            Self::Listed => "Listed",
            Self::Invalid => "Has errors",
            Self::Withdrawn => "Withdrawn",
            Self::Moved => "Moved",
            Self::Blocked => "Blocked",
        }
    }
}

impl Label for ProbeOutcome {
    fn label(self) -> &'static str {
        match self {
            Self::Reachable => "Reachable",
            Self::NeedsSignIn => "Needs sign-in",
            Self::NeedsClientId => "Needs a client id",
            Self::NotMcp => "Not MCP",
            Self::Unreachable => "Unreachable",
        }
    }
}

/// "12,345"
pub(super) use crate::text::number;

/// A tone, and why a template stands where it does among its namesakes.
pub(super) fn standing<T>(standing: Standing<T>) -> Option<(&'static str, &'static str)> {
    Some(match standing {
        Standing::Alone => return None,
        Standing::Original(_, Ground::OwnsDomain) => {
            ("good", "The original: its publisher has verified the service’s domain.")
        }
        Standing::Original(_, Ground::Trusted) => {
            ("good", "Comes first: this marketplace trusts its publisher.")
        }
        Standing::Original(Shared::Name, _) => {
            ("good", "The original: the first seen here under this name.")
        }
        Standing::Original(Shared::Url, _) => {
            ("good", "The original: the first seen here with this URL.")
        }
        Standing::Contested => {
            ("warning", "This name is contested: another publisher has as good a claim.")
        }
        Standing::Copy(Shared::Name, _) => {
            ("warning", "A copy: another publisher has the better claim to this name.")
        }
        Standing::Copy(Shared::Url, _) => {
            ("warning", "A copy: another publisher has the better claim to this URL.")
        }
    })
}

/// "sales-and-crm" gives "Sales and CRM". An author's own capitals stay.
pub(super) fn category(value: &str) -> String {
    const ACRONYMS: [&str; 12] =
        ["ai", "api", "bi", "cms", "crm", "erp", "hr", "iot", "llm", "rag", "seo", "sql"];
    let word =
        |word: &str| if ACRONYMS.contains(&word) { word.to_uppercase() } else { word.to_owned() };
    let words: Vec<String> = value.split(['-', '_', ' ']).map(word).collect();
    let text = super::text::clip(words.join(" ").trim(), 32);
    let mut chars = text.chars();
    chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect()
}

/// "1 review", "5,000 reviews"
pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", number(count), if count == 1 { "" } else { "s" })
}
