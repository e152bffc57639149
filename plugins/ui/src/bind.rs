//! Has a node follow expressions.

use bevy::ecs::entity_disabling::Disabled;
use bevy::prelude::*;
use glyphstage_core::{Actor, Off, SpawnKey, StateApp, StateDef, Value, Variables, enable};
use glyphstage_schema::{CheckApp, Kinds, TextUse, is_true};
use glyphstage_text::LiveText;
use serde::{Deserialize, Serialize};

use crate::{
    Bar, Checkbox, Icon, InputDisabled, Label, List, MenuList, NumberInput, Select, Slider,
    TextInput, ValueChanged,
};

pub(crate) fn plugin(app: &mut App) {
    app.register_type::<Bind>()
        .register_component_state(StateDef::<Bind>::look("kit.bind"))
        .register_component_state(StateDef::<Bound>::look("kit.bound"))
        .add_observer(write_back)
        .add_component_check::<Bind>(|bind, context| {
            for expression in [&bind.visible, &bind.enabled, &bind.value]
                .into_iter()
                .flatten()
            {
                context.template(expression, TextUse::Value);
            }
            Ok(())
        });
}

/// Expressions that an actor or a node follows. Each takes effect whenever its value changes.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Actor, Bound)]
#[non_exhaustive]
#[doc(alias = "DataBinding")]
pub struct Bind {
    /// Without this, it is disabled and takes no room.
    pub visible: Option<String>,
    /// Without this, it is greyed out.
    pub enabled: Option<String>,
    /// The widget's value. If this is just a variable of the game, the player's changes are written to that.
    pub value: Option<String>,
}

/// What each of a [`Bind`]'s expressions came to last.
#[derive(Component, Clone, Default, PartialEq, Serialize, Deserialize)]
struct Bound {
    visible: Option<bool>,
    enabled: Option<bool>,
    value: Option<Value>,
}

type Bindings =
    QueryState<(&'static SpawnKey, Entity), (With<Bind>, Without<Off<Bind>>, Allow<Disabled>)>;

/// A parent comes before its children in spawn order, so they see whether it shows.
pub(crate) fn follow(world: &mut World, bindings: &mut Bindings) {
    let mut all: Vec<_> = bindings
        .iter(world)
        .map(|(&key, entity)| (key, entity))
        .collect();
    all.sort_unstable();
    for (_, entity) in all {
        follow_one(world, entity);
    }
}

fn follow_one(world: &mut World, entity: Entity) -> Option<()> {
    let parent = world.get::<ChildOf>(entity).map(ChildOf::parent);
    if parent.is_some_and(|it| world.get::<Disabled>(it).is_some()) {
        return None;
    }
    let (bind, old) = (
        world.get::<Bind>(entity)?,
        world.get::<Bound>(entity)?.clone(),
    );
    let (texts, mut now) = (LiveText::of(world).on(entity), old.clone());
    now.visible = bind.visible.as_ref().and_then(|it| texts.is_true(it));
    if now.visible != Some(false) {
        now.enabled = bind.enabled.as_ref().and_then(|it| texts.is_true(it));
        now.value = bind
            .value
            .as_ref()
            .and_then(|it| texts.value(it, Kinds::ANY));
    }
    if now == old {
        return None;
    }
    let is_on = now.value.as_ref().is_some_and(|it| is_true(it, world));
    let mut node = world.entity_mut(entity);
    match now.visible.filter(|_| now.visible != old.visible) {
        Some(true) => enable(&mut node),
        Some(false) => _ = node.insert(Disabled),
        None => {}
    }
    match now.enabled.filter(|_| now.enabled != old.enabled) {
        Some(true) => _ = node.remove::<InputDisabled>(),
        Some(false) => _ = node.insert(InputDisabled),
        None => {}
    }
    if let Some(value) = now.value.as_ref().filter(|_| now.value != old.value) {
        set_value(&mut node, value, is_on);
    }
    node.insert(now);
    world.flush();
    Some(())
}

fn set_value(node: &mut EntityWorldMut, value: &Value, is_on: bool) {
    let number = value.as_number().unwrap_or_default();
    let text = || {
        value
            .as_text()
            .map_or_else(|| value.to_string(), String::from)
    };
    node.modify_component(|it: &mut Bar| it.value = number as f32);
    node.modify_component(|it: &mut Slider| it.value = number);
    node.modify_component(|it: &mut NumberInput| it.value = number);
    node.modify_component(|it: &mut Checkbox| it.checked = is_on);
    node.modify_component(|it: &mut Select| it.selected = number as usize);
    node.modify_component(|it: &mut MenuList| it.selected = number as usize);
    node.modify_component(|it: &mut List| it.selected = number as usize);
    node.modify_component(|it: &mut Icon| it.frame = number as u32);
    node.modify_component(|it: &mut TextInput| it.text = text());
    node.modify_component(|it: &mut Label| (it.text, it.literal) = (text(), true));
}

fn write_back(
    changed: On<ValueChanged>,
    mut binds: Query<(&Bind, &mut Bound), Without<Off<Bind>>>,
    mut variables: ResMut<Variables>,
) {
    if changed.by_player
        && let Ok((
            Bind {
                value: Some(name), ..
            },
            mut bound,
        )) = binds.get_mut(changed.entity)
        && variables.contains(name)
        && let Some(value) = changed.value.to_value()
    {
        // If a rule sets it back, that is then a change.
        bound.value = Some(value.clone());
        variables.set_value(name, value);
    }
}
