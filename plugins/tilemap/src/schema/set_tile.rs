//! The command that changes a map's tiles.

use bevy::prelude::*;
use glyphstage_core::TileGrid;
use glyphstage_schema::{
    Arguments, ErrorMessage, Place, Role, RuleCommand, RuleContext, SceneDef, SymbolKind,
};

use crate::Legend;

#[derive(Clone, Debug)]
pub(super) struct SetTile {
    at: Place,
    symbol: char,
    /// The map's ID. With none, it is the first map.
    map: Option<String>,
}

impl SetTile {
    pub(super) fn read(arguments: &mut Arguments) -> Option<Self> {
        let at = arguments.place("at");
        let symbol = arguments.value("tile");
        let map = arguments.optional("map", |arguments, name| {
            arguments.checked(name, |id: &String, context| {
                context.symbol(SymbolKind::Actor, id, Role::Read);
                Ok(())
            })
        });
        let command = Self {
            at: at?,
            symbol: symbol?,
            map,
        };
        let (copy, scene) = (command.clone(), arguments.reader.scene.id.clone());
        let span = arguments.optional_node("tile")?.span;
        // A prefab's rule needs only one scene in which it can work.
        arguments.reader.check_later(span, move |game| {
            let scenes = game.scenes_seen_from(scene.as_deref()).unwrap_or_default();
            let mut verdicts = scenes.iter().map(|scene| copy.check(scene));
            match verdicts.next() {
                Some(Err(message)) if verdicts.all(|verdict| verdict.is_err()) => Err(message),
                _ => Ok(()),
            }
        });
        Some(command)
    }

    fn check(&self, scene: &SceneDef) -> Result<(), ErrorMessage> {
        let map = match &self.map {
            Some(id) => Some(scene.map(id)?),
            None => scene.maps.iter().find(|map| map.tiles().is_some()),
        };
        let legend = map.and_then(|map| map.actor.inserted::<Legend>());
        let legend = legend.ok_or("there is no map of tiles to change")?;
        let size = legend.written_tiles().size();
        if matches!(self.at, Place::Tile(cell) if cell.cmpge(size).any()) {
            return Err(format!(
                "this tile is outside the map, which is {}×{}",
                size.x, size.y
            )
            .into());
        }
        let tile = legend.tile(self.symbol).map(drop);
        tile.ok_or_else(|| format!("{:?} is not in the map's legend", self.symbol).into())
    }

    /// An actor that is off the map has no cell.
    fn cells(&self, context: &mut RuleContext, map: Entity) -> Vec<UVec2> {
        let points: Vec<_> = match &self.at {
            Place::Tile(cell) => return vec![*cell],
            Place::Actor(who) => (context.actors(who).into_iter())
                .filter_map(|actor| context.position(actor))
                .collect(),
            fixed => context.point(fixed).into_iter().collect(),
        };
        let corner = context.position(map).unwrap_or_default();
        let layout = context
            .world
            .get::<TileGrid>(map)
            .map(|tiles| tiles.layout(corner));
        points
            .into_iter()
            .filter_map(|point| layout?.cell_at(point))
            .collect()
    }

    /// Gives `None` if the scene has no such map, or its legend no such tile.
    fn set(&self, context: &mut RuleContext) -> Option<()> {
        let map = context.look_up(|lookup| match &self.map {
            Some(id) => lookup.roster.find(id),
            None => lookup.first_map().map(|(map, _)| map),
        })?;
        let cells = self.cells(context, map);
        let tile = context.world.get::<Legend>(map)?.tile(self.symbol)?;
        let mut tiles = context.world.get_mut::<TileGrid>(map)?;
        for cell in cells {
            let _ = tiles.set(cell, tile);
        }
        Some(())
    }
}

impl RuleCommand for SetTile {
    fn run(&self, context: &mut RuleContext) {
        if self.set(context).is_none() {
            context.fault(
                "unknown-tile",
                format!(
                    "this scene has no such map with {:?} in its legend",
                    self.symbol
                ),
            );
        }
    }
}
