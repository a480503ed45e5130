//! How the attributes of two functions decide whether the code of one may stand in the other, and what they become.

use llc_ir::AttributeKind::{self, *};
use llc_ir::{Attribute, AttributeListId, AttributeSet, Module};
use llc_opt_analysis::Shared;
use llc_opt_core::attributes::{self, SetEdits};
use rustc_hash::FxHashMap;

use super::Site;

/// How the code is instrumented.
const SHARED: &[AttributeKind] = &[
    SafeStack,
    ShadowCallStack,
    NoProfile,
    SanitizeAddress,
    SanitizeHwAddress,
    SanitizeMemory,
    SanitizeMemTag,
    SanitizeNumericalStability,
    SanitizeThread,
    SanitizeType,
];
const SHARED_STRINGS: &[&str] = &["denormal-fp-math", "denormal-fp-math-f32", "use-soft-float"];

/// What the caller must have once the callee has it.
const DEMANDS: &[AttributeKind] = &[NoImplicitFloat, SpeculativeLoadHardening, NullPointerIsValid];
const DEMANDED_STRINGS: &[&str] = &["no-jump-tables", "probe-stack", "stack-probe-size"];

/// What the caller keeps only if the callee has it too.
const LICENCES: &[&str] = &[
    "approx-func-fp-math",
    "less-precise-fpmad",
    "no-infs-fp-math",
    "no-nans-fp-math",
    "no-signed-zeros-fp-math",
    "unsafe-fp-math",
];

/// From the strongest down.
const PROTECTORS: [AttributeKind; 3] = [SspReq, SspStrong, Ssp];
const VECTOR_WIDTH: &str = "min-legal-vector-width";

fn strings(set: &AttributeSet) -> &[Attribute] {
    &set.as_slice()[set.as_slice().partition_point(|attribute| matches!(attribute, Attribute::Known(..)))..]
}

/// Whether the two functions are compiled alike, and the caller's machine can run the callee's code.
pub fn are_compatible(Site { caller, callee, .. }: Site, shared: &Shared) -> bool {
    let (ours, theirs) = (&caller.attributes().function, &callee.attributes().function);
    let agrees = |key| ours.string(key) == theirs.string(key);
    let has_processor =
        || matches!(theirs.string("target-cpu"), None | Some("" | "generic" | "x86-64")) || agrees("target-cpu");
    let has_features = || {
        let (given, needed, implied) = (features(ours), features(theirs), (shared.features_of)(caller.function()));
        needed.iter().all(|(name, &is_on)| !is_on || given.get(name) == Some(&true) || implied.contains(name))
            && given.iter().all(|(name, &is_on)| is_on || needed.get(name) == Some(&false))
    };
    let strings_agree = || {
        SHARED_STRINGS.iter().copied().all(agrees) && has_processor() && (agrees("target-features") || has_features())
    };
    SHARED.iter().all(|&kind| ours.has(kind) == theirs.has(kind))
        && (strings(ours) == strings(theirs) || strings_agree())
}

pub fn have_same_machine(Site { caller, callee, .. }: Site) -> bool {
    let (ours, theirs) = (&caller.attributes().function, &callee.attributes().function);
    ["target-cpu", "target-features"].iter().all(|key| ours.string(key) == theirs.string(key))
}

/// Whether each feature that is named is on.
fn features(set: &AttributeSet) -> FxHashMap<&str, bool> {
    let list = set.string("target-features").unwrap_or_default();
    list.split(',').filter_map(|word| word.split_at_checked(1)).map(|(sign, name)| (name, sign == "+")).collect()
}

/// Whether all that the caller's attributes let the optimizer assume holds for the callee's code too.
pub fn keeps_promises(Site { caller, callee, .. }: Site) -> bool {
    let (ours, theirs) = (&caller.attributes().function, &callee.attributes().function);
    let may_spin = ours.has(MustProgress)
        && !ours.has(WillReturn)
        && !theirs.has_any(&[MustProgress, WillReturn])
        && callee.cfg().has_cycles();
    let allows_more = |attribute: &Attribute| {
        forbids_builtins(attribute) && !strings(ours).contains(attribute) && ours.string("no-builtins").is_none()
    };
    !may_spin
        && ours.has(NullPointerIsValid) >= theirs.has(NullPointerIsValid)
        && !strings(theirs).iter().any(allows_more)
}

fn forbids_builtins(attribute: &Attribute) -> bool {
    matches!(attribute, Attribute::String { key, .. } if key.starts_with(b"no-builtin"))
}

/// The caller's attributes, once it has code of a function with the attributes `theirs`.
pub fn merged(module: &Module, caller: AttributeListId, theirs: &AttributeSet) -> AttributeListId {
    let ours = &module.attributes[caller].function;
    let loses_progress = ours.has(MustProgress) && !theirs.has_any(&[MustProgress, WillReturn]);
    let differs = DEMANDS.iter().chain(&PROTECTORS).any(|&kind| theirs.has(kind) && !ours.has(kind));
    if !loses_progress && !differs && strings(ours) == strings(theirs) {
        return caller;
    }
    let demanded = DEMANDS.iter().filter(|&&kind| theirs.has(kind));
    let protector = PROTECTORS.iter().find(|&&kind| ours.has(kind) || theirs.has(kind));
    let flags = demanded.chain(protector).map(|&kind| Attribute::flag(kind));
    let mut set = merged_strings(ours, theirs).without(&PROTECTORS).with(flags);
    if loses_progress {
        set = set.without(&[MustProgress]);
    }
    attributes::edited(module, caller, |list| list.function = set)
}

fn merged_strings(ours: &AttributeSet, theirs: &AttributeSet) -> AttributeSet {
    let mut set = ours.clone();
    for &key in LICENCES.iter().filter(|key| ours.string(key) == Some("true") && theirs.string(key) != Some("true")) {
        set = set.without_string(key);
    }
    let demanded = DEMANDED_STRINGS.iter().filter(|key| matches!(ours.string(key), None | Some("false")));
    set = set.with(demanded.filter_map(|key| Some(attributes::string(key, theirs.string(key)?))));
    let width = |set: &AttributeSet| set.string(VECTOR_WIDTH)?.parse::<u64>().ok();
    match width(ours).zip(width(theirs)) {
        Some((ours, theirs)) => set.with([attributes::string(VECTOR_WIDTH, &ours.max(theirs).to_string())]),
        None => set.without_string(VECTOR_WIDTH),
    }
}
