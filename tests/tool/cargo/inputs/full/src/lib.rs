/// ```
/// assert_eq!(full::divide(42, 6), 7);
/// ```
///
/// ```standalone_crate,should_panic
/// full::divide(1, 0);
/// ```
pub fn divide(dividend: u32, divisor: u32) -> u32 {
    dividend / divisor
}

#[test]
#[should_panic = "divide by zero"]
fn division_by_zero_panics() {
    divide(1, 0);
}
