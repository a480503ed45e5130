//! The reader of IR text, for the syntax of LLVM 22 and for the older forms that still have a meaning.
//!
//! A [survey](survey) steps over everything in brackets and gives each top-level name its id, so nothing after it meets
//! a forward reference to one. Then the top level is parsed. Function bodies are only located; a worker parses one when
//! it asks for it. The parser recurses over types, constants and inline metadata, up to [`MAX_NESTING`] deep.
//!
//! As with bitcode, the reader checks that names are defined and that a value has the type it is used with. The other
//! rules of the IR are left to the verifier.

mod attributes;
mod body;
mod calls;
mod constants;
mod cursor;
mod debug_records;
mod globals;
mod instructions;
mod lexer;
mod metadata;
mod module;
mod numbers;
mod survey;
mod types;

use attributes::{Lists, Stated};
use body::{Definition, Locals};
use cursor::Name;
use lexer::Lexer;
pub use module::read;
use rustc_hash::FxHashMap;

use crate::{Attribute, BlockLabel, Body, ComdatId, GlobalId, MAX_NESTING, Module, NodeId, Position, Result, Type};

/// What the top-level names and numbers of a file stand for. The module has the names of its globals.
#[derive(Default)]
struct Symbols {
    numbered_globals: FxHashMap<u32, GlobalId>,
    named_types: FxHashMap<Box<[u8]>, Type>,
    numbered_types: FxHashMap<u32, Type>,
    comdats: FxHashMap<Box<[u8]>, ComdatId>,
    nodes: FxHashMap<u32, NodeId>,
    groups: FxHashMap<u32, Vec<Attribute>>,
    attribute_lists: Lists,
    /// The blocks of each function whose address is taken.
    labels: FxHashMap<GlobalId, FxHashMap<Name<'static>, (BlockLabel, Position)>>,
}

struct Parser<'a> {
    lexer: Lexer<'a>,
    module: &'a Module,
    symbols: &'a Symbols,
    /// Receives constants and metadata. At the top level it is a stand-in that holds the module's tables.
    body: &'a mut Body,
    locals: Locals<'a>,
    /// The attributes of the function or call that is being read.
    stated: Vec<Stated>,
    /// What the last type pointed to, if it was a typed pointer.
    pointee: Option<Type>,
    /// The types with which the top level uses globals, to be checked when all are defined. `None` in a body.
    global_uses: Option<Vec<(GlobalId, Type, Position)>>,
    depth: u32,
}

impl<'a> Parser<'a> {
    fn new(lexer: Lexer<'a>, module: &'a Module, symbols: &'a Symbols, body: &'a mut Body) -> Parser<'a> {
        let (locals, stated, pointee, global_uses) = Default::default();
        Parser { lexer, module, symbols, body, locals, stated, pointee, global_uses, depth: 0 }
    }

    /// Every cycle of calls in the parser passes through here.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_NESTING {
            return Err(self.lexer.error(format_args!("nesting is deeper than the limit of {MAX_NESTING}")));
        }
        self.depth += 1;
        let result = parse(self);
        self.depth -= 1;
        result
    }

    /// Items that are separated by commas, and then `close`.
    #[inline]
    fn list(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        if self.lexer.eat(close) {
            return Ok(());
        }
        loop {
            item(self)?;
            if !self.lexer.eat(b',') {
                return self.lexer.close_list(close);
            }
        }
    }

    fn collect<T>(&mut self, close: u8, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        self.list(close, |parser| item(parser).map(|item| items.push(item)))?;
        Ok(items)
    }

    fn parenthesized<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.lexer.expect(b'(')?;
        let result = parse(self)?;
        self.lexer.expect(b')').map(|()| result)
    }
}
