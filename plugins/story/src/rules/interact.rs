//! Finds what the player could talk to or use, and says so on the screen.

use bevy::prelude::*;
use glyphstage_cells::{Align, Canvas, Compose, ComposeSystems, Layer};
use glyphstage_collision::{Collider, ColliderShape};
use glyphstage_core::{CellPoint, Clock, Off, SceneEnding, SpawnKey};
use glyphstage_input::Actions;
use glyphstage_motion::{ActionMovement, Facing};
use glyphstage_visual::{GridPlace, LiveTexts};

use super::cues::Seat;
use super::holds::Holds;
use super::runner::Runner;
use super::senses::Senses;
use super::state::Rules;
use super::triggers::Trigger;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Prompt>()
        .add_observer(|_: On<SceneEnding>, mut prompt: ResMut<Prompt>| prompt.0 = None)
        .add_systems(
            Compose,
            draw.after(ComposeSystems::Overlays)
                .before(ComposeSystems::Interface),
        );
}

/// Markup that says what a press would do.
#[derive(Resource, Default)]
pub(crate) struct Prompt(pub(crate) Option<String>);

/// From a player's middle to half a tile beyond the front of their collider, or of their tile.
fn reach(at: Vec2, facing: Facing, collider: Option<&Collider>, tile: Vec2) -> Rect {
    let size = match collider.map(|it| it.shape) {
        Some(ColliderShape::Box { width, height }) => vec2(width, height),
        Some(ColliderShape::Circle { radius }) => Vec2::splat(2.0 * radius),
        _ => Vec2::ZERO,
    };
    let tip = at + *facing.direction() * (size.max(tile) / 2.0 + tile / 4.0);
    Rect::from_center_size(at, tile / 2.0).union(Rect::from_center_size(tip, tile / 2.0))
}

/// The `Interact` rules that each player can reach, the nearest first.
fn in_reach(
    players: Query<
        (&SpawnKey, Entity, &Facing),
        (With<ActionMovement>, Without<Off<ActionMovement>>),
    >,
    owners: Query<(&SpawnKey, Entity, &Rules)>,
    senses: Senses,
) -> Vec<(Entity, Vec<Seat>)> {
    let tile = senses.floor().tile_size();
    let seats_of = |(_, player, &facing): (&SpawnKey, Entity, &Facing)| {
        let at = senses.position(player)?;
        let (reach, mut seats) = (
            reach(at, facing, senses.colliders.get(player).ok(), tile),
            Vec::new(),
        );
        for (&key, owner, rules) in owners.iter().filter(|it| it.1 != player) {
            for (index, rule) in rules.0.iter().enumerate() {
                let outline = || {
                    senses
                        .colliders
                        .get(owner)
                        .copied()
                        .unwrap_or(Collider::rectangle(tile.x, tile.y))
                };
                if matches!(rule.trigger, Trigger::Interact { .. })
                    && let Some(to_world) = senses.placements.to_world(owner)
                    && outline().touches(&to_world, reach)
                {
                    let seat = Seat {
                        key,
                        owner,
                        index,
                        rule: rule.clone(),
                    };
                    seats.push((to_world.translation.distance_squared(at), seat));
                }
            }
        }
        seats.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.key.cmp(&b.1.key)));
        Some((player, seats.into_iter().map(|(_, seat)| seat).collect()))
    };
    players
        .iter()
        .sort::<&SpawnKey>()
        .filter_map(seats_of)
        .collect()
}

/// For each action, the first rule in reach that can run takes the press.
pub(crate) fn offer(runner: &mut Runner) {
    let world = &mut *runner.world;
    let is_in_play = world.resource::<Actions>().context() == Actions::FIELD
        && !world.resource::<Clock>().is_paused()
        && !world.resource::<Holds>().input;
    let players = is_in_play.then(|| world.run_system_cached(in_reach).unwrap_or_default());
    let (mut prompts, mut has_fired) = (Vec::new(), false);
    for (player, seats) in players.into_iter().flatten() {
        let mut offered = Vec::new();
        for seat in &seats {
            let Trigger::Interact { prompt, action } = &seat.rule.trigger else {
                continue;
            };
            if offered.contains(&action)
                || !runner.is_ready(seat)
                || !(seat.rule.otherwise.is_some() || runner.would_pass(seat, Some(player)))
            {
                continue;
            }
            offered.push(action);
            if runner.world.resource::<Actions>().just_pressed(action) {
                runner.world.resource_mut::<Actions>().consume(action);
                runner.fire(seat, Some(player));
                has_fired = true;
            } else {
                let text = prompt.get(&mut runner.scope(seat, Some(player)));
                prompts.extend(
                    (!text.is_empty()).then(|| format!("<options=bold>{{key:{action}}}</> {text}")),
                );
            }
        }
    }
    let markup = || format!("<fg=#1b1b24;bg=#f2e6c9> {} </>", prompts.join("   "));
    runner.world.resource_mut::<Prompt>().0 = (!prompts.is_empty()).then(markup);
    if has_fired {
        runner.catch_up();
    }
}

fn draw(prompt: Res<Prompt>, live: LiveTexts, mut canvas: ResMut<Canvas>) {
    if let Some(markup) = &prompt.0 {
        let (text, grid) = (live.get().resolve(markup), canvas.size().as_ivec2());
        let text = text.aligned(Align::Center, text.size().x.min(grid.x) as u16);
        let corner = GridPlace::Bottom.corner(text.size(), grid - ivec2(0, 2));
        canvas.layer(Layer::HUD).print(CellPoint(corner), &text);
    }
}
