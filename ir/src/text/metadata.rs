//! Metadata. The [schema](NodeKind::schema) of a debug-information node says how each of its fields is written.

use smallvec::{SmallVec, smallvec};

use super::Parser;
use super::cursor::{parse_digits, quote};
use super::lexer::{Kind, Token};
use crate::spelling::{
    ENCODINGS, Enumeration, NUMBERED_OPERATIONS, OPERATIONS, SUBPROGRAM_FLAGS, VIRTUALITIES, bits_for, flag_words,
};
use crate::{Attachment, Error, Field, FieldType, Metadata, NamedMetadata, NodeId, NodeKind, Result, Type};

type Operands = SmallVec<[Metadata; 8]>;

impl Parser<'_> {
    /// `!7 = ...`
    pub fn node_definition(&mut self) -> Result<()> {
        let id = self.node()?;
        self.lexer.expect(b'=')?;
        self.node_literal(Some(id)).map(|_| ())
    }

    /// `!name = !{...}`
    pub fn named_metadata(&mut self) -> Result<NamedMetadata> {
        let name = self.lexer.take().unescaped().into();
        b"=!{".iter().try_for_each(|&punctuation| self.lexer.expect(punctuation))?;
        Ok(NamedMetadata { name, nodes: self.collect(b'}', Self::node)? })
    }

    /// `!kind !node`
    #[inline]
    pub fn attachment(&mut self) -> Result<Attachment> {
        let name = self.lexer.expect_kind(Kind::MetadataName, "an attachment such as '!dbg'")?.unescaped();
        Ok(Attachment { kind: self.module.intern_attachment_kind(&name), node: self.node()? })
    }

    /// Those of a function, which have no commas between them.
    pub fn attachments(&mut self) -> Result<Vec<Attachment>> {
        std::iter::from_fn(|| (self.lexer.token.kind == Kind::MetadataName).then(|| self.attachment())).collect()
    }

    /// Whether a node or a string comes next, and not a value.
    pub fn is_at_node(&self) -> bool {
        matches!(self.lexer.token.kind, Kind::NodeNumber | Kind::MetadataName | Kind::Punctuation(b'!'))
    }

    /// A node, by its number or in full.
    #[inline]
    pub fn node(&mut self) -> Result<NodeId> {
        if self.lexer.token.kind != Kind::NodeNumber {
            return self.nested(|parser| parser.node_literal(None));
        }
        let token = self.lexer.take();
        let node = self.symbols.nodes.get(&token.number()?).copied();
        node.ok_or_else(|| token.error(format_args!("use of undefined metadata '!{}'", quote(token.text))))
    }

    pub fn metadata(&mut self) -> Result<Metadata> {
        if self.lexer.is(b'!') && self.lexer.peek().kind == Kind::String {
            self.lexer.advance();
            return Ok(self.body.local_metadata.add_string(&self.lexer.string()?));
        }
        if self.is_at_node() || self.lexer.current_word() == b"distinct" {
            return self.node().map(Metadata::Node);
        }
        if self.lexer.current_word() == b"metadata" {
            return Err(Error::unsupported("the metadata syntax of LLVM 3.5 and before").at(self.lexer.token.position));
        }
        let ty = self.value_type()?;
        if self.lexer.token.kind == Kind::Local {
            return Err(Error::unsupported("a local value as metadata").at(self.lexer.token.position));
        }
        let constant = self.constant(ty)?;
        Ok(self.body.local_metadata.add_constant(&self.body.constants, constant))
    }

    fn metadata_or_null(&mut self) -> Result<Metadata> {
        if self.lexer.eat_word("null") { Ok(Metadata::Null) } else { self.metadata() }
    }

    fn node_literal(&mut self, reserved: Option<NodeId>) -> Result<NodeId> {
        let (is_distinct, mut operands) = (self.lexer.eat_word("distinct"), Operands::new());
        let kind = if self.lexer.eat(b'!') {
            self.tuple(&mut operands).map(|()| NodeKind::Tuple)?
        } else {
            let token = self.lexer.expect_kind(Kind::MetadataName, "a metadata node")?;
            let kind =
                NodeKind::from_bytes(token.text).ok_or_else(|| token.error("this is no kind of metadata node"))?;
            self.lexer.expect(b'(')?;
            match kind {
                NodeKind::Expression => {
                    self.list(b')', |parser| parser.debug_operation().map(|it| operands.push(it)))?
                }
                NodeKind::GenericSubrange => {
                    operands = self.fields(token, kind)?.into_iter().map(|bound| self.generic_bound(bound)).collect()
                }
                _ => operands = self.fields(token, kind)?,
            }
            kind
        };
        let table = &mut self.body.local_metadata;
        let id = reserved.unwrap_or_else(|| table.reserve_node());
        table.define_node(id, kind, is_distinct, &operands);
        Ok(id)
    }

    /// Among the bounds of a generic subrange, a number is short for an expression.
    fn generic_bound(&mut self, bound: Metadata) -> Metadata {
        const SIGNED_CONSTANT: Metadata = Metadata::Number(0x11);
        let Metadata::Number(_) = bound else { return bound };
        Metadata::Node(self.body.local_metadata.add_node(NodeKind::Expression, false, &[SIGNED_CONSTANT, bound]))
    }

    fn tuple(&mut self, operands: &mut Operands) -> Result<()> {
        self.lexer.expect(b'{')?;
        self.list(b'}', |parser| parser.metadata_or_null().map(|operand| operands.push(operand)))
    }

    fn debug_operation(&mut self) -> Result<Metadata> {
        let numbered = |word: &[u8]| {
            let name = word.strip_prefix(OPERATIONS.prefix.as_bytes())?;
            NUMBERED_OPERATIONS.iter().find_map(|(family, first)| {
                Some(first + parse_digits(name.strip_prefix(family.as_bytes())?).filter(|&number| number < 32)?)
            })
        };
        let meaning =
            |word: &[u8]| OPERATIONS.number(word).or_else(|| numbered(word)).or_else(|| ENCODINGS.number(word));
        self.named_number(meaning).map(Metadata::Number)
    }

    fn named_number(&mut self, meaning: impl FnOnce(&[u8]) -> Option<u64>) -> Result<u64> {
        match self.lexer.is_integer() {
            true => self.lexer.unsigned(),
            false => self.lexer.keyword("a number or a name that is known here", meaning),
        }
    }

    fn fields(&mut self, start: Token, kind: NodeKind) -> Result<Operands> {
        let schema = kind.schema();
        let mut operands: Operands = smallvec![Metadata::Null; schema.len()];
        let mut seen = 0u64;
        let mut old_flags = if kind == NodeKind::Subprogram { subprogram_flag("Definition") } else { 0 };
        self.list(b')', |parser| {
            let label = parser.lexer.expect_kind(Kind::Label, "the name of a field")?;
            let Some(place) = place_of(kind, label.text) else { return parser.old_field(kind, label, &mut old_flags) };
            if seen >> place & 1 != 0 {
                return Err(label.error("this field is stated twice"));
            }
            seen |= 1 << place;
            parser.field(schema[place].ty, schema[place].field).map(|value| operands[place] = value)
        })?;
        for (place, &field) in schema.iter().enumerate().filter(|(place, _)| seen >> place & 1 == 0) {
            if field.is_required {
                return Err(start.error(format_args!("'{kind}' needs the field '{}'", field.field)));
            }
            let default = if field.field == Field::SpFlags { Some(old_flags) } else { kind.default_of(field) };
            operands[place] = default.map_or(Metadata::Null, Metadata::Number);
        }
        Ok(operands)
    }

    /// A field that is now part of `spFlags`, or gone.
    fn old_field(&mut self, kind: NodeKind, label: Token, flags: &mut u64) -> Result<()> {
        let flag = match (kind, label.text) {
            (NodeKind::Subprogram, b"isLocal") => subprogram_flag("LocalToUnit"),
            (NodeKind::Subprogram, b"isDefinition") => subprogram_flag("Definition"),
            (NodeKind::Subprogram, b"isOptimized") => subprogram_flag("Optimized"),
            (NodeKind::CompileUnit, b"gnuPubnames") => 0,
            (NodeKind::Subprogram, b"virtuality") => {
                return self.named_number(|word| VIRTUALITIES.number(word)).map(|virtuality| *flags |= virtuality & 3);
            }
            (NodeKind::Namespace, b"file") | (NodeKind::CompileUnit, b"subprograms") => return self.node().map(|_| ()),
            (NodeKind::Namespace, b"line") => return self.lexer.unsigned::<u32>().map(|_| ()),
            _ => return Err(label.error(format_args!("'{kind}' has no field '{}'", quote(label.text)))),
        };
        *flags = *flags & !flag | if self.boolean()? { flag } else { 0 };
        Ok(())
    }

    fn boolean(&mut self) -> Result<bool> {
        self.lexer.keyword("'true' or 'false'", |word| matches!(word, b"true" | b"false").then_some(word == b"true"))
    }

    #[inline]
    fn field(&mut self, ty: FieldType, field: Field) -> Result<Metadata> {
        Ok(Metadata::Number(match ty {
            FieldType::Unsigned => self.lexer.unsigned()?,
            FieldType::Node => return self.metadata_or_null(),
            FieldType::String => {
                let text = self.lexer.string()?;
                let is_absent = text.is_empty() && field != Field::Source;
                return Ok(if is_absent { Metadata::Null } else { self.body.local_metadata.add_string(&text) });
            }
            FieldType::NodeOrUnsigned | FieldType::NodeOrSigned if !self.lexer.is_integer() => {
                return self.metadata_or_null();
            }
            FieldType::Signed | FieldType::NodeOrSigned => self.lexer.signed()? as u64,
            FieldType::Bool => self.boolean()?.into(),
            FieldType::BigInteger => return self.big_field(),
            FieldType::List => {
                let mut operands = Operands::new();
                self.tuple(&mut operands)?;
                return Ok(Metadata::Node(self.body.local_metadata.add_node(NodeKind::Tuple, false, &operands)));
            }
            _ if let Some((prefix, table)) = flag_words(ty) => {
                let meaning = |word: &[u8]| bits_for(table, word.strip_prefix(prefix.as_bytes())?);
                let mut bits = self.named_number(meaning)?;
                while self.lexer.eat(b'|') {
                    bits |= self.named_number(meaning)?;
                }
                bits
            }
            _ => self.named_number(|word| Enumeration::of_field(ty)?.number(word))?,
        }))
    }

    /// An integer of the fewest words in which it keeps its value when it is read as signed.
    fn big_field(&mut self) -> Result<Metadata> {
        let (token, mut words) = (self.lexer.token, self.lexer.big_integer()?);
        while let [.., below, top] = words[..]
            && top == (below as i64 >> 63) as u64
        {
            words.pop();
        }
        let bits = u32::try_from(64 * words.len()).ok().filter(|&bits| bits <= Type::MAX_INTEGER_BITS);
        let ty = Type::integer(bits.ok_or_else(|| token.error("the number is out of range here"))?);
        let constant = self.body.constants.wide_integer(ty, &words);
        Ok(self.body.local_metadata.add_constant(&self.body.constants, constant))
    }
}

fn place_of(kind: NodeKind, name: &[u8]) -> Option<usize> {
    kind.place_of(if name == b"variables" { Field::RetainedNodes } else { Field::from_bytes(name)? })
}

fn subprogram_flag(name: &str) -> u64 {
    bits_for(SUBPROGRAM_FLAGS, name.as_bytes()).unwrap_or(0)
}
