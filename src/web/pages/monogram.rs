//! A small picture for a template or a publisher. Its colour and leaf come from the address, not
//! the name, so that namesakes seldom look alike.

use askama::Template;

use super::text::digest;
use crate::{
    catalogue::Entry,
    search::{Hit, Standing},
    web::links,
};

const COLOURS: [&str; 12] = [
    "#1f6f4a", "#4d7021", "#0f6b6b", "#1d6390", "#3b55a8", "#5f4aa5", "#84409a", "#a03669",
    "#ab3a3a", "#a3501a", "#84621a", "#465a69",
];

#[derive(Template)]
#[template(path = "parts/monogram.svg")]
pub(super) struct Monogram {
    initials: String,
    colour: &'static str,
    turn: u32,
    corner: u8,
    /// The address of a picture to show in its place.
    icon: Option<String>,
}

impl Monogram {
    pub(super) fn of_template(name: &str, address: &str) -> Self {
        let number = digest(address.as_bytes());
        let words = name.split(|c: char| !c.is_alphanumeric());
        let initials: Vec<char> = words.filter_map(|word| word.chars().next()).take(2).collect();
        // Two ideographs would not fit.
        let fitting = if initials.iter().all(|&c| c < '\u{530}') { 2 } else { 1 };
        let initials = initials.into_iter().flat_map(char::to_uppercase).take(fitting);
        Self {
            initials: initials.collect(),
            colour: COLOURS[number as usize % COLOURS.len()],
            turn: (number >> 16) % 4 * 90,
            corner: 11,
            icon: None,
        }
    }

    /// A copy shows no icon, since it could be its original's.
    pub(super) fn or_icon(self, entry: &Entry, hit: Option<&Hit>) -> Self {
        let shows =
            hit.is_some_and(|hit| hit.has_icon && !matches!(hit.standing, Standing::Copy(..)));
        Self {
            icon: entry.offered().filter(|_| shows).map(|it| links::icon(&entry.id, &it.version)),
            ..self
        }
    }

    pub(super) fn of_publisher(name: &str, key: &str) -> Self {
        Self { corner: 24, ..Self::of_template(name, key) }
    }
}
