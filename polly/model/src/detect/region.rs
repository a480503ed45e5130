//! The blocks of a nest, and which instructions and shapes of loops may occur in them.

use llc_ir::graph::{Loop, Loops};
use llc_ir::{AttributeKind, Block, Intrinsic, Operation, Value};
use llc_opt_analysis::loop_form::hints;
use llc_opt_core::{Effect, Library, View, intrinsics};

use crate::Refusal;

/// The hint on loops that the polyhedral optimizer has made, or has kept as the fallback.
pub const DONE: &str = "polly.done";
/// The hint on an outermost loop that it has modelled and left alone.
pub const SEEN: &str = "polly.seen";

/// These bound the depth of every recursion too.
const MAX_BLOCKS: usize = 100;
const MAX_INSTRUCTIONS: usize = 1000;
const MAX_DEPTH: usize = 8;

/// One or more loops that follow each other. One edge enters it and one leaves it.
#[derive(Clone)]
pub struct Region {
    /// The header of the first loop comes first, and all edges but those back to a header lead forwards.
    pub blocks: Vec<Block>,
    /// The block that is left last.
    pub exiting: Block,
    pub outermost_latches: Vec<Block>,
    pub latches: Vec<Block>,
}

/// The edges into, around and out of a loop.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub entering: Block,
    pub latch: Block,
    pub exiting: Block,
    pub exit: Block,
}

impl Shape {
    pub fn of(view: View, loops: &Loops, of: Loop) -> Result<Shape, Refusal> {
        let header = loops.header(of);
        let refuse = |reason| Refusal::at(view.terminator(header), reason);
        let (inside, outside): (Vec<_>, Vec<_>) = view.predecessors(header).partition(|&it| loops.contains(of, it));
        let (&[latch], &[entering]) = (&inside[..], &outside[..]) else {
            return Err(refuse("a loop has more than one edge into or around it"));
        };
        let edges =
            loops.blocks(of).iter().flat_map(|&from| view.function.successors(from).iter().map(move |&to| (from, to)));
        let mut exits = edges.filter(|&(_, to)| !loops.contains(of, to));
        let (Some((exiting, exit)), None) = (exits.next(), exits.next()) else {
            return Err(refuse("a loop does not have exactly one exit"));
        };
        if loops.innermost(exiting) != Some(of)
            || loops.innermost(latch) != Some(of)
            || !view.dominators().dominates(exiting, latch)
        {
            return Err(refuse("a loop does not test for its end once in each iteration"));
        }
        if !matches!(view.operation(view.terminator(entering)), Operation::Jump | Operation::Branch | Operation::Switch)
        {
            return Err(refuse("a loop is entered by a call or an indirect jump"));
        }
        Ok(Shape { entering, latch, exiting, exit })
    }
}

impl Region {
    pub fn entry(&self) -> Block {
        self.blocks[0]
    }

    pub fn contains(&self, block: Block) -> bool {
        self.blocks.contains(&block)
    }

    pub fn defines(&self, view: View, value: Value) -> bool {
        view.block_of(value).is_some_and(|block| self.contains(block))
    }

    pub fn instructions<'a>(&'a self, view: View<'a>) -> impl Iterator<Item = Value> + 'a {
        self.blocks.iter().flat_map(move |&block| view.function.instructions(block))
    }

    /// The source of the edge into it, and the destination of the edge out of it.
    pub fn neighbours(&self, view: View) -> [Block; 2] {
        let before = view.predecessors(self.entry()).find(|&block| !self.contains(block));
        let after = view.successors(self.exiting).iter().copied().find(|&block| !self.contains(block));
        [before, after].map(|block| block.expect("a region has an edge at each end"))
    }

    /// Those that are used behind it.
    pub fn results<'a>(&'a self, view: View<'a>) -> impl Iterator<Item = Value> + 'a {
        self.instructions(view).filter(move |&value| view.users(value).any(|user| !self.defines(view, user)))
    }

    pub(crate) fn of_loop(view: View, loops: &Loops, outermost: Loop) -> Result<Region, Refusal> {
        let blocks = loops.blocks(outermost);
        if blocks.len() > MAX_BLOCKS {
            return Err("it has too many blocks".into());
        }
        let mut latches = Vec::new();
        for (place, &block) in blocks.iter().enumerate() {
            let inner = loops.innermost(block).expect("it is in a loop");
            if loops.is_header(block) {
                latches.push(Shape::of(view, loops, inner)?.latch);
            }
            if view.successors(block).iter().any(|to| *to != loops.header(inner) && blocks[..=place].contains(to)) {
                return Err(Refusal::at(view.terminator(block), "it has a cycle that is no loop"));
            }
            if (loops.depth(block) - loops.depth(blocks[0])) as usize >= MAX_DEPTH {
                return Err("it is too deep".into());
            }
        }
        let forbids = |&latch: &Block| hints::get(view, latch, "llvm.loop.disable_nonforced").is_some();
        if latches.iter().any(forbids) {
            return Err("a loop asks not to be transformed".into());
        }
        let exiting = Shape::of(view, loops, outermost)?.exiting;
        Ok(Region { blocks: blocks.to_vec(), exiting, outermost_latches: vec![latches[0]], latches })
    }

    /// With `next`, if nothing but straight code lies between them.
    pub(crate) fn joined(&self, view: View, next: &Region) -> Option<Region> {
        let (mut joined, [_, mut block]) = (self.clone(), self.neighbours(view));
        while block != next.entry() && joined.blocks.len() < MAX_BLOCKS {
            let (&[following], Some(_)) = (view.successors(block), view.single_predecessor(block)) else { return None };
            joined.blocks.push(std::mem::replace(&mut block, following));
        }
        joined.blocks.extend(&next.blocks);
        joined.latches.extend(&next.latches);
        joined.outermost_latches.extend(&next.outermost_latches);
        (joined.blocks.len() <= MAX_BLOCKS).then_some(Region { exiting: next.exiting, ..joined })
    }

    /// Returns whether some call may set `errno`.
    pub(crate) fn check_instructions(&self, view: View) -> Result<bool, Refusal> {
        let mut error = None;
        for (count, instruction) in self.instructions(view).enumerate() {
            match role(view, instruction).map_err(|reason| Refusal::at(instruction, reason))? {
                _ if count >= MAX_INSTRUCTIONS => return Err("it has too many instructions".into()),
                Role::Maths(own) if *error.get_or_insert(own) != own => {
                    return Err(Refusal::at(instruction, "errno would depend on the order of its calls"));
                }
                _ => {}
            }
        }
        Ok(error.is_some())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// Control flow, or a hint that the new code goes without.
    Ignored,
    Phi,
    Pure,
    /// It sets `errno` to this if to anything.
    Maths(Errno),
    Load,
    Store,
    Fill,
    Copy,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Errno {
    Domain,
    Range,
}

pub(crate) fn role(view: View, instruction: Value) -> Result<Role, &'static str> {
    use Operation::*;
    let ty = view.accessed(instruction).map_or(view.ty(instruction), |(_, ty)| ty);
    let is_packed = || ty.as_compound().is_none() && view.module.size_of(ty) * 8 == view.module.layout().bits_of(ty);
    match view.operation(instruction) {
        Load(access) | Store(access) if !access.is_plain() => Err("it has a volatile or atomic access"),
        Load(_) | Store(_) if !ty.is_pointer() && !is_packed() => {
            Err("it accesses an aggregate, or a type with padding")
        }
        Load(_) => Ok(Role::Load),
        Store(_) => Ok(Role::Store),
        Jump | Branch => Ok(Role::Ignored),
        Phi => Ok(Role::Phi),
        Call(_) => role_of_call(view, instruction),
        Binary(_) => Ok(Role::Pure),
        Switch => Err("it has a switch"),
        _ if view.is_speculatable(instruction) => Ok(Role::Pure),
        _ => Err("it has an instruction with side effects"),
    }
}

fn role_of_call(view: View, call: Value) -> Result<Role, &'static str> {
    use Library::*;
    let intrinsic = view.called_intrinsic(call);
    let is_tame = view.always_continues(call) && view.is_duplicable(call) && view.call_site(call).bundles.is_empty();
    match (intrinsic, view.library_call(call)) {
        (Some(Intrinsic::Assume | Intrinsic::NoAliasScopeDecl), _) => Ok(Role::Ignored),
        _ if view.is_volatile(call) => Err("it has a volatile or atomic access"),
        (Some(Intrinsic::Memset), _) if view.as_integer(view.arguments_of(call)[1]).is_some() => Ok(Role::Fill),
        (Some(Intrinsic::Memcpy), _) => Ok(Role::Copy),
        (Some(intrinsic), _) if !intrinsics::is_speculatable(intrinsic) => Err("it calls a function with side effects"),
        _ if view.call_is(call, AttributeKind::StrictFp) => Err("it depends on the floating-point environment"),
        _ if is_tame && view.effect(call) == Effect::NONE && view.ty(call) != llc_ir::Type::VOID => Ok(Role::Pure),
        (_, Some(Sqrt | Sqrtf | Sin | Sinf | Cos | Cosf | Acos | Acosf | Fmod | Fmodf)) => {
            Ok(Role::Maths(Errno::Domain))
        }
        (_, Some(Exp | Expf | Exp2 | Exp2f | Expm1 | Expm1f | Sinh | Sinhf | Cosh | Coshf | Hypot | Hypotf)) => {
            Ok(Role::Maths(Errno::Range))
        }
        _ => Err("it calls a function with side effects"),
    }
}
