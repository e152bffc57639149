//! The language server's diagnostics after a keystroke in Emberwick, beside a whole `check`.

use std::path::Path;

use bevy::prelude::*;
use glyphstage::lsp::{Connection, Reference, serve};
use glyphstage::prelude::*;
use glyphstage::scene::Game;
use glyphstage_benches::{median, time};
use lsp_server::{Message, Notification, Request};
use serde_json::json;

const ROUNDS: usize = 31;

fn app() -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, GlyphstagePlugins));
    app
}

/// The time from a change of a file to its diagnostics.
fn keystroke(file: &Path) -> Result<f64> {
    let (client, server) = Connection::memory();
    std::thread::spawn(move || serve(&server, app().world(), &Reference::default()).is_ok());
    let (uri, text) = (
        format!("file://{}", file.display()),
        std::fs::read_to_string(file)?,
    );
    let tell = |method: &str, params| {
        client
            .sender
            .send(Notification::new(method.into(), params).into())
    };
    let wait = || {
        client
            .receiver
            .iter()
            .find(|it| matches!(it, Message::Notification(_)))
    };
    client
        .sender
        .send(Request::new(1.into(), "initialize".into(), json!({})).into())?;
    tell("initialized", json!({}))?;
    tell(
        "textDocument/didOpen",
        json!({"textDocument": {"uri": uri, "text": text}}),
    )?;
    wait();
    let change = |round: usize| {
        // Each text means another game, so that nothing can be skipped for being the same.
        let typed = text.replacen("depth: 3", &format!("depth: {}", 3 + round), 1);
        assert_ne!(typed, text);
        let params = json!({"textDocument": {"uri": uri}, "contentChanges": [{"text": typed}]});
        time(|| _ = tell("textDocument/didChange", params).map(|()| wait()))
    };
    Ok(median((1..=ROUNDS).map(change).collect()))
}

fn main() -> Result {
    let folder = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../assets")).canonicalize()?;
    let source = GameSource::open(&folder)?;
    let load = |app: &App| assert!(Game::load(&source, app.world()).is_ok());
    let whole = median((0..ROUNDS).map(|_| time(|| load(&app()))).collect());
    let warm = app();
    let loading = median((0..ROUNDS).map(|_| time(|| load(&warm))).collect());
    println!("A whole check: {whole:.1} ms, of which {loading:.1} ms load the game");
    for file in ["scenes/wilds.scene.ron", "prefabs/hero/hero.prefab.ron"] {
        let taken = keystroke(&folder.join(file))?;
        println!(
            "A keystroke in {file}: {taken:.1} ms ({:.2} of that)",
            taken / whole
        );
    }
    Ok(())
}
