//! A mistake as a rule states it, before it is masked and has a line.

use super::place::Place;
use crate::seed::markdown::Edit;

pub(super) struct Violation<'a> {
    pub place: Place<'a>,
    pub message: String,
    pub help: String,
    pub fix: Option<Fix>,
    /// Other places that look wrong only because of this mistake.
    consequences: Vec<Place<'a>>,
}

/// A safe correction to the attribute at a violation's place.
pub(super) enum Fix {
    Rename(&'static str),
    /// Makes text of what is written there.
    Quote,
    Replace(String),
    Edit(Edit),
}

impl<'a> Violation<'a> {
    pub(super) fn new(
        place: Place<'a>,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Self {
        Self { place, message: message.into(), help: help.into(), fix: None, consequences: vec![] }
    }

    pub(super) fn fixed_by(self, fix: impl Into<Option<Fix>>) -> Self {
        Self { fix: fix.into(), ..self }
    }

    pub(super) fn causing(mut self, places: impl IntoIterator<Item = Place<'a>>) -> Self {
        self.consequences.extend(places);
        self
    }

    /// Whether another rule's violation at `place` would be the same mistake again.
    pub(super) fn explains(&self, place: &Place) -> bool {
        self.place.overlaps(place) || self.consequences.iter().any(|own| own.overlaps(place))
    }
}
