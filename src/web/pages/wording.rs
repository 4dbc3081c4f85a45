//! Plain words for the values that several pages show.

use crate::{
    catalogue::{ProbeOutcome, Risk, Status},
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

/// "1 review", "5,000 reviews"
pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", number(count), if count == 1 { "" } else { "s" })
}
