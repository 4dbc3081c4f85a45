//! The HTML pages, through a real server.

mod browsing;
mod hostile;
mod lists;
mod statements;
mod template;
mod tools;

use std::collections::BTreeMap;

use regex::Regex;
use reqwest::Method;

use crate::support::Site;

/// What a reader sees of some HTML, with its spaces folded.
fn text_of(html: &str) -> String {
    let text = Regex::new("<[^>]*>").unwrap().replace_all(html, "");
    let entities =
        [("&#34;", "\""), ("&#39;", "'"), ("&#60;", "<"), ("&#62;", ">"), ("&#38;", "&")];
    let text = entities.iter().fold(text.into_owned(), |text, (entity, c)| text.replace(entity, c));
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_says(text: &str, present: &[&str], absent: &[&str]) {
    present.iter().for_each(|part| assert!(text.contains(part), "{part:?} is not in: {text}"));
    absent.iter().for_each(|part| assert!(!text.contains(part), "{part:?} is in: {text}"));
}

async fn read(site: &Site, path: &str) -> String {
    let (status, html) = site.get(path).await;
    assert_eq!(status, 200, "{path}: {html}");
    text_of(&html)
}

async fn post(site: &Site, path: &str, fields: &[(&str, &str)]) -> (u16, String) {
    let (status, html) = post_for_html(site, path, fields).await;
    (status, text_of(&html))
}

async fn post_for_html(site: &Site, path: &str, fields: &[(&str, &str)]) -> (u16, String) {
    let form = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
    let response = site.request(Method::POST, path).await.body(form).send().await.unwrap();
    (response.status().as_u16(), response.text().await.unwrap())
}

/// Every reply that links lead to from `starts`, by path. Filters are not combined.
async fn everything_linked(site: &Site, starts: &[&str]) -> BTreeMap<String, String> {
    let link = Regex::new(r#"(?:href|src)="(/[^"]*)""#).unwrap();
    let mut pending: Vec<String> = starts.iter().map(|&path| path.to_owned()).collect();
    let mut replies = BTreeMap::new();
    while let Some(path) = pending.pop() {
        let is_combined = path.starts_with("/?") && path.contains('&');
        if is_combined || path.starts_with("/rules/") || replies.contains_key(&path) {
            continue;
        }
        let (status, body) = site.get(&path).await;
        assert_eq!(status, 200, "{path}: {body}");
        pending.extend(link.captures_iter(&body).map(|found| found[1].replace("&#38;", "&")));
        replies.insert(path, body);
    }
    replies
}
