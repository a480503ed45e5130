//! The allocator of `-O0`: a block at a time, in one sweep, with everything in memory between blocks.
//!
//! The sweep runs backwards. It meets a value's last use first and needs no liveness, and it knows which physical
//! register a value is copied to before it has to choose one. A value that loses its register is reloaded behind the
//! instruction that takes it, and stored when the sweep reaches its definition.

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use llc_ir::{Result, Statistic};
use llc_machine_ir::{
    Analyses, Block, Changed, Inst, MachineFunction, Operand, PhysReg, Point, Reg, RegOperand, RegisterInfo, Role,
    Slot, Stage, Units, VReg, op,
};

use crate::checker::checked;
use crate::code::{any_register, insert_reload, insert_spill, new_spill_slot, out_of_registers, width};

static FUNCTIONS: Statistic = Statistic { pass: "regallocfast", description: "functions allocated" };
static STORES: Statistic = Statistic { pass: "regallocfast", description: "spills inserted" };
static LOADS: Statistic = Statistic { pass: "regallocfast", description: "reloads inserted" };

/// How many copies and ties are followed in search of a physical register that a value comes from.
const ORIGIN_DEPTH: usize = 3;

pub fn run(function: &mut MachineFunction, analyses: &mut Analyses) -> Result<Changed> {
    checked(function, analyses, allocate)
}

pub(crate) fn allocate(function: &mut MachineFunction) -> Result<()> {
    let mut allocator = Allocator::new(function);
    for index in 0..allocator.function.layout.len() {
        allocator.allocate_block(allocator.function.layout[index])?;
    }
    let Allocator { stores, loads, .. } = allocator;
    function.statistics.add(&FUNCTIONS, 1);
    function.statistics.add(&STORES, stores);
    function.statistics.add(&LOADS, loads);
    function.stage = Stage::Allocated;
    Ok(())
}

#[derive(Clone, Copy, Default)]
struct Value {
    /// Where the code behind the sweep expects it.
    register: Option<PhysReg>,
    slot: PackedOption<Slot>,
    /// The first block that names it.
    home: PackedOption<Block>,
    /// The block whose last definition of it has been stored.
    stored_in: PackedOption<Block>,
    crosses_blocks: bool,
    is_reloaded: bool,
    /// What its first definition copies.
    origin: Option<Reg>,
}

/// The physical registers that one instruction names.
#[derive(Clone, Copy, Default)]
struct Footprint {
    reads: Units,
    writes: Units,
    /// Written registers that no other use may share.
    exclusive: Units,
}

struct Allocator<'a> {
    function: &'a mut MachineFunction,
    registers: &'static RegisterInfo,
    values: SecondaryMap<VReg, Value>,
    /// The value in each unit.
    occupants: Vec<PackedOption<VReg>>,
    occupied: Units,
    /// The units that later instructions read by name.
    pinned: Units,
    reserved: Units,
    /// The callee-saved units that are not saved yet.
    untouched: Units,
    /// The point right behind the sweep.
    behind: Point,
    stores: usize,
    loads: usize,
}

impl<'a> Allocator<'a> {
    fn new(function: &'a mut MachineFunction) -> Allocator<'a> {
        Allocator {
            registers: function.registers,
            values: survey(function),
            occupants: vec![None.into(); function.registers.unit_count],
            occupied: Units::NONE,
            pinned: Units::NONE,
            reserved: function.target.reserved(function),
            untouched: function.callee_saved,
            behind: Point::End(function.entry()),
            stores: 0,
            loads: 0,
            function,
        }
    }

    fn allocate_block(&mut self, block: Block) -> Result<()> {
        self.pinned = Units::NONE;
        let mut cursor = self.function[block].last();
        while let Some(inst) = cursor {
            cursor = self.function[inst].previous();
            self.allocate(inst)?;
        }
        if let Some(first) = self.function[block].first() {
            self.behind = Point::Before(first);
            self.displace(self.occupied);
        }
        Ok(())
    }

    fn allocate(&mut self, inst: Inst) -> Result<()> {
        let (mut footprint, mut clobbers, mut tied) = (Footprint::default(), Units::NONE, 0u128);
        // The stretches of operands in which there are virtual registers.
        let (mut defines, mut uses) = (0..0, 0..0);
        let widen =
            |places: &mut Range<usize>, index| *places = if places.end == 0 { index } else { places.start }..index + 1;
        for (index, operand) in self.function.operands(inst).iter().enumerate() {
            match *operand {
                Operand::Reg(operand) => {
                    tied |= operand.tied_to.and_then(|def| 1u128.checked_shl(def.into())).unwrap_or(0);
                    match operand.reg.as_physical() {
                        Some(register) => footprint.add(operand, self.registers.units(register)),
                        None if operand.is_def() => widen(&mut defines, index),
                        None => widen(&mut uses, index),
                    }
                }
                Operand::Clobbers(units) => clobbers |= *units,
                _ => {}
            }
        }
        let is_copy = self.function[inst].opcode() == op::COPY;
        if is_copy {
            let widths = self.function.operands(inst).iter().filter_map(Operand::as_virtual);
            let bytes = widths.map(|register| width(self.function, register)).min();
            self.function[inst].bytes = bytes.unwrap_or(self.function[inst].bytes);
        }
        // Reloads go before what followed the instruction, and so behind the stores of its results.
        self.behind = self.function.after(inst);
        self.displace(footprint.writes | clobbers);
        if !defines.is_empty() {
            self.allocate_definitions(inst, defines, &mut footprint, tied)?;
        }
        self.pinned &= !(footprint.writes | clobbers);
        self.displace(footprint.reads);
        self.pinned |= footprint.reads;
        if !uses.is_empty() {
            self.allocate_uses(inst, uses, footprint)?;
        }
        if is_copy
            && let [one, other] = self.function.operands(inst)
            && one.as_physical() == other.as_physical()
        {
            self.function.remove(inst);
        }
        Ok(())
    }

    fn allocate_definitions(
        &mut self,
        inst: Inst,
        places: Range<usize>,
        footprint: &mut Footprint,
        tied: u128,
    ) -> Result<()> {
        let is_exclusive = |index: usize, operand: RegOperand| {
            operand.role.contains(Role::EARLY) || index < 128 && tied >> index & 1 != 0
        };
        // Those that have a register come first, so that no other takes it.
        for &has_register in &[true, false][usize::from(places.len() == 1)..] {
            for index in places.clone() {
                let Operand::Reg(operand) = self.function.operands(inst)[index] else { continue };
                let Some(value) = operand.reg.as_virtual().filter(|_| operand.is_def()) else { continue };
                let avoided = if is_exclusive(index, operand) { footprint.reads } else { Units::NONE };
                self.displace(self.held_units(value) & avoided);
                let register = match self.values[value].register {
                    Some(register) => register,
                    None if has_register => continue,
                    None => self.assign(inst, value, footprint.writes | avoided, None)?,
                };
                let units = self.registers.units(register);
                footprint.writes |= units;
                self.release(value);
                self.function.set_register(inst, index, register);
                self.store_if_needed(inst, value, register);
                if is_exclusive(index, operand) {
                    footprint.exclusive |= units;
                }
            }
        }
        Ok(())
    }

    fn allocate_uses(&mut self, inst: Inst, places: Range<usize>, footprint: Footprint) -> Result<()> {
        let result =
            self.function.operands(inst)[0].as_reg().filter(|it| it.is_def()).and_then(|it| it.reg.as_physical());
        let mut taken = footprint.exclusive;
        for index in places.clone() {
            let Operand::Reg(operand) = self.function.operands(inst)[index] else { continue };
            let Some(value) = operand.reg.as_virtual() else { continue };
            if let Some(def) = operand.tied_to {
                let register = self.function.operands(inst)[usize::from(def)].as_physical().expect("it is allocated");
                self.function.set_register(inst, index, register);
                if operand.is_read() {
                    self.occupy(value, register);
                }
            }
            taken |= self.held_units(value);
        }
        for index in places.clone() {
            let Operand::Reg(operand) = self.function.operands(inst)[index] else { continue };
            let Some(value) = operand.reg.as_virtual() else { continue };
            let register = match self.values[value].register {
                Some(register) => register,
                None if operand.is_read() => self.assign(inst, value, taken, result)?,
                None => any_register(self.function, value, result, self.reserved),
            };
            taken |= self.registers.units(register);
            self.function.set_register(inst, index, register);
        }
        Ok(())
    }

    /// Finds a register outside `avoided` for a value that has none, and takes it from another value if it must.
    fn assign(&mut self, inst: Inst, value: VReg, avoided: Units, hint: Option<PhysReg>) -> Result<PhysReg> {
        let (registers, candidates) = (self.registers, self.registers.class(self.function.class(value)).registers);
        let unavailable = avoided | self.pinned | self.reserved;
        let outside = |units: Units| move |register: &PhysReg| !registers.units(*register).intersects(units);
        let hints = [self.origin(value), hint].into_iter().flatten().filter(|hint| candidates.contains(hint));
        // Saving a callee-saved register costs as much as the spill that it might avoid.
        let choice =
            (hints.chain(candidates.iter().copied()).find(outside(unavailable | self.occupied | self.untouched)))
                .or_else(|| candidates.iter().copied().find(outside(unavailable | self.occupied)))
                .or_else(|| candidates.iter().copied().find(outside(unavailable)));
        let register = choice.ok_or_else(|| out_of_registers(self.function, inst))?;
        self.displace(registers.units(register));
        self.occupy(value, register);
        Ok(register)
    }

    fn origin(&self, value: VReg) -> Option<PhysReg> {
        let first = self.values[value].origin.filter(|_| !self.values[value].crosses_blocks);
        let chain = std::iter::successors(first, |origin| self.values[origin.as_virtual()?].origin);
        chain.take(ORIGIN_DEPTH).find_map(Reg::as_physical)
    }

    fn held_units(&self, value: VReg) -> Units {
        self.values[value].register.map_or(Units::NONE, |register| self.registers.units(register))
    }

    fn occupy(&mut self, value: VReg, register: PhysReg) {
        let units = self.registers.units(register);
        self.values[value].register = Some(register);
        units.iter().for_each(|unit| self.occupants[unit] = value.into());
        self.occupied |= units;
        self.untouched &= !units;
    }

    fn release(&mut self, value: VReg) {
        self.occupied &= !self.held_units(value);
        self.values[value].register = None;
    }

    /// Empties `units`, whose values are reloaded at a point behind the sweep.
    #[inline]
    fn displace(&mut self, units: Units) {
        while let Some(unit) = (units & self.occupied).iter().next() {
            let value = self.occupants[unit].expect("the unit is occupied");
            let register = self.values[value].register.expect("an occupant has a register");
            let (slot, bytes) = self.slot(value);
            insert_reload(self.function, self.behind, register.into(), slot, bytes);
            self.values[value].is_reloaded = true;
            self.loads += 1;
            self.release(value);
        }
    }

    fn store_if_needed(&mut self, inst: Inst, value: VReg, register: PhysReg) {
        let (block, state) = (self.function[inst].block(), &mut self.values[value]);
        let is_needed = state.is_reloaded || state.crosses_blocks && state.stored_in != block.into();
        (state.is_reloaded, state.stored_in) = (false, block.into());
        if is_needed && self.function[inst].opcode() != op::IMPLICIT_DEF {
            let (slot, bytes) = self.slot(value);
            insert_spill(self.function, self.function.after(inst), slot, register.into(), bytes);
            self.stores += 1;
        }
    }

    fn slot(&mut self, value: VReg) -> (Slot, u16) {
        let bytes = width(self.function, value);
        let slot = self.values[value].slot.expand().unwrap_or_else(|| new_spill_slot(self.function, bytes));
        self.values[value].slot = slot.into();
        (slot, bytes)
    }
}

impl Footprint {
    fn add(&mut self, operand: RegOperand, units: Units) {
        if operand.is_def() {
            self.writes |= units;
        } else if operand.is_read() {
            self.reads |= units;
        }
        if operand.role.contains(Role::EARLY) {
            self.exclusive |= units;
        }
    }
}

/// Finds the values that live from one block into another, and what each is copied from.
fn survey(function: &MachineFunction) -> SecondaryMap<VReg, Value> {
    let mut values: SecondaryMap<VReg, Value> = SecondaryMap::new();
    values.resize(function.vregs.len());
    for &block in &function.layout {
        for inst in function.insts(block) {
            let operands = function.operands(inst);
            for operand in operands.iter().filter_map(Operand::as_reg) {
                let Some(value) = operand.reg.as_virtual().map(|register| &mut values[register]) else { continue };
                if value.home.is_some() {
                    value.crosses_blocks |= value.home != block.into();
                    continue;
                }
                (value.home, value.crosses_blocks) = (block.into(), operand.is_read());
                if operand.is_def() && function[inst].opcode() == op::COPY {
                    value.origin = operands[1].as_reg().map(|source| source.reg);
                }
            }
        }
    }
    values
}
