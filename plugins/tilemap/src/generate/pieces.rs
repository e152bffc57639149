//! Parts of a level that are made by hand.

use bevy::prelude::*;
use glyphstage_core::{Grid, cells_of};

use super::plan::{Dice, Plan, Spot};
use super::{Generator, steps_from};

/// How many places are tried at random for a piece, before all are tried in order.
const TRIES: usize = 64;

/// Rows that are set into a level as they are.
#[derive(Clone, Debug)]
pub struct Piece(Grid<(char, Spot)>);

impl Piece {
    /// In `rows`, a space leaves the level's own tile. It fails if any part cannot be walked into.
    pub fn new(rows: &[String], is_solid: impl Fn(char) -> bool) -> Result<Self, String> {
        let width = rows.first().map_or(0, |row| row.chars().count());
        if rows.iter().any(|row| row.chars().count() != width) {
            return Err("the rows of a piece must be of one length".into());
        }
        if width.min(rows.len()) == 0 || width.max(rows.len()) > Generator::MAX_SIDE as usize {
            return Err(format!(
                "a piece has 1 to {} tiles each way",
                Generator::MAX_SIDE
            ));
        }
        let spot = |symbol| match symbol {
            ' ' => Spot::Wall,
            _ if is_solid(symbol) => Spot::Fixed,
            _ => Spot::Open,
        };
        let cells = rows
            .iter()
            .flat_map(|row| row.chars())
            .map(|it| (it, spot(it)))
            .collect();
        let cells = Grid::from_vec(uvec2(width as u32, rows.len() as u32), cells)
            .map_err(|it| it.to_string())?;
        // The walk begins in a ring round the piece.
        let is_open = |cell: UVec2| {
            cells
                .get(cell.wrapping_sub(UVec2::ONE))
                .is_none_or(|it| it.1 != Spot::Fixed)
        };
        let mut unreached =
            Grid::generate(cells.size() + 2, is_open).map_err(|it| it.to_string())?;
        for (cell, _) in steps_from(UVec2::ZERO, cells.size() + 2, is_open) {
            let _ = unreached.set(cell, false);
        }
        match unreached.iter().find(|(_, is_unreached)| **is_unreached) {
            Some((cell, _)) => Err(format!(
                "there is no way into column {}, row {} of this piece",
                cell.x - 1,
                cell.y - 1
            )),
            None => Ok(Self(cells)),
        }
    }
}

/// Sets the pieces in, each with a ring round it that corridors can take. Gives their characters by index.
pub(super) fn place_all(
    pieces: &[Piece],
    plan: &mut Plan,
    dice: &mut Dice,
) -> Result<Vec<(usize, char)>, String> {
    // Pieces that lie at random can leave no room for the rest, where packed ones would.
    let areas = find_areas(pieces, plan.size, dice, TRIES)
        .or_else(|_| find_areas(pieces, plan.size, dice, 0))?;
    let mut symbols = Vec::new();
    for (Piece(cells), area) in pieces.iter().zip(areas) {
        for (cell, &(symbol, spot)) in cells.iter().filter(|(_, it)| it.1 != Spot::Wall) {
            let index = plan.index(area.min + cell);
            plan.spots[index] = spot;
            symbols.push((index, symbol));
        }
    }
    // The pieces may have covered all that was open.
    let corner = plan.index(UVec2::ONE);
    if !pieces.is_empty() && !plan.spots.contains(&Spot::Open) {
        plan.spots[corner] = Spot::Open;
    }
    Ok(symbols)
}

/// An area for each piece: the first that is free of some at random, and then of all in order.
fn find_areas(
    pieces: &[Piece],
    size: UVec2,
    dice: &mut Dice,
    tries: usize,
) -> Result<Vec<URect>, String> {
    let mut taken = Vec::<URect>::new();
    for Piece(cells) in pieces {
        let no_room = || {
            format!(
                "the level has no room for a piece of {}×{}",
                cells.size().x,
                cells.size().y
            )
        };
        let (least, most) = (UVec2::splat(2), size.saturating_sub(cells.size() + 2));
        if most.cmplt(least).any() {
            return Err(no_room());
        }
        let at_random = std::iter::repeat_with(|| dice.cell(least, most)).take(tries);
        let mut areas = (at_random.chain(cells_of(URect::from_corners(least, most + 1))))
            .map(|corner| URect::from_corners(corner, corner + cells.size()));
        let is_free = |area: &URect| {
            taken
                .iter()
                .all(|it| it.inflate(1).intersect(*area).is_empty())
        };
        taken.push(areas.find(is_free).ok_or_else(no_room)?);
    }
    Ok(taken)
}
