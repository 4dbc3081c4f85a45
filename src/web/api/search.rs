use std::collections::BTreeMap;

use axum::{extract::State, response::Response};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{
    Params, Problem, json_reply,
    lookup::{NamesakeInfo, ProbeInfo, PublisherInfo},
    problem::Problems,
};
use crate::{
    catalogue::{Entry, ProbeOutcome},
    search::{Facet, Hit, Search, Sort},
    seed::{DocId, Principal, Version},
    template::{Auth, Executor, Mode},
    web::{self, AppState},
};

const DEFAULT_LIMIT: usize = 20;
const MAX_LIMIT: usize = 100;
const MAX_FACET_VALUES: usize = 100;

/// An empty value is the same as none.
#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct SearchQuery {
    /// Any text: it has no syntax. Without it, every listed template matches.
    q: Option<String>,
    #[serde(default, deserialize_with = "unless_empty")]
    executor: Option<Executor>,
    #[serde(default, deserialize_with = "unless_empty")]
    auth: Option<Auth>,
    #[serde(default, deserialize_with = "unless_empty")]
    mode: Option<Mode>,
    /// In any letter case.
    #[serde(default, deserialize_with = "unless_empty")]
    category: Option<String>,
    #[serde(default, deserialize_with = "unless_empty")]
    space: Option<Principal>,
    /// The last probe's outcome.
    #[serde(default, deserialize_with = "unless_empty")]
    probe: Option<ProbeOutcome>,
    /// `true` for only the publishers with a verified domain.
    #[serde(default, deserialize_with = "parsed")]
    verified: Option<bool>,
    #[serde(default, deserialize_with = "unless_empty")]
    #[param(inline)]
    sort: Option<Sort>,
    /// 20 by default. More than 100 counts as 100.
    #[serde(default, deserialize_with = "parsed")]
    limit: Option<usize>,
    /// The previous page's `next`.
    #[serde(default, deserialize_with = "parsed")]
    #[param(value_type = Option<String>)]
    cursor: Option<usize>,
}

fn unless_empty<'de, D: serde::Deserializer<'de>, T: Deserialize<'de>>(
    from: D,
) -> Result<Option<T>, D::Error> {
    let text = Some(String::deserialize(from)?).filter(|text| !text.is_empty());
    text.map(|text| T::deserialize(serde::de::value::StringDeserializer::new(text))).transpose()
}

fn parsed<'de, D: serde::Deserializer<'de>, T: std::str::FromStr<Err: std::fmt::Display>>(
    from: D,
) -> Result<Option<T>, D::Error> {
    let text: Option<String> = unless_empty(from)?;
    text.map(|text| text.parse().map_err(serde::de::Error::custom)).transpose()
}

#[derive(Serialize, ToSchema)]
struct Matches<'a> {
    total: usize,
    items: Vec<Match<'a>>,
    /// Over all matches: for each filter, its commonest values with their counts.
    facets: BTreeMap<&'a str, BTreeMap<&'a str, u32>>,
    /// Null on the last page.
    next: Option<String>,
    /// Set while the index is being rebuilt, so that some matches may be missing.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    partial: bool,
}

#[derive(Serialize, ToSchema)]
struct Match<'a> {
    #[schema(value_type = DocId)]
    id: String,
    name: &'a str,
    summary: &'a str,
    /// The offered one.
    version: &'a Version,
    executor: Option<Executor>,
    auth: Option<Auth>,
    mode: Mode,
    /// It may hold `{param}` placeholders.
    host: Option<&'a str>,
    category: Option<&'a str>,
    /// Set if the template names no category, and Seedrack chose that one.
    category_inferred: bool,
    tags: &'a [String],
    deprecated: Option<&'a str>,
    publisher: PublisherInfo<'a>,
    probe: Option<ProbeInfo>,
    #[serde(flatten)]
    namesakes: NamesakeInfo<'a>,
}

impl<'a> Match<'a> {
    fn of((entry, hit): (&'a Entry, &Hit<'a>)) -> Option<Self> {
        let template = entry.template.as_deref()?;
        Some(Self {
            id: entry.address(),
            name: &template.name,
            summary: &template.summary,
            version: &entry.offered()?.version,
            executor: template.executor,
            auth: template.auth,
            mode: template.mode,
            host: template.host(),
            category: hit.inferred_category.or(template.category.as_deref()),
            category_inferred: hit.inferred_category.is_some(),
            tags: &template.tags,
            deprecated: template.deprecated.as_deref(),
            publisher: (&*entry.publisher).into(),
            probe: entry.probe.as_ref().map(Into::into),
            namesakes: hit.standing.into(),
        })
    }
}

/// Searches the offered version of every listed template
#[utoipa::path(
    get,
    path = "/api/v1/templates",
    params(SearchQuery),
    responses((status = 200, description = "One page of matches", body = Matches), Problems)
)]
pub(super) async fn search(
    State(state): State<AppState>,
    Params(query): Params<SearchQuery>,
) -> Result<Response, Problem> {
    let filters = [
        (Facet::Executor, query.executor.map(|it| it.into_str())),
        (Facet::Auth, query.auth.map(|it| it.into_str())),
        (Facet::Mode, query.mode.map(|it| it.into_str())),
        (Facet::Category, query.category.as_deref()),
        (Facet::Probe, query.probe.map(Into::into)),
        (Facet::Verified, (query.verified == Some(true)).then_some("true")),
    ];
    let search = Search {
        text: query.q.as_deref().unwrap_or_default(),
        filters: filters.into_iter().filter_map(|(facet, value)| Some((facet, value?))).collect(),
        space: query.space,
        sort: query.sort.unwrap_or_default(),
        folds: false,
        offset: query.cursor.unwrap_or(0),
        limit: query.limit.unwrap_or(DEFAULT_LIMIT).min(MAX_LIMIT),
    };
    let view = state.view();
    let results =
        view.search.select(&search, &web::search::matches(&state, &view, search.text).await?)?;
    let counts = |facet| {
        results
            .counts_of(facet)
            .take(MAX_FACET_VALUES)
            .map(|count| (count.value, count.count))
            .collect()
    };
    let end = search.offset.saturating_add(search.limit);
    let matches = Matches {
        total: results.total,
        partial: !view.is_searchable(),
        items: view.entries(&results.hits).filter_map(Match::of).collect(),
        facets: Facet::ALL.map(|facet| (facet.as_str(), counts(facet))).into(),
        next: (search.limit > 0 && end < results.total).then(|| end.to_string()),
    };
    json_reply(&matches, search.limit * 1_000)
}
