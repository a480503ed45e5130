//! Each rule by itself: for all numbers, poison and flags at small widths, and for samples at large ones, its result
//! refines its pattern.

use llc_ir::Flags;
use llc_opt_analysis::rules::{MAX_NODES, Node, Rule, Step, Term};
use llc_opt_core::Int;

use crate::model::{Dice, Instance, allowed_flags, widths};

/// With more cases than this, a pattern is taken at fewer than four bits, or at fewer than three.
const MAX_CASES: [u64; 2] = [5_000, 60_000];
const SAMPLES: usize = 100;

pub fn check(rule: &Rule) -> Result<(), String> {
    let leaves: Vec<usize> =
        (0..rule.pattern.len()).filter(|&place| is_variable(&rule.pattern[place]) || is_number(rule, place)).collect();
    let mut fires = false;
    for flags in flag_choices(rule) {
        for widths in widths(&rule.pattern, &[1, 2, 3, 4]) {
            let choices = |place: usize| (1u64 << widths[place]) + u64::from(!is_number(rule, place));
            let count: u64 = leaves.iter().map(|&place| choices(place)).product();
            let mut instance = Instance { rule, widths: &widths, flags, outcomes: [None; MAX_NODES] };
            for mut case in (0..count).take_while(|_| count <= MAX_CASES[usize::from(!widths.contains(&4))]) {
                for &place in &leaves {
                    let number = case % choices(place);
                    instance.outcomes[place] =
                        (number >> widths[place] == 0).then(|| Int::new(widths[place], number.into()));
                    case /= choices(place);
                }
                fires |= check_case(&mut instance)?;
            }
        }
        let mut dice = Dice(1);
        for widths in widths(&rule.pattern, &[1, 16, 64]).iter().filter(|widths| widths.iter().any(|&bits| bits > 1)) {
            let mut instance = Instance { rule, widths, flags, outcomes: [None; MAX_NODES] };
            for _ in 0..SAMPLES {
                leaves.iter().for_each(|&place| instance.outcomes[place] = Some(dice.number(widths[place])));
                fires |= check_case(&mut instance)?;
            }
        }
    }
    if fires { Ok(()) } else { Err("it never applies".into()) }
}

pub fn is_variable(node: &Node) -> bool {
    matches!(node, Node::Integer | Node::Boolean | Node::Anything)
}

fn is_number(rule: &Rule, place: usize) -> bool {
    matches!(rule.pattern[place], Node::Number)
}

/// Returns whether the rule applies, to a pattern that gives a number.
fn check_case(instance: &mut Instance) -> Result<bool, String> {
    let Ok(before) = instance.evaluate(0) else { return Ok(false) };
    let Some(plan) = instance.rule.plan(instance) else { return Ok(false) };
    let is_refined = instance.run(&plan).is_ok_and(|after| before.is_none() || after == before);
    if !is_refined {
        let show = |(outcome, bits): (&Option<Int>, &u32)| {
            outcome.map_or("poison".into(), |it| format!("i{bits} {}", it.signed()))
        };
        let nodes: Vec<String> = instance.outcomes.iter().zip(instance.widths).map(show).collect();
        let flags = instance.flags.iter().fold(Flags::empty(), |all, &flags| all | flags);
        return Err(format!("it is wrong for {} with {flags:?}", nodes.join(", ")));
    }
    // Each use of undef may be another number, so a variable may not gain any.
    for (index, step) in plan.steps.iter().enumerate() {
        if let Step::Existing(node) = *step
            && !is_number(instance.rule, node.into())
        {
            let uses =
                plan.steps[..index].iter().filter(|it| matches!(it, Step::Existing(other) if *other == node)).count();
            if uses > 0
                && uses
                    > instance
                        .rule
                        .pattern
                        .iter()
                        .filter(|it| matches!(it, Node::Same(other) if *other == node))
                        .count()
            {
                return Err("it repeats a variable".into());
            }
        }
    }
    Ok(before.is_some())
}

/// A flag that a rule does not ask about only makes its pattern more often poison, unless the result keeps that node.
/// Flags act independently, so one at a time is enough.
fn flag_choices(rule: &Rule) -> Vec<[Flags; MAX_NODES]> {
    let mut is_kept = [false; MAX_NODES];
    mark_kept(&rule.result, &mut is_kept);
    let (mut required, mut possible) = ([Flags::empty(); MAX_NODES], [Flags::empty(); MAX_NODES]);
    for (place, node) in rule.pattern.iter().enumerate() {
        if let Node::Operation { kind, flags, optional_flags, ref operands, .. } = *node {
            (required[place], possible[place]) =
                (flags, if is_kept[place] { allowed_flags(kind) } else { optional_flags });
            operands.iter().for_each(|&operand| is_kept[operand as usize] |= is_kept[place]);
        }
    }
    let all = possible.iter().fold(Flags::empty(), |all, &flags| all | flags);
    all.iter()
        .chain([Flags::empty()])
        .map(|flag| std::array::from_fn(|place| required[place] | possible[place] & flag))
        .collect()
}

fn mark_kept(term: &Term, is_kept: &mut [bool]) {
    match term {
        Term::Node(node) => is_kept[*node as usize] = true,
        Term::Like(_, inner) => mark_kept(inner, is_kept),
        Term::Operation(application) => application.operands.iter().for_each(|operand| mark_kept(operand, is_kept)),
        _ => {}
    }
}
