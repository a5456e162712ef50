//! What a scene can ask for by name: laws to be held against, further measurements, and plots.

macro_rules! named {
    ($(#[$doc:meta])* $type:ident: $($variant:ident = $name:literal),* $(,)?) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum $type { $(#[doc = concat!("`", $name, "` in a scene file.")] $variant),* }

        impl $type {
            /// Each one, and its name in a scene file.
            pub const NAMES: &[(&str, Self)] = &[$(($name, Self::$variant)),*];

            /// As a scene file has it.
            pub fn name(self) -> &'static str {
                Self::NAMES[self as usize].0
            }
        }
    };
}

named! {
    /// What a run measures only if it is asked to.
    Measurement:
    PressureTensor = "pressure_tensor",
    FreePath = "free_path",
    PairCorrelation = "pair_correlation",
    Diffusion = "diffusion",
    Profiles = "profiles",
    BoltzmannH = "boltzmann_h",
}

named! {
    /// A live plot.
    Plot:
    Speeds = "speeds",
    Temperature = "temperature",
    Pressure = "pressure",
    Energy = "energy",
    PressureVolume = "pressure_volume",
    PressureTemperature = "pressure_temperature",
    DensityProfile = "density_profile",
    TemperatureProfile = "temperature_profile",
    Entropy = "entropy",
    BallSpeeds = "ball_speeds",
}

named! {
    /// A relation with a closed form, which gives one or more figures beside their theory.
    Law:
    FreeFlight = "free_flight",
    Stopping = "stopping",
    Deflection = "deflection",
    Pendulum = "pendulum",
    CenterOfMass = "center_of_mass",
    Bouncing = "bouncing",
    Cradle = "cradle",
    Galperin = "galperin",
    Speed = "speed",
    Adiabat = "adiabat",
    Isotherm = "isotherm",
    Carnot = "carnot",
    Spreading = "spreading",
    Effusion = "effusion",
    Atmosphere = "atmosphere",
    Brownian = "brownian",
    Reversal = "reversal",
    Conduction = "conduction",
    Shock = "shock",
    Haff = "haff",
    Order = "order",
}

impl Law {
    /// Whether it is measured on the balls' exact paths.
    pub(crate) fn needs_paths(self) -> bool {
        matches!(
            self,
            Self::FreeFlight
                | Self::Stopping
                | Self::Deflection
                | Self::Pendulum
                | Self::Bouncing
                | Self::Cradle
                | Self::Brownian
        )
    }
}
