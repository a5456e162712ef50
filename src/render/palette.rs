//! The colours of a picture, as sRGB. They stay distinct under the common kinds of colour blindness.

use glam::Vec3;

pub type Color = [u8; 3];

pub const BACKGROUND: Color = [16, 19, 26];
pub const BOX: Color = [140, 152, 172];
pub const PART: Color = [222, 228, 238];
pub const HOT: Color = [245, 96, 70];
pub const COLD: Color = [80, 170, 255];
pub const ARROW: Color = [255, 255, 255];
pub const TRAIL: Color = [110, 235, 210];

/// From slow to fast. Each is lighter than the last.
pub const SPEEDS: [Color; 5] = [[52, 92, 235], [150, 88, 226], [232, 98, 140], [252, 160, 70], [250, 240, 110]];

/// Okabe and Ito's palette.
const SPECIES: [Color; 7] =
    [[86, 180, 233], [230, 159, 0], [0, 158, 115], [204, 121, 167], [240, 228, 66], [213, 94, 0], [0, 114, 178]];

pub fn species(species: usize) -> Color {
    SPECIES[species % SPECIES.len()]
}

/// The colour of a speed that is this fraction of the scale.
pub fn speed(fraction: f64) -> Color {
    let place = 4.0 * fraction.clamp(0.0, 1.0) as f32;
    let stop = (place as usize).min(3);
    (255.0 * unit(SPEEDS[stop]).lerp(unit(SPEEDS[stop + 1]), place - stop as f32)).round().as_u8vec3().into()
}

pub fn unit(color: Color) -> Vec3 {
    Vec3::from(color.map(f32::from)) / 255.0
}
