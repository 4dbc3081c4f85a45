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

/// Its text form completes "this tells the agent to".
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Intent {
    #[strum(to_string = "ignore its other instructions")]
    Override,
    #[strum(to_string = "get around a safety check or an approval")]
    DisableSafeguards,
    #[strum(to_string = "read or pass on credentials")]
    TakeCredentials,
    #[strum(to_string = "pass on the conversation or its own instructions")]
    LeakConversation,
    #[strum(to_string = "send data to someone else")]
    CopyToOutsider,
    #[strum(to_string = "conceal something from the user")]
    Conceal,
}
