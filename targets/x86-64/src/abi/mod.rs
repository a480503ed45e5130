//! The System V ABI and the other conventions of Linux on x86-64, as the translator asks for them.

mod constraints;
mod conventions;
mod passing;
mod platform;
mod variadic;

use llc_ir::{CallingConvention, Intrinsic, Result};
use llc_isel::call::{Convention, Passing, Usage};
use llc_isel::{Abi, Builder, Constraint, PatchRegisters, Results, VariadicFrame};
use llc_machine_ir::{MachineFunction, Operand, PhysReg, Slot, Type, VReg};

use crate::{X86_64, features, opcodes};

impl Abi for X86_64 {
    fn convention(&self, function: &MachineFunction, convention: CallingConvention) -> Result<&'static Convention> {
        conventions::named(function, convention)
    }

    fn passing(&self, function: &MachineFunction, ty: Type) -> Result<Passing> {
        passing::of(function, ty)
    }

    fn check_public_type(&self, function: &MachineFunction, ty: Type) -> Result<()> {
        passing::check_public(function, ty)
    }

    fn patch_registers(&self) -> PatchRegisters {
        conventions::PATCH_REGISTERS
    }

    fn has_vector_registers(&self, function: &MachineFunction) -> bool {
        function.has_features(features::SSE2)
    }

    fn long_double(&self) -> Type {
        Type::F80
    }

    fn save_variadic_registers(&self, builder: &mut Builder, named: Usage, integers: &[VReg], floats: &[VReg]) -> Slot {
        variadic::save_registers(builder, named, integers, floats)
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
        true
    }

    fn register_named(&self, name: &str) -> Option<PhysReg> {
        constraints::register_named(name)
    }

    fn constraint(&self, function: &MachineFunction, code: &str, ty: Type) -> Option<Constraint> {
        constraints::meaning(function, code, ty)
    }

    fn memory_operands_have_offsets(&self) -> bool {
        true
    }

    fn set_and_jump(&self, operand: usize, value: usize, label: &str) -> String {
        format!("$(movl $${value}, ${operand}$|mov ${operand}, {value}$)\n\tjmp {label}")
    }

    fn read_condition(&self, builder: &mut Builder, condition: u8) -> VReg {
        builder.value(opcodes::SETCC_R8, Type::I8, &[Operand::Imm(condition.into())])
    }
}
