//! What the UI in a scene must satisfy.

use bevy::prelude::*;
use glyphstage_input::{ActionKind, Actions, CheckActions};
use glyphstage_schema::{CheckApp, CheckContext, TextUse, ensure};
use glyphstage_text::{check_markup, check_number, check_row, check_template};

use crate::{
    Bar, Button, Checkbox, Description, Dialogue, Flow, HoldButton, Icon, Label, Layout, Length,
    List, MenuList, MessageLog, NumberInput, Panel, PauseMenu, Select, Slider, TextInput,
};

pub(super) fn plugin(app: &mut App) {
    app.add_component_check(check_layout)
        .add_component_check::<Panel>(|panel, context| {
            check_texts([&panel.title, &panel.help], context)
        })
        .add_component_check::<PauseMenu>(|menu, context| {
            context.require_action(&menu.action, Some(ActionKind::Button))
        })
        .add_component_check::<Label>(|label, context| {
            check_widget(label, (!label.literal).then_some(&label.text), context)
        })
        .add_component_check::<Bar>(|bar, context| {
            ensure(bar.max > 0.0, "a bar's `max` must be greater than 0")?;
            for variable in bar.variable.iter().chain(&bar.max_variable) {
                check_number(variable, context);
            }
            check_texts(
                bar.symbols.iter().flat_map(|(full, empty)| [full, empty]),
                context,
            )?;
            check_widget(bar, [&bar.label], context)
        })
        .add_component_check::<Button>(|button, context| {
            check_widget(button, [&button.text], context)
        })
        .add_component_check::<HoldButton>(|button, context| {
            context.require_action(&button.action, None)?;
            check_widget(button, [&button.text], context)
        })
        .add_component_check::<Checkbox>(|checkbox, context| {
            check_widget(checkbox, [&checkbox.label], context)
        })
        .add_component_check::<Slider>(|slider, context| {
            check_range([slider.min, slider.max, slider.step, slider.value])?;
            check_widget(slider, [&slider.label], context)
        })
        .add_component_check::<NumberInput>(|input, context| {
            check_range([input.min, input.max, input.step, input.value])?;
            check_widget(input, [&input.label], context)
        })
        .add_component_check::<TextInput>(|input, context| {
            check_widget(input, [&input.label, &input.placeholder], context)
        })
        .add_component_check::<Select>(|select, context| {
            ensure(
                select.selected < select.options.len(),
                "`selected` must be one of the `options`",
            )?;
            check_widget(
                select,
                select.options.iter().chain([&select.label]),
                context,
            )
        })
        .add_component_check::<MenuList>(|list, context| {
            ensure(
                list.selected < list.items().len().max(1),
                "`selected` must be one of the `items`",
            )?;
            check_widget(list, list.items(), context)
        })
        .add_component_check(check_list)
        .add_component_check::<Icon>(|icon, context| {
            check_icon(icon, context)?;
            check_widget(icon, [], context)
        })
        .add_component_check::<Description>(|description, context| {
            ensure(
                description.rows > 0,
                "a `Description` needs at least one row",
            )?;
            context.require_action(Actions::INFO, Some(ActionKind::Button))?;
            check_widget(description, [&description.text], context)
        })
        .add_component_check::<MessageLog>(|log, context| check_widget(log, &log.messages, context))
        .add_component_check::<Dialogue>(|dialogue, context| {
            ensure(!dialogue.pages.is_empty(), "a `Dialogue` needs `pages`")?;
            dialogue
                .portrait
                .iter()
                .try_for_each(|it| check_icon(it, context))?;
            ensure(dialogue.speed >= 0.0, "a speed must not be negative")?;
            check_widget(
                dialogue,
                dialogue
                    .pages
                    .iter()
                    .chain(&dialogue.choices)
                    .chain([&dialogue.speaker]),
                context,
            )
        });
}

fn check_list(list: &List, context: &mut CheckContext) -> Result<(), String> {
    ensure(!list.columns.is_empty(), "a `List` needs `columns`")?;
    ensure(
        list.headers.is_empty() || list.headers.len() == list.columns.len(),
        "a `List` needs as many `headers` as `columns`, or none",
    )?;
    context.template(&list.items, TextUse::Value);
    for condition in list.filter.iter().chain(&list.enabled) {
        context.template(condition, TextUse::RowValue);
    }
    list.columns
        .iter()
        .try_for_each(|it| check_row(it, context))?;
    check_widget(list, list.headers.iter().chain([&list.empty]), context)
}

pub(super) fn check_icon(icon: &Icon, context: &mut CheckContext) -> Result<(), String> {
    ensure(
        icon.size.min_element() > 0 && icon.size.max_element() <= Icon::MAX_SIDE,
        "an icon takes 1 to 512 cells each way",
    )?;
    if !icon.image.is_empty() {
        icon.region(context.files())
            .map_err(|error| format!("{}: {error}", icon.image))?;
    }
    check_markup(&icon.glyph)
}

fn check_texts<'t>(
    texts: impl IntoIterator<Item = &'t String>,
    context: &mut CheckContext,
) -> Result<(), String> {
    texts
        .into_iter()
        .try_for_each(|text| check_template(text, context))
}

fn is_widget(component: &dyn Reflect) -> bool {
    let shows = component.is::<Label>()
        || component.is::<Bar>()
        || component.is::<Icon>()
        || component.is::<Description>()
        || component.is::<MessageLog>()
        || component.is::<Dialogue>();
    let is_pressed =
        component.is::<Button>() || component.is::<HoldButton>() || component.is::<Checkbox>();
    let is_chosen = component.is::<Slider>()
        || component.is::<Select>()
        || component.is::<MenuList>()
        || component.is::<List>();
    shows || is_pressed || is_chosen || component.is::<TextInput>() || component.is::<NumberInput>()
}

fn check_widget<'t, W: Reflect>(
    _: &W,
    texts: impl IntoIterator<Item = &'t String>,
    context: &mut CheckContext,
) -> Result<(), String> {
    // The texts come first: an `Edit` is excused from whatever is found once its actor is asked for.
    check_texts(texts, context)?;
    let mut siblings = context
        .actor()
        .into_iter()
        .flat_map(|actor| actor.components.iter());
    let first = siblings.find(|sibling| is_widget(&***sibling));
    if let Some(other) = first.filter(|first| !first.is::<W>()) {
        let name = other.reflect_short_type_path();
        return Err(format!(
            "a node has one widget, and this has a `{name}` already"
        ));
    }
    Ok(())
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
        amounts.iter().all(|&amount| amount >= 0.0),
        "a size or a share must not be negative",
    )?;
    ensure(
        layout.flow != Flow::Grid(0),
        "a grid needs at least one column",
    )
}
