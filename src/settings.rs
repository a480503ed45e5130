//! Works out how each function is compiled, from the command line, the module's flags and its own attributes.

use llc_ir::{Attribute, AttributeKind, AttributeList, AttributeSet, Error, GlobalId, GlobalKind, Module, Result};
use llc_machine_ir::{CodeModel, Features, OptLevel, RelocationModel};
use rustc_hash::FxHashMap;

use crate::options::{FRAME_POINTERS, Options, SizeLevel, one_of};
use crate::reports::Listener;
use crate::targets::Architecture;

/// What promises instrumentation or a protection that no pass provides. Ignoring any would break the promise.
const REFUSED_MODULE_FLAGS: &[&str] = &[
    "kcfi",
    "function_return_thunk_extern",
    "stack-protector-guard",
    "stack-protector-guard-offset",
    "stack-protector-guard-reg",
    "stack-protector-guard-symbol",
];

/// The size above which the System V ABI counts a variable as large.
const LARGE_DATA_THRESHOLD: u64 = 65535;

pub struct FunctionJob {
    pub global: GlobalId,
    pub options: llc_machine_ir::Options,
}

/// What a worker does in one go.
pub enum Job {
    Compile(FunctionJob),
    /// An `available_externally` function gives no code, but must be well formed.
    Check(GlobalId),
    Variables,
}

impl Job {
    pub fn function(&self) -> Option<&FunctionJob> {
        if let Job::Compile(function) = self { Some(function) } else { None }
    }
}

pub struct Settings<'a> {
    module: &'a Module,
    architecture: &'static Architecture,
    listener: &'a dyn Listener,
    /// The options of a function without attributes.
    pub defaults: llc_machine_ir::Options,
    cpu: &'a str,
    default_features: &'a str,
    /// What the command line puts behind a function's own features.
    added_features: String,
    features: FxHashMap<(&'a str, &'a str), Features>,
    warnings: Vec<String>,
}

impl<'a> Settings<'a> {
    pub fn new(
        module: &'a Module,
        architecture: &'static Architecture,
        options: &'a Options,
        listener: &'a dyn Listener,
    ) -> Result<Settings<'a>> {
        if options.needs_tls_descriptors && !architecture.has_tls_descriptors {
            return Err(Error::unsupported(format_args!("-enable-tlsdesc on {}", architecture.names[0])));
        }
        let host = if options.cpu == "native" { architecture.features.host_names() } else { Vec::new() };
        let mut settings = Settings {
            module,
            architecture,
            listener,
            defaults: with_module_flags(module, options.function)?,
            cpu: &options.cpu,
            default_features: &options.default_features,
            added_features: host.join(",") + &options.features,
            features: FxHashMap::default(),
            warnings: Vec::new(),
        };
        settings.defaults.code_model =
            code_model(module, architecture, options, settings.defaults.is_position_independent())?;
        settings.defaults.features = settings.features_of(&options.cpu, &options.default_features)?;
        Ok(settings)
    }

    /// In the order of the output.
    pub fn jobs(&mut self) -> Result<Vec<Job>> {
        let module = self.module;
        let job = |id| {
            let global = &module.globals[id];
            if global.is_declaration_for_linker() {
                return Ok(Job::Check(id));
            }
            let options = self.options_of(&module.attributes_of(id).function);
            let options = options.map_err(|error| error.at(global.position).in_function(global.display_name()))?;
            Ok(Job::Compile(FunctionJob { global: id, options }))
        };
        module.definitions().map(job).chain([Ok(Job::Variables)]).collect()
    }

    fn options_of(&mut self, attributes: &'a AttributeSet) -> Result<llc_machine_ir::Options> {
        let mut options = self.defaults;
        let cpu = attributes.string("target-cpu").filter(|cpu| !cpu.is_empty()).unwrap_or(self.cpu);
        options.features =
            self.features_of(cpu, attributes.string("target-features").unwrap_or(self.default_features))?;
        let tuned_for = attributes.string("tune-cpu").filter(|cpu| !cpu.is_empty()).unwrap_or(cpu);
        options.processor = (self.architecture.processor)(tuned_for);
        if let Some(value) = attributes.string("frame-pointer") {
            let invalid = |reason| Error::new(format!("for the attribute \"frame-pointer\": {reason}"));
            options.frame_pointer = one_of(value, FRAME_POINTERS).map_err(invalid)?;
        }
        if attributes.has(AttributeKind::OptNone) {
            options.level = OptLevel::O0;
        }
        Ok(options)
    }

    fn features_of(&mut self, cpu: &'a str, list: &'a str) -> Result<Features> {
        if let Some(&features) = self.features.get(&(cpu, list)) {
            return Ok(features);
        }
        let (features, warnings) =
            self.architecture.features.resolve(cpu, &format!("{list},{}", self.added_features))?;
        for warning in warnings {
            if !self.warnings.contains(&warning) {
                self.listener.warn(&warning);
                self.warnings.push(warning);
            }
        }
        self.features.insert((cpu, list), features);
        Ok(features)
    }
}

/// Does for `-Os` and `-Oz` what a front end does: gives the attributes to every function that may be optimized.
pub fn ask_for_small_code(module: &mut Module, level: SizeLevel) {
    let kinds: &[_] = match level {
        SizeLevel::Small => &[AttributeKind::OptSize],
        SizeLevel::Smallest => &[AttributeKind::OptSize, AttributeKind::MinSize],
    };
    for global in module.globals.values_mut() {
        let GlobalKind::Function(function) = &mut global.kind else { continue };
        let list = &module.attributes[function.attributes];
        if function.has_body && !list.function.has(AttributeKind::OptNone) {
            let all = list.function.as_slice().iter().cloned().chain(kinds.iter().copied().map(Attribute::flag));
            let list = AttributeList { function: AttributeSet::new(all.collect()), ..list.clone() };
            function.attributes = module.attributes.intern(list);
        }
    }
}

fn with_module_flags(module: &Module, mut options: llc_machine_ir::Options) -> Result<llc_machine_ir::Options> {
    let is_set = |flag| module.integer_flag(flag).is_some_and(|value| value != 0);
    if let Some(flag) =
        REFUSED_MODULE_FLAGS.iter().find(|&&flag| module.flag(flag).is_some_and(|it| it.as_integer() != Some(0)))
    {
        return Err(Error::unsupported(format_args!("the module flag '{flag}'")));
    }
    if options.relocation_model == RelocationModel::Pic && is_set("PIE Level") {
        options.relocation_model = RelocationModel::Pie;
    }
    options.library_calls_use_got = is_set("RtLibUseGOT");
    (options.protects_branches, options.protects_returns) =
        (is_set("cf-protection-branch"), is_set("cf-protection-return"));
    Ok(options)
}

/// The command line beats the module.
fn code_model(module: &Module, architecture: &Architecture, options: &Options, is_movable: bool) -> Result<CodeModel> {
    let in_module = module
        .integer_flag("Code Model")
        .map(|number| llc_ir::CodeModel::ALL.get(number as usize).map_or("unknown", |it| it.name()));
    let threshold = options.large_data_threshold.or(module.integer_flag("Large Data Threshold"));
    let threshold = threshold.unwrap_or(LARGE_DATA_THRESHOLD);
    match options.code_model.as_deref().or(in_module) {
        None | Some("small") => Ok(CodeModel::Small),
        Some(name) => (architecture.code_model)(name, threshold, is_movable)
            .ok_or_else(|| Error::unsupported(format_args!("the {name} code model"))),
    }
}
