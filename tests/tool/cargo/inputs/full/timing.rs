fn main() {
    println!("benchmark gives {}", full::divide(std::hint::black_box(91), 7));
}
