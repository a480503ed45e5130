//! A table of the instructions that compute each expression.
//!
//! They are added in the preorder of the dominator tree, and only where no earlier one serves. So for the block in hand
//! only the last can be of use, and nothing need be removed when the walk leaves a subtree.

use std::hash::BuildHasher;

use llc_ir::{AttributeKind, Block, Intrinsic, Opcode, Operation, Type, Value};
use llc_opt_core::{Effect, View};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

/// Larger phis are not compared.
const MAX_EDGES: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Head {
    Operation(Operation),
    /// For an operation whose payload is an id that says nothing by being another.
    Opcode(Opcode),
    /// A `getelementptr` of numbers, in whatever types.
    Offset(i64),
    Call(Type, llc_ir::CallingConvention),
    Phi(Block),
}

/// What an instruction computes, whatever its flags and the order of operands that commute.
#[derive(PartialEq, Eq, Hash)]
pub struct Expression {
    head: Head,
    ty: Type,
    words: SmallVec<[u32; 6]>,
}

impl Expression {
    /// Whether `instruction` gives the same whenever its operands are the same, and for a call, memory too.
    #[inline]
    pub fn can_describe(view: View, instruction: Value) -> bool {
        use Operation::*;
        match view.operation(instruction) {
            Binary(_) | FNeg | Cast(_) | ICmp(_) | FCmp(_) | Select | Freeze | GetElementPtr { .. } => true,
            ExtractElement | InsertElement | ShuffleVector | ExtractValue(_) | InsertValue(_) => true,
            Phi => view.operands(instruction).len() <= MAX_EDGES,
            Call(_) => {
                view.ty(instruction) != Type::VOID
                    && !Effect::of(view.call_effects(instruction)).writes()
                    && view.call_site(instruction).bundles.is_empty()
                    && !view.is_must_tail_call(instruction)
                    && !view.result_has(instruction, AttributeKind::NoAlias)
                    && ![AttributeKind::Convergent, AttributeKind::NoMerge, AttributeKind::StrictFp]
                        .iter()
                        .any(|&kind| view.call_has(view.module, instruction, kind))
            }
            _ => false,
        }
    }

    #[inline]
    pub fn of(view: View, instruction: Value) -> Expression {
        Expression::like(view, instruction, view.operation(instruction), view.operands(instruction))
    }

    /// That of `instruction` with another predicate, or other operands that are not constant where its own are.
    #[inline]
    pub fn like(view: View, instruction: Value, operation: Operation, operands: &[Value]) -> Expression {
        let mut words: SmallVec<[u32; 6]> = operands.iter().map(|operand| operand.as_u32()).collect();
        let mut order =
            |first: usize| (words[first] > words[first + 1]).then(|| words.swap(first, first + 1)).is_some();
        let head = match operation {
            Operation::Binary(op) if op.is_commutative() && order(0) => Head::Operation(operation),
            Operation::ICmp(predicate) if order(0) => Head::Operation(Operation::ICmp(predicate.swapped())),
            Operation::FCmp(predicate) if order(0) => Head::Operation(Operation::FCmp(predicate.swapped())),
            Operation::GetElementPtr { .. } => {
                view.constant_offset(instruction).map_or(Head::Operation(operation), |offset| {
                    words.truncate(1);
                    Head::Offset(offset)
                })
            }
            Operation::ExtractValue(list) | Operation::InsertValue(list) => {
                words.extend_from_slice(view.indices(list));
                Head::Opcode(operation.opcode())
            }
            Operation::Call(_) => {
                if view.called_intrinsic(instruction).is_some_and(commutes) {
                    order(1);
                }
                Head::Call(view.call_site(instruction).function_type, view.call_site(instruction).convention)
            }
            Operation::Phi => {
                let mut edges: SmallVec<[_; 6]> = view.block_operands(instruction).iter().zip(words).collect();
                edges.sort_unstable();
                words = edges.into_iter().map(|(_, word)| word).collect();
                Head::Phi(view.block(instruction))
            }
            _ => Head::Operation(operation),
        };
        Expression { head, ty: view.ty(instruction), words }
    }
}

fn commutes(intrinsic: Intrinsic) -> bool {
    use Intrinsic::*;
    matches!(intrinsic, SMax | SMin | UMax | UMin | SAddSat | UAddSat | Fma | FMulAdd)
        || matches!(intrinsic, SAddWithOverflow | UAddWithOverflow | SMulWithOverflow | UMulWithOverflow)
}

struct Entry {
    expression: Expression,
    value: Value,
    /// The one before it with the same hash.
    previous: Option<u32>,
}

pub struct Table {
    latest: FxHashMap<u64, u32>,
    entries: Vec<Entry>,
}

impl Table {
    pub fn with_capacity(capacity: usize) -> Table {
        Table {
            latest: FxHashMap::with_capacity_and_hasher(capacity, FxBuildHasher),
            entries: Vec::with_capacity(capacity),
        }
    }

    /// The values of `expression`, the latest first.
    #[inline]
    pub fn values<'a>(&'a self, expression: &'a Expression) -> impl Iterator<Item = Value> + 'a {
        let first = self.latest.get(&FxBuildHasher.hash_one(expression)).copied();
        let indices = std::iter::successors(first, |&index| self.entries[index as usize].previous);
        let entries = indices.map(|index| &self.entries[index as usize]);
        entries.filter(move |entry| entry.expression == *expression).map(|entry| entry.value)
    }

    #[inline]
    pub fn add(&mut self, expression: Expression, value: Value) {
        let previous = self.latest.insert(FxBuildHasher.hash_one(&expression), self.entries.len() as u32);
        self.entries.push(Entry { expression, value, previous });
    }
}
