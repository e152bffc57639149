//! Finds what the player could talk to or use, and says so on the screen.

use bevy::math::Affine2;
use bevy::prelude::*;
use glyphstage_cells::{Align, Canvas, Compose, ComposeSystems, GridPlace, Layer};
use glyphstage_collision::Collider;
use glyphstage_core::{CellPoint, Clock, Off, SceneEnding, SpawnKey, StateApp, StateDef, Value};
use glyphstage_input::Actions;
use glyphstage_motion::{ActionMovement, Facing, GridWalker};
use glyphstage_schema::ActorLookup;
use glyphstage_text::{LiveText, RuleText};
use glyphstage_tilemap::{Ground, LineOfSight};
use serde::{Deserialize, Serialize};

use super::activations::RuleRef;
use super::interpreter::Interpreter;
use super::locks::Locks;
use super::state::Rules;
use super::triggers::Trigger;

pub(crate) fn plugin(app: &mut App) {
    app.init_resource::<Prompt>()
        .register_resource_state(StateDef::<Prompt>::look("kit.prompt"))
        .add_observer(|_: On<SceneEnding>, mut prompt: ResMut<Prompt>| prompt.0 = None)
        .add_systems(
            Compose,
            draw.after(ComposeSystems::Overlays)
                .before(ComposeSystems::Interface),
        );
}

/// Markup that says what a press would do.
#[derive(Resource, Default, Clone, Serialize, Deserialize)]
pub(crate) struct Prompt(pub(crate) Option<String>);

/// From a player's middle to half a tile beyond the front of their collider, or of their tile.
fn reach(at: Vec2, facing: Facing, collider: Option<&Collider>, tile: Vec2) -> Rect {
    let size = collider.map_or(Vec2::ZERO, |collider| collider.shape.bounds().size());
    let tip = at + *facing.direction() * (size.max(tile) / 2.0 + tile / 4.0);
    Rect::from_center_size(at, tile / 2.0).union(Rect::from_center_size(tip, tile / 2.0))
}

/// The `Interact` rules that each player can reach, the nearest first.
fn in_reach(
    able: Query<Option<&Facing>, Without<Off<ActionMovement>>>,
    owners: Query<(&SpawnKey, Entity, &Rules)>,
    colliders: Query<&Collider>,
    walkers: Query<&GridWalker>,
    lookup: ActorLookup,
    (sight, ground): (LineOfSight, Ground),
) -> Vec<(Entity, Vec<RuleRef>)> {
    let layout = lookup.floor();
    let tile = layout.inner_size();
    let outline = |owner| {
        colliders
            .get(owner)
            .copied()
            .unwrap_or(Collider::rectangle(tile.x, tile.y))
    };
    let rules_for = |player: Entity| {
        let facing = able.get(player).ok()?.copied().unwrap_or_default();
        let at = lookup.position(player)?;
        let reach = if walkers.contains(player) && !layout.orientation().is_orthogonal() {
            Rect::from_center_size(at + layout.step_from(at, facing.step()), tile / 2.0)
        } else {
            reach(at, facing, colliders.get(player).ok(), tile)
        };
        let mask = walkers.get(player).map(|walker| walker.mask);
        let mask = mask
            .or_else(|_| colliders.get(player).map(|collider| collider.mask))
            .unwrap_or(u32::MAX);
        let is_seen = |owner, to_world: Affine2| {
            let is_clear_to = |end| sight.is_clear([(player, at), (owner, end)], mask);
            let middle = to_world.translation;
            // The middle of something large may be deep in its own walls, and its near side counts then.
            let is_walled = || {
                ground.floor().is_some_and(|floor| {
                    floor
                        .wall_in(Rect::from_center_size(middle, Vec2::ONE), mask)
                        .is_some()
                })
            };
            is_clear_to(middle)
                || outline(owner).touches(&to_world, Rect::from_center_size(at, Vec2::splat(0.01)))
                || (is_walled() && is_clear_to(middle.clamp(reach.min, reach.max)))
        };
        let mut found = Vec::new();
        for (&key, owner, rules) in owners.iter().filter(|&(_, owner, _)| owner != player) {
            for (index, rule) in rules.list.iter().enumerate() {
                if matches!(rule.trigger, Trigger::Interact { .. })
                    && let Some(to_world) = lookup.placements.to_world(owner)
                    && outline(owner).touches(&to_world, reach)
                    && is_seen(owner, to_world)
                {
                    let rule = RuleRef {
                        key,
                        owner,
                        index,
                        rule: rule.clone(),
                    };
                    found.push((to_world.translation.distance_squared(at), rule));
                }
            }
        }
        found.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.key.cmp(&b.1.key)));
        Some((player, found.into_iter().map(|(_, rule)| rule).collect()))
    };
    lookup
        .tags
        .players()
        .into_iter()
        .filter_map(rules_for)
        .collect()
}

/// For each action, the first rule in reach that can run takes the press.
pub(crate) fn offer(interpreter: &mut Interpreter) {
    let world = interpreter.context.world();
    let is_in_play = world.resource::<Actions>().context() == Actions::FIELD
        && !world.resource::<Clock>().is_paused()
        && !world.resource::<Locks>().input;
    let players = is_in_play.then(|| world.run_system_cached(in_reach).unwrap_or_default());
    let mut prompts = Vec::new();
    let mut has_fired = false;
    for (player, rules) in players.into_iter().flatten() {
        let mut offered = Vec::new();
        let mut pressed = Vec::new();
        for rule in &rules {
            let Trigger::Interact { prompt, action } = &rule.trigger else {
                continue;
            };
            if offered.contains(&action) {
                continue;
            }
            let is_pressed = pressed.contains(&action)
                || interpreter
                    .context
                    .world()
                    .resource::<Actions>()
                    .just_pressed(action);
            let can_run = interpreter.is_ready(rule)
                && (rule.program.otherwise.is_some() || interpreter.could_pass(rule, Some(player)));
            if !can_run {
                if is_pressed && interpreter.is_tracing() {
                    interpreter.trace_refusal(rule, Some(player));
                }
            } else if is_pressed {
                interpreter
                    .context
                    .world()
                    .resource_mut::<Actions>()
                    .consume(action);
                pressed.push(action);
                // A rule that chance turns down leaves the press to the next.
                offered.extend(
                    interpreter
                        .fire(rule, Some(player), Value::default())
                        .then_some(action),
                );
                has_fired = true;
            } else {
                offered.push(action);
                let text = prompt_of(interpreter, rule, prompt, player);
                prompts
                    .extend(text.map(|text| format!("<options=bold>{{key:{action}}}</> {text}")));
            }
        }
    }
    let markup = || format!("<fg=#1b1b24;bg=#f2e6c9> {} </>", prompts.join("   "));
    interpreter.context.world().resource_mut::<Prompt>().0 = (!prompts.is_empty()).then(markup);
    if has_fired {
        interpreter.run_chain();
    }
}

/// A prompt is filled on every tick, so it must not move the random stream on.
fn prompt_of(
    interpreter: &mut Interpreter,
    rule: &RuleRef,
    prompt: &RuleText,
    player: Entity,
) -> Option<String> {
    interpreter.begin(rule, Some(player));
    let mut text = Ok(String::new());
    interpreter
        .context
        .dry_run(|context| text = prompt.fill(context));
    interpreter.end(rule, text.as_ref().map(drop).map_err(Clone::clone));
    text.ok().filter(|text| !text.is_empty())
}

fn draw(prompt: Res<Prompt>, mut access: ParamSet<(&World, ResMut<Canvas>)>) {
    if let Some(markup) = &prompt.0 {
        let text = LiveText::of(access.p0()).resolve(markup);
        let mut canvas = access.p1();
        let grid = canvas.size().as_ivec2();
        let text = text.aligned(Align::Center, text.size().x.min(grid.x) as u16);
        let corner = GridPlace::Bottom.corner(text.size(), grid - ivec2(0, 2));
        canvas.layer(Layer::HUD).print(CellPoint(corner), &text);
    }
}
