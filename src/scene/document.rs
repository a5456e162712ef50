//! A scene file as a tree of values, each of which knows where it was written.

use std::{ops::Range, sync::Arc};

use miette::NamedSource;
use toml::de::{DeTable, DeValue};

use crate::{Error, Result, error::InputError};

/// Where a value came from, for pointing at it in a message.
#[derive(Clone, Debug)]
pub enum Origin {
    File(Arc<NamedSource<Arc<String>>>, Range<usize>),
    /// A command-line option, as typed.
    Option(Arc<str>),
}

impl Origin {
    pub fn error(&self, message: impl std::fmt::Display) -> Error {
        match self {
            Self::Option(option) => Error::input(format!("{option}: {message}")),
            Self::File(file, span) => Error::Input(Box::new(InputError {
                message: message.to_string(),
                help: None,
                file: Some(NamedSource::clone(file)),
                span: Some(span.clone().into()),
            })),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Node {
    pub value: Value,
    pub origin: Origin,
}

#[derive(Clone, Debug)]
pub enum Value {
    /// A number, a string or a boolean. A key reads the text as it needs, so `50` and `"50"` are alike.
    Text(String),
    List(Vec<Node>),
    Table(Vec<Entry>),
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub key: String,
    pub key_origin: Origin,
    pub node: Node,
}

impl Node {
    pub fn parse(text: &str, name: &str) -> Result<Self> {
        let file = Arc::new(NamedSource::new(name, Arc::new(text.to_owned())));
        let origin = |span| Origin::File(Arc::clone(&file), span);
        let table = DeTable::parse(text).map_err(|error| {
            let message = format!("the scene is not valid TOML: {}", error.message().trim_end());
            let span = error.span().unwrap_or(0..0);
            let line = text.split('\n').nth(text.as_bytes()[..span.start.min(text.len())].iter().filter(|&&byte| byte == b'\n').count());
            let fault = origin(span).error(&message);
            match line.unwrap_or_default().trim_end_matches('\r') {
                line if line.contains('\r') => fault.with_help("lines end in a carriage return alone: save the file with LF or CRLF"),
                line if line.contains('\u{a0}') => fault.with_help("the line has a no-break space: type a plain one"),
                line if line.contains('=') && !message.contains("duplicate") => {
                    fault.with_help("a value with a unit goes in straight quotes, as in radius = \"310 pm\", and a number has no commas")
                }
                _ => fault,
            }
        })?;
        Ok(Self::convert(&DeValue::Table(table.into_inner()), 0..0, &origin))
    }

    fn convert(value: &DeValue, span: Range<usize>, origin: &impl Fn(Range<usize>) -> Origin) -> Self {
        let child = |child: &toml::Spanned<DeValue>| Self::convert(child.get_ref(), child.span(), origin);
        let value = match value {
            DeValue::String(text) => Value::Text(text.to_string()),
            DeValue::Integer(number) => Value::Text(
                i128::from_str_radix(number.as_str(), number.radix()).map_or(number.to_string(), |n| n.to_string()),
            ),
            DeValue::Float(number) => Value::Text(number.as_str().into()),
            DeValue::Boolean(flag) => Value::Text(flag.to_string()),
            DeValue::Datetime(date) => Value::Text(date.to_string()),
            DeValue::Array(items) => Value::List(items.iter().map(child).collect()),
            DeValue::Table(table) => Value::Table(Vec::from_iter(table.iter().map(|(key, value)| Entry {
                key: key.get_ref().to_lowercase(),
                key_origin: origin(key.span()),
                node: child(value),
            }))),
        };
        Self { value, origin: origin(span) }
    }

    /// The value of an option. The shell has taken its quotes, so whatever is not TOML is a string.
    pub fn from_option(text: &str, option: &str) -> Self {
        let origin = Origin::Option(option.into());
        match DeValue::parse(text.trim()) {
            Ok(value) => Self::convert(value.get_ref(), 0..0, &|_| origin.clone()),
            Err(_) => match text
                .trim()
                .strip_prefix('[')
                .and_then(|rest| rest.strip_suffix(']'))
                .filter(|list| !list.contains('['))
            {
                Some(list) => Self {
                    value: Value::List(list.split(',').map(|item| Self::from_option(item, option)).collect()),
                    origin,
                },
                None => Self { value: Value::Text(text.into()), origin },
            },
        }
    }

    /// Puts a value at a dotted path such as `gas.0.mass`, making the tables on the way.
    pub fn set(&mut self, path: &str, new: Node) -> Result<()> {
        let empty = || Node { value: Value::Table(Vec::new()), origin: new.origin.clone() };
        let mut node = self;
        for key in path.split('.').map(|key| key.trim().to_lowercase()) {
            let index = key.parse::<usize>();
            // A lone table stands for a list of one.
            if let (Value::Table(entries), Ok(_)) = (&node.value, &index) {
                let is_new = entries.is_empty();
                let table = std::mem::replace(&mut node.value, Value::List(Vec::new()));
                node.value =
                    Value::List(Vec::from_iter((!is_new).then(|| Node { value: table, origin: node.origin.clone() })));
            }
            node = match (&mut node.value, index) {
                (Value::Table(entries), _) => {
                    let at = entries.iter().position(|entry| entry.key == key).unwrap_or_else(|| {
                        entries.push(Entry { key, key_origin: new.origin.clone(), node: empty() });
                        entries.len() - 1
                    });
                    &mut entries[at].node
                }
                (Value::List(items), index) => {
                    let index = index.ok().filter(|&index| index <= items.len()).ok_or_else(|| {
                        let message =
                            format!("`{key}` stands where the number of an entry should, from 0 to {}", items.len());
                        new.origin.error(message).with_help("entries count from 0, as in gas.0.temperature")
                    })?;
                    items.resize_with(items.len().max(index + 1), empty);
                    &mut items[index]
                }
                (Value::Text(_), _) => return Err(new.origin.error(format!("a single value has no part `{key}`"))),
            };
        }
        *node = new;
        Ok(())
    }
}
