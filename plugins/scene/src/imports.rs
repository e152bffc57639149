//! Hands other programs' files to their importers, and makes a scene of each level that has none.

use std::collections::BTreeMap;

use glyphstage_schema::{
    ErrorMessage, FileId, Import, Importer, Language, Reader, Span, SyntaxNode,
};

use crate::source::{has_suffix, id_of, is_ron};

/// A file of levels.
struct LevelFile<'l> {
    importer: &'l Importer,
    file: FileId,
    names: Vec<String>,
    /// The scenes that show each level.
    scenes: BTreeMap<usize, Vec<String>>,
    /// The scenes that name it, each with what it has written.
    users: Vec<(String, SyntaxNode)>,
    /// The levels that no scene names.
    unnamed: Vec<usize>,
}

/// The game's files of levels, by their paths.
#[derive(Default)]
pub(crate) struct Imports<'l>(BTreeMap<String, LevelFile<'l>>);

pub(crate) fn importer_of<'l>(language: &'l Language, path: &str) -> Option<&'l Importer> {
    let mut all = language.importers().map(|(_, importer)| importer);
    all.find(|importer| {
        importer
            .format
            .suffixes
            .iter()
            .any(|suffix| has_suffix(path, suffix))
    })
}

fn path_in(section: &SyntaxNode) -> &SyntaxNode {
    section.get("file").unwrap_or(section)
}

fn options_in(section: &SyntaxNode) -> Option<&SyntaxNode> {
    section.fields().map(|_| section)
}

impl<'l> Imports<'l> {
    /// Finds the levels, whose scenes must be known before any file names one. What is wrong with a
    /// scene's section is reported when that is read.
    ///
    /// A file of levels that is played by itself leaves `scene_paths`, and `start` becomes its first.
    pub(crate) fn survey(
        reader: &mut Reader,
        language: &'l Language,
        scene_paths: &mut BTreeMap<String, String>,
        start: &mut Option<String>,
    ) -> Self {
        let (mut all, mut played) = (Self::default(), None);
        for (id, path) in &*scene_paths {
            if !is_ron(path) {
                played = importer_of(language, path)
                    .and_then(|importer| all.open(reader, importer, path))
                    .map(|_| (id.clone(), path.clone()));
                continue;
            }
            let Some(scene) = reader.open_ron(path) else {
                continue;
            };
            for (name, importer) in language.importers() {
                if let Some(section) = scene.get(name)
                    && let Some(path) = path_in(section).as_text()
                    && let Some(levels) = all.open(reader, importer, path)
                {
                    levels.users.push((id.clone(), section.clone()));
                    if let Ok(level) = levels.named_by(section) {
                        levels.scenes.entry(level).or_default().push(id.clone());
                    }
                }
            }
        }
        all.0.retain(|_, levels| !levels.names.is_empty());
        played.take_if(|(_, path)| !all.0.contains_key(path));
        let ids = &mut reader.game.scene_ids;
        if let Some((id, _)) = &played {
            scene_paths.remove(id);
            ids.remove(id);
        }
        for (path, levels) in &mut all.0 {
            levels.unnamed = (0..levels.names.len())
                .filter(|level| !levels.scenes.contains_key(level))
                .collect();
            for &level in &levels.unnamed {
                let name = &levels.names[level];
                let longer = [name.clone(), format!("{}.{name}", id_of(path))].into_iter();
                let id = longer
                    .chain((2..u32::MAX).map(|number| format!("{name}#{number}")))
                    .find(|id| ids.insert(id.clone()));
                levels.scenes.extend(id.map(|id| (level, vec![id])));
            }
        }
        if let Some((_, path)) =
            played.filter(|(id, _)| start.as_ref() == Some(id) && !ids.contains(id))
        {
            *start = all.0[&path]
                .scenes
                .get(&0)
                .and_then(|ids| ids.first())
                .cloned();
        }
        all
    }

    fn open(
        &mut self,
        reader: &mut Reader,
        importer: &'l Importer,
        path: &str,
    ) -> Option<&mut LevelFile<'l>> {
        let file = reader.open_text(path).ok()?;
        Some(self.0.entry(path.to_owned()).or_insert_with(|| LevelFile {
            importer,
            file,
            names: (importer.format.levels)(reader, path, file),
            scenes: BTreeMap::new(),
            users: Vec::new(),
            unnamed: Vec::new(),
        }))
    }

    /// Adds the file that a scene's section names.
    pub(crate) fn read_section(
        &self,
        reader: &mut Reader,
        importer: &Importer,
        section: &SyntaxNode,
    ) -> Option<()> {
        if let Some(options) = options_in(section) {
            reader.record(
                options,
                "Import",
                &[&["file", "level"], importer.format.options].concat(),
            )?;
            reader.accept(
                options.span,
                options.get("file").ok_or("this needs a `file`"),
            )?;
        }
        let (errors, node) = (reader.error_count(), path_in(section));
        let path: String = reader.value(node)?;
        let file = (reader.open_text(&path))
            .map_err(|error| ErrorMessage::new("file", format_args!("{path}: {error}")));
        let file = reader.accept(node.span, file)?;
        let (levels, named) = (
            self.0.get(&path),
            section.get("level").unwrap_or(section).span,
        );
        let level = match levels {
            Some(levels) => reader.accept(named, levels.named_by(section))?,
            // A file that has failed has no levels either.
            None if section.get("level").is_some() && errors == 0 => {
                reader.accept(named, Err(format!("`{path}` has no levels to pick from")))?
            }
            None => 0,
        };
        let empty = BTreeMap::new();
        let scenes = levels.map_or(&empty, |levels| &levels.scenes);
        (importer.read)(
            reader,
            &Import {
                path: &path,
                file,
                is_whole_scene: false,
                options: options_in(section),
                level,
                scenes,
                siblings: &[],
            },
        );
        Some(())
    }

    /// Reads the levels that no scene names. `finish` is given each one's file, and ends its scene.
    pub(crate) fn read_unnamed(&self, reader: &mut Reader, finish: fn(&mut Reader, Option<Span>)) {
        for (path, levels) in &self.0 {
            let users: Vec<_> = (levels.users.iter())
                .filter_map(|(id, section)| {
                    Some((reader.game.scenes.get(id)?.clone(), options_in(section)))
                })
                .collect();
            let siblings: Vec<_> = users
                .iter()
                .map(|(scene, options)| (&**scene, *options))
                .collect();
            for &level in &levels.unnamed {
                reader.scene.id = Some(levels.scenes[&level][0].as_str().into());
                let LevelFile { file, scenes, .. } = levels;
                (levels.importer.read)(
                    reader,
                    &Import {
                        path,
                        file: *file,
                        is_whole_scene: users.is_empty(),
                        options: None,
                        level,
                        scenes,
                        siblings: &siblings,
                    },
                );
                finish(reader, Some(Span::new(*file, 0..0)));
            }
        }
    }
}

impl LevelFile<'_> {
    /// The level that a section names, or else the first.
    fn named_by(&self, section: &SyntaxNode) -> Result<usize, ErrorMessage> {
        let Some(node) = section.get("level") else {
            return Ok(0);
        };
        let name = node
            .as_text()
            .ok_or_else(|| ErrorMessage::expected("a level's name in quotes"))?;
        self.names
            .iter()
            .position(|known| known == name)
            .ok_or_else(|| {
                let known: Vec<_> = self.names.iter().map(String::as_str).collect();
                ErrorMessage::unknown("unknown-level", "level", name, &known)
            })
    }
}

/// Reads a file that is played by itself, and has no levels.
pub(crate) fn read_as_scene(reader: &mut Reader, language: &Language, path: &str) -> Option<Span> {
    let file = reader.open_text(path);
    let file = file.map_err(|error| reader.file_error(path, error)).ok()?;
    let import = Import {
        path,
        file,
        is_whole_scene: true,
        options: None,
        level: 0,
        scenes: &BTreeMap::new(),
        siblings: &[],
    };
    (importer_of(language, path)?.read)(reader, &import);
    Some(Span::new(file, 0..0))
}
