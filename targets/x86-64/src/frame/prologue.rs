//! The prologue. It stands at the start of a block, where the flags are dead.

use llc_ir::graph::Probability;
use llc_ir::{Error, Result};
use llc_machine_ir::{Block, FunctionAttributes, MachineFunction, Operand, PhysReg, Point, Role, UnwindState};
use llc_machine_passes::frame::unwind;

use super::{FrameCode, Plan, WORD, pseudos};
use crate::address::Address;
use crate::condition::Condition;
use crate::opcodes;
use crate::registers::{R11, RAX, RBP, RSP, units_of};

pub const PAGE: i64 = 4096;
/// Up to this many pages are probed without a loop.
const UNROLLED_PAGES: i64 = 4;

pub fn insert(plan: &Plan, function: &mut MachineFunction, block: Block) -> Result<()> {
    let state = UnwindState::new(RSP, WORD);
    unwind::set_entry_state(function, state.clone());
    let point = function.after_phis(block);
    let mut code = FrameCode { function, point, state };
    if plan.has_frame_pointer {
        code.push(RBP, 2 * WORD);
        code.add(opcodes::MOV_R64_R64, &[RBP.into(), RSP.into()]);
        code.rebase(RBP, 2 * WORD);
    }
    for (register, depth) in plan.pushes() {
        code.push(register, depth);
    }

    let bytes = plan.body_depth - plan.pushed_depth;
    let slack = plan.realignment.map_or(0, |align| align.bytes() as i64);
    if code.function.attributes.contains(FunctionAttributes::PROBE_STACK) && bytes + slack >= PAGE {
        // Realignment may step over pages too, so those are probed first and given back.
        code.allocate_with_probes(bytes + slack)?;
        if slack > 0 {
            code.grow_stack(-slack);
        }
    } else {
        code.allocate(bytes)?;
    }
    if slack > 0 {
        code.add(opcodes::AND_R64_I, &[RSP.into(), RSP.into(), Operand::Imm(-slack)]);
    }

    for &(register, depth) in &plan.vectors {
        let opcode = pseudos::moves(code.function, register, plan.vector_bytes).store;
        code.store(opcode, plan.address_at_depth(depth), register.into());
        code.state.saved.push((register, -depth as i32));
    }
    if !plan.vectors.is_empty() || (plan.has_frame_pointer && !plan.pushed.is_empty()) {
        code.note_state();
    }
    Ok(())
}

impl FrameCode<'_> {
    /// Under a frame pointer the state need not change at once: the register keeps its value through the prologue.
    fn push(&mut self, register: PhysReg, depth: i64) {
        self.add(opcodes::PUSH_R64, &[register.into()]);
        self.state.saved.push((register, -depth as i32));
        self.note_stack_growth(WORD);
    }

    fn allocate(&mut self, bytes: i64) -> Result<()> {
        if bytes == WORD {
            self.add(opcodes::PUSH_R64, &[Operand::register(RAX, Role::UNDEF)]);
            self.note_stack_growth(WORD);
        } else if i32::try_from(bytes).is_err() {
            let limit = self.compute_limit(bytes)?;
            self.add(opcodes::MOV_R64_R64, &[RSP.into(), limit.into()]);
            self.note_stack_growth(bytes);
        } else if bytes > 0 {
            self.grow_stack(bytes);
        }
        Ok(())
    }

    /// Leaves `rsp - bytes` in r11, in which no convention passes an argument.
    fn compute_limit(&mut self, bytes: i64) -> Result<PhysReg> {
        let is_saved = self.state.saved.iter().any(|&(register, _)| register == R11);
        if !is_saved && self.function.callee_saved.intersects(units_of(&[R11])) {
            return Err(Error::unsupported("a large stack frame in a function that preserves r11"));
        }
        self.add(opcodes::MOV_R64_I, &[R11.into(), Operand::Imm(-bytes)]);
        self.add(opcodes::ADD_R64_R64, &[R11.into(), R11.into(), RSP.into()]);
        Ok(R11)
    }

    /// Touches every page on the way down, so that the guard page cannot be stepped over.
    fn allocate_with_probes(&mut self, bytes: i64) -> Result<()> {
        let pages = bytes / PAGE;
        if pages <= UNROLLED_PAGES {
            (0..pages).for_each(|_| self.probe_page());
        } else {
            self.probe_in_loop(pages)?;
        }
        self.allocate(bytes % PAGE)
    }

    fn probe_page(&mut self) {
        self.grow_stack(PAGE);
        self.store(opcodes::MOV_M64_I, Address::register(RSP, 0), Operand::Imm(0));
    }

    fn probe_in_loop(&mut self, pages: i64) -> Result<()> {
        let limit = self.compute_limit(pages * PAGE)?;
        if self.state.base == RSP {
            self.rebase(limit, self.state.offset + pages * PAGE);
        }
        let (rest, head) = (self.point, self.function.block_of(self.point));
        let body = self.function.new_block();
        let tail = match rest {
            Point::Before(first) => self.function.split_block_before(first),
            Point::End(_) => self.function.new_block(),
        };
        let position = self.function.layout.iter().position(|&block| block == head).expect("the block is laid out");
        self.function.layout[position + 1..].rotate_right(2);
        self.function.append_jump(head, body, Probability::ONE);

        self.point = Point::End(body);
        self.probe_page();
        self.add(opcodes::CMP_R64_R64, &[RSP.into(), limit.into()]);
        self.add(opcodes::JCC, &[Operand::Block(body), Condition::NotEqual.into()]);
        let leaving = Probability::from_ratio(1, pages as u64);
        self.function.add_branch_edge(body, body, leaving.complement());
        self.function.append_jump(body, tail, leaving);

        self.point = self.function.after_phis(tail);
        if self.state.base == limit {
            self.rebase(RSP, self.state.offset);
        }
        Ok(())
    }
}
