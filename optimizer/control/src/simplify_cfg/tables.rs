//! Replaces a `switch` that only picks constants for phis by selects, arithmetic, or loads from tables.

use llc_ir::{
    Access, BinaryOp, Block, Builder, CastOp, Constant, ConstantId, Cursor, DllStorage, Flags, IntPredicate, Operation,
    Type, Value,
};
use llc_opt_core::{Int, View, edges};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Simplifier;
use crate::dispatch::Dispatch;
use crate::shapes;

const MIN_CASES: usize = 3;
/// A test for holes pays only with this many.
const MIN_CASES_WITH_HOLES: usize = 4;
const MIN_PERCENT_FILLED: u64 = 40;
const WORD_BITS: u64 = 64;

/// The constants that a `switch` picks.
struct Results {
    join: Block,
    columns: SmallVec<[Column; 2]>,
    /// Whether the default cannot be taken.
    is_closed: bool,
}

struct Column {
    phi: Value,
    /// One for each case.
    values: Vec<Value>,
    /// `None` unless the default, too, only picks a constant.
    default: Option<Value>,
}

/// How an index becomes a result.
enum Formula {
    Same(Value),
    Linear {
        start: Int,
        step: Int,
    },
    /// The entries side by side in one word.
    Packed(u64),
    Table(Vec<Option<Value>>),
}

pub(super) fn is_dense(case_count: usize, last_index: u64) -> bool {
    case_count as u64 * 100 / MIN_PERCENT_FILLED > last_index
}

/// The least case, and how far each lies above it, as signed or unsigned numbers, whichever lie closer.
pub(super) fn numbered(view: View, dispatch: &Dispatch) -> Option<(Int, Vec<u64>)> {
    let numbers: Vec<Int> = dispatch.cases.iter().map(|case| view.as_int(case.constant)).collect::<Option<_>>()?;
    let above = |start: Int| numbers.iter().map(move |&number| (number - start).unsigned());
    let least = |is_signed| numbers.iter().copied().min_by(|first, &second| first.order(second, is_signed));
    let start = [least(false)?, least(true)?].into_iter().min_by_key(|&start| above(start).max())?;
    Some((start, above(start).map(|index| index.try_into().ok()).collect::<Option<_>>()?))
}

impl Simplifier<'_> {
    /// For two cases and one phi.
    pub(super) fn select_results(&mut self, block: Block) -> bool {
        let switch = self.function.terminator(block);
        if self.function.cases(switch).len() != 2 {
            return false;
        }
        let dispatch = Dispatch::of_switch(self.view(), switch);
        let Some(Results { join, columns, is_closed }) = Results::of(self.view(), block, &dispatch) else {
            return false;
        };
        let [Column { phi, values, default }] = &columns[..] else { return false };
        let Some(otherwise) = default.or(is_closed.then_some(values[1])) else { return false };
        let mut builder = self.function.before(self.module, switch);
        let mut test = |index: usize| builder.icmp(IntPredicate::Eq, dispatch.value, dispatch.cases[index].constant);
        let (first, second) = (test(0), (!is_closed).then(|| test(1)));
        let result = match second {
            None => builder.select(first, values[0], otherwise),
            Some(second) if values[0] == values[1] => {
                let either = builder.binary(BinaryOp::Or, first, second);
                builder.select(either, values[0], otherwise)
            }
            Some(second) => {
                let rest = builder.select(second, values[1], otherwise);
                builder.select(first, values[0], rest)
            }
        };
        drop(builder);
        let exit = self.add_exit(block, join);
        self.function.add_incoming(*phi, result, exit);
        self.jump_instead(block, exit);
        true
    }

    pub(super) fn look_up_results(&mut self, block: Block) -> bool {
        self.look_up(block).is_some()
    }

    fn look_up(&mut self, block: Block) -> Option<()> {
        let view = self.view();
        let switch = Some(view.terminator(block)).filter(|&it| view.cases(it).len() >= MIN_CASES)?;
        let dispatch = Dispatch::of_switch(view, switch);
        let results = Results::of(view, block, &dispatch)?;
        let (mut start, mut indices) = numbered(view, &dispatch)?;
        let mut last = indices.iter().copied().max()?;
        (last < WORD_BITS || is_dense(indices.len(), last)).then_some(())?;
        let fills_holes = results.is_closed || results.columns.iter().all(|column| column.default.is_some());
        // A few more entries in a word save the subtraction.
        let fits_word = |size: u128| results.columns.iter().all(|it| is_packable(view.ty(it.phi), size));
        if fills_holes && !start.is_negative() && fits_word(start.unsigned() + u128::from(last) + 1) {
            let skipped = start.unsigned() as u64;
            last += skipped;
            indices.iter_mut().for_each(|index| *index += skipped);
            start = start.with(0);
        }
        let size = last + 1;
        let needs_mask = !fills_holes && size > indices.len() as u64;
        let formulas: Vec<Formula> = results.columns.iter().map(|it| Formula::of(view, it, &indices, size)).collect();
        let allows_tables = self.settings.makes_tables
            && is_dense(indices.len(), last)
            && view.attributes().function.string("no-jump-tables") != Some("true");
        let is_allowed = |formula: &Formula| match formula {
            Formula::Table(_) => allows_tables,
            Formula::Packed(_) => self.settings.makes_tables,
            _ => true,
        };
        let ty = view.ty(dispatch.value);
        let is_mask_too_dear = indices.len() < MIN_CASES_WITH_HOLES || size > WORD_BITS;
        if !formulas.iter().all(is_allowed) || needs_mask && is_mask_too_dear || ty.bits() > 64 {
            return None;
        }

        let exit = self.add_exit(block, results.join);
        let offset = self.function.int(ty, -start);
        let mut builder = self.function.before(self.module, switch);
        let index =
            if start.is_zero() { dispatch.value } else { builder.binary(BinaryOp::Add, dispatch.value, offset) };
        drop(builder);
        for (column, formula) in results.columns.iter().zip(&formulas) {
            let (ty, jump) = (self.function.ty(column.phi), self.function.terminator(exit));
            let result = formula.emit(&mut self.function.before(self.module, jump), index, ty);
            self.function.add_incoming(column.phi, result, exit);
        }
        let mut entry = exit;
        if needs_mask {
            entry = self.add_hole_test(block, index, &indices, [exit, dispatch.default]);
        }
        if results.is_closed || u128::from(size) >> ty.bits() != 0 {
            self.jump_instead(block, entry);
        } else {
            let bound = self.function.integer(ty, size);
            let is_inside = self.function.before(self.module, switch).icmp(IntPredicate::Ult, index, bound);
            let weights = dispatch.default_weight.map(|rest| [dispatch.cases.iter().map(|it| it.weight).sum(), rest]);
            shapes::set_branch(self.module, self.function, block, (is_inside, [entry, dispatch.default]), weights);
        }
        Some(())
    }

    /// A new block that jumps to `join`, whose phis are not told.
    fn add_exit(&mut self, block: Block, join: Block) -> Block {
        let (exit, location) =
            (self.function.add_block_after(block), self.function.location(self.function.terminator(block)));
        self.function.at(self.module, Cursor::End(exit), location).jump(join);
        exit
    }

    fn jump_instead(&mut self, block: Block, to: Block) {
        shapes::set_terminator(self.function, block, Operation::Jump, &[], &[to]);
        self.function.detach(self.function.terminator(block), llc_ir::AttachmentKind::PROF);
    }

    /// A new block that tells whether `index` is among `indices`.
    fn add_hole_test(&mut self, block: Block, index: Value, indices: &[u64], [found, default]: [Block; 2]) -> Block {
        let (test, location) =
            (self.function.add_block_after(block), self.function.location(self.function.terminator(block)));
        let mask = Formula::Packed(indices.iter().fold(0, |mask, index| mask | 1 << index));
        let mut builder = self.function.at(self.module, Cursor::End(test), location);
        let is_case = mask.emit(&mut builder, index, Type::I1);
        builder.branch(is_case, found, default);
        drop(builder);
        edges::add_edge_like(self.function, test, default, block, |value| value);
        test
    }
}

fn is_packable(ty: Type, size: u128) -> bool {
    ty.is_integer() && size.saturating_mul(ty.bits().into()) <= WORD_BITS.into()
}

impl Results {
    fn of(view: View, block: Block, dispatch: &Dispatch) -> Option<Results> {
        // The edge by which the phis are reached.
        let last_edge = |to: Block| match shapes::jump_target(&view, to).filter(|_| shapes::is_bare(&view, to)) {
            Some(join) => (to, join),
            None => (block, to),
        };
        let join = last_edge(dispatch.cases[0].to).1;
        dispatch.cases.iter().all(|case| last_edge(case.to).1 == join).then_some(())?;
        let column = |phi| {
            let incoming: FxHashMap<Block, Value> = view.incoming(phi).map(|(value, from)| (from, value)).collect();
            let result = |to, constant: Option<Value>| {
                let (source, _) = Some(last_edge(to)).filter(|edge| edge.1 == join)?;
                let value = incoming[&source];
                if value == dispatch.value { constant } else { Some(value) }
            };
            let values: Vec<Value> =
                dispatch.cases.iter().map(|it| result(it.to, Some(it.constant))).collect::<Option<_>>()?;
            let is_uniform = values.iter().all(|&value| value == values[0]);
            let default = result(dispatch.default, None).filter(|&value| match is_entry(view, values[0]) {
                true => is_entry(view, value),
                false => value == values[0],
            });
            (is_uniform || values.iter().all(|&value| is_entry(view, value))).then_some(Column { phi, values, default })
        };
        let columns: SmallVec<[Column; 2]> = view.phis(join).map(column).collect::<Option<_>>()?;
        (!columns.is_empty()).then(|| Results {
            join,
            columns,
            is_closed: shapes::is_dead_end(&view, dispatch.default),
        })
    }
}

/// Whether the linker can put `value` in a table.
fn is_entry(view: View, value: Value) -> bool {
    let ty = view.ty(value);
    let Some(id) =
        view.constant_id(value).filter(|_| ty.is_pointer() || !ty.is_vector() && (1..=64).contains(&ty.bits()))
    else {
        return false;
    };
    match view.constants[llc_opt_core::address::split_constant(view.module, &view.constants, id).0] {
        Constant::Integer(_) | Constant::Float(_) | Constant::Zero | Constant::Undef | Constant::Poison => true,
        Constant::Global(global) => {
            let global = &view.module.globals[global];
            global.thread_local.is_none() && global.dll_storage != DllStorage::Import
        }
        _ => false,
    }
}

impl Formula {
    fn of(view: View, column: &Column, indices: &[u64], size: u64) -> Formula {
        let defined = |value: Value| Some(value).filter(|&it| !view.is_undefined(it));
        let mut entries = vec![column.default.and_then(defined); size as usize];
        indices.iter().zip(&column.values).for_each(|(&index, &value)| entries[index as usize] = defined(value));
        let filled = || (0u64..).zip(&entries).filter_map(|(index, entry)| Some((index, (*entry)?)));
        let Some((_, first)) = filled().next() else { return Formula::Same(least_undefined(view, column)) };
        if filled().all(|(_, value)| value == first) {
            return Formula::Same(first);
        }
        let numbers: Option<Vec<(u64, Int)>> = filled().map(|(index, it)| Some((index, view.as_int(it)?))).collect();
        let Some(numbers) = numbers else { return Formula::Table(entries) };
        let (origin, value) = numbers[0];
        let step = numbers[1].1 - value;
        let start = value - step * step.with(origin.into());
        if numbers.iter().all(|&(index, value)| value == start + step * step.with(index.into())) {
            Formula::Linear { start, step }
        } else if is_packable(view.ty(first), size.into()) {
            let place = |&(index, value): &(u64, Int)| (value.unsigned() as u64) << (index * u64::from(value.bits()));
            Formula::Packed(numbers.iter().map(place).sum())
        } else {
            Formula::Table(entries)
        }
    }

    fn emit(&self, builder: &mut Builder, index: Value, ty: Type) -> Value {
        match self {
            Formula::Same(value) => *value,
            Formula::Linear { start, step } => {
                let mut result = builder.resize(CastOp::ZExt, index, ty);
                for (op, number, neutral) in [(BinaryOp::Mul, step, 1), (BinaryOp::Add, start, 0)] {
                    if number.unsigned() != neutral {
                        let number = number.to_value(builder.body, ty);
                        result = builder.binary(op, result, number);
                    }
                }
                result
            }
            Formula::Packed(word) => {
                let mut shift = builder.resize(CastOp::ZExt, index, Type::I64);
                if ty != Type::I1 {
                    shift = builder.binary_immediate(BinaryOp::Mul, shift, ty.bits().into());
                }
                let word = builder.body.integer(Type::I64, *word);
                let shifted = builder.binary(BinaryOp::LShr, word, shift);
                builder.resize(CastOp::ZExt, shifted, ty)
            }
            Formula::Table(entries) => {
                let filler = builder.body.zero(ty);
                let member = |entry: &Option<Value>| builder.body.constant_id(entry.unwrap_or(filler));
                let members: Option<std::sync::Arc<[ConstantId]>> = entries.iter().map(member).collect();
                let array = builder.module.types.array(ty, entries.len() as u64);
                let contents =
                    builder.body.constants.intern(array, Constant::Aggregate(members.expect("entries are constants")));
                let table = builder.body.constant(Type::PTR, Constant::Literal(contents));
                let index = builder.resize(CastOp::ZExt, index, Type::I64);
                let address = builder.gep(ty, table, &[index]);
                builder.body.set_flags(address, Flags::INBOUNDS | Flags::NUSW | Flags::NUW);
                builder.load(ty, address, Access::plain(builder.module.align_of(ty)))
            }
        }
    }
}

/// For a column without a defined entry: `undef` if it has one, as poison may not stand for that.
fn least_undefined(view: View, column: &Column) -> Value {
    let mut all = column.values.iter().copied().chain(column.default);
    all.find(|&it| view.as_constant(it) == Some(&Constant::Undef)).unwrap_or(column.values[0])
}
