//! `seedrack publish`, and `lint` on a URL, against a gateway on loopback.

use std::path::Path;

use seedrack::{
    demo::{Author, MockGateway, Running},
    net::fetch::fetch_document,
    net::gateway::{Gateway, Options},
    seed::{DocUrl, Document, Draft, Role, SigningKey, Timestamp, proof::Proven},
};
use tokio::runtime::Runtime;

use super::{Output, command, finish, guide, keys, seedrack, token};

/// A BIP-39 test vector.
const MNEMONIC: &str = "zoo zoo zoo zoo zoo zoo zoo zoo zoo zoo zoo wrong";

struct Network {
    owner: Author,
    running: Running,
    runtime: Runtime,
}

impl Network {
    fn start() -> Self {
        let (gateway, runtime) = (MockGateway::default(), Runtime::new().unwrap());
        let running = runtime.block_on(gateway.start()).unwrap();
        Self { owner: Author::new(&gateway, [1; 32], Timestamp(1000)), running, runtime }
    }

    fn publish_with(&self, mnemonic: &str, text: &str, flags: &[&str]) -> Output {
        let gateway = self.running.url.to_string();
        let arguments =
            [&["publish", "-", "--path", "/crm", "--gateway", &gateway], flags].concat();
        finish(command(Path::new("."), &arguments).env("SEED_CLI_MNEMONIC", mnemonic), text)
    }

    /// Gives the pinned URL.
    fn publish(&self, text: &str, flags: &[&str]) -> DocUrl {
        let output = self.publish_with(MNEMONIC, text, flags);
        assert_eq!(output.code, 0, "{}", output.stderr);
        output.stdout.lines().last().unwrap().parse().unwrap()
    }

    fn blobs(&self, url: &DocUrl) -> seedrack::seed::BlobSet {
        let gateway = Gateway::new(self.running.url.clone(), Options::default()).unwrap();
        self.runtime.block_on(fetch_document(&gateway, &url.id, &[])).unwrap().0.held.blobs
    }

    fn read(&self, url: &DocUrl) -> Document {
        Proven::of(&url.id, url.version.as_ref().unwrap(), &self.blobs(url), Timestamp::now())
            .unwrap()
            .replayed
            .document
    }

    fn lint(&self, arguments: &[&str], input: &str) -> Output {
        seedrack(
            &[&["lint", "--gateway", &self.running.url.to_string()], arguments].concat(),
            input,
        )
    }
}

fn key() -> SigningKey {
    SigningKey::from_mnemonic(MNEMONIC).unwrap()
}

#[test]
fn it_creates_updates_and_signs_nothing_twice() {
    let network = Network::start();
    let text = guide("Call run_soql then get_record.\n\n| a | b |\n|---|---|\n| 1 | 2 |\n");
    let planned = network.publish(&text, &["--dry-run"]);
    assert_eq!((planned.version.as_ref(), network.blobs(&planned).iter().count()), (None, 0));

    let first = network.publish(&text, &[]);
    assert_eq!(
        (first.id.space, &*network.read(&first).content[0].text),
        (key().principal(), "Call run_soql then get_record.")
    );
    assert_eq!(network.publish(&text.replace('\n', "\r\n"), &[]), first);
    assert_eq!(network.blobs(&first).iter().count(), 2);

    let schema = format!("hm://{}/type", first.id.space);
    let second = network.read(&network.publish(&keys("mode: all"), &["--type", &schema]));
    assert_eq!(
        (second.text("mode"), second.text("attributesSchema"), second.blocks().count()),
        (Some("all"), Some(&*schema), 1)
    );
}

#[test]
fn a_block_with_a_marker_is_published_and_says_so() {
    let network = Network::start();
    let text = guide("Para <!-- id:aa attrs:{\"start\":\"5\",\"width\":3} -->\n\n1. a\n");
    assert_eq!(network.read(&network.publish(&text, &[])).content[0].list_start(), 5);
}

#[test]
fn a_missing_image_is_refused() {
    let network = Network::start();
    for text in [keys("icon: ./logo.png"), guide("Orders.\n\n![Map](img/map.png)\n")] {
        let refused = network.publish_with(MNEMONIC, &text, &[]);
        assert!(refused.code == 1 && refused.stderr.contains(".png"), "{}", refused.stderr);
    }
    let url = network.publish(&keys("icon: https://acme.example/logo.png"), &[]);
    assert_eq!(network.blobs(&url).refs().count(), 1);
}

#[test]
fn a_delegate_hears_what_installers_will_be_told() {
    let network = Network::start();
    let (owner, space) = (&network.owner, network.owner.key.principal().to_string());
    let mut draft = owner.draft("/crm").unwrap();
    owner.publish(&mut draft, &keys("")).unwrap();
    owner
        .grant(
            &Author { key: key(), gateway: owner.gateway.clone(), now: owner.now },
            Role::Writer,
            "/crm",
        )
        .unwrap();
    let told = |text: &str| network.publish_with(MNEMONIC, text, &["--space", &space]).stderr;
    let (first, second) = (told(&guide("One.")), told(&guide("Two.")));
    assert!(first.contains("risk: review") && first.contains("signer"), "{first}");
    assert!(second.contains("risk: routine"), "{second}");
}

#[test]
fn an_update_is_compared_with_the_last_release_that_could_be_installed() {
    let network = Network::start();
    let author =
        Author { key: key(), gateway: network.owner.gateway.clone(), now: Timestamp(1000) };
    let mut draft = author.draft("/crm").unwrap();
    author.publish(&mut draft, &keys("")).unwrap();
    author.publish(&mut draft, &keys("auth: secret\nlayout: default")).unwrap();
    let told = network.publish_with(MNEMONIC, &keys("auth: secret"), &[]).stderr;
    assert!(told.contains("risk: reauthorize"), "{told}");
}

#[test]
fn a_deleted_path_is_published_again() {
    let network = Network::start();
    let first = network.publish(&keys(""), &[]);
    let mut draft = Draft::resume(first.id.clone(), &network.blobs(&first), Timestamp::now());
    network.owner.gateway.publish([draft.delete(&key(), Timestamp::now()).unwrap()]);
    assert!(network.lint(&[&first.id.to_string()], "").stderr.contains("deleted"));
    let refused = network.publish_with(MNEMONIC, &keys(""), &[]);
    assert!(refused.code == 1 && refused.stderr.contains("--allow revive"), "{}", refused.stderr);
    network.publish(&keys(""), &["--allow", "revive"]);
    assert_eq!(network.lint(&[&first.id.to_string()], "").code, 0);
}

#[test]
fn only_a_delegate_writes_in_another_space() {
    let network = Network::start();
    let (owner, space) = (&network.owner, network.owner.key.principal().to_string());
    let refused = network.publish_with(MNEMONIC, &keys(""), &["--space", &space]);
    assert!(refused.code == 2 && refused.stderr.contains("may not write"), "{}", refused.stderr);

    let agent = Author::new(&owner.gateway, [2; 32], owner.now);
    owner.grant(&agent, Role::Writer, "/crm").unwrap();
    agent
        .grant(
            &Author { key: key(), gateway: owner.gateway.clone(), now: owner.now },
            Role::Agent,
            "",
        )
        .unwrap();
    let url = network.publish(&keys(""), &["--space", &space]);
    assert_eq!((url.id.space, network.blobs(&url).refs().count()), (owner.key.principal(), 1));
}

#[test]
fn errors_and_a_bad_mnemonic_stop_it() {
    let network = Network::start();
    let refused = network.publish_with(MNEMONIC, &keys("mode: write"), &[]);
    assert!(
        refused.code == 1 && refused.stdout.is_empty() && refused.stderr.contains("invalid-value")
    );
    let mistyped = network.publish_with(&MNEMONIC.replace("wrong", "wrung"), &keys(""), &[]);
    assert!(
        mistyped.code == 2
            && !mistyped.stderr.contains("zoo")
            && !mistyped.stderr.contains("wrung")
    );
    assert_eq!(network.blobs(&network.publish(&keys(""), &["--dry-run"])).iter().count(), 0);
}

#[test]
fn a_url_is_linted_as_its_authorised_signers_wrote_it() {
    let network = Network::start();
    let (owner, github) = (&network.owner, token("ghp_", 36));
    let mut draft = owner.draft("/crm").unwrap();
    let clean = owner.publish(&mut draft, &keys("")).unwrap();
    owner.publish(&mut draft, &guide(&github)).unwrap();
    let forged = Author::new(&owner.gateway, [3; 32], Timestamp(2000))
        .publish(&mut draft.clone(), &keys("mode: all"))
        .unwrap();
    let id = draft.id();

    let newest = seedrack(&["lint", &format!("{}{}", network.running.url, id.web_path())], "");
    assert!(
        newest.code == 1
            && newest.stdout.contains("leaked-secret")
            && !newest.stdout.contains(&github)
    );
    assert_eq!(network.lint(&[&id.pinned(&clean)], "").code, 0);
    assert_eq!(network.lint(&[&id.pinned(&forged)], "").code, 2);
    assert!(
        network
            .lint(&["-", "--against", &id.pinned(&clean)], &keys("auth: none"))
            .stdout
            .contains("drops-credential")
    );
}

#[test]
fn a_site_s_own_page_url_is_resolved_through_its_config() {
    let (gateway, runtime) = (MockGateway::default(), Runtime::new().unwrap());
    let owner = Author::new(&gateway, [1; 32], Timestamp(1000));
    let mut draft = owner.draft("/connectors/crm").unwrap();
    let version = owner.publish(&mut draft, &keys("")).unwrap();
    let config = axum::Json(serde_json::json!({ "registeredAccountUid": draft.id().space }));
    let site = gateway.router().route("/hm/api/config", axum::routing::get(config));
    let site = runtime.block_on(Running::start(site)).unwrap();
    let output = seedrack(&["verify", &format!("{}/connectors/crm?v={version}", site.url)], "");
    assert!(
        output.stdout.starts_with(&format!("Verified {}", draft.id().pinned(&version))),
        "{}",
        output.stderr
    );
}
