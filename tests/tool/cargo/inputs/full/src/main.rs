struct Guard;

impl Drop for Guard {
    fn drop(&mut self) {
        println!("dropped");
    }
}

fn main() {
    println!("{} {}", env!("FACTORIAL"), macros::count_tokens!(a b c));
    let outcome = std::panic::catch_unwind(|| {
        let _guard = Guard;
        full::divide(1, 0)
    });
    println!("caught: {}", outcome.is_err());
}
