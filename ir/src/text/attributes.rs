//! Attributes and their groups.
//!
//! Most calls repeat the attributes of an earlier one. So attributes are first only listed as they are stated, which
//! allocates nothing, and that list is the key to the finished one.

use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::Parser;
use super::lexer::{Kind, is_number};
use crate::spelling::{ALLOCATION_KINDS, CAPTURES, FLOAT_CLASSES, MEMORY_ACCESSES, bits_for};
use crate::{
    Attribute, AttributeKind, AttributeList, AttributeListId, AttributeSet, AttributeValue, MemoryEffects, Payload,
    Result, Type, upgrade,
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Place {
    Function,
    Result,
    Parameter(u32),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Stated {
    One(Place, Attribute),
    Group(u32),
}

pub type Lists = Mutex<FxHashMap<Box<[Stated]>, AttributeListId>>;

impl Parser<'_> {
    /// Notes any attributes that come next. Those of a parameter follow its type.
    #[inline]
    pub fn attributes(&mut self, place: Place) -> Result<()> {
        if matches!(self.lexer.token.kind, Kind::Word | Kind::String | Kind::Hash) {
            self.some_attributes(place)?;
        }
        Ok(())
    }

    fn some_attributes(&mut self, place: Place) -> Result<()> {
        let pointee = self.pointee;
        loop {
            let token = self.lexer.token;
            let attribute = match token.kind {
                Kind::Hash if place == Place::Function && is_number(token.text) => {
                    self.stated.push(Stated::Group(self.lexer.take().number()?));
                    continue;
                }
                Kind::String => {
                    let key = self.lexer.string()?.into();
                    let value = if self.lexer.eat(b'=') { self.lexer.string()?.into() } else { Box::default() };
                    Some(Attribute::String { key, value })
                }
                _ => match self.lexer.eat_keyword(AttributeKind::from_bytes) {
                    Some(kind) => self.known_attribute(kind, pointee)?,
                    None => return Ok(()),
                },
            };
            self.stated.extend(attribute.map(|attribute| Stated::One(place, attribute)));
        }
    }

    /// The attributes that have been noted, which are then forgotten.
    pub fn attribute_list(&mut self) -> AttributeListId {
        if self.stated.is_empty() {
            return AttributeListId::EMPTY;
        }
        let mut lists = self.symbols.attribute_lists.lock().unwrap_or_else(PoisonError::into_inner);
        let id = lists.get(&self.stated[..]).copied().unwrap_or_else(|| {
            let id = self.module.attributes.intern(self.build_list());
            lists.insert(self.stated[..].into(), id);
            id
        });
        self.stated.clear();
        id
    }

    fn build_list(&self) -> AttributeList {
        let (mut function, mut result, mut parameters) = (Vec::new(), Vec::new(), Vec::new());
        for stated in &self.stated {
            match stated.clone() {
                // As in LLVM, a group that is not defined is empty.
                Stated::Group(number) => {
                    function.extend(self.symbols.groups.get(&number).into_iter().flatten().cloned())
                }
                Stated::One(Place::Function, attribute) => function.push(attribute),
                Stated::One(Place::Result, attribute) => result.push(attribute),
                Stated::One(Place::Parameter(index), attribute) => {
                    parameters.resize(index as usize + 1, Vec::new());
                    parameters[index as usize].push(attribute);
                }
            }
        }
        upgrade::function_attributes(&mut function);
        let parameters = parameters.into_iter().map(AttributeSet::new).collect();
        AttributeList { function: AttributeSet::new(function), result: AttributeSet::new(result), parameters }
    }

    /// `attributes #N = { ... }`
    pub fn attribute_group(&mut self) -> Result<(u32, Vec<Attribute>)> {
        self.lexer.advance();
        let number = self.lexer.expect_kind(Kind::Hash, "the number of a group")?.number()?;
        self.lexer.expect(b'=')?;
        self.lexer.expect(b'{')?;
        // Any place but that of a function refuses other groups.
        self.attributes(Place::Result)?;
        if !self.lexer.eat(b'}') {
            return Err(self.lexer.expected("an attribute or '}'"));
        }
        let attribute = |stated| if let Stated::One(_, attribute) = stated { Some(attribute) } else { None };
        Ok((number, self.stated.drain(..).filter_map(attribute).collect()))
    }

    /// `None` for a promise that the IR has no room for, which is safe to drop.
    #[inline]
    fn known_attribute(&mut self, kind: AttributeKind, pointee: Option<Type>) -> Result<Option<Attribute>> {
        let is_bare = !self.lexer.is(b'(');
        let value = match kind.payload() {
            Payload::None => return Ok(upgrade::bare_attribute(kind)),
            _ if is_bare && kind == AttributeKind::UwTable => return Ok(upgrade::bare_attribute(kind)),
            _ if matches!(kind, AttributeKind::Align | AttributeKind::AlignStack) => {
                let align = if is_bare {
                    self.lexer.eat(b'=');
                    self.lexer.alignment()?
                } else {
                    self.parenthesized(|parser| parser.lexer.alignment())?
                };
                AttributeValue::Integer(align.bytes())
            }
            Payload::Integer => AttributeValue::Integer(self.parenthesized(|parser| parser.integer_payload(kind))?),
            Payload::Type if let Some(pointee) = pointee.filter(|_| is_bare) => AttributeValue::Type(pointee),
            Payload::Type => AttributeValue::Type(self.parenthesized(Self::ty)?),
            Payload::Range => return Ok(self.parenthesized(Self::range)?.map(|range| Attribute::Known(kind, range))),
            Payload::RangeList => {
                self.lexer.expect(b'(')?;
                AttributeValue::RangeList(self.collect(b')', Self::signed_range)?.into())
            }
        };
        Ok(Some(Attribute::Known(kind, value)))
    }

    fn range(&mut self) -> Result<Option<AttributeValue>> {
        let ty = self.ty()?;
        let lower = self.integer(ty)?;
        self.lexer.expect(b',')?;
        let upper = self.integer(ty)?;
        let bounds = self.body.constants.as_bits(lower).zip(self.body.constants.as_bits(upper));
        Ok(bounds.filter(|_| ty.bits() <= 128).map(|(lower, upper)| AttributeValue::Range { ty, lower, upper }))
    }

    fn integer_payload(&mut self, kind: AttributeKind) -> Result<u64> {
        match kind {
            AttributeKind::UwTable => {
                self.lexer.keyword("'sync' or 'async'", |word| bits_for(&[("sync", 1), ("async", 2)], word))
            }
            AttributeKind::AllocSize | AttributeKind::VScaleRange => {
                let first: u32 = self.lexer.unsigned()?;
                let absent = if kind == AttributeKind::AllocSize { u32::MAX } else { first };
                let second = if self.lexer.eat(b',') { self.lexer.unsigned()? } else { absent };
                Ok(u64::from(first) << 32 | u64::from(second))
            }
            AttributeKind::AllocKind => {
                let (token, text) = (self.lexer.token, self.lexer.string()?);
                let mut words = text.split(|&byte| byte == b',');
                let bits = words.try_fold(0, |bits, word| Some(bits | bits_for(ALLOCATION_KINDS, word)?));
                bits.ok_or_else(|| token.error("unknown kind of allocation"))
            }
            AttributeKind::NoFpClass if self.lexer.token.kind == Kind::Word => {
                let classes = std::iter::from_fn(|| self.lexer.eat_keyword(|word| bits_for(FLOAT_CLASSES, word)));
                Ok(classes.fold(0, |bits, class| bits | class))
            }
            AttributeKind::Memory => self.memory(),
            AttributeKind::Captures => self.captures(),
            _ => self.lexer.unsigned(),
        }
    }

    /// A word and a colon, with or without a space between them.
    fn eat_qualifier(&mut self) -> Option<&[u8]> {
        let token = self.lexer.token;
        let is_spaced = token.kind == Kind::Word && self.lexer.peek().kind == Kind::Punctuation(b':');
        (self.lexer.eat_kind(Kind::Label) || (is_spaced && self.lexer.eat_kind(Kind::Word) && self.lexer.eat(b':')))
            .then_some(token.text)
    }

    fn memory(&mut self) -> Result<u64> {
        let place = |names: &[&str], word: &[u8]| names.iter().position(|name| name.as_bytes() == word);
        let mut bits = 0;
        loop {
            let token = self.lexer.token;
            let mask = match self.eat_qualifier() {
                Some(name) => {
                    3 << (2 * place(&MemoryEffects::LOCATIONS, name)
                        .ok_or_else(|| token.error("unknown kind of memory"))?)
                }
                None => MemoryEffects::ANY.0,
            };
            let access = self.lexer.keyword("a kind of access", |word| place(&MEMORY_ACCESSES, word))?;
            bits = bits & !mask | (access as u64 * MemoryEffects::READ.0) & mask;
            if !self.lexer.eat(b',') {
                return Ok(bits);
            }
        }
    }

    fn captures(&mut self) -> Result<u64> {
        let (mut otherwise, mut returned) = (0, None);
        loop {
            let token = self.lexer.token;
            match self.eat_qualifier() {
                Some(b"ret") => returned = Some(0),
                Some(_) => return Err(token.error("expected 'ret:'")),
                None => {}
            }
            let bits = self.lexer.keyword("what is captured", |word| bits_for(CAPTURES, word))?;
            *returned.as_mut().unwrap_or(&mut otherwise) |= bits;
            if !self.lexer.eat(b',') {
                return Ok(otherwise << 4 | returned.unwrap_or(otherwise));
            }
        }
    }
}
