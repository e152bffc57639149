//! Hashes one value, in a way that a new field does not disturb.
//!
//! Zero, `false`, `None`, what is empty and an enum's first variant all hash to 0. A struct is the
//! sum of its other fields, each mixed with its name, so neither their order nor an unused one counts.

use serde::Serialize;
use serde::ser::{self, Serializer};
use serde_json::Error;
use xxhash_rust::xxh3::xxh3_64;

type Name = &'static str;
type Hash = Result<u64, Error>;

/// A hash of a value that is the same on every platform, and 0 if all its fields are zero or empty.
#[inline]
pub fn hash_value<T: Serialize + ?Sized>(value: &T) -> u64 {
    value.serialize(Hasher).unwrap_or_default()
}

#[inline]
pub(crate) fn mix(seed: u64, word: u64) -> u64 {
    let product = u128::from(seed ^ word ^ 0x2D35_8DCC_AA6C_78A5) * 0x9E37_79B9_7F4A_7C15;
    (product >> 64) as u64 ^ product as u64
}

/// Short enough for the compiler to work out, where the name is a constant.
#[inline]
fn hash_name(name: Name) -> u64 {
    name.bytes().fold(0xCBF2_9CE4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01B3)
    })
}

struct Hasher;

/// The parts of a compound value so far.
#[derive(Default)]
struct Sum {
    total: u64,
    /// Stands for the place of the next item, or for the key of the next value.
    seed: u64,
}

impl Sum {
    #[inline]
    fn starting_at(total: u64) -> Self {
        Self { total, seed: 0 }
    }

    #[inline]
    fn add<T: Serialize + ?Sized>(&mut self, seed: u64, value: &T) -> Result<(), Error> {
        let hash = value.serialize(Hasher)?;
        if hash != 0 {
            self.total = self.total.wrapping_add(mix(seed, hash));
        }
        Ok(())
    }

    #[inline]
    fn add_next<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        self.seed = self.seed.wrapping_add(0xD6E8_FEB8_6659_FD93);
        self.add(self.seed, value)
    }
}

macro_rules! hash_as_is {
    ($($method:ident($type:ty))*) => {$(
        #[inline]
        fn $method(self, value: $type) -> Hash {
            Ok(i128::from(value) as u64)
        }
    )*};
}

impl Serializer for Hasher {
    type Ok = u64;
    type Error = Error;
    type SerializeSeq = Sum;
    type SerializeTuple = Sum;
    type SerializeTupleStruct = Sum;
    type SerializeTupleVariant = Sum;
    type SerializeMap = Sum;
    type SerializeStruct = Sum;
    type SerializeStructVariant = Sum;

    hash_as_is! {
        serialize_bool(bool) serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64)
    }

    /// Platforms differ in the bits that they give a NaN.
    #[inline]
    fn serialize_f32(self, value: f32) -> Hash {
        Ok(if value.is_nan() {
            u64::MAX
        } else {
            value.to_bits().into()
        })
    }

    #[inline]
    fn serialize_f64(self, value: f64) -> Hash {
        Ok(if value.is_nan() {
            u64::MAX
        } else {
            value.to_bits()
        })
    }

    fn serialize_char(self, value: char) -> Hash {
        Ok(value.into())
    }

    fn serialize_str(self, value: &str) -> Hash {
        self.serialize_bytes(value.as_bytes())
    }

    fn serialize_bytes(self, value: &[u8]) -> Hash {
        Ok(if value.is_empty() { 0 } else { xxh3_64(value) })
    }

    #[inline]
    fn serialize_none(self) -> Hash {
        Ok(0)
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Hash {
        Ok(mix(0, value.serialize(self)?))
    }

    fn serialize_unit(self) -> Hash {
        Ok(0)
    }

    fn serialize_unit_struct(self, _: Name) -> Hash {
        Ok(0)
    }

    #[inline]
    fn serialize_unit_variant(self, _: Name, index: u32, variant: Name) -> Hash {
        Ok(if index == 0 { 0 } else { hash_name(variant) })
    }

    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: Name, value: &T) -> Hash {
        value.serialize(self)
    }

    #[inline]
    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: Name,
        _: u32,
        variant: Name,
        value: &T,
    ) -> Hash {
        Ok(mix(hash_name(variant), value.serialize(self)?))
    }

    #[inline]
    fn serialize_seq(self, _: Option<usize>) -> Result<Sum, Error> {
        Ok(Sum::starting_at(0))
    }

    #[inline]
    fn serialize_tuple(self, _: usize) -> Result<Sum, Error> {
        Ok(Sum::starting_at(0))
    }

    #[inline]
    fn serialize_tuple_struct(self, _: Name, _: usize) -> Result<Sum, Error> {
        Ok(Sum::starting_at(0))
    }

    #[inline]
    fn serialize_tuple_variant(
        self,
        _: Name,
        _: u32,
        variant: Name,
        _: usize,
    ) -> Result<Sum, Error> {
        Ok(Sum::starting_at(hash_name(variant)))
    }

    #[inline]
    fn serialize_map(self, _: Option<usize>) -> Result<Sum, Error> {
        Ok(Sum::starting_at(0))
    }

    #[inline]
    fn serialize_struct(self, _: Name, _: usize) -> Result<Sum, Error> {
        Ok(Sum::starting_at(0))
    }

    #[inline]
    fn serialize_struct_variant(
        self,
        _: Name,
        _: u32,
        variant: Name,
        _: usize,
    ) -> Result<Sum, Error> {
        Ok(Sum::starting_at(hash_name(variant)))
    }
}

macro_rules! sum_parts {
    ($($trait:ident::$method:ident($($name:ident)?))*) => {$(
        impl ser::$trait for Sum {
            type Ok = u64;
            type Error = Error;

            #[inline]
            fn $method<T: Serialize + ?Sized>(&mut self, $($name: Name,)? value: &T) -> Result<(), Error> {
                sum_parts!(@add self, value $(, $name)?)
            }

            #[inline]
            fn end(self) -> Hash {
                Ok(self.total)
            }
        }
    )*};
    (@add $sum:ident, $value:ident) => { $sum.add_next($value) };
    (@add $sum:ident, $value:ident, $name:ident) => { $sum.add(hash_name($name), $value) };
}

sum_parts! {
    SerializeTuple::serialize_element()
    SerializeTupleStruct::serialize_field()
    SerializeTupleVariant::serialize_field()
    SerializeStruct::serialize_field(name)
    SerializeStructVariant::serialize_field(name)
}

impl ser::SerializeSeq for Sum {
    type Ok = u64;
    type Error = Error;

    #[inline]
    fn serialize_element<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        self.add_next(value)
    }

    /// The last seed stands for the length.
    #[inline]
    fn end(self) -> Hash {
        Ok(self.total.wrapping_add(self.seed))
    }
}

impl ser::SerializeMap for Sum {
    type Ok = u64;
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Error> {
        self.seed = mix(0, key.serialize(Hasher)?);
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        self.total = self
            .total
            .wrapping_add(mix(self.seed, value.serialize(Hasher)?));
        Ok(())
    }

    fn end(self) -> Hash {
        Ok(self.total)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use super::*;

    #[test]
    fn near_values_differ() {
        let lists = [
            &[][..],
            &[0],
            &[0, 0],
            &[1],
            &[0, 1],
            &[1, 0],
            &[1, 1],
            &[2],
            &[-1],
        ];
        let maps =
            [(0, 0), (0, 1), (1, 0), (1, 1)].map(|entry| hash_value(&BTreeMap::from([entry])));
        let hashes: BTreeSet<_> = lists.map(hash_value).into_iter().collect();
        assert_eq!((hashes.len(), BTreeSet::from(maps).len()), (lists.len(), 4));
        assert_ne!(hash_value(&Some(0)), hash_value(&None::<i32>));
    }
}
