//! Menus of slots.

use bevy::prelude::*;
use glyphstage_cells::{GridPlace, StyledText};
use glyphstage_core::{StateApp, StateDef, is_restoring};
use glyphstage_schema::EditApp;
use glyphstage_ui::{Button, Committed, InputDisabled, Label, Layout, Modal, Panel, ScreenApp};
use serde::Deserialize;

use crate::{SaveInfo, SaveSlot, SaveStatus, Saves};

pub(crate) fn plugin(app: &mut App) {
    app.register_type::<LoadScreen>()
        .register_type::<SaveScreen>()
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

fn describe(slot: SaveSlot, save: Option<&SaveInfo>) -> String {
    let contents = match save {
        None => "empty".to_owned(),
        Some(save) if save.status == SaveStatus::Damaged => "damaged".to_owned(),
        Some(save) if save.status == SaveStatus::Newer => "from a newer version".to_owned(),
        Some(save) if save.status == SaveStatus::Unfit => {
            format!("needs {}", save.missing.join(", "))
        }
        Some(SaveInfo { scene, played, .. }) => {
            let (minutes, seconds) = (played.as_secs() / 60, played.as_secs() % 60);
            format!("{scene:17.17} {minutes:4}:{seconds:02}")
        }
    };
    StyledText::escape(&format!("{:11}{contents:25}", slot.to_string()))
}

fn add_slot(
    commands: &mut Commands,
    screen: Entity,
    (slot, save): (SaveSlot, Option<&SaveInfo>),
    is_enabled: bool,
    act: fn(&mut Saves, SaveSlot),
) {
    let mut button = commands.spawn((
        SlotButton,
        Button::new(describe(slot, save)),
        ChildOf(screen),
    ));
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
    mut commands: Commands,
) {
    let slots = screens.get(added.entity).map_or(0, |screen| screen.slots);
    for slot in (1..=slots).map(SaveSlot::Numbered) {
        let save = saves.list().iter().find(|save| save.slot == slot);
        add_slot(
            &mut commands,
            added.entity,
            (slot, save),
            save.is_none_or(|save| save.status != SaveStatus::Newer),
            Saves::save,
        );
    }
}

fn build_load_screen(added: On<Add, LoadScreen>, saves: Res<Saves>, mut commands: Commands) {
    for save in saves.list() {
        add_slot(
            &mut commands,
            added.entity,
            (save.slot, Some(save)),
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
