//! Writes a game as a site.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use glyphstage_web::{PAGE_FILES, index_page};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::super::{Failure, tell};
use super::web_player::WebPlayer;
use crate::bundle::Bundle;
use crate::core::hash_value;
use crate::raster::GlyphTable;

/// It lists the files that an export has written, which are the only ones that the next may replace.
pub(super) const MARKER: &str = ".glyphstage-export";
const ZIP_COMMENT: &str = "Exported by Glyphstage";

/// A place that a site can be written to.
pub(super) struct Site {
    folder: PathBuf,
    zip: Option<PathBuf>,
    earlier: BTreeSet<String>,
}

impl Site {
    /// Fails if writing there would harm anything.
    pub(super) fn at(folder: &Path, is_zipped: bool) -> Result<Self, Failure> {
        let refuse = |path| {
            Err(Failure::in_file(
                path,
                "it is not an earlier export, so it is not written over",
            ))
        };
        let listing = fs::read_to_string(folder.join(MARKER)).ok();
        let is_hidden = |entry: fs::DirEntry| entry.file_name().to_string_lossy().starts_with('.');
        if listing.is_none()
            && folder.exists()
            && !folder
                .read_dir()
                .is_ok_and(|it| it.flatten().all(is_hidden))
        {
            return refuse(folder);
        }
        let absolute = folder
            .canonicalize()
            .or_else(|_| std::path::absolute(folder))
            .map_err(|error| Failure::in_file(folder, error))?;
        let zip = is_zipped.then(|| absolute.components().as_path().with_added_extension("zip"));
        let is_export = |zip: &Path| {
            File::open(zip)
                .ok()
                .and_then(|it| ZipArchive::new(it).ok())
                .is_some_and(|it| it.comment() == ZIP_COMMENT.as_bytes())
        };
        if let Some(zip) = zip.as_deref().filter(|zip| zip.exists() && !is_export(zip)) {
            return Err(Failure::in_file(
                zip,
                "it is not an earlier export, so it is not written over",
            ));
        }
        let is_inside = |line: &&str| {
            Path::new(line)
                .components()
                .all(|it| matches!(it, Component::Normal(_)))
        };
        let earlier = listing
            .iter()
            .flat_map(|it| it.lines())
            .filter(is_inside)
            .map(String::from)
            .collect();
        Ok(Self {
            folder: folder.into(),
            zip,
            earlier,
        })
    }

    pub(super) fn write(
        &self,
        title: &str,
        player: &WebPlayer,
        bundle: &Bundle,
        bytes: &[u8],
        licenses: &str,
    ) -> Result<(), Failure> {
        let files = files_of(title, player, bundle, bytes, licenses);
        if let Some(foreign) = files
            .keys()
            .find(|path| !self.earlier.contains(*path) && self.folder.join(path).exists())
        {
            return Err(Failure::in_file(
                &self.folder.join(foreign),
                "no export has written it, so it is not written over",
            ));
        }
        self.write_folder(&files)
            .map_err(|error| Failure::in_file(&self.folder, error))?;
        tell(format!(
            "Wrote the site to {0}. Put it on any static host, or try it with: python3 -m http.server --directory {0}",
            self.folder.display()
        ));
        if let Some(zip) = &self.zip {
            write_zip(zip, &files).map_err(|error| Failure::in_file(zip, error))?;
            tell(format!("Wrote {}", zip.display()));
        }
        Ok(())
    }

    fn write_folder(&self, files: &BTreeMap<String, Vec<u8>>) -> io::Result<()> {
        let list = |paths: Vec<&str>| fs::write(self.folder.join(MARKER), paths.join("\n"));
        fs::create_dir_all(&self.folder)?;
        // An export that is cut short must still own all that it has written.
        list(
            files
                .keys()
                .chain(&self.earlier)
                .map(String::as_str)
                .collect(),
        )?;
        for (path, bytes) in files {
            let path = self.folder.join(path);
            path.parent().map(fs::create_dir_all).transpose()?;
            fs::write(path, bytes)?;
        }
        for stale in self
            .earlier
            .iter()
            .filter(|path| !files.contains_key(*path))
            .map(|path| self.folder.join(path))
        {
            let _ = fs::remove_file(&stale);
            // This fails for a folder that still has something in it.
            let _ = stale.parent().map(fs::remove_dir);
        }
        list(files.keys().map(String::as_str).collect())
    }
}

/// Names have a hash of the contents, so that a browser never mixes an update with what it has cached.
fn files_of(
    title: &str,
    player: &WebPlayer,
    bundle: &Bundle,
    bytes: &[u8],
    licenses: &str,
) -> BTreeMap<String, Vec<u8>> {
    let texts = bundle
        .files
        .iter()
        .filter_map(|(_, bytes)| str::from_utf8(bytes).ok());
    let usual = (' '..='ÿ')
        .chain('–'..='…')
        .chain('←'..='↓')
        .chain('─'..='◿')
        .chain(['\u{FFFD}']);
    let characters: BTreeSet<_> = usual.chain(texts.flat_map(str::chars)).collect();
    let first_glyphs = GlyphTable::of(characters).to_bytes();
    let first_bytes = player.wasm.len() + bytes.len() + first_glyphs.len();

    let mut own = vec![
        ("player.js", player.script.clone()),
        ("player_bg.wasm", player.wasm.clone()),
        ("first-glyphs.bin", first_glyphs),
        ("font.bin", GlyphTable::of(' '..='\u{FFFF}').to_bytes()),
    ];
    own.extend(PAGE_FILES.map(|(name, text)| (name, text.into())));
    let (folder, game) = (
        format!("player-{:08x}", hash_value(&own) as u32),
        format!("game-{:08x}.bin", hash_value(bytes) as u32),
    );
    let top = [
        (
            "index.html".into(),
            index_page(title, &folder, &game, first_bytes).into(),
        ),
        // The byte-order mark tells a browser the encoding.
        ("licenses.txt".into(), format!("\u{FEFF}{licenses}").into()),
        (game, bytes.into()),
    ];
    own.into_iter()
        .map(|(name, bytes)| (format!("{folder}/{name}"), bytes))
        .chain(top)
        .collect()
}

fn write_zip(path: &Path, files: &BTreeMap<String, Vec<u8>>) -> io::Result<()> {
    let mut zip = ZipWriter::new(AtomicWriteFile::open(path)?);
    zip.set_comment(ZIP_COMMENT)?;
    for (name, bytes) in files {
        zip.start_file(name, SimpleFileOptions::default())?;
        zip.write_all(bytes)?;
    }
    zip.finish()?.commit()
}
