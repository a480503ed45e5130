//! Target-independent passes on machine functions.
