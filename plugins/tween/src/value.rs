//! What a tween moves between.

use bevy::prelude::*;
use glyphstage_cells::CellColor;
use serde::{Deserialize, Serialize};

/// A number, a vector or a colour. RON writes them as `0.5`, `(1, 2)` and `"#ff8800"`.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[serde(try_from = "RawValue", into = "RawValue")]
#[non_exhaustive]
pub enum TweenValue {
    /// For a field of any kind of number. An integer field is rounded to the nearest.
    Number(f64),
    /// For a `Vec2`.
    Vec2(Vec2),
    /// For a `Vec3`.
    Vec3(Vec3),
    /// For a `Color`, which is blended in sRGB.
    Color(Srgba),
}

/// A [`TweenValue`] as it is written in a file.
#[derive(Serialize, Deserialize)]
#[serde(untagged, expecting = "expected a number, a vector or a colour")]
enum RawValue {
    Number(f64),
    Vec2(f32, f32),
    Vec3(f32, f32, f32),
    Rgba(f32, f32, f32, f32),
    Name(String),
}

impl TryFrom<RawValue> for TweenValue {
    type Error = String;

    fn try_from(raw: RawValue) -> Result<Self, String> {
        Ok(match raw {
            RawValue::Number(number) => Self::Number(number),
            RawValue::Vec2(x, y) => Self::Vec2(vec2(x, y)),
            RawValue::Vec3(x, y, z) => Self::Vec3(vec3(x, y, z)),
            RawValue::Rgba(red, green, blue, alpha) => {
                Self::Color(Srgba::new(red, green, blue, alpha))
            }
            RawValue::Name(name) => {
                let rgb = CellColor::parse(&name).and_then(CellColor::rgb);
                let rgb = rgb.ok_or_else(|| format!("`{name}` is not a colour"))?;
                Self::Color(Srgba::from_u8_array_no_alpha(rgb))
            }
        })
    }
}

impl From<TweenValue> for RawValue {
    fn from(value: TweenValue) -> Self {
        match value {
            TweenValue::Number(number) => Self::Number(number),
            TweenValue::Vec2(Vec2 { x, y }) => Self::Vec2(x, y),
            TweenValue::Vec3(Vec3 { x, y, z }) => Self::Vec3(x, y, z),
            TweenValue::Color(color) => Self::Rgba(color.red, color.green, color.blue, color.alpha),
        }
    }
}

impl From<f64> for TweenValue {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<f32> for TweenValue {
    fn from(number: f32) -> Self {
        Self::Number(number.into())
    }
}

impl From<Vec2> for TweenValue {
    fn from(vector: Vec2) -> Self {
        Self::Vec2(vector)
    }
}

impl From<Vec3> for TweenValue {
    fn from(vector: Vec3) -> Self {
        Self::Vec3(vector)
    }
}

impl From<Color> for TweenValue {
    fn from(color: Color) -> Self {
        Self::Color(color.into())
    }
}

/// Tries a field as each kind of number in turn.
macro_rules! for_numbers {
    ($each:ident) => {
        $each!(f32, std::convert::identity);
        $each!(f64, std::convert::identity);
        for_numbers!($each, i8, i16, i32, i64, u8, u16, u32, u64, usize);
    };
    ($each:ident, $($whole:ty),*) => { $($each!($whole, f64::round);)* };
}

#[allow(clippy::cast_lossless, reason = "one cast serves every kind of number")]
impl TweenValue {
    /// The value of a field, if its type can be tweened. An `Option<Color>` of `None` counts as
    /// white.
    pub(crate) fn of_field(field: &dyn PartialReflect) -> Option<Self> {
        macro_rules! read {
            ($number:ty, $round:expr) => {
                if let Some(&number) = field.try_downcast_ref::<$number>() {
                    return Some(Self::Number(number as f64));
                }
            };
        }
        for_numbers!(read);
        let optional_color = field.try_downcast_ref::<Option<Color>>();
        (field.try_downcast_ref().copied().map(Self::Vec2))
            .or(field.try_downcast_ref().copied().map(Self::Vec3))
            .or(field.try_downcast_ref::<Color>().copied().map(Self::from))
            .or(optional_color.map(|color| color.unwrap_or(Color::WHITE).into()))
    }

    /// Sets a field that holds this kind of value.
    pub(crate) fn write(self, field: &mut dyn PartialReflect) {
        fn set<T: Reflect>(field: &mut dyn PartialReflect, value: T) {
            if let Some(field) = field.try_downcast_mut() {
                *field = value;
            }
        }

        match self {
            Self::Number(number) => {
                macro_rules! write {
                    ($number:ty, $round:expr) => {
                        set(field, $round(number) as $number)
                    };
                }
                for_numbers!(write);
            }
            Self::Vec2(vector) => set(field, vector),
            Self::Vec3(vector) => set(field, vector),
            Self::Color(color) => {
                set(field, Color::from(color));
                set(field, Some(Color::from(color)));
            }
        }
    }

    /// Whether both values are numbers, or the same kind of vector, or colours.
    ///
    /// A tween can only take a property to a value that is like the one it holds.
    pub fn is_like(self, other: Self) -> bool {
        std::mem::discriminant(&self) == std::mem::discriminant(&other)
    }

    pub(crate) fn is_finite(self) -> bool {
        match self {
            Self::Number(number) => number.is_finite(),
            Self::Vec2(vector) => vector.is_finite(),
            Self::Vec3(vector) => vector.is_finite(),
            Self::Color(color) => color.to_vec4().is_finite(),
        }
    }

    pub(crate) fn blend(self, to: Self, along: f32) -> Self {
        match (self, to) {
            (Self::Number(from), Self::Number(to)) => Self::Number(from.lerp(to, along.into())),
            (Self::Vec2(from), Self::Vec2(to)) => Self::Vec2(from.lerp(to, along)),
            (Self::Vec3(from), Self::Vec3(to)) => Self::Vec3(from.lerp(to, along)),
            (Self::Color(from), Self::Color(to)) => Self::Color(from.mix(&to, along)),
            _ => to,
        }
    }
}
