//! The speed ratios as a bar chart, in SVG.

use std::fmt::Write;

const ROW_HEIGHT: usize = 18;
const TOP: usize = 44;
/// Where the bars start, and how long a ratio of 1 is.
const LEFT: f64 = 120.0;
const UNIT: f64 = 380.0;
const WIDTH: f64 = 640.0;

pub fn draw(device: &str, rows: &[(&str, f64)]) -> String {
    let (bottom, parity) = (TOP + rows.len() * ROW_HEIGHT, LEFT + UNIT);
    let device = device.replace('&', "&amp;").replace('<', "&lt;");
    let mut svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{}" font-family="sans-serif" font-size="12">
<rect width="100%" height="100%" fill="#fff"/>
<text x="8" y="18" font-weight="bold">Kernel speed through vkcuda: {device}</text>
<text x="{parity}" y="37" text-anchor="middle">NVIDIA's driver = 1</text>
<path d="M{parity} {}V{bottom}" stroke="#555"/>
"##,
        bottom + 8,
        TOP - 3,
    );
    for (index, (name, ratio)) in rows.iter().enumerate() {
        let (top, length) = (TOP + index * ROW_HEIGHT, (ratio * UNIT).min(WIDTH - LEFT - 40.0));
        let (name_end, number_start, baseline) = (LEFT - 6.0, LEFT + length.max(UNIT) + 6.0, top + 11);
        _ = writeln!(
            svg,
            r##"<text x="{name_end}" y="{baseline}" text-anchor="end">{name}</text><rect x="{LEFT}" y="{top}" width="{length:.0}" height="13" fill="#3b78b5" opacity="0.85"/><text x="{number_start:.0}" y="{baseline}">{ratio:.2}</text>"##
        );
    }
    svg + "</svg>\n"
}
