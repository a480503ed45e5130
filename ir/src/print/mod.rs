//! Writes IR as the text of LLVM 22.
//!
//! A module's structures, attribute groups and metadata are listed in the order of their first use, so the text does
//! not depend on the reader or on ids. A function on its own has its attributes spelled out and its metadata numbered
//! by id, so that dumps of it can be compared. Nothing here assumes that the IR is valid: the verifier quotes it.

/// Appends formatted text.
macro_rules! put {
    ($printer:expr, $($format:tt)*) => {{
        let _ = std::fmt::Write::write_fmt(&mut $printer.out, format_args!($($format)*));
    }};
}

mod attributes;
mod constants;
mod globals;
mod instructions;
mod metadata;
mod names;
mod types;

use names::{FirstUses, LocalNames};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{AttributeSet, BlockLabel, Body, GlobalId, Module, NodeId, Result, Type, Value};

/// The whole module. Fails if one of its bodies cannot be read.
pub fn module(module: &Module) -> Result<String> {
    whole_module(module, &[], &mut State::default())
}

/// The module with `bodies` in place of those that their functions have. Its globals keep their order, and so their ids
/// when the text is read.
pub fn module_with(module: &Module, bodies: &[&Body]) -> Result<String> {
    whole_module(module, bodies, &mut State { keeps_order: true, ..State::of(module, bodies) })
}

/// The same in the usual order: variables, aliases, functions.
pub fn sorted_module_with(module: &Module, bodies: &[&Body]) -> Result<String> {
    whole_module(module, bodies, &mut State::of(module, bodies))
}

/// The module with only `globals`, and those that they or its named metadata lead to.
pub fn excerpt(module: &Module, globals: &[GlobalId]) -> Result<String> {
    let mut chosen: FxHashSet<GlobalId> = globals.iter().copied().collect();
    loop {
        let mut state = State { chosen: Some(chosen.clone()), mentioned: chosen.clone(), ..State::default() };
        let text = whole_module(module, &[], &mut state)?;
        if state.mentioned == chosen {
            return Ok(text);
        }
        chosen = state.mentioned;
    }
}

fn whole_module(module: &Module, bodies: &[&Body], state: &mut State) -> Result<String> {
    state.is_whole_module = true;
    let bodies: FxHashMap<GlobalId, &Body> = bodies.iter().map(|&body| (body.function(), body)).collect();
    let (mut globals, mut nodes, mut loaded) = (String::new(), String::new(), Body::default());
    for global in state.print_order(module) {
        if state.chosen.as_ref().is_some_and(|chosen| !chosen.contains(&global)) {
            continue;
        }
        let has_body = module.globals[global].as_function().is_some_and(|function| function.has_body);
        let body = match bodies.get(&global) {
            None if has_body => Some(module.load_body(global, &mut loaded).map(|()| &loaded)?),
            given => given.copied(),
        };
        let mut printer = Printer::new(module, body, state);
        globals += &printer.text_of(|printer| printer.global(global));
        // A body's own nodes are gone when the next is loaded.
        nodes += &printer.text_of(Printer::pending_nodes);
    }
    let mut printer = Printer::new(module, None, state);
    globals += &printer.text_of(Printer::externals);
    let named = printer.text_of(Printer::named_metadata);
    nodes += &printer.text_of(Printer::pending_nodes);
    let groups = printer.text_of(Printer::attribute_groups);
    let head = [Printer::heading, Printer::structures, Printer::comdats].map(|part| printer.text_of(part));
    let parts = head.iter().chain([&globals, &groups, &named, &nodes]).filter(|part| !part.is_empty());
    Ok(parts.map(|part| part.trim_start_matches('\n')).collect::<Vec<_>>().join("\n"))
}

/// The definition of the function that `body` belongs to.
pub fn function(module: &Module, body: &Body) -> String {
    Printer::new(module, Some(body), &mut State::default()).text_of(|printer| printer.function(body.function()))
}

/// One instruction without indentation, or any other value as an operand. Takes time in proportion to the body.
pub fn instruction(module: &Module, body: &Body, value: Value) -> String {
    Printer::new(module, Some(body), &mut State::default()).text_of(|printer| printer.instruction(value))
}

/// For a message, so a long name is cut short.
pub fn type_name(module: &Module, ty: Type) -> String {
    const MOST_BYTES: usize = 400;
    let mut state = State { most_bytes: Some(MOST_BYTES), ..State::default() };
    let mut name = Printer::new(module, None, &mut state).text_of(|printer| printer.ty(ty));
    if name.len() > MOST_BYTES {
        name.replace_range(name.floor_char_boundary(MOST_BYTES).., "...");
    }
    name
}

/// What lasts from one global to the next.
#[derive(Default)]
struct State {
    is_whole_module: bool,
    keeps_order: bool,
    /// The length beyond which types are left out.
    most_bytes: Option<usize>,
    /// For an excerpt: the globals that are written, and those that the text names.
    chosen: Option<FxHashSet<GlobalId>>,
    mentioned: FxHashSet<GlobalId>,
    /// The library functions that passes have called and the module does not declare.
    externals: FirstUses<&'static str>,
    structures: FirstUses<Type>,
    unnamed_structures: FirstUses<Type>,
    groups: FirstUses<AttributeSet>,
    /// A body's own nodes are told apart by its function.
    nodes: FirstUses<(NodeId, Option<GlobalId>)>,
    unnamed_globals: FxHashMap<GlobalId, usize>,
    /// How the blocks of other functions are written.
    labels: FxHashMap<GlobalId, FxHashMap<BlockLabel, String>>,
}

impl State {
    fn of(module: &Module, bodies: &[&Body]) -> State {
        let labels = bodies.iter().map(|body| (body.function(), names::label_names(module, body))).collect();
        State { labels, ..State::default() }
    }
}

struct Printer<'a> {
    module: &'a Module,
    body: Option<&'a Body>,
    locals: LocalNames,
    state: &'a mut State,
    out: String,
}

impl<'a> Printer<'a> {
    fn new(module: &'a Module, body: Option<&'a Body>, state: &'a mut State) -> Printer<'a> {
        Printer { module, body, locals: body.map(LocalNames::of).unwrap_or_default(), state, out: String::new() }
    }

    fn body(&self) -> &'a Body {
        self.body.expect("values are printed with their body")
    }

    /// What `write` writes, apart from the rest.
    fn text_of(&mut self, write: impl FnOnce(&mut Self)) -> String {
        let before = std::mem::take(&mut self.out);
        write(self);
        std::mem::replace(&mut self.out, before)
    }

    fn put(&mut self, text: &str) {
        self.out.push_str(text);
    }

    fn put_if(&mut self, condition: bool, text: &str) {
        if condition {
            self.put(text);
        }
    }

    /// A keyword and a space, unless the keyword is empty.
    fn keyword(&mut self, word: &str) {
        self.put(word);
        self.put_if(!word.is_empty(), " ");
    }

    /// `items`, separated by commas.
    fn list<T>(&mut self, items: impl IntoIterator<Item = T>, mut write: impl FnMut(&mut Self, T)) {
        for (index, item) in items.into_iter().enumerate() {
            self.put_if(index > 0, ", ");
            write(self, item);
        }
    }

    fn enclosed<T>(
        &mut self,
        [open, close]: [&str; 2],
        items: impl IntoIterator<Item = T>,
        write: impl FnMut(&mut Self, T),
    ) {
        self.put(open);
        self.list(items, write);
        self.put(close);
    }
}
