//! What the UI and tweens in a scene must satisfy.

use bevy::prelude::*;
use glyphstage_core::DisplayPose;
use glyphstage_input::ActionKind;
use glyphstage_tween::Tween;
use glyphstage_ui::{
    Bar, Button, Checkbox, Dialogue, Flow, HoldButton, Label, Layout, Length, MenuList, MessageLog,
    NumberInput, Panel, PauseMenu, Select, Slider, TextInput,
};

use crate::checks::ensure;
use crate::look_checks::{check_live_text, mention_variable};
use crate::{CheckApp, CheckContext};

pub(crate) fn plugin(app: &mut App) {
    app.add_component_check(check_layout)
        .add_component_check(check_tween)
        .add_component_check::<Panel>(|it, context| check_texts([&it.title, &it.help], context))
        .add_component_check::<PauseMenu>(|it, context| {
            context.require_action(&it.action, Some(ActionKind::Button))
        })
        .add_component_check::<Label>(|it, context| {
            check_widget(it, (!it.literal).then_some(&it.text), context)
        })
        .add_component_check::<Bar>(|it, context| {
            ensure(it.max > 0.0, "a bar's `max` must be greater than 0")?;
            for variable in it.variable.iter().chain(&it.max_variable) {
                mention_variable(variable, context);
            }
            check_texts(it.symbols.iter().flat_map(|it| [&it.0, &it.1]), context)?;
            check_widget(it, [&it.label], context)
        })
        .add_component_check::<Button>(|it, context| check_widget(it, [&it.text], context))
        .add_component_check::<HoldButton>(|it, context| {
            context.require_action(&it.action, None)?;
            check_widget(it, [&it.text], context)
        })
        .add_component_check::<Checkbox>(|it, context| check_widget(it, [&it.label], context))
        .add_component_check::<Slider>(|it, context| {
            check_range([it.min, it.max, it.step, it.value])?;
            check_widget(it, [&it.label], context)
        })
        .add_component_check::<NumberInput>(|it, context| {
            check_range([it.min, it.max, it.step, it.value])?;
            check_widget(it, [&it.label], context)
        })
        .add_component_check::<TextInput>(|it, context| {
            check_widget(it, [&it.label, &it.placeholder], context)
        })
        .add_component_check::<Select>(|it, context| {
            ensure(
                it.selected < it.options.len(),
                "`selected` must be one of the `options`",
            )?;
            check_widget(it, it.options.iter().chain([&it.label]), context)
        })
        .add_component_check::<MenuList>(|it, context| {
            ensure(
                it.selected < it.items().len().max(1),
                "`selected` must be one of the `items`",
            )?;
            check_widget(it, it.items(), context)
        })
        .add_component_check::<MessageLog>(|it, context| check_widget(it, &it.messages, context))
        .add_component_check::<Dialogue>(|it, context| {
            ensure(!it.pages.is_empty(), "a `Dialogue` needs `pages`")?;
            ensure(it.speed >= 0.0, "a speed must not be negative")?;
            check_widget(
                it,
                it.pages.iter().chain(&it.choices).chain([&it.speaker]),
                context,
            )
        });
}

fn check_texts<'t>(
    texts: impl IntoIterator<Item = &'t String>,
    context: &mut CheckContext,
) -> Result<(), String> {
    texts
        .into_iter()
        .try_for_each(|text| check_live_text(text, context))
}

fn is_widget(it: &dyn Reflect) -> bool {
    let shows = it.is::<Label>() || it.is::<Bar>() || it.is::<MessageLog>() || it.is::<Dialogue>();
    let is_pressed = it.is::<Button>() || it.is::<HoldButton>() || it.is::<Checkbox>();
    let is_chosen = it.is::<Slider>() || it.is::<Select>() || it.is::<MenuList>();
    shows || is_pressed || is_chosen || it.is::<TextInput>() || it.is::<NumberInput>()
}

fn check_widget<'t, W: Reflect>(
    _: &W,
    texts: impl IntoIterator<Item = &'t String>,
    context: &mut CheckContext,
) -> Result<(), String> {
    let first = context.siblings.iter().find(|it| is_widget(&***it));
    if let Some(other) = first.filter(|first| !first.is::<W>()) {
        let name = other.reflect_short_type_path();
        return Err(format!(
            "a node has one widget, and this has a `{name}` already"
        ));
    }
    check_texts(texts, context)
}

fn check_range([min, max, step, value]: [f64; 4]) -> Result<(), String> {
    ensure(min < max, "`min` must be less than `max`")?;
    ensure(step > 0.0, "a `step` must be greater than 0")?;
    // A value that is left out is 0, and comes to the nearer end.
    ensure(
        value == 0.0 || (min..=max).contains(&value),
        "`value` must be from `min` to `max`",
    )
}

fn check_layout(layout: &Layout, _: &mut CheckContext) -> Result<(), String> {
    let share = |side| {
        if let Length::Percent(share) = side {
            share
        } else {
            0.0
        }
    };
    let amounts = [
        share(layout.width),
        share(layout.height),
        layout.grow,
        layout.shrink,
    ];
    ensure(
        amounts.iter().all(|&it| it >= 0.0),
        "a size or a share must not be negative",
    )?;
    ensure(
        layout.flow != Flow::Grid(0),
        "a grid needs at least one column",
    )
}

fn check_tween(tween: &Tween, context: &mut CheckContext) -> Result<(), String> {
    tween.check().map_err(|error| error.to_string())?;
    let implied: [&dyn Reflect; 2] = [&Transform::IDENTITY, &DisplayPose::default()];
    for (property, to) in tween.changes() {
        let (name, _) = property.path();
        context.has_asked_for_a_sibling.set(true);
        let mut components = context.siblings.iter().map(|it| &**it).chain(implied);
        let component = components.find(|it| it.reflect_short_type_path() == name);
        let component = component.ok_or_else(|| format!("there is no `{name}` here to tween"))?;
        let now = property.value_in(component);
        let now = now.ok_or_else(|| format!("`{property}` is no number, vector or colour"))?;
        ensure(
            now.is_like(to),
            &format!("`{property}` holds another kind of value"),
        )?;
    }
    Ok(())
}
