//! Checks the peephole rules on integers. `RULES=text` takes only the lines that have that text.

mod exhaustive;
mod model;

use llc_opt_analysis::rules::{Rule, RuleSet};
use llc_opt_analysis::simplify;

fn check_all(set: &RuleSet, check: fn(&Rule) -> Result<(), String>) {
    let wanted = std::env::var("RULES").unwrap_or_default();
    let rules = set.rules.iter().filter(|rule| rule.text.contains(&wanted));
    let faults: Vec<String> =
        rules.filter_map(|rule| Some(format!("{}\n    {}", rule.text, check(rule).err()?))).collect();
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn each_simplification_refines_its_pattern() {
    check_all(&simplify::RULES, exhaustive::check);
}
