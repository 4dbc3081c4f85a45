//! Tables, whose cells name their column.

use std::{
    collections::{BTreeMap, HashMap},
    fmt::{self, Write},
};

use super::Renderer;
use crate::seed::{Block, Value};

fn is_header(block: &Block) -> bool {
    block.attributes.get("isHeader") == Some(&Value::Bool(true))
}

impl Renderer {
    /// Seed drops a cell that has no column of its own. Here it ends its row.
    pub(super) fn table(&mut self, table: &Block, level: usize) -> fmt::Result {
        let of_kind = |kind| table.children.iter().filter(move |child| child.kind == kind);
        let columns: Vec<&Block> = of_kind("TableColumn").collect();
        let places: HashMap<&str, usize> = columns.iter().map(|c| c.id.as_str()).zip(0..).collect();

        self.out.push_str(r#"<div class="scroll" tabindex="0"><table>"#);
        for (number, row) in of_kind("TableRow").enumerate() {
            let mut cells = BTreeMap::new();
            for (at, cell) in row.children.iter().enumerate() {
                let place = cell.attribute("columnId").and_then(|id| places.get(id).copied());
                let free = place.filter(|place| !cells.contains_key(place));
                cells.insert(free.unwrap_or(columns.len() + at), cell);
            }
            self.out.push_str("<tr>");
            let mut next = 0;
            for (place, cell) in cells {
                // One cell spans a gap, so that a sparse table costs no more than its content.
                if let gap @ 1.. = place.min(columns.len()).saturating_sub(next) {
                    write!(self.out, r#"<td colspan="{gap}"></td>"#)?;
                }
                next = place + 1;
                let heads = (number == 0 && is_header(row))
                    || columns.get(place).is_some_and(|c| is_header(c));
                let tag = if heads { "th" } else { "td" };
                write!(self.out, "<{tag}>")?;
                self.block(cell, level)?;
                write!(self.out, "</{tag}>")?;
            }
            self.out.push_str("</tr>");
        }
        self.out.push_str("</table></div>");

        table.children.iter().try_for_each(|child| match child.kind.as_str() {
            "TableRow" => self.content(child, level),
            _ => self.block(child, level),
        })
    }
}
