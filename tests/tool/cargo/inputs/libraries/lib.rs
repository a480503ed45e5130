#[unsafe(no_mangle)]
pub extern "C" fn triangle(rows: u32) -> u32 {
    helper::sum(&(1..=rows).collect::<Vec<_>>())
}
