//! Stores a long list of plain records as one string of bytes with no names in it, for `#[serde(with)]`.
//! The records' fields, and their order, are therefore part of the checkpoint's format.

use serde::{Deserializer, Serialize, Serializer, de, ser};

pub fn serialize<T: Serialize, S: Serializer>(records: &[T], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(&postcard::to_vec(records).map_err(ser::Error::custom)?)
}

pub fn deserialize<'de, T: de::DeserializeOwned, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<T>, D::Error> {
    let bytes: Vec<u8> = serde_bytes::deserialize(deserializer)?;
    postcard::from_bytes(&bytes).map_err(de::Error::custom)
}
