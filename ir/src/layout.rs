//! The data layout string, and the sizes, alignments and offsets that follow from it.

use rustc_hash::FxHashSet;

use crate::{Align, Compound, Error, Module, Result, Type};

/// The largest size of a type, so that any offset inside one is a positive `i64`.
const MAX_SIZE: u64 = i64::MAX as u64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Rule {
    /// The width that the rule is for; for a pointer, the address space.
    key: u32,
    abi: Align,
    preferred: Align,
    pointer_bits: u32,
    index_bits: u32,
}

impl Rule {
    const fn new(key: u32, abi: u64, preferred: u64) -> Rule {
        Rule { key, abi: Align::at_least(abi), preferred: Align::at_least(preferred), pointer_bits: 64, index_bits: 64 }
    }

    fn natural(bytes: u64) -> Rule {
        Rule::new(0, bytes, bytes)
    }
}

/// A parsed `target datalayout`. Sizes and alignments of types are asked of the [`Module`], which has the type table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DataLayout {
    text: String,
    pub is_big_endian: bool,
    pub stack_align: Option<Align>,
    /// The letter after `m:`.
    pub mangling: Option<char>,
    pub native_integer_bits: Vec<u32>,
    pub program_address_space: u32,
    pub alloca_address_space: u32,
    pub globals_address_space: u32,
    // Each list is sorted by key.
    integers: Vec<Rule>,
    floats: Vec<Rule>,
    vectors: Vec<Rule>,
    pointers: Vec<Rule>,
    aggregate: Rule,
}

impl Default for DataLayout {
    fn default() -> DataLayout {
        DataLayout {
            text: String::new(),
            is_big_endian: false,
            stack_align: None,
            mangling: None,
            native_integer_bits: Vec::new(),
            program_address_space: 0,
            alloca_address_space: 0,
            globals_address_space: 0,
            integers: vec![Rule::new(8, 1, 1), Rule::new(16, 2, 2), Rule::new(32, 4, 4), Rule::new(64, 4, 8)],
            floats: Vec::new(),
            vectors: Vec::new(),
            pointers: vec![Rule::new(0, 8, 8)],
            aggregate: Rule::new(0, 1, 8),
        }
    }
}

impl DataLayout {
    pub fn parse(text: &str) -> Result<DataLayout> {
        let mut layout = DataLayout { text: text.to_owned(), ..DataLayout::default() };
        for part in text.split('-').filter(|_| !text.is_empty()) {
            layout.apply(part).ok_or_else(|| Error::new(format!("malformed data layout component '{part}'")))?;
        }
        Ok(layout)
    }

    fn apply(&mut self, part: &str) -> Option<()> {
        let (letter, rest) = part.split_at_checked(1)?;
        let number = |text: &str| text.parse::<u32>().ok().filter(|&number| number <= Type::MAX_ADDRESS_SPACE);
        let numbers = |text: &str| -> Option<Vec<u32>> {
            text.split(':').map(|field| if field.is_empty() { Some(0) } else { number(field) }).collect()
        };
        let align = |bits: u32| Align::from_bytes(u64::from(bits / 8)).filter(|_| bits.is_multiple_of(8));
        let rule = |key: u32, bits: &[u32]| {
            let abi = if letter == "a" && bits.first() == Some(&0) { Align::ONE } else { align(*bits.first()?)? };
            let preferred = bits.get(1).filter(|&&bits| bits != 0).map_or(Some(abi), |&bits| align(bits))?;
            (preferred >= abi).then_some(Rule { key, abi, preferred, pointer_bits: 0, index_bits: 0 })
        };
        match letter {
            "e" | "E" if rest.is_empty() => self.is_big_endian = letter == "E",
            "S" => self.stack_align = align(number(rest)?),
            "P" => self.program_address_space = number(rest)?,
            "A" => self.alloca_address_space = number(rest)?,
            "G" => self.globals_address_space = number(rest)?,
            "m" => self.mangling = Some(rest.strip_prefix(':')?.parse().ok()?),
            "F" | "s" => {}
            "n" if rest.starts_with("i:") => {}
            "n" => self.native_integer_bits = numbers(rest)?,
            "a" => self.aggregate = rule(0, &numbers(rest)?[1..])?,
            "i" | "f" | "v" => {
                let fields = numbers(rest)?;
                let rules = match letter {
                    "i" => &mut self.integers,
                    "f" => &mut self.floats,
                    _ => &mut self.vectors,
                };
                set_rule(rules, rule(fields[0], &fields[1..])?);
            }
            "p" => {
                let fields = numbers(rest.trim_start_matches(['u', 'e']))?;
                let pointer_bits = *fields.get(1).filter(|&&bits| (1..=Type::MAX_INTEGER_BITS).contains(&bits))?;
                let index_bits = fields.get(4).copied().unwrap_or(pointer_bits);
                (1..=pointer_bits).contains(&index_bits).then_some(())?;
                set_rule(&mut self.pointers, Rule { pointer_bits, index_bits, ..rule(fields[0], &fields[2..])? });
            }
            _ => return None,
        }
        Some(())
    }

    /// The string that this was parsed from; empty if the module has none.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn pointer_bits(&self, address_space: u32) -> u32 {
        self.pointer(address_space).pointer_bits
    }

    /// The width in which `getelementptr` computes offsets.
    pub fn index_bits(&self, address_space: u32) -> u32 {
        self.pointer(address_space).index_bits
    }

    /// The width of a type that is not compound, pointers and vectors of them included.
    #[inline]
    pub fn bits_of(&self, ty: Type) -> u64 {
        match ty.address_space() {
            Some(space) => u64::from(self.pointer_bits(space)) * u64::from(ty.lanes()),
            None => ty.bits().into(),
        }
    }

    fn pointer(&self, address_space: u32) -> Rule {
        find_rule(&self.pointers, address_space.into()).unwrap_or(self.pointers[0])
    }

    fn rule(&self, ty: Type) -> Rule {
        let bits = self.bits_of(ty);
        if ty.is_integer() {
            let wide_enough = self.integers.iter().find(|rule| u64::from(rule.key) >= bits);
            return *wide_enough.unwrap_or(&self.integers[self.integers.len() - 1]);
        }
        if let Some(space) = ty.address_space().filter(|_| ty.is_pointer()) {
            return self.pointer(space);
        }
        let rules = if ty.is_vector() { &self.vectors } else { &self.floats };
        find_rule(rules, bits).unwrap_or_else(|| Rule::natural(bits.div_ceil(8)))
    }
}

fn find_rule(rules: &[Rule], key: u64) -> Option<Rule> {
    rules.iter().find(|rule| u64::from(rule.key) == key).copied()
}

fn set_rule(rules: &mut Vec<Rule>, rule: Rule) {
    match rules.binary_search_by_key(&rule.key, |known| known.key) {
        Ok(index) => rules[index] = rule,
        Err(index) => rules.insert(index, rule),
    }
}

#[derive(Debug)]
pub(crate) struct CompoundLayout {
    size: u64,
    align: Align,
    preferred: Align,
    offsets: Box<[u64]>,
}

impl Module {
    /// The distance between array elements of `ty`. `None` if it has no fixed size, or one of 2^63 bytes or more.
    #[inline]
    pub fn checked_size_of(&self, ty: Type) -> Option<u64> {
        if ty.as_compound().is_some() {
            return Some(self.compound_layout(ty)?.size);
        }
        let bits = self.layout().bits_of(ty);
        (bits != 0).then(|| self.layout().rule(ty).abi.round_up(bits.div_ceil(8)))
    }

    /// [`Module::checked_size_of`], or 0. The verifier refuses a type without a size wherever one is needed.
    #[inline]
    pub fn size_of(&self, ty: Type) -> u64 {
        self.checked_size_of(ty).unwrap_or(0)
    }

    /// The number of bytes that a store of `ty` may write.
    #[inline]
    pub fn store_size(&self, ty: Type) -> u64 {
        if ty.as_compound().is_some() { self.size_of(ty) } else { self.layout().bits_of(ty).div_ceil(8) }
    }

    /// The alignment that the ABI requires.
    pub fn align_of(&self, ty: Type) -> Align {
        match self.compound_layout(ty) {
            Some(layout) => layout.align,
            None => self.layout().rule(self.fixed_shape(ty)).abi,
        }
    }

    /// The alignment of a variable or stack slot that states none.
    pub fn preferred_align_of(&self, ty: Type) -> Align {
        match self.compound_layout(ty) {
            Some(layout) => layout.preferred,
            None => self.layout().rule(self.fixed_shape(ty)).preferred,
        }
    }

    /// The offsets of a structure's fields; empty for any other type, and for a structure without a size.
    pub fn field_offsets(&self, ty: Type) -> &[u64] {
        self.compound_layout(ty).map_or(&[], |layout| &layout.offsets)
    }

    /// The offset of a structure's field or of an array's element.
    pub fn field_offset(&self, ty: Type, index: u64) -> u64 {
        match self.types.as_array(ty) {
            Some((element, _)) => self.size_of(element).wrapping_mul(index),
            None => self.field_offsets(ty).get(index as usize).copied().unwrap_or(0),
        }
    }

    /// A scalable vector is aligned like the fixed one of its least length, and so is an aggregate of them.
    fn fixed_shape(&self, ty: Type) -> Type {
        let ty = self.types.parts(ty).first().copied().unwrap_or(ty);
        self.types
            .as_scalable_vector(ty)
            .and_then(|(element, lanes)| Type::checked_vector(element, lanes))
            .unwrap_or(ty)
    }

    #[inline]
    fn compound_layout(&self, ty: Type) -> Option<&CompoundLayout> {
        let cached = self.types.cached_layout(ty.as_compound()?);
        if cached.get().is_none() {
            self.lay_out_with_parts(ty);
        }
        cached.get()?.as_ref()
    }

    /// Lays out inner types first. A part that is still without a layout after its turn contains itself.
    #[cold]
    fn lay_out_with_parts(&self, root: Type) {
        let is_pending = |ty: Type| ty.as_compound().is_some_and(|id| self.types.cached_layout(id).get().is_none());
        let mut entered = FxHashSet::from_iter([root]);
        let mut path = vec![(root, self.types.parts(root).iter())];
        while let Some((ty, parts)) = path.last_mut() {
            let ty = *ty;
            if let Some(&part) = parts.find(|&&part| is_pending(part) && entered.insert(part)) {
                path.push((part, self.types.parts(part).iter()));
                continue;
            }
            path.pop();
            let is_cyclic = self.types.parts(ty).iter().any(|&part| is_pending(part));
            if let Some(id) = ty.as_compound() {
                self.types.cached_layout(id).get_or_init(|| if is_cyclic { None } else { self.lay_out(ty) });
            }
        }
    }

    fn lay_out(&self, ty: Type) -> Option<CompoundLayout> {
        let bounded = |size: u64| (size <= MAX_SIZE).then_some(size);
        match self.types.get(ty)? {
            &Compound::Array { element, length } => Some(CompoundLayout {
                size: bounded(self.checked_size_of(element)?.checked_mul(length)?)?,
                align: self.align_of(element),
                preferred: self.preferred_align_of(element),
                offsets: Box::default(),
            }),
            Compound::Struct(structure) => {
                let aggregate = self.layout().aggregate;
                let mut align = if structure.is_packed { Align::ONE } else { aggregate.abi };
                let mut offsets = Vec::with_capacity(structure.fields.len());
                let mut size = 0;
                for &field in &structure.fields {
                    let field_align = if structure.is_packed { Align::ONE } else { self.align_of(field) };
                    align = align.max(field_align);
                    let offset = field_align.round_up(size);
                    offsets.push(offset);
                    size = bounded(offset.checked_add(self.checked_size_of(field)?)?)?;
                }
                let (size, preferred) = (bounded(align.round_up(size))?, align.max(aggregate.preferred));
                Some(CompoundLayout { size, align, preferred, offsets: offsets.into() })
            }
            _ => None,
        }
    }
}
