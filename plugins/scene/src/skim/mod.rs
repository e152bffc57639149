//! Splits a struct into its [`Piece`]s without parsing them.
//!
//! The RON parser reads a piece three times to find its end, which is most of the time that a
//! large scene would take. Where skimming gives up, the parser decides, and explains any fault.

mod scanner;

use serde::de::value::{Error, MapDeserializer, SeqDeserializer};
use serde::de::{Error as _, IntoDeserializer, Visitor};
use serde::{Deserialize, Deserializer, forward_to_deserialize_any};

use crate::document::Piece;
use scanner::{Item, Scanner};

/// What the RON parser would make of a struct of pieces, or nothing.
pub(crate) fn skim<'a, T: Deserialize<'a>>(piece: Piece<'a>) -> Option<T> {
    T::deserialize(Skimmer(piece.0)).ok()
}

#[derive(Clone, Copy)]
struct Skimmer<'a>(&'a str);

fn gave_up() -> Error {
    Error::custom("left to the parser")
}

impl<'a> Skimmer<'a> {
    /// What is in its brackets, which `name` may come before.
    fn items(self, name: &str, open: char) -> Option<Vec<Item<'a>>> {
        let (mut scanner, mut items) = (Scanner(self.0), Vec::new());
        scanner.blanks()?;
        if !(["", name].contains(&scanner.word()) && scanner.0.starts_with(open)) {
            return None;
        }
        scanner.items(0, &mut |item| items.push(item))?;
        scanner.blanks()?;
        scanner.0.is_empty().then_some(items)
    }

    fn entries<V: Visitor<'a>>(
        self,
        name: &str,
        open: char,
        visitor: V,
    ) -> Result<V::Value, Error> {
        let items = self.items(name, open).ok_or_else(gave_up)?;
        let entry = |(key, value): Item<'a>| Some((Self(key?), Self(value)));
        let entries: Option<Vec<_>> = items.into_iter().map(entry).collect();
        MapDeserializer::new(entries.ok_or_else(gave_up)?.into_iter()).deserialize_map(visitor)
    }
}

impl<'a> IntoDeserializer<'a> for Skimmer<'a> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'a> Deserializer<'a> for Skimmer<'a> {
    type Error = Error;

    /// This is how a [`Piece`] tells a skimmer from the parser.
    fn is_human_readable(&self) -> bool {
        false
    }

    fn deserialize_any<V: Visitor<'a>>(self, _: V) -> Result<V::Value, Error> {
        Err(gave_up())
    }

    /// The text as it is written.
    fn deserialize_identifier<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_borrowed_str(self.0)
    }

    fn deserialize_str<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_identifier(visitor)
    }

    fn deserialize_bool<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_bool(self.0.parse().map_err(|_| gave_up())?)
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        match Piece(self.0).name() {
            "None" | "Some" => Err(gave_up()),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_seq<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        let items = self.items("", '[').ok_or_else(gave_up)?;
        SeqDeserializer::new(items.into_iter().map(|(_, value)| Self(value)))
            .deserialize_seq(visitor)
    }

    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Error> {
        self.entries("", '{', visitor)
    }

    fn deserialize_struct<V: Visitor<'a>>(
        self,
        name: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.entries(name, '(', visitor)
    }

    forward_to_deserialize_any! {
        <V: Visitor<'a>>
        i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char string bytes byte_buf
        unit unit_struct newtype_struct tuple tuple_struct enum ignored_any
    }
}

#[cfg(test)]
mod tests {
    use rand::seq::IndexedRandom;
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::document::{Entries, quietly};

    #[derive(Default, Deserialize)]
    #[serde(default, deny_unknown_fields, bound(deserialize = "'de: 'a"))]
    struct Sample<'a> {
        one: Option<Piece<'a>>,
        many: Vec<Piece<'a>>,
        map: Entries<'a>,
        flag: Option<bool>,
    }

    impl Sample<'_> {
        fn texts(&self) -> (Option<&str>, Vec<&str>, Vec<[&str; 2]>, Option<bool>) {
            let many = self.many.iter().map(|it| it.0).collect();
            let map = self.map.0.iter().map(|(key, it)| [key.0, it.0]).collect();
            (self.one.map(|it| it.0), many, map, self.flag)
        }
    }

    const SAMPLE: &str = r#"// Before.
        Sample(
            one: A(b: (1, -2.5), c: [Some('\''), None], d: {'é': B, 2: C()}), // Beside (it.
            many: ["a \"b\" ]", ')', D(true,), ()],
            map: {"k": 1},
            flag: false,
        )
    "#;

    #[test]
    fn common_ron_is_skimmed() {
        let sample: Sample = skim(Piece(SAMPLE)).unwrap();
        let (_, many, map, flag) = sample.texts();
        assert_eq!(many, [r#""a \"b\" ]""#, "')'", "D(true,)", "()"]);
        assert_eq!((map, flag), (vec![["\"k\"", "1"]], Some(false)));
    }

    fn is_skimmed_as_it_is_parsed(text: &str) -> bool {
        let Some(skimmed) = skim::<Sample>(Piece(text)) else {
            return false;
        };
        let parsed = quietly::<Sample>(Piece(text));
        assert_eq!(
            Some(skimmed.texts()),
            parsed.as_ref().map(Sample::texts),
            "{text}"
        );
        true
    }

    #[test]
    fn whatever_is_skimmed_parses_the_same() {
        let scraps =
            r#"( ) [ ] { } , : " ' \ / // /* - . 0 9 e _ r b # é A a: Some None NaN inf true"#;
        let scraps: Vec<_> = scraps.split(' ').chain(["", "", "", " ", "\n"]).collect();
        let mut random = rand::rngs::Xoshiro256PlusPlus::seed_from_u64(1);
        let mut skimmed = 0;
        for _ in 0..30_000 {
            let mut text = SAMPLE.to_owned();
            for _ in 0..random.random_range(1..3) {
                let start = text.floor_char_boundary(random.random_range(0..text.len()));
                let end = text.floor_char_boundary(start + random.random_range(0..4));
                text.replace_range(start..end, scraps.choose(&mut random).unwrap());
            }
            skimmed += usize::from(is_skimmed_as_it_is_parsed(&text));
        }
        assert!(skimmed > 1000, "only {skimmed} were compared");
    }

    #[test]
    fn deep_nesting_is_left_to_the_parser() {
        for (open, close) in [("[", "]"), ("A(b: ", ")"), ("{1: ", "}"), ("Some(", ")")] {
            let is_skimmed = |depth| {
                let (open, close) = (open.repeat(depth), close.repeat(depth));
                is_skimmed_as_it_is_parsed(&format!("(many: [{open}1{close}])"))
            };
            assert_eq!((1..200).filter(|&depth| is_skimmed(depth)).max(), Some(23));
        }
    }
}
