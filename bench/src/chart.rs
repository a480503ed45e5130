//! Draws times as bars, with the reference's as the whole.

use crate::report::Row;

const NAME_WIDTH: f64 = 110.0;
const PANEL_WIDTH: f64 = 320.0;
/// The length of a bar that equals the reference.
const WHOLE: f64 = 220.0;
const TOP: f64 = 34.0;
const ROW_HEIGHT: f64 = 24.0;

pub fn draw(rows: &[Row], reference: &str) -> String {
    let (width, height) = (NAME_WIDTH + 2.0 * PANEL_WIDTH, TOP + ROW_HEIGHT * rows.len() as f64 + 6.0);
    let mut picture = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='{height}' font-family='sans-serif' \
         font-size='13'>\n<rect width='100%' height='100%' fill='white'/>\n"
    );
    for (index, row) in rows.iter().enumerate() {
        picture += &text(8.0, TOP + ROW_HEIGHT * index as f64 + 13.0, &row.name);
    }
    let compile_times = rows.iter().map(|row| Some(1.0 / row.speedup()));
    picture += &panel(NAME_WIDTH, &format!("Compile time (grey: {reference})"), compile_times);
    if rows.iter().any(|row| row.run_time.is_some()) {
        picture += &panel(NAME_WIDTH + PANEL_WIDTH, "Run time of the code", rows.iter().map(|row| row.run_time));
    }
    picture + "</svg>\n"
}

fn panel(left: f64, title: &str, ratios: impl Iterator<Item = Option<f64>>) -> String {
    let mut picture = text(left, 20.0, title);
    for (index, ratio) in ratios.enumerate() {
        let Some(ratio) = ratio else { continue };
        let (top, length) = (TOP + ROW_HEIGHT * index as f64, WHOLE * ratio.min(1.25));
        picture += &format!("<rect x='{left}' y='{top}' width='{WHOLE}' height='18' fill='#dddddd'/>\n");
        picture += &format!("<rect x='{left}' y='{}' width='{length:.1}' height='10' fill='#2a6fbb'/>\n", top + 4.0);
        picture += &text(left + length.max(WHOLE) + 6.0, top + 13.0, &format!("{ratio:.2}"));
    }
    picture
}

fn text(x: f64, y: f64, words: &str) -> String {
    format!("<text x='{x:.1}' y='{y}'>{}</text>\n", words.replace('&', "&amp;").replace('<', "&lt;"))
}

#[test]
fn names_stay_text() {
    assert_eq!(text(1.0, 2.0, "a<b&"), "<text x='1.0' y='2'>a&lt;b&amp;</text>\n");
}
