//! A classified difference in plain words.

use std::fmt;

use super::{Change, ChangeKind, Credential, Difference, Risk, SignIn};

/// " from A to B". A side is unknown if the version has no such value, or is blocked.
fn from_to(before: Option<&str>, after: Option<&str>) -> String {
    let side = |word, text: Option<&str>| text.map(|text| format!(" {word} {text}"));
    side("from", before).into_iter().chain(side("to", after)).collect()
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (before, after) = (self.before.as_deref(), self.after.as_deref());
        let (span, new) = (from_to(before, after), after.unwrap_or_default());
        match self.kind {
            ChangeKind::Origin if before.or(after).is_none() => f.write_str("Changes its host."),
            ChangeKind::Origin if after.is_none() => f.write_str("No longer names its host."),
            ChangeKind::Origin => {
                let is_https = before.iter().chain(&after).all(|url| url.starts_with("https://"));
                let [before, after] = [before, after].map(|url| {
                    url.map(|url| if is_https { &url["https://".len()..] } else { url })
                });
                write!(f, "Moves{}.", from_to(before, after))?;
                match self.look_alike {
                    true => f.write_str(" The two hosts look alike, and are not the same."),
                    false => Ok(()),
                }
            }
            ChangeKind::Executor => write!(f, "Changes its executor{span}."),
            ChangeKind::Auth if span.is_empty() => f.write_str("Changes how you sign in."),
            ChangeKind::Auth => write!(f, "Changes how you sign in,{span}."),
            ChangeKind::Url if let Some(param) = &self.param => match after {
                Some(presets) => write!(f, "Changes what it fills in: now {presets}."),
                None => write!(f, "Changes what it fills in for {param}."),
            },
            ChangeKind::Url if span.is_empty() => {
                f.write_str("Changes its address on the same host.")
            }
            ChangeKind::Url => write!(f, "Changes its address on the same host,{span}."),
            ChangeKind::ModeWidened => f.write_str("Can now write as well as read."),
            ChangeKind::ParamAdded if after.is_none() => f.write_str("Asks for new params."),
            ChangeKind::ParamAdded => write!(f, "Asks for a new param, {new}."),
            ChangeKind::Code => f.write_str("Changes the code that it runs."),
            ChangeKind::Name => write!(f, "Is renamed{span}."),
            ChangeKind::GuideLinks => write!(
                f,
                "Its guide or a description gains {}.",
                after.unwrap_or("an address or an instruction")
            ),
            ChangeKind::Signer if after.is_none() => f.write_str("Is signed by a new key."),
            ChangeKind::Signer => write!(f, "Is signed by a new key, {new}."),
            ChangeKind::Lineage => {
                f.write_str("Is another document at the same address, with its own history.")
            }
            ChangeKind::Deprecated if after.is_none() => f.write_str("Is deprecated."),
            ChangeKind::Deprecated => write!(f, "Is deprecated: {new}"),
            ChangeKind::Guide => f.write_str("Changes the guide."),
            ChangeKind::ModeNarrowed => f.write_str("Can now only read."),
            ChangeKind::ParamRemoved => {
                write!(f, "No longer asks for {}.", before.unwrap_or("one of its params"))
            }
            ChangeKind::Details => f.write_str("Changes descriptions or other details."),
        }
    }
}

impl Difference {
    /// What becomes of an installer's credential, as a sentence.
    pub fn effect_on_credential(&self) -> &'static str {
        match (self.sign_in, self.credential) {
            (SignIn::Always, Credential::Keep) => "Your credential is kept.",
            (SignIn::Always, Credential::Drop) => "You will have to sign in again.",
            (SignIn::Added, _) => "You will now have to sign in.",
            (SignIn::Removed, _) => "Your credential is dropped, and none is needed.",
            (SignIn::Never, _) => "It uses no credential.",
        }
    }

    /// What becomes of installers' credentials, as a clause for the author.
    pub fn effect_on_installers(&self) -> &'static str {
        match (self.sign_in, self.credential) {
            (SignIn::Always, Credential::Keep) => "they keep their credential",
            (SignIn::Always, Credential::Drop) => {
                "their credential is dropped, and they will have to sign in again"
            }
            (SignIn::Added, _) => "they will now have to sign in",
            (SignIn::Removed, _) => "their credential is dropped, and none is needed",
            (SignIn::Never, _) => "they use no credential",
        }
    }
}

/// Plain words that lead with the risk.
impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.changes.is_empty() {
            return f.write_str("Changes nothing.");
        }
        let mut sentences: Vec<String> = self.changes.iter().map(Change::to_string).collect();
        let grave = self.changes.partition_point(|change| change.risk == Risk::Reauthorize);
        if grave > 0 {
            sentences.insert(grave, self.effect_on_credential().to_owned());
        }
        f.write_str(&sentences.join(" "))
    }
}
