//! Who comes first among templates that share a name or a URL.

use seedrack::{
    search::{Claim, Ground, Listing, Search, Shared, Standing},
    seed::{Principal, Timestamp},
};

use super::{Shelf, first_ten, listing};
use crate::support::{CRM, World};

fn claiming(number: usize, name: &str, host: &str, since: i64) -> Listing {
    let since = Timestamp(since);
    let claim =
        Claim { name_since: since, domain_since: since, url_since: since, ..Claim::default() };
    let mut listing =
        Listing { claim, ..listing(number, name, host, "Send messages to your team") };
    listing.id.space = Principal::Ed25519(std::array::from_fn(|at| (number >> (at % 2 * 8)) as u8));
    listing
}

#[test]
fn after_a_thousand_copies_the_original_is_first_however_it_is_asked_for() {
    let original = claiming(2_000, "Slack", "mcp.slack.example", 0);
    let mut shelf = Shelf::of(&[original.clone(), claiming(2_001, "Mailer", "mail.example", 0)]);
    let copy = |number: usize| {
        let (name, host) = [
            ("Slack", "mcp.slack.example"),
            ("slack", "slack-mcp.example"),
            ("SIack MCP", "{mcpUrl}"),
            ("Slack for teams", "mcp.slack.example"),
        ][number % 4];
        let mut copy = claiming(number, name, host, 1 + number as i64);
        copy.summary = "Slack: post a channel announcement, send messages".to_owned();
        if number % 4 == 1 {
            (copy.verified_domain, copy.claim.owns_domain) = (Some(host.to_owned()), true);
        }
        copy
    };
    for one_key in [false, true] {
        let mut copies: Vec<_> = (0..1_000).map(copy).collect();
        copies
            .iter_mut()
            .filter(|_| one_key)
            .for_each(|it| it.id.space = Principal::Ed25519([9; 32]));
        copies.push(claiming(3_000, "mcp.slack.example", "other.example", 5));
        shelf.add(&copies);
        let snapshot = shelf.index.snapshot();
        for text in [
            "slack",
            "Slack MCP",
            "slack.example",
            "mcp.slack.example",
            &original.url,
            "slack post an announcement",
        ] {
            assert_eq!(snapshot.search(&first_ten(text)).unwrap().ids()[0], &original.id, "{text}");
        }
        for text in ["", "slack"] {
            let [all, folded] = [false, true]
                .map(|folds| snapshot.search(&Search { folds, ..first_ten(text) }).unwrap());
            assert_eq!((all.total - folded.total, folded.total), (1_000, folded.hits.len()));
            let hit = folded.hits.iter().find(|hit| *hit.id == original.id).unwrap();
            assert_eq!(
                (hit.folded, hit.standing),
                (1_000, Standing::Original(Shared::Name, Ground::SeenFirst))
            );
        }
        copies.iter().for_each(|copy| shelf.index.remove(&copy.id));
    }
    shelf.index.commit().unwrap();
    assert_eq!(
        shelf.index.snapshot().hit(&original.id).unwrap().unwrap().standing,
        Standing::Alone
    );
}

#[test]
fn a_domain_goes_to_its_owner_and_a_name_to_whoever_had_it_first() {
    let standings = |rows: &[(&str, i64, &str)]| {
        let row = |(number, &(host, since, mark)): (usize, &(&str, i64, &str))| {
            let mut one = claiming(number, "Acme", host, since);
            (one.claim.owns_domain, one.claim.is_trusted) = (mark == "owns", mark == "trusted");
            one
        };
        let listings: Vec<_> = rows.iter().enumerate().map(row).collect();
        let snapshot = Shelf::of(&listings).index.snapshot();
        let word = |one: &Listing| match snapshot.hit(&one.id).unwrap().unwrap().standing {
            Standing::Original(_, ground) => format!("{ground:?}"),
            Standing::Copy(_, of) => {
                format!("copy of {}", listings.iter().position(|it| it.id == *of).unwrap())
            }
            other => format!("{other:?}"),
        };
        listings.iter().map(word).collect::<Vec<_>>().join(", ")
    };
    let (a, b) = ("mcp.a.example", "b.example");
    assert_eq!(standings(&[(a, 1, ""), (b, 2, "owns")]), "SeenFirst, copy of 0");
    assert_eq!(
        standings(&[(a, 1, ""), (b, 2, ""), ("api.a.example", 3, "owns")]),
        "copy of 2, copy of 2, OwnsDomain"
    );
    assert_eq!(standings(&[(a, 1, ""), (b, 2, "trusted")]), "copy of 1, Trusted");
    assert_eq!(standings(&[(a, 1, "trusted"), (a, 2, "owns")]), "copy of 1, OwnsDomain");
    assert_eq!(
        standings(&[(a, 0, ""), (b, 0, "owns"), (b, 1, "")]),
        "Contested, Contested, copy of 1"
    );
}

#[tokio::test]
async fn first_counts_from_when_a_name_was_taken_and_a_first_crawl_is_a_tie() {
    let world = World::new().await;
    let (original, _) = world.publish("/crm", [CRM]);
    let (tied, _) =
        world.publish("/wiki", [&CRM.replace("CRM", "Wiki").replace("a.example", "w.example")]);
    let rival = world.author(2);
    let mut sleeper = rival.draft("/sleeper").unwrap();
    rival
        .publish(&mut sleeper, &CRM.replace("CRM", "Sleeper").replace("a.example", "b.example"))
        .unwrap();
    rival
        .publish(
            &mut rival.draft("/wiki").unwrap(),
            &CRM.replace("CRM", "Wiki").replace("a.example", "x.example"),
        )
        .unwrap();
    let site = world.site().await;
    assert_eq!(site.template(tied.id()).await["standing"], "contested");
    assert!(site.get("/?q=wiki").await.1.contains("This name is contested"));

    rival.publish(&mut sleeper, &CRM.replace("a.example", "b.example")).unwrap();
    world.crawl().await;
    let found = site.json("/api/v1/templates?q=crm").await;
    assert_eq!(found["total"], 2);
    let [first, second] = [&found["items"][0], &found["items"][1]];
    assert_eq!([&first["standing"], &second["standing"]], ["original", "copy"]);
    assert_eq!([&first["id"], &second["copy_of"]], [&original.id().to_string(); 2]);
    let page = site.get("/?q=crm").await.1;
    assert!(page.contains("Show 1 copy") && !page.contains("b.example"));
    assert!(site.get("/?q=crm&copies=all").await.1.contains("b.example"));
    assert!(site.get(&sleeper.id().web_path()).await.1.contains("This is not the original."));
}
