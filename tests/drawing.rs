//! The renderer, judged by its pixels.

use gasbox::{
    model::Start,
    render::{self, Camera, Picture, Renderer, Trails, palette},
    scene::Coloring,
};
use glam::{UVec2, Vec2, Vec3};
use pollster::block_on;

use crate::rig::*;

const SIZE: u32 = 400;

struct Image {
    pixels: Vec<[u8; 4]>,
    camera: Camera,
}

impl Image {
    /// A box of side 10, seen from the front at this time, with trails but no edges.
    fn of(start: &Start, engine: gasbox::Engine, time: f64, coloring: Coloring) -> Self {
        let (mut trial, mut trails) = (Trial::new(start, engine), Trails::default());
        trails.extend(trial.simulation.take_corners());
        trial.at(time);
        trails.extend(trial.simulation.take_corners());
        let sprites = &render::sprite_buffer(&GPU, start.atoms.len());
        trial.simulation.pose(&GPU, sprites, 1.0);
        let mut camera = Camera::new(&start.model.container);
        (camera.yaw, camera.pitch) = (0.0, 0.0);
        let lines = &trails.lines(&start.model.container, time, 100.0);
        let mut renderer = Renderer::new(&GPU);
        renderer.draw(&Picture {
            model: &start.model,
            sprites,
            lines,
            camera: &camera,
            coloring,
            pixels: UVec2::splat(SIZE),
            pixels_per_point: 1.0,
        });
        Self { pixels: block_on(renderer.read()).unwrap(), camera }
    }

    fn place(&self, point: [f32; 3]) -> Vec2 {
        self.camera.project(Vec3::from(point).as_dvec3(), Vec2::splat(SIZE as f32))
    }

    fn at(&self, point: [f32; 3]) -> [u8; 4] {
        let pixel = self.place(point).as_uvec2();
        self.pixels[(pixel.y * SIZE + pixel.x) as usize]
    }

    fn is_drawn(&self, point: [f32; 3]) -> bool {
        self.at(point)[..3] != palette::BACKGROUND
    }
}

on_both_engines! {
    fn a_sphere_is_round_lit_and_as_large_as_it_should_be(engine) {
        let image = Image::of(&start(walled([10.0; 3]), [Ball { radius: 2.0, ..ball([4.0, 5.0, 5.0], [1.0, 0.0, 0.0]) }]), engine, 1.0, Coloring::Species);
        let radius = image.place([7.0, 5.0, 5.0]).distance(image.place([5.0; 3]));
        let area = image.pixels.iter().filter(|pixel| pixel[..3] != palette::BACKGROUND).count() as f32;
        assert!(((area / std::f32::consts::PI).sqrt() - radius).abs() < 1.0);
        assert!(image.is_drawn([6.35, 6.35, 5.0]) && !image.is_drawn([6.5, 6.5, 5.0]));
        assert!(image.at([4.2, 6.0, 5.0])[2] > image.at([5.8, 4.0, 5.0])[2] + 50, "the light comes from the upper left");
    }

    fn the_nearer_sphere_hides_the_other_and_speed_sets_the_colour(engine) {
        for (fast_depth, slow_depth) in [(7.0, 3.0), (3.0, 7.0)] {
            let balls = [ball([5.0, 5.0, fast_depth], [1.0, 0.0, 0.0]), ball([5.0, 5.0, slow_depth], [0.0; 3])];
            let [red, _, blue, _] = Image::of(&start(walled([10.0; 3]), balls), engine, 0.0, Coloring::Speed).at([5.0; 3]);
            assert_eq!(red > blue, fast_depth > slow_depth);
        }
    }

    fn a_trail_reaches_its_corner_at_the_wall(engine) {
        let mut start = start(walled([10.0; 3]), [ball([5.5, 1.0, 5.0], [1.0, 1.0, 0.0])]);
        start.trails = vec![0];
        let image = Image::of(&start, engine, 8.0, Coloring::Speed);
        assert!([[7.5, 3.0, 5.0], [9.47, 5.0, 5.0], [7.5, 7.0, 5.0]].into_iter().all(|point| image.is_drawn(point)));
        assert!([[9.0, 5.0, 5.0], [9.8, 5.0, 5.0]].into_iter().all(|point| !image.is_drawn(point)));
    }

    fn a_trail_leaves_by_one_seam_and_returns_by_the_other(engine) {
        let mut start = start(periodic([10.0; 3]), [ball([7.0, 5.0, 5.0], [1.0, 0.0, 0.0])]);
        start.trails = vec![0];
        let image = Image::of(&start, engine, 6.0, Coloring::Speed);
        assert_eq!([1.0, 5.0, 9.0, 10.5].map(|x| image.is_drawn([x, 5.0, 5.0])), [true, false, true, false]);
    }
}
