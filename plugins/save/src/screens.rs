//! Menus of slots.

use bevy::prelude::*;
use glyphstage_cells::{GridPlace, StyledText};
use glyphstage_core::{StateApp, StateDef, is_restoring};
use glyphstage_schema::EditApp;
use glyphstage_text::{TranslationApp, Words};
use glyphstage_ui::{Button, Committed, InputDisabled, Label, Layout, Modal, Panel, ScreenApp};
use serde::Deserialize;

use crate::{SaveInfo, SaveSlot, SaveStatus, Saves};

/// The columns that a slot has for its save's summary.
const SUMMARY_WIDTH: usize = 36;

pub(crate) fn plugin(app: &mut App) {
    app.register_type::<LoadScreen>()
        .register_type::<SaveScreen>()
        .add_texts(&[
            "Save",
            "Load",
            "Saved",
            "Cannot save",
            "Cannot load",
            "Stay",
            "Quit anyway",
            "Nothing has been saved yet.",
        ])
        .add_texts(&[
            "Slot",
            "Quicksave",
            "Autosave",
            "empty",
            "damaged",
            "from a newer version",
            "needs",
        ])
        .init_screen("Save", SaveScreen::default())
        .init_screen("Load", LoadScreen)
        .add_edit_hook::<SaveScreen>(|&screen, _, entity| {
            // The buttons are built when the component is added.
            let children = entity
                .get::<Children>()
                .map_or_else(Vec::new, |children| children.to_vec());
            entity.world_scope(|world| {
                for child in children {
                    if world.entity(child).contains::<SlotButton>() {
                        world.despawn(child);
                    }
                }
            });
            entity.remove::<SaveScreen>().insert(screen);
        })
        .register_component_state(StateDef::<LoadScreen>::transient("kit.load_screen"))
        .register_component_state(StateDef::<SaveScreen>::transient("kit.save_screen"))
        .register_component_state(StateDef::<SlotButton>::transient("kit.slot_button"))
        .add_observer(build_load_screen.run_if(not(is_restoring)))
        .add_observer(build_save_screen.run_if(not(is_restoring)));
}

fn layout() -> Layout {
    Layout::column()
        .at(GridPlace::Center)
        .with_width(48)
        .with_padding(1, 1)
}

fn panel(title: &str) -> Panel {
    Panel::titled(title).with_help("{key:cancel} back")
}

/// Fills its entity with a modal that pauses the game and saves it in a slot of the player's choice.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect, Deserialize)]
#[reflect(Component, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[require(Layout = layout(), Panel = panel("Save"), Modal = Modal::default().pausing())]
#[non_exhaustive]
pub struct SaveScreen {
    /// How many it offers: 3 by default.
    pub slots: u8,
}

impl Default for SaveScreen {
    fn default() -> Self {
        Self { slots: 3 }
    }
}

/// Fills its entity with a modal that pauses the game and lists the saves to load.
#[derive(Component, Clone, Copy, Debug, Default, Reflect)]
#[reflect(Component, Default)]
#[require(Layout = layout(), Panel = panel("Load"), Modal = Modal::default().pausing())]
pub struct LoadScreen;

#[derive(Component, Clone)]
struct SlotButton;

fn describe(slot: SaveSlot, save: Option<&SaveInfo>, words: &Words) -> String {
    let contents = match save {
        None => words.get("empty").to_owned(),
        Some(save) if save.status == SaveStatus::Damaged => words.get("damaged").to_owned(),
        Some(save) if save.status == SaveStatus::Newer => {
            words.get("from a newer version").to_owned()
        }
        Some(save) if save.status == SaveStatus::Unfit => {
            format!("{} {}", words.get("needs"), save.missing.join(", "))
        }
        Some(SaveInfo {
            scene,
            played,
            summary,
            ..
        }) => {
            let (minutes, seconds) = (played.as_secs() / 60, played.as_secs() % 60);
            match summary.as_str() {
                "" => format!("{scene:17.17} {minutes:4}:{seconds:02}"),
                summary => {
                    format!("{summary:SUMMARY_WIDTH$.SUMMARY_WIDTH$} {minutes:4}:{seconds:02}")
                }
            }
        }
    };
    let name = slot.to_string();
    let (kind, number) = name.split_at(name.find(' ').unwrap_or(name.len()));
    StyledText::escape(&format!(
        "{:10} {contents:25}",
        words.get(kind).to_owned() + number
    ))
}

/// Makes room for summaries, if there are any.
fn widen(commands: &mut Commands, screen: Entity, saves: &Saves) {
    if saves.list().iter().any(|save| !save.summary.is_empty()) {
        commands
            .entity(screen)
            .insert(layout().with_width(31 + SUMMARY_WIDTH as u16));
    }
}

fn add_slot(
    commands: &mut Commands,
    screen: Entity,
    (slot, text): (SaveSlot, String),
    is_enabled: bool,
    act: fn(&mut Saves, SaveSlot),
) {
    let mut button = commands.spawn((SlotButton, Button::new(text), ChildOf(screen)));
    button.insert_if(InputDisabled, || !is_enabled);
    button.observe(
        move |pressed: On<Committed>,
              parents: Query<&ChildOf>,
              mut saves: ResMut<Saves>,
              mut commands: Commands| {
            act(&mut saves, slot);
            if let Ok(screen) = parents.get(pressed.entity) {
                commands.entity(screen.parent()).despawn();
            }
        },
    );
}

fn build_save_screen(
    added: On<Add, SaveScreen>,
    screens: Query<&SaveScreen, Allow<bevy::ecs::entity_disabling::Disabled>>,
    saves: Res<Saves>,
    words: Words,
    mut commands: Commands,
) {
    widen(&mut commands, added.entity, &saves);
    let slots = screens.get(added.entity).map_or(0, |screen| screen.slots);
    for slot in (1..=slots).map(SaveSlot::Numbered) {
        let save = saves.list().iter().find(|save| save.slot == slot);
        add_slot(
            &mut commands,
            added.entity,
            (slot, describe(slot, save, &words)),
            save.is_none_or(|save| save.status != SaveStatus::Newer),
            Saves::save,
        );
    }
}

fn build_load_screen(
    added: On<Add, LoadScreen>,
    saves: Res<Saves>,
    words: Words,
    mut commands: Commands,
) {
    widen(&mut commands, added.entity, &saves);
    for save in saves.list() {
        add_slot(
            &mut commands,
            added.entity,
            (save.slot, describe(save.slot, Some(save), &words)),
            save.status == SaveStatus::Usable,
            Saves::load,
        );
    }
    if saves.list().is_empty() {
        commands.spawn((
            Label::new("Nothing has been saved yet.").muted(),
            ChildOf(added.entity),
        ));
    }
}
