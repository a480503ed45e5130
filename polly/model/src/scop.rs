//! A static control part: assignments to array elements, in loops whose iterations are known as integer sets.
//!
//! A value that passes from one statement to another lives in an array without subscripts, and a phi is such a variable
//! that is assigned on each edge. So dependences, and the passes that remove them, know only one kind of storage.

use cranelift_entity::{PrimaryMap, entity_impl};
use llc_ir::{Align, Type, Value};
use llc_isl::{Constraint, Map, Set, Space};
use llc_opt_core::address::Base;

use crate::Affine;
use crate::detect::{Parameter, Preload, Region};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ArrayId(u32);
entity_impl!(ArrayId, "A");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct LoopId(u32);
entity_impl!(LoopId, "L");

#[derive(Clone)]
pub struct Scop {
    pub region: Region,
    pub parameters: Vec<Parameter>,
    /// Each with the parameters for which the original code runs it.
    pub preloads: Vec<(Preload, Set)>,
    /// That of the parameters.
    pub space: Space,
    pub arrays: PrimaryMap<ArrayId, Array>,
    /// In the order of the text. Those of one loop stand together.
    pub statements: Vec<Statement>,
    /// Values that are used behind the region, and the variables that hold them at its end.
    pub results: Vec<(Value, ArrayId)>,
    /// Iterations in which the model would be wrong, so that none may exist.
    pub(crate) faults: Vec<Set>,
    /// The accesses to memory as they were before any statement changed, with their iterations.
    pub(crate) footprints: Vec<Footprint>,
}

#[derive(Clone)]
pub(crate) struct Footprint {
    pub domain: Set,
    pub depth: usize,
    pub access: Access,
    pub is_write: bool,
}

#[derive(Clone)]
pub struct Array {
    pub storage: Storage,
    pub element_bytes: u64,
}

#[derive(Clone)]
pub enum Storage {
    Memory {
        base: Base,
        /// The address of one of its accesses.
        sample: Value,
        /// The sizes of all dimensions but the first.
        row_lengths: Vec<Affine>,
        /// Whether every address was reckoned from the base by `inbounds` steps.
        is_in_bounds: bool,
    },
    Variable(Type),
    /// A copy of another array for each iteration of some outer loops, whose iterators are the first subscripts.
    Expansion {
        of: ArrayId,
        depth: usize,
    },
}

#[derive(Clone)]
pub struct Access {
    pub array: ArrayId,
    pub subscripts: Vec<Affine>,
    pub ty: Type,
    pub align: Align,
    /// The load or store that it stands for.
    pub origin: Option<Value>,
}

/// Accesses are equal if they take the same element as the same type.
impl PartialEq for Access {
    fn eq(&self, other: &Access) -> bool {
        self.array == other.array && self.subscripts == other.subscripts && self.ty == other.ty
    }
}

/// `if (guard) target = value`
#[derive(Clone)]
pub struct Statement {
    /// Outermost first.
    pub loops: Vec<LoopId>,
    pub domain: Set,
    /// A condition that depends on data.
    pub guard: Option<Expression>,
    pub target: Access,
    pub value: Expression,
    /// Whose source location it has.
    pub origin: Value,
}

#[derive(Clone, PartialEq)]
pub struct Expression {
    pub kind: Kind,
    pub operands: Vec<Expression>,
}

#[derive(Clone, PartialEq)]
pub enum Kind {
    /// A value from before the region, or a load that is done before it.
    Invariant(Value),
    /// A sum, cut to an integer type.
    Index(Affine, Type),
    Read(Access),
    /// What this instruction computes, from the operands here.
    Instruction(Value),
    /// The same for a call that may set `errno`. It must run, but may do so at any time.
    Maths(Value),
    Not,
    /// The second operand may be poison where the first decides.
    And,
    Or,
}

impl From<Kind> for Expression {
    fn from(kind: Kind) -> Expression {
        Expression { kind, operands: Vec::new() }
    }
}

impl Expression {
    /// Itself and all that it is made of.
    pub fn parts(&self) -> impl Iterator<Item = &Expression> {
        let mut pending = vec![self];
        std::iter::from_fn(move || pending.pop().inspect(|part| pending.extend(part.operands.iter().rev())))
    }

    pub fn as_read(&self) -> Option<&Access> {
        if let Kind::Read(access) = &self.kind { Some(access) } else { None }
    }

    pub fn reads(&self) -> impl Iterator<Item = &Access> {
        self.parts().filter_map(Expression::as_read)
    }

    pub fn sets_errno(&self) -> bool {
        self.parts().any(|part| matches!(part.kind, Kind::Maths(_)))
    }

    /// Puts what `replacement` gives in the place of reads.
    pub fn replace_reads(&mut self, replacement: &mut impl FnMut(&Access) -> Option<Expression>) {
        match self.as_read().and_then(&mut *replacement) {
            Some(other) => *self = other,
            None => self.operands.iter_mut().for_each(|operand| operand.replace_reads(replacement)),
        }
    }
}

impl Statement {
    pub fn depth(&self) -> usize {
        self.loops.len()
    }

    /// How many loops are around both.
    pub fn common_depth(&self, other: &Statement) -> usize {
        self.loops.iter().zip(&other.loops).take_while(|(own, other)| own == other).count()
    }

    /// Each once. A statement with a guard counts as reading its target, which it may leave as it is.
    pub fn reads(&self) -> Vec<&Access> {
        let guarded = self.guard.iter().flat_map(|guard| guard.reads().chain([&self.target]));
        let mut reads = Vec::new();
        for access in self.value.reads().chain(guarded) {
            if !reads.contains(&access) {
                reads.push(access);
            }
        }
        reads
    }

    /// The target, and then the other elements that it reads.
    pub fn accesses(&self) -> impl Iterator<Item = &Access> {
        std::iter::once(&self.target).chain(self.reads().into_iter().filter(|&read| *read != self.target))
    }

    pub fn uses(&self, array: ArrayId) -> bool {
        self.reads().iter().any(|read| read.array == array)
    }

    pub fn touches(&self, array: ArrayId) -> bool {
        self.target.array == array || self.uses(array)
    }

    /// Whether it assigns an element to itself.
    pub fn is_identity(&self) -> bool {
        self.value.as_read() == Some(&self.target) && !self.sets_errno()
    }

    pub fn sets_errno(&self) -> bool {
        self.value.sets_errno()
    }

    /// Puts what `replacement` gives in the place of accesses, the target's included.
    pub fn replace_accesses(&mut self, replacement: impl Fn(&Access) -> Option<Access>) {
        if let Some(target) = replacement(&self.target) {
            self.target = target;
        }
        for expression in self.guard.iter_mut().chain([&mut self.value]) {
            expression.replace_reads(&mut |access| Some(Kind::Read(replacement(access)?).into()));
        }
    }
}

impl Array {
    pub fn is_variable(&self) -> bool {
        matches!(self.storage, Storage::Variable(_))
    }

    pub fn is_memory(&self) -> bool {
        matches!(self.storage, Storage::Memory { .. })
    }
}

impl Scop {
    /// Whether what the array holds at the end of the region matters.
    pub fn is_live_out(&self, array: ArrayId) -> bool {
        self.arrays[array].is_memory() || self.results.iter().any(|result| result.1 == array)
    }

    pub fn writers(&self, array: ArrayId) -> impl Iterator<Item = usize> + '_ {
        (0..self.statements.len()).filter(move |&index| self.statements[index].target.array == array)
    }

    pub fn is_zero(&self, sum: &Affine) -> Constraint {
        Constraint { factors: sum.row(self.parameters.len()), is_equality: true }
    }

    pub fn is_not_negative(&self, sum: &Affine) -> Constraint {
        Constraint { factors: sum.row(self.parameters.len()), is_equality: false }
    }

    pub fn set(&self, depth: usize, constraints: &[Constraint]) -> Set {
        self.space.of_sets(depth).set(constraints)
    }

    /// From all points of a depth to the values of `sums`.
    pub fn function(&self, depth: usize, sums: &[Affine]) -> Map {
        let equation = |(place, sum): (usize, &Affine)| self.is_zero(&sum.plus(-1, &Affine::iterator(depth + place)));
        self.space.of_maps(depth, sums.len()).map(&sums.iter().enumerate().map(equation).collect::<Vec<_>>())
    }

    /// From the iterations of a statement to the elements that they access.
    pub fn elements(&self, statement: &Statement, access: &Access) -> Map {
        self.function(statement.depth(), &access.subscripts).intersect_domain(&statement.domain)
    }

    pub fn depth(&self) -> usize {
        self.statements.iter().map(Statement::depth).max().unwrap_or(0)
    }

    /// When the original code runs an iteration of a statement: its places in the text, with its iterators between
    /// them.
    pub fn original_time(&self, index: usize) -> Vec<Affine> {
        let (statement, mut time) = (&self.statements[index], Vec::new());
        for depth in 0..statement.depth() {
            let first = self.statements.iter().position(|other| other.common_depth(statement) > depth);
            time.extend([Affine::number(first.unwrap_or(index) as i64), Affine::iterator(depth)]);
        }
        time.push(Affine::number(index as i64));
        time.resize(2 * self.depth() + 1, Affine::default());
        time
    }
}
