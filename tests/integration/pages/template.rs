//! What a template's pages say.

use reqwest::{Method, header};
use seedrack::{
    catalogue::TakedownTarget,
    seed::{Blob, PathState, Remark, Role},
};

use super::{assert_says, post, read};
use crate::support::{CRM, World};

#[tokio::test]
async fn a_page_says_who_signed_where_data_goes_and_how_to_install() {
    let world = World::new().await;
    world.publish("", ["---\nname: Tidewater\n---\n"]);
    let (mut draft, [first]) = world.publish("/connectors/crm", [CRM]);
    let delegate = world.author(2);
    world.owner.grant(&delegate, Role::Writer, "/connectors").unwrap();
    let second = delegate.publish(&mut draft, &CRM.replace("a.example", "b.example")).unwrap();
    let (site, id) = (world.site().await, draft.id());
    let (owner, writer) =
        (format!("Tidewater {}", id.space.short()), delegate.key.principal().short());

    let present = [
        &*format!("Signed by {writer} A delegate of {owner}"),
        &format!("Capability {owner} lets {writer} write under /connectors"),
        "go to b.example",
        "Read only",
        &id.pinned(&second),
        "Look customers up by name.",
    ];
    let page = read(&site, &id.web_path()).await;
    assert_says(&page, &present, &["a.example", "A newer version", "This is a demo"]);
    assert_eq!(page.matches("model provider").count(), 1);

    let old = read(&site, &format!("{}?v={first}", id.web_path())).await;
    assert_says(
        &old,
        &["A newer version exists. Moves from a.example to b.example.", &id.pinned(&first)],
        &[],
    );
    assert_says(
        &read(&site, &format!("{}?v={first}&l", id.web_path())).await,
        &[&id.pinned(&second)],
        &[],
    );
}

#[tokio::test]
async fn a_version_with_errors_cannot_be_installed() {
    let world = World::new().await;
    let (draft, [good, bad]) = world.publish("/crm", [CRM, &CRM.replace("https:", "http:")]);
    let (site, id) = (world.site().await, draft.id());
    assert_says(
        &read(&site, &id.web_path()).await,
        &["Release 2 has lint errors", &id.pinned(&good)],
        &[],
    );
    let page = read(&site, &format!("{}?v={bad}", id.web_path())).await;
    assert_says(
        &page,
        &["1 lint finding.", "cannot be installed", "insecure-url"],
        &[&id.pinned(&bad), "claude mcp add"],
    );
    assert_eq!(site.get(&format!("{}/:setup?v={bad}", id.web_path())).await.0, 404);
    assert_says(
        &read(&site, &format!("/badge/{}/crm.svg?show=lint", id.space)).await,
        &["failing"],
        &[],
    );
}

#[tokio::test]
async fn a_cached_page_follows_blocks_and_withdrawals() {
    let world = World::new().await;
    let (draft, [first, second]) =
        world.publish("/crm", [&CRM.replace("by name", "by shoe size"), CRM]);
    let (site, id, path) = (world.site().await, draft.id(), draft.id().web_path());
    let tag = site.request(Method::GET, &path).await.send().await.unwrap().headers()[header::ETAG]
        .clone();
    let revisit = async || {
        let request = site.request(Method::GET, &path).await.header(header::IF_NONE_MATCH, &tag);
        request.send().await.unwrap().status().as_u16()
    };
    assert_eq!(revisit().await, 304);

    let diff = format!("{path}/:diff?from={first}&to={second}");
    assert_says(&read(&site, &diff).await, &["shoe size"], &[]);
    world.store.block(&TakedownTarget::Version(id.clone(), first.clone()), "rude").await.unwrap();
    assert_says(&read(&site, &diff).await, &["is blocked"], &["shoe size"]);
    for view in [format!("?v={first}"), format!("/:source?v={first}"), format!("/:diff?to={first}")]
    {
        assert_eq!(site.get(&format!("{path}{view}")).await.0, 410, "{view}");
    }

    world.remote.gateway.claim(id, Some(PathState::Deleted));
    world.crawl().await;
    assert_eq!(revisit().await, 200);
    assert_says(&read(&site, &path).await, &["the gateway’s word"], &[&id.pinned(&second)]);
    assert_says(
        &read(&site, "/").await,
        &["No connectors are listed yet", "seedrack publish"],
        &["CRM"],
    );

    world.store.block(&TakedownTarget::Template(id.clone()), "malware").await.unwrap();
    for view in ["", "/:versions", "/:diff", "/:reviews", "/:source", "/:setup"] {
        let (status, html) = site.get(&format!("{path}{view}")).await;
        assert_eq!(status, 410);
        assert_says(&html, &["malware"], &["CRM", "a.example", "customers"]);
    }
}

#[tokio::test]
async fn namesakes_with_other_hosts_name_each_other() {
    let world = World::new().await;
    let publish = |author, name: &str, host| {
        let (author, text) =
            (world.author(author), CRM.replace("CRM", name).replace("a.example", host));
        let draft = &mut author.draft(&format!("/{host}")).unwrap();
        author.publish(draft, &text).unwrap();
        draft.id().web_path()
    };
    let (one, other) = (publish(1, "PayPal", "a.example"), publish(2, "PаyPa1", "b.example"));
    let apart = [publish(3, "Ledger", "c.example"), publish(5, "Wiki", "d.example")];
    publish(5, "Wiki", "e.example");
    let site = world.site().await;
    assert_says(
        &read(&site, &one).await,
        &["sends data to a.example", "sends it to b.example"],
        &[],
    );
    assert_says(
        &read(&site, &other).await,
        &["sends data to b.example", "sends it to a.example"],
        &[],
    );
    for path in apart {
        assert_says(&read(&site, &path).await, &[], &["Others use this name"]);
    }
}

#[tokio::test]
async fn a_default_for_the_host_is_shown_as_the_publishers_suggestion() {
    let world = World::new().await;
    let keys = "url: \"{base}/mcp\"\nparams:\n  base:\n    description: Your server\n    default: https://c.example/x";
    let (draft, _) = world.publish("/crm", [&CRM.replace("url: https://a.example/mcp", keys)]);
    let page = read(&world.site().await, &draft.id().web_path()).await;
    assert_says(&page, &["A host that you choose", "The publisher suggests c.example."], &[]);
}

#[tokio::test]
async fn each_param_is_checked_by_its_kind() {
    let world = World::new().await;
    let keys = "url: https://{org}.a.example:{port}/{team}\nparams:\n  org: Org\n  port: Port\n  team: Team";
    let (parts, _) = world.publish("/parts", [&CRM.replace("url: https://a.example/mcp", keys)]);
    let keys = "url: \"{base}/mcp\"\nparams:\n  base: Your server";
    let (whole, _) = world.publish("/whole", [&CRM.replace("url: https://a.example/mcp", keys)]);
    let site = world.site().await;
    for (draft, values, said) in [
        (&parts, [" acme ", "8443", "a/b c"], "crm 'https://acme.a.example:8443/a%2Fb%20c'"),
        (&parts, ["evil.example/", "1", "t"], "Enter one part of a host name"),
        (&parts, ["acme", "1@evil.example", "t"], "Enter a port number"),
        (&parts, ["acme", "1", ""], "Enter a value"),
        (&whole, ["https://b.example/", "", ""], "crm https://b.example/mcp"),
        (&whole, ["http://localhost:3000", "", ""], "crm http://localhost:3000/mcp"),
        (&whole, ["http://b.example", "", ""], "Enter a whole URL"),
        (&whole, ["https://b.example/${env:HOME}", "", ""], "Enter a whole URL"),
        (&whole, ["https://b.example/?api_key=Zq83hTw71KbM52x", "", ""], "no secret in it"),
    ] {
        let fields =
            [("base", values[0]), ("org", values[0]), ("port", values[1]), ("team", values[2])];
        let (_, page) = post(&site, &format!("{}/:setup", draft.id().web_path()), &fields).await;
        assert_says(&page, &[said, "every tool of the server"], &["Zq83"]);
        assert_eq!(page.contains("claude mcp add"), said.starts_with("crm"), "{page}");
    }
}

#[tokio::test]
async fn reviews_show_their_version_edits_and_the_publishers_replies() {
    let world = World::new().await;
    let (mut draft, _) = world.publish("/crm", [CRM]);
    let mut reader = world.author(2);
    let Blob::Comment(first) = reader.comment(&draft, Remark::New, "Slow.").unwrap() else {
        panic!()
    };
    reader.now.0 += 1;
    reader.comment(&draft, Remark::Edit(first.id), "Quick.").unwrap();
    world.owner.publish(&mut draft, &format!("{CRM}\nMore.\n")).unwrap();
    world.owner.comment(&draft, Remark::Reply(&first), "Thanks.").unwrap();
    let page = read(&world.site().await, &format!("{}/:reviews", draft.id().web_path())).await;
    let reply = format!("Publisher replied to {} on release 2", first.id.signer.short());
    assert_says(
        &page,
        &["1 review", "on release 1", "edited", "Quick.", &first.id.to_string(), &reply],
        &["Slow."],
    );
}

#[tokio::test]
async fn a_home_document_that_is_a_template_has_both_pages() {
    let world = World::new().await;
    let (home, [version]) = world.publish("", [CRM]);
    let (site, path) = (world.site().await, home.id().web_path());
    assert_says(&site.get(&path).await.1, &["Publisher", &format!("{path}/:overview")], &[]);
    assert_says(
        &read(&site, &format!("{path}/:overview")).await,
        &[&home.id().pinned(&version)],
        &[],
    );
}
