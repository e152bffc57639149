//! Glyphs that compute in braces.

use bevy::prelude::*;
use glyphstage_text::LiveText;

use crate::Glyph;

/// A [`Glyph`] whose text has braces, with their values as of the latest tick.
#[derive(Component, Clone, Debug, PartialEq, Eq)]
pub(crate) struct FilledGlyph(pub(crate) Glyph);

pub(crate) fn fill_glyphs(
    changed: Query<(Entity, &Glyph), (Changed<Glyph>, Without<FilledGlyph>)>,
    live: Query<Entity, With<FilledGlyph>>,
    mut commands: Commands,
) {
    let with_braces = changed.iter().filter(|(_, glyph)| glyph.text.contains('{'));
    let entities: Vec<_> = with_braces.map(|(entity, _)| entity).chain(&live).collect();
    if !entities.is_empty() {
        commands.queue(|world: &mut World| entities.into_iter().for_each(|it| fill(world, it)));
    }
}

fn fill(world: &mut World, entity: Entity) {
    let glyph = world
        .get::<Glyph>(entity)
        .filter(|it| it.text.contains('{'));
    let filled = glyph.and_then(|glyph| {
        let text = LiveText::of(world).on(entity).fill_glyph(&glyph.text)?;
        Some(FilledGlyph(Glyph::new(text).with_anchor(glyph.anchor)))
    });
    let Ok(mut entity) = world.get_entity_mut(entity) else {
        return;
    };
    match filled {
        Some(filled) if entity.get() != Some(&filled) => _ = entity.insert(filled),
        Some(_) => {}
        None => _ = entity.remove::<FilledGlyph>(),
    }
}
