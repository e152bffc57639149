//! The tiles of a layer, in each of their encodings.

use std::io::{self, Read};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flate2::read::{GzDecoder, ZlibDecoder};
use roxmltree::Node;
use ruzstd::decoding::StreamingDecoder;

/// Only hexagonal maps use this flag, and others are to ignore it.
const HEX_TURN: u32 = 1 << 28;
const FLAGS: u32 = 0b1111 << 28;

/// A global tile ID, with its flips in the top bits.
#[derive(Clone, Copy)]
pub(super) struct Gid(pub(super) u32);

impl Gid {
    pub(super) fn new(bits: u32) -> Self {
        Self(bits & !HEX_TURN)
    }

    /// Fails if it names a tile, and no tileset starts at or before that.
    pub(super) fn check(self, first: Option<u32>) -> Result<(), String> {
        match self.0 & !FLAGS {
            id if id == 0 || first.is_some_and(|first| first <= id) => Ok(()),
            id => Err(format!("tile {id} is in none of the tilesets before it")),
        }
    }
}

/// Reads exactly `count` tiles from `node`, which is `data` itself or one of its chunks.
pub(super) fn decode(data: Node, node: Node, count: usize) -> Result<Vec<Gid>, String> {
    let texts = node.children().filter(Node::is_text);
    let text: String = texts.filter_map(|text| text.text()).collect();
    let number = |word: &str| {
        let shown = &word[..word.floor_char_boundary(20)];
        (word.parse().map(Gid::new)).map_err(|_| format!("`{shown}` is not the number of a tile"))
    };
    let compression = data.attribute("compression").unwrap_or_default();
    let gids: Vec<Gid> = match (data.attribute("encoding"), compression) {
        (None, "") => (node.children().filter(|tile| tile.has_tag_name("tile")))
            .map(|tile| number(tile.attribute("gid").unwrap_or("0")))
            .collect::<Result<_, _>>()?,
        (Some("csv"), "") => (text.trim().split_terminator(','))
            .map(|word| number(word.trim()))
            .collect::<Result<_, _>>()?,
        (Some("base64"), _) => {
            let packed = BASE64_STANDARD.decode(text.split_whitespace().collect::<String>());
            let packed = packed.map_err(|error| format!("the tiles are not base64: {error}"))?;
            // One more is enough to tell that there are too many.
            let bytes = unpack(&packed, compression, 4 * (count as u64 + 1))
                .map_err(|error| format!("the tiles cannot be decompressed: {error}"))?;
            let words = bytes.as_chunks().0.iter();
            words.map(|&it| Gid::new(u32::from_le_bytes(it))).collect()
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

/// The tiles as plain base64.
pub(super) fn encode(gids: &[Gid]) -> String {
    let bytes: Vec<_> = gids.iter().flat_map(|gid| gid.0.to_le_bytes()).collect();
    BASE64_STANDARD.encode(bytes)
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
