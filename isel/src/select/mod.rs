//! `instruction-select`: replaces generic instructions with the target's, in one backward sweep.
//!
//! Going backwards, an instruction is met after all its users. A user that can do the work of an operand simply reads
//! that operand's own operands; once nothing reads a generic instruction, it is removed without being selected. So a
//! pattern may reach across blocks, and needs no graph of its own.

pub mod mask;
mod matching;
mod operands;
mod usage;
mod vector;

use llc_ir::graph::Loops;
use llc_ir::{LocationId, Result, Statistic};
use llc_machine_ir::{
    Analyses, Block, Changed, ClassId, EdgeKind, Inst, Leaf, MachineFunction, Opcode, Operand, Point, Properties, Reg,
    Stage, Type, VReg, op,
};
use smallvec::SmallVec;

pub use self::matching::Sum;
use self::usage::Usages;
pub use self::vector::Lanes;
use crate::Selection;
use crate::bits::sign_extend;

static FOLDED: Statistic = Statistic { pass: "instruction-select", description: "instructions folded or unused" };

pub fn run(function: &mut MachineFunction, analyses: &mut Analyses, target: &dyn Selection) -> Result<Changed> {
    let loops = function.options.optimizes().then(|| analyses.loops(function));
    let mut selector = Selector {
        uses: Usages::of(function),
        point: Point::End(function.entry()),
        location: LocationId::default(),
        function,
        target,
        loops,
        unread: Vec::new(),
        folded: 0,
    };
    for index in 0..selector.function.layout.len() {
        selector.materialize_phi_inputs(selector.function.layout[index]);
    }
    for index in (0..selector.function.layout.len()).rev() {
        selector.sweep(selector.function.layout[index])?;
    }
    let folded = selector.folded;
    target.check_selected(function)?;
    function.statistics.add(&FOLDED, folded);
    function.stage = Stage::Selected;
    Ok(Changed::Instructions)
}

/// Emits selected instructions in the place of a generic one, and keeps count of what is read.
pub struct Selector<'f> {
    pub function: &'f mut MachineFunction,
    target: &'f dyn Selection,
    point: Point,
    location: LocationId,
    /// Present when optimizing.
    loops: Option<&'f Loops>,
    uses: Usages,
    /// Instructions whose operands are still to be released.
    unread: Vec<Inst>,
    folded: usize,
}

impl Selector<'_> {
    fn sweep(&mut self, block: Block) -> Result<()> {
        let mut cursor = self.function[block].last();
        while let Some(inst) = cursor {
            cursor = self.function[inst].previous();
            if !self.function[inst].is_removed() {
                self.visit(inst)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn visit(&mut self, inst: Inst) -> Result<()> {
        let opcode = self.function[inst].opcode();
        self.stand_before(inst);
        if self.is_unused(inst) {
            self.discard(inst);
        } else if opcode == op::COPY || self.only_renames(inst) {
            self.select_copy(inst);
        } else if self.function[inst].has(Properties::GENERIC) {
            self.target.select(self, inst)?;
            if matches!(opcode, op::FADD | op::FSUB | op::FMUL) {
                self.pass_on_hints(inst);
            }
            if self.function[inst].has(Properties::GENERIC) {
                self.discard(inst);
            }
        } else if opcode == op::INLINE_ASM || self.function.is_stack_map(inst) {
            self.materialize_operands(inst);
        }
        Ok(())
    }

    /// `machine-combiner` needs the fast-math flags of the instructions that have taken the place of float arithmetic.
    fn pass_on_hints(&mut self, generic: Inst) {
        if let Some(selected) = self.function.def(self.function.vreg(generic, 0)) {
            self.function[selected].hints = self.function[generic].hints;
        }
    }

    #[inline]
    fn stand_before(&mut self, inst: Inst) {
        (self.point, self.location) = (Point::Before(inst), self.function[inst].location);
    }

    /// All widths of an integer share a register, whose upper bits are undefined.
    #[inline]
    fn only_renames(&self, inst: Inst) -> bool {
        matches!(self.function[inst].opcode(), op::TRUNC | op::ANYEXT)
            && self.ty(self.function.vreg(inst, 0)).is_integer()
    }

    fn select_copy(&mut self, copy: Inst) {
        let operands = self.function.operands(copy);
        match (operands[0].as_reg(), operands[1].as_virtual().filter(|&source| self.is_leaf(source))) {
            (Some(destination), Some(mut leaf)) => {
                // Only `freeze` copies between values, and legalization may have found its operand undefined.
                let is_frozen = self.function[copy].opcode() == op::COPY && destination.reg.as_virtual().is_some();
                if is_frozen && self.function.leaf(leaf) == Some(Leaf::Undefined) {
                    leaf = self.new_constant(self.ty(leaf), 0);
                }
                self.materialize(destination.reg, leaf);
                self.discard(copy);
            }
            _ => self.function.set_opcode(copy, op::COPY),
        }
    }

    #[inline]
    fn is_unused(&self, inst: Inst) -> bool {
        let data = &self.function[inst];
        let is_value = data.has(Properties::GENERIC) || matches!(data.opcode(), op::COPY | op::PHI);
        let is_needed = |operand: &Operand| {
            operand.as_reg().is_some_and(|it| it.reg.as_virtual().is_none_or(|result| self.is_read(result)))
        };
        let mut results =
            self.function.operands(inst).iter().take_while(|it| it.as_reg().is_some_and(|it| it.is_def()));
        is_value && !data.has(Properties::OBSERVABLE) && !results.any(is_needed)
    }

    /// Removes an instruction, and with it all that only it kept alive. Doing so at once keeps the counts exact.
    pub fn discard(&mut self, inst: Inst) {
        self.function.remove(inst);
        let mut next = Some(inst);
        while let Some(inst) = next {
            for index in 0..self.function.operands(inst).len() {
                if let Some(value) = self.function.operands(inst)[index].virtual_read()
                    && self.uses.forget(value) == 0
                    && let Some(def) = self.function.def(value)
                    && !self.function[def].is_removed()
                    && self.is_unused(def)
                {
                    self.function.remove(def);
                    self.unread.push(def);
                    self.folded += 1;
                }
            }
            next = self.unread.pop();
        }
    }

    /// Done before any branch is selected, so that nothing comes between a compare and its branch.
    fn materialize_phi_inputs(&mut self, block: Block) {
        let mut cursor = self.function[block].first();
        while let Some(phi) = cursor.filter(|&inst| self.function[inst].opcode() == op::PHI) {
            cursor = self.function[phi].next();
            for index in (1..self.function.operands(phi).len()).step_by(2) {
                let value = self.function.vreg(phi, index);
                if self.is_leaf(value) {
                    let from = self.function.operands(phi)[index + 1].as_block().expect("a block follows each value");
                    (self.point, self.location) = (self.point_before_leaving(from), LocationId::default());
                    let register = self.in_register(value);
                    self.function.set_register(phi, index, register);
                    self.uses.add(register);
                }
            }
        }
    }

    /// An edge that is no branch may be taken from the middle of its block.
    fn point_before_leaving(&self, from: Block) -> Point {
        match self.function[from].successors() {
            edges @ ([_] | [_, _]) if edges.iter().all(|edge| edge.kind == EdgeKind::Branch) => {
                self.function.before_terminators(from)
            }
            _ => self.function.after_phis(from),
        }
    }

    fn materialize_operands(&mut self, inst: Inst) {
        for index in 0..self.function.operands(inst).len() {
            if let Some(leaf) = self.function.operands(inst)[index].virtual_read().filter(|&it| self.is_leaf(it)) {
                let register = self.in_register(leaf);
                self.function.set_register(inst, index, register);
                self.uses.add(register);
            }
        }
    }

    fn materialize(&mut self, destination: Reg, leaf: VReg) {
        if self.function.leaf(leaf) == Some(Leaf::Undefined) {
            self.emit(op::IMPLICIT_DEF, &[Operand::def(destination)]);
        } else {
            self.target.materialize(self, destination, leaf);
        }
    }

    /// The value itself or, for a leaf, a new register that holds it.
    pub fn in_register(&mut self, value: VReg) -> VReg {
        if !self.is_leaf(value) {
            return value;
        }
        let register = self.new_register(self.ty(value));
        self.materialize(register.into(), value);
        register
    }

    /// A new register of the class for `ty`.
    #[inline]
    pub fn new_register(&mut self, ty: Type) -> VReg {
        let register = self.function.new_value(ty);
        self.function.vregs[register].class = self.target.class_of(ty);
        register
    }

    #[inline]
    pub fn new_vreg(&mut self, class: ClassId) -> VReg {
        self.function.new_vreg(class)
    }

    /// A leaf: an integer, the bits of a float, or a splat of either.
    pub fn new_constant(&mut self, ty: Type, value: i64) -> VReg {
        self.function.new_leaf(ty, Leaf::Integer(sign_extend(value, ty.element_bits())))
    }

    /// Emits an instruction. Leaves that it reads are first put in registers.
    #[inline]
    pub fn emit(&mut self, opcode: Opcode, operands: &[Operand]) -> Inst {
        let inst = self.function.insert_located(self.point, self.location, opcode, operands);
        self.count_operands(inst);
        inst
    }

    fn count_operands(&mut self, inst: Inst) {
        let mut has_leaves = false;
        for value in self.function.virtual_reads(inst) {
            self.uses.add(value);
            has_leaves |= self.function.leaf(value).is_some();
        }
        if has_leaves {
            let resume = std::mem::replace(&mut self.point, Point::Before(inst));
            self.materialize_operands(inst);
            self.point = resume;
        }
    }

    /// Emits an instruction whose one result, a new register for `ty`, goes before `sources`.
    pub fn value(&mut self, opcode: Opcode, ty: Type, sources: &[Operand]) -> VReg {
        let result = self.new_register(ty);
        self.define(opcode, result, sources);
        result
    }

    /// Emits an instruction whose one result goes before `sources`.
    #[inline]
    pub fn define(&mut self, opcode: Opcode, result: impl Into<Reg>, sources: &[Operand]) -> Inst {
        let mut operands: SmallVec<[Operand; 8]> = SmallVec::new();
        operands.push(Operand::def(result));
        operands.extend_from_slice(sources);
        self.emit(opcode, &operands)
    }

    /// A copy or, from a leaf, the code that makes it.
    pub fn copy(&mut self, destination: impl Into<Reg>, source: impl Into<Reg>) {
        let source = source.into();
        match source.as_virtual().filter(|&source| self.is_leaf(source)) {
            Some(leaf) => self.materialize(destination.into(), leaf),
            None => _ = self.define(op::COPY, destination, &[Operand::read(source)]),
        }
    }

    /// Runs `emit` before an earlier instruction, whose work it takes over.
    pub fn in_place_of<T>(&mut self, inst: Inst, emit: impl FnOnce(&mut Self) -> T) -> T {
        let resume = (self.point, self.location);
        self.stand_before(inst);
        let result = emit(self);
        (self.point, self.location) = resume;
        result
    }

    /// Emits an instruction that stands for `original`, with the properties that that had beyond its opcode's.
    pub fn emit_as(&mut self, original: Inst, opcode: Opcode, operands: &[Operand]) -> Inst {
        let added = self.function[original].properties - self.function.info(original).properties;
        let inst = self.emit(opcode, operands);
        self.function[inst].properties |= added;
        self.function[inst].access = self.function[original].access;
        self.function[inst].bytes = self.function[original].bytes;
        inst
    }
}
