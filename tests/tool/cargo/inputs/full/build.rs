fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-env=FACTORIAL={}", (1..=5).product::<u32>());
}
