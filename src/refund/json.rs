//! The one shape in which outside data enters: API, node, wallet, shop and journal alike.
//!
//! Reading never fails: what is absent or of another type reads as `Null` or `None`.

use super::{amount::Amount, text};
use alloy_primitives::{Address, B256};

/// Larger block numbers, times and nonces are nonsense. The cap keeps arithmetic on them in range.
const MAX_INTEGER: u64 = (1 << 53) - 1;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Json {
    #[default]
    Null,
    Bool(bool),
    Number(f64),
    Text(String),
    List(Vec<Json>),
    Object(Vec<(String, Json)>),
}

impl Json {
    pub const fn object() -> Self {
        Self::Object(Vec::new())
    }

    pub const fn list() -> Self {
        Self::List(Vec::new())
    }

    pub fn list_of<T>(items: &[T], to_json: fn(&T) -> Json) -> Self {
        items.iter().fold(Self::list(), |list, item| list.and(to_json(item)))
    }

    /// Adds a field. A null is left out, since wallets and the API refuse null fields.
    #[must_use]
    pub fn with(mut self, key: &str, value: impl Into<Json>) -> Self {
        self.append(key, value.into());
        self
    }

    /// Adds an item to a list.
    #[must_use]
    pub fn and(mut self, item: impl Into<Json>) -> Self {
        self.append("", item.into());
        self
    }

    #[inline(never)]
    fn append(&mut self, key: &str, value: Json) {
        match self {
            Self::Object(fields) if !value.is_null() => fields.push((key.into(), value)),
            Self::List(items) => items.push(value),
            _ => {}
        }
    }

    pub fn get(&self, key: &str) -> &Json {
        if let Self::Object(fields) = self {
            for (name, value) in fields {
                if name == key {
                    return value;
                }
            }
        }
        &Json::Null
    }

    pub fn at(&self, index: usize) -> &Json {
        self.items().get(index).unwrap_or(&Json::Null)
    }

    pub fn items(&self) -> &[Json] {
        match self {
            Self::List(items) => items,
            _ => &[],
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    pub fn is_true(&self) -> bool {
        matches!(self, Self::Bool(true))
    }

    pub fn is_list(&self) -> bool {
        matches!(self, Self::List(_))
    }

    /// The text, or "" for any other type.
    pub fn text(&self) -> &str {
        match self {
            Self::Text(text) => text,
            _ => "",
        }
    }

    /// A whole number, however nodes and wallets spell it: a number, decimal text or hex text.
    pub fn integer(&self) -> Option<u64> {
        let value = match self {
            Self::Number(number) if (*number as u64) as f64 == *number => *number as u64,
            Self::Text(digits) => text::hex_number(digits).or_else(|| text::decimal(digits))?,
            _ => return None,
        };
        (value <= MAX_INTEGER).then_some(value)
    }

    pub fn address(&self) -> Option<Address> {
        text::address(self.text())
    }

    pub fn hash(&self) -> Option<B256> {
        text::hash(self.text())
    }

    pub fn units(&self) -> Option<Amount> {
        Amount::from_units(self.text())
    }
}

impl From<bool> for Json {
    fn from(value: bool) -> Self {
        Self::Bool(value)
    }
}

impl From<u64> for Json {
    fn from(value: u64) -> Self {
        Self::Number(value as f64)
    }
}

impl From<String> for Json {
    fn from(value: String) -> Self {
        Self::Text(value)
    }
}

impl From<&str> for Json {
    fn from(value: &str) -> Self {
        Self::Text(value.into())
    }
}

impl From<&Address> for Json {
    fn from(value: &Address) -> Self {
        Self::Text(text::hex(value.as_slice()))
    }
}

impl From<&B256> for Json {
    fn from(value: &B256) -> Self {
        Self::Text(text::hex(value.as_slice()))
    }
}

impl From<Amount> for Json {
    fn from(value: Amount) -> Self {
        Self::Text(value.units())
    }
}

impl<T: Into<Json>> From<Option<T>> for Json {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

#[cfg(not(target_arch = "wasm32"))]
mod native {
    use super::Json;
    use serde_json::Value;

    impl From<Value> for Json {
        fn from(value: Value) -> Self {
            match value {
                Value::Null => Self::Null,
                Value::Bool(flag) => Self::Bool(flag),
                Value::Number(number) => number.as_f64().map_or(Self::Null, Self::Number),
                Value::String(text) => Self::Text(text),
                Value::Array(items) => Self::List(items.into_iter().map(Self::from).collect()),
                Value::Object(fields) => {
                    Self::Object(fields.into_iter().map(|(k, v)| (k, v.into())).collect())
                }
            }
        }
    }

    impl From<&Json> for Value {
        fn from(json: &Json) -> Self {
            match json {
                Json::Null => Self::Null,
                Json::Bool(flag) => (*flag).into(),
                Json::Number(number) if number.fract() == 0.0 => (*number as i64).into(),
                Json::Number(number) => (*number).into(),
                Json::Text(text) => text.as_str().into(),
                Json::List(items) => items.iter().map(Self::from).collect(),
                Json::Object(fields) => fields.iter().map(|(k, v)| (k, Self::from(v))).collect(),
            }
        }
    }
}
