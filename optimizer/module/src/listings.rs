//! Describes functions and modules for people.

use cranelift_entity::SecondaryMap;
use llc_ir::graph::{PostDominators, Probability};
use llc_ir::{AttachmentKind, Block, Field, Module, Operation};
use llc_opt_analysis::ModuleContext;
use llc_opt_analysis::call_graph::CallGraph;
use llc_opt_analysis::heat::{Heat, Odds};
use llc_opt_core::{Functions, View};

/// Deeper levels of a tree are indented no further.
const MAX_INDENTATION: usize = 32;

/// A function as it is printed, block by block.
struct Text(SecondaryMap<Block, (String, Vec<String>)>);

impl Text {
    fn of(view: View) -> Text {
        let printed = llc_ir::print::function(view.module, &view);
        let lines =
            printed.lines().skip_while(|line| !line.starts_with("define ")).skip(1).take_while(|&line| line != "}");
        let (mut text, mut blocks, mut current) = (Text(SecondaryMap::new()), view.blocks(), None);
        // An entry block without a name has no label, but a number all the same.
        if view.block_name(view.entry()).is_empty() {
            let number = view.arguments().filter(|&argument| view.name(argument).is_empty()).count();
            current = blocks.next().inspect(|&entry| text.0[entry].0 = format!("%{number}"));
        }
        for line in lines.filter(|line| !line.is_empty()) {
            match (line.strip_suffix(':').filter(|_| !line.starts_with(' ')), current) {
                (Some(label), _) => current = blocks.next().inspect(|&block| text.0[block].0 = format!("%{label}")),
                (None, Some(block)) => text.0[block].1.push(line.to_owned()),
                (None, None) => {}
            }
        }
        text
    }

    fn name(&self, block: Block) -> &str {
        &self.0[block].0
    }
}

fn name_of(view: View<'_>) -> std::borrow::Cow<'_, str> {
    view.module.globals[view.function()].display_name()
}

fn indentation(depth: usize) -> String {
    "  ".repeat(depth.min(MAX_INDENTATION))
}

fn tree(view: View, title: &str, preorder: &[Block], depth: impl Fn(Block) -> u32) -> String {
    let text = Text::of(view);
    let line = |&block: &Block| {
        format!("{}[{}] {}\n", indentation(depth(block) as usize + 1), depth(block) + 1, text.name(block))
    };
    format!("{title} for function: {}\n{}", name_of(view), preorder.iter().map(line).collect::<String>())
}

pub fn dominators(view: View) -> String {
    let dominators = view.dominators();
    tree(view, "DominatorTree", dominators.preorder(), |block| dominators.depth(block))
}

pub fn post_dominators(view: View) -> String {
    let dominators = PostDominators::of(&view.cfg());
    tree(view, "PostDominatorTree", dominators.preorder(), |block| dominators.depth(block))
}

pub fn frontiers(view: View) -> String {
    let (cfg, tree, text) = (view.cfg(), view.dominators(), Text::of(view));
    let mut frontiers: SecondaryMap<Block, Vec<Block>> = SecondaryMap::new();
    for &join in cfg.reverse_post_order() {
        for &source in cfg.predecessors(join) {
            let mut next = Some(source);
            while let Some(block) =
                next.filter(|&it| next != tree.immediate(join) && frontiers[it].last() != Some(&join))
            {
                frontiers[block].push(join);
                next = tree.immediate(block);
            }
        }
    }
    let line = |block| {
        let members: String = frontiers[block].iter().flat_map(|&it| [" ", text.name(it)]).collect();
        format!("  {}:{members}\n", text.name(block))
    };
    by_block(view, "DominanceFrontier", line)
}

pub fn probabilities(view: View) -> String {
    let (odds, text) = (Odds::of(view), Text::of(view));
    by_block(view, "Branch probabilities", |from| {
        let line = |(to, share): (Block, Probability)| {
            format!("  {} -> {}: {:.2}%\n", text.name(from), text.name(to), 100.0 * share.as_f32())
        };
        odds.edges(from).map(line).collect()
    })
}

/// For each call of the function.
pub fn frequencies(view: View) -> String {
    let (heat, text) = (Heat::of(view), Text::of(view));
    by_block(view, "Block frequencies", |block| format!("  {}: {:.4}\n", text.name(block), heat.of_block(block)))
}

fn by_block(view: View, title: &str, lines: impl Fn(Block) -> String) -> String {
    format!("{title} for function: {}\n{}", name_of(view), view.blocks().map(lines).collect::<String>())
}

/// Callees first.
pub fn call_graph(ModuleContext { program, report, .. }: &mut ModuleContext) {
    let (graph, name) = (CallGraph::of(program), |function| program.module.globals[function].display_name());
    for function in graph.components().concat() {
        let calls = graph.callees(function).iter().map(|&callee| format!("  calls function '{}'\n", name(callee)));
        report(&format!("Call graph node for function: '{}'\n{}", name(function), calls.collect::<String>()));
    }
}

/// The control-flow graph, for Graphviz.
pub fn graph(view: View, shows_code: bool) -> String {
    let escaped = |text: &str| {
        text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace(char::is_control, " ")
    };
    let (text, title) = (Text::of(view), escaped(&format!("CFG for '{}' function", name_of(view))));
    let mut out = format!("digraph \"{title}\" {{\n  label=\"{title}\";\n  node [shape=box, fontname=monospace];\n");
    for block in view.blocks() {
        let (name, code) = &text.0[block];
        let lines = std::iter::once(name).chain(code.iter().filter(|_| shows_code));
        out += &format!("  {block} [label=\"{}\"];\n", lines.map(|line| escaped(line) + "\\l").collect::<String>());
        for (index, successor) in view.successors(block).iter().enumerate() {
            let style = match (view.operation(view.terminator(block)), index) {
                (Operation::Branch, 0) => " [label=T]",
                (Operation::Branch, _) => " [label=F]",
                (Operation::Invoke(_), 1) => " [style=dashed]",
                _ => "",
            };
            out += &format!("  {block} -> {successor}{style};\n");
        }
    }
    out + "}\n"
}

/// The qualified source name of each function that has debug information, a line each.
pub fn breakpoints(module: &Module, functions: &Functions) -> String {
    let line = |function: &llc_opt_core::Function| {
        let metadata = function.metadata(module);
        let scopes = std::iter::successors(function.function_attachment(AttachmentKind::DBG), |&scope| {
            metadata.node(scope).node(Field::Scope)
        });
        let names = scopes
            .take(llc_ir::MAX_NESTING as usize)
            .filter_map(|it| metadata.string(metadata.node(it).get(Field::Name)));
        names.map(|name| String::from_utf8_lossy(name).into_owned()).reduce(|inner, outer| format!("{outer}::{inner}"))
    };
    functions.iter().filter_map(line).map(|name| name + "\n").collect()
}
