//! Puts a game's files into its program.

pub use include_dir;
use include_dir::{Dir, DirEntry};

use crate::core::GameFiles;

/// The [`GameFiles`] in the calling crate's `assets/`, compiled into the program.
///
/// Under `cargo run` they are read from the folder instead, so that edits show as they are saved.
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     glyphstage::run(glyphstage::embed_assets!(), ())
/// }
/// ```
#[macro_export]
macro_rules! embed_assets {
    () => {{
        use $crate::embed::include_dir;
        static ASSETS: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/assets");
        // `export --web` sets this, since it writes the files beside the program.
        if const { ::core::option_env!("GLYPHSTAGE_WEB_PLAYER").is_some() } {
            <$crate::core::GameFiles as ::core::default::Default>::default()
        } else {
            $crate::embed::choose(::core::env!("CARGO_MANIFEST_DIR"), &ASSETS)
        }
    }};
}

/// The folder if Cargo is running the program from there, and otherwise its copy.
#[cfg_attr(
    not(feature = "fs"),
    expect(unused_variables, reason = "there is only the copy")
)]
pub fn choose(built_in: &str, copy: &Dir<'static>) -> GameFiles {
    #[cfg(feature = "fs")]
    if std::env::var_os("CARGO_MANIFEST_DIR").is_some_and(|folder| folder == built_in) {
        return GameFiles::in_folder(std::path::Path::new(built_in).join("assets"));
    }
    GameFiles::from_memory(files_in(copy))
}

/// The visible files in and below a folder, each with its path.
pub fn files_in(folder: &Dir<'static>) -> Vec<(String, &'static [u8])> {
    let entries = folder.entries().iter();
    // A folder's hidden files, such as an editor's backups, are no part of the game either.
    let is_visible = |entry: &&DirEntry| {
        let name = entry.path().file_name().unwrap_or_default();
        !name.to_string_lossy().starts_with('.')
    };
    let files = entries.filter(is_visible).flat_map(|entry| match entry {
        DirEntry::Dir(folder) => files_in(folder),
        DirEntry::File(file) => {
            let path = file.path().to_string_lossy().replace('\\', "/");
            vec![(path, file.contents())]
        }
    });
    files.collect()
}
