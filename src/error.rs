//! Everything that can go wrong, as values: the library never prints, exits or panics on bad input.

use miette::{Diagnostic, NamedSource, SourceSpan};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error, Diagnostic)]
#[non_exhaustive]
pub enum Error {
    /// The scene or an option asks for something wrong or impossible.
    #[error(transparent)]
    #[diagnostic(transparent)]
    Input(Box<InputError>),

    #[error("the atoms are jammed: they collide without end while time stands still")]
    #[diagnostic(help(
        "touching balls span the box, or something presses on them with nowhere to go; leave them more room"
    ))]
    Jammed,

    #[error("a moving wall or paddle has driven the atoms into a jam, and cannot go on")]
    #[diagnostic(help("stop it sooner, with an action or, for a wall, with `to`"))]
    Crushed,

    #[error("no graphics adapter was found")]
    #[diagnostic(help("install your GPU's driver, or a software one (on Debian and Ubuntu: mesa-vulkan-drivers)"))]
    NoAdapter,

    #[error("no window could be opened: {0}")]
    NoWindow(String),

    #[error("the GPU failed: {0}")]
    Device(String),
}

/// A fault in the input, with the place in the scene file where there is one.
#[derive(Debug, thiserror::Error, Diagnostic)]
#[error("{message}")]
pub struct InputError {
    pub message: String,
    #[help]
    pub help: Option<String>,
    #[source_code]
    pub file: Option<NamedSource<std::sync::Arc<String>>>,
    #[label]
    pub span: Option<SourceSpan>,
}

impl Error {
    pub fn input(message: impl Into<String>) -> Self {
        Self::Input(Box::new(InputError { message: message.into(), help: None, file: None, span: None }))
    }

    /// Adds advice on how to mend a fault in the input.
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        if let Self::Input(input) = &mut self {
            input.help = Some(help.into());
        }
        self
    }
}
