//! Holds once what the entries that are read together have in common.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use super::{Release, Synopsis, TemplateState};
use crate::template::Template;

#[derive(Default)]
pub(super) struct Sharing {
    texts: HashSet<Arc<str>>,
    /// The last state with each offer. Most differ in nothing else.
    states: HashMap<Option<usize>, Arc<TemplateState>>,
}

impl Sharing {
    fn text(&mut self, text: &mut Arc<str>) {
        match self.texts.get(text) {
            Some(known) => *text = Arc::clone(known),
            None => drop(self.texts.insert(Arc::clone(text))),
        }
    }

    pub(super) fn state(&mut self, state: TemplateState) -> Arc<TemplateState> {
        let known = self.states.get(&state.offered).filter(|known| ***known == state).cloned();
        let state = known.unwrap_or_else(|| state.into());
        self.states.insert(state.offered, Arc::clone(&state));
        state
    }

    pub(super) fn releases(&mut self, mut releases: Vec<Release>) -> Arc<[Release]> {
        let mut earlier = None;
        for release in &mut releases {
            let terms = &mut release.verdict.digests.terms;
            match earlier.take().filter(|earlier| *earlier == *terms) {
                Some(earlier) => *terms = earlier,
                None if let Some(own) = Arc::get_mut(terms) => {
                    own.texts().for_each(|text| self.text(text));
                }
                None => {}
            }
            earlier = Some(Arc::clone(terms));
            release.verdict.digests.notes.iter_mut().for_each(|notes| self.text(notes));
        }
        releases.into()
    }

    pub(super) fn synopsis(&mut self, template: &Template) -> Arc<Synopsis> {
        let mut synopsis = Synopsis::of(template);
        self.text(&mut synopsis.name);
        synopsis.category.iter_mut().for_each(|category| self.text(category));
        synopsis.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalogue::{Entry, digests::Terms};

    /// Each limit is one of the allocator's size classes, so a few more bytes cost a quarter more.
    #[test]
    fn what_every_template_holds_stays_small() {
        const COUNTS_OF_AN_ARC: usize = 2 * size_of::<usize>();
        for (bytes, limit) in [
            (size_of::<Entry>(), 256),
            (size_of::<Synopsis>(), 160),
            (size_of::<Terms>(), 320),
            (size_of::<Release>(), 320),
            (size_of::<[Release; 3]>(), 896),
        ] {
            assert!(bytes + COUNTS_OF_AN_ARC <= limit, "{bytes} bytes, and room for {limit}");
        }
    }
}
