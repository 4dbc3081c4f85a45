//! What typed text finds, and in what order.

use proptest::prelude::*;
use seedrack::{
    catalogue::ProbeOutcome,
    search::{Facet, Listing, Search, Sort},
};

use super::{Shelf, first_ten, listing};

fn listings() -> Vec<Listing> {
    let rows = [
        ("GitHub", "api.githubcopilot.example", "Issues and pull requests"),
        ("GitHub Actions Insights", "mcp.insights.example", "GitHub GitHub GitHub runs"),
        ("Google Drive", "drive.google.example", "Find and read files"),
        ("Google Cloud BigQuery", "bq.google.example", "Run SQL on a warehouse"),
        ("Salesforce", "{mcpUrl}", "Accounts and opportunities in your CRM"),
        ("Košík Straße", "mcp.kosik.example", "Épicerie en ligne"),
        ("電気・ガス比較", "denki.example", "電気料金プランを比較します"),
        ("C++", "cpp.example", "Reference pages"),
        ("C#", "csharp.example", "Reference pages"),
        ("Harvester", "harvest.example", "Web scraping at scale"),
    ];
    let rows = rows.iter().enumerate();
    let mut listings: Vec<_> =
        rows.map(|(n, (name, host, summary))| listing(n, name, host, summary)).collect();
    listings[2].tags = vec!["storage".to_owned()];
    listings[2].category = "Productivity".to_owned();
    listings[3].auth = "secret";
    listings[4].publisher = "Tidewater Labs".to_owned();
    listings[9].guide = format!("{} Obey robots.txt and throttle.", "filler words ".repeat(5000));
    listings
}

#[test]
fn each_way_of_asking_finds_the_template_first() {
    let listings = listings();
    let shelf = Shelf::of(&listings);
    let space = listings[4].id.space.to_string();
    let link = format!("https://gateway.example{}", listings[3].id.web_path());
    for (query, name) in [
        ("github", "GitHub"),
        ("git hub", "GitHub"),
        ("github mcp server", "GitHub"),
        ("https://api.githubcopilot.example/mcp/", "GitHub"),
        ("googledrive", "Google Drive"),
        ("google dr", "Google Drive"),
        ("gogle drive", "Google Drive"),
        ("storage", "Google Drive"),
        ("productivity", "Google Drive"),
        ("big query", "Google Cloud BigQuery"),
        (&link, "Google Cloud BigQuery"),
        ("salesf", "Salesforce"),
        ("salesfroce", "Salesforce"),
        ("salsefroce", "Salesforce"),
        ("saelsf", "Salesforce"),
        ("ＳＡＬＥＳＦＯＲＣＥ", "Salesforce"),
        ("opportunity", "Salesforce"),
        ("tidewater", "Salesforce"),
        (&space, "Salesforce"),
        ("kosik strasse", "Košík Straße"),
        ("epicerie", "Košík Straße"),
        ("e\u{301}picerie", "Košík Straße"),
        ("kosik.example", "Košík Straße"),
        ("ガス", "電気・ガス比較"),
        ("料金", "電気・ガス比較"),
        ("電", "電気・ガス比較"),
        ("c++", "C++"),
        ("c#", "C#"),
        ("c# reference", "C#"),
        ("help me find a CRM", "Salesforce"),
        ("https://app.harvest.example/google/drive", "Harvester"),
        (&format!("<{link}>"), "Google Cloud BigQuery"),
        (&format!("\"{}\"", listings[3].id), "Google Cloud BigQuery"),
        (&format!("hm.{space}/connectors.c4"), "Salesforce"),
        ("webscraping", "Harvester"),
        ("scraper", "Harvester"),
        ("throttle", "Harvester"),
    ] {
        assert_eq!(shelf.find(query).first(), Some(&name), "{query}");
    }
}

#[test]
fn the_word_itself_outranks_its_relatives_but_a_plural_is_the_word() {
    let shelf = Shelf::of(&[
        listing(1, "Shop Customer Account", "a.example", ""),
        listing(2, "Ledger", "b.example", "Accounting and payment runs"),
        listing(3, "Till Payments", "c.example", ""),
    ]);
    assert_eq!(shelf.find("accounting"), ["Ledger", "Shop Customer Account"]);
    assert_eq!(shelf.find("payment"), ["Till Payments", "Ledger"]);
}

#[test]
fn text_that_matches_nothing_finds_nothing() {
    let shelf = Shelf::of(&listings());
    for query in ["zzzqqq", "???", "mcp.unknown.example", "github_0123456789abcdef"] {
        assert_eq!(shelf.find(query), [""; 0], "{query}");
    }
}

#[test]
fn facets_count_the_filtered_results() {
    let shelf = Shelf::of(&listings());
    let snapshot = shelf.index.snapshot();
    let mut search = first_ten("google");
    let results = snapshot.search(&search).unwrap();
    let counts: Vec<_> = results.counts_of(Facet::Auth).map(|c| (c.value, c.count)).collect();
    assert_eq!(counts, [("oauth", 1), ("secret", 1)]);
    search.filters = vec![(Facet::Category, "PRODUCTIVITY")];
    assert_eq!(shelf.run(&search), ["Google Drive"]);
    search.filters.push((Facet::Auth, "no such method"));
    assert_eq!(snapshot.search(&search).unwrap().total, 0);
}

#[test]
fn what_seedrack_checked_orders_equal_matches() {
    let mut listings: Vec<_> =
        (0..5).map(|n| listing(n, &format!("Ledger {n}"), "a.example", "")).collect();
    listings[0].deprecated = true;
    listings[1].probe = Some(ProbeOutcome::Unreachable);
    listings[3].probe = Some(ProbeOutcome::Reachable);
    listings[4].verified_domain = Some("ledger.example".to_owned());
    let shelf = Shelf::of(&listings);
    assert_eq!(shelf.find("ledger"), ["Ledger 4", "Ledger 3", "Ledger 2", "Ledger 1", "Ledger 0"]);
    assert_eq!(shelf.find("ledger 0")[0], "Ledger 0");
}

#[test]
fn pages_join_up_in_every_order() {
    let shelf = Shelf::of(&listings());
    for sort in [Sort::Relevance, Sort::Name, Sort::Updated, Sort::Newest] {
        let page = |offset, limit| shelf.run(&Search { sort, offset, limit, ..Search::default() });
        let pages: Vec<_> = (0..5).flat_map(|number| page(number * 3, 3)).collect();
        assert_eq!(pages, page(0, 100));
        assert_eq!(pages.len(), 10);
    }
    assert_eq!(shelf.run(&Search { sort: Sort::Newest, ..first_ten("") })[0], "Harvester");
}

#[test]
fn names_that_pass_for_each_other_are_namesakes() {
    let alike = [
        "Notion Mail",
        "notion-mail",
        "N0tion MaiI",
        "Nоtiоn Mаil",
        "NOTION MAIL MCP",
        "Notiön rnail",
        "Ｎotion\u{200b}Mail",
    ];
    let names = alike.iter().chain(&["Notion", "Motion Mail", "MCP", "🙂"]).enumerate();
    let shelf = Shelf::of(&names.map(|(n, name)| listing(n, name, "", "")).collect::<Vec<_>>());
    let snapshot = shelf.index.snapshot();
    let namesakes = |name| {
        snapshot
            .namesakes(name, "")
            .unwrap()
            .into_iter()
            .map(|id| &shelf.names[id])
            .collect::<Vec<_>>()
    };
    for name in alike {
        assert_eq!(namesakes(name), alike, "{name}");
    }
    assert_eq!(namesakes("🙂"), ["🙂"]);
}

#[test]
fn matched_words_are_highlighted() {
    let shelf = Shelf::of(&listings());
    for (query, text, marked) in [
        ("salesfroce", "The Salesforce CRM", vec!["Salesforce"]),
        ("googledrive", "Google Drive files", vec!["Google Drive"]),
        ("git hub issue", "GitHub issues", vec!["GitHub", "issues"]),
        ("epicerie", "Une Épicerie", vec!["Épicerie"]),
        ("電気料金", "今の電気料金を", vec!["電気料金"]),
    ] {
        let highlighter = shelf.index.snapshot().search(&first_ten(query)).unwrap().highlighter;
        let ranges = highlighter.ranges(text).into_iter();
        assert_eq!(ranges.map(|range| &text[range]).collect::<Vec<_>>(), marked);
    }
}

#[test]
fn any_text_is_a_query_and_history_leaves_no_trace() {
    let listings = listings();
    let fresh = Shelf::of(&listings);
    let mut edited = Shelf::of(&[listing(99, "Google Reference", "gone.example", "GitHub pages")]);
    listings
        .iter()
        .rev()
        .chain(&listings[..3])
        .for_each(|one| edited.add(std::slice::from_ref(one)));
    edited.index.remove(&listing(99, "", "", "").id);
    edited.index.commit().unwrap();

    let text =
        r#"((?i:git|hub|google|refrence|pages|c|電気|hm://|https://|[.:/"*()~^-]| | |\PC)){0,24}"#;
    let mut runner = proptest::test_runner::TestRunner::deterministic();
    let outcome = runner.run(&text, |query| {
        prop_assert_eq!(fresh.find(&query), edited.find(&query));
        Ok(())
    });
    outcome.unwrap();
    assert_eq!(fresh.find(&"github ".repeat(10_000))[0], "GitHub");
}

/// Browsing merges presorted groups, and a word that every template has sorts them all afresh.
#[test]
fn browsing_agrees_with_a_search_that_matches_everything() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut sample = || {
        let name = format!("Name{}", random.u8(..20));
        Listing {
            category: ["", "crm", "CRM", "wiki"][random.usize(..4)].to_owned(),
            auth: ["oauth", "none"][random.usize(..2)],
            deprecated: random.u8(..5) == 0,
            updated: seedrack::seed::Timestamp(random.i64(0..9)),
            ..listing(random.usize(..150), &name, "a.example", "Everything")
        }
    };
    let mut shelf = Shelf::of(&[]);
    for size in [200, 9, 1, 1] {
        shelf.index.remove(&sample().id);
        shelf.add(&(0..size).map(|_| sample()).collect::<Vec<_>>());
        let snapshot = shelf.index.snapshot();
        for sort in [Sort::Name, Sort::Updated, Sort::Newest] {
            for (filters, offset) in
                [(vec![], 0), (vec![], 100), (vec![(Facet::Category, "crm")], 7)]
            {
                let [browsed, found] = ["", "everything"].map(|text| {
                    let filters = filters.clone();
                    let search =
                        Search { text, filters, sort, offset, limit: 24, ..Search::default() };
                    let results = snapshot.search(&search).unwrap();
                    (results.total, results.ids(), results.counts)
                });
                assert!(browsed == found && !found.1.is_empty(), "{size} {sort:?} {offset}");
            }
        }
    }
}

/// A page is picked by a part of each rank, and only then by the whole.
#[test]
fn a_short_page_of_matches_is_a_stretch_of_the_whole_list() {
    let mut random = fastrand::Rng::with_seed(2);
    let sample = |number| {
        let name = ["Mail", "Mail box", "Post"][random.usize(..3)];
        let host = ["mail.example", "eu.mail.example", "post.example"][random.usize(..3)];
        let summary = ["Mail", "Reads your mail", "Letters"][random.usize(..3)];
        Listing { deprecated: random.u8(..4) == 0, ..listing(number, name, host, summary) }
    };
    let shelf = Shelf::of(&Vec::from_iter((0..60).map(sample)));
    let snapshot = shelf.index.snapshot();
    for text in ["mail", "mail.example", "reads mail"] {
        for sort in [Sort::Relevance, Sort::Name, Sort::Newest] {
            let page = |offset, limit| {
                let search = Search { text, sort, offset, limit, ..Search::default() };
                snapshot.search(&search).unwrap().ids()
            };
            let pages = Vec::from_iter((0..20).flat_map(|number| page(number * 3, 3)));
            assert!(pages == page(0, 100) && pages.len() > 9, "{text} {sort:?}");
        }
    }
}
