//! Everything that can go wrong, as values: the library never prints, exits or panics on bad input.

use miette::{Diagnostic, NamedSource, SourceSpan};

/// A value, or why there is none.
pub type Result<T> = std::result::Result<T, Error>;

/// All that can go wrong.
#[derive(Debug, thiserror::Error, Diagnostic)]
#[non_exhaustive]
pub enum Error {
    /// The scene or an option asks for something wrong or impossible.
    #[error(transparent)]
    #[diagnostic(transparent)]
    Input(Box<InputError>),

    /// The atoms collide without end, and time stands still.
    #[error("the atoms are jammed: they collide without end while time stands still")]
    #[diagnostic(help(
        "a row of touching atoms spans the box, or something presses on them with nowhere to go; leave them more room, and make the box no whole number of diameters wide"
    ))]
    Jammed,

    /// Growing atoms have jammed, at this packing.
    #[error("the atoms have jammed at a packing of {0}, and can grow no further")]
    Grown(String),

    /// A wall presses on atoms that have no room left.
    #[error("a moving wall or paddle has driven the atoms into a jam, and cannot go on")]
    #[diagnostic(help("stop it sooner, with an action or, for a wall, with `to`"))]
    Crushed,

    /// There is no GPU, and no software driver.
    #[error("no graphics adapter was found")]
    #[diagnostic(help("install your GPU's driver, or a software one (on Debian and Ubuntu: mesa-vulkan-drivers)"))]
    NoAdapter,

    /// The window system refused, for this reason.
    #[error("no window could be opened: {0}")]
    NoWindow(String),

    /// The GPU was lost, or refused its work, for this reason.
    #[error("the GPU failed: {0}")]
    Device(String),

    /// The GPU's own energy balance shows that it computes wrongly.
    #[error(
        "the run was stopped, since {adapter} computes wrongly: the energy changed by a fraction of {drift}, and rounding explains {limit}"
    )]
    #[diagnostic(help("use the CPU engine; a newer driver may cure it"))]
    Drift {
        /// The GPU's name.
        adapter: String,
        /// The relative change of energy.
        drift: String,
        /// What rounding can explain.
        limit: String,
    },

    /// The GPU has failed its check.
    #[error("{adapter} failed its check, so the GPU engine does not use it: {why}")]
    #[diagnostic(help("use the CPU engine; a newer driver may cure it, and `gasbox check` tries again"))]
    Unfit {
        /// The GPU's name.
        adapter: String,
        /// What its check found.
        why: String,
    },

    /// A file could not be written.
    #[error("cannot write {path}: {why}")]
    Output {
        /// The file.
        path: String,
        /// What the system said.
        why: String,
    },
}

/// A fault in the input, with the place in the scene file where there is one.
#[derive(Debug, thiserror::Error, Diagnostic)]
#[error("{message}")]
pub struct InputError {
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    #[help]
    pub help: Option<String>,
    /// The text that holds the mistake.
    #[source_code]
    pub file: Option<NamedSource<std::sync::Arc<String>>>,
    /// Where in it.
    #[label]
    pub span: Option<SourceSpan>,
}

impl Error {
    /// A mistake in what was asked for, which is in no file.
    pub fn input(message: impl Into<String>) -> Self {
        Self::Input(Box::new(InputError { message: message.into(), help: None, file: None, span: None }))
    }

    /// A failure to write a file.
    pub fn output(path: &std::path::Path, why: impl std::fmt::Display) -> Self {
        Self::Output { path: path.display().to_string(), why: why.to_string() }
    }

    /// The message with its place and its advice, for where there is no room to quote the file.
    pub fn in_one_line(&self) -> String {
        let place = match self {
            Self::Input(input) => input.file.as_ref().zip(input.span).map(|(file, span)| {
                let line = 1 + file.inner().bytes().take(span.offset()).filter(|&byte| byte == b'\n').count();
                format!("{}, line {line}: ", file.name())
            }),
            _ => None,
        };
        format!("{}{self}{}", place.unwrap_or_default(), self.help().map_or(String::new(), |help| format!(" ({help})")))
    }

    /// A file is in the way of one that is to be written.
    pub fn exists(path: &std::path::Path) -> Self {
        Self::input(format!("{} exists already", path.display()))
            .with_help("choose another name, or use `overwrite` to replace it")
    }

    /// Adds advice on how to mend a fault in the input.
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        if let Self::Input(input) = &mut self {
            input.help = Some(help.into());
        }
        self
    }
}
