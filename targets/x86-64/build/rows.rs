//! Groups forms into machine opcodes, and asks iced-x86 what each reads and writes.
//!
//! An opcode is a mnemonic with a choice between register and memory. All forms that differ only in how they pack the
//! same operands are its candidates, from the shortest to the most general.

use std::collections::BTreeMap;

use iced_x86::{Code, Instruction, InstructionInfo, InstructionInfoFactory, OpAccess, OpKind, Register, RflagsBits};

use crate::forms::Source;
use crate::semantics;
use crate::shape::{Class, Field, Scheme};

/// The source of an operand that is none of the machine instruction's.
pub const NO_SOURCE: u8 = u8::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bank {
    General,
    Vector,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Def(Bank),
    Use(Bank),
    Tied(Bank, u8),
    Address,
    Immediate,
}

#[derive(Clone)]
pub struct Row {
    pub name: String,
    /// Intel's, in lower case.
    pub mnemonic: String,
    /// The parts of the name after the mnemonic.
    pub tokens: Vec<String>,
    pub operands: Vec<Operand>,
    /// For each field of the forms, the index of the operand that fills it.
    pub sources: [u8; 4],
    pub implicit_defs: Vec<u8>,
    pub implicit_uses: Vec<u8>,
    pub properties: Vec<&'static str>,
    pub features: Vec<&'static str>,
    pub latency: u8,
    pub work: &'static str,
    pub memory_bytes: u16,
    /// Indices of forms. An opcode with a condition has one for each condition.
    pub candidates: Vec<usize>,
    pub has_condition: bool,
    pub is_locked: bool,
}

pub fn collect(forms: &[Source]) -> Vec<Row> {
    let mut groups: BTreeMap<(String, Vec<String>), Vec<usize>> = BTreeMap::new();
    for (index, form) in forms.iter().enumerate().filter(|(_, form)| is_for_compiled_code(form)) {
        let variants: &[bool] = match () {
            _ if form.fields().any(|field| matches!(field, Field::RmOrMemory(_))) => &[false, true],
            _ => &[form.fields().any(|field| field == Field::Memory)],
        };
        for &with_memory in variants {
            let mnemonic = form.intel_name.replace("movabs", "mov");
            groups.entry((mnemonic, tokens(form, with_memory))).or_default().push(index);
        }
    }
    let mut rows = Vec::new();
    for ((mnemonic, tokens), indices) in groups {
        let with_memory = tokens.iter().any(|token| token.starts_with('M'));
        let row = describe(forms, mnemonic, tokens, shortest_first(forms, indices, with_memory), with_memory);
        if row.memory_bytes > 0
            && forms[row.candidates[0]].code.op_code().can_use_lock_prefix()
            && row.mnemonic != "xchg"
        {
            rows.push(locked(&row));
        }
        rows.push(row);
    }
    rows
}

fn is_for_compiled_code(form: &Source) -> bool {
    let name = form.intel_name.as_str();
    let is_plain = |field: Field| match field {
        Field::VectorMemory(_) | Field::AbsoluteMemory | Field::ImpliedMemory(_) | Field::Relative(_) => false,
        Field::Fixed(..) if name == "xchg" => false,
        _ => field.class().is_none_or(|class| bank(class).is_some() || class == Class::X87),
    };
    let is_narrow_stack_access = form.code.is_stack_instruction() && form.code.op_code().operand_size() == 16;
    matches!(form.shape.scheme, Scheme::Legacy | Scheme::Vex)
        && form.fields().all(is_plain)
        && !is_narrow_stack_access
        && form.code != Code::Leavew
        && !form.code.is_save_restore_instruction()
        && form.shape.memory_bytes <= 32
        && semantics::features(form.code, name).is_some()
}

fn bank(class: Class) -> Option<Bank> {
    match class {
        Class::Xmm | Class::Ymm => Some(Bank::Vector),
        _ => class.general_bytes().map(|_| Bank::General),
    }
}

fn is_memory(field: Field, with_memory: bool) -> bool {
    field == Field::Memory || (with_memory && matches!(field, Field::RmOrMemory(_)))
}

fn tokens(form: &Source, with_memory: bool) -> Vec<String> {
    let name = form.intel_name.as_str();
    let is_unsized = form.shape.memory_bytes == 0 || name.starts_with("prefetch") || name.starts_with("cl");
    let token = |(position, field): (usize, Field)| {
        Some(match (field, field.class()) {
            _ if is_memory(field, with_memory) && is_unsized => "M".to_owned(),
            _ if is_memory(field, with_memory) => format!("M{}", form.shape.memory_bytes * 8),
            (Field::Fixed(Class::Byte, 1), _) => "CL".to_owned(),
            (Field::Fixed(Class::Word, 0), _) if name.ends_with("stsw") => "AX".to_owned(),
            (Field::Fixed(Class::X87, _), _) if position == 0 || name.ends_with('p') => return None,
            (Field::Fixed(Class::X87, _), _) => "ST0".to_owned(),
            (_, Some(Class::X87)) => "ST".to_owned(),
            (_, Some(Class::Xmm)) => "X".to_owned(),
            (_, Some(Class::Ymm)) => "Y".to_owned(),
            (_, Some(class)) => format!("R{}", class.general_bytes()? * 8),
            (_, None) => "I".to_owned(),
        })
    };
    form.fields().enumerate().filter_map(token).collect()
}

/// Sorts forms by length, and drops those that suit no operands better than one before them.
fn shortest_first(forms: &[Source], mut indices: Vec<usize>, with_memory: bool) -> Vec<usize> {
    let is_fixed = |field: Field| matches!(field, Field::Fixed(..));
    indices.sort_by_key(|&index| (forms[index].length(), forms[index].fields().any(is_fixed)));
    let limits = |form: &Source| -> Vec<Option<Field>> {
        // A move between vector registers gets the short prefix if the one in the `r/m` bits is among the first eight.
        let has_direction = !with_memory && form.intel_name.starts_with("vmov");
        let matters = |field: &Field| match field {
            Field::Immediate { .. } | Field::One | Field::Fixed(..) => true,
            _ => has_direction && matches!(field, Field::Reg(_)),
        };
        form.fields().map(|field| Some(field).filter(matters)).collect()
    };
    let mut kept: Vec<usize> = Vec::new();
    for index in indices {
        if kept.iter().all(|&shorter| limits(&forms[shorter]) != limits(&forms[index])) {
            kept.push(index);
        }
    }
    kept
}

fn describe(
    forms: &[Source],
    mnemonic: String,
    tokens: Vec<String>,
    mut candidates: Vec<usize>,
    with_memory: bool,
) -> Row {
    let form = &forms[*candidates.last().expect("a group has a form")];
    let sample = sample_instruction(form, with_memory);
    let info = InstructionInfoFactory::new().info(&sample).clone();
    let has_condition = matches!(mnemonic.as_str(), "seto" | "cmovo");
    let mut name = mnemonic.to_uppercase();
    if has_condition {
        name.replace_range(name.len() - 1.., "CC");
        let is_sibling = |other: &Source, condition| {
            other.opcode == form.opcode + condition && other.shape == form.shape && other.extension == form.extension
        };
        candidates =
            (0..16).filter_map(|condition| forms.iter().position(|other| is_sibling(other, condition))).collect();
        assert_eq!(candidates.len(), 16, "{name} has a form for each condition");
    }
    let (mut operands, sources) = explicit_operands(form, &info, with_memory);
    operands.extend(has_condition.then_some(Operand::Immediate));
    let operand_bytes = form.shape.fields[0].class().and_then(Class::general_bytes).unwrap_or(0);
    let has_vectors = tokens.iter().any(|token| token == "X" || token == "Y");
    let mut row = Row {
        name: [name].into_iter().chain(tokens.iter().cloned()).collect::<Vec<_>>().join("_"),
        operands,
        sources,
        implicit_defs: implicit_registers(&info, &mnemonic, writes),
        implicit_uses: implicit_registers(&info, &mnemonic, reads),
        properties: Vec::new(),
        features: semantics::features(forms[candidates[0]].code, &mnemonic).expect("only wanted forms are grouped"),
        latency: semantics::latency(&mnemonic, operand_bytes),
        work: semantics::work(&mnemonic, operand_bytes, with_memory, has_vectors),
        memory_bytes: if with_memory && !tokens.iter().any(|token| token == "M") { form.shape.memory_bytes } else { 0 },
        candidates,
        has_condition,
        is_locked: false,
        mnemonic,
        tokens,
    };
    row.properties = properties(&row, &sample, &info);
    if row.properties.contains(&"LOADS") {
        row.latency += 4;
    }
    row
}

/// The instruction with registers that no instruction uses implicitly, all different.
fn sample_instruction(form: &Source, with_memory: bool) -> Instruction {
    let mut instruction = Instruction::default();
    instruction.set_code(form.code);
    instruction.set_code_size(iced_x86::CodeSize::Code64);
    for (index, field) in (0..).zip(form.fields()) {
        if is_memory(field, with_memory) {
            instruction.set_op_kind(index, OpKind::Memory);
            instruction.set_memory_base(Register::R15);
        } else if let Some(class) = field.class() {
            let first = match class {
                Class::Byte => Register::AL,
                Class::Word => Register::AX,
                Class::Dword => Register::EAX,
                Class::Qword => Register::RAX,
                Class::Xmm => Register::XMM0,
                Class::Ymm => Register::YMM0,
                _ => Register::ST0,
            };
            let number = match (field, class) {
                (Field::Fixed(_, number), _) => u32::from(number),
                (_, Class::X87) => 2,
                // The four high bytes come between `bl` and `spl`.
                (_, Class::Byte) => 12 + index,
                _ => 8 + index,
            };
            instruction.set_op_register(index, first + number);
        } else {
            instruction.set_op_kind(index, OpKind::Immediate8);
            instruction.set_immediate8(3);
        }
    }
    instruction
}

fn reads(access: OpAccess) -> bool {
    !matches!(access, OpAccess::Write | OpAccess::None | OpAccess::NoMemAccess)
}

fn writes(access: OpAccess) -> bool {
    matches!(access, OpAccess::Write | OpAccess::CondWrite | OpAccess::ReadWrite | OpAccess::ReadCondWrite)
}

fn explicit_operands(form: &Source, info: &InstructionInfo, with_memory: bool) -> (Vec<Operand>, [u8; 4]) {
    let register_bank = |field: Field| match field {
        Field::Fixed(..) => None,
        _ => field.class().and_then(bank).filter(|_| !is_memory(field, with_memory)),
    };
    let (mut operands, mut sources) = (Vec::new(), [NO_SOURCE; 4]);
    for (index, field) in form.fields().enumerate() {
        if let Some(bank) = register_bank(field).filter(|_| writes(info.op_access(index as u32))) {
            sources[index] = operands.len() as u8;
            operands.push(Operand::Def(bank));
        }
    }
    // A bit scan of zero leaves its destination alone, but that result counts as undefined.
    let is_bit_scan = matches!(form.intel_name.as_str(), "bsf" | "bsr");
    for (index, field) in form.fields().enumerate() {
        let (definition, position) = (sources[index], operands.len() as u8);
        match register_bank(field) {
            Some(bank) if definition == NO_SOURCE => operands.push(Operand::Use(bank)),
            Some(bank) if reads(info.op_access(index as u32)) && !is_bit_scan => {
                operands.push(Operand::Tied(bank, definition))
            }
            Some(_) => {}
            None if matches!(field, Field::Fixed(..)) => continue,
            None if is_memory(field, with_memory) => operands.extend([Operand::Address; 4]),
            None => operands.push(Operand::Immediate),
        }
        sources[index] = definition.min(position);
    }
    (operands, sources)
}

/// Numbered as `registers` does.
fn implicit_registers(info: &InstructionInfo, mnemonic: &str, is_wanted: fn(OpAccess) -> bool) -> Vec<u8> {
    let number = |register: Register| match register.number() as u8 {
        number @ ..8 if register.is_gpr() => Some(number),
        // Clearing the upper halves changes no value: it runs only where none lives in them.
        0 if register.is_vector_register() && mnemonic != "vzeroupper" => Some(16),
        _ => None,
    };
    let used = info.used_registers().iter().filter(|used| is_wanted(used.access()));
    let mut numbers: Vec<u8> = used.filter_map(|used| number(used.register().full_register())).collect();
    numbers.sort_unstable();
    numbers.dedup();
    numbers
}

fn properties(row: &Row, sample: &Instruction, info: &InstructionInfo) -> Vec<&'static str> {
    const STATUS: u32 =
        RflagsBits::OF | RflagsBits::SF | RflagsBits::ZF | RflagsBits::AF | RflagsBits::CF | RflagsBits::PF;
    let (name, memory) = (row.mnemonic.as_str(), info.used_memory());
    let is_barrier = name.ends_with("fence") || name == "cpuid";
    let defines_first = matches!(row.operands.first(), Some(Operand::Def(_))) && row.sources[0] == 0;
    let is_tied = row.operands.iter().any(|operand| matches!(operand, Operand::Tied(..)));
    let is_constant = name == "mov" && defines_first && row.tokens[1] == "I";
    let is_load = defines_first && !is_tied && row.memory_bytes > 0 && semantics::is_plain_load(name);
    let always_writes = !matches!(name, "bsf" | "bsr" | "cmpxchg");
    let properties = [
        ("LOADS", is_barrier || memory.iter().any(|used| reads(used.access()) && used.access() != OpAccess::CondWrite)),
        ("STORES", is_barrier || memory.iter().any(|used| writes(used.access()))),
        ("SIDE_EFFECTS", semantics::has_side_effects(sample.code(), name) || (name == "xchg" && row.memory_bytes > 0)),
        ("MAY_TRAP", matches!(name, "div" | "idiv")),
        ("READS_FLAGS", sample.rflags_read() & STATUS != 0),
        ("WRITES_FLAGS", sample.rflags_modified() & STATUS != 0),
        ("REMATERIALIZABLE", is_constant || is_load || name == "lea"),
        ("CHEAP", is_constant),
        ("ZEROES_UPPER_BITS", defines_first && row.tokens[0] == "R32" && always_writes),
    ];
    properties.into_iter().filter(|&(_, holds)| holds).map(|(property, _)| property).collect()
}

fn locked(plain: &Row) -> Row {
    let mut row = Row { name: format!("LOCK_{}", plain.name), is_locked: true, latency: 20, ..plain.clone() };
    row.properties.push("SIDE_EFFECTS");
    row
}
