//! What the command line asks of the passes on IR.

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Reach thread-local variables through `__emutls_get_address`.
    pub emulates_thread_locals: bool,
    /// Compute the address of each once, in functions that do not ask for that themselves.
    pub hoists_thread_locals: bool,
    /// Leave out landing pads.
    pub drops_exceptions: bool,
    /// Do without indirect jumps, even where the target allows them.
    pub avoids_indirect_jumps: bool,
    /// Call glibc's libmvec for maths on vectors.
    pub has_vector_library: bool,
    /// Ask `__safestack_pointer_address` where the unsafe stack pointer is.
    pub calls_for_unsafe_stack: bool,
}
