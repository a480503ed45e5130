//! The intrinsics of x86, of which none is supported.

use llc_ir::{Error, Result};
use llc_isel::{Builder, Results, Selection};
use llc_machine_ir::{Type, VReg};

use crate::X86_64;

impl Selection for X86_64 {
    fn intrinsic(&self, _: &mut Builder, name: &str, _: &[VReg], _: &[Type]) -> Result<Results> {
        Err(Error::unsupported(format_args!("the intrinsic 'llvm.{name}'")))
    }
}
