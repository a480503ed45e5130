//! Checks the peephole rules on integers. `RULES=text` takes only the lines that have that text, and `ROUNDS=n` tries
//! so many times as many functions.

mod exhaustive;
mod model;
mod sweeps;

use llc_opt_analysis::rules::{Rule, RuleSet};
use llc_opt_analysis::simplify;
use llc_opt_combine::instcombine;

fn check_all(set: &RuleSet, check: impl Fn(&Rule, u64) -> Result<(), String>) {
    let wanted = std::env::var("RULES").unwrap_or_default();
    let rules = set.rules.iter().zip(0..).filter(|(rule, _)| rule.text.contains(&wanted));
    let mut faults: Vec<_> = rules.filter_map(|(rule, seed)| Some((rule.text, check(rule, seed).err()?))).collect();
    faults.dedup_by_key(|(text, _)| *text);
    let report: Vec<String> = faults.iter().map(|(text, fault)| format!("{text}\n    {fault}")).collect();
    assert!(faults.is_empty(), "\n{}", report.join("\n"));
}

fn rounds() -> usize {
    std::env::var("ROUNDS").map_or(1, |text| text.parse().expect("ROUNDS is a number"))
}

#[test]
fn each_rule_refines_its_pattern() {
    check_all(&simplify::RULES, |rule, _| exhaustive::check(rule));
    check_all(&instcombine::RULES, |rule, _| exhaustive::check(rule));
}

#[test]
fn sweeps_over_the_patterns_of_rules_settle_and_refine() {
    for set in [&simplify::RULES, &instcombine::RULES] {
        check_all(set, |rule, seed| sweeps::check(rule, 24 * rounds(), seed).map(drop));
    }
}

#[test]
fn rewrites_that_are_functions_apply_and_refine() {
    check_all(&RuleSet::parse(&[include_str!("shapes.rules")]), |shape, seed| {
        match sweeps::check(shape, 200 * rounds(), seed)? {
            0 => Err("nothing changes it".into()),
            _ => Ok(()),
        }
    });
}

#[test]
fn rewrites_that_are_functions_refine_for_all_small_numbers() {
    check_all(&RuleSet::parse(&[include_str!("shapes.rules")]), |shape, _| sweeps::check_exhaustively(shape));
}
