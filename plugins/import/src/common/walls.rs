//! Which names mark walls.

use std::collections::BTreeSet;

use glyphstage_collision::{Collider, CollisionBody, CollisionResponse};
use glyphstage_motion::{GridWalker, Platformer};
use glyphstage_schema::{ActorDef, ErrorMessage, Import, Reader, SceneDef, Span, SyntaxNode};
use glyphstage_tilemap::Legend;

const MAX_LISTED: usize = 24;

/// The names of the layers, classes and values that are solid, in lower case.
pub(crate) struct SolidNames(BTreeSet<String>);

/// The lists whose names have been looked for.
#[derive(Default)]
struct Checked(BTreeSet<Span>);

impl SolidNames {
    /// The usual two, and those of the scene's `solid`. Each of those must be among the file's `known`.
    pub(crate) fn read(reader: &mut Reader, import: &Import, known: &BTreeSet<String>) -> Self {
        let mut names = BTreeSet::from(["collision".to_owned(), "collisions".to_owned()]);
        let options = import
            .options
            .or_else(|| super::levels::model_of(import)?.1);
        for item in options
            .and_then(|options| options.get("solid"))
            .into_iter()
            .flat_map(SyntaxNode::one_or_many)
        {
            if reader.data::<Checked>().0.insert(item.span)
                && let Some(name) = reader.value::<String>(item)
                && known
                    .iter()
                    .all(|known| known.to_lowercase() != name.to_lowercase())
            {
                let message = ErrorMessage::new(
                    "unknown-solid",
                    format_args!("`{}` has no layer, class or value `{name}`", import.path),
                );
                let suggested = message
                    .clone()
                    .suggesting(&name, known.iter().map(String::as_str));
                let listing = || {
                    ErrorMessage::new(
                        "unknown-solid",
                        format_args!("{message}; it has {}", listed(known)),
                    )
                };
                reader.error(
                    item.span,
                    if suggested == message {
                        listing()
                    } else {
                        suggested
                    },
                );
            }
            names.extend(item.as_text().map(str::to_lowercase));
        }
        Self(names)
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        !name.is_empty() && self.0.contains(&name.to_lowercase())
    }

    /// Warns later if the scene, as it is now, has no wall but gets a solid body. `known` could be walls.
    pub(crate) fn expect_walls(reader: &mut Reader, import: &Import, known: &BTreeSet<String>) {
        if import.is_whole_scene || !import.siblings.is_empty() || has_walls(&reader.scene) {
            return;
        }
        let (id, place) = (
            reader.scene.id.clone().unwrap_or_default(),
            import
                .options
                .map_or(Span::new(import.file, 0..0), |it| it.span),
        );
        let cause = format!(
            "the scene `{id}` gets no walls from `{}`, so nothing stops its solid bodies; name a layer or a class `collision`, or list some in `solid`, as in `(file: \"{0}\", solid: [\"…\"])`; it has {}",
            import.path,
            listed(known),
        );
        reader.lint_later(place, move |game| match game.scenes.get(&*id) {
            Some(scene) if scene.actors.iter().any(is_solid_body) && !has_walls_in_maps(scene) => {
                Err(ErrorMessage::new("no-walls", cause))
            }
            _ => Ok(()),
        });
    }
}

fn listed(names: &BTreeSet<String>) -> String {
    let shown: Vec<_> = names
        .iter()
        .take(MAX_LISTED)
        .map(|name| format!("`{name}`"))
        .collect();
    match names.len() {
        0 => "none".to_owned(),
        1..=MAX_LISTED => shown.join(", "),
        count => format!("{} and {} more", shown.join(", "), count - MAX_LISTED),
    }
}

fn is_solid(actor: &ActorDef) -> bool {
    actor
        .component::<Collider>()
        .is_some_and(|collider| collider.response == CollisionResponse::Solid)
}

fn is_solid_body(actor: &ActorDef) -> bool {
    actor.component::<GridWalker>().is_some()
        || actor.component::<Platformer>().is_some()
        || (is_solid(actor) && actor.component::<CollisionBody>().is_some())
}

fn has_walls_in_maps(scene: &SceneDef) -> bool {
    scene.maps.iter().any(|map| {
        map.actor
            .inserted::<Legend>()
            .is_some_and(Legend::has_walls)
    })
}

fn has_walls(scene: &SceneDef) -> bool {
    has_walls_in_maps(scene)
        || scene
            .actors
            .iter()
            .any(|actor| is_solid(actor) && !is_solid_body(actor))
}
