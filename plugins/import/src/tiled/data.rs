//! The tiles of a layer, in each of their encodings.

use std::io::{self, Read};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flate2::read::{GzDecoder, ZlibDecoder};
use ruzstd::decoding::StreamingDecoder;

use super::element::Element;

/// A global tile ID, with its flips in the top bits.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Gid(pub(super) u32);

impl Gid {
    /// The number of the tile, which is 0 for none.
    pub(super) fn number(self) -> u32 {
        self.0 & !(0b1111 << 28)
    }

    /// Diagonally, left to right, and top to bottom.
    pub(super) fn flips(self) -> [bool; 3] {
        [29, 31, 30].map(|bit| self.0 >> bit & 1 == 1)
    }

    /// Among hexagons, the sixths of a turn clockwise, which take the place of the diagonal flip.
    pub(super) fn sixths(self) -> u32 {
        (self.0 >> 29 & 1) + 2 * (self.0 >> 28 & 1)
    }
}

/// Reads exactly `count` tiles from `holder`, which is `data` itself or one of its chunks.
pub(super) fn decode(data: &Element, holder: &Element, count: usize) -> Result<Vec<Gid>, String> {
    let number = |word: &str| {
        let word = word.trim_ascii();
        word.parse().map(Gid).map_err(|_| {
            format!(
                "`{}` is not the number of a tile",
                &word[..word.floor_char_boundary(20)]
            )
        })
    };
    let compression = data.get("compression").unwrap_or_default();
    let gids: Vec<Gid> = match (data.get("encoding"), compression) {
        (None, "") => holder
            .all("tile")
            .map(|tile| number(tile.get("gid").unwrap_or("0")))
            .collect::<Result<_, _>>()?,
        (Some("csv"), "") => holder
            .text
            .trim()
            .split_terminator([','])
            .map(number)
            .collect::<Result<_, _>>()?,
        (Some("base64"), _) => {
            let packed = base64(&holder.text)
                .map_err(|error| format!("the tiles are not base64: {error}"))?;
            // One more is enough to tell that there are too many.
            let bytes = unpack(&packed, compression, 4 * (count as u64 + 1))
                .map_err(|error| format!("the tiles cannot be decompressed: {error}"))?;
            bytes
                .as_chunks()
                .0
                .iter()
                .map(|&word| Gid(u32::from_le_bytes(word)))
                .collect()
        }
        (encoding, _) => {
            let name = format!("{} {compression}", encoding.unwrap_or("xml"));
            return Err(format!("the encoding `{}` is not supported", name.trim()));
        }
    };
    match gids.len() {
        found if found < count => Err(format!("{count} tiles are needed, but there are {found}")),
        found if found > count => Err(format!("{count} tiles are needed, but there are more")),
        _ => Ok(gids),
    }
}

pub(super) fn base64(text: &str) -> Result<Vec<u8>, base64::DecodeError> {
    BASE64_STANDARD.decode(text.split_ascii_whitespace().collect::<String>())
}

fn unpack(packed: &[u8], compression: &str, limit: u64) -> io::Result<Vec<u8>> {
    let reader: Box<dyn Read> = match compression {
        "" => Box::new(packed),
        "gzip" => Box::new(GzDecoder::new(packed)),
        "zlib" => Box::new(ZlibDecoder::new(packed)),
        "zstd" => Box::new(StreamingDecoder::new(packed).map_err(io::Error::other)?),
        other => return Err(io::Error::other(format!("`{other}` is not supported"))),
    };
    let mut bytes = Vec::new();
    reader.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}
