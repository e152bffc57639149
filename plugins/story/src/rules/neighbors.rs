//! Compares who is next to an actor with who was.

use std::collections::BTreeSet;

use bevy::prelude::*;
use glyphstage_collision::CollisionBody;
use glyphstage_core::{SpawnKey, TileGrid};
use glyphstage_motion::{Gate, Motion};
use glyphstage_schema::{RuleContext, RuleResult, Target};
use glyphstage_tilemap::tile_has_tag;

use super::state::{Neighbor, RuleState};
use super::triggers::Edge;

/// Notes who is `present`, and gives the second party of each firing of a rule that waits for `edge`.
///
/// One that `has_arrived` was put there, and begins nothing. `find` gives a key's actor.
pub(super) fn compare(
    edge: Edge,
    present: &[(Neighbor, Entity)],
    mut state: Mut<RuleState>,
    has_arrived: impl Fn(SpawnKey) -> bool,
    find: impl Fn(SpawnKey) -> Option<Entity>,
) -> Vec<Option<Entity>> {
    let is_same = present
        .iter()
        .map(|(neighbor, _)| neighbor)
        .eq(&state.neighbors);
    if is_same && edge != Edge::During {
        return Vec::new();
    }
    let mut before = BTreeSet::new();
    if !is_same {
        let now = present.iter().map(|&(neighbor, _)| neighbor).collect();
        before = std::mem::replace(&mut state.neighbors, now);
    }
    let is_new = |neighbor: &Neighbor| !before.contains(neighbor) && !has_arrived(neighbor.0);
    match edge {
        Edge::Begin => present
            .iter()
            .filter(|it| is_new(&it.0))
            .map(|it| Some(it.1))
            .collect(),
        Edge::During => present.iter().map(|&(_, other)| Some(other)).collect(),
        Edge::End => before
            .difference(&state.neighbors)
            .map(|&(key, _)| find(key))
            .collect(),
    }
}

/// A walker never overlaps what blocks it, so its bump counts as a contact's beginning.
pub(super) fn add_bumpers(others: &mut Vec<Option<Entity>>, bumpers: &[Entity]) {
    for &bumper in bumpers {
        if !others.contains(&Some(bumper)) {
            others.push(Some(bumper));
        }
    }
}

/// The actors of a resolved target that share an actor's cell, or a gate's cells, and the tagged
/// tiles under it.
pub(super) fn sharing(
    context: &mut RuleContext,
    actor: Entity,
    target: &Target,
) -> RuleResult<Vec<(Neighbor, Entity)>> {
    let at = context.position(actor).unwrap_or(Vec2::NAN);
    let first = context.floor().place_at(at);
    let size = context
        .component::<Gate>(actor)
        .map_or(UVec2::ONE, |gate| gate.size);
    let sharers = context.actors_in_cells(first, size);
    context.work().spend(4 * sharers.len() as u64)?;
    let counts = |&other: &Entity| match target {
        _ if other == actor => false,
        // To `any`, an actor that can never move is part of the floor.
        Target::Any => context
            .entity(other)
            .is_some_and(|it| it.contains::<Motion>() || it.contains::<CollisionBody>()),
        _ => context.matches(target, other),
    };
    let neighbor = |other| Some(((*context.component(other)?, None), other));
    let mut found: Vec<_> = sharers
        .into_iter()
        .filter(counts)
        .filter_map(neighbor)
        .collect();
    if let Target::Tag(tag) = target {
        found.extend(tagged_tiles(context, at, tag));
        found.sort_unstable();
    }
    Ok(found)
}

/// Each map whose tile at a point has a tag, with that cell.
pub(super) fn tagged_tiles(
    context: &mut RuleContext,
    at: Vec2,
    tag: &str,
) -> Vec<(Neighbor, Entity)> {
    let maps = context.maps().to_vec();
    let tagged = maps.into_iter().filter_map(|map| {
        let entity = context.entity(map)?;
        let tiles = entity.get::<TileGrid>()?;
        let cell = tiles.layout(context.position(map)?).cell_at(at)?;
        tile_has_tag((tiles, entity.get(), entity.get()), cell, tag)
            .then_some(((*entity.get()?, Some(cell.into())), map))
    });
    tagged.collect()
}
