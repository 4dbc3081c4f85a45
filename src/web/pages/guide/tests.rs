use proptest::prelude::*;
use serde_json::json;

use super::Renderer;
use crate::seed::{Annotation, Block};

fn html(blocks: serde_json::Value) -> String {
    let blocks: Vec<Block> = serde_json::from_value(blocks).unwrap();
    Renderer::default().blocks(&blocks, None).unwrap().replace(r#" dir="auto""#, "")
}

fn without_tags(html: &str) -> String {
    html.split('<').map(|part| part.split_once('>').map_or(part, |(_, text)| text)).collect()
}

#[test]
fn headings_nest_and_parents_style_their_lists() {
    let items = json!([{"type": "Paragraph", "text": "one"}, {"type": "Heading", "text": "two"}]);
    let heading = json!({"type": "Heading", "text": "Top", "attributes": {"childrenType": "Ordered"}, "children": items});
    assert_eq!(
        html(json!([heading])),
        "<h3>Top</h3><ol><li><p>one</p></li><li><h4>two</h4></li></ol>"
    );
}

#[test]
fn a_list_starts_at_its_own_number_and_a_rule_is_a_line() {
    for start in [json!(5), json!("5")] {
        let attributes = json!({"childrenType": "Ordered", "start": start});
        let rule = json!({"type": "Paragraph", "text": "---", "attributes": attributes, "children": [{"text": "five"}]});
        assert_eq!(html(json!([rule])), r#"<hr><ol start="5"><li><p>five</p></li></ol>"#);
    }
}

#[test]
fn ranges_count_code_points_and_may_overlap_or_overrun() {
    let annotations = json!([
        {"type": "Bold", "starts": [1, 9], "ends": [3]},
        {"type": "Italic", "starts": [2], "ends": [99]},
    ]);
    assert_eq!(
        html(json!([{"type": "Paragraph", "text": "😀abc", "annotations": annotations}])),
        "<p>😀<strong>a</strong><strong><em>b</em></strong><em>c</em></p>"
    );
}

#[test]
fn every_target_is_shown_and_only_safe_ones_are_links() {
    for (link, is_link) in [
        ("https://a.example/x", true),
        ("mailto:a@a.example", true),
        ("javascript:alert(1)", false),
        (" JaVa\tScript:alert(1)", false),
        ("data:text/html,x", false),
        ("//a.example", false),
    ] {
        let annotation = json!({"type": "Link", "link": link, "starts": [0], "ends": [4]});
        let paragraph = json!({"type": "Paragraph", "text": "docs", "annotations": [annotation]});
        for block in [paragraph, json!({"type": "Image", "link": link})] {
            let html = html(json!([block]));
            assert_eq!(html.contains("href"), is_link, "{html}");
            assert!(without_tags(&html).contains(link) && !html.contains("<img"), "{html}");
        }
    }
}

#[test]
fn cells_follow_their_columns_and_strays_are_kept() {
    let cell = |text, column| json!({"type": "Paragraph", "text": text, "attributes": {"columnId": column}});
    let table = json!({"type": "Table", "children": [
        {"type": "TableColumn", "id": "a"},
        {"type": "TableColumn", "id": "b"},
        {"type": "TableRow", "attributes": {"isHeader": true}, "children": [cell("B", "b"), cell("A", "a")]},
        {"type": "TableRow", "children": [cell("stray", "z"), cell("2", "b")]},
    ]});
    let html = html(json!([table])).replace("<p>", "").replace("</p>", "");
    let rows =
        r#"<tr><th>A</th><th>B</th></tr><tr><td colspan="1"></td><td>2</td><td>stray</td></tr>"#;
    assert!(html.contains(rows), "{html}");
}

#[test]
fn code_is_coloured_up_to_a_bound_and_shown_whole() {
    let source = "const a = 1 // note\n".repeat(2000);
    let html = html(json!([{"type": "Code", "text": source, "attributes": {"language": "ts"}}]));
    assert_eq!(html.matches(r#"<span class="k">const</span>"#).count(), 400);
    assert_eq!(without_tags(&html), format!("ts{source}"));
}

#[test]
fn no_block_hides_its_text_or_lets_markup_through() {
    let kinds =
        "Paragraph|Heading|Code|Math|Image|Embed|Query|Group|Table|TableRow|TableColumn|<Odd>";
    let block = (kinds, -2..20, -2..20).prop_map(|(kind, start, end)| Block {
        kind,
        text: "<b>\u{202e}".to_owned(),
        link: "\"<b>link".to_owned(),
        attributes: [("name".to_owned(), "<b>name".into())].into(),
        annotations: vec![Annotation {
            kind: "Link".to_owned(),
            link: "x:<b>note".to_owned(),
            starts: vec![start],
            ends: vec![end],
            ..Annotation::default()
        }],
        ..Block::default()
    });
    let tree = block.clone().prop_recursive(3, 20, 4, move |inner| {
        let children = prop::collection::vec(inner, 0..4);
        (block.clone(), children).prop_map(|(block, children)| Block { children, ..block })
    });
    let outcome = proptest::test_runner::TestRunner::deterministic().run(&tree, |block| {
        let document = crate::seed::Document { content: vec![block], ..Default::default() };
        let html = Renderer::default().blocks(&document.content, None).unwrap();
        prop_assert!(
            !html.contains("<b>") && !html.contains("<Odd") && !html.contains('\u{202e}'),
            "{html}"
        );
        for shown in ["[U+202E]", "#62;link", "#62;name", "#62;note"] {
            prop_assert_eq!(html.matches(shown).count(), document.blocks().count(), "{}", html);
        }
        Ok(())
    });
    outcome.unwrap();
}
