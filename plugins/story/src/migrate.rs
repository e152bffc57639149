//! Brings the rules' state in an older save to the next format.

use crate::memory::SpentRules;
use crate::rules::identity::Identity;
use std::any::Any;
use std::collections::BTreeMap;

use bevy::prelude::*;
use glyphstage_core::serde_json::{Value, json};
use glyphstage_core::{Clock, Snapshot};
use glyphstage_scene::Game;
use glyphstage_schema::{ActorDef, GameDef};
use xxhash_rust::xxh3::xxh3_64;

use crate::presets::PauseOn;
use crate::rules::locks::{CAMERA, INPUT, PAUSE, PAUSE_OWNER};
use crate::rules::read::RuleList;

pub(crate) fn from_format_1(state: &mut Snapshot, world: &World) {
    let Some(game) = world.get_resource::<Game>().map(Game::definition) else {
        return;
    };
    let actors = game.all_actors();
    let fingerprints = fingerprints(game, &actors);
    let renew = |stored: &mut Value| {
        if let Some(&new) = stored.as_u64().and_then(|old| fingerprints.get(&old)) {
            *stored = new.into();
        }
    };
    let locks = state
        .resources
        .get("kit.rule_holds")
        .cloned()
        .unwrap_or_default();
    for components in state.entities.values_mut() {
        for rule in items(components.get_mut("kit.rules")) {
            rule.get_mut("fingerprint").map(renew);
            rule.get_mut("run").map(migrate_run);
        }
        if locks["camera"] == true
            && components
                .get("kit.camera_follow")
                .is_some_and(|follow| follow["is_off"] == true)
        {
            components.insert("kit.panned".into(), true.into());
        }
        if components.contains_key("kit.action_movement") {
            components.insert("kit.player".into(), true.into());
        }
    }
    items(state.resources.get_mut("kit.stopped_rules")).for_each(renew);
    let memory = state.resources.get_mut("kit.memory");
    for spent in items(memory.and_then(|memory| memory.get_mut("spent_rules"))) {
        if let Some((owner, old)) = spent.as_str().and_then(|name| name.rsplit_once(':'))
            && let Some(new) = u64::from_str_radix(old, 16)
                .ok()
                .and_then(|old| fingerprints.get(&old))
        {
            *spent = format!("{owner}:{new:016x}").into();
        }
    }

    // Format 1 told only a rule's pause from the rest, which a `PauseOn` could always end.
    let has_pause_on = actors
        .iter()
        .any(|actor| actor.component::<PauseOn>().is_some());
    let clock = state.resources.get_mut("kit.clock");
    if let Some(owners) = clock.and_then(|clock| clock.get_mut("pause_owners"))
        && *owners == json!([Clock::GAME])
    {
        if locks["pause"] == true {
            *owners = json!([PAUSE_OWNER]);
        } else if has_pause_on {
            *owners = json!([PauseOn::OWNER]);
        }
    }
}

/// Format 2 has a rule's state beside its fingerprint, and a flat list of the rules that are spent.
pub(crate) fn from_format_2(state: &mut Snapshot, _: &World) {
    let mut is_pause_held = false;
    for components in state.entities.values_mut() {
        for rule in items(components.get_mut("kit.rules")) {
            is_pause_held |= rule["run"]["holds"]
                .as_array()
                .is_some_and(|holds| holds.contains(&PAUSE.into()));
            *rule = json!({"fingerprint": rule["fingerprint"], "state": rule});
        }
    }
    if let Some(Value::Object(locks)) = state.resources.get_mut("kit.rule_holds") {
        locks.insert("pause".into(), is_pause_held.into());
    }
    let memory = state.resources.get_mut("kit.memory");
    let Some(list) = memory.and_then(|memory| memory.get_mut("spent_rules")) else {
        return;
    };
    let mut owners = BTreeMap::<&str, SpentRules>::new();
    for (owner, rule) in list
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|name| name.as_str()?.split_once(':'))
    {
        let digits = rule.split('#').next().filter(|digits| digits.len() == 16);
        let mut identity = Identity::default();
        match digits.and_then(|digits| u64::from_str_radix(digits, 16).ok()) {
            Some(fingerprint) => identity.fingerprint = fingerprint,
            None => identity.name = Some(rule.to_owned()),
        }
        let known = owners.entry(owner).or_default();
        known.spent.insert(known.rules.len());
        known.rules.push(identity);
    }
    *list = json!(owners);
}

pub(crate) fn items(list: Option<&mut Value>) -> impl Iterator<Item = &mut Value> {
    list.and_then(Value::as_array_mut).into_iter().flatten()
}

fn migrate_run(run: &mut Value) {
    let Some(run) = run.as_object_mut() else {
        return;
    };
    let mut holds = Vec::new();
    for (flag, hold) in [
        ("holds_input", INPUT),
        ("holds_camera", CAMERA),
        ("has_paused", PAUSE),
    ] {
        if run.remove(flag).is_some_and(|is_set| is_set == true) {
            holds.push(hold);
        }
    }
    run.insert("holds".into(), json!(holds));
    if let Some(wait) = run.get_mut("wait") {
        if let Some(key) = wait.get("Dialogue") {
            *wait = json!({"Command": [key]});
        } else if let Some(keys) = wait.get("Routes") {
            *wait = json!({"Command": keys});
        }
    }
}

/// Each rule's fingerprint by the one that format 1 gave it: a hash of its text without white space.
fn fingerprints(game: &GameDef, actors: &[&ActorDef]) -> BTreeMap<u64, u64> {
    let attachments = actors.iter().flat_map(|actor| &actor.attachments);
    let lists =
        attachments.filter_map(|attachment| (&**attachment as &dyn Any).downcast_ref::<RuleList>());
    let by_span: BTreeMap<_, _> = lists
        .flat_map(|list| &list.0)
        .map(|rule| (rule.node.span, rule.fingerprint))
        .collect();
    let old = |span| {
        xxh3_64(
            game.sources
                .text(span)
                .split_whitespace()
                .collect::<String>()
                .as_bytes(),
        )
    };
    by_span
        .into_iter()
        .map(|(span, new)| (old(span), new))
        .collect()
}
