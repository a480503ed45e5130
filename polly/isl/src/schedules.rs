//! Schedule trees, and isl's scheduler. Statements are told apart by the names of their sets.

use std::ffi::CStr;

use crate::ast::{Identifier, Name};
use crate::binding::{Context, Result, bind, objects};
use crate::functions::Piecewise;
use crate::sets::{Map, Set, Space, c_string};

objects! {
    pub Schedule = "isl_schedule";
    pub UnionMap = "isl_union_map";
    UnionSet = "isl_union_set";
    UnionFunction = "isl_union_pw_aff";
    UnionFunctions = "isl_multi_union_pw_aff";
    Functions = "isl_multi_pw_aff";
    Constraints = "isl_schedule_constraints";
    Node = "isl_schedule_node";
}

const NODE_BAND: usize = 0;

/// Larger factors and shifts would only let the scheduler fold one loop into another.
const MAX_FACTOR: i32 = 4;
const MAX_SHIFT: i32 = 20;

bind!(Context {
    keep fn maximize_band_depth(is_on: i32) -> () = isl_options_set_schedule_maximize_band_depth;
    keep fn schedule_whole_component(is_on: i32) -> () = isl_options_set_schedule_whole_component;
    keep fn treat_coalescing(is_on: i32) -> () = isl_options_set_schedule_treat_coalescing;
    keep fn max_coefficient(limit: i32) -> () = isl_options_set_schedule_max_coefficient;
    keep fn max_constant_term(limit: i32) -> () = isl_options_set_schedule_max_constant_term;
    keep fn read_identifier(text: &CStr) -> Identifier = isl_id_read_from_str;
});

bind!(Space {
    take pub fn empty_union() -> UnionMap = isl_union_map_empty;
    take fn empty_union_set() -> UnionSet = isl_union_set_empty;
    take fn empty_union_function() -> UnionFunction = isl_union_pw_aff_empty;
});

bind!(UnionMap {
    take pub fn with(map: &Map) -> UnionMap = isl_union_map_add_map;
});

bind!(UnionSet {
    take fn with(set: &Set) -> UnionSet = isl_union_set_add_set;
    take fn into_schedule() -> Schedule = isl_schedule_from_domain;
    take fn into_constraints() -> Constraints = isl_schedule_constraints_on_domain;
});

bind!(UnionFunction {
    take fn with(function: &Piecewise) -> UnionFunction = isl_union_pw_aff_add_pw_aff;
    take fn into_list() -> UnionFunctions = isl_multi_union_pw_aff_from_union_pw_aff;
});

bind!(UnionFunctions {
    lend fn on(space: &Space) -> Functions = isl_multi_union_pw_aff_extract_multi_pw_aff;
});

bind!(Functions {
    keep fn get(index: usize) -> Piecewise = isl_multi_pw_aff_get_pw_aff;
});

bind!(Constraints {
    take fn with_validity(dependences: &UnionMap) -> Constraints = isl_schedule_constraints_set_validity;
    take fn solve() -> Schedule = isl_schedule_constraints_compute_schedule;
});

bind!(Node {
    take fn child(index: usize) -> Node = isl_schedule_node_child;
    take fn under_mark(label: &Identifier) -> Node = isl_schedule_node_insert_mark;
    keep fn schedule() -> Schedule = isl_schedule_node_get_schedule;
    keep fn kind() -> Result<usize> = isl_schedule_node_get_type;
    keep fn member_count() -> Result<usize> = isl_schedule_node_band_n_member;
    keep fn is_permutable() -> Result<bool> = isl_schedule_node_band_get_permutable;
    keep fn members() -> UnionFunctions = isl_schedule_node_band_get_partial_schedule;
});

bind!(Schedule {
    take pub fn then(next: &Schedule) -> Schedule = isl_schedule_sequence;
    take fn under(band: &UnionFunctions) -> Schedule = isl_schedule_insert_partial_schedule;
    take fn restrict(points: &UnionSet) -> Schedule = isl_schedule_intersect_domain;
    keep fn root() -> Node = isl_schedule_get_root;
});

impl Schedule {
    /// The points of one statement, in no order yet.
    pub fn of(parameters: &Space, domain: &Set) -> Schedule {
        parameters.clone().empty_union_set().with(domain).into_schedule()
    }

    /// For the points in these sets alone.
    pub fn within(self, parameters: &Space, sets: impl Iterator<Item = Set>) -> Schedule {
        self.restrict(&sets.fold(parameters.clone().empty_union_set(), |points, set| points.with(&set)))
    }

    /// Puts a loop around it, with a function for each statement.
    pub fn in_loop(self, parameters: &Space, functions: &[Piecewise]) -> Schedule {
        self.under(&functions.iter().fold(parameters.clone().empty_union_function(), UnionFunction::with).into_list())
    }

    /// Names its outermost loop. isl may leave a loop out, so if one has a label, all within it need one too.
    pub fn labelled(self, label: Name) -> Schedule {
        let label = self.context().read_identifier(&c_string(&label.to_string()));
        self.root().child(0).under_mark(&label).schedule()
    }
}

/// Loops that may be put in any order: for each, and for each statement, the factors of an affine function.
pub struct Band(pub Vec<Vec<Vec<i64>>>);

impl Band {
    /// The deepest band of outermost loops around all the statements that no dependence runs against.
    pub fn outermost(parameters: &Space, domains: &[Set], dependences: &UnionMap) -> Result<Option<Band>> {
        let context = parameters.context();
        context.maximize_band_depth(1);
        context.schedule_whole_component(1);
        context.treat_coalescing(0);
        context.max_coefficient(MAX_FACTOR);
        context.max_constant_term(MAX_SHIFT);
        let band = context.attempt(|| {
            let points = domains.iter().fold(parameters.clone().empty_union_set(), UnionSet::with);
            let node = points.into_constraints().with_validity(dependences).solve().root().child(0);
            if node.kind()? != NODE_BAND || !node.is_permutable()? {
                return Ok(None);
            }
            let members = node.members();
            let functions: Vec<Functions> = domains.iter().map(|domain| members.on(&domain.space())).collect();
            let member = |index| functions.iter().map(|it| it.get(index).factors()).collect();
            Ok(Some(Band((0..node.member_count()?).map(member).collect::<Result<_>>()?)))
        });
        band.map(Option::flatten)
    }
}
