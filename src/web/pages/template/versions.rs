//! A template's releases, as a timeline.

use askama::Template;

use super::request::{Tab, TemplateRequest};
use crate::{
    catalogue::{Difference, Entry, Release, Withheld},
    seed::Version,
    web::links,
    web::pages::{
        error::ErrorPage,
        fields::Fields,
        page::Page,
        pager::{Pager, Paging},
        parts::{Changes, When},
        text::clip,
        wording::{Label, counted},
    },
};

const PAGE_SIZE: usize = 40;

#[derive(Template)]
#[template(path = "template/versions.html")]
struct Timeline<'a> {
    request: &'a TemplateRequest<'a>,
    entry: &'a Entry,
    steps: Vec<Step<'a>>,
    picker: Option<Picker<'a>>,
    pager: Pager,
}

struct Step<'a> {
    place: usize,
    release: &'a Release,
    withheld: Option<Withheld<'a>>,
    difference: Option<Difference>,
}

/// The form that asks for two versions to compare.
#[derive(Template)]
#[template(path = "template/picker.html")]
pub(super) struct Picker<'a> {
    pub(super) entry: &'a Entry,
    pub(super) from: &'a Version,
    pub(super) to: &'a Version,
}

impl Picker<'_> {
    fn ends(&self) -> [(&str, &Version); 2] {
        [("from", self.from), ("to", self.to)]
    }
}

pub(super) fn show(request: &TemplateRequest) -> Result<Page, ErrorPage> {
    let (entry, releases) = (request.entry, request.entry.releases());
    let paging = Paging::of(request.fields, PAGE_SIZE).within(releases.len());
    let places = releases.iter().enumerate().rev().skip(paging.offset()).take(paging.size);
    let steps = places.map(|(place, release)| Step {
        place,
        release,
        withheld: entry.pin(place).and_then(|pin| entry.withheld(pin)),
        difference: entry.step(place),
    });
    let timeline = Timeline {
        request,
        entry,
        steps: steps.collect(),
        picker: releases.last_chunk().map(|[from, to]| Picker {
            entry,
            from: &from.version,
            to: &to.version,
        }),
        pager: paging.pager(releases.len(), &links::tab(&entry.id, "versions"), &Fields::default()),
    };
    request.page(Tab::Versions, "Versions of ", None, &timeline)
}
