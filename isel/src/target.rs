//! What selection asks of a target.

use llc_ir::{CallingConvention, Intrinsic, Result};
use llc_machine_ir::{
    Block, ClassId, Features, Inst, MachineFunction, Opcode, Operand, PhysReg, Reg, Slot, Type, Units, VReg,
};
use smallvec::SmallVec;

use crate::Builder;
use crate::call::{Convention, Passing, Usage};
use crate::finalize::Bound;
use crate::legalize::Legality;
use crate::select::Selector;

/// The results of an intrinsic.
pub type Results = SmallVec<[VReg; 2]>;

/// Turns legal generic instructions into the target's.
pub trait Selection: Abi + Legality + Sync {
    /// The class of a value of a legal type. For any other type the answer does not matter.
    fn class_of(&self, ty: Type) -> ClassId;

    /// Emits the code for a generic instruction, which the caller then removes.
    fn select(&self, selector: &mut Selector, inst: Inst) -> Result<()>;

    /// Refuses selected code that the function's features do not allow.
    fn check_selected(&self, _function: &MachineFunction) -> Result<()> {
        Ok(())
    }

    /// Emits the code that puts a leaf, other than an undefined one, in a register. It leaves the flags alone.
    fn materialize(&self, selector: &mut Selector, destination: Reg, leaf: VReg);

    /// Whether a load or store may be wider than its address is aligned.
    fn allows_unaligned(&self, _: Features) -> bool {
        true
    }

    /// Appends a branch on the condition of a `CHOOSE`.
    fn branch_if(&self, function: &mut MachineFunction, from: Block, condition: Operand, to: Block);

    /// For a selected instruction that is a copy of its first use if only that many low bits of it can be set: how many.
    fn unchanged_bits(&self, function: &MachineFunction, inst: Inst) -> Option<u32>;

    /// Which bits a selected instruction can set in the general register that it defines.
    fn bound(&self, function: &MachineFunction, inst: Inst) -> Bound;

    fn has_interleaved_access(&self, _: Features) -> bool {
        false
    }

    /// The instruction that does a `LOAD` or `STORE` of records with so many fields, each in a vector of its own. Its
    /// operands are those vectors and the address.
    fn interleaved_access(&self, _access: Opcode, _field: Type, _fields: u32) -> Option<Opcode> {
        None
    }

    /// Translates a call to one of the target's intrinsics. `name` is what follows `llvm.`. The size of what an argument
    /// with `elementtype` points to follows the arguments.
    fn intrinsic(&self, builder: &mut Builder, name: &str, arguments: &[VReg], results: &[Type]) -> Result<Results>;
}

/// What a variadic function knows of its unnamed arguments.
#[derive(Clone, Copy, Debug)]
pub struct VariadicFrame {
    /// What the named arguments took.
    pub named: Usage,
    /// Where the argument registers are saved.
    pub registers: Slot,
    /// The first unnamed argument on the stack.
    pub stack: Slot,
}

/// The meaning of one letter or `{name}` in a constraint of inline assembly.
#[derive(Clone, Copy, Debug)]
pub enum Constraint {
    /// Any register that holds this type, to which the value is converted.
    Register(Type),
    Fixed(PhysReg, Type),
    /// The first of these that the statement does not otherwise use. Classes have no subsets to leave that to the
    /// allocator.
    OneOf(&'static [PhysReg], Type),
    Memory,
    /// An address in a register, written as a memory operand.
    Address,
    /// A number in this range, both ends included.
    Number(i64, i64),
    /// A number that passes this test.
    NumberIf(fn(i64) -> bool),
    /// A number or a symbol.
    Immediate,
    /// An output that is a condition of the flags.
    Condition(u8),
}

/// What the code that replaces a stack map, or a patch point with `anyregcc`, may destroy.
#[derive(Clone, Copy, Debug)]
pub struct PatchRegisters {
    /// Those that it may write at once, which therefore hold none of the site's values.
    pub scratch: &'static [PhysReg],
    pub clobbers: &'static Units,
}

/// The platform's conventions, which the translator follows.
pub trait Abi {
    fn convention(&self, function: &MachineFunction, convention: CallingConvention) -> Result<&'static Convention>;

    fn passing(&self, function: &MachineFunction, ty: Type) -> Result<Passing>;

    /// Refuses a parameter type that would not be passed as other compilers pass it.
    fn check_public_type(&self, function: &MachineFunction, ty: Type) -> Result<()>;

    fn patch_registers(&self) -> PatchRegisters;

    fn has_vector_registers(&self, function: &MachineFunction) -> bool;

    /// The type of C's `long double`.
    fn long_double(&self) -> Type;

    /// Stores the registers that may hold unnamed arguments, given by their index in the convention's lists.
    fn save_variadic_registers(&self, builder: &mut Builder, named: Usage, integers: &[VReg], floats: &[VReg]) -> Slot;

    /// `va_start`
    fn start_variadic_list(&self, builder: &mut Builder, frame: &VariadicFrame, list: VReg);

    /// The address of the next argument, which is of type `ty`, for `va_arg`. It advances the list.
    fn next_variadic_argument(&self, builder: &mut Builder, list: VReg, ty: Type) -> Result<VReg>;

    fn variadic_list_bytes(&self) -> u32;

    /// Translates a generic intrinsic whose code is the platform's own, such as `returnaddress` or `stackguard`.
    /// `None` if it is not supported.
    fn platform_intrinsic(&self, builder: &mut Builder, intrinsic: Intrinsic, arguments: &[VReg]) -> Option<Results>;

    /// Whether code at a fixed address names symbols by absolute addresses, and so can name one that is null.
    fn has_absolute_addresses(&self) -> bool;

    /// Whether a symbol with local linkage may have an entry in the global offset table.
    fn has_table_entries_for_locals(&self) -> bool {
        true
    }

    /// A return address as a frame has saved it, without any signature.
    fn plain_return_address(&self, _: &mut Builder, saved: VReg) -> VReg {
        saved
    }

    /// Reads the system register of this name or, given an `i64`, writes it. `None` if there is no such register.
    fn access_system_register(&self, _: &mut Builder, _name: &str, _written: Option<VReg>) -> Option<Results> {
        None
    }

    /// A register by its name in assembly.
    fn register_named(&self, name: &str) -> Option<PhysReg>;

    /// What a constraint's `code` means for an operand of type `ty`, for the codes that differ between targets.
    fn constraint(&self, function: &MachineFunction, code: &str, ty: Type) -> Option<Constraint>;

    /// Whether a memory operand of inline assembly may be more than a register.
    fn memory_operands_have_offsets(&self) -> bool;

    /// The text, for either dialect, that sets the `i32` operand `operand` and jumps. It leaves the flags alone.
    fn set_and_jump(&self, operand: usize, value: usize, label: &str) -> String;

    /// An `i8` that is 1 if the [`Constraint::Condition`] holds.
    fn read_condition(&self, builder: &mut Builder, condition: u8) -> VReg;
}
