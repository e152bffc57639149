//! Leaves to a host's `bevy_ui` the clicks and keys that it takes.
//!
//! Its nodes are read by reflection, so that only a game which uses `bevy_ui` has to build it.

use std::any::TypeId;

use bevy::camera::RenderTarget;
use bevy::ecs::component::ComponentId;
use bevy::ecs::entity_disabling::Disabled;
use bevy::math::Affine2;
use bevy::prelude::*;
use bevy::reflect::{GetPath, ReflectRef};
use bevy::window::{PrimaryWindow, WindowRef};
use bevy_input_focus::InputFocus;
use glyphstage_input::{Actions, Devices};

/// The nodes of `bevy_ui` that take the pointer in this frame.
#[derive(Resource, Default)]
pub(crate) struct HostUi(Vec<NodeArea>);

/// Where a node is in the window, in physical pixels.
pub(crate) struct NodeArea {
    /// To the unit square about the origin.
    to_node: Affine2,
    clip: Option<Rect>,
}

impl HostUi {
    pub(crate) fn covers(&self, point: Vec2) -> bool {
        self.0.iter().any(|node| {
            node.to_node.transform_point2(point).abs().max_element() <= 0.5
                && node.clip.is_none_or(|clip| clip.contains(point))
        })
    }
}

/// The components that are read, where the app has them.
pub(crate) struct NodeTypes {
    computed: Option<TypeId>,
    transform: Option<TypeId>,
    clip: Option<TypeId>,
    camera: Option<TypeId>,
    background: Option<TypeId>,
    interaction: Option<TypeId>,
    policy: Option<TypeId>,
    image: Option<TypeId>,
    pickable: Option<TypeId>,
}

impl FromWorld for NodeTypes {
    fn from_world(world: &mut World) -> Self {
        let registry = world.resource::<AppTypeRegistry>().read();
        let find = |path| {
            registry
                .get_with_type_path(path)
                .map(bevy::reflect::TypeRegistration::type_id)
        };
        Self {
            computed: find("bevy_ui::ui_node::ComputedNode"),
            transform: find("bevy_ui::ui_transform::UiGlobalTransform"),
            clip: find("bevy_ui::ui_node::CalculatedClip"),
            camera: find("bevy_ui::ui_node::ComputedUiTargetCamera"),
            background: find("bevy_ui::ui_node::BackgroundColor"),
            interaction: find("bevy_ui::focus::Interaction"),
            policy: find("bevy_ui::focus::FocusPolicy"),
            image: find("bevy_ui::widget::image::ImageNode"),
            pickable: find("bevy_picking::Pickable"),
        }
    }
}

impl NodeTypes {
    fn node(&self, world: &World) -> Option<ComponentId> {
        world.components().get_id(self.computed?)
    }

    /// The area of a node that shows in the primary window, and that is filled, blocks or can be pressed.
    fn area(&self, world: &World, node: Entity) -> Option<NodeArea> {
        fn read<T: Reflect + Copy>(component: Option<&dyn Reflect>, path: &str) -> Option<T> {
            component?.path(path).ok().copied()
        }
        let get = |kind: Option<TypeId>| {
            let kind = kind.filter(|&kind| world.entity(node).contains_type_id(kind))?;
            world.get_reflect(node, kind).ok()
        };
        let blocks = |policy: &dyn Reflect| matches!(policy.reflect_ref(), ReflectRef::Enum(it) if it.variant_name() == "Block");
        let takes_pointer = world.get::<InheritedVisibility>(node)?.get()
            && read(get(self.pickable), "should_block_lower") != Some(false)
            && (get(self.interaction).or(get(self.image)).is_some()
                || get(self.policy).is_some_and(blocks)
                || read(get(self.background), "0").is_some_and(|color: Color| color.alpha() > 0.0));
        let camera = world
            .get_entity(takes_pointer.then(|| read::<Entity>(get(self.camera), "camera"))??)
            .ok()?;
        let RenderTarget::Window(window) = camera.get()? else {
            return None;
        };
        if matches!(window, WindowRef::Entity(window) if world.get::<PrimaryWindow>(*window).is_none())
        {
            return None;
        }
        let corner = camera
            .get::<Camera>()?
            .physical_viewport_rect()?
            .min
            .as_vec2();
        let to_window = Affine2::from_translation(corner)
            * read::<Affine2>(get(self.transform), "0")?
            * Affine2::from_scale(read(get(self.computed), "size")?);
        let clip = read(get(self.clip), "clip").map(|Rect { min, max }| Rect {
            min: min + corner,
            max: max + corner,
        });
        let to_node = to_window.inverse();
        to_node.is_finite().then_some(NodeArea { to_node, clip })
    }
}

/// Finds the nodes that take the pointer, and whether one that shows has the focus.
pub(crate) fn survey(world: &World, types: Local<NodeTypes>) -> (HostUi, bool) {
    let Some(node) = types.node(world) else {
        return default();
    };
    let disabled = world.component_id::<Disabled>();
    let archetypes = world.archetypes().iter().filter(|archetype| {
        archetype.contains(node) && disabled.is_none_or(|id| !archetype.contains(id))
    });
    let nodes = archetypes.flat_map(bevy::ecs::archetype::Archetype::entities);
    let focus = world
        .get_resource::<InputFocus>()
        .and_then(|focus| world.get_entity(focus.get()?).ok());
    let shows = |entity: EntityRef| {
        let size = (types.computed).and_then(|kind| {
            world
                .get_reflect(entity.id(), kind)
                .ok()?
                .path::<Vec2>("size")
                .ok()
        });
        size.is_some_and(|&size| size != Vec2::ZERO)
            && !entity.contains::<Disabled>()
            && entity
                .get::<InheritedVisibility>()
                .is_some_and(|it| it.get())
    };
    (
        HostUi(
            nodes
                .filter_map(|entity| types.area(world, entity.id()))
                .collect(),
        ),
        focus.is_some_and(shows),
    )
}

/// A focused node has the keys until the player clicks on the game, or the kit's UI opens.
pub(crate) fn share_keys(
    In((surveyed, mut has_focus)): In<(HostUi, bool)>,
    (actions, mut was_in_play): (Res<Actions>, Local<bool>),
    (mut clicks, windows): (
        MessageReader<bevy::input::mouse::MouseButtonInput>,
        Query<&Window>,
    ),
    (mut host_ui, focus, mut devices): (
        ResMut<HostUi>,
        Option<ResMut<InputFocus>>,
        ResMut<Devices>,
    ),
) {
    *host_ui = surveyed;
    let presses = clicks.read().filter(|click| click.state.is_pressed());
    let places =
        presses.filter_map(|click| windows.get(click.window).ok()?.physical_cursor_position());
    let is_game_clicked = places.filter(|&at| !host_ui.covers(at)).count() > 0;
    let is_in_play = actions.context() == Actions::FIELD && actions.typing().is_none();
    let has_ui_opened = std::mem::replace(&mut *was_in_play, is_in_play) && !is_in_play;
    if let Some(mut focus) = focus.filter(|_| has_focus && (is_game_clicked || has_ui_opened)) {
        focus.clear();
        has_focus = false;
    }
    devices.set_keys_taken(has_focus);
}
