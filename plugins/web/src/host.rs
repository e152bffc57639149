//! What the page offers to the game, as `glyphstageHost` in `main.js`.

use std::panic;

use glyphstage_replay::{CrashRecording, FinishedRecording};
use wasm_bindgen::prelude::*;

use crate::player::Player;

#[wasm_bindgen(js_namespace = glyphstageHost)]
extern "C" {
    /// The game's data, as `export` has written it.
    pub fn bundle() -> Vec<u8>;
    /// The recording that the address asks to have verified.
    pub fn recording() -> Option<Vec<u8>>;
    /// The folder that the page is in, which tells apart games that have no ID.
    pub fn folder() -> String;
    /// The languages that the player prefers, the best first.
    pub fn languages() -> Vec<String>;
    /// A number that differs from one visit to the next.
    pub fn seed() -> u32;
    /// Shows why the game cannot go on, and offers any recording that led to that.
    pub fn fail(message: &str, recording: Option<Vec<u8>>);

    pub(crate) fn play(player: Player);
    pub(crate) fn show(pixels: &[u8], width: u32, height: u32);
    #[wasm_bindgen(catch)]
    pub(crate) fn read(key: &str) -> Result<Option<String>, JsValue>;
    #[wasm_bindgen(catch)]
    pub(crate) fn write(key: &str, text: Option<&str>) -> Result<(), JsValue>;
    #[wasm_bindgen(catch)]
    pub(crate) fn keys() -> Result<Vec<String>, JsValue>;
}

/// Has a panic shown in the page, with the recording that led to it.
pub fn report_panics(recording: CrashRecording) {
    panic::set_hook(Box::new(move |panic| {
        let bytes = match recording.finish() {
            Some(FinishedRecording::Bytes(bytes)) => Some(bytes),
            _ => None,
        };
        fail(&format!("The game has crashed. It {panic}"), bytes);
    }));
}
