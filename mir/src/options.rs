//! The options that code, once selected, depends on. A file states them, and is refused under any others.

use llc_machine_ir::{CodeModel, Options};

use crate::keywords::Keyword;

pub struct Setting {
    pub key: &'static str,
    /// What the user would have to change.
    pub flags: &'static str,
    pub value: String,
}

pub fn decisive(options: &Options) -> [Setting; 5] {
    let code_model = match options.code_model {
        CodeModel::Small => "small".into(),
        CodeModel::Medium { threshold } => format!("medium-{threshold}"),
        CodeModel::Large { threshold } => format!("large-{threshold}"),
    };
    let settings = [
        ("relocationModel", "-relocation-model", options.relocation_model.word().into()),
        ("codeModel", "-code-model or -large-data-threshold", code_model),
        ("framePointer", "-frame-pointer", options.frame_pointer.word().into()),
        ("tailCallOpt", "-tailcallopt", options.guaranteed_tail_calls.word().into()),
        ("features", "-mcpu or -mattr", format!("{:#x}", options.features.0)),
    ];
    settings.map(|(key, flags, value)| Setting { key, flags, value })
}
