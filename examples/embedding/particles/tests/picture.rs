//! The headless picture shows the arms where the kernel's law of motion puts them.

use std::f32::consts::TAU;
use std::fs::File;
use std::io::BufReader;
use std::path::Path;
use std::process::Command;

const SIDE: usize = 640;
const FRAMES: u32 = 40;

fn render(name: &str, arguments: &[&str]) -> Vec<[u8; 4]> {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let mut particles = Command::new(env!("CARGO_BIN_EXE_particles"));
    particles.args(["--frames", &FRAMES.to_string(), "--png"]).arg(&path).args(arguments);
    assert!(particles.status().unwrap().success());
    let mut pixels = vec![[0; 4]; SIDE * SIDE];
    let mut reader = png::Decoder::new(BufReader::new(File::open(path).unwrap())).read_info().unwrap();
    reader.next_frame(pixels.as_flattened_mut()).unwrap();
    pixels
}

/// The mean blue of the pixels around a point.
fn brightness(pixels: &[[u8; 4]], radius: f32, turns: f32) -> u32 {
    let (sine, cosine) = (turns * TAU).sin_cos();
    let [x, y] = [cosine, -sine].map(|along| ((1.0 + radius * along) * SIDE as f32 / 2.0) as usize);
    let patch = (y - 3..=y + 3).flat_map(|y| &pixels[y * SIDE + x - 3..][..7]);
    patch.map(|pixel| u32::from(pixel[2])).sum::<u32>() / 49
}

#[test]
fn a_stream_and_a_recorded_launch_wind_the_arms_alike() {
    let pixels = render("stream.png", &[]);
    for (radius, arm) in
        [0.3, 0.5, 0.7, 0.9].into_iter().flat_map(|radius| (0..3).map(move |arm| (radius, arm)))
    {
        let turns = arm as f32 / 3.0 + 0.25 / (0.2 + radius) * FRAMES as f32 / 60.0;
        let [on, between] = [turns, turns + 1.0 / 6.0].map(|turns| brightness(&pixels, radius, turns));
        assert!(on > 60 && between < 10, "arm {arm} at radius {radius}: {on} on it, {between} beside it");
    }
    assert!(render("recorded.png", &["--record"]) == pixels);
}
