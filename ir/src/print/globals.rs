//! The head of a module, its variables, aliases and functions.

use rustc_hash::FxHashSet;

use super::Printer;
use crate::spelling::SANITIZERS;
use crate::{CallingConvention, Global, GlobalId, GlobalKind, Linkage, TlsModel, Variable, Visibility};

impl Printer<'_> {
    pub fn heading(&mut self) {
        let module = self.module;
        let settings = [
            ("source_filename = ", &module.source_name[..]),
            ("target datalayout = ", module.layout().as_str().as_bytes()),
            ("target triple = ", module.triple.as_bytes()),
        ];
        let lines = module.assembly.split_inclusive(|&byte| byte == b'\n');
        let assembly = lines.map(|line| ("module asm ", line.strip_suffix(b"\n").unwrap_or(line)));
        for (prefix, text) in settings.into_iter().filter(|setting| !setting.1.is_empty()).chain(assembly) {
            self.string(prefix, text);
            self.put("\n");
        }
    }

    pub fn comdats(&mut self) {
        let (module, mut seen) = (self.module, FxHashSet::default());
        let used = self.state.print_order(module).into_iter().filter_map(|global| module.globals[global].comdat);
        for comdat in used.filter(|&comdat| seen.insert(comdat)) {
            self.name("$", &module.comdats[comdat].name);
            put!(self, " = comdat {}\n", module.comdats[comdat].selection);
        }
    }

    /// Declares what passes have called. Calls state their own types.
    pub fn externals(&mut self) {
        let uses_got = self.module.integer_flag("RtLibUseGOT").is_some_and(|value| value != 0);
        while let Some((_, name)) = self.state.externals.next_undefined() {
            self.put("\ndeclare void ");
            self.name("@", name.as_bytes());
            self.put(if uses_got { "() nonlazybind\n" } else { "()\n" });
        }
    }

    pub fn global(&mut self, id: GlobalId) {
        let global = &self.module.globals[id];
        if global.as_function().is_some() {
            self.put("\n");
            return self.function(id);
        }
        self.global_name(id);
        self.put(" = ");
        self.put_if(global.is_declaration() && global.linkage == Linkage::External, "external ");
        self.binding(global);
        match global.thread_local {
            Some(TlsModel::GeneralDynamic) => self.put("thread_local "),
            Some(model) => put!(self, "thread_local({model}) "),
            None => {}
        }
        self.keyword(global.unnamed_addr.name());
        match global.kind {
            GlobalKind::Variable(ref variable) => self.variable(global, variable),
            GlobalKind::Alias { aliasee: target } | GlobalKind::IFunc { resolver: target } => {
                self.keyword(if matches!(global.kind, GlobalKind::Alias { .. }) { "alias" } else { "ifunc" });
                self.ty(global.value_type);
                self.put(", ");
                let pool = &self.module.constants;
                // An expression states its own type.
                if matches!(pool[target], crate::Constant::Expression(_)) {
                    self.constant(pool, target);
                } else {
                    self.typed_constant(pool, target);
                }
                self.placement(", ", global);
                self.attachments(", ", &global.attachments);
            }
            GlobalKind::Function(_) => {}
        }
        self.put("\n");
    }

    fn binding(&mut self, global: &Global) {
        if global.linkage != Linkage::External {
            self.keyword(global.linkage.name());
        }
        self.put_if(global.is_dso_local && !global.is_implicitly_dso_local(), "dso_local ");
        if global.visibility != Visibility::Default {
            self.keyword(global.visibility.name());
        }
        self.keyword(global.dll_storage.name());
    }

    fn variable(&mut self, global: &Global, variable: &Variable) {
        if global.address_space != 0 {
            put!(self, "addrspace({}) ", global.address_space);
        }
        self.put_if(variable.is_externally_initialized, "externally_initialized ");
        self.keyword(if variable.is_constant { "constant" } else { "global" });
        self.ty(global.value_type);
        if let Some(initializer) = variable.initializer {
            self.put(" ");
            self.constant(&self.module.constants, initializer);
        }
        if let Some(model) = variable.code_model {
            put!(self, ", code_model \"{model}\"");
        }
        for (word, _) in SANITIZERS.iter().filter(|entry| variable.sanitizers.contains(entry.1)) {
            put!(self, ", {word}");
        }
        self.placement(", ", global);
        self.attachments(", ", &global.attachments);
        self.grouped_attributes(&variable.attributes);
    }

    fn placement(&mut self, separator: &str, global: &Global) {
        for (word, name) in [("section ", &global.section), ("partition ", &global.partition)] {
            if let Some(name) = name {
                self.put(separator);
                self.string(word, name);
            }
        }
        if let Some(comdat) = global.comdat.map(|comdat| &self.module.comdats[comdat]) {
            put!(self, "{separator}comdat");
            if *comdat.name != *global.name() {
                self.name("($", &comdat.name);
                self.put(")");
            }
        }
        if let Some(align) = global.align {
            put!(self, "{separator}align {}", align.bytes());
        }
    }

    /// A definition if the printer has a body, and otherwise a declaration.
    pub fn function(&mut self, id: GlobalId) {
        let (module, global) = (self.module, &self.module.globals[id]);
        let Some(function) = global.as_function() else { return };
        self.put(if self.body.is_some() { "define" } else { "declare" });
        self.attachments(" ", if self.body.is_some() { &[] } else { &global.attachments });
        self.put(" ");
        self.binding(global);
        self.out.pop();
        self.convention(function.convention);
        self.prototype(id);
        if !global.unnamed_addr.name().is_empty() {
            put!(self, " {}", global.unnamed_addr);
        }
        self.address_space(" ", global.address_space, module.layout().program_address_space);
        self.grouped_attributes(&module.attributes_of(id).function);
        self.placement(" ", global);
        if let Some(collector) = &function.gc {
            self.string(" gc ", collector);
        }
        let constants = [function.prefix, function.prologue, function.personality];
        for (word, constant) in [" prefix ", " prologue ", " personality "].into_iter().zip(constants) {
            if let Some(constant) = constant {
                self.put(word);
                self.typed_constant(&module.constants, constant);
            }
        }
        if let Some(body) = self.body {
            self.attachments(" ", &body.function_attachments);
            self.put(" {\n");
            body.blocks().for_each(|block| self.block(block));
            self.put("}");
        }
        self.put("\n");
    }

    pub fn convention(&mut self, convention: CallingConvention) {
        if convention != CallingConvention::C {
            put!(self, " {convention}");
        }
    }

    fn prototype(&mut self, id: GlobalId) {
        let (signature, attributes) = (self.module.signature(id), self.module.attributes_of(id));
        self.attributes(&attributes.result);
        self.put(" ");
        self.ty(signature.result);
        self.put(" ");
        self.global_name(id);
        self.put("(");
        self.list(signature.parameters.iter().enumerate(), |printer, (index, &ty)| {
            printer.ty(ty);
            printer.attributes(attributes.parameter(index));
            if let Some(body) = printer.body {
                printer.put(" ");
                printer.value_name(body.argument(index));
            }
        });
        self.end_parameters(signature.is_variadic, signature.parameters.len());
    }
}
