//! `--site FILE`.

use std::{fs, path::Path};

use seedrack::{seed::Remark, server::Config, web::Site};

use crate::support::{CRM, World};

#[tokio::test]
async fn pages_feeds_and_the_api_follow_the_file_and_its_markup_stays_text() {
    let world = World::new().await;
    let (draft, [version]) = world.publish("/crm", [CRM]);
    let (id, path) = (draft.id(), world.folder.path().join("site.toml"));
    world.author(2).comment(&draft, Remark::New, "Good").unwrap();
    let plain = world.site().await;
    assert!(!plain.get(&id.web_path()).await.1.contains("Report"));

    let text = format!(
        r##"name = 'Acme <i>"&'
description = "Tools <script>for</script> staff"
logo = "mark.svg"
accent = "#ff0"
contact = "it@acme.example"
links = [{{ label = "<b>Policy", url = 'https://acme.example/"><b>' }}]
featured = ["{id}"]
trusted = ["{}"]"##,
        id.space
    );
    fs::write(&path, format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap();
    fs::write(path.with_file_name("mark.svg"), "<svg/>").unwrap();
    let site = world.serve(Config { site: Site::read(&path).unwrap(), ..world.config() }).await;

    let (home, reviews) =
        (site.get("/").await.1, site.get(&format!("{}/:reviews", id.web_path())).await.1);
    let feed = site.get("/feeds/new.atom").await.1;
    for reply in [&home, &reviews, &feed] {
        assert!(
            reply.contains("Acme &")
                && ["<i>", "<b>", "<script>"].iter().all(|it| !reply.contains(it)),
            "{reply}"
        );
    }
    for text in ["Featured", "Trusted", "Policy", " staff", "/site/logo", "/site/style.css"] {
        assert!(home.contains(text), "{text}");
    }
    assert_eq!(site.json("/openapi.json").await["info"]["title"], r#"Acme <i>"&"#);
    assert_eq!(site.get("/site/logo").await.1, "<svg/>");
    assert!(site.get("/site/style.css").await.1.contains("--accent"));
    let reports = reviews
        .split("href=\"mailto:it@acme.example?")
        .skip(1)
        .filter_map(|rest| rest.split('"').next());
    assert_eq!(reports.filter(|link| link.contains(&format!("%2Fcrm%3Fv%3D{version}"))).count(), 2);
}

#[test]
fn a_wrong_key_or_value_is_refused_with_its_line_and_a_remedy() {
    for (line, remedy) in [
        ("colour = 'red'", "`accent`"),
        ("accent = 'red; }'", "in hex"),
        ("description = ''", "1 to 300 characters"),
        ("contact = 'javascript:alert(1)'", "https://"),
        ("links = [{ label = 'A', url = 'data:,' }]", "https://"),
        ("links = 'https://a.example'", "expected a sequence"),
        ("logo = 'missing.png'", "relative to this one"),
        ("logo = 'logo.html'", "SVG, PNG"),
        ("featured = ['crm']", "hm://"),
        ("trusted = ['acme']", "z6Mk"),
        ("description = Acme", "quoted"),
    ] {
        let error = Site::parse(&format!("name = 'Acme'\n\n{line}\n"), Path::new("site.toml"))
            .err()
            .unwrap()
            .to_string();
        assert!(
            error.starts_with("site.toml, line 3: ")
                && error.contains(remedy)
                && error.ends_with(line),
            "{error}"
        );
    }
}
