//! A function body: its blocks, and the names of its values.
//!
//! A value that is used before its definition starts as a placeholder of the type that it is used with, and is then
//! turned into the instruction. A block is created when it is first named, and placed when it is defined.

use std::borrow::Cow;
use std::ops::Range;

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

use super::Parser;
use super::cursor::Name;
use super::lexer::{Kind, Token};
use crate::{
    Attachment, AttachmentKind, Block, Constant, Error, Flags, LocationId, NodeId, Operation, Position, Result, Type,
    Value,
};

/// What the head of a function leaves for its body.
#[derive(Clone, Default)]
pub struct Definition {
    pub parameter_names: Vec<Option<Position>>,
    pub attachments: Vec<Attachment>,
    /// The braces and all between them.
    pub text: Range<u32>,
}

impl Definition {
    /// Roughly how many instructions there are.
    pub fn expected_size(&self) -> usize {
        const BYTES_PER_INSTRUCTION: usize = 48;
        self.text.len() / BYTES_PER_INSTRUCTION
    }
}

#[derive(Clone, Copy)]
enum Local {
    Value(Value),
    Block(Block),
}

#[derive(Default)]
pub struct Locals<'a> {
    /// By number, as far as the size of the body makes numbers likely. All else is in `named`.
    numbered: Vec<Option<Local>>,
    named: FxHashMap<Name<'a>, Option<Local>>,
    next_number: u32,
    forward_uses: Vec<(Local, Token<'a>)>,
    /// The operands and blocks of the instruction that is being read.
    pub operands: Vec<Value>,
    pub blocks: Vec<Block>,
    pub last_location: Option<(NodeId, LocationId)>,
}

impl<'a> Locals<'a> {
    #[inline]
    fn slot(&mut self, name: Name<'a>) -> &mut Option<Local> {
        match name {
            Name::Number(number) if (number as usize) < self.numbered.len() => &mut self.numbered[number as usize],
            name => self.named.entry(name).or_default(),
        }
    }

    /// The name of what is being defined: the one stated, or else the next number.
    #[inline]
    fn defined_name(&mut self, stated: Option<Token<'a>>, position: Position) -> Result<Name<'a>> {
        let number = match stated.map(|token| token.name()).transpose()? {
            Some(Name::Text(text)) if !text.is_empty() => return Ok(Name::Text(text)),
            Some(Name::Number(number)) => number,
            _ => self.next_number,
        };
        if number < self.next_number || number == u32::MAX {
            let message = format!("'%{number}' is out of order: the next free number is {}", self.next_number);
            return Err(Error::new(message).at(position));
        }
        self.next_number = number + 1;
        Ok(Name::Number(number))
    }
}

#[cold]
fn redefinition(name: &Name, position: Position) -> Error {
    Error::new(format!("redefinition of '%{name}'")).at(position)
}

impl<'a> Parser<'a> {
    pub fn function_body(&mut self, definition: &Definition) -> Result<()> {
        self.locals.numbered.resize(2 * definition.expected_size() + definition.parameter_names.len(), None);
        self.body.function_attachments.extend_from_slice(&definition.attachments);
        for (argument, &position) in self.body.arguments().zip(&definition.parameter_names) {
            let token = position.map(|position| self.lexer.token_at(position));
            let position = position.unwrap_or(self.lexer.token.position);
            let name = self.locals.defined_name(token, position)?;
            self.name_value(argument, &name);
            if self.locals.slot(name.clone()).replace(Local::Value(argument)).is_some() {
                return Err(redefinition(&name, position));
            }
        }
        self.lexer.expect(b'{')?;
        loop {
            self.block_definition()?;
            while self.lexer.current_word() == b"uselistorder" {
                self.skip_use_list_order()?;
            }
            if self.lexer.is(b'}') {
                return self.check_forward_uses().and_then(|()| self.label_blocks());
            }
        }
    }

    #[inline]
    fn name_value(&mut self, value: Value, name: &Name) {
        if let Name::Text(text) = name {
            self.body.set_name(value, text);
        }
    }

    fn block_definition(&mut self) -> Result<()> {
        let token = self.lexer.token;
        let name = self.locals.defined_name(self.lexer.eat_kind(Kind::Label).then_some(token), token.position)?;
        let block = match *self.locals.slot(name.clone()).get_or_insert_with(|| Local::Block(self.body.create_block()))
        {
            Local::Block(block) if !self.body.is_placed(block) => block,
            _ => return Err(redefinition(&name, token.position)),
        };
        self.body.place_block(block, self.body.last_block());
        if let Name::Text(text) = &name {
            self.body.set_block_name(block, text);
        }
        while !self.statement(block)? {}
        Ok(())
    }

    /// An instruction or a debug record. Returns whether it ends the block.
    fn statement(&mut self, block: Block) -> Result<bool> {
        let first = self.lexer.token;
        match first.kind {
            Kind::Hash => return self.debug_record(block).map(|()| false),
            Kind::Label | Kind::Punctuation(b'}') => {
                return Err(first.error("the block before this does not end in a terminator, such as 'br' or 'ret'"));
            }
            Kind::Local => {
                self.lexer.advance();
                self.lexer.expect(b'=')?;
            }
            _ => {}
        }
        self.locals.operands.clear();
        self.locals.blocks.clear();
        let Some((operation, flags, ty)) = self.instruction(block)? else { return Ok(false) };
        let instruction = self.define(first, operation, ty)?;
        if flags != Flags::empty() {
            self.body.set_flags(instruction, flags);
        }
        self.body.set_position(instruction, first.position);
        self.body.append(block, instruction);
        while self.lexer.token.kind == Kind::MetadataName || self.lexer.eat(b',') {
            match self.attachment()? {
                Attachment { kind: AttachmentKind::DBG, node } => {
                    let location = self.location(node);
                    self.body.set_location(instruction, location);
                }
                Attachment { kind, node } => self.body.attach(instruction, kind, node),
            }
        }
        Ok(operation.is_terminator())
    }

    /// Makes the instruction that starts at `first`, with the operands and blocks that have been collected.
    #[inline]
    fn define(&mut self, first: Token<'a>, operation: Operation, ty: Type) -> Result<Value> {
        let stated = (first.kind == Kind::Local).then_some(first);
        if ty == Type::VOID {
            return match stated {
                Some(_) => Err(first.error("an instruction without a result cannot have a name")),
                None => Ok(self.body.create(operation, ty, &self.locals.operands, &self.locals.blocks)),
            };
        }
        let name = self.locals.defined_name(stated, first.position)?;
        let mut is_new = false;
        let local = *self.locals.slot(name.clone()).get_or_insert_with(|| {
            is_new = true;
            Local::Value(Value::new(self.body.value_count()))
        });
        let Locals { operands, blocks, .. } = &self.locals;
        let value = match local {
            _ if is_new => self.body.create(operation, ty, operands, blocks),
            Local::Value(value) if self.body.operation(value) == Operation::Placeholder => {
                if self.body.ty(value) != ty {
                    return Err(self.mismatch(self.first_use(value).unwrap_or(first), ty, self.body.ty(value)));
                }
                self.body.redefine(value, operation, ty, operands, blocks);
                value
            }
            _ => return Err(redefinition(&name, first.position)),
        };
        self.name_value(value, &name);
        Ok(value)
    }

    fn first_use(&self, placeholder: Value) -> Option<Token<'a>> {
        let mut uses = self.locals.forward_uses.iter();
        uses.find(|(local, _)| matches!(*local, Local::Value(value) if value == placeholder)).map(|used| used.1)
    }

    /// What `%name` stands for. If it is new, it is taken to have type `ty`.
    #[inline]
    fn local(&mut self, ty: Type) -> Result<Local> {
        let token = self.lexer.token;
        let slot = self.locals.slot(token.name()?);
        let local = match *slot {
            Some(local) => local,
            None => {
                let local = *slot.insert(match ty {
                    Type::LABEL => Local::Block(self.body.create_block()),
                    _ => Local::Value(self.body.create(Operation::Placeholder, ty, &[], &[])),
                });
                self.locals.forward_uses.push((local, token));
                local
            }
        };
        let actual = if let Local::Value(value) = local { self.body.ty(value) } else { Type::LABEL };
        if actual != ty {
            return Err(self.mismatch(token, actual, ty));
        }
        self.lexer.advance();
        Ok(local)
    }

    pub fn value(&mut self, ty: Type) -> Result<Value> {
        let position = self.lexer.token.position;
        if ty == Type::METADATA {
            let metadata = self.metadata()?;
            return Ok(self.body.constant(ty, Constant::Metadata(metadata)));
        }
        if self.lexer.token.kind != Kind::Local {
            let constant = self.constant(ty)?;
            return Ok(self.body.constant_value(constant));
        }
        match self.local(ty)? {
            Local::Value(value) => Ok(value),
            Local::Block(_) => Err(Error::unsupported("a label as an operand").at(position)),
        }
    }

    /// Collects an operand whose type is known.
    #[inline]
    pub fn operand_of_type(&mut self, ty: Type) -> Result<()> {
        self.value(ty).map(|value| self.locals.operands.push(value))
    }

    /// Collects an operand that states its type, and returns that.
    pub fn operand(&mut self) -> Result<Type> {
        let ty = self.value_type()?;
        self.operand_of_type(ty).map(|()| ty)
    }

    /// Collects `%block`.
    pub fn bare_block(&mut self) -> Result<()> {
        let token = self.lexer.token;
        match (token.kind == Kind::Local).then(|| self.local(Type::LABEL)).transpose()? {
            Some(Local::Block(block)) => self.locals.blocks.push(block),
            _ => return Err(token.error("expected the name of a block")),
        }
        Ok(())
    }

    /// Collects `label %block`.
    pub fn block(&mut self) -> Result<()> {
        self.lexer.expect_word("label").and_then(|()| self.bare_block())
    }

    /// Collects `[label %block, ...]`.
    pub fn block_list(&mut self) -> Result<()> {
        self.lexer.expect(b'[').and_then(|()| self.list(b']', Self::block))
    }

    fn check_forward_uses(&self) -> Result<()> {
        let is_undefined = |local: Local| match local {
            Local::Value(value) => self.body.operation(value) == Operation::Placeholder,
            Local::Block(block) => !self.body.is_placed(block),
        };
        match self.locals.forward_uses.iter().find(|used| is_undefined(used.0)) {
            Some((_, token)) => Err(token.error(format_args!("use of undefined value '%{}'", token.name()?))),
            None => Ok(()),
        }
    }

    fn label_blocks(&mut self) -> Result<()> {
        let mut labels: Vec<_> = self.symbols.labels.get(&self.body.function()).into_iter().flatten().collect();
        labels.sort_unstable_by_key(|&(_, &(label, _))| label);
        for (name, &(label, position)) in labels {
            let borrowed = if let Name::Text(text) = name { Name::Text(Cow::Borrowed(text)) } else { name.clone() };
            match *self.locals.slot(borrowed) {
                Some(Local::Block(block)) => self.body.set_label(block, Some(label)),
                _ => return Err(Error::new(format!("the function has no block '%{name}'")).at(position)),
            }
        }
        Ok(())
    }
}
