//! What one instruction does to the checker's state, and what it needs of it.

use llc_machine_ir::{
    Inst, MachineFunction, Opcode, Operand, PhysReg, Properties, Reg, RegOperand, Role, SlotKind, Units, VReg, op,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::state::{Fact, Location, State, WHOLE};
use super::{Original, OriginalInst};
use crate::code::width;

type Finding = Result<(), String>;
type Locations = SmallVec<[Location; 4]>;

pub(super) struct Machine<'a> {
    pub function: &'a MachineFunction,
    pub state: State,
    original: &'a Original,
    reserved: Units,
    /// The values that an opcode with these operands behind its result gives.
    constants: FxHashMap<(Opcode, &'a [Operand]), Vec<VReg>>,
}

impl<'a> Machine<'a> {
    pub fn new(function: &'a MachineFunction, original: &'a Original) -> Machine<'a> {
        let mut constants: FxHashMap<_, Vec<VReg>> = FxHashMap::default();
        for (value, definition) in original.constants.iter() {
            if let Some(definition) = definition {
                constants.entry((definition.opcode, &definition.operands[1..])).or_default().push(value);
            }
        }
        Machine { function, state: State::default(), original, reserved: function.target.reserved(function), constants }
    }

    /// A move or a repeated constant.
    pub fn run_inserted(&mut self, inst: Inst) -> Finding {
        let function = self.function;
        let (opcode, operands) = (function[inst].opcode(), function.operands(inst));
        let location = |index: usize| self.location(&operands[index]).ok_or("an operand is not allocated");
        let target = location(0)?;
        let facts: Vec<(Reg, u16)> = match opcode {
            op::COPY | op::RELOAD | op::SPILL => {
                let source = self.state.of_location(location(if opcode == op::SPILL { 2 } else { 1 })?);
                source.iter().map(|fact| (fact.value, fact.bytes.min(function[inst].bytes))).collect()
            }
            op::IMPLICIT_DEF => Vec::new(),
            _ => {
                let values = self.constants.get(&(opcode, &operands[1..])).ok_or("it is no move and no constant")?;
                values.iter().map(|&value| (value.into(), WHOLE)).collect()
            }
        };
        if let Location::Slot(slot) = target
            && function.frame.slots[slot].bytes < function[inst].bytes.into()
        {
            return Err(format!("{slot} is too small"));
        }
        self.overwrite(target);
        facts.into_iter().for_each(|(value, bytes)| self.state.add(Fact { value, location: target, bytes }));
        // A reserved register always holds itself.
        if let Some(source) = operands.last().and_then(Operand::as_physical).filter(|&it| self.is_reserved(it.into())) {
            self.state.add(Fact { value: source.into(), location: target, bytes: WHOLE });
        }
        Ok(())
    }

    /// What an original instruction that makes no code of its own means for the values.
    pub fn run_removed(&mut self, original: &OriginalInst) -> Finding {
        let register = |index: usize| original.operands.get(index).and_then(Operand::as_reg);
        match (original.opcode, register(0), register(1)) {
            (op::COPY, Some(result), Some(source)) if source.is_read() => self.copy(result.reg, source.reg, original),
            (op::COPY | op::IMPLICIT_DEF, Some(result), _) => self.define(result.reg, Location::Anywhere),
            (_, Some(result), _) if result.is_def() && self.constant(result.reg).is_some() => {}
            _ => return Err(format!("a {} is missing", self.function.opcode_info(original.opcode).name)),
        }
        Ok(())
    }

    fn copy(&mut self, result: Reg, source: Reg, original: &OriginalInst) {
        let widths = [result, source].into_iter().filter_map(Reg::as_virtual).map(|it| width(self.function, it));
        let needed = widths.min().unwrap_or(original.bytes);
        let facts = self.state.of_value(source);
        self.state.forget_value(result);
        for fact in facts {
            self.state.add(Fact {
                value: result,
                bytes: if fact.bytes >= needed { WHOLE } else { fact.bytes },
                ..fact
            });
        }
    }

    pub fn run_original(&mut self, inst: Inst, original: &OriginalInst) -> Finding {
        if original.opcode == op::IMPLICIT_DEF {
            return self.run_inserted(inst).and_then(|()| self.run_removed(original));
        }
        let operands = self.function.operands(inst);
        if self.function[inst].opcode() == original.opcode {
            self.check_in_place(operands, original)?;
        } else {
            self.check_folded(inst, original)?;
        }
        self.check_early_writes(operands)?;
        for operand in operands {
            if let Operand::Clobbers(units) = operand {
                self.clobber(**units);
            }
        }
        // A folded result is the first, so those that are still in registers are the last.
        let values: SmallVec<[Reg; 4]> =
            registers(&original.operands).filter(|it| it.is_def()).map(|it| it.reg).collect();
        let mut targets = self.register_locations(operands, RegOperand::is_def);
        if targets.len() < values.len() && self.function[inst].has(Properties::STORES) {
            targets.insert_many(0, self.slot_location(operands));
        }
        if targets.len() != values.len() {
            return Err("a result is missing".into());
        }
        for (value, target) in values.into_iter().zip(targets) {
            self.overwrite(target);
            self.define(value, target);
        }
        Ok(())
    }

    fn check_in_place(&self, operands: &[Operand], original: &OriginalInst) -> Finding {
        for (old, new) in original.operands.iter().zip(operands) {
            let Some((old, register)) = old.as_reg().zip(new.as_physical()) else {
                if old != new || old.as_reg().is_some() {
                    return Err("an operand is not what it was, or is not allocated".into());
                }
                continue;
            };
            let name = self.function.registers.register(register).name;
            let is_allowed = match old.reg.as_virtual() {
                Some(value) => {
                    let class = self.function.registers.class(self.function.class(value));
                    class.registers.contains(&register) && !self.is_reserved(register.into())
                }
                None => old.reg == register.into(),
            };
            if !is_allowed {
                return Err(format!("{:?} may not be in ${name}", old.reg));
            }
            if old.is_read() && !self.holds(Location::Register(register), old.reg) {
                return Err(format!("${name} does not hold {:?}", old.reg));
            }
        }
        Ok(())
    }

    /// Folding may move and exchange operands, so a value may be in any place that the instruction reads.
    fn check_folded(&self, inst: Inst, original: &OriginalInst) -> Finding {
        let operands = self.function.operands(inst);
        let mut sources = self.register_locations(operands, RegOperand::is_read);
        sources.extend(self.slot_location(operands).filter(|_| self.function[inst].has(Properties::LOADS)));
        for value in registers(&original.operands).filter(|it| it.is_read()).map(|it| it.reg) {
            let is_loaded = |load: &OriginalInst| {
                let address = &load.operands[1..];
                !address.is_empty() && operands.windows(address.len()).any(|window| window == address)
            };
            if !sources.iter().any(|&source| self.holds(source, value)) && !self.constant(value).is_some_and(is_loaded)
            {
                return Err(format!("no operand holds {value:?}"));
            }
        }
        Ok(())
    }

    fn check_early_writes(&self, operands: &[Operand]) -> Finding {
        let units = |it: RegOperand| it.reg.as_physical().map_or(Units::NONE, |it| self.function.registers.units(it));
        // Inline assembly may name a register both as an input and as clobbered.
        for early in registers(operands).filter(|it| it.role.contains(Role::EARLY) && !it.role.contains(Role::IMPLICIT))
        {
            let is_tied = registers(operands).any(|it| it.tied_to.is_some() && it.reg == early.reg);
            if !is_tied && registers(operands).any(|it| it.is_read() && units(it).intersects(units(early))) {
                return Err("an early result shares its register with an operand".into());
            }
        }
        Ok(())
    }

    fn holds(&self, location: Location, value: Reg) -> bool {
        let bytes = value.as_virtual().map_or(1, |value| width(self.function, value));
        self.is_reserved(value) || self.state.holds(location, value, bytes)
    }

    fn define(&mut self, value: Reg, location: Location) {
        self.state.forget_value(value);
        self.state.add(Fact { value, location, bytes: WHOLE });
    }

    fn overwrite(&mut self, location: Location) {
        match location {
            Location::Register(register) => self.clobber(self.function.registers.units(register)),
            _ => self.state.forget_location(location),
        }
    }

    fn clobber(&mut self, units: Units) {
        let registers = self.function.registers;
        for register in registers.all().filter(|&register| registers.units(register).intersects(units)) {
            self.state.forget_location(Location::Register(register));
        }
    }

    fn constant(&self, value: Reg) -> Option<&'a OriginalInst> {
        self.original.constants[value.as_virtual()?].as_ref()
    }

    fn is_reserved(&self, value: Reg) -> bool {
        value.as_physical().is_some_and(|it: PhysReg| self.function.registers.units(it).intersects(self.reserved))
    }

    fn location(&self, operand: &Operand) -> Option<Location> {
        let slot = operand.as_slot().filter(|&slot| self.function.frame.slots[slot].kind == SlotKind::Spill);
        slot.map(Location::Slot).or(operand.as_physical().map(Location::Register))
    }

    fn slot_location(&self, operands: &[Operand]) -> Option<Location> {
        operands.iter().filter(|it| it.as_slot().is_some()).find_map(|it| self.location(it))
    }

    fn register_locations(&self, operands: &[Operand], has_role: fn(RegOperand) -> bool) -> Locations {
        operands.iter().filter(|it| it.as_reg().is_some_and(has_role)).filter_map(|it| self.location(it)).collect()
    }
}

fn registers(operands: &[Operand]) -> impl Iterator<Item = RegOperand> {
    operands.iter().filter_map(Operand::as_reg)
}
