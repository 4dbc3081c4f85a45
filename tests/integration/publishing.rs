//! An author's folder, key and profile, as a marketplace and its installers then see them.

use std::{
    fs,
    path::PathBuf,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

use axum::{http::StatusCode, response::IntoResponse};
use seedrack::seed::{DocUrl, File};

use crate::{
    lint::{Output, command, finish},
    support::{CRM, Site, World},
};

struct Desk {
    world: World,
    folder: PathBuf,
}

impl Desk {
    async fn new() -> Self {
        let world = World::new().await;
        let desk = Self { folder: world.folder.path().to_owned(), world };
        assert_eq!(desk.run(&["key", "new"]).await.code, 0);
        desk
    }

    async fn run(&self, arguments: &[&str]) -> Output {
        let mut command = command(&self.folder, arguments);
        command.env("SEEDRACK_GATEWAY", self.world.remote.url.to_string());
        tokio::task::spawn_blocking(move || finish(&mut command, "")).await.unwrap()
    }

    fn save(&self, file: &str, bytes: impl AsRef<[u8]>) {
        let path = self.folder.join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    async fn publish(&self, folder: &str, flags: &[&str]) -> Output {
        self.run(&[&["publish", folder, "--path", "/c"], flags].concat()).await
    }

    async fn pins(&self, flags: &[&str]) -> Vec<DocUrl> {
        let output = self.publish("c", flags).await;
        assert_eq!(output.code, 0, "{}", output.stderr);
        output.stdout.lines().map(|line| line.parse().unwrap()).collect()
    }

    async fn told(&self, site: &Site, pin: &DocUrl) -> serde_json::Value {
        self.world.crawl().await;
        site.check(&pin.id, pin.version.as_ref().unwrap()).await
    }

    fn sent(&self) -> usize {
        self.world.remote.take_requests().iter().filter(|url| url.contains("PublishBlobs")).count()
    }
}

fn named(name: &str) -> String {
    CRM.replace("CRM", name)
}

#[tokio::test]
async fn a_folder_s_life_reaches_its_installers() {
    let desk = Desk::new().await;
    desk.save("c/crm.md", CRM);
    desk.save("c/team/wiki.md", named("Wiki"));
    desk.save("c/README.md", "# Ours\n");
    desk.save("other.md", named("Other"));
    let other =
        desk.run(&["publish", "other.md", "--path", "/cousin"]).await.stdout.parse().unwrap();
    let [crm, wiki] = &desk.pins(&[]).await[..] else { panic!() };
    assert_eq!(wiki.id.path.as_str(), "/c/team/wiki");
    let site = desk.world.site().await;
    desk.sent();
    assert_eq!((&desk.pins(&["--prune"]).await[0], desk.sent()), (crm, 0));

    desk.save("c/crm.md", format!("{CRM}More.\n"));
    desk.save("c/team/wiki.md", named("Wiki").replace("a.example", "aa.example"));
    let typo = desk.publish("c", &[]).await;
    assert!(typo.stderr.contains("/c/team/wiki would make its installers"), "{}", typo.stderr);
    assert_eq!((typo.code, desk.sent()), (1, 0));
    desk.save("c/team/wiki.md", named("Wiki"));
    desk.pins(&[]).await;
    assert_eq!(desk.told(&site, crm).await["update"]["risk"], "routine");

    fs::remove_file(desk.folder.join("c/crm.md")).unwrap();
    desk.save("c/sales.md", format!("{CRM}Renamed and edited.\n"));
    let sales = desk.pins(&["--prune"]).await.remove(0);
    let moved = desk.told(&site, crm).await;
    assert_eq!(
        (&moved["status"], &moved["update"]["install_url"]),
        (&"moved".into(), &sales.to_string().into())
    );

    fs::rename(desk.folder.join("c/sales.md"), desk.folder.join("c/crm.md")).unwrap();
    assert_eq!(desk.publish("c", &[]).await.code, 1);
    let back = desk.pins(&["--allow", "revive"]).await.remove(0);
    assert_eq!(desk.told(&site, &sales).await["moved_to"], back.id.to_string());

    desk.save("c/team/wiki.md", named("Wiki").replace("executor", "x").replace("auth", "y"));
    desk.pins(&["--prune"]).await;
    fs::remove_file(desk.folder.join("c/team/wiki.md")).unwrap();
    desk.pins(&[]).await;
    assert_eq!(desk.told(&site, wiki).await["status"], "current");
    desk.pins(&["--prune"]).await;
    assert_eq!(desk.told(&site, wiki).await["status"], "withdrawn");
    assert_eq!(desk.told(&site, &other).await["status"], "current");
}

#[tokio::test]
async fn an_empty_mistyped_or_faulty_folder_sends_nothing() {
    let desk = Desk::new().await;
    desk.save("c/crm.md", CRM);
    desk.pins(&[]).await;
    desk.save("empty/README.md", "# Ours\n");
    desk.save("wrong/wiki.md", named("Wiki"));
    desk.save("faulty/a.md", named("A"));
    desk.save("faulty/crm.md", CRM.replace("read", "write"));
    desk.save("twice/crm.md", CRM);
    desk.save("twice/crm.markdown", CRM);
    desk.sent();
    for (folder, code) in [("empty", 2), ("absent", 2), ("wrong", 1), ("faulty", 1), ("twice", 2)] {
        assert_eq!(
            (desk.publish(folder, &["--prune"]).await.code, desk.sent()),
            (code, 0),
            "{folder}"
        );
    }
}

#[tokio::test]
async fn a_second_run_finishes_the_job_and_doubles_no_release() {
    let desk = Desk::new().await;
    (0..20)
        .for_each(|number| desk.save(&format!("c/{number}.md"), named(&format!("No. {number}"))));
    let count = AtomicUsize::new(0);
    let fault =
        move || (count.fetch_add(1, Relaxed) >= 7).then(|| StatusCode::FORBIDDEN.into_response());
    desk.world.remote.answer_with("PublishBlobs", fault);
    assert_eq!(desk.publish("c", &[]).await.code, 2);
    desk.world.remote.heal();
    desk.sent();
    let pins = desk.pins(&[]).await;
    assert_eq!((pins.len(), desk.sent()), (20, 13));
    let site = desk.world.site().await;
    for pin in pins {
        let versions = site.json(&format!("/api/v1/versions?id={}", pin.id)).await;
        assert_eq!(versions["items"].as_array().unwrap().len(), 1);
    }
}

#[tokio::test]
async fn a_key_a_profile_and_an_icon_need_no_other_tool() {
    let desk = Desk::new().await;
    let (id, key) = (desk.run(&["key", "show"]).await.stdout, "config/seedrack/key.hmkey.json");
    assert_eq!(desk.run(&["key", "new"]).await.code, 2);
    assert_eq!(desk.run(&["key", "show", key]).await.stdout, id);
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&fs::metadata(desk.folder.join(key)).unwrap()) & 0o777,
        0o600
    );

    let png = b"\x89PNG\r\n\x1a\n";
    desk.save("c/logo.png", png);
    desk.save("c/crm.md", CRM.replace("mode:", &format!("icon: ../{key}\nmode:")));
    assert!(desk.publish("c", &[]).await.stderr.contains("no PNG"));
    desk.save("c/crm.md", CRM.replace("mode:", "icon: ./logo.png\nmode:"));
    let pin = desk.pins(&[]).await.remove(0);
    assert_eq!(pin.id.space.to_string(), id.trim());
    assert_eq!(desk.run(&["profile", "--name", "Acme Inc."]).await.code, 0);
    assert_eq!(
        desk.run(&["profile", "--site", "https://acme.example", "--icon", "c/logo.png"]).await.code,
        0
    );
    desk.sent();
    assert_eq!((desk.run(&["profile", "--name", "Acme Inc."]).await.code, desk.sent()), (0, 0));

    let shown = desk.world.site().await.template(&pin.id).await;
    assert_eq!(shown["document"]["metadata"]["icon"], File::new(png.into()).unwrap().url());
    assert_eq!(shown["publisher"]["name"], "Acme Inc.");
}

#[tokio::test]
async fn pruning_spares_an_ignored_file_whatever_the_case_of_its_extension() {
    let desk = Desk::new().await;
    desk.save("c/crm.md", CRM);
    desk.save("c/team/wiki.MD", named("Wiki"));
    assert_eq!(desk.pins(&[]).await.len(), 2);
    desk.save("c/.ignore", "team\n");
    desk.sent();
    assert_eq!((desk.pins(&["--prune"]).await.len(), desk.sent()), (1, 0));
}

/// Seed's SDK wrote both files, for the BIP-39 test vector that ends in `zoo wrong`.
#[tokio::test]
async fn a_key_that_seed_exported_publishes_unless_it_has_a_password() {
    const ID: &str = "z6MkiDiK7PejmUi5t31iQY41o1tGbBZr36TAVPM3dUhJQaBc";
    let desk = Desk::new().await;
    let exported = include_str!("../data/keys/exported.hmkey.json");
    desk.save("c/crm.md", CRM);
    desk.save("exported.hmkey.json", exported);
    desk.save("unnamed.hmkey.json", exported.replace(ID, ""));
    desk.save("locked.hmkey.json", include_str!("../data/keys/encrypted.hmkey.json"));
    for key in ["exported.hmkey.json", "unnamed.hmkey.json"] {
        assert_eq!(desk.pins(&["--key", key]).await[0].id.space.to_string(), ID);
    }
    let refusal = desk.publish("c", &["--key", "locked.hmkey.json"]).await;
    assert!(refusal.code == 2 && refusal.stderr.contains("with no password"), "{}", refusal.stderr);
}
