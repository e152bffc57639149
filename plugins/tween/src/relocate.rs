//! Moves the ends of saved tweens along with a map that an update has changed.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_core::{Baseline, MapMoved, TileGrid};

use crate::{Property, Tween, TweenOf, TweenValue, Tweening};

pub(crate) fn follow_map(
    moved: On<MapMoved>,
    mut tweens: Query<(&mut Tweening, &TweenOf, Option<&Baseline>), Allow<Disabled>>,
    on_map: Query<(), (Without<ChildOf>, Without<TileGrid>, Allow<Disabled>)>,
) {
    for (mut tweening, owner, baseline) in &mut tweens {
        if on_map.contains(owner.0) {
            let written = baseline.and_then(Baseline::get::<Tweening>);
            move_ends(&mut tweening.tween, written.map(|it| &it.tween), &moved);
        }
    }
}

/// An end that is as today's files have it, in `written`, stays.
fn move_ends(tween: &mut Tween, written: Option<&Tween>, moved: &MapMoved) {
    let written_ends = written.map_or([None; 2], |it| [it.from, it.to]);
    for (end, written) in [&mut tween.from, &mut tween.to]
        .into_iter()
        .zip(written_ends)
    {
        if tween.of == Some(Property::Position)
            && *end != written
            && let Some(TweenValue::Vec2(point)) = end
        {
            *point = moved.point(*point);
        }
    }
    let mut written_parts = written.into_iter().flat_map(Tween::parts);
    for part in tween.sequence.iter_mut().chain(&mut tween.parallel) {
        move_ends(part, written_parts.next(), moved);
    }
}
