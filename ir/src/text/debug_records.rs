//! Source locations and debug records. Before LLVM 19, records were calls to `llvm.dbg.*` with the same operands.

use smallvec::SmallVec;

use super::Parser;
use super::attributes::Place;
use super::lexer::Kind;
use crate::{Assignment, AttachmentKind, Block, DebugRecord, Location, LocationId, NodeId, RecordKind, Result, Value};

impl Parser<'_> {
    /// None if `node` is no location. Faulty debug information is no reason to refuse the code.
    #[inline]
    pub fn location(&mut self, node: NodeId) -> LocationId {
        if let Some((_, id)) = self.locals.last_location.filter(|last| last.0 == node) {
            return id;
        }
        let location = Location::of_node(self.body.metadata(self.module).node(node));
        let id = location.map_or(LocationId::NONE, |location| self.body.add_location(location));
        self.locals.last_location = Some((node, id));
        id
    }

    pub fn debug_record(&mut self, block: Block) -> Result<()> {
        let kind =
            RecordKind::from_bytes(self.lexer.token.text).ok_or_else(|| self.lexer.expected("an instruction"))?;
        self.lexer.advance();
        self.lexer.expect(b'(')?;
        let record = self.record_operands(kind, false)?;
        self.lexer.expect(b',')?;
        let location = self.node()?;
        self.add_record(block, record, Some(location));
        self.lexer.expect(b')')
    }

    /// The rest of a call, from its callee on.
    pub fn debug_intrinsic(&mut self, kind: RecordKind, block: Block) -> Result<()> {
        self.lexer.advance();
        let record = self.parenthesized(|parser| parser.record_operands(kind, true))?;
        self.attributes(Place::Function)?;
        self.stated.clear();
        let mut location = None;
        while self.lexer.eat(b',') {
            let attachment = self.attachment()?;
            location = (attachment.kind == AttachmentKind::DBG).then_some(attachment.node).or(location);
        }
        self.add_record(block, record, location);
        Ok(())
    }

    /// A record without a location says nothing that could be used.
    fn add_record(&mut self, block: Block, record: DebugRecord, location: Option<NodeId>) {
        if let Some(location) = location.map(|node| self.location(node)).filter(|&id| id != LocationId::NONE) {
            self.body.append_record(block, DebugRecord { location, ..record });
        }
    }

    fn record_operands(&mut self, kind: RecordKind, is_call: bool) -> Result<DebugRecord> {
        let start = |parser: &mut Self| if is_call { parser.lexer.expect_word("metadata") } else { Ok(()) };
        let next = |parser: &mut Self| parser.lexer.expect(b',').and_then(|()| start(parser));
        let next_node = |parser: &mut Self| next(parser).and_then(|()| parser.node());
        start(self)?;
        let is_list = self.lexer.token.kind == Kind::MetadataName && self.lexer.token.text == b"DIArgList";
        let mut values = SmallVec::new();
        if is_list {
            self.lexer.advance();
            self.lexer.expect(b'(')?;
            self.list(b')', |parser| parser.described().map(|value| values.extend(value)))?;
        } else if kind != RecordKind::Label {
            values.extend(self.described()?);
        }
        // An offset once followed the value. Where it is not zero, the value is not that of the variable.
        if is_call && self.lexer.is(b',') && self.lexer.peek().kind == Kind::IntegerType {
            self.lexer.advance();
            let offset = self.typed_constant()?;
            values.retain(|_| self.body.constants.is_zero(offset));
        }
        let (variable, expression) = match kind {
            RecordKind::Label => (self.node()?, None),
            _ => (next_node(self)?, Some(next_node(self)?)),
        };
        let mut assignment = None;
        if kind == RecordKind::Assign {
            let (id, address) = (next_node(self)?, next(self).and_then(|()| self.described())?);
            assignment = Some(Assignment { id, address, address_expression: next_node(self)? });
        }
        Ok(DebugRecord { kind, values, is_list, variable, expression, assignment, location: LocationId::NONE })
    }

    /// `None` for other metadata, which stands for a value that is lost.
    fn described(&mut self) -> Result<Option<Value>> {
        if self.is_at_node() {
            return self.metadata().map(|_| None);
        }
        let ty = self.value_type()?;
        self.value(ty).map(Some)
    }
}
