//! The colours of a picture, as sRGB. They stay distinct under the common kinds of colour blindness.

use glam::Vec3;

/// Red, green and blue, in sRGB.
pub type Color = [u8; 3];

/// The colours of a picture.
#[derive(Debug, PartialEq)]
pub struct Theme {
    /// Whether the background is dark.
    pub is_dark: bool,
    /// Behind everything.
    pub background: Color,
    /// Behind plots and controls.
    pub panel: Color,
    /// Text and arrows.
    pub ink: Color,
    /// Obstacles and metal.
    pub wall: Color,
    /// The vessel.
    pub glass: Color,
    /// A load, and the rim of a gauge.
    pub brass: Color,
    /// Pistons, partitions, paddles and strings.
    pub part: Color,
    /// A hot wall.
    pub hot: Color,
    /// A cold wall.
    pub cold: Color,
    /// A wall that has just been hit.
    pub flash: Color,
    /// The path behind an atom.
    pub trail: Color,
    /// From slow to fast. Each is lighter than the last.
    pub speeds: [Color; 5],
    /// After Okabe and Ito.
    species: [Color; 7],
}

/// For a screen.
pub static DARK: Theme = Theme {
    is_dark: true,
    background: [16, 19, 26],
    panel: [27, 31, 41],
    ink: [236, 239, 245],
    wall: [140, 152, 172],
    glass: [150, 196, 222],
    brass: [206, 164, 74],
    part: [222, 228, 238],
    hot: [245, 96, 70],
    cold: [80, 170, 255],
    flash: [255, 240, 190],
    trail: [110, 235, 210],
    speeds: [[52, 92, 235], [150, 88, 226], [232, 98, 140], [252, 160, 70], [250, 240, 110]],
    species: [
        [86, 180, 233],
        [230, 159, 0],
        [0, 178, 130],
        [214, 131, 177],
        [240, 228, 66],
        [223, 104, 20],
        [90, 130, 255],
    ],
};

/// For paper, or a bright room.
pub static LIGHT: Theme = Theme {
    is_dark: false,
    background: [255, 255, 255],
    panel: [241, 243, 247],
    ink: [22, 26, 34],
    wall: [84, 96, 116],
    glass: [70, 122, 156],
    brass: [186, 140, 48],
    part: [40, 48, 62],
    hot: [222, 58, 30],
    cold: [20, 112, 222],
    flash: [240, 160, 0],
    trail: [0, 140, 120],
    speeds: [[28, 44, 160], [120, 50, 186], [210, 62, 120], [242, 126, 40], [240, 196, 20]],
    species: [
        [0, 114, 178],
        [226, 140, 0],
        [0, 158, 115],
        [204, 101, 157],
        [160, 150, 0],
        [213, 74, 0],
        [86, 170, 223],
    ],
};

impl Theme {
    /// The colour of a species. They repeat if there are many.
    pub fn species(&self, species: usize) -> Color {
        self.species[species % self.species.len()]
    }

    /// The colour of a thermal wall, beside a gas that began at the thermal energy `gas`.
    pub fn wall_at(&self, kt: f64, gas: f64) -> Color {
        if kt > 1.01 * gas { self.hot } else { self.cold }
    }

    /// The colour of a speed that is this fraction of the scale.
    pub fn speed(&self, fraction: f64) -> Color {
        let place = 4.0 * fraction.clamp(0.0, 1.0) as f32;
        let stop = (place as usize).min(3);
        mix(self.speeds[stop], self.speeds[stop + 1], place - stop as f32)
    }
}

/// The colour that lies this share of the way from one to another.
pub fn mix(from: Color, to: Color, share: f32) -> Color {
    (255.0 * unit(from).lerp(unit(to), share)).round().as_u8vec3().into()
}

/// With each part from 0 to 1.
pub fn unit(color: Color) -> Vec3 {
    Vec3::from(color.map(f32::from)) / 255.0
}
