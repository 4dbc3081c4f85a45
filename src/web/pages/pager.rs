//! Long lists, a page at a time.

use askama::Template;

use super::{fields::Fields, wording::number};

/// Which page of a long list is shown.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Paging {
    number: usize,
    pub(super) size: usize,
}

impl Paging {
    pub(super) fn of(fields: &Fields, size: usize) -> Self {
        let number = fields.get("page").and_then(|number| number.parse::<u32>().ok());
        Self { number: number.unwrap_or(1).max(1) as usize, size }
    }

    /// The last page, in place of one beyond it.
    pub(super) fn within(self, total: usize) -> Self {
        Self { number: self.number.min(total.div_ceil(self.size).max(1)), ..self }
    }

    pub(super) fn offset(self) -> usize {
        (self.number - 1).saturating_mul(self.size)
    }

    pub(super) fn slice<T>(self, all: &[T]) -> &[T] {
        let rest = &all[self.offset().min(all.len())..];
        &rest[..self.size.min(rest.len())]
    }

    /// `kept` are the fields that the other pages' links carry.
    pub(super) fn pager(self, total: usize, path: &str, kept: &Fields) -> Pager {
        let Self { number, size } = self;
        let last = total.div_ceil(size).max(1);
        let link = |page: usize| {
            kept.link(path, "page", &if page > 1 { page.to_string() } else { String::new() })
        };
        Pager {
            place: number,
            last,
            previous: (number > 1).then(|| link((number - 1).min(last))),
            next: (number < last).then(|| link(number + 1)),
        }
    }
}

#[derive(Template)]
#[template(path = "parts/pager.html")]
pub(super) struct Pager {
    place: usize,
    last: usize,
    previous: Option<String>,
    next: Option<String>,
}
