//! `indirectbr-expand`: turns `indirectbr` into `switch` in functions that must not jump through a register.
//!
//! The blocks that such a function can jump to are numbered from 1, and the number stands for the block's address
//! wherever that is taken: in data, in the function itself, and in any other. Comparing real addresses would not do,
//! since an empty block shares its address with the next. The numbers follow from the body as it is read, so the pass
//! comes first, and a worker can work out those of any function by itself.

use cranelift_entity::EntitySet;
use llc_ir::{Attribute, AttributeSet, Block, BlockLabel, Body, Builder, CastOp, Changed, Constant, ConstantPool};
use llc_ir::{Error, Expression, Flags, GlobalId, GlobalKind, Module, Opcode, Operation, Replacements, Result};
use llc_ir::{Statistic, Type, Value};
use rustc_hash::FxHashMap;

use crate::Context;
use crate::globals::function_mut;

static EXPANDED: Statistic = Statistic { pass: "indirectbr-expand", description: "Indirect branches expanded" };

/// The attribute of the functions that the pass works on.
const MARK: &str = "no-indirect-jumps";

/// Marks `functions`, also so that their switches get no tables, and puts the numbers of their blocks in the data.
pub fn prepare(module: &mut Module, functions: &[GlobalId]) -> Result<()> {
    for &function in functions {
        let mut list = module.attributes_of(function).clone();
        let added = [MARK, "no-jump-tables"]
            .map(|key| Attribute::String { key: key.as_bytes().into(), value: (*b"true").into() });
        list.function = AttributeSet::new([list.function.as_slice(), &added].concat());
        function_mut(module, function).attributes = module.attributes.intern(list);
    }
    let numbers = Numbers::for_pool(module, &module.constants)?;
    if numbers.0.is_empty() {
        return Ok(());
    }
    let numbered = module.constants.substitute(|pool, id| numbers.stand_in(pool, id));
    for global in module.globals.values_mut() {
        let constants = match &mut global.kind {
            GlobalKind::Variable(variable) => [variable.initializer.as_mut(), None],
            GlobalKind::Function(function) => [function.prefix.as_mut(), function.prologue.as_mut()],
            _ => continue,
        };
        constants.into_iter().flatten().for_each(|constant| *constant = numbered[*constant]);
    }
    Ok(())
}

pub fn run(context: &mut Context) -> Result<Changed> {
    let (module, body) = (context.module, &mut *context.body);
    let mut changed = Changed::Nothing;
    if body.constants.has_block_addresses() {
        changed |= number_operands(module, body)?;
    }
    if body.contents().has(Opcode::IndirectBr) && is_marked(module, body.function()) {
        let (numbers, branches) = (numbered_blocks(body), indirect_branches(body).collect::<Vec<_>>());
        branches.iter().for_each(|&branch| expand(module, body, branch, &numbers));
        numbers.keys().for_each(|&block| body.set_label(block, None));
        context.statistics.add(&EXPANDED, branches.len());
        changed = Changed::ControlFlow;
    }
    Ok(changed)
}

fn is_marked(module: &Module, function: GlobalId) -> bool {
    module.attributes_of(function).function.string(MARK) == Some("true")
}

fn indirect_branches(body: &Body) -> impl Iterator<Item = Value> + '_ {
    body.blocks().filter_map(|block| body.last(block)).filter(|&last| body.operation(last) == Operation::IndirectBr)
}

fn numbered_blocks(body: &Body) -> FxHashMap<Block, u64> {
    let mut numbers = FxHashMap::default();
    for &block in indirect_branches(body).flat_map(|branch| body.block_operands(branch)) {
        let next = numbers.len() as u64 + 1;
        numbers.entry(block).or_insert(next);
    }
    numbers
}

struct Numbers(FxHashMap<(GlobalId, BlockLabel), u64>);

impl Numbers {
    /// Those of the marked functions whose blocks are named in `pool`.
    fn for_pool(module: &Module, pool: &ConstantPool) -> Result<Numbers> {
        let (mut numbers, mut seen, mut body) = (FxHashMap::default(), EntitySet::new(), Body::default());
        for id in pool.ids().take_while(|_| pool.has_block_addresses()) {
            if let Constant::BlockAddress { function, .. } = pool[id]
                && seen.insert(function)
                && is_marked(module, function)
            {
                module.load_body(function, &mut body)?;
                let labelled = |(block, number)| Some(((function, body.label(block)?), number));
                numbers.extend(numbered_blocks(&body).into_iter().filter_map(labelled));
            }
        }
        Ok(Numbers(numbers))
    }

    /// The pointer that stands for a constant, if that is the address of a numbered block.
    fn stand_in(&self, pool: &mut ConstantPool, id: llc_ir::ConstantId) -> Option<Constant> {
        let Constant::BlockAddress { function, label } = pool[id] else { return None };
        let operands = Box::new([pool.integer(Type::I64, *self.0.get(&(function, label))?)]);
        let operation = Operation::Cast(CastOp::IntToPtr);
        Some(Constant::Expression(Expression { operation, flags: Flags::empty(), operands, in_range: None }.into()))
    }
}

fn number_operands(module: &Module, body: &mut Body) -> Result<Changed> {
    let numbers = Numbers::for_pool(module, &body.constants)?;
    if numbers.0.is_empty() {
        return Ok(Changed::Nothing);
    }
    let numbered = body.constants.substitute(|pool, id| numbers.stand_in(pool, id));
    let mut replacements = Replacements::new();
    for value in body.values() {
        if let Some(id) = body.constant_id(value) {
            replacements.replace(value, body.constant_value(numbered[id]));
        }
    }
    for branch in body.all_instructions().filter(|&value| body.operation(value).opcode() == Opcode::CallBr) {
        if body.operands(branch).iter().any(|&operand| replacements.resolve(operand) != operand) {
            let refusal = "without indirect jumps, handing a destination of an 'indirectbr' to a 'callbr'";
            return Err(Error::unsupported(refusal).at(body.position(branch)));
        }
    }
    Ok(Changed::instructions_if(replacements.apply(body)))
}

/// The first destination is the default, since no other address can come.
fn expand(module: &Module, body: &mut Body, branch: Value, numbers: &FxHashMap<Block, u64>) {
    let source = body.block_of(branch).expect("a branch is in a block");
    let mut destinations = body.block_operands(branch).to_vec();
    destinations.sort_unstable_by_key(|block| numbers[block]);
    destinations.dedup();
    if destinations.is_empty() {
        return body.redefine(branch, Operation::Unreachable, Type::VOID, &[], &[]);
    }
    if destinations.len() < body.block_operands(branch).len() {
        for phi in destinations.iter().flat_map(|&block| body.phis(block)).collect::<Vec<_>>() {
            let mut is_first = true;
            body.retain_incoming(phi, |_, from| from != source || std::mem::take(&mut is_first));
        }
    }
    let address = body.operand(branch, 0);
    let mut operands = vec![Builder::before(module, body, branch).cast(CastOp::PtrToInt, address, Type::I64)];
    operands.extend(destinations[1..].iter().map(|block| body.integer(Type::I64, numbers[block])));
    body.redefine(branch, Operation::Switch, Type::VOID, &operands, &destinations);
    body.detach(branch, llc_ir::AttachmentKind::PROF);
}
