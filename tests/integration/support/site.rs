//! A running server, and a client for it.

use reqwest::{Client, Method, RequestBuilder};
use seedrack::{
    net::gateway::client_builder,
    seed::{DocId, Version},
    server::{Config, Server},
    store::Store,
};
use serde_json::{Value, json};
use tokio::task::JoinSet;

use super::eventually;

pub(crate) struct Site {
    pub(crate) url: String,
    pub(crate) client: Client,
    store: Store,
    _server: JoinSet<()>,
}

impl Site {
    pub(crate) async fn start(store: Store, config: Config) -> Self {
        let server = Server::start(store.clone(), config).await.unwrap();
        let (url, mut task) = (format!("http://{}", server.address()), JoinSet::new());
        task.spawn(server.run(std::future::pending()));
        let client = client_builder().no_proxy().tls_certs_only([]).build().unwrap();
        Self { url, client, store, _server: task }
    }

    /// A request, once the site shows all that is committed.
    pub(crate) async fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let revision = self.store.clock().await.unwrap().revision.0;
        eventually("the site follows its store", async || {
            let metrics = self.client.get(format!("{}/metrics", self.url)).send().await.unwrap();
            let metrics = metrics.text().await.unwrap();
            let served =
                metrics.lines().find_map(|line| line.strip_prefix("seedrack_indexed_revision "));
            served.unwrap().parse::<i64>().unwrap() >= revision
                && metrics.contains("seedrack_catalogue_whole 1")
        })
        .await;
        self.client.request(method, format!("{}{path}", self.url))
    }

    pub(crate) async fn get(&self, path: &str) -> (u16, String) {
        let response = self.request(Method::GET, path).await.send().await.unwrap();
        (response.status().as_u16(), response.text().await.unwrap())
    }

    pub(crate) async fn json(&self, path: &str) -> Value {
        let (status, body) = self.get(path).await;
        assert_eq!(status, 200, "{path}: {body}");
        serde_json::from_str(&body).unwrap()
    }

    pub(crate) async fn post(&self, path: &str, body: &Value) -> (u16, Value) {
        let response = self.request(Method::POST, path).await.json(body).send().await.unwrap();
        (response.status().as_u16(), response.json().await.unwrap())
    }

    pub(crate) async fn template(&self, id: &DocId) -> Value {
        self.json(&format!("/api/v1/template?id={id}")).await
    }

    pub(crate) async fn has(&self, id: &DocId) -> bool {
        self.get(&format!("/api/v1/template?id={id}")).await.0 == 200
    }

    /// The update check's result for one pin.
    pub(crate) async fn check(&self, id: &DocId, version: &Version) -> Value {
        let installs = json!({ "installs": [{ "id": id, "version": version }] });
        self.post("/api/v1/updates", &installs).await.1["results"][0].take()
    }
}
