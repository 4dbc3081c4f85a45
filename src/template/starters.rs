//! The templates in `examples/`, embedded.

#[derive(Clone, Copy, Debug)]
pub struct Starter {
    /// The file's name without `.md`.
    pub name: &'static str,
    pub text: &'static str,
}

impl Starter {
    /// The value of a key that has a line to itself.
    pub(crate) fn value(&self, key: &str) -> Option<&'static str> {
        self.text.lines().find_map(|line| line.trim_start().strip_prefix(key)?.strip_prefix(": "))
    }

    /// The others are for real services, and work as they are.
    pub(crate) fn is_made_up(&self) -> bool {
        !["salesforce", "github", "linear", "notion", "stripe", "cloudflare-docs"]
            .contains(&self.name)
    }
}

macro_rules! starters {
    ($($name:literal),+ $(,)?) => {
        &[$(Starter { name: $name, text: include_str!(concat!("../../examples/", $name, ".md")) }),+]
    };
}

pub fn starters() -> &'static [Starter] {
    starters![
        "salesforce",
        "github",
        "sales-database",
        "exchange-rates",
        "web-search",
        "linear",
        "notion",
        "stripe",
        "cloudflare-docs",
        "helpdesk",
        "metrics",
        "team-wiki",
        "shipment-tracking",
    ]
}
