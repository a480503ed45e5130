//! The symbols of an object file, and the values of those that are defined by others.

use std::borrow::Cow;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap, entity_impl};
use llc_ir::{Align, BlockLabel, Error, GlobalId, Result, Visibility};
use object::elf::{self, SymbolType};
use rustc_hash::FxHashMap;

use super::{Location, Term};
use crate::Context;
use crate::binary::Sum;
use crate::context::PRIVATE_PREFIX;
use crate::stream::{Attribute, Binding};
use crate::value::Operator;

/// The module's globals come first, with their own numbers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct SymbolId(u32);
entity_impl!(SymbolId, "symbol");

enum Name {
    Global(GlobalId),
    Stated(Box<[u8]>),
    /// Gets a name only if a relocation cannot do without it.
    Anonymous,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Definition {
    Undefined,
    At(Location),
    Number(i64),
    Common(Align),
    /// Stands for an offset from a symbol that the linker defines. The file has no entry for it.
    Forward(SymbolId, i64),
    /// Waits for the equation with this index.
    Pending(usize),
    /// Its equation waits for others.
    Solving(usize),
}

pub(super) struct Symbol {
    name: Name,
    pub definition: Definition,
    pub size: Option<u64>,
    /// If none is stated, a symbol is local where it is defined.
    binding: Option<Binding>,
    pub visibility: Visibility,
    pub kind: SymbolType,
    /// Whether a relocation or a section names it.
    pub is_referenced: bool,
    pub has_significant_address: bool,
}

impl Symbol {
    #[inline]
    pub fn binding(&self) -> Binding {
        match (self.binding, self.definition) {
            (Some(Binding::Weak), _) => Binding::Weak,
            (_, Definition::Undefined | Definition::Common(_)) => Binding::Global,
            (binding, _) => binding.unwrap_or(Binding::Local),
        }
    }
}

#[derive(Clone, Copy)]
struct Equation {
    symbol: SymbolId,
    left: Sum<Term>,
    operation: Option<(Operator, Sum<Term>)>,
}

pub(super) struct Symbols<'a> {
    context: &'a Context<'a>,
    pub table: PrimaryMap<SymbolId, Symbol>,
    by_name: FxHashMap<Box<[u8]>, SymbolId>,
    local_aliases: SecondaryMap<GlobalId, PackedOption<SymbolId>>,
    block_addresses: FxHashMap<(GlobalId, BlockLabel), SymbolId>,
    by_location: FxHashMap<Location, SymbolId>,
    equations: Vec<Equation>,
    sizes: Vec<(SymbolId, Sum<Term>)>,
    /// Each with its versioned name, and whether it keeps its own as well.
    versions: Vec<(SymbolId, Box<[u8]>, bool)>,
}

impl Symbol {
    fn new(name: Name) -> Symbol {
        Symbol {
            name,
            definition: Definition::Undefined,
            size: None,
            binding: None,
            visibility: Visibility::Default,
            kind: elf::STT_NOTYPE,
            is_referenced: false,
            has_significant_address: false,
        }
    }
}

impl<'a> Symbols<'a> {
    pub fn new(context: &'a Context<'a>) -> Symbols<'a> {
        Symbols {
            context,
            table: context.module.globals.keys().map(|id| Symbol::new(Name::Global(id))).collect(),
            by_name: FxHashMap::default(),
            local_aliases: SecondaryMap::new(),
            block_addresses: FxHashMap::default(),
            by_location: FxHashMap::default(),
            equations: Vec::new(),
            sizes: Vec::new(),
            versions: Vec::new(),
        }
    }

    pub fn of_global(id: GlobalId) -> SymbolId {
        SymbolId::new(id.index())
    }

    pub fn named(&mut self, name: &[u8]) -> SymbolId {
        let known = self.by_name.get(name).copied().or_else(|| self.context.find_symbol(name).map(Symbols::of_global));
        known.unwrap_or_else(|| {
            self.by_name.insert(name.into(), self.table.next_key());
            self.table.push(Symbol::new(Name::Stated(name.into())))
        })
    }

    /// Adds a local symbol that nothing can refer to, and whose name others may share.
    pub fn add_marker(&mut self, name: &str, location: Location) {
        let name = Name::Stated(name.as_bytes().into());
        self.table.push(Symbol { definition: Definition::At(location), ..Symbol::new(name) });
    }

    pub fn local_alias(&mut self, id: GlobalId) -> SymbolId {
        let symbol = self.local_aliases[id].expand().unwrap_or_else(|| self.table.push(Symbol::new(Name::Anonymous)));
        self.local_aliases[id] = symbol.into();
        symbol
    }

    pub fn block_address(&mut self, function: GlobalId, block: BlockLabel) -> SymbolId {
        *self.block_addresses.entry((function, block)).or_insert_with(|| self.table.push(Symbol::new(Name::Anonymous)))
    }

    /// A local symbol for a place that has no name.
    pub fn at(&mut self, location: Location) -> SymbolId {
        let new = || self.table.push(Symbol { definition: Definition::At(location), ..Symbol::new(Name::Anonymous) });
        *self.by_location.entry(location).or_insert_with(new)
    }

    pub fn name(&self, id: SymbolId) -> Cow<'_, [u8]> {
        match &self.table[id].name {
            Name::Global(global) => self.context.symbol_name(*global),
            Name::Stated(name) => Cow::Borrowed(name),
            Name::Anonymous => format!("{PRIVATE_PREFIX}anonymous{}", id.0).into_bytes().into(),
        }
    }

    /// Whether the name is one that the symbol table leaves out.
    pub fn is_private(&self, id: SymbolId) -> bool {
        match &self.table[id].name {
            Name::Global(global) => self.context.has_private_name(*global),
            Name::Stated(name) => name.starts_with(PRIVATE_PREFIX.as_bytes()),
            Name::Anonymous => true,
        }
    }

    /// Whether it gets an entry in the symbol table.
    pub fn is_listed(&self, id: SymbolId) -> bool {
        let symbol = &self.table[id];
        match symbol.definition {
            Definition::Forward(..) => false,
            _ if symbol.is_referenced => true,
            Definition::Undefined => symbol.binding.is_some_and(|binding| binding != Binding::Local),
            _ => symbol.binding() != Binding::Local || !self.is_private(id),
        }
    }

    /// Notes that a relocation names the symbol.
    pub fn refer_to(&mut self, id: SymbolId) -> Result<()> {
        let symbol = &mut self.table[id];
        let was_referenced = std::mem::replace(&mut symbol.is_referenced, true);
        if was_referenced || symbol.definition != Definition::Undefined {
            return Ok(());
        }
        match symbol.name {
            Name::Anonymous => Err(Error::unsupported("a 'blockaddress' of a block that is not in the object file")),
            Name::Stated(ref name) if name.starts_with(PRIVATE_PREFIX.as_bytes()) => {
                Err(self.error(id, "is not defined"))
            }
            _ => Ok(()),
        }
    }

    pub fn error(&self, id: SymbolId, problem: &str) -> Error {
        Error::new(format!("the symbol '{}' {problem}", String::from_utf8_lossy(&self.name(id))))
    }

    pub fn define_at(&mut self, id: SymbolId, location: Location) -> Result<()> {
        self.define(id, Definition::At(location))
    }

    fn define(&mut self, id: SymbolId, definition: Definition) -> Result<()> {
        match (self.table[id].definition, definition) {
            // Assembly may use a symbol as a variable.
            (Definition::Undefined, _) | (Definition::Number(_), Definition::Number(_)) => {
                self.table[id].definition = definition;
                Ok(())
            }
            _ => Err(self.error(id, "is defined twice")),
        }
    }

    fn equate(&mut self, equation: Equation) -> Result<()> {
        self.equations.push(equation);
        self.define(equation.symbol, Definition::Pending(self.equations.len() - 1))
    }

    pub fn apply(&mut self, id: SymbolId, attribute: Attribute<Sum<Term>>) -> Result<()> {
        let symbol = &mut self.table[id];
        match attribute {
            Attribute::Binding(Binding::Global) if symbol.binding == Some(Binding::Weak) => {}
            Attribute::Binding(binding) => symbol.binding = Some(binding),
            Attribute::Visibility(visibility) => symbol.visibility = visibility,
            Attribute::Type(elf::STT_FUNC) if symbol.kind == elf::STT_GNU_IFUNC => {}
            Attribute::Type(kind) => symbol.kind = kind,
            Attribute::Size(Sum { plus: None, minus: None, offset }) => symbol.size = Some(offset as u64),
            Attribute::Size(size) => self.sizes.push((id, size)),
            Attribute::Value(Sum { plus: None, minus: None, offset }) => self.define(id, Definition::Number(offset))?,
            Attribute::Value(left) => self.equate(Equation { symbol: id, left, operation: None })?,
            Attribute::Computed(parts) => {
                self.equate(Equation { symbol: id, left: parts.0, operation: Some((parts.1, parts.2)) })?;
            }
            Attribute::Common { bytes, align } => {
                (symbol.size, symbol.kind) = (Some(bytes), elf::STT_OBJECT);
                self.define(id, Definition::Common(align))?;
            }
            Attribute::Version { name, keeps_original } => self.versions.push((id, name, keeps_original)),
            Attribute::SignificantAddress => symbol.has_significant_address = true,
        }
        Ok(())
    }

    /// Works out the values, sizes and types that directives gave in terms of other symbols.
    pub fn resolve(&mut self) -> Result<()> {
        for (id, name, keeps_original) in std::mem::take(&mut self.versions) {
            self.add_version(id, &name, keeps_original)?;
        }
        let order = self.solve_equations()?;
        for (id, size) in std::mem::take(&mut self.sizes) {
            let size = self.number(size).ok_or_else(|| self.error(id, "has a size that is not a number"))?;
            self.table[id].size = Some(size as u64);
        }
        for equation in order {
            if let Equation { symbol, left: Sum { plus: Some(Term::Symbol(base)), minus: None, .. }, operation: None } =
                equation
            {
                self.inherit(symbol, base);
            }
        }
        Ok(())
    }

    /// `name@@@version` is the default version of a definition, and the plain version of a reference.
    fn add_version(&mut self, id: SymbolId, name: &[u8], keeps_original: bool) -> Result<()> {
        let is_defined = self.table[id].definition != Definition::Undefined;
        let triple = name.windows(3).position(|marks| marks == b"@@@");
        let name =
            triple.map_or(name.to_vec(), |at| [&name[..at], &name[at + if is_defined { 1 } else { 2 }..]].concat());
        if !is_defined || !keeps_original || triple.is_some() {
            self.table[id].name = Name::Stated(name.into());
            return Ok(());
        }
        let Symbol { binding, visibility, .. } = self.table[id];
        let symbol = self.table.push(Symbol { binding, visibility, ..Symbol::new(Name::Stated(name.into())) });
        self.equate(Equation { symbol, left: Sum::of(Term::Symbol(id)), operation: None })
    }

    fn inherit(&mut self, alias: SymbolId, base: SymbolId) {
        let Symbol { size, kind, .. } = self.table[base];
        let alias = &mut self.table[alias];
        alias.size = alias.size.or(size);
        if alias.kind == elf::STT_NOTYPE || kind == elf::STT_GNU_IFUNC {
            alias.kind = kind;
        }
    }

    /// Solves each equation after those that it depends on, and returns them in that order.
    fn solve_equations(&mut self) -> Result<Vec<Equation>> {
        let mut order = Vec::with_capacity(self.equations.len());
        let mut path: Vec<SymbolId> = self.equations.iter().map(|equation| equation.symbol).collect();
        while let Some(&id) = path.last() {
            let (Definition::Pending(index) | Definition::Solving(index)) = self.table[id].definition else {
                path.pop();
                continue;
            };
            self.table[id].definition = Definition::Solving(index);
            let equation = self.equations[index];
            match self.unsolved_operand(equation) {
                Some(operand) if matches!(self.table[operand].definition, Definition::Pending(_)) => path.push(operand),
                Some(_) => return Err(self.error(id, "is defined in terms of itself")),
                None => {
                    self.table[id].definition = self.solve(equation)?;
                    order.push(equation);
                }
            }
        }
        Ok(order)
    }

    fn unsolved_operand(&self, equation: Equation) -> Option<SymbolId> {
        let sums = std::iter::once(equation.left).chain(equation.operation.map(|(_, right)| right));
        sums.flat_map(|sum| [sum.plus, sum.minus]).find_map(|term| match term? {
            Term::Symbol(id) => {
                matches!(self.table[id].definition, Definition::Pending(_) | Definition::Solving(_)).then_some(id)
            }
            Term::At(_) => None,
        })
    }

    fn solve(&self, equation: Equation) -> Result<Definition> {
        let unsolvable = || self.error(equation.symbol, "has a value that an object file cannot express");
        if let Some((operator, right)) = equation.operation {
            let (left, right) = self.number(equation.left).zip(self.number(right)).ok_or_else(unsolvable)?;
            return operator.apply(left, right).map(Definition::Number);
        }
        match self.simplify(equation.left, true) {
            Sum { minus: Some(_), .. } => Err(unsolvable()),
            Sum { plus: None, offset, .. } => Ok(Definition::Number(offset)),
            Sum { plus: Some(term), offset, .. } => match (self.location(term), term) {
                (Some(base), _) => {
                    Ok(Definition::At(Location { offset: base.offset.wrapping_add_signed(offset), ..base }))
                }
                (None, Term::Symbol(base)) => Ok(Definition::Forward(base, offset)),
                (None, Term::At(_)) => Err(unsolvable()),
            },
        }
    }

    #[inline]
    pub fn location(&self, term: Term) -> Option<Location> {
        match term {
            Term::At(location) => Some(location),
            Term::Symbol(id) => {
                if let Definition::At(location) = self.table[id].definition {
                    Some(location)
                } else {
                    None
                }
            }
        }
    }

    fn number(&self, sum: Sum<Term>) -> Option<i64> {
        let Sum { plus: None, minus: None, offset } = self.simplify(sum, true) else { return None };
        Some(offset)
    }

    /// Replaces symbols that stand for numbers or for other symbols and, if wanted, a distance within one section.
    #[inline]
    pub fn simplify(&self, sum: Sum<Term>, folds_distance: bool) -> Sum<Term> {
        let reduce = |term: Option<Term>| match term {
            Some(Term::Symbol(id)) => match self.table[id].definition {
                Definition::Number(number) => (None, number),
                Definition::Forward(base, offset) => (Some(Term::Symbol(base)), offset),
                _ => (term, 0),
            },
            _ => (term, 0),
        };
        let ((plus, added), (minus, taken)) = (reduce(sum.plus), reduce(sum.minus));
        let offset = sum.offset.wrapping_add(added).wrapping_sub(taken);
        if let Some(start) = minus.filter(|_| folds_distance).and_then(|term| self.location(term))
            && let Some(end) = plus.and_then(|term| self.location(term)).filter(|end| end.section == start.section)
        {
            return Sum {
                plus: None,
                minus: None,
                offset: offset.wrapping_add(end.offset.wrapping_sub(start.offset) as i64),
            };
        }
        Sum { plus, minus, offset }
    }
}
