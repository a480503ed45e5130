pub enum Shape {
    Circle { radius: u32 },
    Empty,
}

#[inline(never)]
fn report(shape: &Shape, size: u32) -> u32 {
    std::hint::black_box((shape, size)).1
}

#[inline(always)]
fn measure(shape: &Shape, scale: u32) -> u32 {
    let size = if let Shape::Circle { radius } = shape { radius * scale } else { 0 };
    report(shape, size) + scale
}

fn main() {
    let scale = std::env::args().count() as u32 + 1;
    let shapes = std::hint::black_box([Shape::Circle { radius: 21 }, Shape::Empty]);
    println!("{}", measure(&shapes[0], scale));
}
