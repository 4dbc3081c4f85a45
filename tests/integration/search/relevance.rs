//! Ranking, measured on a corpus of real services.

use std::{collections::BTreeMap, path::PathBuf};

use serde::{Deserialize, de::DeserializeOwned};

use super::{Shelf, listing};

#[derive(Deserialize)]
struct Service {
    name: String,
    url: String,
    category: Option<String>,
    description: String,
}

impl Service {
    fn host(&self) -> &str {
        self.url.split('/').nth(2).unwrap_or_default()
    }
}

#[derive(Deserialize)]
struct Judged {
    query: String,
    kind: String,
    relevant: Vec<String>,
}

fn corpus<T: DeserializeOwned>(file: &str) -> Vec<T> {
    let folder = PathBuf::from(std::env::var_os("SEEDRACK_TEST_CORPUS").unwrap());
    serde_json::from_slice(&std::fs::read(folder.join(file)).unwrap()).unwrap()
}

/// The mean reciprocal rank in the first ten results. It prints each kind's, and every miss.
fn mrr(services: &[Service], queries: &[Judged]) -> f64 {
    let listings = services.iter().enumerate().map(|(number, service)| {
        let mut listing = listing(number, &service.name, service.host(), &service.description);
        listing.url.clone_from(&service.url);
        listing.category = service.category.clone().unwrap_or_default();
        listing
    });
    let shelf = Shelf::of(&listings.collect::<Vec<_>>());
    let mut by_kind: BTreeMap<&str, Vec<f64>> = BTreeMap::new();
    for Judged { query, kind, relevant } in queries {
        let names = shelf.find(query);
        let rank = names.iter().position(|name| relevant.iter().any(|wanted| wanted == name));
        if rank != Some(0) {
            println!("{kind} {query:?}: rank {rank:?} in {:?}", &names[..names.len().min(3)]);
        }
        by_kind.entry(kind).or_default().push(rank.map_or(0.0, |rank| 1.0 / (rank + 1) as f64));
    }
    for (kind, ranks) in &by_kind {
        let mean = ranks.iter().sum::<f64>() / ranks.len() as f64;
        println!("MRR@10 {mean:.3} on {} {kind} queries", ranks.len());
    }
    by_kind.values().flatten().sum::<f64>() / queries.len() as f64
}

#[test]
#[ignore = "needs SEEDRACK_TEST_CORPUS"]
fn judged_queries_find_a_relevant_service_first() {
    let mrr = mrr(&corpus("services.json"), &corpus("queries.json"));
    println!("MRR@10 {mrr:.3}");
    assert!(mrr >= 0.98);
}

/// Names, prefixes, slips, split and joined names and hosts, made from every service.
#[test]
#[ignore = "needs SEEDRACK_TEST_CORPUS"]
fn queries_derived_from_every_service_find_it_first() {
    let services: Vec<Service> = corpus("services.json");
    let squeezed = |name: &str| name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let names: Vec<String> = services.iter().map(|service| squeezed(&service.name)).collect();
    let mut random = fastrand::Rng::with_seed(1);
    let mut queries = Vec::new();
    for service in &services {
        let mut ask = |kind: &str, query: String, fits: &dyn Fn(&Service, &str) -> bool| {
            let fitting = services.iter().zip(&names).filter(|(other, name)| fits(other, name));
            let relevant = fitting.map(|(other, _)| other.name.clone()).collect();
            queries.push(Judged { query, kind: kind.to_owned(), relevant });
        };
        let whole = squeezed(&service.name);
        ask("exact", service.name.to_lowercase(), &|other, _| {
            other.name.eq_ignore_ascii_case(&service.name)
        });
        ask("joined", whole.clone(), &|_, name| name == whole);
        if !service.url.contains(['{', '<', '[']) {
            ask("host", service.host().to_owned(), &|other, _| other.host() == service.host());
            ask("url", service.url.clone(), &|other, _| other.host() == service.host());
        }
        let word =
            service.name.split(|c: char| !c.is_alphanumeric()).next().unwrap().to_lowercase();
        if word.len() < 6 || !word.is_ascii() {
            continue;
        }
        let prefix = &word[..word.len() * 3 / 4];
        ask("prefix", prefix.to_owned(), &|_, name| name.contains(prefix));
        let at = random.usize(2..word.len() - 2);
        let (start, here, next, end) =
            (&word[..at], &word[at..=at], &word[at + 1..at + 2], &word[at + 2..]);
        let has_word = |_: &Service, name: &str| name.contains(&word);
        ask("split", format!("{start} {here}{next}{end}"), &has_word);
        ask("swapped", format!("{start}{next}{here}{end}"), &has_word);
        ask("dropped", format!("{start}{next}{end}"), &has_word);
        ask("mistyped", format!("{start}{}{next}{end}", random.lowercase()), &has_word);
    }
    let mrr = mrr(&services, &queries);
    println!("MRR@10 {mrr:.3} on {} queries", queries.len());
    assert!(mrr >= 0.98);
}
