//! `machine-cp`: removes the copies and reloads that allocation has left but that do nothing.
//!
//! Within a block, a forward sweep knows which registers and spill slots hold the same bytes. It drops a move that
//! changes nothing, turns a reload of what a register still holds into a copy, and lets readers of a copy read its
//! source. A backward sweep then drops the copies that nothing reads, and has an instruction write straight to where its
//! result would be copied.

use llc_ir::Statistic;
use llc_machine_ir::{
    Analyses, Block, Changed, EdgeKind, Inst, MachineFunction, Operand, PhysReg, Properties, RegOperand, Role, Slot,
    Units, op,
};
use smallvec::SmallVec;

static REMOVED: Statistic = Statistic { pass: "machine-cp", description: "moves removed" };
static FORWARDED: Statistic = Statistic { pass: "machine-cp", description: "operands and reloads forwarded" };

/// How many moves the forward sweep remembers.
const REMEMBERED: usize = 8;
/// How far back the definition of a copy's source is sought.
const SEARCH_LIMIT: usize = 8;

pub fn run(function: &mut MachineFunction, _: &mut Analyses) -> Changed {
    let mut sweep =
        Sweep { reserved: function.target.reserved(function), known: SmallVec::new(), removed: 0, forwarded: 0 };
    for index in 0..function.layout.len() {
        let block = function.layout[index];
        if sweep.forwards(function, block) {
            sweep.backwards(function, block);
        }
    }
    function.statistics.add(&REMOVED, sweep.removed);
    function.statistics.add(&FORWARDED, sweep.forwarded);
    Changed::instructions_if(sweep.removed + sweep.forwarded > 0)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Register(PhysReg),
    Slot(Slot),
}

/// The first `bytes` bytes of two places are the same.
#[derive(Clone, Copy)]
struct Move {
    to: Place,
    from: Place,
    bytes: u16,
    units: Units,
}

impl Move {
    #[inline]
    fn of(function: &MachineFunction, inst: Inst) -> Option<Move> {
        let operands = function.operands(inst);
        let (to, from) = match function[inst].opcode() {
            op::COPY | op::RELOAD => (operands[0], operands[1]),
            op::SPILL => (operands[0], operands[2]),
            _ => return None,
        };
        let place = |it: Operand| it.as_slot().map(Place::Slot).or(it.as_physical().map(Place::Register));
        let units = |it: Operand| it.as_physical().map_or(Units::NONE, |register| function.registers.units(register));
        let is_defined = from.as_reg().is_none_or(RegOperand::is_read);
        let (bytes, units) = (function[inst].bytes, units(to) | units(from));
        is_defined.then_some(Move { to: place(to)?, from: place(from)?, bytes, units })
    }

    /// The place that holds at least `bytes` bytes of `place`.
    fn twin_of(&self, place: Place, bytes: u16) -> Option<Place> {
        let twin = if self.to == place { self.from } else { (self.from == place).then_some(self.to)? };
        (self.bytes >= bytes).then_some(twin)
    }
}

struct Sweep {
    reserved: Units,
    known: SmallVec<[Move; REMEMBERED]>,
    removed: usize,
    forwarded: usize,
}

impl Sweep {
    /// Returns whether it changed something, which is what leaves copies unread.
    fn forwards(&mut self, function: &mut MachineFunction, block: Block) -> bool {
        let before = self.removed + self.forwarded;
        self.known.clear();
        function.edit_forwards(block, |function, inst| {
            if !self.known.is_empty() {
                self.forward_operands(function, inst);
            }
            let current = Move::of(function, inst).filter(|it| !it.units.intersects(self.reserved));
            if current.is_some_and(|current| self.shorten(function, inst, current)) {
                return;
            }
            if !self.known.is_empty() {
                self.forget_overwritten(function, inst);
            }
            if let Some(current) = current {
                if self.known.len() == REMEMBERED {
                    self.known.remove(0);
                }
                self.known.push(current);
            }
        });
        self.removed + self.forwarded > before
    }

    /// Bytes beyond those of a copy are undefined, so its source serves any reader.
    fn forward_operands(&mut self, function: &mut MachineFunction, inst: Inst) {
        let may_change = |it: &RegOperand| it.role.is_empty() && it.tied_to.is_none();
        let is_early = |it: &Operand| it.as_reg().is_some_and(|it| it.role.contains(Role::EARLY));
        if has_fixed_operands(function, inst) || function.operands(inst).iter().any(is_early) {
            return;
        }
        for operand in
            function.operands_mut(inst).iter_mut().filter_map(Operand::as_reg_mut).filter(|it| may_change(it))
        {
            let place = operand.reg.as_physical().map(Place::Register);
            if let Some(&Move { from: Place::Register(source), .. }) = self.known.iter().find(|it| Some(it.to) == place)
            {
                operand.reg = source.into();
                self.forwarded += 1;
            }
        }
    }

    /// Returns whether the move could be removed.
    fn shorten(&mut self, function: &mut MachineFunction, inst: Inst, current: Move) -> bool {
        let twins = || self.known.iter().filter_map(|known| known.twin_of(current.from, current.bytes));
        if current.to == current.from || twins().any(|twin| twin == current.to) {
            function.remove(inst);
            self.removed += 1;
            return true;
        }
        if let (Place::Register(result), Place::Slot(_), Some(Place::Register(source))) =
            (current.to, current.from, twins().next())
            && function.registers.register(result).bank == function.registers.register(source).bank
        {
            function.rewrite(inst, op::COPY, &[Operand::def(result), Operand::read(source)]);
            function[inst].access = None.into();
            self.forwarded += 1;
        }
        false
    }

    fn forget_overwritten(&mut self, function: &MachineFunction, inst: Inst) {
        let (_, written) = function.physical_effects(inst);
        let stored = function
            .operands(inst)
            .iter()
            .filter(|_| function[inst].has(Properties::STORES))
            .find_map(Operand::as_slot);
        let is_stored = |place: Place| Some(place) == stored.map(Place::Slot);
        self.known.retain(|it| !it.units.intersects(written) && !is_stored(it.to) && !is_stored(it.from));
    }

    /// Whatever a block leaves in a register counts as read by its successors: knowing better gains almost nothing.
    fn backwards(&mut self, function: &mut MachineFunction, block: Block) {
        let edges = function[block].successors();
        if edges.iter().any(|edge| edge.kind != EdgeKind::Branch) {
            return;
        }
        let mut live = if edges.is_empty() { Units::NONE } else { !Units::NONE };
        let (reserved, mut cursor) = (self.reserved, function[block].last());
        while let Some(inst) = cursor {
            cursor = function[inst].previous();
            let (reads, writes) = function.physical_effects(inst);
            let is_needless = matches!(function[inst].opcode(), op::COPY | op::RELOAD)
                && !writes.intersects(live | reserved)
                || function[inst].opcode() == op::COPY
                    && !reads.intersects(live | reserved)
                    && !writes.intersects(reserved)
                    && redirect_source(function, inst, reads | writes);
            if is_needless {
                function.remove(inst);
                self.removed += 1;
            } else {
                live = live & !writes | reads;
            }
        }
    }
}

/// Whether the registers of an instruction may have been chosen by a rule that its operands do not show.
fn has_fixed_operands(function: &MachineFunction, inst: Inst) -> bool {
    function[inst].opcode() == op::INLINE_ASM
        || function[inst].has(Properties::RETURN | Properties::CALL | Properties::FIXED_REGISTERS)
}

/// Has the instruction that defines the source of a copy, which dies there, write the copy's result instead.
fn redirect_source(function: &mut MachineFunction, copy: Inst, both: Units) -> bool {
    let [result, source] =
        [0, 1].map(|index| function.operands(copy)[index].as_reg().expect("a copy names registers").reg);
    let touches = |inst: &Inst| {
        let (reads, writes) = function.physical_effects(*inst);
        (reads | writes).intersects(both)
    };
    let earlier = std::iter::successors(function[copy].previous(), |&inst| function[inst].previous());
    let Some(definition) = earlier.take(SEARCH_LIMIT).find(touches) else { return false };
    let Some((first, rest)) = function.operands(definition).split_first() else { return false };
    let is_plain = !has_fixed_operands(function, definition)
        && *first == Operand::def(source)
        && rest.iter().filter_map(Operand::as_reg).all(|it| !it.is_def() && it.tied_to.is_none());
    if is_plain {
        function.set_register(definition, 0, result);
    }
    is_plain
}
