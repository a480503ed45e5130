//! The shapes of registers, and the rules by which instructions encode them.

/// In the order of the crate's `Shape`.
const NAMES: [&str; 15] = ["W", "X", "B", "H", "S", "D", "Q", "8B", "16B", "4H", "8H", "2S", "4S", "1D", "2D"];

#[derive(Clone, Copy)]
pub struct Shape {
    pub is_general: bool,
    /// The logarithm of an element's bytes.
    pub log: u32,
    /// Zero for a scalar.
    pub lanes: u32,
}

impl Shape {
    pub fn named(name: &str) -> Shape {
        let (lanes, letter) = name.split_at(name.len() - 1);
        let general = "WX".find(letter).map(|index| index + 2);
        let log = general.or("BHSDQ".find(letter)).unwrap_or_else(|| panic!("'{name}' is no shape"));
        Shape { is_general: general.is_some(), log: log as u32, lanes: lanes.parse().unwrap_or(0) }
    }

    pub fn bytes(self) -> u32 {
        self.lanes.max(1) << self.log
    }

    pub fn bits(self, rule: &str) -> u32 {
        let Shape { is_general, log, lanes } = self;
        let is_wide = u32::from(log == 3);
        let is_full = u32::from(lanes << log == 16) << 30;
        // The scalar forms of vector instructions differ from them in two bits.
        let length = if lanes == 0 { 0x5000_0000 } else { is_full };
        let bank = u32::from(!is_general) << 26;
        match rule {
            "fixed" => 0,
            "sf" => is_wide << 31,
            "sfn" => is_wide << 31 | is_wide << 22,
            "x30" => is_wide << 30,
            "x22" => is_wide << 22,
            "type" => [0, 3, 0, 1][log as usize] << 22,
            "q" => length,
            "size" => length | log << 22,
            "sz" => length | is_wide << 22,
            "immh" => length | 8 << 16 << log,
            "imm5" => length | 1 << 16 << log,
            "element" => 1 << 16 << log,
            "load" => bank | (log & 3) << 30 | (log >> 2) << 23,
            "pair" if is_general => is_wide << 31,
            "pair" | "literal" => bank | (log - 2) << 30,
            "elements" => is_full | log << 10,
            "lane" => [0, 0x4000, 0x8000, 0x8400][log as usize],
            _ => panic!("'{rule}' is no rule for shapes"),
        }
    }
}

/// The number and the name of each shape in a list. A small letter stands for the vectors of two or more such elements.
pub fn list(text: &str) -> impl Iterator<Item = (usize, &'static str)> {
    let is_meant = |word: &str, name: &str| {
        name == word || (Shape::named(name).lanes > 1 && name[name.len() - 1..].to_lowercase() == word)
    };
    NAMES.into_iter().enumerate().filter(move |(_, name)| text.split('/').any(|word| is_meant(word, name)))
}
