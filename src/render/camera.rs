//! A camera that orbits the box. Lengths are in units of the box's longest side at time 0.

use glam::{EulerRot, Mat4, Quat, Vec2, Vec3};

use crate::model::Container;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// Radians around the vertical, and above the horizon. Both are 0 for a view along −z.
    pub yaw: f32,
    pub pitch: f32,
    /// At 1, the box just fills the picture.
    pub zoom: f32,
    pub target: Vec3,
    /// Half the box's sides.
    half: Vec3,
    /// The length that is 1 here.
    pub(super) unit: f64,
}

impl Camera {
    pub fn new(container: &Container) -> Self {
        let half = (0.5 * container.size / container.size.max_element()).as_vec3();
        let (yaw, pitch) = if container.dimensions == 3 { (0.45, 0.3) } else { (0.0, 0.0) };
        Self { yaw, pitch, zoom: 1.0, target: half, half, unit: container.size.max_element() }
    }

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

    pub fn pan(&mut self, drag: Vec2, aspect: f32) {
        self.target +=
            self.rotation() * Vec3::new(-drag.x, drag.y, 0.0) * 2.0 * self.distance(aspect) / self.focus(aspect).y;
    }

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
        // A box in space must fit whichever way it is turned, so its bounding sphere is what counts.
        let fit = match self.is_flat() {
            true => 1.1 * (self.half.truncate() * focus).max_element(),
            false => self.half.length() * focus.max_element().hypot(1.0),
        };
        fit / self.zoom
    }

    pub(super) fn view_from_world(&self, aspect: f32) -> Mat4 {
        let eye = self.target + self.rotation() * Vec3::Z * self.distance(aspect);
        Mat4::from_rotation_translation(self.rotation(), eye).inverse()
    }

    /// The depth at which the box begins, and how deep it is.
    pub(super) fn depth_range(&self, aspect: f32) -> (f32, f32) {
        let middle = -self.view_from_world(aspect).transform_point3(self.half).z;
        let half_depth = (self.rotation() * Vec3::Z).abs().dot(self.half);
        (middle - half_depth, 2.0 * half_depth)
    }

    /// The pixel at which a point appears in a picture of this size.
    pub fn project(&self, point: glam::DVec3, pixels: Vec2) -> Vec2 {
        let aspect = pixels.x / pixels.y;
        let view = self.view_from_world(aspect).transform_point3((point / self.unit).as_vec3());
        0.5 * pixels * (1.0 + Vec2::new(view.x, -view.y) * self.focus(aspect) / -view.z)
    }
}
