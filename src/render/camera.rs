//! A camera that orbits the box. Lengths are in units of the box's longest side at time 0.

use glam::{DVec3, EulerRot, Mat4, Quat, Vec2, Vec3};

use crate::model::Container;

/// Where a picture is seen from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// Radians around the vertical, and above the horizon. Both are 0 for a view along −z.
    pub yaw: f32,
    /// The angle above the horizon, in radians.
    pub pitch: f32,
    /// At 1, the box just fills the picture.
    pub zoom: f32,
    /// The point that it looks at.
    pub target: Vec3,
    /// The middle of all that the box has covered, and half its sides.
    middle: Vec3,
    half: Vec3,
    /// The length that is 1 here.
    pub(super) unit: f64,
}

impl Camera {
    /// One that sees the whole box.
    pub fn new(container: &Container) -> Self {
        let half = (0.5 * container.size / container.size.max_element()).as_vec3();
        let (yaw, pitch) = if container.dimensions == 3 { usual_turn(half) } else { (0.0, 0.0) };
        Self { yaw, pitch, zoom: 1.0, target: half, middle: half, half, unit: container.size.max_element() }
    }

    /// The same, with room for this much around the box.
    pub(crate) fn around(container: &Container, room: &Container) -> Self {
        let mut camera = Self::new(container);
        camera.take_in(room);
        camera
    }

    /// Whether it looks straight at a flat scene.
    pub fn is_flat(&self) -> bool {
        self.half.z == 0.0
    }

    /// Follows a drag, given as a fraction of the picture's height. A flat scene slides and does not turn.
    pub fn orbit(&mut self, drag: Vec2, aspect: f32) {
        if self.is_flat() {
            return self.pan(drag, aspect);
        }
        self.yaw -= 4.0 * drag.x;
        self.pitch = (self.pitch + 4.0 * drag.y).clamp(-1.55, 1.55);
    }

    /// Slides the view by a drag, which is given in shares of the picture's height.
    pub fn pan(&mut self, drag: Vec2, aspect: f32) {
        self.target +=
            self.rotation() * Vec3::new(-drag.x, drag.y, 0.0) * 2.0 * self.distance(aspect) / self.focus(aspect).y;
    }

    /// Makes everything look so many times larger.
    pub fn zoom_by(&mut self, factor: f32) {
        self.zoom = (self.zoom * factor).clamp(0.2, 2000.0);
    }

    fn rotation(&self) -> Quat {
        Quat::from_euler(EulerRot::YXZ, self.yaw, -self.pitch, 0.0)
    }

    /// Clip coordinates over view coordinates, at unit distance. A long lens keeps disks round.
    pub(super) fn focus(&self, aspect: f32) -> Vec2 {
        Vec2::new(1.0 / aspect, 1.0) * if self.is_flat() { 40.0 } else { 3.4 }
    }

    pub(super) fn distance(&self, aspect: f32) -> f32 {
        let focus = self.focus(aspect);
        // The box just fits as it is first seen, so that it keeps its size while it is turned.
        let (yaw, pitch) = if self.is_flat() { (0.0, 0.0) } else { usual_turn(self.half) };
        let view = Self { yaw, pitch, ..*self }.rotation().inverse();
        let corners = (0..8)
            .map(|bits| view * (self.half * Vec3::from_array([0, 1, 2].map(|axis| [-1.0, 1.0][bits >> axis & 1]))));
        let fit =
            corners.map(|corner| 1.08 * (corner.truncate().abs() * focus).max_element() + corner.z).fold(0.0, f32::max);
        fit / self.zoom
    }

    pub(super) fn view_from_world(&self, aspect: f32) -> Mat4 {
        let eye = self.target + self.rotation() * Vec3::Z * self.distance(aspect);
        Mat4::from_rotation_translation(self.rotation(), eye).inverse()
    }

    /// The depth at which the box begins, and how deep it is.
    pub(super) fn depth_range(&self, aspect: f32) -> (f32, f32) {
        let middle = -self.view_from_world(aspect).transform_point3(self.middle).z;
        let half_depth = (self.rotation() * Vec3::Z).abs().dot(self.half);
        (middle - half_depth, 2.0 * half_depth)
    }

    /// Where the eye is, in the scene's units.
    pub fn eye(&self, aspect: f32) -> DVec3 {
        (self.target + self.rotation() * Vec3::Z * self.distance(aspect)).as_dvec3() * self.unit
    }

    /// How many pixels the box's longest side would span at the target, in a picture of this size.
    pub(super) fn pixels_per_unit(&self, pixels: Vec2) -> f32 {
        0.5 * pixels.y * self.focus(pixels.x / pixels.y).y / self.distance(pixels.x / pixels.y)
    }

    /// The same for any length.
    pub fn size_of(&self, length: f64, pixels: Vec2) -> f32 {
        (length / self.unit) as f32 * self.pixels_per_unit(pixels)
    }

    /// The area of the box's outline as it is seen.
    pub(super) fn box_area(&self) -> f32 {
        let [x, y, z] = self.half.to_array();
        4.0 * (self.rotation() * Vec3::Z).abs().dot(Vec3::new(y * z, z * x, x * y))
    }

    /// The box's width over its height.
    pub fn shape(&self) -> f32 {
        self.half.x / self.half.y
    }

    /// Puts a point in the middle of the picture.
    pub fn look_at(&mut self, point: DVec3) {
        self.target = (point / self.unit).as_vec3();
    }

    /// Whether another camera is for a box of the same size.
    pub fn suits(&self, other: &Self) -> bool {
        self.unit == other.unit
    }

    /// Takes over another camera's box, and keeps its own view of it.
    pub fn refit(&mut self, other: &Self) {
        self.target += other.middle - self.middle;
        (self.middle, self.half, self.unit) = (other.middle, other.half, other.unit);
    }

    /// Draws back as far as it takes to keep a box in view whose walls have moved out.
    pub fn take_in(&mut self, container: &Container) {
        let [low, high] =
            [container.origin, container.origin + container.size].map(|corner| (corner / self.unit).as_vec3());
        let (low, high) = (low.min(self.middle - self.half), high.max(self.middle + self.half));
        if (0.5 * (high - low) - self.half).max_element() > 1e-4 {
            self.refit(&Self { middle: 0.5 * (low + high), half: 0.5 * (high - low), ..*self });
        }
    }

    /// Gives the pixel at which each point appears in a picture of this size.
    pub fn projector(&self, pixels: Vec2) -> impl Fn(DVec3) -> Vec2 + use<> {
        let (view_from_world, focus, unit) =
            (self.view_from_world(pixels.x / pixels.y), self.focus(pixels.x / pixels.y), self.unit);
        move |point| {
            let view = view_from_world.transform_point3((point / unit).as_vec3());
            0.5 * pixels * (1.0 + Vec2::new(view.x, -view.y) * focus / -view.z)
        }
    }

    /// Where a point is seen, in a picture of this size.
    pub fn project(&self, point: DVec3, pixels: Vec2) -> Vec2 {
        self.projector(pixels)(point)
    }
}

/// The yaw and the pitch from which a box in space is first seen. A long one is seen more nearly from the side.
/// It is seen from the left, so that a piston on the right does not hide the gas.
fn usual_turn(half: Vec3) -> (f32, f32) {
    (-0.45 * (2.0 * half.y / half.x).clamp(0.3, 1.0), 0.3)
}
