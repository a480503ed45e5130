//! Machine functions and the target interface.
