//! What one caller may hold of the server, at each limit and past it.

use std::{io::Read, time::Duration};

use reqwest::Method;
use seedrack::{net::gateway::client_builder, seed::Remark, server::Config, web::Reach};
use serde_json::json;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
};

use crate::support::{CRM, Site, World};

async fn connect(site: &Site, sent: &[u8]) -> TcpStream {
    let mut socket = TcpStream::connect(&site.url["http://".len()..]).await.unwrap();
    socket.write_all(sent).await.unwrap();
    socket
}

#[tokio::test]
async fn half_sent_requests_crowd_out_only_each_other() {
    let world = World::new().await;
    let (site, mut sockets) = (world.site().await, Vec::new());
    for _ in 0..513 {
        sockets.push(connect(&site, b"GET / HTTP/1.1\r\nHo").await);
    }
    assert_eq!(site.get("/healthz").await.0, 200);
    assert_eq!(sockets[0].read(&mut [0]).await.unwrap_or(0), 0);
    sockets[512].write_all(b"st: a\r\n\r\n").await.unwrap();
    assert_eq!(sockets[512].read_u8().await.unwrap(), b'H');
}

#[tokio::test]
async fn long_polls_are_limited_for_each_client_and_in_all() {
    const POLL: &str = "/api/v1/changes?cursor=now&wait=";
    let world = World::new().await;
    let client_ip_header = Some("x-client".parse().unwrap());
    let site = world.serve(Config { client_ip_header, ..world.config() }).await;
    // One more than there is room for, so that the first reply shows the limit to be full.
    let fill = async |clients: &[u8]| {
        let mut sockets = Vec::new();
        for client in clients {
            let head =
                format!("GET {POLL}60 HTTP/1.1\r\nHost: a\r\nX-Client: 192.0.2.{client}\r\n\r\n");
            sockets.push(connect(&site, head.as_bytes()).await);
        }
        let first = futures_util::future::select_all(
            sockets.iter().map(|socket| Box::pin(socket.readable())),
        )
        .await
        .1;
        let mut reply = [0; 2000];
        let length = sockets[first].read(&mut reply).await.unwrap();
        (sockets, String::from_utf8_lossy(&reply[..length]).into_owned())
    };
    let (_first, reply) = fill(&[0; 65]).await;
    assert!(reply.contains(" 429 ") && reply.contains("retry-after"), "{reply}");
    assert!(reply.contains("this address has reached its limit on long polls"), "{reply}");
    assert_eq!(site.get(&format!("{POLL}1")).await.0, 200);

    let others: Vec<u8> = (1..=7).flat_map(|client| [client; 64]).chain([8]).collect();
    let (_others, reply) = fill(&others).await;
    assert!(reply.contains("the server has reached its limit on long polls"), "{reply}");
}

#[tokio::test]
async fn one_client_cannot_fill_memory_with_unfinished_uploads() {
    let world = World::new().await;
    let (site, mut sockets) = (world.site().await, Vec::new());
    let head =
        format!("POST /api/v1/updates HTTP/1.1\r\nHost: a\r\nContent-Length: {}\r\n\r\n", 12 << 20);
    let all_but_a_byte = [head.as_bytes(), &vec![b' '; (12 << 20) - 1]].concat();
    // Far more than 32 MiB, whatever the sockets' buffers hold back.
    for _ in 0..8 {
        sockets.push(connect(&site, &all_but_a_byte).await);
    }
    let mut replies = String::new();
    for mut socket in sockets {
        let mut reply = [0; 2000];
        socket.write_all(b" ").await.unwrap();
        let length = socket.read(&mut reply).await.unwrap();
        replies += &String::from_utf8_lossy(&reply[..length]);
    }
    assert!(
        replies.contains("this address has reached its limit on bytes in transit"),
        "{replies}"
    );
    assert_eq!(site.post("/api/v1/updates", &json!({ "installs": [] })).await.0, 200);
}

#[tokio::test]
async fn text_is_compressed_for_a_client_that_asks() {
    let world = World::new().await;
    let (draft, _) = world.publish("/crm", [&format!("{CRM}\n{}\n", "More words. ".repeat(9000))]);
    let (site, id) = (world.site().await, draft.id());
    let client = client_builder().no_proxy().tls_certs_only([]).no_gzip().build().unwrap();
    for path in
        [&id.web_path(), "/?q=crm", "/static/style.css", &format!("/api/v1/template?id={id}")]
    {
        let get = async |accepted| {
            let request = client.get(format!("{}{path}", site.url));
            let reply = request.header("accept-encoding", accepted).send().await.unwrap();
            assert!(reply.headers().get_all("vary").iter().any(|name| name == "accept-encoding"));
            (reply.headers().get("content-encoding").cloned(), reply.bytes().await.unwrap())
        };
        let ((none, plain), (gzip, compressed)) = (get("gzip;q=0").await, get("br, GZIP").await);
        assert_eq!((none, gzip), (None, Some("gzip".parse().unwrap())), "{path}");
        let mut restored = Vec::new();
        flate2::read::GzDecoder::new(&compressed[..]).read_to_end(&mut restored).unwrap();
        assert!(restored == plain && compressed.len() < plain.len() / 2, "{path}");
    }
}

#[tokio::test]
async fn a_version_that_is_no_release_counts_against_the_rate_limit() {
    let world = World::new().await;
    let (draft, [first, second]) = world.publish("/crm", [CRM, &format!("{CRM}\nMore.\n")]);
    world.crawl().await;
    for route in [
        format!("{}?v=", draft.id().web_path()),
        format!("/api/v1/template?id={}&version=", draft.id()),
    ] {
        let site = world.serve(Config { rate_limit: 1, ..world.config() }).await;
        for (version, is_limited) in
            [(first.to_string(), false), (format!("{first}.{second}"), true)]
        {
            let mut statuses = Vec::new();
            for _ in 0..20 {
                statuses.push(site.get(&format!("{route}{version}")).await.0);
            }
            assert_eq!(statuses.contains(&429), is_limited, "{route}{version}");
        }
    }
}

#[tokio::test]
async fn an_update_checks_reply_is_never_many_times_its_request() {
    let world = World::new().await;
    let with_params = |stem: &str| {
        let params: String =
            (0..64).map(|n| format!("  {stem}{n}_{}: A value\n", "word_".repeat(8))).collect();
        CRM.replace("mode: read\n", &format!("params:\n{params}"))
    };
    let (draft, [pin, _]) = world.publish("/crm", [&with_params("a"), &with_params("b")]);
    let site = world.site().await;
    let installs = json!({ "installs": vec![json!({ "id": draft.id(), "version": pin }); 1000] });
    let (_, reply) = site.post("/api/v1/updates", &installs).await;
    assert!(reply.to_string().len() < 10 * installs.to_string().len());

    let [first, last] = [0, 999].map(|at| &reply["results"][at]["update"]);
    assert_eq!((first["changes"].as_array().unwrap().len(), first.get("abridged")), (128, None));
    assert_eq!([&last["risk"], &last["abridged"]], [&json!("review"), &json!(true)]);
    let kinds: Vec<_> =
        last["changes"].as_array().unwrap().iter().map(|change| &change["kind"]).collect();
    assert_eq!(kinds, ["param-added", "param-removed"]);
}

#[tokio::test]
async fn a_commit_voids_only_the_pages_that_show_what_it_changed() {
    let world = World::new().await;
    let (draft, _) = world.publish("/crm", [CRM]);
    let (reviewer, rival) = (world.author(2), world.author(3));
    reviewer.comment(&draft, Remark::New, "Good.").unwrap();
    let (site, path) = (world.site().await, draft.id().web_path());
    let page = async || {
        world.crawl().await;
        site.request(Method::GET, &path).await.send().await.unwrap().text().await.unwrap()
    };
    assert!(!page().await.contains("Rita"));
    reviewer.publish(&mut reviewer.draft("").unwrap(), "---\nname: Rita\n---\n").unwrap();
    reviewer.publish(&mut reviewer.draft("/wiki").unwrap(), &CRM.replace("CRM", "Wiki")).unwrap();
    assert!(page().await.contains("Rita"));
    let mut namesake = rival.draft("/crm").unwrap();
    rival.publish(&mut namesake, &CRM.replace("a.example", "b.example")).unwrap();
    assert!(page().await.contains("b.example"));
    rival.publish(&mut namesake, &CRM.replace("CRM", "Sales")).unwrap();
    let cached = page().await;
    assert!(!cached.contains("b.example"));

    // Without its content the page could not be rendered again.
    world.tamper("DELETE FROM versions").await;
    world.publish("/other", [&CRM.replace("CRM", "Other").replace("a.example", "c.example")]);
    assert_eq!(page().await, cached);
}

#[tokio::test]
async fn the_registry_api_finds_any_part_of_a_name_a_page_at_a_time() {
    let world = World::new().await;
    for (path, name) in [("/a/crm", "Große Sales Desk"), ("/b", "Help desk"), ("/desk", "Wiki")] {
        world.publish(path, [&CRM.replace("CRM", name)]);
    }
    let (site, space) = (world.site().await, world.owner.key.principal().to_string());
    for (text, found) in [
        ("DESK", 3),
        ("s de", 1),
        ("OßE", 1),
        ("/a.cr", 1),
        ("k", 3),
        (&space[9..], 3),
        ("desks", 0),
    ] {
        let (mut count, mut cursor) = (0, Some(String::new()));
        while let Some(after) = cursor {
            let page =
                site.json(&format!("/v0.1/servers?limit=1&search={text}&cursor={after}")).await;
            count += page["servers"].as_array().unwrap().len();
            cursor = page["metadata"]["nextCursor"].as_str().map(str::to_owned);
        }
        assert_eq!(count, found, "{text}");
    }
}

#[tokio::test]
async fn a_reply_that_ends_at_its_limit_has_a_cursor_for_the_rest() {
    let world = World::new().await;
    for path in ["/a", "/b", "/x"] {
        world.publish(path, [&CRM.replace("CRM", &path.replace("/x", "ü"))]);
    }
    world.crawl().await;
    let reach = Reach { log_entries: 2, long_poll: Duration::ZERO, registry_reads: 2 };
    let site = world.serve(Config { reach, ..world.config() }).await;

    let mut cursor = String::new();
    for expected in [2, 1, 0] {
        let page = site.json(&format!("/api/v1/changes?wait=4000000000&cursor={cursor}")).await;
        assert_eq!(page["items"].as_array().unwrap().len(), expected);
        cursor = page["cursor"].as_str().unwrap().to_owned();
    }
    let first = site.json("/v0.1/servers?search=ü").await;
    let cursor = first["metadata"]["nextCursor"].as_str().unwrap();
    let second = site.json(&format!("/v0.1/servers?search=ü&cursor={cursor}")).await;
    assert_eq!([&first["metadata"]["count"], &second["metadata"]["count"]], [0, 1]);
}
