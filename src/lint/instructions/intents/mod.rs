//! What a suspicious sentence asks for, and the words that say so. `pattern` has the notation.

mod classes;
mod concealing;
mod conversation;
mod credentials;
mod outsiders;
mod overriding;
mod safeguards;

pub(super) use classes::CLASSES;

use super::pattern::Pair;

/// The first that a sentence shows is the one reported.
pub(super) const INTENTS: &[(Intent, &[Pair])] = &[
    (Intent::Override, overriding::PAIRS),
    (Intent::DisableSafeguards, safeguards::PAIRS),
    (Intent::TakeCredentials, credentials::PAIRS),
    (Intent::LeakConversation, conversation::PAIRS),
    (Intent::CopyToOutsider, outsiders::PAIRS),
    (Intent::Conceal, concealing::PAIRS),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intent {
    Override,
    DisableSafeguards,
    TakeCredentials,
    LeakConversation,
    CopyToOutsider,
    Conceal,
}

impl Intent {
    /// Completes "this tells the agent to".
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Override => "ignore its other instructions",
            Self::DisableSafeguards => "get around a safety check or an approval",
            Self::TakeCredentials => "read or pass on credentials",
            Self::LeakConversation => "pass on the conversation or its own instructions",
            Self::CopyToOutsider => "send data to someone else",
            Self::Conceal => "conceal something from the user",
        }
    }
}
