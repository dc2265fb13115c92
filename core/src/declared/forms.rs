//! Values that `schema.yaml` lets its author write in more than one way.

use std::fmt;
use std::marker::PhantomData;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer, StrDeserializer};
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::model::Dialect;
use crate::render::quote;

/// A part written as just its main value, or as a map.
#[derive(Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema), schemars(inline))]
#[serde(untagged)]
pub(crate) enum Form<S, L> {
    Short(S),
    Long(L),
}

impl<S, L: From<S>> Form<S, L> {
    pub(crate) fn into_long(self) -> L {
        match self {
            Self::Short(short) => short.into(),
            Self::Long(long) => long,
        }
    }

    /// `short` where it says all that `long` does.
    pub(crate) fn shortest(short: S, long: L) -> Self
    where
        S: Clone,
        L: PartialEq,
    {
        if L::from(short.clone()) == long { Self::Short(short) } else { Self::Long(long) }
    }
}

// By hand, because serde's `untagged` loses both positions and the reason for a failure.
impl<'de, S: Deserialize<'de>, L: Deserialize<'de>> Deserialize<'de> for Form<S, L> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct ByShape<S, L>(PhantomData<(S, L)>);

        impl<'de, S: Deserialize<'de>, L: Deserialize<'de>> Visitor<'de> for ByShape<S, L> {
            type Value = Form<S, L>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("text, a list or a map")
            }

            fn visit_str<E: Error>(self, text: &str) -> Result<Self::Value, E> {
                S::deserialize(StrDeserializer::new(text)).map(Form::Short)
            }

            fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
                S::deserialize(SeqAccessDeserializer::new(list)).map(Form::Short)
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
                L::deserialize(MapAccessDeserializer::new(map)).map(Form::Long)
            }
        }

        deserializer.deserialize_any(ByShape(PhantomData))
    }
}

/// Text, a number, true or false, or `{ sql: EXPRESSION }`.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
#[serde(transparent)]
pub(crate) struct DefaultValue(Value);

impl DefaultValue {
    /// The plainest way to write a SQL expression that gives exactly that expression back.
    pub(crate) fn from_sql(dialect: Dialect, sql: &str) -> Self {
        let plain = quote::unquoted(dialect, sql).map(Value::String).or_else(|| sql.parse().ok());
        plain
            .map(Self)
            .filter(|plain| plain.to_sql(dialect).is_some_and(|again| again == sql))
            .unwrap_or_else(|| Self(serde_json::json!({ "sql": sql })))
    }

    /// None where it has none of the allowed shapes.
    pub(crate) fn to_sql(&self, dialect: Dialect) -> Option<String> {
        match &self.0 {
            Value::String(text) => Some(quote::text(dialect, text)),
            Value::Bool(_) | Value::Number(_) => Some(self.0.to_string()),
            Value::Object(map) if map.len() == 1 => match map.get("sql")? {
                Value::String(sql) => Some(sql.clone()),
                _ => None,
            },
            _ => None,
        }
    }
}
