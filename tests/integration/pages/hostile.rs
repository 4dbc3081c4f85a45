//! Whatever people sign stays text, and their leaked secrets stay out of sight.

use seedrack::seed::{Draft, Remark};

use super::everything_linked;
use crate::support::{CRM, Site, World};

const MARKUP: &str = "<script>alert(1)</script>\"'><img src=x onerror=alert(1)>";

/// Each kind of hostile text in every field, the guide, a review and the publisher's name.
async fn hostile_site() -> (World, Site) {
    let world = World::new().await;
    let long = "W".repeat(2000);
    for (number, text) in (2..).zip([MARKUP, "a\u{202e}b\u{2066}c", &long]) {
        let (author, quoted) = (world.author(number), serde_json::to_string(text).unwrap());
        let key = serde_json::to_string(&format!("{text:.200}")).unwrap();
        let url = format!("https://{}.example/{{p}}/{}", "w".repeat(63), &long[..1500]);
        let template = format!(
            "---\nname: {key}\nsummary: {quoted}\ncategory: {key}\ntags: [{quoted}]\n\
             executor: mcp\nservice:\n  url: {url}\nauth: secret\nsecrets:\n  token: {quoted}\n\
             params:\n  p:\n    description: {quoted}\n    default: {key}\n    choices: [{key}]\n\
             homepage: https://a.example/{long}\ndeprecated: {quoted}\n{key}: 1\n---\n\
             # {text}\n\n[{text}](javascript:alert(1)) ![a](javascript:alert(1))\n\n\
             | {text} |\n|---|\n| {text} |\n\n```{text:.99}\n{text}\n```\n"
        );
        let path = format!(
            "/{}",
            text.replace(['"', '\'', '/'], "").chars().take(300).collect::<String>()
        );
        let draft = &mut author.draft(&path).unwrap();
        author
            .publish(&mut author.draft("").unwrap(), &format!("---\nname: {quoted}\n---\n"))
            .unwrap();
        author.publish(draft, CRM).unwrap();
        author.publish(draft, &template).unwrap();
        author.comment(draft, Remark::New, &format!("{text} [x](javascript:alert(1))")).unwrap();
    }
    let site = world.site().await;
    (world, site)
}

#[tokio::test]
async fn markup_links_and_overrides_stay_text_on_every_page() {
    let (_world, site) = hostile_site().await;
    let query = format!(
        "/?q={}",
        url::form_urlencoded::byte_serialize(MARKUP.as_bytes()).collect::<String>()
    );
    let replies = everything_linked(&site, &["/", &query]).await;
    assert!(replies["/"].contains(&format!("<bdi>{}…</bdi></a></h3>", "W".repeat(70))));
    let pages: Vec<_> = replies.iter().filter(|(_, body)| body.starts_with("<!doctype")).collect();
    for (path, html) in &pages {
        assert_eq!(html.matches("<script").count(), 1, "{path}");
        for live in ["<img src=x", "\"'>", "href=\"javascript", "\u{202e}", "\u{2066}"] {
            assert!(!html.contains(live), "{live:?} in {path}");
        }
    }
    for view in [":diff", ":reviews", ":source", ":versions", "?v="] {
        for shown in ["&#60;script&#62;", "[U+202E]", "WWWW"] {
            assert!(
                pages.iter().any(|(path, html)| path.contains(view) && html.contains(shown)),
                "{shown} in {view}"
            );
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "needs Node, Chromium and `npm ci` in tests/"]
async fn hostile_text_breaks_no_layout_in_chromium() {
    let (_world, site) = hostile_site().await;
    let mut node = std::process::Command::new("node");
    node.args(["--test", "tests/browser/pages.test.js"]).env("SEEDRACK_URL", &site.url);
    let output = tokio::task::block_in_place(|| node.output()).unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
}

#[tokio::test]
async fn a_leaked_secret_is_only_in_the_proof_and_cannot_be_searched_for() {
    // In parts, so that no scanner takes this file for a leak.
    let (tail, in_url) = ("R8x2Lq9ZtV4mKc7Yw1NbJ5hD3sGf6PaE0uXo", "Zq83hTw71KbM52xPd94L");
    let token = format!("ghp_{tail}");
    let everywhere =
        format!("name: CRM {token}\nsummary: {token}\ncategory: {token}\ntags: [{token}]");
    let leaks = [
        CRM.replace("name: CRM", &everywhere),
        CRM.replace("/mcp", &format!("/mcp?api_key={in_url}")),
        format!("{CRM}\nUse [this](https://a.example/{token}).\n\n```sh\nexport T={token}\n```\n"),
    ];
    let world = World::new().await;
    world.publish("", [&format!("---\nname: Team {token}\n---\n")]);
    let (fixed, _): (Draft, _) = world.publish("/fixed", [&leaks[0], &leaks[1], &leaks[2], CRM]);
    world.publish("/leaking", [CRM, &leaks[2], &leaks[1], &leaks[0]]);
    world.publish("/never-sound", [&leaks[0]]);
    world.author(2).comment(&fixed, Remark::New, &format!("Mine is `{token}`")).unwrap();
    let site = world.site().await;

    let mut replies = everything_linked(&site, &["/", "/sitemap.xml", "/api/v1/templates"]).await;
    assert!(replies.iter().any(|(path, body)| path.contains("/proof") && body.contains(tail)));
    replies.retain(|path, _| !path.contains("/proof"));
    for leak in &leaks {
        // The editor holds the author's own text, so only what is around it counts.
        let page = super::post_for_html(&site, "/lint", &[("source", leak)]).await.1;
        let (before, rest) = page.split_once("<textarea").unwrap();
        let after = rest.split_once("</textarea>").unwrap().1;
        replies
            .insert(format!("/lint {}", leak.len()), super::text_of(&format!("{before}{after}")));
    }
    for (path, body) in &replies {
        assert!(!body.contains(&tail[8..]) && !body.contains(&in_url[8..]), "{path}: {body}");
    }
    assert!(replies.iter().any(|(path, body)| path.contains(":diff") && body.contains("****")));
    for query in [&token, tail, &tail[..10], in_url] {
        assert_eq!(site.json(&format!("/api/v1/templates?q={query}")).await["total"], 0, "{query}");
    }
}
