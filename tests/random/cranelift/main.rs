//! Compiles the random tester's scalar programs with Cranelift, for the host.
//!
//! It shares only the reader of IR with llc-rs, and nothing with LLVM, which makes it an oracle for both. Of `llc`'s
//! command line it takes the input and `-o`, and ignores the other flags.

mod function;
mod integers;

use std::collections::HashMap;
use std::error::Error;
use std::process::ExitCode;

use cranelift_codegen::ir::{AbiParam, Signature, types};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_module::{DataDescription, FuncOrDataId, Linkage, Module as _};
use cranelift_object::{ObjectBuilder, ObjectModule};
use llc_ir::{Body, Constant, GlobalId, Module, Type};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

struct Output {
    object: ObjectModule,
    symbols: HashMap<GlobalId, FuncOrDataId>,
}

fn main() -> ExitCode {
    match run(&std::env::args().skip(1).collect::<Vec<_>>()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("llc-cranelift: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: &[String]) -> Result<()> {
    const USAGE: &str = "usage: llc-cranelift INPUT -o OBJECT";
    let input = arguments.iter().find(|argument| !argument.starts_with('-')).ok_or(USAGE)?;
    let object = arguments.iter().skip_while(|argument| *argument != "-o").nth(1).ok_or(USAGE)?;
    let module = llc_ir::read(std::fs::read(input)?).map_err(|error| error.to_string())?;
    let mut output = Output::new()?;
    output.declare(&module)?;
    output.define_functions(&module)?;
    Ok(std::fs::write(object, output.object.finish().emit()?)?)
}

impl Output {
    fn new() -> Result<Output> {
        let mut flags = settings::builder();
        for (name, value) in [("opt_level", "speed"), ("is_pic", "true"), ("enable_verifier", "false")] {
            flags.set(name, value)?;
        }
        let target = cranelift_native::builder()?.finish(settings::Flags::new(flags))?;
        let builder = ObjectBuilder::new(target, "random", cranelift_module::default_libcall_names())?;
        Ok(Output { object: ObjectModule::new(builder), symbols: HashMap::new() })
    }

    fn declare(&mut self, module: &Module) -> Result<()> {
        for (id, global) in module.globals.iter().filter(|(_, global)| global.intrinsic().is_none()) {
            let name = global.display_name();
            let linkage = if global.is_declaration() { Linkage::Import } else { Linkage::Export };
            let symbol = match global.as_variable() {
                Some(variable) => {
                    let Some(Constant::Data(bytes)) = variable.initializer.map(|it| &module.constants[it]) else {
                        return Err(format!("'{name}' is no array of bytes").into());
                    };
                    let (data, mut contents) =
                        (self.object.declare_data(&name, linkage, true, false)?, DataDescription::new());
                    contents.define(bytes.to_vec().into());
                    self.object.define_data(data, &contents)?;
                    FuncOrDataId::Data(data)
                }
                None => {
                    let ty = module.signature(id);
                    let signature = self.signature(ty.parameters.iter().copied(), ty.result)?;
                    FuncOrDataId::Func(self.object.declare_function(&name, linkage, &signature)?)
                }
            };
            self.symbols.insert(id, symbol);
        }
        Ok(())
    }

    fn define_functions(&mut self, module: &Module) -> Result<()> {
        let (mut body, mut context) = (Body::default(), self.object.make_context());
        for id in module.definitions() {
            let FuncOrDataId::Func(function) = self.symbols[&id] else { continue };
            module.load_body(id, &mut body).map_err(|error| error.to_string())?;
            context.func.signature = self.object.declarations().get_function_decl(function).signature.clone();
            function::translate(module, &body, self, &mut context.func)?;
            self.object.define_function(function, &mut context)?;
            self.object.clear_context(&mut context);
        }
        Ok(())
    }

    fn signature(&self, parameters: impl Iterator<Item = Type>, result: Type) -> Result<Signature> {
        let mut signature = self.object.make_signature();
        for ty in parameters {
            signature.params.push(AbiParam::new(carrier(ty)?));
        }
        if result != Type::VOID {
            signature.returns.push(AbiParam::new(carrier(result)?));
        }
        Ok(signature)
    }
}

/// An integer of any width is held in 64 bits, with zeros above it.
fn carrier(ty: Type) -> Result<types::Type> {
    match ty {
        Type::F32 => Ok(types::F32),
        Type::F64 => Ok(types::F64),
        _ if ty.is_pointer() || (ty.is_integer() && ty.bits() <= 64) => Ok(types::I64),
        _ => Err("a type is outside the scalar subset".into()),
    }
}
