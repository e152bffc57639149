//! Plays a game on a canvas in a browser, with no wgpu or winit.
//!
//! The Rust half builds only for `wasm32`. The other half is the page, whose files `export --web` writes.

#[cfg(target_arch = "wasm32")]
mod events;
#[cfg(target_arch = "wasm32")]
pub mod host;
#[cfg(target_arch = "wasm32")]
mod player;
#[cfg(target_arch = "wasm32")]
mod report;
#[cfg(target_arch = "wasm32")]
mod storage;

#[cfg(target_arch = "wasm32")]
pub use player::{StateReader, WebRendererPlugin};
#[cfg(target_arch = "wasm32")]
pub use storage::BrowserStorage;

/// The page's scripts and its style sheet, each with its name. They go in one folder, beside the
/// `player.js` that `wasm-bindgen` writes.
pub const PAGE_FILES: [(&str, &str); 8] = [
    ("main.js", include_str!("../page/main.js")),
    ("display.js", include_str!("../page/display.js")),
    ("input.js", include_str!("../page/input.js")),
    ("pads.js", include_str!("../page/pads.js")),
    ("reader.js", include_str!("../page/reader.js")),
    ("sound.js", include_str!("../page/sound.js")),
    ("touch.js", include_str!("../page/touch.js")),
    ("style.css", include_str!("../page/style.css")),
];

/// The text of `index.html`.
///
/// `player` is the folder of the [`PAGE_FILES`], `game` the file of the game's data, and `bytes` the
/// size of all that must come before the game can start.
pub fn index_page(title: &str, player: &str, game: &str, bytes: usize) -> String {
    let escaped = |text: &str| -> String {
        let escape = |it: char| {
            if "&<>\"'{".contains(it) || it.is_control() {
                format!("&#{};", u32::from(it))
            } else {
                it.into()
            }
        };
        text.chars().map(escape).collect()
    };
    let fields = [
        ("{title}", title),
        ("{player}", player),
        ("{game}", game),
        ("{bytes}", &bytes.to_string()),
    ];
    (fields.iter()).fold(
        include_str!("../page/index.html").into(),
        |page: String, (field, text)| page.replace(field, &escaped(text)),
    )
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_title_is_never_markup() {
        let page = super::index_page("</title><b x=\"{game}\">", "player", "game.bin", 1);
        assert!(
            page.contains("<title>&#60;/title&#62;&#60;b x=&#34;&#123;game}&#34;&#62;</title>"),
            "{page}"
        );
    }
}
