//! What a pass is given: one function, one component of the call graph, or the module.

use cranelift_entity::SecondaryMap;
use llc_ir::{AttributeListId, GlobalId, Module, Statistic, Statistics, TargetInfo};
use llc_opt_core::{Function, Functions, Program, View};
use rustc_hash::FxHashMap;

use crate::globals::GlobalFacts;
use crate::{Options, Parameters};

pub struct Context<'a> {
    pub module: &'a Module,
    pub function: &'a mut Function,
    pub target: &'a dyn TargetInfo,
    /// As of the last module pass.
    pub globals: &'a GlobalFacts,
    pub options: &'a Options,
    pub parameters: &'a Parameters,
    pub statistics: &'a mut Statistics,
}

impl Context<'_> {
    #[inline]
    pub fn view(&self) -> View<'_> {
        self.function.view(self.module)
    }

    pub fn count(&mut self, statistic: &'static Statistic, amount: usize) {
        self.statistics.add(statistic, amount);
    }

    /// `normal`, or 1 under `-minimal-limits`.
    pub fn cap(&self, normal: usize) -> usize {
        self.options.limits.cap(normal)
    }
}

/// What the workers read while they are at components that do not call each other.
pub struct Shared<'a> {
    pub module: &'a Module,
    /// All but those in hand.
    pub functions: &'a Functions,
    /// How many operands and initializers named each function before these components were begun.
    pub references: &'a SecondaryMap<GlobalId, u32>,
    /// Those extensions of a function's machine that the code generator knows, the implied ones too.
    pub features_of: &'a (dyn Fn(GlobalId) -> Vec<&'static str> + Sync),
}

/// Functions that can all reach one another by direct calls. Their other callees are done.
pub struct ComponentContext<'a> {
    pub shared: &'a Shared<'a>,
    pub members: &'a mut [Box<Function>],
    /// Members' attributes, which the module gets when the workers next meet.
    pub new_attributes: &'a mut FxHashMap<GlobalId, AttributeListId>,
    pub options: &'a Options,
    pub parameters: &'a Parameters,
    pub statistics: &'a mut Statistics,
}

impl ComponentContext<'_> {
    /// Those of a member, as the passes so far have left them.
    pub fn attributes_of(&self, member: GlobalId) -> AttributeListId {
        let declared = || self.shared.module.globals[member].as_function().expect("it is a function").attributes;
        self.new_attributes.get(&member).copied().unwrap_or_else(declared)
    }
}

pub struct ModuleContext<'a> {
    pub program: &'a mut Program,
    pub options: &'a Options,
    pub parameters: &'a Parameters,
    pub statistics: &'a mut Statistics,
    /// Takes remarks and listings, in whole lines.
    pub report: &'a dyn Fn(&str),
}
