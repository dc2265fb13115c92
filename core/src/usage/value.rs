//! What is known of the type of an expression that stems from a statement.

use super::driver::Driver;

/// The innermost type.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Base {
    /// The statement's text.
    Sql,
    /// A builder of sqlx or diesel, with how many values it was given where that is certain.
    Query {
        bound: Option<usize>,
        yields: Yields,
    },
    Prepared,
    /// The `Rows` of rusqlite and libsql, which lend one row at a time.
    Cursor,
    Row,
    /// What `query_as` makes of a row, while its type is still to be learned.
    Record,
}

/// What a builder fetches.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Yields {
    Rows,
    Records,
    Other,
}

/// A type around another. Futures and references are not told from what they hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Layer {
    /// A `Result` or an `Option`.
    Maybe = 1,
    /// A vector, an iterator or a stream.
    Many = 2,
    /// The pair that `enumerate` makes.
    Numbered = 3,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Value {
    pub base: Base,
    /// Two bits a layer, with the outermost lowest.
    layers: u32,
    /// Unknown until the text reaches one.
    pub driver: Option<Driver>,
    /// Whether other statements' values may reach the same code. A condition there may be what
    /// tells them apart, so nothing under one is certain to meet this statement.
    pub is_shared: bool,
}

impl Value {
    pub const SQL: Self = Self { base: Base::Sql, layers: 0, driver: None, is_shared: false };

    /// A value of another type from the same statement; `layers` has the outermost first.
    pub fn becomes(self, layers: &[Layer], base: Base) -> Self {
        let bare = Self { base, layers: 0, ..self };
        layers.iter().rev().fold(bare, |value, &layer| value.within(layer))
    }

    pub fn within(self, layer: Layer) -> Self {
        Self { layers: self.layers << 2 | layer as u32, ..self }
    }

    pub fn shared(self) -> Self {
        Self { is_shared: true, ..self }
    }

    /// The same value, but if it is a builder, one that may have been given more.
    pub fn uncounted(self) -> Self {
        match self.base {
            Base::Query { yields, .. } => {
                Self { base: Base::Query { bound: None, yields }, ..self }
            }
            _ => self,
        }
    }

    pub fn outermost(self) -> Option<Layer> {
        [None, Some(Layer::Maybe), Some(Layer::Many), Some(Layer::Numbered)]
            [self.layers as usize & 3]
    }

    /// What the outermost layer holds, if that layer is `layer`.
    pub fn out_of(self, layer: Layer) -> Option<Self> {
        (self.outermost() == Some(layer)).then_some(Self { layers: self.layers >> 2, ..self })
    }

    /// What `for` or `map` is given.
    pub fn element(self) -> Option<Self> {
        self.out_of(Layer::Many).or_else(|| self.out_of(Layer::Maybe))
    }

    pub fn is(self, base: Base) -> bool {
        self.layers == 0 && self.base == base
    }
}
