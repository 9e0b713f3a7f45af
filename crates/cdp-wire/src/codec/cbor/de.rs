//! Builds typed values straight from CBOR.

use std::borrow::Cow;

use serde::de::value::{MapAccessDeserializer, StringDeserializer};
use serde::de::{self, Deserialize, DeserializeSeed, Visitor};

use super::reader::{Reader, Token, unexpected};
use super::{ARRAY, ENVELOPE, MAJOR_TYPE, MAP, NEGATIVE, NULL, STOP, UNSIGNED};
use crate::codec::{DecodeError, MAX_DEPTH};

/// Doubles hold every whole number up to this one exactly.
const MAX_EXACT: f64 = (1_u64 << 53) as f64;
const SHORT_LIST: usize = 16;

type Result<T> = std::result::Result<T, DecodeError>;

pub(in crate::codec) fn decode<'de, T: Deserialize<'de>>(bytes: &'de [u8]) -> Result<T> {
    let mut decoder = Decoder { reader: Reader { rest: bytes }, depth: 0 };
    let value = T::deserialize(&mut decoder)?;
    match decoder.reader.rest.first() {
        None => Ok(value),
        Some(&extra) => Err(unexpected(extra)),
    }
}

struct Decoder<'de> {
    reader: Reader<'de>,
    depth: usize,
}

impl<'de> Decoder<'de> {
    /// The next token, looking through an envelope.
    #[inline]
    fn token(&mut self) -> Result<Token<'de>> {
        match self.reader.token()? {
            Token::Envelope(_) => self.reader.token(),
            token => Ok(token),
        }
    }

    /// Visits the inside of a map or an array, up to and including its end.
    #[inline]
    fn nested<T>(&mut self, visit: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_DEPTH {
            return Err(DecodeError::TooDeep);
        }
        self.depth += 1;
        let value = visit(self)?;
        self.depth -= 1;
        if self.reader.eat(STOP) { Ok(value) } else { Err(DecodeError::invalid("a map or an array is too long")) }
    }

    /// Out of line, so that the loops over a capture's numbers stay small.
    #[inline(never)]
    fn other_scalar<V: Visitor<'de>>(&mut self, visitor: V) -> Result<V::Value> {
        visit_scalar(self.token()?, visitor)
    }

    #[inline(always)]
    fn next_item<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        if self.reader.rest.first() == Some(&STOP) { Ok(None) } else { seed.deserialize(self).map(Some) }
    }
}

#[inline]
fn visit_scalar<'de, V: Visitor<'de>>(token: Token<'de>, visitor: V) -> Result<V::Value> {
    match token {
        Token::Integer(value) => visitor.visit_i64(value),
        // Whole numbers beyond 32 bits arrive as doubles. Over JSON they read as integers, so they do here too.
        Token::Double(value) if value.fract() == 0.0 && value.abs() <= MAX_EXACT => visitor.visit_i64(value as i64),
        Token::Double(value) => visitor.visit_f64(value),
        Token::Bool(value) => visitor.visit_bool(value),
        Token::Null => visitor.visit_unit(),
        Token::Utf8(bytes) => match utf8(bytes) {
            Cow::Borrowed(text) => visitor.visit_borrowed_str(text),
            Cow::Owned(text) => visitor.visit_string(text),
        },
        Token::Utf16(bytes) => visitor.visit_string(utf16(bytes)?),
        Token::Binary(bytes) => visitor.visit_borrowed_bytes(bytes),
        Token::Envelope(_) => Err(unexpected(ENVELOPE)),
        Token::Array => Err(unexpected(ARRAY)),
        Token::Map => Err(unexpected(MAP)),
        Token::Stop => Err(unexpected(STOP)),
    }
}

fn utf8(bytes: &[u8]) -> Cow<'_, str> {
    // The strict check is much faster than the lossy one.
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

fn utf16(bytes: &[u8]) -> Result<String> {
    let (units, []) = bytes.as_chunks() else { return Err(DecodeError::invalid("UTF-16 text has an odd length")) };
    let characters = char::decode_utf16(units.iter().map(|unit| u16::from_le_bytes(*unit)));
    let mut text = String::with_capacity(bytes.len());
    text.extend(characters.map(|character| character.unwrap_or(char::REPLACEMENT_CHARACTER)));
    Ok(text)
}

impl<'de> de::Deserializer<'de> for &mut Decoder<'de> {
    type Error = DecodeError;

    #[inline]
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.token()? {
            Token::Array => self.nested(|items| visitor.visit_seq(items)),
            Token::Map => self.nested(|entries| visitor.visit_map(entries)),
            scalar => visit_scalar(scalar, visitor),
        }
    }

    #[inline(always)]
    fn deserialize_i32<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.reader.short_integer() {
            Some(value) => visitor.visit_i32(value),
            None => self.other_scalar(visitor),
        }
    }

    #[inline(always)]
    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.reader.double() {
            Some(value) => visitor.visit_f64(value),
            None => self.other_scalar(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.reader.eat(NULL) { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        match self.token()? {
            Token::Map => self.nested(|entry| visitor.visit_enum(MapAccessDeserializer::new(entry))),
            Token::Utf8(name) => visitor.visit_enum(StringDeserializer::new(utf8(name).into_owned())),
            Token::Utf16(name) => visitor.visit_enum(StringDeserializer::new(utf16(name)?)),
            other => visit_scalar(other, visitor),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.reader.skip_value()?;
        visitor.visit_unit()
    }

    fn is_human_readable(&self) -> bool {
        false
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i64 i128 u8 u16 u32 u64 u128 f32 char str string bytes byte_buf
        unit unit_struct seq tuple tuple_struct map struct identifier
    }
}

impl<'de> de::SeqAccess<'de> for Decoder<'de> {
    type Error = DecodeError;

    #[inline(always)]
    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        self.next_item(seed)
    }

    /// Estimates the length of an array, which CBOR does not give here. This saves reallocations for the many short
    /// integer lists in a DOM snapshot.
    #[inline]
    fn size_hint(&self) -> Option<usize> {
        let is_integer = matches!(self.reader.rest.first()? & MAJOR_TYPE, UNSIGNED | NEGATIVE);
        is_integer.then(|| self.reader.rest.iter().take(SHORT_LIST).take_while(|byte| **byte != STOP).count())
    }
}

impl<'de> de::MapAccess<'de> for Decoder<'de> {
    type Error = DecodeError;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        self.next_item(seed)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        seed.deserialize(self)
    }
}
