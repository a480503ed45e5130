//! The physical registers that `regalloc2` may use in a function, and how wide its moves are.
//!
//! It knows neither widths nor overlapping registers. So a move is as wide as the widest value of its bank, and a register
//! is left out if the function has use for it in two sizes, or passes a value of unknown width in it.

use llc_machine_ir::{Bank, Inst, MachineFunction, Operand, PhysReg, RegisterClass, RegisterInfo, Units, op};
use regalloc2::{MachineEnv, PReg, PRegSet, RegClass};

/// Its three classes stand for our banks, whatever those hold.
const CLASSES: [RegClass; 3] = [RegClass::Int, RegClass::Float, RegClass::Vector];

pub(super) struct Registers {
    info: &'static RegisterInfo,
    /// For each bank, those that may be used, best first. The index is the number that `regalloc2` knows one by.
    usable: [Vec<PhysReg>; 3],
    widths: [u16; 3],
    numbers: Vec<Option<PReg>>,
    pub environment: MachineEnv,
}

impl Registers {
    /// Fails for a target with more banks or registers than `regalloc2` can number.
    pub fn of(function: &MachineFunction) -> Option<Registers> {
        let info = function.registers;
        if info.classes.iter().any(|it| usize::from(it.bank.0) >= CLASSES.len() || it.registers.len() > PReg::MAX) {
            return None;
        }
        let environment = MachineEnv {
            preferred_regs_by_class: [PRegSet::empty(); 3],
            non_preferred_regs_by_class: [PRegSet::empty(); 3],
            scratch_by_class: [None; 3],
            fixed_stack_slots: Vec::new(),
        };
        let numbers = vec![None; info.registers.len()];
        let mut registers = Registers { info, usable: Default::default(), widths: [0; 3], numbers, environment };
        let usage = Usage::of(function);
        for bank in 0..CLASSES.len() {
            let classes: Vec<&RegisterClass> = usage.classes(info, Bank(bank as u8)).collect();
            let Some(widest) = classes.iter().max_by_key(|class| class.bytes) else { continue };
            registers.widths[bank] = widest.bytes;
            for &register in widest.registers {
                if classes.iter().all(|class| class.registers.contains(&register)) && usage.allows(info, register) {
                    registers.add(bank, register, info.units(register).intersects(function.callee_saved));
                }
            }
        }
        Some(registers)
    }

    fn add(&mut self, bank: usize, register: PhysReg, is_callee_saved: bool) {
        let number = PReg::new(self.usable[bank].len(), CLASSES[bank]);
        self.usable[bank].push(register);
        self.numbers[usize::from(register.0)] = Some(number);
        match is_callee_saved {
            true => self.environment.non_preferred_regs_by_class[bank].add(number),
            false => self.environment.preferred_regs_by_class[bank].add(number),
        }
    }

    pub fn class(bank: Bank) -> RegClass {
        CLASSES[usize::from(bank.0)]
    }

    /// `None` for a register that stays in the code as it is.
    pub fn number(&self, register: PhysReg) -> Option<PReg> {
        self.numbers[usize::from(register.0)]
    }

    pub fn register(&self, number: PReg) -> PhysReg {
        self.usable[number.class() as usize][number.hw_enc()]
    }

    pub fn width(&self, class: RegClass) -> u16 {
        self.widths[class as usize]
    }

    /// Those that have any of the units.
    pub fn within(&self, units: Units) -> PRegSet {
        let touched = self.usable.iter().flatten().filter(|&&register| self.info.units(register).intersects(units));
        touched.filter_map(|&register| self.number(register)).collect()
    }
}

/// What a function's code names.
struct Usage {
    has_class: Vec<bool>,
    named: Vec<PhysReg>,
    withheld: Units,
    pointer_bank: Bank,
}

impl Usage {
    fn of(function: &MachineFunction) -> Usage {
        let info = function.registers;
        let pointer_bank = info.register(info.stack_pointer).bank;
        let has_class = info.classes.iter().map(|class| class.bank == pointer_bank).collect();
        let mut usage =
            Usage { has_class, named: Vec::new(), withheld: function.target.reserved(function), pointer_bank };
        for &block in &function.layout {
            let mut holding_values = Units::NONE;
            function.insts(block).for_each(|inst| usage.note(function, inst, &mut holding_values));
        }
        usage
    }

    /// `holding_values` has the units that were last written by a copy of a virtual register.
    fn note(&mut self, function: &MachineFunction, inst: Inst, holding_values: &mut Units) {
        let operands = function.operands(inst);
        let copies_value = function[inst].opcode() == op::COPY && operands.iter().any(|it| it.as_virtual().is_some());
        for value in operands.iter().filter_map(Operand::as_virtual) {
            self.has_class[usize::from(function.class(value).0)] = true;
        }
        for (operand, register) in operands.iter().filter_map(|it| it.as_reg().zip(it.as_physical())) {
            if !self.named.contains(&register) {
                self.named.push(register);
            }
            let info = function.registers.register(register);
            let has_known_width = copies_value || holding_values.contains(info.units) || info.bank == self.pointer_bank;
            if operand.is_read() && !has_known_width {
                self.withheld |= info.units;
            }
        }
        let (_, written) = function.physical_effects(inst);
        *holding_values = if copies_value { *holding_values | written } else { *holding_values & !written };
    }

    fn classes(&self, info: &'static RegisterInfo, bank: Bank) -> impl Iterator<Item = &'static RegisterClass> {
        let used = info.classes.iter().zip(&self.has_class).filter(|(_, is_used)| **is_used);
        used.map(|(class, _)| class).filter(move |class| class.bank == bank)
    }

    fn allows(&self, info: &RegisterInfo, register: PhysReg) -> bool {
        let units = info.units(register);
        let overlaps = |&other: &PhysReg| other != register && info.units(other).intersects(units);
        !units.intersects(self.withheld) && !self.named.iter().any(overlaps)
    }
}
