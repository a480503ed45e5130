//! The procedure call standard (AAPCS64) on Linux, as the translator asks for it.

mod constraints;
pub(crate) mod conventions;
mod passing;
mod platform;
mod variadic;

use llc_ir::{CallingConvention, Intrinsic, Result};
use llc_isel::call::{Convention, Passing, Usage};
use llc_isel::{Abi, Builder, Constraint, PatchRegisters, Results, VariadicFrame};
use llc_machine_ir::{MachineFunction, Operand, PhysReg, Slot, Type, VReg, op};

use crate::{AArch64, features, opcodes};

impl Abi for AArch64 {
    fn convention(&self, _: &MachineFunction, convention: CallingConvention) -> Result<&'static Convention> {
        conventions::named(convention)
    }

    fn passing(&self, function: &MachineFunction, ty: Type) -> Result<Passing> {
        passing::of(function, ty)
    }

    /// There is one width of vector register, so every type goes as other compilers pass it.
    fn check_public_type(&self, _: &MachineFunction, _: Type) -> Result<()> {
        Ok(())
    }

    fn patch_registers(&self) -> PatchRegisters {
        conventions::PATCH_REGISTERS
    }

    fn has_vector_registers(&self, function: &MachineFunction) -> bool {
        function.has_features(features::FP)
    }

    fn long_double(&self) -> Type {
        Type::F128
    }

    fn save_variadic_registers(&self, builder: &mut Builder, _: Usage, integers: &[VReg], floats: &[VReg]) -> Slot {
        variadic::save_registers(builder, integers, floats)
    }

    fn start_variadic_list(&self, builder: &mut Builder, frame: &VariadicFrame, list: VReg) {
        variadic::start(builder, frame, list);
    }

    fn next_variadic_argument(&self, builder: &mut Builder, list: VReg, ty: Type) -> Result<VReg> {
        variadic::next(builder, list, ty)
    }

    fn variadic_list_bytes(&self) -> u32 {
        variadic::LIST_BYTES
    }

    fn platform_intrinsic(&self, builder: &mut Builder, intrinsic: Intrinsic, arguments: &[VReg]) -> Option<Results> {
        platform::translate(builder, intrinsic, arguments)
    }

    fn has_absolute_addresses(&self) -> bool {
        false
    }

    /// GNU as names a local symbol by its section and an offset, and GNU ld drops that offset from an entry unsaid.
    fn has_table_entries_for_locals(&self) -> bool {
        false
    }

    fn plain_return_address(&self, builder: &mut Builder, saved: VReg) -> VReg {
        platform::without_signature(builder, saved)
    }

    fn access_system_register(&self, builder: &mut Builder, name: &str, written: Option<VReg>) -> Option<Results> {
        platform::access_system_register(builder, name, written)
    }

    fn register_named(&self, name: &str) -> Option<PhysReg> {
        constraints::register_named(name)
    }

    fn constraint(&self, _: &MachineFunction, code: &str, ty: Type) -> Option<Constraint> {
        constraints::meaning(code, ty)
    }

    fn memory_operands_have_offsets(&self) -> bool {
        false
    }

    fn set_and_jump(&self, operand: usize, value: usize, label: &str) -> String {
        format!("mov ${{{operand}:w}}, #{value}\n\tb {label}")
    }

    fn read_condition(&self, builder: &mut Builder, condition: u8) -> VReg {
        let word = builder.value(opcodes::CSET_W, Type::I32, &[Operand::Imm(condition.into())]);
        builder.convert(op::TRUNC, Type::I8, word)
    }
}
