//! Strings, names, and the numbers that stand in for missing names.

use std::hash::Hash;

use cranelift_entity::SecondaryMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Printer, State};
use crate::spelling::is_name_byte;
use crate::{Block, BlockLabel, Body, GlobalId, GlobalKind, Module, Type, Value};

/// Numbers things as they are first mentioned, and hands each out once to be defined.
pub struct FirstUses<T> {
    items: Vec<T>,
    numbers: FxHashMap<T, usize>,
    defined: usize,
}

impl<T> Default for FirstUses<T> {
    fn default() -> FirstUses<T> {
        FirstUses { items: Vec::new(), numbers: FxHashMap::default(), defined: 0 }
    }
}

impl<T: Clone + Eq + Hash> FirstUses<T> {
    pub fn number(&mut self, item: T) -> usize {
        *self.numbers.entry(item).or_insert_with_key(|item| {
            self.items.push(item.clone());
            self.items.len() - 1
        })
    }

    pub fn next_undefined(&mut self) -> Option<(usize, T)> {
        let item = self.items.get(self.defined)?.clone();
        self.defined += 1;
        Some((self.defined - 1, item))
    }
}

#[derive(Clone, Copy, Default)]
enum LocalName {
    /// Not in the layout, which only invalid IR refers to.
    #[default]
    Missing,
    Number(u32),
    Own,
    /// Its own name is taken, so this number follows it.
    Suffixed(u32),
}

/// A unique name for each argument, block and instruction of a body.
#[derive(Default)]
pub struct LocalNames {
    values: SecondaryMap<Value, LocalName>,
    blocks: SecondaryMap<Block, LocalName>,
}

impl LocalNames {
    pub fn of(body: &Body) -> LocalNames {
        let mut taken = FxHashSet::<Vec<u8>>::default();
        let (mut numbers, mut suffixes) = (0.., 1..);
        let mut choose = |name: &[u8]| {
            let chosen = match name {
                [] => numbers.next().map(LocalName::Number),
                _ if taken.insert(name.to_vec()) => Some(LocalName::Own),
                _ => suffixes.find(|&suffix| taken.insert(suffixed(name, suffix))).map(LocalName::Suffixed),
            };
            chosen.unwrap_or_default()
        };
        let mut names = LocalNames::default();
        body.arguments().for_each(|argument| names.values[argument] = choose(body.name(argument)));
        for block in body.blocks() {
            names.blocks[block] = choose(body.block_name(block));
            for value in body.instructions(block).filter(|&value| body.ty(value) != Type::VOID) {
                names.values[value] = choose(body.name(value));
            }
        }
        names
    }
}

fn suffixed(name: &[u8], suffix: u32) -> Vec<u8> {
    [name, format!(".{suffix}").as_bytes()].concat()
}

impl State {
    /// Variables, aliases, indirect functions, and then functions, unless the module's own order is kept.
    pub fn print_order(&self, module: &Module) -> Vec<GlobalId> {
        let mut globals: Vec<GlobalId> = module.globals.keys().collect();
        globals.sort_by_key(|&global| match module.globals[global].kind {
            _ if self.keeps_order => 0,
            GlobalKind::Variable(_) => 0,
            GlobalKind::Alias { .. } => 1,
            GlobalKind::IFunc { .. } => 2,
            GlobalKind::Function(_) => 3,
        });
        globals
    }
}

impl Printer<'_> {
    fn escaped(&mut self, bytes: &[u8], is_plain: impl Fn(usize, u8) -> bool) {
        for (index, &byte) in bytes.iter().enumerate() {
            if is_plain(index, byte) { self.out.push(byte.into()) } else { put!(self, "\\{byte:02X}") }
        }
    }

    pub fn string(&mut self, prefix: &str, bytes: &[u8]) {
        put!(self, "{prefix}\"");
        self.escaped(bytes, |_, byte| matches!(byte, b' '..=b'~') && byte != b'"' && byte != b'\\');
        self.put("\"");
    }

    pub fn name(&mut self, sigil: &str, name: &[u8]) {
        let starts_well = name.first().is_some_and(|first| !first.is_ascii_digit());
        if starts_well && name.iter().all(|&byte| is_name_byte(byte) && byte != b'$') {
            self.put(sigil);
            self.escaped(name, |_, _| true);
        } else {
            self.string(sigil, name);
        }
    }

    /// Metadata names have escapes where other names have quotes.
    pub fn metadata_name(&mut self, name: &[u8]) {
        self.put("!");
        self.escaped(name, |index, byte| is_name_byte(byte) && (index > 0 || !byte.is_ascii_digit()));
    }

    pub fn global_name(&mut self, global: GlobalId) {
        self.state.mentioned.extend(self.state.chosen.is_some().then_some(global));
        let globals = &self.module.globals;
        if !globals[global].name().is_empty() {
            return self.name("@", globals[global].name());
        }
        if self.state.unnamed_globals.is_empty() {
            let unnamed =
                self.state.print_order(self.module).into_iter().filter(|&global| globals[global].name().is_empty());
            self.state.unnamed_globals = unnamed.zip(0..).collect();
        }
        put!(self, "@{}", self.state.unnamed_globals[&global]);
    }

    fn local(&mut self, sigil: &str, chosen: LocalName, name: &[u8]) {
        match chosen {
            LocalName::Missing => put!(self, "{sigil}<removed>"),
            LocalName::Number(number) => put!(self, "{sigil}{number}"),
            LocalName::Own => self.name(sigil, name),
            LocalName::Suffixed(suffix) => self.name(sigil, &suffixed(name, suffix)),
        }
    }

    pub fn value_name(&mut self, value: Value) {
        self.local("%", self.locals.values[value], self.body().name(value));
    }

    pub fn block_name(&mut self, sigil: &str, block: Block) {
        self.local(sigil, self.locals.blocks[block], self.body().block_name(block));
    }

    /// Only the body of the function knows the block's name. No branch can use the address of a block that is gone, so
    /// anything but null stands for it.
    pub fn block_address(&mut self, function: GlobalId, label: BlockLabel) {
        if !self.state.labels.contains_key(&function) {
            let mut loaded = Body::default();
            let body = self.body.filter(|body| body.function() == function);
            let body = body.or_else(|| self.module.load_body(function, &mut loaded).ok().map(|()| &loaded));
            self.state.labels.insert(function, body.map(|body| label_names(self.module, body)).unwrap_or_default());
        }
        let Some(block) = self.state.labels[&function].get(&label).cloned() else {
            return self.put("inttoptr (i32 1 to ptr)");
        };
        self.put("blockaddress(");
        self.global_name(function);
        put!(self, ", {block})");
    }
}

pub fn label_names(module: &Module, body: &Body) -> FxHashMap<BlockLabel, String> {
    let mut state = State::default();
    let mut printer = Printer::new(module, Some(body), &mut state);
    let name = |block| Some((body.label(block)?, printer.text_of(|printer| printer.block_name("%", block))));
    body.blocks().filter_map(name).collect()
}
