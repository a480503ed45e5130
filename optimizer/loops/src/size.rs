//! How much code a loop is, for the passes that copy it.

use llc_ir::graph::{Loop, Loops};
use llc_ir::{Block, CastOp, Intrinsic, Operation, Value};
use llc_opt_core::{View, intrinsics};

/// About how many machine instructions it becomes.
pub fn of_instruction(view: View, instruction: Value) -> u32 {
    let operands = view.operands(instruction);
    match view.operation(instruction) {
        Operation::Phi | Operation::Freeze | Operation::ExtractValue(_) | Operation::Unreachable => 0,
        Operation::Cast(CastOp::Trunc | CastOp::BitCast | CastOp::PtrToInt | CastOp::IntToPtr) => {
            u32::from(view.ty(instruction).is_vector())
        }
        Operation::Cast(CastOp::ZExt | CastOp::SExt) => {
            let is_loaded = matches!(view.operation(operands[0]), Operation::Load(_)) && view.has_one_use(operands[0]);
            u32::from(
                !is_loaded && view.operation(instruction) != Operation::Cast(CastOp::ZExt)
                    || view.ty(instruction).is_vector(),
            )
        }
        Operation::GetElementPtr { .. } => {
            let mut has_index = false;
            let is_scaled =
                |_, stride| (matches!(stride, 1 | 2 | 4 | 8) && !std::mem::replace(&mut has_index, true)).then_some(());
            u32::from(view.split_offset(instruction, is_scaled).is_none())
        }
        Operation::Binary(op) if op.is_division() => 4,
        Operation::Call(_) | Operation::Invoke(_) if view.is_marker(instruction) => 0,
        Operation::Call(_) | Operation::Invoke(_) if is_real_call(view, instruction) => operands.len() as u32,
        Operation::Switch => operands.len() as u32,
        _ => 1,
    }
}

pub fn of_block(view: View, block: Block) -> u32 {
    view.instructions(block).map(|it| of_instruction(view, it)).sum()
}

/// Whether it is a call that stays one.
pub fn is_real_call(view: View, instruction: Value) -> bool {
    let is_library = |it| intrinsics::is_bulk_access(it) || (Intrinsic::Powi..=Intrinsic::Log10).contains(&it);
    view.operation(instruction).call_site().is_some() && view.called_intrinsic(instruction).is_none_or(is_library)
}

#[derive(Clone, Copy, Default)]
pub struct Size {
    pub total: u32,
    pub has_calls: bool,
}

impl Size {
    /// `None` if the loop is larger than `limit`, or cannot be copied and [tidied](crate::tidy).
    pub fn of_loop(view: View, loops: &Loops, id: Loop, limit: u32) -> Option<Size> {
        let mut size = Size::default();
        for &block in loops.blocks(id) {
            view.label(block).is_none().then_some(())?;
            for instruction in view.instructions(block) {
                size.total += of_instruction(view, instruction);
                size.has_calls |= is_real_call(view, instruction);
                let is_slot = matches!(view.operation(instruction), Operation::Alloca { .. });
                (size.total <= limit && !is_slot && view.is_duplicable(instruction)).then_some(())?;
            }
        }
        (!has_irreducible_cycle(view, loops, id)).then_some(size)
    }
}

pub fn has_irreducible_cycle(view: View, loops: &Loops, id: Loop) -> bool {
    loops.has_irreducible_cycles() && {
        let (cfg, dominators) = (view.cfg(), view.dominators());
        let retreats = |from, to| cfg.position(to) <= cfg.position(from) && !dominators.dominates(to, from);
        loops
            .blocks(id)
            .iter()
            .any(|&from| cfg.successors(from).iter().any(|&to| loops.contains(id, to) && retreats(from, to)))
    }
}
