//! The camera's part of a game's files: a scene's `camera` and `views`, and the command `Shake`.

use std::sync::Arc;
use std::time::Duration;

use bevy::prelude::*;
use glyphstage_core::{Roster, Scaling, SecondaryViews};
use glyphstage_schema::{
    ActorDef, Arguments, Attachment, Computed, Reader, Role, RuleCommand, RuleContext, RuleResult,
    SchemaApp, SectionOrder, SymbolKind, SyntaxNode, WordApp,
};
use serde::Deserialize;

use crate::{CameraBounds, CameraFollow, CameraShake, SecondaryCamera, StageCamera};

const FIELDS: [&str; 9] = [
    "at",
    "follow",
    "responsiveness",
    "zoom",
    "bounds",
    "dead_zone",
    "look_ahead",
    "viewport",
    "scaling",
];

pub(crate) fn plugin(app: &mut App) {
    app.add_scene_section("camera", SectionOrder::Last, |reader, node| {
        let camera = read_camera(reader, node);
        reader.scene.cameras.extend(camera);
    })
    .add_scene_section("views", SectionOrder::Last, read_views)
    .add_command_word("Shake(strength, seconds)", |arguments| {
        let strength = arguments.optional("strength", Arguments::distance);
        Some(Shake {
            strength: strength.unwrap_or(3.0.into()),
            time: arguments.seconds_or(0.3),
        })
    });
}

#[derive(Debug)]
struct Shake {
    strength: Computed<f32>,
    time: Computed<Duration>,
}

impl RuleCommand for Shake {
    fn run(&self, context: &mut RuleContext) -> RuleResult {
        let (strength, time) = (context.get(&self.strength)?, context.get(&self.time)?);
        StageCamera::in_use(context.world()).insert(CameraShake::new(strength, time.as_secs_f32()));
        Ok(())
    }
}

#[derive(Deserialize)]
struct Viewport {
    #[serde(default)]
    at: UVec2,
    size: UVec2,
}

#[derive(Deserialize)]
enum RawScaling {
    Adaptive,
    Fit(u16, u16),
    Fill(u16, u16),
    Whole(u16, u16),
}

#[derive(Deserialize)]
enum Bounds {
    Map(String),
    Area { min: Vec2, max: Vec2 },
}

/// Finds the target by its ID as the camera is spawned.
struct FollowById {
    id: String,
    responsiveness: f32,
    dead_zone: Vec2,
    look_ahead: Vec2,
    starts_on_target: bool,
}

impl Attachment for FollowById {
    fn attach(&self, camera: &mut EntityWorldMut) {
        let Some(target) = camera.resource::<Roster>().find(&self.id) else {
            return;
        };
        let follow = CameraFollow::new(target).with_responsiveness(self.responsiveness);
        camera.insert(
            follow
                .with_dead_zone(self.dead_zone)
                .with_look_ahead(self.look_ahead),
        );
        if self.starts_on_target
            && let Some(&Transform { translation, .. }) = camera.world().get(target)
            && let Some(mut own) = camera.get_mut::<Transform>()
        {
            own.translation = translation.with_z(0.0);
        }
    }
}

fn read_camera(reader: &mut Reader, node: &SyntaxNode) -> Option<ActorDef> {
    reader.record(node, "Camera", &FIELDS)?;
    let is_zoom = |zoom: &f32| (1.0 / 64.0..=64.0).contains(zoom);
    let has_room = |viewport: &Viewport| viewport.size.min_element() > 0;
    let viewport = reader.checked(
        node.get("viewport"),
        has_room,
        "a viewport needs at least one cell",
    );
    let mut camera = ActorDef::of_kind("camera");
    camera.insert(StageCamera {
        zoom: reader
            .checked(
                node.get("zoom"),
                is_zoom,
                "the zoom must be from 1/64 to 64",
            )
            .unwrap_or(1.0),
        viewport: viewport
            .map(|Viewport { at, size }| URect::from_corners(at, at.saturating_add(size))),
        scaling: node
            .get("scaling")
            .and_then(|field| read_scaling(reader, field))
            .unwrap_or_default(),
    });
    let at = reader.position(node.get("at"));
    camera.transform.translation = at.unwrap_or_default().extend(0.0);

    let is_amount = |amount: &f32| amount.is_finite() && *amount >= 0.0;
    let is_size = |size: &Vec2| size.to_array().iter().all(is_amount);
    let dead_zone = reader.checked(
        node.get("dead_zone"),
        is_size,
        "each side of the dead zone must be 0 or more",
    );
    let look_ahead = reader.checked(
        node.get("look_ahead"),
        is_size,
        "each distance to look ahead must be 0 or more",
    );
    let responsiveness = reader.checked(
        node.get("responsiveness"),
        is_amount,
        "the responsiveness must be 0 or more",
    );
    if let Some(field) = node.get("follow")
        && let Some(id) = reader.value::<String>(field)
    {
        reader.require_actor(field.span, &id);
        camera.attachments.push(Arc::new(FollowById {
            id,
            responsiveness: responsiveness.unwrap_or(0.0),
            dead_zone: dead_zone.unwrap_or_default(),
            look_ahead: look_ahead.unwrap_or_default(),
            starts_on_target: at.is_none(),
        }));
    }
    if let Some(bounds) = node
        .get("bounds")
        .and_then(|field| read_bounds(reader, field))
    {
        camera.insert(CameraBounds(bounds));
    }
    Some(camera)
}

fn read_views(reader: &mut Reader, list: &SyntaxNode) {
    for (index, node) in reader.list(Some(list)).iter().enumerate() {
        let Some(mut camera) = read_camera(reader, node) else {
            continue;
        };
        if node.get("viewport").is_none() {
            reader.error(
                node.span,
                "a view needs a `viewport`, or it would cover the scene's camera",
            );
        }
        if index == SecondaryViews::MAX {
            reader.error(node.span, format!("a scene can have at most {index} views"));
        }
        camera.kind = "view".into();
        camera.insert(SecondaryCamera);
        reader.scene.cameras.push(camera);
    }
}

fn read_scaling(reader: &mut Reader, node: &SyntaxNode) -> Option<Scaling> {
    let (scaling, width, height): (fn(Vec2) -> Scaling, _, _) = match reader.value(node)? {
        RawScaling::Adaptive => return Some(Scaling::Adaptive),
        RawScaling::Fit(width, height) => (Scaling::Fit, width, height),
        RawScaling::Fill(width, height) => (Scaling::Fill, width, height),
        RawScaling::Whole(width, height) => (Scaling::Whole, width, height),
    };
    if width == 0 || height == 0 {
        reader.error(
            node.span,
            "each side of the size to show must be at least 1",
        );
    }
    Some(scaling(vec2(width.into(), height.into())))
}

fn read_bounds(reader: &mut Reader, node: &SyntaxNode) -> Option<Rect> {
    let bounds = match reader.value(node)? {
        Bounds::Area { min, max } if (max - min).is_finite() => Ok(Rect::from_corners(min, max)),
        Bounds::Area { .. } => Err("the bounds must be finite".into()),
        Bounds::Map(_) if reader.scene.lost_a_map => return None,
        Bounds::Map(id) => {
            reader.symbol(node.span, SymbolKind::Actor, &id, Role::Read);
            reader.scene.map(&id).map(|map| map.bounds)
        }
    };
    reader.accept(node.span, bounds)
}
