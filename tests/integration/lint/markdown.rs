//! Markdown to blocks and back.

use seedrack::seed::{Block, markdown::render_blocks};

use super::{document, guide};

fn outline(blocks: &[Block]) -> String {
    let one = |block: &Block| {
        let style =
            block.attribute("childrenType").filter(|style| *style != "Group").unwrap_or_default();
        let children = if block.children.is_empty() {
            String::new()
        } else {
            format!("{style}[{}]", outline(&block.children))
        };
        format!("{}({}){children}", block.kind, block.text)
    };
    blocks.iter().map(one).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_heading_holds_its_section_and_a_paragraph_its_list() {
    let text = "Call run_soql then get_record.\n\n# A\n\nSteps:\n\n1. one\n   - two\n\n## B\n\n```ts\nlet a_b = `*`;\n\n```\n\n# C\n\n> said\n";
    let content = document(&guide(text)).content;
    assert_eq!(
        outline(&content),
        "Paragraph(Call run_soql then get_record.) Heading(A)[Paragraph(Steps:)Ordered[Paragraph(one)Unordered[Paragraph(two)]] \
         Heading(B)[Code(let a_b = `*`;\n)]] Heading(C)Blockquote[Paragraph(said)]"
    );
    assert_eq!(render_blocks(&content), text);
}

#[test]
fn numbers_rules_images_and_mentions_come_back_as_typed() {
    let address = "hm://z6MkqqiSjqcT9NasDUXiymyB8kpgz6h3CNQaghGAoXsaYJ2f/a";
    for text in [
        "1. a\n\n```\nx\n```\n\n2. b\n\n```\ny\n```\n\n3. c\n",
        "# Steps\n\n5. a\n6. b\n",
        "Steps:\n\n0. a\n1. b\n",
        "a\n\n---\n\nb\n",
        "[![Build](https://a.example/b.svg)](https://a.example)\n",
        "See [![Build](https://a.example/b.svg)](https://a.example) now\n",
        &format!("<{address}>\n\nFollow <{address}>.\n"),
        &format!("<{address}> <!-- id:a type:Embed -->\n"),
    ] {
        assert_eq!(render_blocks(&document(&guide(text)).content), text);
    }
}

#[test]
fn annotations_count_code_points() {
    let block = &document(&guide("😀 **é** [`x`](https://a.example) <org>")).content[0];
    let marks: Vec<_> = block
        .annotations
        .iter()
        .map(|mark| (&*mark.kind, mark.starts[0], mark.ends[0], &*mark.link))
        .collect();
    assert_eq!(block.text, "😀 é x <org>");
    assert_eq!(
        marks,
        [("Bold", 2, 3, ""), ("Code", 4, 5, ""), ("Link", 4, 5, "https://a.example")]
    );
}

#[test]
fn seeds_exported_form_keeps_its_ids_and_its_tree() {
    let exported = "# A <!-- id:a -->\n\nrun\\_soql <!-- id:b -->\n\n  child <!-- id:c -->\n\n    ```ts <!-- id:d -->\n    x\n    ```\n\n  \
        other <!-- id:e -->\n<!-- end:a -->\n\n<!-- id:f -->\n- one <!-- id:g -->\n\n[Go](https://a.example) <!-- id:h type:Button -->\n";
    let document = document(&guide(exported));
    assert_eq!(
        outline(&document.content),
        "Heading(A)[Paragraph(run_soql)[Paragraph(child)[Code(x)] Paragraph(other)]] Paragraph()Unordered[Paragraph(one)] Button(Go)"
    );
    assert_eq!(document.blocks().map(|block| &*block.id).collect::<String>(), "abcdefgh");
}
