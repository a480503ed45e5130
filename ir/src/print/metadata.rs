//! Metadata, source locations and debug records.

use super::Printer;
use crate::spelling::{ENCODINGS, Enumeration, NUMBERED_OPERATIONS, OPERATIONS, flag_words, operand_count, words_for};
use crate::{
    Attachment, AttachmentKind, DebugRecord, Field, FieldSchema, FieldType, Location, Metadata, MetadataView, Node,
    NodeId, NodeKind, RecordKind, Value,
};

impl<'a> Printer<'a> {
    fn view(&self) -> MetadataView<'a> {
        self.body.map_or(self.module.metadata(), |body| body.metadata(self.module))
    }

    pub fn metadata(&mut self, metadata: Metadata) {
        match metadata {
            Metadata::Null => self.put("null"),
            Metadata::Node(node) => self.reference(node),
            Metadata::String(_) => self.string("!", self.view().string(metadata).unwrap_or_default()),
            Metadata::Number(number) => put!(self, "i64 {}", number as i64),
            Metadata::Integer(ty, value) => {
                put!(self, "{ty} ");
                self.number(ty, &[value]);
            }
            Metadata::Constant(constant) => {
                let (pool, id) = self.view().constant(constant);
                self.typed_constant(pool, id);
            }
        }
    }

    /// A node by its number; an expression, which is short and refers to nothing, in full.
    fn reference(&mut self, id: NodeId) {
        let node = self.view().node(id);
        if node.kind == NodeKind::Expression {
            return self.node(Node { is_distinct: false, ..node });
        }
        let number = match (self.state.is_whole_module, id.is_local()) {
            (true, is_local) => self.state.nodes.number((id, is_local.then(|| self.body().function()))),
            (false, true) => self.module.metadata_table.nodes().len() + id.place(),
            (false, false) => id.place(),
        };
        put!(self, "!{number}");
    }

    /// Defines the nodes that have been mentioned, and those that they mention.
    pub fn pending_nodes(&mut self) {
        while let Some((number, (id, _))) = self.state.nodes.next_undefined() {
            put!(self, "!{number} = ");
            self.node(self.view().node(id));
            self.put("\n");
        }
    }

    pub fn named_metadata(&mut self) {
        for named in &self.module.named_metadata {
            self.metadata_name(&named.name);
            self.enclosed([" = !{", "}\n"], named.nodes.iter().copied(), Self::reference);
        }
    }

    /// The known kinds by name, since readers differ in their order. LLVM keeps the others in the order of the text.
    pub fn attachments(&mut self, separator: &str, attachments: &[Attachment]) {
        let module = self.module;
        let mut sorted = attachments.to_vec();
        sorted.sort_by_key(|each| AttachmentKind::FIXED_NAMES.get(each.kind.0 as usize).ok_or(()));
        for Attachment { kind, node } in sorted {
            self.put(separator);
            self.metadata_name(module.attachment_name(kind));
            self.put(" ");
            self.reference(node);
        }
    }

    fn node(&mut self, node: Node) {
        self.put_if(node.is_distinct, "distinct ");
        match node.kind {
            NodeKind::Tuple => self.enclosed(["!{", "}"], node.operands.iter().copied(), Self::metadata),
            NodeKind::Expression => self.debug_expression(node.operands),
            kind => {
                put!(self, "!{kind}");
                let fields = kind.schema().iter().copied().zip(node.operands.iter().copied());
                let stated = fields.filter(|&(schema, value)| must_state(node, schema, value));
                self.enclosed(["(", ")"], stated, |printer, (schema, value)| printer.field(node, schema, value));
            }
        }
    }

    fn field(&mut self, node: Node, schema: FieldSchema, value: Metadata) {
        put!(self, "{}: ", schema.field);
        let is_signed = node.number(Field::IsUnsigned) == 0;
        match (schema.ty, value) {
            (FieldType::String, _) => self.string("", self.view().string(value).unwrap_or_default()),
            (FieldType::List, _) => {
                self.enclosed(["{", "}"], self.view().operands(value).iter().copied(), Self::metadata)
            }
            (FieldType::BigInteger, Metadata::Integer(ty, value)) => {
                self.integer(&[value], is_signed.then(|| ty.bits()))
            }
            (FieldType::BigInteger, Metadata::Constant(constant)) => {
                let (pool, id) = self.view().constant(constant);
                self.integer(pool.words(id).unwrap_or(&[0]), is_signed.then(|| pool.ty(id).bits()));
            }
            (ty, Metadata::Number(number)) => self.field_number(ty, number),
            _ => self.metadata(value),
        }
    }

    fn field_number(&mut self, ty: FieldType, number: u64) {
        if let Some((prefix, table)) = flag_words(ty) {
            let (words, rest) = words_for(table, number);
            let rest = (rest != 0 || number == 0).then(|| rest.to_string());
            let parts: Vec<_> = words.iter().map(|word| format!("{prefix}{word}")).chain(rest).collect();
            return self.put(&parts.join(" | "));
        }
        match (Enumeration::of_field(ty), ty) {
            (Some(enumeration), _) => self.enumerator(enumeration, number),
            (_, FieldType::Bool) => put!(self, "{}", number != 0),
            (_, FieldType::Signed) => put!(self, "{}", number as i32),
            (_, FieldType::NodeOrSigned) => put!(self, "{}", number as i64),
            _ => put!(self, "{number}"),
        }
    }

    fn enumerator(&mut self, enumeration: &Enumeration, number: u64) {
        match enumeration.name(number) {
            Some(name) => put!(self, "{}{name}", enumeration.prefix),
            None => put!(self, "{number}"),
        }
    }

    fn debug_expression(&mut self, operands: &[Metadata]) {
        let (mut operation, mut operands_left) = ("", 0);
        let numbers = operands.iter().filter_map(|operand| operand.as_integer());
        self.enclosed(["!DIExpression(", ")"], numbers, |printer, number| {
            if operands_left > 0 {
                operands_left -= 1;
                let is_encoding = operation == "LLVM_convert" && operands_left == 0;
                return if is_encoding { printer.enumerator(&ENCODINGS, number) } else { put!(printer, "{number}") };
            }
            let family = NUMBERED_OPERATIONS.iter().find(|(_, first)| (*first..first + 32).contains(&number));
            match family {
                Some((name, first)) => put!(printer, "{}{name}{}", OPERATIONS.prefix, number - first),
                None => printer.enumerator(&OPERATIONS, number),
            }
            operation = family.map(|family| family.0).or(OPERATIONS.name(number)).unwrap_or_default();
            operands_left = operand_count(operation);
        });
    }

    pub fn location(&mut self, location: &Location) {
        let operands = [
            Metadata::Number(location.line.into()),
            Metadata::Number(location.column.into()),
            Metadata::Node(location.scope),
            location.inlined_at.map_or(Metadata::Null, Metadata::Node),
            Metadata::Number(location.is_implicit.into()),
            Metadata::Number(location.atom_group),
            Metadata::Number(location.atom_rank.into()),
        ];
        self.node(Node { kind: NodeKind::Location, is_distinct: false, operands: &operands });
    }

    pub fn record(&mut self, record: &DebugRecord) {
        put!(self, "    #{}(", record.kind);
        if record.is_list {
            self.enclosed(["!DIArgList(", "), "], &record.values, |printer, &value| printer.described(Some(value)));
        } else if record.kind != RecordKind::Label {
            self.described(record.values.first().copied());
            self.put(", ");
        }
        let nodes = [Some(record.variable), record.expression, record.assignment.map(|assignment| assignment.id)];
        self.enclosed(["", ", "], nodes.into_iter().flatten(), Self::reference);
        if let Some(assignment) = record.assignment {
            self.described(assignment.address);
            self.enclosed([", ", ", "], [assignment.address_expression], Self::reference);
        }
        match self.body().resolve_location(record.location) {
            Some(location) => self.location(location),
            None => self.put("!{}"),
        }
        self.put(")\n");
    }

    fn described(&mut self, value: Option<Value>) {
        match value {
            Some(value) if self.body().is_removed(value) => {
                self.ty(self.body().ty(value));
                self.put(" poison");
            }
            Some(value) => self.typed(value),
            None => self.put("!{}"),
        }
    }
}

fn must_state(node: Node, schema: FieldSchema, value: Metadata) -> bool {
    match schema.field {
        _ if schema.is_required => true,
        _ if value == Metadata::Null => false,
        // Without `spFlags`, a subprogram is taken for a definition.
        Field::SpFlags | Field::Tag => true,
        Field::Language => node.number(Field::SourceLanguageName) == 0,
        _ => node.kind.default_of(schema).map(Metadata::Number) != Some(value),
    }
}
