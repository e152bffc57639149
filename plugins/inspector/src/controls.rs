//! Takes the devices from the game while the inspector is open, and does what they ask.

use bevy::prelude::*;
use glyphstage_core::{Actor, Placements, SecondaryViews, SpawnKey, View, run_tick};
use glyphstage_input::{DeviceEvent, Devices, EditKey, Typed};
use glyphstage_replay::Rewind;
use glyphstage_story::RuleTrace;
use glyphstage_visual::DrawList;

use crate::pages::{self, Link, Page, Subject};
use crate::{Inspector, Panel, Prompt, draw, line};

const TICKS_PER_SECOND: i64 = 60;
const MAX_TRACE_LINES: usize = 5000;
const MAX_LINE_BYTES: usize = 4096;
const PAGE_ROWS: isize = 8;

/// The inspector with the world, which it is taken out of meanwhile.
pub(crate) struct Session<'a> {
    pub(crate) world: &'a mut World,
    pub(crate) panel: &'a mut Panel,
    pub(crate) watches: &'a mut Vec<String>,
    is_closing: bool,
}

pub(crate) fn update(world: &mut World) {
    let is_toggle = |event: &DeviceEvent| matches!(event, DeviceEvent::KeyDown(stroke) if stroke.key.is_some() && stroke.key == Inspector::key(world));
    let is_toggled = world.resource::<Devices>().events().iter().any(is_toggle);
    let was_open = world.resource::<Inspector>().is_open();
    if !was_open && !is_toggled {
        return;
    }
    let inspector = world.resource_mut::<Inspector>().into_inner();
    let (mut panel, mut watches) = (
        inspector.panel.take().unwrap_or_default(),
        std::mem::take(&mut inspector.watches),
    );
    if !was_open {
        world.init_resource::<RuleTrace>();
        world.resource_mut::<DrawList>().invalidate();
    }
    let mut session = Session {
        world,
        panel: &mut panel,
        watches: &mut watches,
        is_closing: was_open && is_toggled,
    };
    session.read_devices();
    session.refresh(!was_open);
    let is_closing = session.is_closing;
    if is_closing || panel.is_running {
        send_releases(world, &mut panel);
    }
    if is_closing {
        world.remove_resource::<RuleTrace>();
    }
    let mut time = world.get_resource_or_init::<Time<Virtual>>();
    if is_closing || panel.is_running {
        time.unpause();
    } else {
        time.pause();
        // This frame's time has been counted already, and must bring no tick.
        time.advance_by(default());
    }
    *world.resource_mut() = Inspector {
        panel: (!is_closing).then_some(panel),
        watches,
    };
}

fn send_releases(world: &mut World, panel: &mut Panel) {
    let mut devices = world.resource_mut::<Devices>();
    panel
        .releases
        .drain(..)
        .for_each(|event| devices.send(event));
}

impl Session<'_> {
    fn read_devices(&mut self) {
        let mut devices = self.world.resource_mut::<Devices>();
        let (typed, events) = (devices.take_typed(), devices.take_events());
        for event in events {
            match event {
                DeviceEvent::PointerMoved(position) => self.panel.pointer = position,
                DeviceEvent::MouseDown(MouseButton::Left) => self.click(),
                DeviceEvent::Wheel(rows) => self.move_cursor(rows.y as isize),
                DeviceEvent::PadButton(.., value) if value != 0.0 => {}
                DeviceEvent::PadAxis(slot, axis, _) => {
                    self.hold_back(DeviceEvent::PadAxis(slot, axis, 0.0));
                }
                DeviceEvent::KeyUp(_)
                | DeviceEvent::MouseUp(_)
                | DeviceEvent::PadButton(..)
                | DeviceEvent::PadLost(_)
                | DeviceEvent::FocusLost => self.hold_back(event),
                _ => {}
            }
        }
        for item in typed {
            match item {
                Typed::Text(text) => text.chars().for_each(|it| self.type_character(it)),
                Typed::Key(key) => self.press(key),
                _ => {}
            }
        }
    }

    fn hold_back(&mut self, release: DeviceEvent) {
        if !self.panel.releases.contains(&release) {
            self.panel.releases.push(release);
        }
    }

    /// Brings the rows up to date, if anything can have changed them.
    fn refresh(&mut self, is_due: bool) {
        self.take_trace();
        if std::mem::take(&mut self.panel.is_stale) || is_due || self.panel.is_running {
            let was_at_end = self.panel.cursor + 1 >= self.panel.rows.len();
            self.panel.rows = pages::rows(self.world, self.panel, self.watches);
            let follows_end = was_at_end && self.panel.page == Page::Trace;
            self.move_cursor(if follows_end { isize::MAX } else { 0 });
        }
    }

    fn take_trace(&mut self) {
        let trace = &mut self.panel.trace;
        trace.extend(self.world.resource_mut::<RuleTrace>().take());
        trace.drain(..trace.len().saturating_sub(MAX_TRACE_LINES));
    }

    fn move_cursor(&mut self, rows: isize) {
        let last = self.panel.rows.len().saturating_sub(1);
        self.panel.cursor = self.panel.cursor.saturating_add_signed(rows).min(last);
    }

    fn show(&mut self, page: Page, actor: Option<SpawnKey>) {
        let panel = &mut *self.panel;
        (panel.page, panel.actor, panel.cursor) = (page, actor, 0);
        panel.search.clear();
        panel.rows.clear();
        self.refresh(true);
    }

    fn type_character(&mut self, character: char) {
        let panel = &mut *self.panel;
        panel.is_stale = true;
        match (panel.prompt, character) {
            (Some(_), _)
                if character.is_control()
                    || panel.line.len() + panel.search.len() > MAX_LINE_BYTES => {}
            (Some(Prompt::Search), _) => panel.search.push(character),
            (Some(Prompt::Line), _) => panel.line.push(character),
            (None, '/') => panel.prompt = Some(Prompt::Search),
            (None, ':') => panel.prompt = Some(Prompt::Line),
            (None, ' ') => panel.is_running = !panel.is_running,
            (None, 'z') => panel.is_tall = !panel.is_tall,
            (None, '[') => self.step(-TICKS_PER_SECOND),
            (None, ']') => self.step(TICKS_PER_SECOND),
            (None, _) => {}
        }
    }

    fn press(&mut self, key: EditKey) {
        self.refresh(false);
        let panel = &mut *self.panel;
        panel.message.clear();
        match (panel.prompt, key.key) {
            (Some(Prompt::Search), KeyCode::Backspace) => _ = panel.search.pop(),
            (Some(Prompt::Line), KeyCode::Backspace) => _ = panel.line.pop(),
            (Some(Prompt::Search), KeyCode::Enter) => panel.prompt = None,
            (Some(Prompt::Line), KeyCode::Enter) => {
                panel.prompt = None;
                let text = std::mem::take(&mut panel.line);
                self.panel.message = line::enter(self, text.trim());
            }
            (Some(Prompt::Line), KeyCode::Escape) => (panel.prompt, panel.line) = default(),
            (_, KeyCode::Escape) if panel.prompt.is_some() || !panel.search.is_empty() => {
                (panel.prompt, panel.search) = default();
            }
            (_, KeyCode::Escape) if panel.actor.is_some() => self.show(Page::Actors, None),
            (_, KeyCode::Escape) => self.is_closing = true,
            (_, KeyCode::Tab) => {
                let page = panel.page.turned(key.shift);
                self.show(page, None);
            }
            (_, KeyCode::ArrowUp) => return self.move_cursor(-1),
            (_, KeyCode::ArrowDown) => return self.move_cursor(1),
            (_, KeyCode::PageUp) => return self.move_cursor(-PAGE_ROWS),
            (_, KeyCode::PageDown) => return self.move_cursor(PAGE_ROWS),
            (_, KeyCode::Home) => return self.move_cursor(isize::MIN),
            (_, KeyCode::End) => return self.move_cursor(isize::MAX),
            (None, KeyCode::ArrowLeft) => self.step(-1),
            (None, KeyCode::ArrowRight) => self.step(1),
            (None, KeyCode::Enter) => self.follow_link(),
            _ => {}
        }
        self.panel.is_stale = true;
    }

    fn click(&mut self) {
        let Some(pointer) = self.panel.pointer else {
            return;
        };
        let view = *self.world.resource::<View>();
        let cell = view.screen_to_cell(pointer.locate(&view).0);
        if cell.y >= draw::top_row(self.panel, view.grid) {
            if let Some(index) = draw::row_at(self.panel, view.grid, cell.y) {
                self.panel.cursor = index;
                self.follow_link();
            }
            return;
        }
        let (point, _) = pointer.in_world(&view, self.world.resource::<SecondaryViews>());
        let reach = 2.0 * view.cell_extent().max_element();
        if let Ok(Some(key)) = self
            .world
            .run_system_cached_with(nearest_actor, (*point, reach))
        {
            self.show(Page::Actors, Some(key));
        }
    }

    fn follow_link(&mut self) {
        let row = self.panel.rows.get(self.panel.cursor);
        match row.and_then(|row| row.link.clone()) {
            Some(Link::Actor(key)) => self.show(Page::Actors, Some(key)),
            Some(Link::Value(subject)) => self.panel.message = self.seek_change(&subject),
            None => {}
        }
    }

    /// Beyond the present, new ticks run.
    pub(crate) fn step(&mut self, ticks: i64) {
        self.panel.is_running = false;
        self.panel.message.clear();
        let rewind = self.world.resource::<Rewind>();
        let (from, (first, present)) = (rewind.position(), rewind.range().into_inner());
        let goal = from.saturating_add_signed(ticks);
        Rewind::seek(self.world, goal);
        if self.world.resource::<Rewind>().position() != from {
            // The trace is now that of the ticks which have led here.
            self.panel.trace.clear();
        }
        for _ in present..goal {
            send_releases(self.world, self.panel);
            run_tick(self.world, self.world.resource::<Time<Fixed>>().timestep());
            self.take_trace();
        }
        if goal < first {
            "It goes back no further.".clone_into(&mut self.panel.message);
        }
        self.take_trace();
        self.world.resource_mut::<DrawList>().invalidate();
    }

    fn seek_change(&mut self, subject: &Subject) -> String {
        self.panel.is_running = false;
        self.panel.is_stale = true;
        self.world.remove_resource::<RuleTrace>();
        let has_changed = Rewind::seek_change(self.world, |world| subject.value(world));
        let (mut trace, watched) = (RuleTrace::default(), subject.clone());
        trace.watch(move |world| watched.value(world));
        self.world.insert_resource(trace);
        self.world.resource_mut::<DrawList>().invalidate();
        if !has_changed {
            return format!(
                "{} has not changed in the ticks that are kept.",
                subject.name()
            );
        }
        // The tick is played once more, to see which of its commands it was.
        let position = self.world.resource::<Rewind>().position();
        let (mut before, mut command) = (None, None);
        Rewind::play_again(self.world, position, |world, at| {
            command = world.resource_mut::<RuleTrace>().take_change();
            if at < position {
                before = Some(subject.value(world));
                world.resource_mut::<RuleTrace>().take();
            }
        });
        self.panel.trace = self.world.resource_mut::<RuleTrace>().take();
        self.world.insert_resource(RuleTrace::default());
        format!(
            "{} went from {} to {} in this tick, {}",
            subject.name(),
            before.unwrap_or_default(),
            subject.value(self.world),
            command.map_or(
                "by a component, a load, an undo or Rust".into(),
                |it| format!("at {it}")
            ),
        )
    }
}

fn nearest_actor(
    In((point, reach)): In<(Vec2, f32)>,
    actors: Query<(Entity, &SpawnKey), (With<Actor>, Without<glyphstage_ui::Layout>)>,
    placements: Placements,
) -> Option<SpawnKey> {
    let gaps = actors.iter().filter_map(|(actor, &key)| {
        let gap = placements.drawn(actor)?.0.translation.distance(point);
        (gap <= reach).then_some((gap, key))
    });
    let nearest = gaps.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    nearest.map(|(_, key)| key)
}
