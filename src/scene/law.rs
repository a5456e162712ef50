//! The laws that a scene can ask to be held against. `run::figures` measures them.

macro_rules! laws {
    ($($(#[$doc:meta])* $variant:ident = $name:literal),* $(,)?) => {
        /// A relation with a closed form, which gives one or more figures beside their theory.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum Law { $($(#[$doc])* $variant),* }

        impl Law {
            pub const NAMES: &[(&str, Self)] = &[$(($name, Self::$variant)),*];
        }
    };
}

laws! {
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
    pub fn needs_paths(self) -> bool {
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
