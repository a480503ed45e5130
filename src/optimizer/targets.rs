//! What passes may ask about the machine of each function. IR for a machine that is not known is optimized for none.

use std::sync::{Mutex, PoisonError};

use llc_ir::{AddressMode, AtomicOp, AtomicUpdate, AttributeListId, GlobalId, Intrinsic, Module, TargetInfo, Type};
use llc_machine_ir::Features;
use rustc_hash::FxHashMap;

use crate::options::Options;
use crate::targets::Architecture;

pub struct Targets {
    architecture: Option<&'static Architecture>,
    features: Mutex<FxHashMap<(String, String), Features>>,
}

impl Targets {
    pub fn new(module: &Module, options: &Options) -> Targets {
        let is_named = !module.triple.is_empty() || options.triple.is_some() || options.architecture.is_some();
        let architecture = Architecture::choose(options, &module.triple).ok().filter(|_| is_named);
        Targets { architecture, features: Mutex::default() }
    }

    pub fn of(&self, module: &Module, function: GlobalId) -> Box<dyn TargetInfo> {
        let Some(architecture) = self.architecture else { return Box::new(UnknownTarget) };
        (architecture.target_info)(self.features(architecture, module, function))
    }

    pub fn feature_names(&self, module: &Module, function: GlobalId) -> Vec<&'static str> {
        self.architecture.map_or(Vec::new(), |it| it.features.names_of(self.features(it, module, function)))
    }

    fn features(&self, architecture: &Architecture, module: &Module, function: GlobalId) -> Features {
        let attributes = module.globals[function].as_function().map_or(AttributeListId::EMPTY, |it| it.attributes);
        let [cpu, list] = ["target-cpu", "target-features"]
            .map(|key| module.attributes[attributes].function.string(key).unwrap_or_default().to_owned());
        // The code generator is the one to complain of a bad name.
        let resolve = |(cpu, list): &(String, String)| {
            architecture.features.resolve(cpu, list).map(|(features, _)| features).unwrap_or_default()
        };
        let mut known = self.features.lock().unwrap_or_else(PoisonError::into_inner);
        *known.entry((cpu, list)).or_insert_with_key(resolve)
    }
}

struct UnknownTarget;

impl TargetInfo for UnknownTarget {
    fn max_atomic_bytes(&self) -> u64 {
        8
    }

    fn selects_atomic_access(&self, _: Type) -> bool {
        true
    }

    fn atomic_update(&self, _: AtomicOp, _: Type, _: bool) -> AtomicUpdate {
        AtomicUpdate::Selected
    }

    fn min_vector_bits(&self) -> u32 {
        128
    }

    fn has_address_mode(&self, mode: AddressMode, _: Type) -> bool {
        mode.scale == 0 && mode.offset == 0
    }

    fn has_square_root(&self, _: Type) -> bool {
        false
    }

    fn is_costly_integer(&self, _: i64, _: Type) -> bool {
        false
    }

    fn vector_function(&self, _: Intrinsic, _: Type) -> Option<&'static str> {
        None
    }
}
