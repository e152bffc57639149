//! A scene that builds on another.

use std::collections::BTreeMap;

use glyphstage_schema::{ErrorMessage, Reader, SyntaxNode, extend};

use crate::source::is_ron;

const MAX_CHAIN: usize = 32;

/// The tree of a scene's file, laid on all that it extends. `scenes` has each scene's path by its ID.
pub(crate) fn open(
    reader: &mut Reader,
    scenes: &BTreeMap<String, String>,
    path: &str,
) -> Option<SyntaxNode> {
    let mut paths = vec![path.to_owned()];
    let mut trees = vec![reader.open_ron(path)?];
    while let Some(field) = trees.last()?.get("extends").cloned() {
        let name: String = reader.value(&field)?;
        let base = find(reader, scenes, &field, &name).and_then(|base| match () {
            () if paths.contains(&base) => Err(ErrorMessage::new(
                "cycle",
                format_args!(
                    "scenes cannot extend each other in a circle: {} → {base}",
                    paths.join(" → ")
                ),
            )),
            () if paths.len() > MAX_CHAIN => Err(ErrorMessage::new(
                "limit",
                format_args!("a chain of scenes is limited to {MAX_CHAIN}"),
            )),
            () => Ok(base),
        });
        let base = reader.accept(field.span, base)?;
        let tree = reader
            .open_ron(&base)
            .filter(|it| !reader.is_damaged(it.span.file))?;
        let is_scene = tree.fields().is_some() && matches!(tree.name(), None | Some("Scene"));
        reader.accept(
            tree.span,
            is_scene.then_some(()).ok_or("expected `Scene(…)`"),
        )?;
        trees.push(tree);
        paths.push(base);
    }
    trees
        .into_iter()
        .rev()
        .reduce(|base, over| extend(&base, &over))
}

/// The path of a scene, or of a file that is no scene by itself.
fn find(
    reader: &mut Reader,
    scenes: &BTreeMap<String, String>,
    field: &SyntaxNode,
    name: &str,
) -> Result<String, ErrorMessage> {
    if is_ron(name) {
        let found = reader.files().read(name).map(|_| name.to_owned());
        return found.map_err(|error| format!("{name}: {error}").into());
    }
    reader.require_scene(field.span, name)?;
    let path = scenes.get(name).filter(|path| is_ron(path)).cloned();
    path.ok_or_else(|| "only a scene that is written in RON can be extended".into())
}
