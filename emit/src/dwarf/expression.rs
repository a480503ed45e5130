//! Location expressions.
//!
//! Arithmetic is done on the debugger's untyped 64-bit stack, so a conversion is a mask or a pair of shifts.

use std::ops::Range;

use llc_ir::{GlobalId, MetadataView, NodeId};
use llc_machine_ir::debug::{Meaning, Place, Source};
use llc_machine_ir::{MachineFunction, Opcode, Slot, op};

use super::blob::{Blob, Hole};
use super::codes::{operation, private};
use super::tree::Storage;
use crate::Context;

/// No list can hold a longer expression.
const MAX_BYTES: usize = 1024;

/// What has been written so far.
#[derive(Clone, Copy)]
enum State {
    /// Nothing: the value is in this register.
    Register(u16),
    /// The address of the value, which has this many bytes.
    Address(u8),
    Value,
}

pub(super) struct Expression<'a> {
    pub out: &'a mut Blob,
    pub context: &'a Context<'a>,
    pub metadata: MetadataView<'a>,
}

impl Expression<'_> {
    /// Makes the output say where a variable is, and tells whether that can be said.
    pub fn of_variable(&mut self, function: &MachineFunction, meaning: &Meaning, place: Place) -> bool {
        self.out.clear();
        let written = self.start(function, meaning.source, place).and_then(|state| self.finish(state, meaning));
        written.is_some() && self.out.bytes.len() <= MAX_BYTES
    }

    fn start(&mut self, function: &MachineFunction, source: Source, place: Place) -> Option<State> {
        match (source, place) {
            (Source::Placed, Place::Register(it)) => {
                return Some(State::Register(function.registers.register(it).dwarf_number));
            }
            (Source::Placed, Place::Slot(slot, bytes)) => {
                return self.slot(function, slot, 0).map(|()| State::Address(bytes));
            }
            (Source::Slot(slot, offset), _) => {
                self.slot(function, function.debug.replaced_slots[slot].expand().unwrap_or(slot), offset)?
            }
            (Source::Number(number), _) => self.number(number),
            (Source::Global(global, offset), _) => self.global(global, offset)?,
            _ => return None,
        }
        Some(State::Value)
    }

    fn slot(&mut self, function: &MachineFunction, slot: Slot, offset: i32) -> Option<()> {
        let (base, start) = function.debug.slot_addresses[slot]?;
        self.register(function.registers.register(base).dwarf_number, operation::FIRST_BASE, operation::BASE);
        self.out.signed(start + i64::from(offset));
        Some(())
    }

    /// Naming a global that is defined elsewhere would make the linker look for it.
    fn global(&mut self, id: GlobalId, offset: i32) -> Option<()> {
        let global = Some(&self.context.module.globals[id]).filter(|global| !global.is_declaration_for_linker())?;
        if global.thread_local.is_none() {
            self.out.put(&[operation::ADDRESS]);
            self.out.hole(Hole::Global(id, offset));
        } else {
            self.context.target.data_fixup(8, false, Some(super::write::THREAD_OFFSET))?;
            self.out.put(&[operation::CONSTANT8]);
            self.out.hole(Hole::ThreadOffset(id));
            self.out.put(&[operation::THREAD_LOCAL]);
        }
        Some(())
    }

    fn register(&mut self, number: u16, first_short: u8, long: u8) {
        if number < 32 {
            self.out.put(&[first_short + number as u8]);
        } else {
            self.out.put(&[long]);
            self.out.unsigned(number);
        }
    }

    fn number(&mut self, number: i64) {
        self.out.put(&[operation::SIGNED]);
        self.out.signed(number);
    }

    /// Leaves the value on the stack.
    fn fetch(&mut self, state: &mut State) {
        match std::mem::replace(state, State::Value) {
            State::Register(number) => {
                self.register(number, operation::FIRST_BASE, operation::BASE);
                self.out.signed(0);
            }
            State::Address(bytes @ 1..8) => self.out.put(&[operation::DEREFERENCE_BYTES, bytes]),
            State::Address(_) => self.out.put(&[operation::DEREFERENCE]),
            State::Value => {}
        }
    }

    fn finish(&mut self, mut state: State, meaning: &Meaning) -> Option<()> {
        for &(opcode, constant) in &meaning.steps {
            self.fetch(&mut state);
            self.step(opcode, constant);
        }
        if self.operations(&mut state, meaning.expression)? || meaning.is_address {
            self.fetch(&mut state);
            return Some(());
        }
        match state {
            State::Register(number) => self.register(number, operation::FIRST_REGISTER, operation::REGISTER),
            State::Address(_) => {}
            State::Value => self.out.put(&[operation::IS_VALUE]),
        }
        Some(())
    }

    /// Applies a `DIExpression`, and tells whether it has computed an address: it does unless it says otherwise.
    fn operations(&mut self, state: &mut State, expression: NodeId) -> Option<bool> {
        const SIGNED_ENCODING: u64 = 5;
        let (mut has_computed, mut is_value, mut converted_from) = (false, false, None);
        for (code, [first, second]) in self.metadata.operations(expression) {
            match code {
                private::FRAGMENT | private::TAG_OFFSET => {}
                private::ARGUMENT if first == 0 && !has_computed => {}
                private::CONVERT => match converted_from.replace(first) {
                    Some(from) if from < first => self.extend(state, from, second == SIGNED_ENCODING),
                    _ => {}
                },
                private::SIGNED_BITS | private::UNSIGNED_BITS => {
                    self.fetch(state);
                    self.step(op::LSHR, first as i64);
                    self.extend(state, second, code == private::SIGNED_BITS);
                    is_value = true;
                }
                _ if code == operation::IS_VALUE.into() => is_value = true,
                _ => {
                    self.fetch(state);
                    self.plain_operation(u8::try_from(code).ok()?, first, state)?;
                    (has_computed, converted_from) = (true, None);
                }
            }
        }
        Some(has_computed && !is_value && matches!(state, State::Value))
    }

    fn plain_operation(&mut self, code: u8, operand: u64, state: &mut State) -> Option<()> {
        match code {
            operation::DEREFERENCE => *state = State::Address(8),
            operation::DEREFERENCE_BYTES => self.out.put(&[code, u8::try_from(operand).ok()?]),
            operation::SIGNED => self.number(operand as i64),
            operation::UNSIGNED | operation::PLUS_CONSTANT => {
                self.out.put(&[code]);
                self.out.unsigned(operand);
            }
            // Those on the stack alone: arithmetic, compares and small numbers.
            0x12..=0x14 | 0x16..=0x22 | 0x24..=0x27 | 0x29..=0x2e | 0x30..=0x4f => self.out.put(&[code]),
            _ => return None,
        }
        Some(())
    }

    fn extend(&mut self, state: &mut State, bits: u64, is_signed: bool) {
        self.fetch(state);
        self.step(if is_signed { op::SEXT } else { op::ZEXT }, bits.min(64) as i64);
    }

    fn step(&mut self, opcode: Opcode, constant: i64) {
        let code = match opcode {
            op::ZEXT | op::SEXT => {
                self.step(op::SHL, 64 - constant);
                return self.step(if opcode == op::SEXT { op::ASHR } else { op::LSHR }, 64 - constant);
            }
            op::ADD => operation::PLUS,
            op::SUB => operation::MINUS,
            op::MUL => operation::TIMES,
            op::AND => operation::AND,
            op::OR => operation::OR,
            op::XOR => operation::XOR,
            op::SHL => operation::SHIFT_LEFT,
            op::LSHR => operation::SHIFT_RIGHT,
            _ => operation::SHIFT_RIGHT_SIGNED,
        };
        self.number(constant);
        self.out.put(&[code]);
    }

    /// Adds a part to those before it, which end at bit `end`. One that overlaps them is left out.
    pub fn piece(&mut self, end: &mut u32, fragment: Option<&Range<u32>>, part: &Blob) {
        let bits = fragment.cloned().unwrap_or(0..u32::MAX);
        if bits.start < *end || bits.is_empty() {
            return;
        }
        if bits.start > *end {
            self.end_piece(bits.start - *end);
        }
        self.out.append(part);
        if fragment.is_some() {
            self.end_piece(bits.end - bits.start);
        }
        *end = bits.end;
    }

    fn end_piece(&mut self, bits: u32) {
        let is_whole = bits.is_multiple_of(8);
        self.out.put(&[if is_whole { operation::PIECE } else { operation::BIT_PIECE }]);
        self.out.unsigned(if is_whole { bits / 8 } else { bits });
        if !is_whole {
            self.out.unsigned(0u32);
        }
    }

    fn of_storage(&mut self, (global, expression): Storage) -> Option<()> {
        match global {
            Some(global) => self.global(global, 0)?,
            None => _ = self.metadata.operations(expression).find(|&(code, _)| code == operation::IS_VALUE.into())?,
        }
        let mut state = State::Value;
        self.operations(&mut state, expression)?;
        self.fetch(&mut state);
        if self.metadata.operations(expression).any(|(code, _)| code == operation::IS_VALUE.into()) {
            self.out.put(&[operation::IS_VALUE]);
        }
        Some(())
    }
}

/// Where a global variable is. It is empty if that cannot be said.
pub(super) fn of_global(context: &Context, storage: &[Storage]) -> Blob {
    let (mut out, metadata) = (Blob::default(), context.module.metadata());
    let mut parts: Vec<_> = storage.iter().map(|&part| (metadata.fragment(part.1), part)).collect();
    parts.sort_by_key(|(fragment, _)| fragment.as_ref().map(|bits| bits.start));
    let mut end = 0;
    for (fragment, part) in parts {
        let mut own = Blob::default();
        if (Expression { out: &mut own, context, metadata }).of_storage(part).is_some() {
            Expression { out: &mut out, context, metadata }.piece(&mut end, fragment.as_ref(), &own);
        }
    }
    out
}
