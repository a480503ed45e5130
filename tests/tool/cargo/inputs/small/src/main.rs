fn main() {
    println!("sum {}", helper::sum(std::hint::black_box(&[3; 100])));
    if let Some(argument) = std::env::args().nth(1) {
        println!("argument {argument}");
        std::process::exit(7);
    }
}
