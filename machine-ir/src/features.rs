//! Instruction-set extensions and processors, under the names that LLVM gives them.
//!
//! Only the extensions that a target's code knows have a bit. LLVM's other names are accepted: leaving an extension or
//! a tuning hint unused is always correct. Those that ask for other code, as the hardening features do, are refused.

use llc_ir::{Error, Result};

use crate::{Features, Inst, MachineFunction};

pub struct Feature {
    pub name: &'static str,
    pub bit: Features,
    /// All that comes with it, directly or not.
    pub implied: Features,
}

/// Takes `CONSTANT "name": IMPLIED...;` for each feature. Defines the constants, the same again with all that they
/// imply in a module `with_implied`, and the list `KNOWN`.
#[macro_export]
macro_rules! define_features {
    ($($constant:ident $name:literal $(: $($implied:ident)+)?;)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Number { $($constant),* }

        $(pub const $constant: $crate::Features = $crate::Features(1 << Number::$constant as u32);)*

        mod with_implied {
            $(pub const $constant: $crate::Features = super::$constant$($(.union($implied))+)?;)*
        }

        const KNOWN: &[$crate::features::Feature] =
            &[$($crate::features::Feature { name: $name, bit: $constant, implied: with_implied::$constant }),*];
    };
}

/// The features that one of the standard library's macros finds under these names.
#[macro_export]
macro_rules! detect_features {
    ($is_detected:ident; $($name:tt $feature:ident),*) => {
        $crate::features::all([$(if std::arch::$is_detected!($name) { $feature } else { $crate::Features::NONE }),*])
    };
}

pub const fn all<const N: usize>(parts: [Features; N]) -> Features {
    let (mut union, mut index) = (Features::NONE, 0);
    while index < N {
        union = union.union(parts[index]);
        index += 1;
    }
    union
}

/// A target's features and processors. Names are in lists, with spaces between them.
pub struct FeatureTable {
    pub known: &'static [Feature],
    /// The features without a bit, after what they imply.
    pub unused: &'static [(Features, &'static str)],
    /// The features that change the ABI or promise a protection.
    pub refused: &'static str,
    /// What every processor has.
    pub baseline: Features,
    /// The processors, after what they have beyond that.
    pub cpus: &'static [(Features, &'static str)],
    /// The same for the one that runs the compiler.
    pub host: fn() -> Features,
}

fn is_listed(list: &str, name: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == name)
}

fn look_up(lists: &[(Features, &str)], name: &str) -> Option<Features> {
    lists.iter().find(|(_, list)| is_listed(list, name)).map(|&(features, _)| features)
}

fn sorted_names(lists: &[(Features, &'static str)], mut names: Vec<&'static str>) -> Vec<&'static str> {
    names.extend(lists.iter().flat_map(|(_, list)| list.split_ascii_whitespace()));
    names.sort_unstable();
    names
}

impl FeatureTable {
    /// The features of a processor as a list such as `+one,-other` amends them, and a warning for each unknown name.
    pub fn resolve(&self, cpu_name: &str, list: &str) -> Result<(Features, Vec<String>)> {
        let mut warnings = Vec::new();
        let mut features = self.cpu(cpu_name).unwrap_or_else(|| {
            warnings.push(format!("'{cpu_name}' is not a recognized processor for this target (ignoring processor)"));
            self.baseline
        });
        for item in list.split(',').filter(|item| !item.is_empty()) {
            match self.apply(features, item.trim_start_matches(['+', '-']), !item.starts_with('-'))? {
                Some(amended) => features = amended,
                None => {
                    warnings.push(format!("'{item}' is not a recognized feature for this target (ignoring feature)"))
                }
            }
        }
        Ok((features, warnings))
    }

    /// The empty name is the baseline, and `native` the host.
    fn cpu(&self, name: &str) -> Option<Features> {
        Some(match name {
            "" => self.baseline,
            "native" => self.baseline | (self.host)(),
            _ => self.baseline | look_up(self.cpus, name)?,
        })
    }

    /// Turns a feature on with all that it implies, or off with all that implies it. Gives nothing for an unknown name.
    fn apply(&self, features: Features, name: &str, is_enabled: bool) -> Result<Option<Features>> {
        if let Some(feature) = self.known.iter().find(|feature| feature.name == name) {
            let dependents = self.known.iter().filter(|other| other.implied.contains(feature.bit));
            let reduced = dependents.fold(features, |rest, dependent| rest.without(dependent.bit));
            return Ok(Some(if is_enabled { features | feature.implied } else { reduced }));
        }
        if let Some(implied) = look_up(self.unused, name) {
            return Ok(Some(if is_enabled { features | implied } else { features }));
        }
        match is_listed(self.refused, name) {
            true if is_enabled => Err(Error::unsupported(format_args!("the target feature '{name}'"))),
            is_known => Ok(is_known.then_some(features)),
        }
    }

    /// The names that can be turned on, sorted.
    pub fn feature_names(&self) -> Vec<&'static str> {
        sorted_names(self.unused, self.known.iter().map(|feature| feature.name).collect())
    }

    /// Sorted.
    pub fn cpu_names(&self) -> Vec<&'static str> {
        sorted_names(self.cpus, Vec::new())
    }

    pub fn names_of(&self, features: Features) -> Vec<&'static str> {
        self.known.iter().filter(|feature| features.contains(feature.bit)).map(|feature| feature.name).collect()
    }

    pub fn host_names(&self) -> Vec<&'static str> {
        self.names_of(self.baseline | (self.host)())
    }

    /// Fails if the function lacks a feature that the instruction needs.
    #[inline]
    pub fn require(&self, function: &MachineFunction, inst: Inst) -> Result<()> {
        if function.has_features(function.info(inst).features) { Ok(()) } else { Err(self.missing(function, inst)) }
    }

    #[cold]
    fn missing(&self, function: &MachineFunction, inst: Inst) -> Error {
        let info = function.info(inst);
        let missing = self.names_of(info.features.without(function.options.features)).join("' and '");
        Error::new(format!("the instruction {} needs the target feature '{missing}'", info.name))
    }
}
