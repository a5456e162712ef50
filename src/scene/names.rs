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
    HeatCapacity = "heat_capacity",
    Clusters = "clusters",
    Viscosity = "viscosity",
    Conductivity = "conductivity",
    StructureFactor = "structure_factor",
    BondOrder = "bond_order",
    SelfScattering = "self_scattering",
    VelocityCorrelation = "velocity_correlation",
}

named! {
    /// What the colour of an atom tells: its speed, its gas, how many atoms it is bound to, or how it is around it.
    Coloring:
    Speed = "speed",
    Species = "species",
    Neighbours = "neighbours",
    Density = "density",
    Flow = "flow",
    Order = "order",
}

named! {
    /// Something that is drawn into the picture to make a lesson plain.
    Aid:
    CenterOfMass = "center_of_mass",
    LineOfCenters = "line_of_centers",
    Components = "components",
    Momentum = "momentum",
    Strings = "strings",
    Table = "table",
    Bricks = "bricks",
    Walk = "walk",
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
    Velocities = "velocities",
    Energies = "energies",
    VolumeTemperature = "volume_temperature",
    TemperatureEntropy = "temperature_entropy",
    Displacement = "displacement",
    DensityMap = "density_map",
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
    Condensation = "condensation",
    Boiling = "boiling",
    Joule = "joule",
    Demixing = "demixing",
    HeatCapacity = "heat_capacity",
    Maxwell = "maxwell",
    Equipartition = "equipartition",
    Charles = "charles",
    GayLussac = "gay_lussac",
    Sound = "sound",
    Jamming = "jamming",
    Caging = "caging",
}

impl Law {
    /// Whether it takes each gas to be of one size.
    pub(crate) fn needs_one_size(self) -> bool {
        matches!(
            self,
            Self::Maxwell
                | Self::Equipartition
                | Self::HeatCapacity
                | Self::Spreading
                | Self::Effusion
                | Self::Atmosphere
        )
    }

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

impl Coloring {
    /// Whether it tells of an atom's surroundings, which are found from all the atoms.
    pub(crate) fn is_local(self) -> bool {
        matches!(self, Self::Density | Self::Flow | Self::Order)
    }

    /// This one if it means anything for these atoms, and otherwise that by speed.
    pub(crate) fn possible_for(self, model: &crate::model::Model) -> Self {
        let has_wells = model.features().contains(crate::model::Features::WELLS);
        let is_gas = model.atoms() >= super::FEW_BALLS;
        if (self == Self::Neighbours && !has_wells) || (self.is_local() && !is_gas) { Self::Speed } else { self }
    }
}
