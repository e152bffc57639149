//! Collision's part of a game's files: the checks of its components.

use bevy::prelude::*;
use glyphstage_schema::{CheckApp, ensure};

use crate::{Collider, CollisionBody, CollisionResponse};

pub(crate) fn plugin(app: &mut App) {
    app.add_component_check::<Collider>(|collider, context| {
        ensure(
            collider.one_way.is_none() || collider.response == CollisionResponse::Solid,
            "`one_way` is for walls, and needs `response: Solid`",
        )?;
        collider
            .check(&context.transform())
            .map_err(|error| error.to_string())
    })
    .add_component_check::<CollisionBody>(|body, _| {
        body.inverse_mass()
            .map(drop)
            .map_err(|error| error.to_string())
    });
}
