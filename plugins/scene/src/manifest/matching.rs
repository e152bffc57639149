//! Finds which of today's actors each of an older manifest's has become.

use std::collections::BTreeMap;

use bevy::prelude::*;
use glyphstage_schema::{Pairing, SymbolKind};

use super::shift::{Point, best_shift};
use super::{Kind, Manifest};
use crate::Game;

/// How alike two actors of different kinds, or in different places, must be to count as one.
const MIN_SIMILARITY: f32 = 0.5;

/// One of the two manifests.
struct Side<'a> {
    manifest: &'a Manifest,
    /// The name of each kind as it is today.
    kind_names: Vec<&'a str>,
    /// The actors under each parent.
    children: BTreeMap<Option<usize>, Vec<usize>>,
}

/// An actor among its siblings.
struct Sibling<'a> {
    index: usize,
    has_id: bool,
    kind: &'a Kind,
    kind_name: &'a str,
    at: Vec2,
}

impl Sibling<'_> {
    fn place(&self) -> [u32; 2] {
        // Adding zero turns -0 into 0.
        (self.at + 0.0).to_array().map(f32::to_bits)
    }
}

impl<'a> Side<'a> {
    fn new(manifest: &'a Manifest, game: &'a Game) -> Self {
        let today = |kind: &'a Kind| {
            let renamed = kind
                .is_prefab
                .then(|| game.current_name(SymbolKind::Prefab, &kind.name));
            renamed.flatten().unwrap_or(&kind.name)
        };
        let mut children = BTreeMap::<_, Vec<_>>::new();
        for (index, actor) in manifest.actors.iter().enumerate() {
            children.entry(actor.parent).or_default().push(index);
        }
        Self {
            manifest,
            kind_names: manifest.kinds.iter().map(today).collect(),
            children,
        }
    }

    fn siblings(&self, parent: Option<usize>) -> Vec<Sibling<'a>> {
        let sibling = |&index: &usize| {
            let actor = &self.manifest.actors[index];
            let (kind, kind_name) = (
                &self.manifest.kinds[actor.kind],
                self.kind_names[actor.kind],
            );
            Sibling {
                index,
                has_id: actor.has_id,
                kind,
                kind_name,
                at: actor.at,
            }
        };
        self.children
            .get(&parent)
            .into_iter()
            .flatten()
            .map(sibling)
            .collect()
    }
}

impl Manifest {
    /// The name that each of its actors has in `today`, or `None` for one that is no longer written.
    pub fn names_in(&self, today: &Self, game: &Game) -> BTreeMap<String, Option<String>> {
        if !self.is_sound() {
            return BTreeMap::new();
        }
        let partners = if self == today {
            (0..self.actors.len()).map(Some).collect()
        } else {
            self.pair(today, game)
        };
        let name_of = |partner: Option<usize>| Some(today.actors[partner?].name.clone());
        self.actors
            .iter()
            .zip(partners)
            .map(|(actor, partner)| (actor.name.clone(), name_of(partner)))
            .collect()
    }

    pub(super) fn pair(&self, today: &Self, game: &Game) -> Vec<Option<usize>> {
        let mut pairing = Pairing::new(self.actors.len(), today.actors.len());
        pairing.by_key(
            |old| self.actors[old].editor_id.as_ref(),
            |new| today.actors[new].editor_id.as_ref(),
        );
        // A prefab's root has no name, and is as sure as an ID.
        let is_named = |actor: &super::Entry| actor.has_id || actor.name.is_empty();
        let ids = today
            .actors
            .iter()
            .zip(0..)
            .filter(|(actor, _)| is_named(actor));
        let ids: BTreeMap<&str, usize> = ids
            .map(|(actor, index)| (actor.name.as_str(), index))
            .collect();
        for (index, actor) in self
            .actors
            .iter()
            .enumerate()
            .filter(|(_, actor)| is_named(actor))
        {
            let is_there = |id: &str| ids.contains_key(id);
            if let Some(id) = game
                .renamed
                .follow(SymbolKind::Actor, &actor.name, is_there)
            {
                pairing.join(index, ids[id]);
            }
        }
        let (old, new) = (Side::new(self, game), Side::new(today, game));
        let is_numbered = [self, today]
            .iter()
            .all(|it| it.actors.iter().any(|actor| actor.editor_id.is_some()));
        // Parents come first, so each has its partner by the time that its children are looked at.
        for &parent in old.children.keys() {
            let new_parent = match parent.map(|parent| pairing.partners[parent]) {
                Some(None) => continue,
                partner => partner.flatten(),
            };
            let (mut before, mut after) = (old.siblings(parent), new.siblings(new_parent));
            // Where an editor has numbered them, one with no partner has been deleted, or is new.
            if is_numbered {
                before.retain(|it| self.actors[it.index].editor_id.is_none());
                after.retain(|it| today.actors[it.index].editor_id.is_none());
            }
            if parent.is_none() && self.maps != today.maps {
                follow_the_map(
                    &mut before,
                    &after,
                    &pairing,
                    today.maps.len().max(self.maps.len()),
                );
            }
            pair_siblings(&before, &after, &mut pairing);
        }
        pairing.partners
    }
}

/// Moves the old actors to where new rows and columns have put them.
fn follow_the_map<'a>(
    old: &mut [Sibling<'a>],
    new: &[Sibling<'a>],
    pairing: &Pairing,
    maps: usize,
) {
    // Neither a map nor what has no place of its own, such as the UI, moves with the rows.
    let moves = |actor: &Sibling| {
        actor.at != Vec2::ZERO && (actor.index >= maps || actor.kind_name != "map")
    };
    let point = |actor: &Sibling<'a>, partner: Option<usize>| Point {
        kind: (actor.kind_name, partner.filter(|_| actor.has_id)),
        at: actor.at,
    };
    let before: Vec<_> = old
        .iter()
        .filter(|it| moves(it))
        .map(|it| point(it, pairing.partners[it.index]))
        .collect();
    let after: Vec<_> = new
        .iter()
        .filter(|it| moves(it))
        .map(|it| point(it, Some(it.index)))
        .collect();
    for (actor, at) in old
        .iter_mut()
        .filter(|it| moves(it))
        .zip(best_shift(&before, &after))
    {
        actor.at = at;
    }
}

fn pair_siblings(old: &[Sibling], new: &[Sibling], all: &mut Pairing) {
    let mut pairing = Pairing::new(old.len(), new.len());
    let taken: std::collections::BTreeSet<_> = old
        .iter()
        .filter_map(|actor| all.partners[actor.index])
        .collect();
    let old_one = |index: usize| Some(&old[index]).filter(|it| all.partners[it.index].is_none());
    let new_one = |index: usize| Some(&new[index]).filter(|it| !taken.contains(&it.index));
    // Two IDs that differ are two actors, unless `renamed` says otherwise.
    let can_be_one = |a: usize, b: usize| !(old[a].has_id && new[b].has_id);
    let similarity = |a: usize, b: usize| old[a].kind.sketch.similarity(&new[b].kind.sketch);

    // The same in the same place.
    pairing.by_key(
        |it| {
            old_one(it)
                .filter(|it| !it.has_id)
                .map(|it| (it.kind_name, it.kind.digest, it.place()))
        },
        |it| new_one(it).map(|it| (it.kind_name, it.kind.digest, it.place())),
    );
    // The same in another place, if none of its like has come or gone.
    for [before, after] in pairing.groups(
        |it| old_one(it).map(|it| (it.kind_name, it.kind.digest)),
        |it| new_one(it).map(|it| (it.kind_name, it.kind.digest)),
    ) {
        if before.len() == after.len() {
            before
                .into_iter()
                .zip(after)
                .filter(|&(a, b)| can_be_one(a, b))
                .for_each(|(a, b)| pairing.join(a, b));
        }
    }
    // Changed, in the same place.
    for group in pairing.groups(
        |it| old_one(it).map(Sibling::place),
        |it| new_one(it).map(Sibling::place),
    ) {
        pairing.by_score(&group, |a, b| {
            let [tags, new_tags] = [&old[a], &new[b]].map(|it| &it.kind.tags);
            let tags_agree = tags.is_empty() || new_tags.is_empty() || !tags.is_disjoint(new_tags);
            let is_same_kind = old[a].kind_name == new[b].kind_name;
            let is_alike = (is_same_kind && (tags_agree || old[a].kind.is_prefab))
                || similarity(a, b) >= MIN_SIMILARITY + f32::from(!tags_agree) / 4.0;
            (can_be_one(a, b) && is_alike).then(|| similarity(a, b) + f32::from(is_same_kind))
        });
    }
    // Changed, and in another place.
    for group in pairing.groups(
        |it| old_one(it).map(|it| it.kind_name),
        |it| new_one(it).map(|it| it.kind_name),
    ) {
        let is_even = group[0].len() == group[1].len();
        pairing.by_score(&group, |a, b| {
            Some(similarity(a, b)).filter(|&it| is_even && can_be_one(a, b) && it >= MIN_SIMILARITY)
        });
    }
    for (actor, partner) in old.iter().zip(pairing.partners) {
        if let Some(partner) = partner {
            all.join(actor.index, new[partner].index);
        }
    }
}
