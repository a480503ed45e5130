//! Tells what a callee would become at one call, without copying it: which values are known, and which blocks remain.
//!
//! It is one walk in reverse post-order, so that a client can give up as soon as it has seen enough.

use cranelift_entity::EntitySet;
use llc_ir::graph::Cfg;
use llc_ir::{
    AttributeKind, BinaryOp, Block, CastOp, Constant, IntPredicate, Intrinsic, Linkage, Operation, Type, Value,
};
use llc_opt_core::address::Base;
use llc_opt_core::{Function, Int, View};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Site;

/// What holds for a value whenever it is computed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Known {
    /// An integer, or the null pointer.
    Number(Int),
    /// Some other constant. Whatever is computed from constants alone will be folded.
    Constant,
    /// So many bytes into one of the [`Object`]s.
    Address { object: usize, offset: i64 },
}

/// What a pointer argument is reckoned from.
pub struct Object {
    pub base: Base,
    /// The offset at which the address is known not to be null; any, for a variable or a stack slot.
    pub non_null: Option<Option<i64>>,
}

/// What is left of a callee.
pub struct Forecast {
    /// In reverse post-order.
    pub blocks: Vec<Block>,
    known: FxHashMap<Value, Known>,
}

impl Forecast {
    pub fn of(site: Site) -> Forecast {
        Walk::new(site).run(|_, _| true).expect("nothing stops the walk")
    }

    pub fn instructions<'a>(&'a self, callee: &'a Function) -> impl Iterator<Item = Value> + 'a {
        self.blocks.iter().flat_map(|&block| callee.instructions(block))
    }

    /// The value of an argument or an instruction of integer type.
    pub fn number(&self, callee: &Function, value: Value) -> Option<Int> {
        match self.known.get(&value) {
            Some(&Known::Number(number)) if callee.ty(value).is_integer() => Some(number),
            _ => None,
        }
    }
}

pub struct Walk<'a> {
    pub site: Site<'a>,
    pub objects: SmallVec<[Object; 4]>,
    known: FxHashMap<Value, Known>,
    live: EntitySet<Block>,
    /// The one destination of each terminator whose condition is known.
    decided: FxHashMap<Block, Block>,
}

impl<'a> Walk<'a> {
    pub fn new(site: Site<'a>) -> Walk<'a> {
        let (known, decided) = Default::default();
        let mut walk = Walk { site, objects: SmallVec::new(), known, live: EntitySet::new(), decided };
        for (index, argument) in site.callee.arguments().enumerate().filter(|&(_, it)| site.callee.is_used(it)) {
            if let Some(known) = walk.describe_argument(index) {
                walk.known.insert(argument, known);
            }
        }
        walk
    }

    fn describe_argument(&mut self, index: usize) -> Option<Known> {
        let Site { caller, call, .. } = self.site;
        let given = caller.arguments_of(call)[index];
        if caller.argument_has(call, index, AttributeKind::ByVal) {
            return None;
        }
        if caller.ty(given) != Type::PTR || caller.is_zero(given) {
            return constant(caller, given);
        }
        let (base, offset) = caller.base_and_offset(given);
        let is_variable = match base {
            Base::Value(value) => matches!(caller.operation(value), Operation::Alloca { .. }),
            _ => base.as_global(caller).is_some_and(|it| caller.module.globals[it].linkage != Linkage::ExternWeak),
        };
        let non_null = match () {
            _ if is_variable && offset >= 0 && !caller.is_null_valid(Type::PTR) => Some(None),
            _ => caller.argument_has(call, index, AttributeKind::NonNull).then_some(Some(offset)),
        };
        let object = self.objects.iter().position(|object| object.base == base).unwrap_or_else(|| {
            self.objects.push(Object { base, non_null });
            self.objects.len() - 1
        });
        Some(Known::Address { object, offset })
    }

    /// Shows `visit` each instruction that remains or is folded, and gives up when that says so.
    pub fn run(mut self, mut visit: impl FnMut(&Walk, Value) -> bool) -> Option<Forecast> {
        let callee = self.site.callee;
        let (cfg, mut blocks) = (callee.cfg(), Vec::new());
        // A block of a cycle with several entries may come to life after its turn.
        let decides = !callee.loops().has_irreducible_cycles();
        self.live.insert(callee.entry());
        for &block in cfg.reverse_post_order() {
            if !self.live.contains(block) {
                continue;
            }
            blocks.push(block);
            for instruction in callee.instructions(block) {
                if let Some(known) = self.evaluate(&cfg, instruction) {
                    self.known.insert(instruction, known);
                }
                visit(&self, instruction).then_some(())?;
            }
            match self.destination(callee.terminator(block)).filter(|_| decides) {
                Some(destination) => _ = (self.decided.insert(block, destination), self.live.insert(destination)),
                None => self.live.extend(cfg.successors(block).iter().copied()),
            }
        }
        Some(Forecast { blocks, known: self.known })
    }

    pub fn known(&self, value: Value) -> Option<Known> {
        constant(self.site.callee, value).or_else(|| self.known.get(&value).copied())
    }

    pub fn number(&self, value: Value) -> Option<Int> {
        if let Known::Number(number) = self.known(value)? { Some(number) } else { None }
    }

    /// Whether it is a number, or the address of a global.
    pub fn is_constant(&self, value: Value) -> bool {
        match self.known(value) {
            Some(Known::Address { object, .. }) => matches!(self.objects[object].base, Base::Constant(_)),
            known => known.is_some(),
        }
    }

    fn destination(&self, terminator: Value) -> Option<Block> {
        let callee = self.site.callee;
        let (condition, successors) =
            (self.number(*callee.operands(terminator).first()?)?, callee.block_operands(terminator));
        match callee.operation(terminator) {
            Operation::Branch => Some(successors[usize::from(condition.is_zero())]),
            Operation::Switch => {
                let case = callee.cases(terminator).find(|&(case, _)| callee.as_int(case) == Some(condition));
                Some(case.map_or(successors[0], |(_, destination)| destination))
            }
            _ => None,
        }
    }

    fn evaluate(&self, cfg: &Cfg, instruction: Value) -> Option<Known> {
        let callee = self.site.callee;
        let (operands, ty) = (callee.operands(instruction), callee.ty(instruction));
        let exact = match callee.operation(instruction) {
            Operation::Phi => return self.join(cfg, instruction),
            Operation::Select => return self.select(operands),
            Operation::Binary(op) if ty.is_integer() => self.binary(op, instruction).map(Known::Number),
            Operation::ICmp(predicate) if ty == Type::I1 => {
                self.compare(predicate, operands[0], operands[1]).map(|holds| Known::Number(Int::new(1, holds.into())))
            }
            Operation::Cast(op) => self.number(operands[0]).and_then(|number| cast(op, number, ty)).map(Known::Number),
            Operation::Freeze => self.number(operands[0]).map(Known::Number),
            Operation::GetElementPtr { .. } => self.address(instruction),
            Operation::Call(_) if callee.called_intrinsic(instruction) == Some(Intrinsic::IsConstant) => {
                return self
                    .number(operands[1])
                    .filter(|_| callee.ty(operands[1]).is_integer())
                    .map(|_| Known::Number(Int::one(1)));
            }
            _ => None,
        };
        let is_pure =
            || callee.is_speculatable(instruction) || matches!(callee.operation(instruction), Operation::Binary(_));
        exact.or_else(|| (operands.iter().all(|&it| self.is_constant(it)) && is_pure()).then_some(Known::Constant))
    }

    /// An edge that closes a cycle counts as taken, and what it brings is known only if it comes from before.
    fn join(&self, cfg: &Cfg, phi: Value) -> Option<Known> {
        let callee = self.site.callee;
        let block = callee.block(phi);
        let is_taken = |from: Block| match cfg.position(from) < cfg.position(block) {
            true => self.live.contains(from) && self.decided.get(&from).is_none_or(|&to| to == block),
            false => cfg.is_reachable(from),
        };
        let mut received = callee.incoming(phi).filter(|&(value, from)| value != phi && is_taken(from));
        let (first, _) = received.next()?;
        let known = self.known(first)?;
        let is_same = |value| value == first || known != Known::Constant && self.known(value) == Some(known);
        received.all(|(value, _)| is_same(value)).then_some(known)
    }

    fn select(&self, operands: &[Value]) -> Option<Known> {
        match self.number(operands[0]) {
            Some(condition) => self.known(operands[1 + usize::from(condition.is_zero())]),
            None => self.number(operands[1]).filter(|&it| self.number(operands[2]) == Some(it)).map(Known::Number),
        }
    }

    fn binary(&self, op: BinaryOp, instruction: Value) -> Option<Int> {
        let callee = self.site.callee;
        match [0, 1].map(|index| self.number(callee.operand(instruction, index))) {
            [Some(left), Some(right)] => left.binary(op, callee.flags(instruction), right),
            [left, right] => left.or(right).filter(|number| match op {
                BinaryOp::And | BinaryOp::Mul => number.is_zero(),
                BinaryOp::Or => number.is_all_ones(),
                _ => false,
            }),
        }
    }

    fn compare(&self, predicate: IntPredicate, left: Value, right: Value) -> Option<bool> {
        let is_equal = match (self.known(left)?, self.known(right)?) {
            (Known::Number(left), Known::Number(right)) => return Some(left.compare(predicate, right)),
            (Known::Address { object, offset }, Known::Address { object: other, offset: theirs })
                if object == other =>
            {
                offset == theirs
            }
            (Known::Address { object, offset }, Known::Number(_)) => {
                self.objects[object].non_null.filter(|&at| at.map_or(offset >= 0, |at| at == offset)).map(|_| false)?
            }
            _ => return None,
        };
        predicate.is_equality().then_some(is_equal == (predicate == IntPredicate::Eq))
    }

    fn address(&self, instruction: Value) -> Option<Known> {
        let callee = self.site.callee;
        let Known::Address { object, mut offset } = self.known(callee.operand(instruction, 0))? else { return None };
        let fixed = callee.split_offset(instruction, |index, stride| {
            self.number(index).map(|number| offset = offset.wrapping_add(stride.wrapping_mul(number.signed() as i64)))
        })?;
        Some(Known::Address { object, offset: offset.wrapping_add(fixed) })
    }
}

fn constant(view: View, value: Value) -> Option<Known> {
    let (constant, ty) = (view.as_constant(value)?, view.ty(value));
    Some(match constant {
        Constant::Zero if ty == Type::PTR => Known::Number(Int::zero(64)),
        _ => view.as_int(value).filter(|_| ty.is_integer()).map_or(Known::Constant, Known::Number),
    })
}

fn cast(op: CastOp, number: Int, to: Type) -> Option<Int> {
    (to.is_integer() && to.bits() <= Int::MAX_BITS).then_some(())?;
    match op {
        CastOp::Trunc | CastOp::ZExt | CastOp::PtrToInt => Some(number.resize(to.bits())),
        CastOp::SExt => Some(number.resize_signed(to.bits())),
        _ => None,
    }
}
