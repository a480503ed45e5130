//! The targets, and how the flags and a module's triple choose one.

use llc_emit::Emission;
use llc_ir::{DataLayout, Error, Result, TargetInfo};
use llc_isel::Selection;
use llc_machine_ir::CodeModel;
use llc_machine_ir::Features;
use llc_machine_ir::features::FeatureTable;
use llc_machine_ir::processor::Processor;
use llc_machine_passes::frame::FrameLowering;
use llc_machine_passes::module::outliner::Outlining;
use llc_machine_passes::records::Recording;
use llc_machine_passes::ssa::base_registers::SlotBases;
use llc_machine_passes::tuning::Tuning;

use crate::options::{Options, suggestion};
use crate::passes::{self, Pass, Slot};

/// All that the stages of the pipeline ask of a target.
pub trait Backend: Selection + FrameLowering + Outlining + Recording + SlotBases + Tuning + Emission {}

impl<T: Selection + FrameLowering + Outlining + Recording + SlotBases + Tuning + Emission> Backend for T {}

pub struct Architecture {
    /// Its names for `-march` and in triples.
    pub names: &'static [&'static str],
    pub description: &'static str,
    data_layout: &'static str,
    pub backend: &'static dyn Backend,
    /// The model of a name other than `small`, given the size above which data is large and whether the code is
    /// position-independent.
    pub code_model: fn(&str, u64, bool) -> Option<CodeModel>,
    /// Whether the dynamic models of thread-local storage go through descriptors. A target has one way only.
    pub has_tls_descriptors: bool,
    pub passes: &'static [(Slot, Pass)],
    pub target_info: fn(Features) -> Box<dyn TargetInfo>,
    pub features: &'static FeatureTable,
    /// The latency model for a processor's name, unless that is the generic one.
    pub processor: fn(&str) -> Option<&'static Processor>,
}

pub static ARCHITECTURES: &[Architecture] = &[
    Architecture {
        names: &["x86-64", "x86_64", "amd64"],
        description: "64-bit x86, System V ABI, ELF",
        data_layout: "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128",
        backend: &llc_x86_64::X86_64,
        code_model: |name, threshold, _| match name {
            "medium" => Some(CodeModel::Medium { threshold }),
            "large" => Some(CodeModel::Large { threshold }),
            _ => None,
        },
        has_tls_descriptors: false,
        passes: passes::X86_64,
        target_info: |features| Box::new(llc_x86_64::Subtarget { features }),
        features: &llc_x86_64::features::TABLE,
        processor: llc_x86_64::tuning::processor,
    },
    Architecture {
        names: &["aarch64", "arm64"],
        description: "64-bit Arm, little-endian, AAPCS64, ELF",
        data_layout: "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32",
        code_model: |name, _, is_position_independent| match name {
            "tiny" => Some(CodeModel::Small),
            // No relocation gives a position-independent address of 64 bits, but the global offset table holds them.
            "large" if is_position_independent => Some(CodeModel::Medium { threshold: 0 }),
            "large" => Some(CodeModel::Large { threshold: 0 }),
            _ => None,
        },
        backend: &llc_aarch64::AArch64,
        has_tls_descriptors: true,
        passes: passes::AARCH64,
        target_info: |features| Box::new(llc_aarch64::Subtarget { features }),
        features: &llc_aarch64::features::TABLE,
        processor: llc_aarch64::tuning::processor,
    },
];

pub fn host_triple() -> String {
    format!("{}-unknown-linux-gnu", std::env::consts::ARCH)
}

impl Architecture {
    /// `-march` beats `-mtriple`, which beats the module, which beats the host.
    pub fn choose(options: &Options, module_triple: &str) -> Result<&'static Architecture> {
        let triple = options.triple.as_deref().unwrap_or(module_triple);
        let (stated, system) = triple.split_once('-').unwrap_or((triple, ""));
        let stated = if matches!(stated, "" | "unknown") { std::env::consts::ARCH } else { stated };
        let name = options.architecture.as_deref().unwrap_or(stated);
        let Some(architecture) = ARCHITECTURES.iter().find(|known| known.names.contains(&name)) else {
            let names = || ARCHITECTURES.iter().map(|known| known.names[0]);
            let (list, advice) = (names().collect::<Vec<_>>().join(", "), suggestion(name, names(), ""));
            return Err(Error::new(format!("the architecture '{name}' is not supported, only {list}.{advice}")));
        };
        if !is_supported_system(system) {
            return Err(Error::new(format!("the triple '{triple}' is not supported, only 64-bit Linux and bare ELF")));
        }
        Ok(architecture)
    }

    /// What replaces the layout of a module with this triple. An unknown one gets its error once the module is read.
    pub fn layout_for(options: &Options, module_triple: &str) -> Option<DataLayout> {
        Architecture::choose(options, module_triple).ok().map(Architecture::data_layout)
    }

    pub fn data_layout(&self) -> DataLayout {
        DataLayout::parse(self.data_layout).expect("a target's data layout is well formed")
    }
}

/// Judges what follows the architecture in a triple. Any part may be missing, so their places say nothing.
fn is_supported_system(system: &str) -> bool {
    let parts = || system.split('-');
    let changes_abi = |part: &str| ["x32", "ilp32", "macho", "coff"].iter().any(|end| part.ends_with(end));
    let names_no_system = |part| matches!(part, "" | "unknown" | "pc" | "none" | "elf" | "gnu");
    !parts().any(changes_abi) && (parts().any(|part| part == "linux") || parts().all(names_no_system))
}
