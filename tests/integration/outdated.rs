//! `seedrack outdated`, against a running marketplace and against a gateway alone.

use std::{fs, path::Path, sync::Arc, time::Duration};

use axum::{
    Router,
    http::{HeaderMap, StatusCode},
    routing::post,
};
use parking_lot::Mutex;
use seedrack::{
    demo::{MockService, Running},
    probe::Prober,
    seed::{Draft, Version},
};
use serde_json::Value;

use crate::{
    lint::{Output, command, finish},
    support::{CRM, World, eventually},
};

async fn outdated(file: &Path, flags: &[&str]) -> Output {
    let mut command =
        command(Path::new("."), &[&["outdated", file.to_str().unwrap()], flags].concat());
    tokio::task::spawn_blocking(move || finish(&mut command, "")).await.unwrap()
}

fn pin(draft: &Draft, version: &Version) -> String {
    draft.id().pinned(version)
}

/// A pin of each fate, and the pin that replaces the routine one.
fn fates(world: &World) -> ([String; 6], String) {
    let (same, [current]) = world.publish("/same", [CRM]);
    let (routine, [old, new]) = world.publish("/routine", [CRM, &format!("{CRM}More.\n")]);
    let (hosted, [first, _]) =
        world.publish("/host", [CRM, &CRM.replace("a.example", "b.example")]);
    let (gone, [deleted]) = world.publish("/gone", [&CRM.replace("CRM", "Gone")]);
    let (moved, [left]) = world.publish("/moved", [&CRM.replace("CRM", "Moved")]);
    let never = world.owner.draft("/never").unwrap();
    let pins = [
        (&same, &current),
        (&routine, &old),
        (&hosted, &first),
        (&gone, &deleted),
        (&moved, &left),
        (&never, &old),
    ];
    (pins.map(|(draft, version)| pin(draft, version)), pin(&routine, &new))
}

fn statuses(output: &Output) -> String {
    let report: Value = serde_json::from_str(&output.stdout).expect(&output.stderr);
    let results = report["results"].as_array().unwrap().iter();
    Vec::from_iter(results.map(|it| format!("{} {}", it["status"].as_str().unwrap(), it["fails"])))
        .join(", ")
}

#[tokio::test]
async fn a_marketplace_and_a_gateway_alone_give_the_same_answers() {
    let world = World::new().await;
    let (pins, _) = fates(&world);
    let site = world.site().await;
    for path in ["/gone", "/moved"] {
        let (id, key, now) =
            (world.owner.draft(path).unwrap().id().clone(), &world.owner.key, world.owner.now);
        let gateway =
            seedrack::net::gateway::Gateway::new(world.remote.url.clone(), world.options).unwrap();
        let held = seedrack::net::fetch::fetch_document(&gateway, &id, &[]).await.unwrap().0.held;
        let (mut draft, target) =
            (Draft::resume(id, &held.blobs, now), world.owner.draft("/new").unwrap());
        world.remote.gateway.publish(match path {
            "/gone" => vec![draft.delete(key, now).unwrap()],
            _ => draft.move_to(key, target.id().clone(), now).unwrap().into(),
        });
    }
    world.crawl().await;
    site.get("/healthz").await;
    let file = world.folder.path().join("pins");
    fs::write(&file, format!("{} {}\nnonsense\n", pins.join("\n"), "0".repeat(64))).unwrap();
    let gateway = world.remote.url.to_string();
    for source in [["--server", &site.url], ["--gateway", &gateway]] {
        let output = outdated(&file, &[&source[..], &["--format", "json"]].concat()).await;
        let expected = "current false, update_available false, update_available true, withdrawn true, moved false, \
                        unknown_template true, invalid_request true";
        assert_eq!((output.code, &*statuses(&output)), (1, expected), "{source:?}");
        let text = outdated(&file, &source).await.stdout;
        assert!(
            text.contains("Moves from a.example to b.example.")
                && text.contains("tools could not be checked"),
            "{text}"
        );
    }
    let annotated = outdated(&file, &["--server", &site.url, "--format", "github"]).await.stdout;
    assert!(annotated.contains("pins,line=3,title=reauthorize::CRM (hm://"), "{annotated}");
}

#[tokio::test]
async fn an_update_rewrites_only_low_risk_pins_however_the_file_was_saved() {
    let world = World::new().await;
    let ([same, routine, host, ..], newer) = fates(&world);
    let (site, file) = (world.site().await, world.folder.path().join("pins"));
    let text = |routine: &str| format!("# Café\n\n  {same}\t\n\u{a0}{routine}  # ours\n{host}");
    let saves: [fn(&str) -> Vec<u8>; 5] = [
        |text| text.into(),
        |text| format!("\u{feff}{}\r\n", text.replace('\n', "\r\n")).into(),
        |text| text.replace('\n', "\r").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.chars().map(|c| c as u8).collect(),
    ];
    for save in saves {
        fs::write(&file, save(&text(&routine))).unwrap();
        let output = outdated(&file, &["--server", &site.url, "--update"]).await;
        assert!(
            output.stdout.contains("3 pins: 1 current, 1 updated, 1 in need"),
            "{}",
            output.stdout
        );
        assert!(output.stdout.contains("    4  updated "), "{}", output.stdout);
        assert_eq!((output.code, fs::read(&file).unwrap()), (1, save(&text(&newer))));
    }
    fs::write(&file, format!("{routine}\n").repeat(10_001)).unwrap();
    assert_eq!(outdated(&file, &["--server", &site.url, "--fail-on", "routine"]).await.code, 1);
    assert_eq!(outdated(&file, &["--server", &site.url, "--update"]).await.code, 0);
    assert_eq!(fs::read_to_string(&file).unwrap(), format!("{newer}\n").repeat(10_001));
}

#[tokio::test]
async fn an_update_gives_a_bare_pin_its_tools_digest_so_that_a_change_is_heard() {
    let (world, service) = (World::new().await, MockService::default());
    let running = Running::start(service.router()).await.unwrap();
    let url = format!("{}/mcp", running.url);
    let (mut draft, [version]) =
        world.publish("/crm", [&CRM.replace("https://a.example/mcp", &url)]);
    let (site, file, id) =
        (world.site().await, world.folder.path().join("pins"), draft.id().clone());
    let observe = async |name: &str| {
        service.list([serde_json::json!({ "name": name })]);
        let prober = Prober::new(true, Duration::ZERO).unwrap();
        prober.probe_endpoint(&world.store, &url, id.clone()).await.unwrap();
        site.json(&format!("/api/v1/tools?id={id}")).await["digest"].as_str().unwrap().to_owned()
    };
    let check = async |flags: &[&str]| {
        site.get("/healthz").await;
        outdated(&file, &[&["--server", &site.url], flags].concat()).await
    };
    let (digest, bare) = (observe("find").await, pin(&draft, &version));
    fs::write(&file, format!("{bare}# ours\n")).unwrap();
    assert!(check(&[]).await.stdout.starts_with("1 pin: 1 current. 1 has no tools digest"));
    assert!(check(&["--update"]).await.stdout.starts_with("1 pin: 1 updated."));
    assert!(check(&["--update"]).await.stdout.starts_with("1 pin: 1 current."));
    assert_eq!(fs::read_to_string(&file).unwrap(), format!("{bare} {digest}# ours\n"));

    observe("delete_all").await;
    let output = check(&["--update"]).await;
    assert!(output.code == 1 && output.stdout.contains("Adds delete_all"), "{}", output.stdout);
    world.owner.publish(&mut draft, CRM).unwrap();
    world.crawl().await;
    assert!(check(&[]).await.stdout.contains("checked: the version on offer has another URL."));
}

#[tokio::test]
async fn with_its_server_down_it_exits_2_and_leaves_the_file_alone() {
    let world = World::new().await;
    let ([_, routine, ..], _) = fates(&world);
    let down =
        Running::start(Router::new().fallback(StatusCode::SERVICE_UNAVAILABLE)).await.unwrap();
    let file = world.folder.path().join("pins");
    fs::write(&file, &routine).unwrap();
    let output = outdated(&file, &["--server", &down.url.to_string(), "--update"]).await;
    assert!(output.code == 2 && output.stderr.contains("status 503"), "{}", output.stderr);
    assert_eq!(fs::read_to_string(&file).unwrap(), routine);
}

#[tokio::test]
async fn a_watch_posts_each_piece_of_news_once_and_a_template_cannot_mention_anyone() {
    let posts = Arc::new(Mutex::new(Vec::<(String, String)>::new()));
    let log = Arc::clone(&posts);
    let receive = async move |headers: HeaderMap, axum::Json(body): axum::Json<Value>| {
        chrono::DateTime::parse_from_rfc3339(body["timestamp"].as_str().unwrap()).unwrap();
        let mut log = log.lock();
        log.push((
            headers["webhook-id"].to_str().unwrap().to_owned(),
            body["text"].as_str().unwrap().to_owned(),
        ));
        if log.len() == 1 { StatusCode::BAD_GATEWAY } else { StatusCode::OK }
    };
    let hook = Running::start(Router::new().route("/", post(receive))).await.unwrap();
    let world = World::new().await;
    let (mut one, [first]) = world.publish("/one", [CRM]);
    let (two, [second, _]) = world.publish("/two", [CRM, &format!("{CRM}More.\n")]);
    let (site, file) = (world.site().await, world.folder.path().join("pins"));
    fs::write(&file, [pin(&one, &first), pin(&two, &second)].join("\n")).unwrap();
    let flags =
        ["outdated", "pins", "--watch", "--server", &site.url, "--webhook", &hook.url.to_string()];
    let mut watcher =
        command(world.folder.path(), &flags).stdout(std::process::Stdio::null()).spawn().unwrap();

    eventually("the failed post is repeated", async || posts.lock().len() == 2).await;
    let hostile = CRM
        .replace("name: CRM", "name: '<!channel> @here <https://evil.example|pay> evil.example'");
    world.owner.publish(&mut one, &hostile).unwrap();
    world.crawl().await;
    eventually("the news is posted", async || posts.lock().len() >= 3).await;
    watcher.kill().unwrap();
    watcher.wait().unwrap();

    let [failed, repeated, (id, text)] = &posts.lock()[..] else { panic!("too many posts") };
    assert!(failed == repeated && *id != failed.0 && failed.1.contains("/two"));
    assert!(text.contains("/one") && !text.contains("/two"), "{text}");
    assert!(
        !["<", "@", "https://", "evil.example"].iter().any(|live| text.contains(live)),
        "{text}"
    );
}
