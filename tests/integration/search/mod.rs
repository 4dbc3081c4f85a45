//! The search index, on disk.

mod following;
mod namesakes;
mod queries;
mod recovery;
mod relevance;

use std::collections::HashMap;

use seedrack::{
    search::{Index, IndexFolder, Listing, Search},
    seed::{DocId, Principal, Timestamp},
};
use tempfile::TempDir;

fn listing(number: usize, name: &str, host: &str, summary: &str) -> Listing {
    Listing {
        id: DocId {
            space: Principal::Ed25519([(number * 37 % 251) as u8; 32]),
            path: format!("/connectors/c{number}").parse().unwrap(),
        },
        name: name.to_owned(),
        host: host.to_owned(),
        url: format!("https://{host}/mcp"),
        category: String::new(),
        tags: Vec::new(),
        summary: summary.to_owned(),
        guide: format!("Use this connector when a request concerns {name}. {summary}"),
        tool_names: String::new(),
        tool_descriptions: String::new(),
        publisher: String::new(),
        executor: "mcp",
        auth: "oauth",
        mode: "read",
        deprecated: false,
        probe: None,
        verified_domain: None,
        claim: Default::default(),
        has_icon: false,
        first_seen: Timestamp(number as i64),
        updated: Timestamp(number as i64),
        fingerprint: 0,
    }
}

struct Shelf {
    index: Index,
    names: HashMap<DocId, String>,
    _folder: TempDir,
}

impl Shelf {
    fn of(listings: &[Listing]) -> Self {
        let folder = TempDir::new().unwrap();
        let mut shelf = Self {
            index: IndexFolder::lock(folder.path()).unwrap().open(String::new()).unwrap(),
            names: HashMap::new(),
            _folder: folder,
        };
        shelf.add(listings);
        shelf
    }

    fn add(&mut self, listings: &[Listing]) {
        for listing in listings {
            self.index.put(listing).unwrap();
            self.names.insert(listing.id.clone(), listing.name.clone());
        }
        self.index.commit().unwrap();
    }

    fn run(&self, search: &Search) -> Vec<&str> {
        let snapshot = self.index.snapshot();
        let ids = snapshot.search(search).unwrap().ids();
        ids.into_iter().map(|id| self.names[id].as_str()).collect()
    }

    fn find(&self, text: &str) -> Vec<&str> {
        self.run(&first_ten(text))
    }
}

fn first_ten(text: &str) -> Search<'_> {
    Search { text, limit: 10, ..Search::default() }
}
