//! One HTML page that shows functions after each pass.
//!
//! The page holds its data as JSON, and its script makes only text nodes of that, so no name in the input can become
//! markup. A pass is stored as its edits of the text before it, which keeps the page in proportion to what changed.

use std::fmt::{Display, Write};
use std::time::Duration;

use cranelift_entity::SecondaryMap;
use llc_ir::Body;
use llc_ir::graph::{Block, Graph};
use llc_machine_ir::MachineFunction;

use crate::difference::{self, Mark};

/// A browser is slow to open more, so no function is started beyond it.
const MAX_BYTES: usize = 32 << 20;

/// A function at one point.
pub struct Picture {
    pub text: String,
    is_machine_code: bool,
    /// As JSON: each block's name and the places of its successors.
    graph: String,
}

impl Picture {
    /// `text` is what the IR printer makes of `body`.
    pub fn of_ir(body: &Body, text: String) -> Picture {
        let blocks: Vec<Block> = body.blocks().collect();
        let labels = text.lines().filter(|line| !line.starts_with(' ')).filter_map(|line| line.strip_suffix(':'));
        let mut names: Vec<String> = labels.map(|label| format!("%{label}")).collect();
        // An entry block without a name has no label.
        names.splice(..0, std::iter::repeat_n("entry".into(), blocks.len().saturating_sub(names.len())));
        Picture { graph: graph(body, &blocks, &names), text, is_machine_code: false }
    }

    pub fn of_machine_code(function: &MachineFunction, text: String) -> Picture {
        let names: Vec<String> = function.layout.iter().map(|block| format!("%bb.{}", block.as_u32())).collect();
        Picture { graph: graph(function, &function.layout, &names), text, is_machine_code: true }
    }
}

fn graph(graph: &impl Graph, blocks: &[Block], names: &[String]) -> String {
    let mut places: SecondaryMap<Block, usize> = SecondaryMap::new();
    blocks.iter().enumerate().for_each(|(place, &block)| places[block] = place);
    array(blocks.iter().zip(names).map(|(&block, name)| {
        format!("[{},{}]", string(name), array(graph.successors(block).map(|successor| places[successor])))
    }))
}

#[derive(Default)]
pub struct Page {
    /// Each function's name, and its passes as JSON.
    functions: Vec<(String, Vec<String>)>,
    bytes: usize,
}

impl Page {
    pub fn is_full(&self) -> bool {
        self.bytes > MAX_BYTES
    }

    pub fn begin_function(&mut self, name: &str, input: &Picture) {
        self.functions.push((name.into(), Vec::new()));
        self.add_pass(["input", "The function as it was read"], None, None, input);
    }

    /// Adds a column to the function that was begun last.
    pub fn add_pass(
        &mut self,
        [name, title]: [&str; 2],
        time: Option<Duration>,
        before: Option<&Picture>,
        after: &Picture,
    ) {
        // Machine code is no edit of the IR.
        let before = before.filter(|before| before.is_machine_code == after.is_machine_code);
        let mut json = format!("{{\"name\":{},\"title\":{}", string(name), string(title));
        _ = write!(json, ",\"machine\":{},\"fresh\":{}", after.is_machine_code, before.is_none());
        if let Some(time) = time {
            _ = write!(json, ",\"nanoseconds\":{}", time.as_nanos());
        }
        if before.is_none_or(|before| before.text != after.text) {
            _ = write!(json, ",\"edits\":{}", edits(before.map_or("", |before| &before.text), &after.text));
        }
        if before.is_none_or(|before| before.graph != after.graph) {
            _ = write!(json, ",\"graph\":{}", after.graph);
        }
        self.bytes += json.len();
        self.functions.last_mut().expect("a function has been begun").1.push(json + "}");
    }

    pub fn html(&self) -> String {
        let function = |(name, passes): &(String, Vec<String>)| {
            format!("{{\"name\":{},\"passes\":{}}}\n", string(name), array(passes))
        };
        format!(
            include_str!("page.html"),
            style = include_str!("page.css"),
            data = array(self.functions.iter().map(function)),
            script = concat!(include_str!("graph.js"), include_str!("page.js")),
        )
    }
}

/// A positive number keeps so many lines, a negative one removes them, and a string is a new line.
fn edits(before: &str, after: &str) -> String {
    let lines = difference::lines(before, after);
    let runs = lines.chunk_by(|one, next| one.0 == next.0 && one.0 != Mark::Added);
    array(runs.map(|run| match run[0] {
        (Mark::Kept, _) => run.len().to_string(),
        (Mark::Removed, _) => format!("-{}", run.len()),
        (Mark::Added, line) => string(line),
    }))
}

fn array(items: impl IntoIterator<Item = impl Display>) -> String {
    format!("[{}]", items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(","))
}

/// Without a `<`, it cannot end the element that it stands in.
fn string(text: &str) -> String {
    let mut json = String::from('"');
    for character in text.chars() {
        match character {
            '\0'..' ' | '"' | '\\' | '<' => _ = write!(json, "\\u{:04x}", u32::from(character)),
            _ => json.push(character),
        }
    }
    json + "\""
}
