//! Reads the ticks of formats 1 and 2.
//!
//! They are postcard, which goes by the order of fields and variants, so these types must stay as
//! they are. Each is turned into today's by its names. The keys and buttons are Bevy 0.19's.

use std::collections::BTreeSet;
use std::time::Duration;

use bevy::prelude::*;
use glyphstage_core::json::{from_json, to_json};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::format::{Packer, Pause, Run, ShortHash, TickEvents, TickInput, inflate};

macro_rules! frozen {
    ($($item:item)*) => {$(
        #[derive(Serialize, Deserialize)]
        $item
    )*};
}

frozen! {
    struct Tick<P> { outside: Option<Outside<P>>, saves: Vec<Delivery>, hash: ShortHash }
    struct Outside<P> { values: Vec<Vec2>, frame: Frame, delta: Duration, pause: P, requested_steps: u32, scene_changes: Vec<Change> }
    enum PauseOfFormat2 { By(BTreeSet<String>) }

    struct Frame {
        typed: Vec<Typed>,
        pointer_events: Vec<PointerEvent>,
        device: Device,
        captured: Option<Control>,
        pointer: Option<Position>,
        pointer_held: bool,
        focus_lost: bool,
        grid: Option<UVec2>,
    }
    enum Typed { Text(String), Composing(String), Key { key: KeyCode, shift: bool, control: bool } }
    struct PointerEvent { pointer: u8, kind: PointerKind, position: Option<Position> }
    enum PointerKind { Move, Down, Up, Cancel, Wheel(Vec2) }
    enum Position { Cell(IVec2), Screen(Vec2) }
    enum Device { Keyboard, Gamepad }
    enum Control { Key(KeyCode), Char(char), Mouse(MouseButton), Pad(GamepadButton), PadPositive(GamepadAxis), PadNegative(GamepadAxis) }

    struct Change { scene: String, spawn_point: Option<String>, transition: Transition, is_new_game: bool, keep: Vec<String> }
    enum Transition { Cut, Fade, Wipe }

    enum Delivery { Listing(Vec<Info>), Ended { slot: Slot, was_load: bool, error: Option<String> }, Game(Slot, String) }
    struct Info { slot: Slot, status: Status, scene: String, played: Duration, sequence: u64 }
    enum Slot { Numbered(u8), Quick, Auto, Latest }
    enum Status { Usable, Damaged, Newer }
}

fn renew<T: DeserializeOwned>(old: &impl Serialize) -> Option<T> {
    from_json(&to_json(old).ok()?).ok()
}

/// Turns the chunks of one recording into runs, in order.
pub(crate) struct Upgrader {
    version: u32,
    actions: Vec<String>,
    /// An old tick gives the whole state of the clock and of the scenes, which holds until the next.
    latest: TickEvents,
    packer: Packer,
}

impl Upgrader {
    pub(crate) fn new(version: u32, actions: &[String]) -> Self {
        Self {
            version,
            actions: actions.to_vec(),
            latest: default(),
            packer: default(),
        }
    }

    pub(crate) fn run(&mut self, payload: &[u8]) -> Option<Run> {
        let bytes = inflate(payload)?;
        match self.version {
            2 => self.convert(&bytes, |PauseOfFormat2::By(owners)| !owners.is_empty()),
            _ => self.convert(&bytes, |&is_paused| is_paused),
        }
    }

    fn convert<P: DeserializeOwned>(
        &mut self,
        bytes: &[u8],
        is_paused: fn(&P) -> bool,
    ) -> Option<Run> {
        let ticks: Vec<Tick<P>> = postcard::from_bytes(bytes).ok()?;
        let mut all = Vec::new();
        for (index, tick) in ticks.iter().enumerate() {
            let before = self.latest.clone();
            if let Some(outside) = &tick.outside {
                let values = self
                    .actions
                    .iter()
                    .cloned()
                    .zip(outside.values.iter().copied());
                let actions = values.filter(|&(_, value)| value != Vec2::ZERO).collect();
                self.latest = TickEvents {
                    input: Some(TickInput {
                        actions,
                        frame: renew(&outside.frame)?,
                        delta: outside.delta,
                    }),
                    pause: is_paused(&outside.pause).then_some(Pause::BySomeone),
                    requested_steps: Some(outside.requested_steps).filter(|&steps| steps > 0),
                    scene_changes: renew(&outside.scene_changes)?,
                    ..default()
                };
            }
            let mut events = TickEvents {
                tick: index,
                saves: renew(&tick.saves)?,
                ..self.latest.clone()
            };
            events
                .input
                .take_if(|_| index > 0 && tick.outside.is_none());
            events.pause = events.pause.or(before.pause.map(|_| Pause::By(default())));
            events.requested_steps = events.requested_steps.or(before.requested_steps.map(|_| 0));
            if !events.is_empty() {
                all.push(events);
            }
        }
        self.packer
            .pack(ticks.iter().map(|tick| tick.hash).collect(), &all)
            .ok()
    }
}
