//! What the UI means, for a screen reader.

use bevy::prelude::*;
use glyphstage_cells::StyledText;
use glyphstage_text::LiveText;
use serde::Serialize;

use crate::tree::Root;
use crate::{
    Bar, Button, Checkbox, Description, Dialogue, Focus, HoldButton, Label, List, MenuList,
    MessageLog, NumberInput, Panel, Picker, Select, Slider, TextInput, UiTree,
};

/// The newest messages of a log that are told.
const MAX_MESSAGES: usize = 20;

/// What a node is for. It serialises as the role of that name in ARIA.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[expect(missing_docs, reason = "ARIA defines them")]
#[non_exhaustive]
pub enum AccessRole {
    Button,
    Checkbox,
    Combobox,
    Dialog,
    #[default]
    Group,
    Listbox,
    Log,
    Meter,
    Option,
    Paragraph,
    Slider,
    Spinbutton,
    Textbox,
}

/// One part of the UI. All its texts are plain.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct AccessNode {
    /// It stays the same for as long as the node exists.
    pub id: String,
    /// What it is for.
    pub role: AccessRole,
    /// Its label or title, or the words of a paragraph.
    pub name: String,
    /// What it holds.
    pub value: Option<String>,
    /// For a number: that, the least and the most.
    pub range: Option<[f64; 3]>,
    /// Whether a checkbox is ticked, or an option is the chosen one.
    pub is_on: Option<bool>,
    /// Whether it takes no input.
    pub is_disabled: bool,
    /// Whether it has the keys.
    pub is_focused: bool,
    /// What is to be spoken as soon as it shows, such as a dialogue's page.
    pub announcement: Option<String>,
    /// In reading order.
    pub children: Vec<Self>,
}

impl AccessNode {
    /// The roots of the UI as it is laid out now, from the lowest.
    pub fn of_ui(world: &World) -> Vec<Self> {
        world
            .resource::<UiTree>()
            .roots()
            .iter()
            .filter_map(|root| describe(world, root, 0))
            .collect()
    }

    /// Some words to be read.
    pub fn paragraph(id: String, text: &StyledText) -> Self {
        Self {
            id,
            ..Self::new(AccessRole::Paragraph, text.to_plain())
        }
    }

    fn new(role: AccessRole, name: String) -> Self {
        Self {
            role,
            name,
            ..default()
        }
    }

    fn holding(mut self, value: &impl ToString, range: Option<[f64; 3]>) -> Self {
        (self.value, self.range) = (Some(value.to_string()), range);
        self
    }
}

fn describe(world: &World, root: &Root, index: usize) -> Option<AccessNode> {
    let node = &root.nodes[index];
    let entity = world
        .get_entity(node.entity)
        .ok()
        .filter(|_| root.place(world, index).opacity > 0.0)?;
    let texts = LiveText::of(world).on(node.entity);
    let widget = describe_widget(entity, texts);
    let title = entity
        .get::<Panel>()
        .map(|panel| texts.resolve(&panel.title).to_plain());
    let role = if root.is_modal && index == 0 {
        AccessRole::Dialog
    } else {
        AccessRole::Group
    };
    let mut own = AccessNode::new(role, title.unwrap_or_default());
    own.id = node.entity.to_string();
    if let Some(mut widget) = widget {
        widget.id = format!("{}-widget", own.id);
        (widget.is_disabled, widget.is_focused) = (
            node.is_disabled,
            world.resource::<Focus>().get() == Some(node.entity),
        );
        // The focus is on the chosen option of a list, so that moving the cursor is heard.
        for (place, item) in widget.children.iter_mut().enumerate() {
            item.id = format!(
                "{}-{}",
                own.id,
                if item.id.is_empty() {
                    place.to_string()
                } else {
                    item.id.clone()
                }
            );
            item.is_focused = item.is_on == Some(true) && std::mem::take(&mut widget.is_focused);
        }
        if own.name.is_empty() && role == AccessRole::Group && node.children.is_empty() {
            return Some(widget);
        }
        own.children.push(widget);
    }
    own.children.extend(
        node.children
            .iter()
            .filter_map(|&child| describe(world, root, child)),
    );
    Some(own)
}

fn describe_widget(entity: EntityRef, texts: LiveText) -> Option<AccessNode> {
    use AccessRole as Role;
    let plain = |markup: &str| texts.resolve(markup).to_plain();
    let named = |role, markup: &str| AccessNode::new(role, plain(markup));
    Some(if let Some(label) = entity.get::<Label>() {
        AccessNode::new(
            Role::Paragraph,
            if label.literal {
                label.text.clone()
            } else {
                plain(&label.text)
            },
        )
    } else if let Some(button) = entity.get::<Button>() {
        named(Role::Button, &button.text)
    } else if let Some(button) = entity.get::<HoldButton>() {
        named(Role::Button, &button.text)
    } else if let Some(checkbox) = entity.get::<Checkbox>() {
        AccessNode {
            is_on: Some(checkbox.checked),
            ..named(Role::Checkbox, &checkbox.label)
        }
    } else if let Some(it) = entity.get::<Slider>() {
        named(Role::Slider, &it.label).holding(&it.value, Some([it.value, it.min, it.max]))
    } else if let Some(it) = entity.get::<NumberInput>() {
        named(Role::Spinbutton, &it.label).holding(&it.value, Some([it.value, it.min, it.max]))
    } else if let Some(bar) = entity.get::<Bar>() {
        let bound = |expression: &Option<String>, fixed: f32| {
            expression
                .as_ref()
                .and_then(|it| texts.number(it))
                .unwrap_or(fixed.into())
        };
        let (value, max) = (
            bound(&bar.variable, bar.value),
            bound(&bar.max_variable, bar.max),
        );
        named(Role::Meter, &bar.label)
            .holding(&format_args!("{value} / {max}"), Some([value, 0.0, max]))
    } else if let Some(input) = entity.get::<TextInput>() {
        named(
            Role::Textbox,
            if input.label.is_empty() {
                &input.placeholder
            } else {
                &input.label
            },
        )
        .holding(&input.text, None)
    } else if let Some(select) = entity.get::<Select>() {
        named(Role::Combobox, &select.label).holding(
            &plain(
                select
                    .options
                    .get(select.selected)
                    .map_or("", String::as_str),
            ),
            None,
        )
    } else if let Some(list) = entity.get::<MenuList>() {
        AccessNode {
            children: options(list.items(), Some(list.selected), &[], texts),
            ..named(Role::Listbox, "")
        }
    } else if let Some(list) = entity.get::<List>() {
        let option = |(row, words, is_enabled): (usize, _, bool)| AccessNode {
            id: row.to_string(),
            is_on: Some(row == list.selected),
            is_disabled: !is_enabled,
            ..AccessNode::new(Role::Option, words)
        };
        AccessNode {
            children: list.describe(texts).into_iter().map(option).collect(),
            ..named(Role::Listbox, "")
        }
    } else if let Some(description) = entity.get::<Description>() {
        named(Role::Paragraph, &description.text)
    } else if let Some(picker) = entity.get::<Picker>() {
        let place = format!("{} / {}", picker.selected + 1, picker.places.len());
        named(Role::Combobox, &picker.prompt).holding(&place, None)
    } else if let Some(dialogue) = entity.get::<Dialogue>() {
        describe_dialogue(dialogue, texts)
    } else {
        let messages = &entity.get::<MessageLog>()?.messages;
        let newest = messages
            .iter()
            .enumerate()
            .skip(messages.len().saturating_sub(MAX_MESSAGES));
        let children = newest
            .map(|(place, message)| {
                AccessNode::paragraph(place.to_string(), &texts.resolve(message))
            })
            .collect();
        AccessNode {
            children,
            ..named(Role::Log, "")
        }
    })
}

fn options(
    items: &[String],
    chosen: Option<usize>,
    disabled: &[usize],
    texts: LiveText,
) -> Vec<AccessNode> {
    let option = |(index, item): (usize, &String)| AccessNode {
        is_on: Some(chosen == Some(index)),
        is_disabled: disabled.contains(&index),
        ..AccessNode::new(AccessRole::Option, texts.resolve(item).to_plain())
    };
    items.iter().enumerate().map(option).collect()
}

fn describe_dialogue(dialogue: &Dialogue, texts: LiveText) -> AccessNode {
    let (page, cursor) = dialogue.page_and_cursor();
    let (speaker, words) = (texts.resolve(&dialogue.speaker).to_plain(), page.to_plain());
    let announcement = Some(if speaker.is_empty() {
        words.clone()
    } else {
        format!("{speaker}: {words}")
    });
    let (role, children) = match cursor {
        Some(_) => (
            AccessRole::Listbox,
            options(&dialogue.choices, cursor, &dialogue.disabled, texts),
        ),
        None => (AccessRole::Paragraph, Vec::new()),
    };
    AccessNode {
        announcement,
        children,
        ..AccessNode::new(role, words)
    }
}
