//! The `glyphstage` program: the command line, with the bundled game.

use glyphstage::Launcher;

fn main() -> std::process::ExitCode {
    let launcher = Launcher::new(glyphstage::embed_assets!());
    #[cfg(not(target_arch = "wasm32"))]
    let launcher = launcher.with_kit_source(kit_source());
    launcher.run()
}

/// An installed program has no checkout to build the web player from.
#[cfg(not(target_arch = "wasm32"))]
fn kit_source() -> glyphstage::core::GameFiles {
    use glyphstage::embed::files_in;
    use include_dir::{Dir, include_dir};

    static FOLDERS: &[(&str, Dir)] = &[
        ("examples", include_dir!("$CARGO_MANIFEST_DIR/examples")),
        #[cfg(has_plugins_folder)]
        ("plugins", include_dir!("$CARGO_MANIFEST_DIR/plugins")),
        ("src", include_dir!("$CARGO_MANIFEST_DIR/src")),
    ];
    let top: [(&str, &[u8]); 4] = [
        ("Cargo.lock", include_bytes!("../Cargo.lock")),
        ("Cargo.toml", include_bytes!("../Cargo.toml")),
        ("build.rs", include_bytes!("../build.rs")),
        // `embed_assets!` needs the folder, though a page's game comes apart from its player.
        ("assets/empty", b""),
    ];
    let below = FOLDERS.iter().flat_map(|(name, folder)| {
        files_in(folder)
            .into_iter()
            .map(move |(path, bytes)| (format!("{name}/{path}"), bytes))
    });
    glyphstage::core::GameFiles::from_memory(
        below.chain(top.map(|(path, bytes)| (path.to_owned(), bytes))),
    )
}
