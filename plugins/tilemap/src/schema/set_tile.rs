//! The command that changes a map's tiles.

use bevy::prelude::*;
use glyphstage_core::{Roster, TileGrid};
use glyphstage_schema::{
    Arguments, Computed, ErrorMessage, Place, Role, RuleCommand, RuleContext, RuleError,
    RuleResult, SceneDef, SymbolKind,
};

use crate::Legend;

#[derive(Clone, Debug)]
pub(super) struct SetTile {
    at: Place,
    symbol: Computed<char>,
    /// The map's ID. With none, it is the first map.
    map: Option<Computed<String>>,
}

impl SetTile {
    pub(super) fn read(arguments: &mut Arguments) -> Option<Self> {
        let at = arguments.place("at");
        let symbol = arguments.computed("tile", |_| Ok(()));
        let map = arguments.optional("map", |arguments, name| {
            arguments.name(name, |id, context| {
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
        let map = match self.map.as_ref().map(Computed::fixed) {
            Some(None) => return Ok(()),
            Some(Some(id)) => Some(scene.map(id)?),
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
        match self.symbol.fixed() {
            Some(&symbol) if legend.tile(symbol).is_none() => {
                Err(format!("{symbol:?} is not in the map's legend").into())
            }
            _ => Ok(()),
        }
    }

    /// An actor that is off the map has no cell.
    fn cells(&self, context: &mut RuleContext, map: Entity) -> RuleResult<Vec<UVec2>> {
        let points: Vec<_> = match &*context.resolve_place(&self.at)? {
            Place::Tile(cell) => return Ok(vec![*cell]),
            Place::Actor(who) => (context.actors(who)?.into_iter())
                .filter_map(|actor| context.position(actor))
                .collect(),
            fixed => context.point(fixed)?.into_iter().collect(),
        };
        let corner = context.position(map).unwrap_or_default();
        let layout = context
            .component::<TileGrid>(map)
            .map(|it| it.layout(corner));
        Ok(points
            .into_iter()
            .filter_map(|point| layout?.cell_at(point))
            .collect())
    }
}

impl RuleCommand for SetTile {
    fn run(&self, context: &mut RuleContext) -> RuleResult {
        let symbol = context.get(&self.symbol)?;
        let map = match context.get_optional(self.map.as_ref())? {
            Some(id) => context.world().resource::<Roster>().find(&id),
            None => context.maps().first().copied(),
        };
        let tile = map.and_then(|map| context.component::<Legend>(map)?.tile(symbol));
        let Some((map, tile)) = map.zip(tile) else {
            let cause = format_args!("this scene has no such map with {symbol:?} in its legend");
            context.fault("unknown-tile", cause);
            return Ok(());
        };
        for cell in self.cells(context, map)? {
            let outcome = context
                .component_mut::<TileGrid>(map)
                .map(|mut it| it.set(cell, tile));
            if let (Some(Err(error)), false) = (outcome, matches!(self.at, Place::Tile(_))) {
                return Err(RuleError::new("out-of-range", error));
            }
        }
        Ok(())
    }
}
