//! The one stream of instructions, labels and directives that both assembly text and objects are made from.

use std::fmt::{self, Write};

use cranelift_entity::{EntityRef, PrimaryMap};
use llc_ir::{Align, Block, GlobalId, Result, Visibility};
use llc_machine_ir::{JumpTableId, MachineFunction, Operand, PoolId, Reference, Symbol, SymbolRef};
use object::elf::SymbolType;
use rustc_hash::FxHashMap;

use crate::binary::Encoder;
use crate::context::PRIVATE_PREFIX;
use crate::emitter::{Contents, Part};
use crate::section::Section;
use crate::text::{self, Printer};
use crate::unwind::Cfi;
use crate::value::Operator;
use crate::{Branch, Context, Fixup, Label, LocalId, Options, Value};

/// Everything in a stream but instructions.
pub(crate) enum Item<'a> {
    Section(&'a Section),
    /// A switch to a mergeable section for one constant, which equal ones of other functions may stand for.
    SectionForConstant(&'a Section),
    Label(Label),
    Attribute(Label, Attribute<Value>),
    /// Bytes, which text shows as numbers of `width` bytes, or as a string if that is 1.
    Bytes {
        bytes: &'a [u8],
        width: u8,
    },
    /// A value in 1, 2, 4 or 8 bytes. A number is cut to fit.
    Value {
        bytes: u8,
        value: Value,
    },
    Fill {
        count: u64,
        byte: u8,
    },
    /// The same, where the count is a distance between labels of this stream.
    Skip {
        count: Value,
        byte: u8,
    },
    /// A number, or such a distance, in the variable-length encoding of DWARF.
    Leb128 {
        value: Value,
        is_signed: bool,
    },
    /// Without a `fill`, code is padded with instructions and data with zeros.
    Align {
        align: Align,
        fill: Option<u8>,
        max_padding: Option<u32>,
    },
    Cfi(Cfi),
    /// Names the program that made the file.
    Producer(&'a [u8]),
    /// Starts the list of symbols whose address matters.
    SignificanceTable,
    Comment(fmt::Arguments<'a>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binding {
    Local,
    Global,
    Weak,
}

/// What a directive says about a symbol, with values of type `V`.
#[derive(Clone, Debug)]
pub(crate) enum Attribute<V> {
    Binding(Binding),
    Visibility(Visibility),
    Type(SymbolType),
    Size(V),
    /// Defines it.
    Value(V),
    /// Defines it as the result of an operation on numbers that only the layout tells.
    Computed(Box<(V, Operator, V)>),
    Common {
        bytes: u64,
        align: Align,
    },
    /// Gives it a name with a version, beside its own or in place of that.
    Version {
        name: Box<[u8]>,
        keeps_original: bool,
    },
    SignificantAddress,
}

impl<V> Attribute<V> {
    pub fn try_map<W>(self, mut convert: impl FnMut(V) -> Result<W>) -> Result<Attribute<W>> {
        Ok(match self {
            Attribute::Binding(binding) => Attribute::Binding(binding),
            Attribute::Visibility(visibility) => Attribute::Visibility(visibility),
            Attribute::Type(kind) => Attribute::Type(kind),
            Attribute::Size(size) => Attribute::Size(convert(size)?),
            Attribute::Value(value) => Attribute::Value(convert(value)?),
            Attribute::Computed(parts) => {
                Attribute::Computed(Box::new((convert(parts.0)?, parts.1, convert(parts.2)?)))
            }
            Attribute::Common { bytes, align } => Attribute::Common { bytes, align },
            Attribute::Version { name, keeps_original } => Attribute::Version { name, keeps_original },
            Attribute::SignificantAddress => Attribute::SignificantAddress,
        })
    }
}

/// What a stream holds. It goes into the names of labels, to keep those of different streams apart.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Unit {
    Function(GlobalId),
    Data,
    ModuleAssembly,
    DebugInformation,
    Maps,
}

impl Unit {
    pub fn function(self) -> Option<GlobalId> {
        if let Unit::Function(id) = self { Some(id) } else { None }
    }
}

impl fmt::Display for Unit {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Unit::Function(id) => write!(out, "{}", id.as_u32()),
            Unit::Data => out.write_str("data"),
            Unit::ModuleAssembly => out.write_str("module"),
            Unit::DebugInformation => out.write_str("debug"),
            Unit::Maps => out.write_str("maps"),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum LocalName {
    /// A prefix and a number. Only text needs the name; no other stream can refer to the label.
    Numbered(&'static str, u32),
    FunctionEnd,
    /// A symbol that is none of the module's globals. It means the same in all streams.
    Symbol(Box<[u8]>),
}

#[derive(Clone, Debug)]
pub(crate) struct Local {
    pub name: LocalName,
    is_used: bool,
    is_defined: bool,
}

/// The labels that a stream can name.
pub(crate) struct Labels<'a> {
    pub context: &'a Context<'a>,
    pub unit: Unit,
    /// For a function, these start with its blocks, pool entries and jump tables.
    pub locals: PrimaryMap<LocalId, Local>,
    first_pool_entry: usize,
    first_jump_table: usize,
    by_name: FxHashMap<Box<[u8]>, Label>,
}

impl Labels<'_> {
    fn add(&mut self, name: LocalName) -> Label {
        Label::Local(self.locals.push(Local { name, is_used: false, is_defined: false }))
    }

    fn add_numbered(&mut self, prefix: &'static str, count: usize) {
        for number in 0..count as u32 {
            self.add(LocalName::Numbered(prefix, number));
        }
    }
}

enum Sink {
    Text(String),
    Binary(Box<Encoder>),
}

/// Takes the items of one function, or of the module's data or assembly, and prints or encodes them.
pub struct Stream<'a> {
    labels: Labels<'a>,
    sink: Sink,
    is_in_frame: bool,
    stubs: Vec<GlobalId>,
}

/// What targets use.
impl Stream<'_> {
    #[inline]
    pub fn is_text(&self) -> bool {
        matches!(self.sink, Sink::Text(_))
    }

    pub fn options(&self) -> &Options {
        &self.labels.context.options
    }

    /// Adds a line to a stream of text.
    pub fn instruction_text(&mut self, line: &str) {
        let Sink::Text(text) = &mut self.sink else { unreachable!("only a stream of text takes text") };
        text.extend(["\t", line, "\n"]);
    }

    /// Adds an instruction to a stream that is not text.
    #[inline]
    pub fn instruction(&mut self, bytes: &[u8], fixups: &[Fixup]) {
        self.encoder().instruction(bytes, fixups);
    }

    /// Adds an instruction that must have just these bytes, so that no assembler may choose others.
    pub fn encoded_instruction(&mut self, bytes: &[u8]) {
        if self.is_text() {
            let numbers: Vec<String> = bytes.iter().map(|byte| format!("{byte:#04x}")).collect();
            self.instruction_text(&format!(".byte\t{}", numbers.join(", ")));
        } else {
            self.instruction(bytes, &[]);
        }
    }

    /// Adds this many bytes of instructions that do nothing.
    pub fn nops(&mut self, bytes: u32) {
        const BYTES_PER_LINE: usize = 20;
        let (context, mut padding) = (self.context(), vec![0; bytes as usize]);
        context.target.fill_with_nops(&mut padding);
        match context.info.least_function_align.bytes() {
            // Where instructions have one size, text can name them.
            size @ 2.. if self.is_text() => (0..u64::from(bytes) / size).for_each(|_| self.instruction_text("nop")),
            _ => padding.chunks(BYTES_PER_LINE).for_each(|run| self.encoded_instruction(run)),
        }
    }

    /// Adds a branch to a stream that is not text.
    #[inline]
    pub fn branch(&mut self, destination: Value, branch: Branch) {
        self.encoder().branch(destination, branch);
    }

    #[inline]
    fn encoder(&mut self) -> &mut Encoder {
        let Sink::Binary(encoder) = &mut self.sink else { unreachable!("a stream of text takes no encodings") };
        encoder
    }

    #[inline]
    pub fn block_label(&self, block: Block) -> Label {
        Label::Local(LocalId::new(block.index()))
    }

    /// The value of a number, a symbol or a block. It has no modifier, whatever the reference.
    #[inline]
    pub fn operand_value(&mut self, function: &MachineFunction, operand: Operand) -> Value {
        match operand {
            Operand::Imm(number) => Value::number(number),
            Operand::Block(block) => self.block_label(block).into(),
            Operand::Symbol(symbol) => self.symbol_value(function, symbol),
            _ => panic!("{operand:?} is no number, symbol or block"),
        }
    }

    pub fn symbol_value(&mut self, function: &MachineFunction, operand: SymbolRef) -> Value {
        let label = match operand.symbol {
            Symbol::Global(id) if operand.reference == Reference::Direct => self.context().direct_label(id),
            Symbol::Global(id) => Label::Global(id),
            Symbol::External(name) => self.named_label(function.names[name].as_bytes()),
            Symbol::Pool(entry) => self.use_local(self.labels.first_pool_entry + entry.index()),
            Symbol::JumpTable(table) => self.use_local(self.labels.first_jump_table + table.index()),
            Symbol::Stub(id) => self.stub_label(id),
            Symbol::Label(id) => Label::BlockAddress(function.labels[id].0, function.labels[id].1),
        };
        Value::from(label).offset_by(operand.offset.into())
    }

    /// Whether the definition that a value refers to may be replaced by that of another shared object.
    pub fn is_preemptible(&self, value: &Value) -> bool {
        let context = self.context();
        matches!(value.plus, Some(Label::Global(id)) if !context.module.globals[id].is_dso_local)
            && context.is_position_independent()
    }

    fn use_local(&mut self, index: usize) -> Label {
        self.labels.locals[LocalId::new(index)].is_used = true;
        Label::Local(LocalId::new(index))
    }

    /// The symbol of this name: the module's global if it has one.
    pub fn named_label(&mut self, name: &[u8]) -> Label {
        if let Some(&label) = self.labels.by_name.get(name) {
            return label;
        }
        if let Some(id) = self.context().find_symbol(name) {
            return Label::Global(id);
        }
        let label = self.labels.add(LocalName::Symbol(name.into()));
        self.labels.by_name.insert(name.into(), label);
        label
    }

    /// Appends a value as assembly text has it.
    pub fn spell(&self, value: Value, text: &mut String) {
        // Writing to a string cannot fail.
        _ = write!(text, "{}", self.labels.show_operand(value, true));
    }
}

impl<'a> Stream<'a> {
    pub(crate) fn new(context: &'a Context<'a>) -> Stream<'a> {
        let labels = Labels {
            context,
            unit: Unit::Data,
            locals: PrimaryMap::new(),
            first_pool_entry: 0,
            first_jump_table: 0,
            by_name: FxHashMap::default(),
        };
        let sink = if context.is_text() { Sink::Text(String::new()) } else { Sink::Binary(Box::default()) };
        Stream { labels, sink, is_in_frame: false, stubs: Vec::new() }
    }

    #[inline]
    pub(crate) fn context(&self) -> &'a Context<'a> {
        self.labels.context
    }

    pub(crate) fn unit(&self) -> Unit {
        self.labels.unit
    }

    /// Empties the stream. Its first item must be a section.
    pub(crate) fn begin(&mut self, unit: Unit) {
        self.labels.unit = unit;
        self.labels.locals.clear();
        self.labels.by_name.clear();
        self.is_in_frame = false;
        self.stubs.clear();
        match &mut self.sink {
            Sink::Text(text) => text.clear(),
            Sink::Binary(encoder) => encoder.clear(),
        }
    }

    pub(crate) fn begin_function(&mut self, function: &MachineFunction) {
        self.begin(Unit::Function(function.global));
        self.labels.add_numbered("BB", function.block_count());
        self.labels.first_pool_entry = self.labels.locals.len();
        self.labels.add_numbered("CPI", function.pool.len());
        self.labels.first_jump_table = self.labels.locals.len();
        self.labels.add_numbered("JTI", function.jump_tables.len());
    }

    #[inline]
    pub(crate) fn push(&mut self, item: Item) {
        match item {
            Item::Label(Label::Local(id)) => self.labels.locals[id].is_defined = true,
            Item::Cfi(cfi) => self.is_in_frame = cfi != Cfi::End,
            _ => {}
        }
        match &mut self.sink {
            Sink::Text(text) => _ = Printer { labels: &self.labels, text }.print(item),
            Sink::Binary(encoder) => encoder.add(item, &self.labels),
        }
    }

    pub(crate) fn set(&mut self, label: Label, attribute: Attribute<Value>) {
        self.push(Item::Attribute(label, attribute));
    }

    pub fn align(&mut self, align: Align) {
        if align > Align::ONE {
            self.push(Item::Align { align, fill: None, max_padding: None });
        }
    }

    pub(crate) fn zeros(&mut self, count: u64) {
        if count > 0 {
            self.push(Item::Fill { count, byte: 0 });
        }
    }

    pub(crate) fn temporary_label(&mut self) -> Label {
        self.labels.add(LocalName::Numbered("tmp", self.labels.locals.len() as u32))
    }

    /// In text, the temporary label that has this [position](Stream::position) in a function's stream.
    pub(crate) fn temporary_label_of(&mut self, function: GlobalId, position: u32) -> Label {
        self.named_label(format!("{PRIVATE_PREFIX}tmp{}_{position}", Unit::Function(function)).as_bytes())
    }

    /// Where a temporary label is in its section, once the branches are relaxed. Text has only the label's number.
    pub(crate) fn position(&self, label: Label) -> u64 {
        let Label::Local(id) = label else { unreachable!("a temporary label is local") };
        match &self.sink {
            Sink::Text(_) => id.index() as u64,
            Sink::Binary(encoder) => encoder.address_of(id),
        }
    }

    /// A label for the current place.
    pub fn label_here(&mut self) -> Label {
        let label = self.temporary_label();
        self.push(Item::Label(label));
        label
    }

    /// The label of a word that holds the global's address, which the file will define.
    pub(crate) fn stub_label(&mut self, global: GlobalId) -> Label {
        self.stubs.push(global);
        self.named_label(&self.context().stub_name(global))
    }

    pub(crate) fn function_end_label(&mut self) -> Label {
        self.labels.add(LocalName::FunctionEnd)
    }

    /// A label that stands for the result of an operation on values.
    pub(crate) fn computed_label(&mut self, left: Value, operator: Operator, right: Value) -> Label {
        let name = format!("{PRIVATE_PREFIX}value{}_{}", self.labels.unit, self.labels.locals.len());
        let label = self.named_label(name.as_bytes());
        self.set(label, Attribute::Computed(Box::new((left, operator, right))));
        label
    }

    /// The name by which another stream of text can refer to a label.
    pub(crate) fn label_name(&self, label: Label) -> String {
        text::unquoted_name(&self.labels, label)
    }

    /// Makes [`Stream::named_label`] find a label by the name that [`Stream::spell`] gives it.
    pub(crate) fn expose(&mut self, label: Label) {
        let name = text::unquoted_name(&self.labels, label);
        self.labels.by_name.insert(name.into_bytes().into(), label);
    }

    /// The label of a pool entry, if an instruction has asked for it.
    pub(crate) fn used_pool_label(&self, entry: PoolId) -> Option<Label> {
        self.used_local(self.labels.first_pool_entry + entry.index())
    }

    pub(crate) fn used_jump_table_label(&self, table: JumpTableId) -> Option<Label> {
        self.used_local(self.labels.first_jump_table + table.index())
    }

    fn used_local(&self, index: usize) -> Option<Label> {
        let id = LocalId::new(index);
        self.labels.locals[id].is_used.then_some(Label::Local(id))
    }

    /// Whether this stream or the module is known to define the label.
    pub(crate) fn is_defined(&self, label: Label) -> bool {
        match label {
            Label::Local(id) => self.labels.locals[id].is_defined,
            Label::Global(id) => !self.context().module.globals[id].is_declaration_for_linker(),
            Label::LocalAlias(_) | Label::BlockAddress(..) => true,
        }
    }

    /// Whether an entry of the unwind table has been started and not ended.
    pub(crate) fn is_in_frame(&self) -> bool {
        self.is_in_frame
    }

    /// Settles the length of each branch. Text leaves that to the assembler that reads it.
    pub(crate) fn relax(&mut self, function: &mut MachineFunction) {
        if let Sink::Binary(encoder) = &mut self.sink {
            encoder.relax(function.options.limits, &mut function.statistics);
        }
    }

    pub(crate) fn finish(&mut self) -> Result<Part> {
        let contents = match &mut self.sink {
            Sink::Text(text) => Contents::Text(text.clone()),
            Sink::Binary(encoder) => Contents::Binary(encoder.finish(&self.labels)?),
        };
        Ok(Part { contents, stubs: self.stubs.clone(), description: None, maps: None })
    }
}
