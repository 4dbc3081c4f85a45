//! From a template to a request's URL and headers, through the API and through a proof alone.

use reqwest::Method;
use seedrack::{seed::DocId, template::starters};
use serde_json::{Value, json};

use crate::{
    lint::{seedrack, template},
    support::{Site, World},
};

/// The exit code and output of `seedrack verify --format json` on the site's proof.
async fn verify(world: &World, site: &Site, id: &DocId, flags: &[&str]) -> (i32, Value) {
    let proof = site.request(Method::GET, &format!("/api/v1/proof?id={id}")).await;
    let file = world.folder.path().join("proof.car");
    std::fs::write(&file, proof.send().await.unwrap().bytes().await.unwrap()).unwrap();
    let arguments = [&["verify", file.to_str().unwrap(), "--format", "json"], flags].concat();
    let output = seedrack(&arguments, "");
    (output.code, serde_json::from_str(&output.stdout).unwrap())
}

#[tokio::test]
async fn the_manifest_from_a_proof_is_the_signed_part_of_the_api_s() {
    let world = World::new().await;
    let publish =
        |it: &seedrack::template::Starter| world.publish(&format!("/{}", it.name), [it.text]).0;
    let drafts = Vec::from_iter(starters().iter().map(publish));
    let site = world.site().await;
    for id in drafts.iter().map(|draft| draft.id()) {
        let mut served = site.json(&format!("/api/v1/install?id={id}")).await;
        served
            .as_object_mut()
            .unwrap()
            .retain(|key, _| key != "proof_url" && key != "tools_digest");
        assert_eq!(verify(&world, &site, id, &[]).await, (0, served.clone()));
        if id.path.as_str() == "/exchange-rates" {
            let tool = &served["code_tools"][1];
            assert_eq!(tool["name"], "currencies");
            assert_eq!(tool["description"], "Lists the currencies that have a rate.");
            assert!(served["guide"].as_str().unwrap().contains(tool["code"].as_str().unwrap()));
        }
    }
}

#[tokio::test]
async fn params_are_checked_and_filled_in_alike_by_both() {
    let keys = "auth: secret\nservice:\n  url: '{base}/{team}/mcp'\nparams:\n  base: Your server\n  team: {description: Your team, default: all}";
    let world = World::new().await;
    let (draft, _) = world.publish("/crm", [&template(keys, "Finds orders.")]);
    let (site, id) = (world.site().await, draft.id());
    let resolve = async |params: Value| {
        site.post("/api/v1/resolve", &json!({"id": id, "params": params})).await
    };

    let (status, reply) = resolve(json!({"base": "https://A.example:443/", "team": "r&d/x"})).await;
    let flags = ["--param", "base=https://A.example:443/", "--param", "team=r&d/x"];
    let (code, printed) = verify(&world, &site, id, &flags).await;
    assert_eq!((status, code), (200, 0));
    for (key, expected) in [
        ("url", json!("https://a.example/r%26d%2Fx/mcp")),
        ("origin", json!("https://a.example")),
        ("headers", json!([{"name": "Authorization", "value": "Bearer ", "role": "token"}])),
    ] {
        assert_eq!((&reply[key], &printed[key]), (&expected, &expected));
    }
    assert_eq!(resolve(json!({"base": "https://a.example"})).await.1["values"]["team"], "all");

    for (params, faulty) in [
        (json!({}), json!(["base"])),
        (json!({"base": "http://a.example", "team": ".."}), json!(["base", "team"])),
        (json!({"base": "https://me:hunter22@a.example"}), json!(["base"])),
        (json!({"base": "https://a.example", "tema": "x"}), json!(["tema"])),
    ] {
        let (status, problem) = resolve(params).await;
        let named = problem["errors"].as_array().unwrap().iter().map(|it| it["param"].clone());
        assert_eq!((status, Value::from_iter(named)), (422, faulty));
        assert!(!problem.to_string().contains("hunter22"));
    }
    let (code, refusal) = verify(&world, &site, id, &["--resolve"]).await;
    assert_eq!((code, &refusal["errors"][0]["param"]), (1, &json!("base")));
}

#[tokio::test]
async fn the_steps_for_seed_come_first_and_are_filled_in() {
    let world = World::new().await;
    let keys = "name: Customer relationships international edition\nauth: secret\nsecrets:\n  token: {header: x-key}";
    let (keyed, _) = world.publish("/keyed", [&template(keys, "Finds orders.")]);
    let (oauth, _) = world.publish("/oauth", [&template("", "Finds orders.")]);
    let site = world.site().await;
    let page = site.get(&keyed.id().web_path()).await.1;
    let steps = &page[page.find("In Seed today").unwrap()..page.find("Add to VS Code").unwrap()];
    for value in ["https://mcp.acme.example/mcp", "customer-relationships-internati", "x-key"] {
        assert!(steps.contains(&format!("<code>{value}</code>")), "{steps}");
    }
    assert!(site.get(&oauth.id().web_path()).await.1.contains("cannot sign in to an MCP server"));
}

#[tokio::test]
async fn further_roles_and_headers_reach_every_client_and_the_update_check() {
    let keys = "auth: secret\nservice:\n  url: https://a.example/mcp\n  headers: {X-Org: 'org-{org}'}\nparams:\n  org: {description: Yours, default: one}\n\
                secrets: {basic: Your login, extraToken: {header: X-App}}\nmirroredFrom: example.a/crm";
    let text = template(keys, "Finds orders.");
    let world = World::new().await;
    let (draft, [other_header, other_role, _]) = world
        .publish("/crm", [&text.replace("org-", "team-"), &text.replace("X-App", "X-B"), &text]);
    let (site, id) = (world.site().await, draft.id());
    assert_eq!(site.check(id, &other_header).await["update"]["changes"][0]["kind"], "url");
    assert_eq!(site.check(id, &other_role).await["update"]["credential"], "drop");

    let resolve = async |org: &str| {
        site.post("/api/v1/resolve", &json!({"id": id, "params": {"org": org}})).await
    };
    let expected = json!([
        {"name": "Authorization", "value": "Basic ", "role": "basic"},
        {"name": "X-App", "value": "", "role": "extraToken"},
        {"name": "X-Org", "value": "org-a b", "role": null},
    ]);
    assert_eq!(resolve("a b").await.1["headers"], expected);
    assert_eq!(resolve("a\r\nHost: b.example").await.0, 422);
    let (page, listed) =
        (site.get(&id.web_path()).await.1, site.get("/v0.1/servers?version=latest").await.1);
    for text in [&page, &listed] {
        assert!(
            ["MCP_BASIC_A_EXAMPLE_", "MCP_EXTRA_TOKEN_A_EXAMPLE_", "X-Org"]
                .iter()
                .all(|it| text.contains(it)),
            "{text}"
        );
    }
    assert!(page.contains("This is a mirror") && page.contains("takes one header"));
}

#[tokio::test]
async fn a_yanked_version_cannot_be_installed_and_its_installers_are_told() {
    let world = World::new().await;
    let (mut draft, [first]) = world.publish("/crm", [&template("", "Finds orders.")]);
    let id = &draft.id().clone();
    let keys = format!(
        "yanked: [{{version: {first}, reason: It misreads dates}}]\nnotes: Dates are right\nreplacedBy: {id}2"
    );
    world.owner.publish(&mut draft, &template(&keys, "Finds orders.")).unwrap();
    let site = world.site().await;
    let told = site.check(id, &first).await;
    assert_eq!(
        [&told["status"], &told["yanked"], &told["update"]["notes"], &told["replaced_by"]],
        ["update_available", "It misreads dates", "Dates are right", &format!("{id}2")]
    );
    assert_eq!(site.get(&format!("/api/v1/install?id={id}&version={first}")).await.0, 409);
    let page = id.web_path();
    for path in [
        format!("{page}?v={first}"),
        format!("{page}/:versions"),
        format!("/feeds/pins.atom?pin={id}?v={first}"),
        "/v0.1/servers".into(),
    ] {
        assert!(site.get(&path).await.1.contains("It misreads dates"), "{path}");
    }
}
