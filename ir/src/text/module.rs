//! The passes over the top level of a file, and what they leave behind for reading bodies.

use std::sync::Arc;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::lexer::{Kind, Lexer};
use super::survey::Survey;
use super::{Definition, Parser, Symbols};
use crate::{
    Body, BodySource, DataLayout, Error, Function, Global, GlobalId, GlobalKind, Intrinsic, Module, NamedMetadata,
    Position, Result, Type, upgrade,
};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// The function bodies of a file, still unparsed.
struct Bodies {
    source: Arc<[u8]>,
    symbols: Symbols,
    definitions: SecondaryMap<GlobalId, Definition>,
    may_have_old_calls: bool,
}

impl BodySource for Bodies {
    fn load(&self, module: &Module, function: GlobalId, body: &mut Body) -> Result<()> {
        let definition = &self.definitions[function];
        Parser::new(Lexer::new(&self.source, Position(definition.text.start)), module, &self.symbols, body)
            .function_body(definition)?;
        if self.may_have_old_calls {
            upgrade::calls(module, body);
        }
        Ok(())
    }

    fn size_hint(&self, function: GlobalId) -> usize {
        self.definitions[function].expected_size()
    }
}

/// What the top level defines. It goes into the module once the parser has let go of that.
#[derive(Default)]
pub struct Entities {
    pub globals: Vec<Global>,
    pub definitions: SecondaryMap<GlobalId, Definition>,
    named_metadata: Vec<NamedMetadata>,
    named_places: FxHashMap<Box<[u8]>, usize>,
}

/// Reads a module, which keeps `source` for the bodies of its functions.
pub fn read(source: Arc<[u8]>, layout_for: &dyn Fn(&str) -> Option<DataLayout>) -> Result<Module> {
    if u32::try_from(source.len()).is_err() {
        return Err(Error::unsupported("IR text of 4 GiB or more"));
    }
    let start = Position(if source.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() as u32 } else { 0 });
    refuse_other_language(&Lexer::new(&source, start))?;
    let (mut module, mut symbols, mut tables) = (Module::default(), Symbols::default(), Body::default());
    let mut survey = Survey::take(&source, start, &mut module, &mut symbols)?;
    module.set_layout(layout_for(&module.triple).map_or_else(|| survey.layout(), Ok)?);
    read_early_entities(&source, &mut survey, &module, &mut symbols)?;

    std::mem::swap(&mut tables.local_metadata, &mut module.metadata_table);
    let mut parser = Parser::new(Lexer::new(&source, start), &module, &symbols, &mut tables);
    parser.global_uses = Some(Vec::new());
    let Entities { globals, definitions, named_metadata, .. } = parser.top_level(&survey)?;
    let global_uses = parser.global_uses.take().unwrap_or_default();
    (module.constants, module.metadata_table) = (tables.constants, tables.local_metadata);
    module.named_metadata = named_metadata;
    module.globals.values_mut().zip(globals).for_each(|(stand_in, global)| *stand_in = global);
    check_global_uses(&module, &symbols, &global_uses)?;

    let mut bodies = Bodies { source, symbols, definitions, may_have_old_calls: false };
    bodies.may_have_old_calls = bodies.declare_intrinsics(&mut module, &survey)? | upgrade::declarations(&mut module);
    module.set_body_source(Box::new(bodies));
    Ok(module)
}

/// The words that files in other languages start with, and no IR does.
const OTHER_LANGUAGES: &[(&str, &str)] = &[
    (
        "# #include #define #if #ifdef #ifndef #pragma #undef #import / int void static typedef struct extern unsigned \
         signed const char short long float double enum union inline volatile bool _Bool size_t using namespace class \
         template constexpr auto",
        "C or C++ source; 'clang -S -emit-llvm' makes IR of it",
    ),
    ("fn pub use mod impl", "Rust source; 'rustc --emit=llvm-ir' makes IR of it"),
    (".text .data .file .section .globl .global .arch .intel_syntax .att_syntax", "assembly"),
    ("---", "MIR; name it .mir, or give -x mir"),
];

fn refuse_other_language(lexer: &Lexer) -> Result<()> {
    let is_first = |word: &str| word.as_bytes() == lexer.spelling();
    match OTHER_LANGUAGES.iter().find(|(words, _)| words.split(' ').any(is_first)) {
        Some((_, what)) => Err(lexer.error(format_args!("the input is not LLVM IR, and looks like {what}"))),
        None => Ok(()),
    }
}

/// Types and attribute groups, which any other entity may need in full.
fn read_early_entities(source: &[u8], survey: &mut Survey, module: &Module, symbols: &mut Symbols) -> Result<()> {
    let mut unused = Body::default();
    for &position in &survey.types {
        let mut parser = Parser::new(Lexer::new(source, position), module, symbols, &mut unused);
        let (name, other_name_for) = (Lexer::new(source, position).token, parser.type_definition()?);
        survey.ends.insert(position.0, parser.lexer.token.position);
        other_name_for.map_or(Ok(()), |ty| symbols.name_type(name, ty))?;
    }
    symbols.check_extents(module, survey.types.iter().map(|&position| Lexer::new(source, position).token))?;
    for &position in &survey.groups {
        let mut parser = Parser::new(Lexer::new(source, position), module, symbols, &mut unused);
        let (number, attributes) = parser.attribute_group()?;
        survey.ends.insert(position.0, parser.lexer.token.position);
        symbols.groups.insert(number, attributes);
    }
    Ok(())
}

fn check_global_uses(module: &Module, symbols: &Symbols, uses: &[(GlobalId, Type, Position)]) -> Result<()> {
    if let Some(&(global, ty, position)) = uses.iter().find(|used| module.globals[used.0].pointer_type() != used.1) {
        let (name, actual) = (module.globals[global].display_name(), module.globals[global].pointer_type());
        return Err(Error::new(format!("'@{name}' has type '{actual}' where '{ty}' is expected")).at(position));
    }
    let has_body = |global: GlobalId| module.globals[global].as_function().is_some_and(|function| function.has_body);
    let strays = symbols.labels.iter().filter(|(global, _)| !has_body(**global)).flat_map(|(_, all)| all.values());
    match strays.map(|&(_, position)| position).min() {
        Some(position) => Err(Error::new("only a function with a body has blocks").at(position)),
        None => Ok(()),
    }
}

impl Bodies {
    /// Declares the intrinsics that are called without a declaration, if the family does not tell which they are. Each
    /// gets the type of a call to it. Returns whether any intrinsic at all is undeclared.
    fn declare_intrinsics(&self, module: &mut Module, survey: &Survey) -> Result<bool> {
        let (first_added, mut is_any_undeclared, mut first_uses) = (module.globals.next_key(), false, Vec::new());
        for &position in &survey.intrinsics {
            let name = Lexer::new(&self.source, position).token.unescaped();
            let Some(intrinsic) = module.find_global(&name).is_none().then(|| Intrinsic::of_symbol(&name)) else {
                continue;
            };
            is_any_undeclared = true;
            if intrinsic.is_some_and(|intrinsic| intrinsic.is_told_by_name() && intrinsic != Intrinsic::Unknown) {
                let ty = module.types.function(Type::VOID, &[], false);
                module.add_global(Global::new(&name, ty, GlobalKind::Function(Function::default())))?;
                first_uses.push(position.0);
            }
        }
        let mut body = Body::default();
        for (function, definition) in self.definitions.iter() {
            let next_use = first_uses.get(first_uses.partition_point(|&used| used < definition.text.start));
            if next_use.is_some_and(|used| definition.text.contains(used)) {
                body.reset(function, &module.signature(function).parameters);
                self.load(module, function, &mut body)?;
                for call in body.all_instructions() {
                    if let Some(callee) = body.direct_callee(call).filter(|&callee| callee >= first_added) {
                        module.globals[callee].value_type = body.call_site(call).function_type;
                    }
                }
            }
        }
        Ok(is_any_undeclared)
    }
}

impl Parser<'_> {
    fn top_level(&mut self, survey: &Survey) -> Result<Entities> {
        let mut entities = Entities::default();
        loop {
            let token = self.lexer.token;
            match (token.kind, token.text) {
                (Kind::End, _) => return Ok(entities),
                (Kind::NodeNumber, _) => self.node_definition()?,
                (Kind::MetadataName, _) => entities.add_named(self.named_metadata()?),
                (Kind::Global, _) => entities.globals.push(self.variable_or_alias(&entities)?),
                (Kind::Word, b"define" | b"declare") => self.function(survey, &mut entities)?,
                (Kind::Word, b"uselistorder" | b"uselistorder_bb") => self.skip_use_list_order()?,
                (Kind::Punctuation(b'^'), _) => self.skip_summary()?,
                (Kind::Word | Kind::Local | Kind::Comdat, _) if let Some(&end) = survey.ends.get(&token.position.0) => {
                    self.lexer.jump(end);
                }
                _ => return Err(self.lexer.expected("a global, a function or another top-level entity")),
            }
        }
    }

    /// The IR keeps no lists of uses whose order could matter.
    pub fn skip_use_list_order(&mut self) -> Result<()> {
        while !(self.lexer.eat(b'{') && self.lexer.token.kind == Kind::Integer) {
            if self.lexer.eat_kind(Kind::End) {
                return Err(self.lexer.expected("a list of indices"));
            }
            self.lexer.advance();
        }
        self.list(b'}', |parser| parser.lexer.unsigned::<u32>().map(|_| ()))
    }

    /// An entry of the summary for link-time optimization: `^0 = kind: (...)`.
    fn skip_summary(&mut self) -> Result<()> {
        self.lexer.advance();
        self.lexer.unsigned::<u32>()?;
        self.lexer.expect(b'=')?;
        self.lexer.expect_kind(Kind::Label, "a kind of summary")?;
        let mut depth = 0;
        loop {
            depth += i64::from(self.lexer.is(b'(')) - i64::from(self.lexer.is(b')'));
            if self.lexer.take().kind == Kind::End || depth <= 0 {
                return Ok(());
            }
        }
    }
}

impl Entities {
    /// Lists with one name are joined.
    fn add_named(&mut self, named: NamedMetadata) {
        let place = *self.named_places.entry(named.name.clone()).or_insert(self.named_metadata.len());
        match self.named_metadata.get_mut(place) {
            Some(earlier) => earlier.nodes.extend(named.nodes),
            None => self.named_metadata.push(named),
        }
    }
}
