//! The templates in `examples/`, embedded.

#[derive(Clone, Copy, Debug)]
pub struct Starter {
    /// The file's name without `.md`.
    pub name: &'static str,
    pub text: &'static str,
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
